use std::fmt;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Code, Text, mask, text};

pub type Result<T, E = Problem> = std::result::Result<T, E>;

/// Why a job failed, and what to do about it. This is the error type of every crate.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Problem {
    pub code: Code,
    pub message: Text,
    pub fix: Option<Text>,
    /// The bytes that show it, with secrets masked.
    pub evidence: Option<String>,
}

impl Problem {
    pub fn new(code: Code, message: Text) -> Self {
        Self { code, message, fix: None, evidence: None }
    }

    pub fn fix(self, fix: Text) -> Self {
        Self { fix: Some(fix), ..self }
    }

    pub fn evidence(self, evidence: &str) -> Self {
        let evidence = evidence.trim_end();
        let evidence = if evidence.is_empty() { None } else { Some(mask::text(evidence)) };
        Self { evidence, ..self }
    }

    /// A file operation that the system refused.
    pub fn io(path: &Path, error: &std::io::Error) -> Self {
        let path = path.display();
        let problem =
            Self::new(Code::Io, text!("Cannot use {path}: {error}", "无法访问 {path}：{error}"));
        // Access denied, a sharing violation and a lock violation.
        if cfg!(windows) && matches!(error.raw_os_error(), Some(5 | 32 | 33)) {
            return problem.fix(text!(
                "Close the program that has the file open. If none has, check its permissions.",
                "请关闭正在打开该文件的程序。如果没有，请检查该文件的权限。"
            ));
        }
        match error.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => {
                problem.fix(text!("Free some disk space and try again.", "请释放磁盘空间后重试。"))
            }
            ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => problem.fix(text!(
                "Check the permissions of the file and its folder.",
                "请检查该文件及其所在文件夹的权限。"
            )),
            _ => problem,
        }
    }

    pub fn error(self, layer: Layer) -> Finding {
        Finding {
            problem: self,
            severity: Severity::Error,
            layer,
            client: None,
            server: None,
            file: None,
            project: None,
            position: None,
        }
    }

    pub fn warning(self, layer: Layer) -> Finding {
        Finding { severity: Severity::Warning, ..self.error(layer) }
    }

    pub fn note(self, layer: Layer) -> Finding {
        Finding { severity: Severity::Note, ..self.error(layer) }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.message.en)
    }
}

impl std::error::Error for Problem {}

/// A problem that was noticed rather than run into, with where it is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Finding {
    #[serde(flatten)]
    pub problem: Problem,
    pub severity: Severity,
    pub layer: Layer,
    pub client: Option<String>,
    pub server: Option<String>,
    pub file: Option<PathBuf>,
    /// Tells apart servers of one name in one file.
    pub project: Option<PathBuf>,
    pub position: Option<Position>,
}

impl Finding {
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    /// No fault, but it may be why a server is missed.
    Note,
}

/// The links of the chain from a config file to a model's answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Layer {
    File,
    Entry,
    Launch,
    Transport,
    Handshake,
    Tools,
    Results,
    Model,
}

impl Layer {
    /// In the order of the chain.
    pub const ALL: [Self; 8] = [
        Self::File,
        Self::Entry,
        Self::Launch,
        Self::Transport,
        Self::Handshake,
        Self::Tools,
        Self::Results,
        Self::Model,
    ];

    pub fn name(self) -> Text {
        match self {
            Self::File => text!("file", "文件"),
            Self::Entry => text!("entry", "条目"),
            Self::Launch => text!("launch", "启动"),
            Self::Transport => text!("transport", "传输"),
            Self::Handshake => text!("handshake", "握手"),
            Self::Tools => text!("tools", "工具"),
            Self::Results => text!("results", "结果"),
            Self::Model => text!("model", "模型"),
        }
    }
}

/// Both count from one; the column counts characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl Position {
    pub fn of(text: &str, offset: usize) -> Self {
        let before = &text[..text.floor_char_boundary(offset)];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        Self {
            line: before.matches('\n').count() + 1,
            column: before[line_start..].chars().count() + 1,
        }
    }
}
