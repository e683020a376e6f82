//! Each client's way of writing a variable in a value.

use std::sync::LazyLock;

use regex::{Captures, Regex};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// Nothing is expanded.
    None,
    /// `${NAME}` and `${NAME:-default}`.
    Braced,
    /// `$NAME`, `${NAME}` and `${NAME:-default}`.
    Shell,
    /// `${env:NAME}`.
    Prefixed,
    /// `${env:NAME}` and `${file:PATH}`.
    PrefixedAndFiles,
    /// `${env:NAME}`, `${userHome}`, `${workspaceFolder}`, `${workspaceFolderBasename}` and `${/}`.
    PrefixedAndFolders,
    /// All of those folders, and what only a running editor knows, such as `${input:id}`.
    Editor,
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
    /// Something that only its own client can fill in, such as `${input:id}`.
    Private,
}

const EDITOR_PREFIXES: [&str; 5] =
    ["input", "command", "config", "workspaceFolder", "extensionInstallFolder"];
const EDITOR_NAMES: [&str; 15] = [
    "columnNumber",
    "cwd",
    "defaultBuildTask",
    "execPath",
    "file",
    "fileBasename",
    "fileBasenameNoExtension",
    "fileDirname",
    "fileDirnameBasename",
    "fileExtname",
    "fileWorkspaceFolder",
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
        if editor.iter().any(|mark| text.contains(mark)) { Self::Editor } else { Self::Braced }
    }

    /// Calls `replace` for each reference of this syntax, with its text. None leaves it as it is.
    pub fn replace(
        self,
        text: &str,
        mut replace: impl FnMut(Reference, &str) -> Option<String>,
    ) -> String {
        let substitute = |found: &Captures| {
            self.read(found)
                .and_then(|reference| replace(reference, &found[0]))
                .unwrap_or_else(|| found[0].to_owned())
        };
        PATTERN.replace_all(text, substitute).into_owned()
    }

    /// The variable's name, if `text` is one plain reference and nothing else.
    pub(crate) fn sole_variable(self, text: &str) -> Option<String> {
        match self.read(&PATTERN.captures(text).filter(|found| &found[0] == text)?)? {
            Reference::Variable { name, default: None } => Some(name),
            _ => None,
        }
    }

    /// None where this syntax cannot say it. A default is left out where the syntax has none.
    pub fn write(self, reference: &Reference) -> Option<String> {
        match reference {
            Reference::Variable { name, default } => match (self, default) {
                (Self::None, _) => None,
                (Self::Braced | Self::Shell, Some(default)) => {
                    Some(format!("${{{name}:-{default}}}"))
                }
                (Self::Braced | Self::Shell, None) => Some(format!("${{{name}}}")),
                _ => Some(format!("${{env:{name}}}")),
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

    fn read(self, found: &Captures) -> Option<Reference> {
        let Some(inside) = found.get(1) else {
            return if self == Self::Shell { variable(&found[2], None) } else { None };
        };
        match self {
            Self::None => None,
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
                "file" if self == Self::PrefixedAndFiles => Some(Reference::Private),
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

fn variable(name: &str, default: Option<&str>) -> Option<Reference> {
    // Windows has `ProgramFiles(x86)`.
    if !name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_()".contains(letter)) {
        return None;
    }
    Some(Reference::Variable { name: name.into(), default: default.map(str::to_owned) })
}
