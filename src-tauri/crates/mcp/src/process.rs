//! Starts a server so that its whole tree can be stopped, even if this process is killed.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use mcplumb_findings::{Code, Problem, Result, mask, text};
use process_wrap::tokio::{ChildWrapper, CommandWrap, KillOnDrop};
use serde_json::json;

use crate::{Content, Direction, Frame, Observer};

/// Inherited by every descendant, so one that left the process group can still be found.
const TREE_VARIABLE: &str = "MCPLUMB_TREE";

#[derive(Clone, Debug)]
pub struct Program {
    pub command: OsString,
    pub args: Vec<OsString>,
    /// The whole environment. None inherits ours.
    pub env: Option<BTreeMap<String, String>>,
    pub cwd: PathBuf,
}

impl Program {
    fn path_variable(&self) -> String {
        match &self.env {
            Some(env) => env
                .iter()
                .find(|(name, _)| name.eq_ignore_ascii_case("PATH"))
                .map(|(_, path)| path.clone())
                .unwrap_or_default(),
            None => std::env::var("PATH").unwrap_or_default(),
        }
    }

    /// The file that the command names. On Windows this is how `npx` becomes `npx.cmd`.
    pub fn resolve(&self) -> Option<PathBuf> {
        which::which_in(&self.command, Some(self.path_variable()), &self.cwd).ok()
    }

    fn start_frame(&self) -> Frame {
        let words: Vec<_> = [&self.command]
            .into_iter()
            .chain(&self.args)
            .map(|word| word.to_string_lossy())
            .collect();
        let start = json!({ "command": words, "cwd": self.cwd.to_string_lossy(), "path": self.path_variable() });
        Frame::new(Direction::ToServer, Content::Start, start.to_string())
    }

    fn explain(&self, error: &io::Error) -> Problem {
        let command = mask::text(&self.command.to_string_lossy());
        let cwd = self.cwd.display();
        match error.kind() {
            _ if !self.cwd.is_dir() => Problem::new(
                Code::CwdMissing,
                text!("The working folder {cwd} does not exist.", "工作目录 {cwd} 不存在。"),
            )
            .fix(text!("Create it, or correct the entry.", "请创建该目录，或修改条目。")),
            ErrorKind::NotFound if self.resolve().is_some() => Problem::new(
                Code::InterpreterMissing,
                text!(
                    "{command} exists, but the interpreter named in its first line does not.",
                    "{command} 存在，但其首行指定的解释器不存在。"
                ),
            )
            .fix(text!(
                "Correct its #! line (a Windows line end breaks it too), or name the interpreter as the command.",
                "请修正其 #! 行（Windows 换行符也会导致此问题），或把解释器写成命令。"
            )),
            ErrorKind::NotFound => Problem::new(
                Code::CommandNotFound,
                text!("The command {command} was not found.", "找不到命令 {command}。"),
            )
            .fix(text!("Install it, or give its full path.", "请安装该命令，或填写其完整路径。"))
            .evidence(&format!("PATH={}", self.path_variable())),
            ErrorKind::PermissionDenied => {
                Problem::new(Code::NotExecutable, text!("{command} may not be run.", "{command} 没有执行权限。")).fix(
                    text!(
                        "Make it executable, or name its interpreter as the command.",
                        "请为其添加执行权限，或把解释器写成命令。"
                    ),
                )
            }
            _ => Problem::new(
                Code::SpawnFailed,
                text!("{command} could not be started: {error}", "无法启动 {command}：{error}"),
            ),
        }
    }
}

pub struct Process {
    pub child: Box<dyn ChildWrapper>,
    marker: Option<String>,
    #[cfg(unix)]
    _watchdog: Option<tokio::process::Child>,
}

impl Process {
    /// `streams` are stdin, stdout and stderr.
    pub fn spawn(program: &Program, streams: [Stdio; 3], observer: &Observer) -> Result<Self> {
        observer(program.start_frame());
        // Under the tap the environment stays the client's own,
        // and a daemon that a server detaches lives on as it would without it.
        let marker = program.env.as_ref().map(|_| uuid::Uuid::new_v4().to_string());
        let resolved = if cfg!(windows) { program.resolve() } else { None };
        let mut command = CommandWrap::with_new(
            resolved.map_or(program.command.clone(), Into::into),
            |command| {
                let [stdin, stdout, stderr] = streams;
                command
                    .args(&program.args)
                    .current_dir(&program.cwd)
                    .stdin(stdin)
                    .stdout(stdout)
                    .stderr(stderr);
                if let Some((env, marker)) = program.env.as_ref().zip(marker.as_ref()) {
                    command.env_clear().envs(env).env(TREE_VARIABLE, marker);
                }
            },
        );
        command.wrap(KillOnDrop);
        #[cfg(unix)]
        command.wrap(process_wrap::tokio::ProcessGroup::leader());
        #[cfg(windows)]
        {
            const CREATE_NO_WINDOW: u32 = 0x0800_0000;
            command
                .wrap(process_wrap::tokio::CreationFlags(CREATE_NO_WINDOW))
                .wrap(process_wrap::tokio::JobObject);
        }
        let child = command.spawn().map_err(|error| program.explain(&error))?;
        Ok(Self {
            #[cfg(unix)]
            _watchdog: child.id().and_then(watchdog),
            child,
            marker,
        })
    }

    /// Waits for the server itself, not for its descendants.
    pub async fn wait(&mut self) -> Option<ExitStatus> {
        self.child.inner_mut().wait().await.ok()
    }

    /// Asks the tree to stop, and after `grace` makes it.
    pub async fn terminate(&mut self, grace: Duration) -> Option<ExitStatus> {
        #[cfg(unix)]
        self.child.signal(signal_hook::consts::SIGTERM).ok();
        if cfg!(windows) || tokio::time::timeout(grace, self.wait()).await.is_err() {
            self.child.start_kill().ok();
        }
        self.wait().await
    }

    /// Kills whatever the server left behind.
    pub async fn sweep(&mut self) {
        self.child.start_kill().ok();
        let Some(marker) = self.marker.take().filter(|_| cfg!(unix)) else { return };
        let sweep = move || {
            use sysinfo::{ProcessRefreshKind, RefreshKind, System, UpdateKind};
            let wanted =
                ProcessRefreshKind::nothing().without_tasks().with_environ(UpdateKind::Always);
            let Ok(system) =
                System::new_with_specifics(RefreshKind::nothing().with_processes(wanted))
            else {
                return;
            };
            let assignment = OsString::from(format!("{TREE_VARIABLE}={marker}"));
            for process in system
                .processes()
                .values()
                .filter(|process| process.environ().contains(&assignment))
            {
                process.kill();
            }
        };
        tokio::task::spawn_blocking(sweep).await.ok();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.start_kill().ok();
    }
}

/// A shell that stops the group when our end of its pipe closes, which happens however we die.
/// On Windows the job object does the same.
#[cfg(unix)]
fn watchdog(group: u32) -> Option<tokio::process::Child> {
    let mut shell = tokio::process::Command::new("/bin/sh");
    shell.args(["-c", "read _; kill -TERM -$0 && sleep 1 && kill -KILL -$0", &group.to_string()]);
    shell
        .env_clear()
        .env("PATH", "/bin:/usr/bin")
        .current_dir("/")
        .process_group(0)
        .kill_on_drop(true);
    shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()
}
