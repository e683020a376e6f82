//! Starts a server so that its whole tree can be stopped, even if this process is killed.

use std::ffi::OsString;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use mcplumb_findings::Result;
#[cfg(windows)]
use mcplumb_system::windows;
use process_wrap::tokio::{ChildWrapper, CommandWrap, KillOnDrop};
use sysinfo::{ProcessRefreshKind, RefreshKind, System, UpdateKind};

use crate::{Observer, Program};

/// Inherited by every descendant, so one that left the process group can still be found.
const TREE_VARIABLE: &str = "MCPLUMB_TREE";

pub struct Process {
    pub child: Box<dyn ChildWrapper>,
    /// Its value of [`TREE_VARIABLE`].
    tree_id: Option<String>,
    is_released: bool,
    #[cfg(unix)]
    _watchdog: Option<tokio::process::Child>,
}

impl Process {
    /// `streams` are stdin, stdout and stderr.
    pub fn spawn(program: &Program, streams: [Stdio; 3], observer: &Observer) -> Result<Self> {
        observer(program.start_frame());
        let [stdin, stdout, stderr] = streams;
        let mut command = program.to_command();
        command.stdin(stdin).stdout(stdout).stderr(stderr);
        // Under the tap the environment stays the client's own, and a daemon that a server
        // detaches lives on as it would without it.
        let mut tree_id = None;
        if let Some(env) = &program.env {
            let id = uuid::Uuid::new_v4().to_string();
            command.env_clear().envs(env).env(TREE_VARIABLE, &id);
            tree_id = Some(id);
        }
        let child =
            in_own_group(command).spawn().map_err(|error| program.explain_spawn_error(&error))?;
        #[cfg(windows)]
        if program.env.is_none() {
            change_job(&*child, windows::allow_leaving);
        }
        Ok(Self {
            #[cfg(unix)]
            _watchdog: child.id().and_then(watchdog),
            child,
            tree_id,
            is_released: false,
        })
    }

    /// Waits for the server itself, not for its descendants. None if its status cannot be had.
    pub async fn wait(&mut self) -> Option<ExitStatus> {
        match self.child.inner_mut().wait().await {
            Ok(status) => Some(status),
            Err(error) => {
                tracing::warn!(%error, "cannot wait for a server");
                None
            }
        }
    }

    /// Gives the server `grace` to end by itself, and then terminates it.
    pub async fn wait_or_terminate(&mut self, grace: Duration) -> Option<ExitStatus> {
        match tokio::time::timeout(grace, self.wait()).await {
            Ok(status) => status,
            Err(_) => self.terminate(grace).await,
        }
    }

    /// Asks the tree to stop, and after `grace` makes it. Windows has no way to ask.
    pub async fn terminate(&mut self, grace: Duration) -> Option<ExitStatus> {
        #[cfg(unix)]
        self.signal(signal_hook::consts::SIGTERM);
        if cfg!(windows) || tokio::time::timeout(grace, self.wait()).await.is_err() {
            self.kill_group();
        }
        self.wait().await
    }

    #[cfg(unix)]
    pub fn signal(&self, signal: i32) {
        if let Err(error) = self.child.signal(signal) {
            tracing::debug!(%error, signal, "cannot signal a server's process group");
        }
    }

    /// Windows has none to pass on.
    #[cfg(windows)]
    pub fn signal(&self, _signal: i32) {}

    /// Kills whatever the server left behind.
    pub async fn kill_descendants(&mut self) {
        self.kill_group();
        // On Windows no descendant can leave the job object.
        if cfg!(unix)
            && let Some(tree_id) = self.tree_id.take()
            && let Err(error) = tokio::task::spawn_blocking(move || kill_tree(&tree_id)).await
        {
            tracing::warn!(%error, "the search for a server's descendants did not finish");
        }
    }

    /// For a server that has ended by itself. Windows cannot tell a daemon that it has detached from
    /// a child that it has forgotten, so there both live on, as they would without us.
    pub fn spare_daemons(&mut self) {
        #[cfg(windows)]
        change_job(&*self.child, windows::release);
        self.is_released = cfg!(windows);
    }

    fn kill_group(&mut self) {
        if self.is_released {
            return;
        }
        // It fails where the whole group has gone already.
        if let Err(error) = self.child.start_kill() {
            tracing::trace!(%error, "cannot kill a server's process group");
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill_group();
    }
}

/// A process group on Unix, and a job object on Windows.
fn in_own_group(command: tokio::process::Command) -> CommandWrap {
    let mut command = CommandWrap::from(command);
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
    command
}

#[cfg(windows)]
fn change_job(
    child: &dyn ChildWrapper,
    change: fn(std::os::windows::io::BorrowedHandle) -> std::io::Result<()>,
) {
    use std::os::windows::io::AsHandle;
    let child: &dyn std::any::Any = child;
    let in_job = child.downcast_ref::<process_wrap::tokio::JobObjectChild>();
    let job = in_job.expect("the job is the outermost wrapper").job_handle();
    if let Err(error) = change(job.as_handle()) {
        tracing::warn!(%error, "a server's daemons will end with it");
    }
}

/// Kills every process that has this value of [`TREE_VARIABLE`].
fn kill_tree(tree_id: &str) {
    let wanted = ProcessRefreshKind::nothing().without_tasks().with_environ(UpdateKind::Always);
    let Ok(system) = System::new_with_specifics(RefreshKind::nothing().with_processes(wanted))
    else {
        tracing::warn!("cannot list processes, so a server's descendants may live on");
        return;
    };
    let assignment = OsString::from(format!("{TREE_VARIABLE}={tree_id}"));
    for process in system.processes().values() {
        if process.environ().contains(&assignment) {
            process.kill();
        }
    }
}

/// A shell that stops the group when our end of its pipe closes, which happens however we die.
/// On Windows the job object does the same.
#[cfg(unix)]
fn watchdog(group: u32) -> Option<tokio::process::Child> {
    let mut shell = tokio::process::Command::new("/bin/sh");
    shell.args(["-c", "read _; kill -TERM -$0 && sleep 1 && kill -KILL -$0", &group.to_string()]);
    shell.env_clear().env("PATH", "/bin:/usr/bin").current_dir("/");
    shell.process_group(0).kill_on_drop(true);
    shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    match shell.spawn() {
        Ok(shell) => Some(shell),
        Err(error) => {
            tracing::warn!(%error, "no watchdog started, so the server would outlive a crash");
            None
        }
    }
}
