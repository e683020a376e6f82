//! Each client's way of writing a variable in a value.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::CLIENTS;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// Nothing is expanded.
    None,
    /// `${NAME}` and `${NAME:-default}`.
    Braced,
    /// `$NAME`, `${NAME}` and `${NAME:-default}`.
    Shell,
    /// `$NAME` and `${NAME}`.
    ShellWithoutDefaults,
    /// `${env:NAME}`.
    Prefixed,
    /// `${env:NAME}` and `${file:PATH}`.
    PrefixedAndFiles,
    /// `${env:NAME}`, `${userHome}`, `${workspaceFolder}`, `${workspaceFolderBasename}` and `${/}`.
    PrefixedAndFolders,
    /// All of those folders, and what only a running editor knows, such as `${input:id}`.
    Editor,
    /// A variable's name, or a file's path, between marks of the client's own.
    Between { open: &'static str, open_file: &'static str, close: &'static str },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Reference {
    Variable {
        name: String,
        default: Option<String>,
    },
    Home,
    Workspace,
    /// The last part of the workspace's path.
    WorkspaceName,
    PathSeparator,
    /// What this file holds. The path may have variables in it.
    File(String),
    /// Something that only its own client can fill in, such as `${input:id}`.
    Private,
}

const EDITOR_PREFIXES: [&str; 5] =
    ["input", "command", "config", "workspaceFolder", "extensionInstallFolder"];
const EDITOR_NAMES: [&str; 17] = [
    "columnNumber",
    "cwd",
    "defaultBuildTask",
    "execInstallFolder",
    "execPath",
    "file",
    "fileBasename",
    "fileBasenameNoExtension",
    "fileDirname",
    "fileDirnameBasename",
    "fileExtname",
    "fileWorkspaceFolder",
    "fileWorkspaceFolderBasename",
    "lineNumber",
    "relativeFile",
    "relativeFileDirname",
    "selectedText",
];

static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\$\{([^}]+)\}|\$([A-Za-z_][A-Za-z0-9_]*)").expect("a fixed pattern")
});

impl Syntax {
    /// The syntax that a text from nowhere in particular seems to use.
    pub(crate) fn guess(text: &str) -> Self {
        let editor =
            ["${env:", "${input:", "${userHome}", "${workspaceFolder", "${pathSeparator}", "${/}"];
        if editor.iter().any(|mark| text.contains(mark)) {
            return Self::Editor;
        }
        for client in CLIENTS {
            let syntax = client.launch.variables;
            let is_its = matches!(syntax, Self::Between { .. }) && syntax.may_expand(text);
            if is_its && !text.contains("${file:") {
                return syntax;
            }
        }
        Self::Braced
    }

    /// Calls `replace` for each reference of this syntax, with its text. None leaves it as it is.
    pub fn replace(
        self,
        text: &str,
        mut replace: impl FnMut(Reference, &str) -> Option<String>,
    ) -> String {
        let mut replaced = String::new();
        let mut copied = 0;
        for (range, reference) in self.references(text) {
            if let Some(replacement) = replace(reference, &text[range.clone()]) {
                replaced.push_str(&text[copied..range.start]);
                replaced.push_str(&replacement);
                copied = range.end;
            }
        }
        replaced + &text[copied..]
    }

    /// With each relative path in a reference to a file taken from `folder`.
    pub(crate) fn with_whole_paths(self, text: &str, folder: &Path) -> String {
        self.replace(text, |reference, _| match reference {
            Reference::File(path) if !path.starts_with(['~', '{']) => {
                let whole: PathBuf = folder.join(path).components().collect();
                self.write(&Reference::File(whole.to_string_lossy().into()))
            }
            _ => None,
        })
    }

    /// What a reference starts with.
    pub(crate) fn opening(self) -> &'static str {
        match self {
            Self::Between { open, .. } => open,
            _ => "$",
        }
    }

    /// Whether the text may read otherwise once the client has expanded it.
    pub(crate) fn may_expand(self, text: &str) -> bool {
        let names_file =
            matches!(self, Self::Between { open_file, .. } if text.contains(open_file));
        names_file || (self != Self::None && text.contains(self.opening()))
    }

    /// Whether a reference can say what stands for a variable that is not set.
    pub(crate) fn has_defaults(self) -> bool {
        matches!(self, Self::Braced | Self::Shell)
    }

    /// The names of the variables that a text refers to.
    pub(crate) fn variables_in(self, text: &str) -> Vec<String> {
        let mut names = Vec::new();
        for (_, reference) in self.references(text) {
            if let Reference::Variable { name, .. } = reference {
                names.push(name);
            }
        }
        names
    }

    /// The variable's name, if `text` is one plain reference and nothing else.
    pub(crate) fn sole_variable(self, text: &str) -> Option<String> {
        match self.references(text).pop()? {
            (range, Reference::Variable { name, default: None }) if range == (0..text.len()) => {
                Some(name)
            }
            _ => None,
        }
    }

    /// None where this syntax has no variables.
    pub fn reference_to(self, variable: &str) -> Option<String> {
        self.write(&Reference::Variable { name: variable.to_owned(), default: None })
    }

    /// None where this syntax cannot say it. A default is left out where the syntax has none.
    pub fn write(self, reference: &Reference) -> Option<String> {
        match reference {
            Reference::Variable { name, default } => match (self, default) {
                (Self::None, _) => None,
                (Self::Braced | Self::Shell, Some(default)) => {
                    Some(format!("${{{name}:-{default}}}"))
                }
                (Self::Braced | Self::Shell | Self::ShellWithoutDefaults, _) => {
                    Some(format!("${{{name}}}"))
                }
                (Self::Between { open, close, .. }, _) => Some(format!("{open}{name}{close}")),
                _ => Some(format!("${{env:{name}}}")),
            },
            Reference::File(path) => match self {
                Self::Between { open_file, close, .. } => Some(format!("{open_file}{path}{close}")),
                Self::PrefixedAndFiles if !path.contains('{') => Some(format!("${{file:{path}}}")),
                _ => None,
            },
            Reference::Home if self.has_folders() => Some("${userHome}".into()),
            Reference::Workspace if self.has_folders() => Some("${workspaceFolder}".into()),
            Reference::WorkspaceName if self.has_folders() => {
                Some("${workspaceFolderBasename}".into())
            }
            Reference::PathSeparator if self.has_folders() => Some("${/}".into()),
            // Windows takes this one too.
            Reference::PathSeparator => Some("/".into()),
            _ => None,
        }
    }

    fn has_folders(self) -> bool {
        matches!(self, Self::PrefixedAndFolders | Self::Editor)
    }

    /// Each reference with its place, in order.
    pub(crate) fn references(self, text: &str) -> Vec<(Range<usize>, Reference)> {
        if let Self::Between { open, open_file, close } = self {
            return references_between(text, open, open_file, close);
        }
        let found = PATTERN.captures_iter(text);
        found.filter_map(|found| Some((found.get(0)?.range(), self.read(&found)?))).collect()
    }

    fn read(self, found: &Captures) -> Option<Reference> {
        let Some(inside) = found.get(1) else {
            let takes_bare_names = matches!(self, Self::Shell | Self::ShellWithoutDefaults);
            return if takes_bare_names { variable(&found[2], None) } else { None };
        };
        match self {
            Self::None => None,
            Self::ShellWithoutDefaults => variable(inside.as_str(), None),
            Self::Braced | Self::Shell => match inside.as_str().split_once(":-") {
                Some((name, default)) => variable(name, Some(default)),
                None => variable(inside.as_str(), None),
            },
            _ => self.read_prefixed(inside.as_str()),
        }
    }

    fn read_prefixed(self, inside: &str) -> Option<Reference> {
        if let Some((prefix, rest)) = inside.split_once(':') {
            return match prefix {
                "env" => variable(rest, None),
                "file" if self == Self::PrefixedAndFiles => Some(file_reference(rest)),
                _ if self == Self::Editor && EDITOR_PREFIXES.contains(&prefix) => {
                    Some(Reference::Private)
                }
                _ => None,
            };
        }
        if !self.has_folders() {
            return None;
        }
        match inside {
            "userHome" => Some(Reference::Home),
            "workspaceFolder" | "workspaceRoot" => Some(Reference::Workspace),
            "workspaceFolderBasename" | "workspaceRootFolderName" => Some(Reference::WorkspaceName),
            "pathSeparator" | "/" => Some(Reference::PathSeparator),
            _ if self == Self::Editor && EDITOR_NAMES.contains(&inside) => Some(Reference::Private),
            _ => None,
        }
    }
}

fn references_between(
    text: &str,
    open: &str,
    open_file: &str,
    close: &str,
) -> Vec<(Range<usize>, Reference)> {
    let mut found = Vec::new();
    let mut from = 0;
    while let Some(offset) = [open, open_file].iter().filter_map(|it| text[from..].find(it)).min() {
        let start = from + offset;
        let is_file = text[start..].starts_with(open_file);
        let inside_start = start + if is_file { open_file.len() } else { open.len() };
        let rest = &text[inside_start..];
        // Each variable in a file's path has a closing mark of its own.
        let is_own = |&(skipped, (end, _)): &(usize, (usize, &str))| {
            !is_file || rest[..end].matches(open).count() <= skipped
        };
        let Some((_, (length, _))) = rest.match_indices(close).enumerate().find(is_own) else {
            break;
        };
        from = inside_start + length + close.len();
        let inside = rest[..length].to_owned();
        if inside.is_empty() {
            continue;
        }
        let reference = if is_file {
            Reference::File(inside)
        } else {
            Reference::Variable { name: inside, default: None }
        };
        found.push((start..from, reference));
    }
    found
}

/// Only the client knows from which folder it takes a relative path.
fn file_reference(path: &str) -> Reference {
    let is_full = path.starts_with("~/") || Path::new(path).is_absolute();
    if is_full { Reference::File(path.into()) } else { Reference::Private }
}

fn variable(name: &str, default: Option<&str>) -> Option<Reference> {
    // Windows has `ProgramFiles(x86)`.
    if !name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_()".contains(letter)) {
        return None;
    }
    Some(Reference::Variable { name: name.into(), default: default.map(str::to_owned) })
}
