//! Each client's way of writing a variable in a value.

use std::sync::LazyLock;

use regex::{Captures, Regex};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// Nothing is expanded.
    None,
    /// `${NAME}` and `${NAME:-default}`.
    Braced,
    /// `$NAME` and `${NAME}`.
    Shell,
    /// `${env:NAME}`.
    Prefixed,
    /// `${env:NAME}`, `${userHome}` and `${workspaceFolder}`.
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
    /// Something that only its own client can fill in, such as `${input:id}`.
    Private,
}

static PATTERN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$\{([^}]+)\}|\$([A-Za-z_][A-Za-z0-9_]*)").expect("a fixed pattern"));

impl Syntax {
    /// The syntax that a text from nowhere in particular seems to use.
    pub(crate) fn guess(text: &str) -> Self {
        let editor = ["${env:", "${input:", "${userHome}", "${workspaceFolder}"];
        if editor.iter().any(|mark| text.contains(mark)) { Self::Editor } else { Self::Braced }
    }

    /// Calls `replace` for each reference of this syntax, with its text. None leaves it as it is.
    pub fn replace(self, text: &str, mut replace: impl FnMut(Reference, &str) -> Option<String>) -> String {
        let substitute = |found: &Captures| {
            self.read(found).and_then(|reference| replace(reference, &found[0])).unwrap_or_else(|| found[0].to_owned())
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

    pub fn write(self, reference: &Reference) -> Option<String> {
        match (self, reference) {
            (Self::Braced, Reference::Variable { name, default: Some(default) }) => {
                Some(format!("${{{name}:-{default}}}"))
            }
            (Self::Braced | Self::Shell, Reference::Variable { name, .. }) => Some(format!("${{{name}}}")),
            (Self::Prefixed | Self::Editor, Reference::Variable { name, .. }) => Some(format!("${{env:{name}}}")),
            (Self::Editor, Reference::Home) => Some("${userHome}".into()),
            (Self::Editor, Reference::Workspace) => Some("${workspaceFolder}".into()),
            _ => None,
        }
    }

    fn read(self, found: &Captures) -> Option<Reference> {
        let variable = |name: &str, default: Option<&str>| {
            let valid = name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
            valid.then(|| Reference::Variable { name: name.into(), default: default.map(str::to_owned) })
        };
        let Some(inside) = found.get(1).map(|inside| inside.as_str()) else {
            return variable(&found[2], None).filter(|_| self == Self::Shell);
        };
        match (self, inside) {
            (Self::None, _) => None,
            (Self::Braced, _) => inside
                .split_once(":-")
                .map_or_else(|| variable(inside, None), |(name, default)| variable(name, Some(default))),
            (Self::Shell, _) => variable(inside, None),
            (Self::Editor, "userHome") => Some(Reference::Home),
            (Self::Editor, "workspaceFolder") => Some(Reference::Workspace),
            (Self::Editor, _) if inside.starts_with("input:") || inside.starts_with("file:") => {
                Some(Reference::Private)
            }
            (Self::Prefixed | Self::Editor, _) => variable(inside.strip_prefix("env:")?, None),
        }
    }
}
