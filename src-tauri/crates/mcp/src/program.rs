//! The command of a local server, and why it could not be started.

#[cfg(windows)]
mod windows;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::try_join;
use mcplumb_findings::{Code, Problem, mask, text};
use mcplumb_system::code_page;
use serde_json::json;
use tokio::io::AsyncReadExt;
use tokio::time::timeout;

use crate::process::Process;
use crate::{Content, Direction, Frame, Observer};

const MAX_OUTPUT_BYTES: u64 = 64 * 1024;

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
        #[cfg(windows)]
        return windows::resolve(self);
        #[cfg(unix)]
        which::which_in(&self.command, Some(self.path_variable()), &self.cwd).ok()
    }

    /// With its arguments and its folder, and our own environment.
    pub fn to_command(&self) -> tokio::process::Command {
        #[cfg(windows)]
        let mut command = windows::command(self);
        #[cfg(unix)]
        let mut command = tokio::process::Command::new(&self.command);
        #[cfg(unix)]
        command.args(&self.args);
        command.current_dir(&self.cwd);
        command
    }

    /// Runs it with no input, for a question such as `--version`. None if it cannot be started or
    /// does not end in time.
    pub async fn output(&self, limit: Duration) -> Option<String> {
        let unobserved: Observer = Arc::new(|_| {});
        let streams = [Stdio::null(), Stdio::piped(), Stdio::piped()];
        let mut process = Process::spawn(self, streams, &unobserved).ok()?;
        let mut stdout = process.child.stdout().take()?.take(MAX_OUTPUT_BYTES);
        let mut stderr = process.child.stderr().take()?.take(MAX_OUTPUT_BYTES);
        let (mut said, mut complained) = (Vec::new(), Vec::new());
        let reading = try_join(stdout.read_to_end(&mut said), stderr.read_to_end(&mut complained));
        let read = timeout(limit, reading).await;
        process.terminate(Duration::ZERO).await;
        process.kill_descendants().await;
        read.ok()?.ok()?;
        Some(code_page::readable(&[said, complained].concat()))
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
        // Windows has other errors for a name that no file can have.
        let is_missing = cfg!(windows) && self.resolve().is_none();
        match if is_missing { ErrorKind::NotFound } else { error.kind() } {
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
    pub fn path_variable(&self) -> String {
        self.variable("PATH").unwrap_or_default()
    }

    fn variable(&self, wanted: &str) -> Option<String> {
        let Some(env) = &self.env else { return std::env::var(wanted).ok() };
        let (_, value) = env.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted))?;
        Some(value.clone())
    }
}
