//! The command of a local server, and why it could not be started.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::PathBuf;

use mcplumb_findings::{Code, Problem, mask, text};
use serde_json::json;

use crate::{Content, Direction, Frame};

#[derive(Clone, Debug)]
pub struct Program {
    pub command: OsString,
    pub args: Vec<OsString>,
    /// The whole environment. None inherits ours.
    pub env: Option<BTreeMap<String, String>>,
    pub cwd: PathBuf,
}

impl Program {
    /// The file that the command names. On Windows this is how `npx` becomes `npx.cmd`.
    pub fn resolve(&self) -> Option<PathBuf> {
        which::which_in(&self.command, Some(self.path_variable()), &self.cwd).ok()
    }

    pub(crate) fn start_frame(&self) -> Frame {
        let mut words = vec![self.command.to_string_lossy()];
        words.extend(self.args.iter().map(|word| word.to_string_lossy()));
        let start = json!({
            "command": words,
            "cwd": self.cwd.to_string_lossy(),
            "path": self.path_variable(),
        });
        Frame::new(Direction::ToServer, Content::Start, start.to_string())
    }

    pub(crate) fn explain_spawn_error(&self, error: &io::Error) -> Problem {
        // The system reports a missing folder as it does a missing command.
        if !self.cwd.is_dir() {
            let cwd = self.cwd.display();
            let message =
                text!("The working folder {cwd} does not exist.", "工作目录 {cwd} 不存在。");
            let fix = text!("Create it, or correct the entry.", "请创建该目录，或修改条目。");
            return Problem::new(Code::CwdMissing, message).fix(fix);
        }
        let command = mask::text(&self.command.to_string_lossy());
        match error.kind() {
            ErrorKind::NotFound if self.resolve().is_some() => Problem::new(
                Code::InterpreterMissing,
                text!(
                    "{command} exists, but the interpreter named in its first line does not.",
                    "{command} 存在，但其首行指定的解释器不存在。"
                ),
            )
            .fix(text!(
                "Correct its #! line (a Windows line end breaks it too), or name the interpreter \
                 as the command.",
                "请修正其 #! 行（Windows 换行符也会导致此问题），或把解释器写成命令。"
            )),
            ErrorKind::NotFound => Problem::new(
                Code::CommandNotFound,
                text!("The command {command} was not found.", "找不到命令 {command}。"),
            )
            .fix(text!("Install it, or give its full path.", "请安装该命令，或填写其完整路径。"))
            .evidence(&format!("PATH={}", self.path_variable())),
            ErrorKind::PermissionDenied => Problem::new(
                Code::NotExecutable,
                text!("{command} may not be run.", "{command} 没有执行权限。"),
            )
            .fix(text!(
                "Make it executable, or name its interpreter as the command.",
                "请为其添加执行权限，或把解释器写成命令。"
            )),
            _ => Problem::new(
                Code::SpawnFailed,
                text!("{command} could not be started: {error}", "无法启动 {command}：{error}"),
            ),
        }
    }

    /// Empty if it is not set.
    fn path_variable(&self) -> String {
        let Some(env) = &self.env else { return std::env::var("PATH").unwrap_or_default() };
        match env.iter().find(|(name, _)| name.eq_ignore_ascii_case("PATH")) {
            Some((_, path)) => path.clone(),
            None => String::new(),
        }
    }
}
