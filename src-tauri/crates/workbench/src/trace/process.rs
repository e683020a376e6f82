//! The client as our child, with our terminal.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use mcplumb_clients::Invocation;
use mcplumb_findings::{Problem, Result};
use mcplumb_mcp::relay::{Ending, Signals};
use tokio::process::{Child, Command};

/// It stays in our process group, so it gets the terminal's signals itself.
pub async fn run(program: &Path, invocation: Invocation) -> Result<Ending> {
    let failed = |error| Problem::io(program, &error);
    let mut command = Command::new(program);
    let mut files = Vec::new();
    for (option, content) in &invocation.files {
        let file =
            HandedFile::new(content).map_err(|it| Problem::io(&std::env::temp_dir(), &it))?;
        command.arg(format!("{option}={}", file.path.display()));
        files.push(file);
    }
    command.args(&invocation.args);
    command.envs(invocation.variables.iter().map(|variable| (&variable.name, &variable.value)));
    let mut signals = Signals::catch();
    let mut child = command.spawn().map_err(failed)?;
    loop {
        tokio::select! {
            status = child.wait() => return Ok(Ending::of(Some(status.map_err(failed)?))),
            signal = signals.next() => pass_on(signal, &child),
        }
    }
}

#[cfg(unix)]
fn pass_on(number: i32, child: &Child) {
    use std::io::IsTerminal;

    use rustix::process::{Pid, Signal, kill_process};
    let pid = child.id().and_then(|id| Pid::from_raw(id as i32));
    let (Some(pid), Some(signal)) = (pid, Signal::from_named_raw(number)) else { return };
    // A second Ctrl-C means something else to a client than the first.
    let has_terminal = io::stdin().is_terminal() || io::stderr().is_terminal();
    if has_terminal && [Signal::INT, Signal::QUIT].contains(&signal) {
        return;
    }
    if let Err(error) = kill_process(pid, signal) {
        tracing::debug!(%error, "a signal was not passed on to the client");
    }
}

/// The console gives Ctrl-C to the client too.
#[cfg(windows)]
fn pass_on(_: i32, _: &Child) {}

/// Settings that may hold a secret, and so cannot be an argument. It goes when this is dropped.
struct HandedFile {
    path: PathBuf,
    #[cfg(target_os = "linux")]
    _open: std::fs::File,
    #[cfg(not(target_os = "linux"))]
    _open: tempfile::NamedTempFile,
}

impl HandedFile {
    /// It has no name, so not even a crash leaves it behind.
    #[cfg(target_os = "linux")]
    fn new(content: &str) -> io::Result<Self> {
        use std::os::fd::AsRawFd;
        let mut file = tempfile::tempfile()?;
        file.write_all(content.as_bytes())?;
        let path = format!("/proc/{}/fd/{}", std::process::id(), file.as_raw_fd());
        Ok(Self { path: path.into(), _open: file })
    }

    /// Windows deletes it even after a crash. On macOS it is in the user's own temporary folder.
    #[cfg(not(target_os = "linux"))]
    fn new(content: &str) -> io::Result<Self> {
        let create = |path: &Path| {
            let mut options = std::fs::File::options();
            options.write(true).create_new(true);
            #[cfg(unix)]
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
            #[cfg(windows)]
            {
                const DELETE_ON_CLOSE: u32 = 0x0400_0000;
                std::os::windows::fs::OpenOptionsExt::custom_flags(&mut options, DELETE_ON_CLOSE);
            }
            options.open(path)
        };
        let mut file = tempfile::Builder::new().prefix("mcplumb-").suffix(".json").make(create)?;
        file.write_all(content.as_bytes())?;
        Ok(Self { path: file.path().to_owned(), _open: file })
    }
}
