//! The environment of the user's login shell, where version managers put their folders.

use std::collections::BTreeMap;
use std::io;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use mcplumb_clients::launch::{is_listed, system_path};
use mcplumb_clients::{Host, Os};
use process_wrap::tokio::{CommandWrap, KillOnDrop};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::ChildStdout;
use tokio::sync::OnceCell;

use crate::Surroundings;

pub type Variables = BTreeMap<String, String>;

const TIME_LIMIT: Duration = Duration::from_secs(5);
/// These set the variables apart from whatever the shell's profile prints.
const START: &str = "mcplumb-start";
const END: &str = "mcplumb-end";
/// Of our variables, those that the shell is started with.
const KEPT: &str = "HOME USER LOGNAME SHELL LANG TMPDIR ZDOTDIR DISPLAY WAYLAND_DISPLAY \
    DBUS_SESSION_BUS_ADDRESS SSH_AUTH_SOCK";

pub struct LoginShell {
    surroundings: Arc<Surroundings>,
    answer: OnceCell<Option<Variables>>,
}

impl LoginShell {
    pub(crate) fn new(surroundings: &Arc<Surroundings>) -> Arc<Self> {
        Arc::new(Self { surroundings: surroundings.clone(), answer: OnceCell::new() })
    }

    /// Our own where there is no shell to ask, as on Windows.
    pub async fn variables(&self) -> &Variables {
        self.answer().await.unwrap_or(&self.surroundings.host.env)
    }

    pub fn was_asked(&self) -> bool {
        self.answer.initialized()
    }

    /// What the shell sets, over those of our variables that the desktop may have set.
    pub async fn answer(&self) -> Option<&Variables> {
        let host = &self.surroundings.host;
        let over_ours = async || {
            let mut variables = host.without_terminal().env;
            variables.extend(ask(host).await?);
            Some(variables)
        };
        self.answer.get_or_init(over_ours).await.as_ref()
    }
}

impl Surroundings {
    /// For a front that the desktop started. On macOS that gets a short PATH and none of the
    /// shell's variables, while the command-line clients get them all.
    pub async fn for_desktop(mut self) -> Self {
        self.current_dir = None;
        if self.host.os == Os::Mac
            && let Some(variables) = ask(&self.host).await
        {
            self.host.env.extend(variables);
        }
        self
    }

    /// For a front that a client started. Codex hands a server only a few variables, and the other
    /// servers would seem to lack theirs.
    pub(crate) async fn with_shells_variables(mut self) -> Self {
        for (name, value) in ask(&self.host).await.unwrap_or_default() {
            self.host.env.entry(name).or_insert(value);
        }
        self
    }
}

async fn ask(host: &Host) -> Option<Variables> {
    if !cfg!(unix) {
        return None;
    }
    let shell = match host.var("SHELL") {
        Some(shell) => shell.to_owned(),
        None => shell_of_account(host.os),
    };
    match run(&shell, host).await {
        Ok(variables) => Some(variables),
        Err(error) => {
            tracing::warn!("the login shell {shell} did not give its variables: {error}");
            None
        }
    }
}

/// macOS keeps its accounts elsewhere, and gives them zsh.
fn shell_of_account(os: Os) -> String {
    if os == Os::Mac {
        return "/bin/zsh".into();
    }
    #[cfg(unix)]
    match std::fs::read_to_string("/etc/passwd") {
        Ok(accounts) => {
            let id = rustix::process::getuid().as_raw().to_string();
            for account in accounts.lines() {
                if let [_, _, owner, _, _, _, shell] = account.split(':').collect::<Vec<_>>()[..]
                    && owner == id
                    && shell.ends_with("sh")
                {
                    return shell.to_owned();
                }
            }
        }
        Err(error) => tracing::debug!(%error, "the accounts cannot be read"),
    }
    "/bin/sh".into()
}

/// A profile adds to the PATH that it finds, and skips what it takes to be done already. From this
/// start it does the same whoever asks.
fn fixed_start(host: &Host) -> Variables {
    let mut variables = host.env.clone();
    variables.retain(|name, _| is_listed(KEPT, host.os, name) || name.starts_with("XDG_"));
    variables.extend(system_path(host.os).map(|path| ("PATH".to_owned(), path.to_owned())));
    variables
}

async fn run(shell: &str, host: &Host) -> io::Result<Variables> {
    let script = format!("printf '\\0{START}\\0'; /usr/bin/env -0; printf '{END}\\0'");
    let mut command = CommandWrap::with_new(shell, |command| {
        command.args(["-i", "-l", "-c", &script]);
        command.env_clear().envs(fixed_start(host)).current_dir(&host.home);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    });
    // An interactive shell would otherwise take over our terminal.
    #[cfg(unix)]
    command.wrap(process_wrap::tokio::ProcessSession);
    let mut child = command.wrap(KillOnDrop).spawn()?;
    let stdout = child.stdout().take().expect("stdout is piped");
    let answer = tokio::time::timeout(TIME_LIMIT, read_variables(stdout)).await;
    if answer.is_err() {
        // Dropping it would stop the shell, but not what its profile is waiting for.
        child.start_kill()?;
    }
    answer?
}

async fn read_variables(stdout: ChildStdout) -> io::Result<Variables> {
    let mut segments = BufReader::new(stdout).split(0);
    loop {
        match segments.next_segment().await? {
            Some(segment) if segment == START.as_bytes() => break,
            Some(_) => {}
            None => return Err(io::ErrorKind::UnexpectedEof.into()),
        }
    }
    let mut variables = Variables::new();
    while let Some(segment) = segments.next_segment().await? {
        if segment == END.as_bytes() {
            break;
        }
        if let Some((name, value)) = String::from_utf8_lossy(&segment).split_once('=') {
            variables.insert(name.to_owned(), value.to_owned());
        }
    }
    Ok(variables)
}

#[cfg(all(test, unix))]
mod tests {
    use mcplumb_clients::{Catalog, Places};

    use super::*;

    #[tokio::test]
    async fn on_macos_a_desktop_client_keeps_the_short_path_and_a_terminal_client_gets_the_shells()
    {
        let home = tempfile::tempdir().unwrap();
        let write = |file: &str, text: &str| {
            std::fs::create_dir_all(home.path().join(file).parent().unwrap()).unwrap();
            std::fs::write(home.path().join(file), text).unwrap();
        };
        write(".profile", "echo welcome; export PATH=/nvm/bin:/usr/bin");
        for file in
            [".claude.json", "Library/Application Support/Claude/claude_desktop_config.json"]
        {
            write(file, r#"{"mcpServers": {"s": {"command": "npx"}}}"#);
        }
        let env = [
            ("HOME", home.path().to_str().unwrap()),
            ("SHELL", "/bin/sh"),
            ("PATH", "/usr/bin:/bin"),
        ];
        let env = env.map(|(name, value)| (name.to_owned(), value.to_owned())).into();
        let host = Host { os: Os::Mac, home: home.path().into(), env, desktop_path: None };
        let Surroundings { host, data_dir, .. } =
            Surroundings { host, data_dir: home.path().join("data"), current_dir: None }
                .for_desktop()
                .await;
        let catalog = Catalog::load(&host, &Places::default(), &data_dir);
        let path =
            |address| catalog.entry(address).unwrap().launch(&host, &host.home).env["PATH"].clone();
        assert_eq!(
            ["claude-desktop/s", "claude-code/s"].map(path),
            ["/usr/bin:/bin:/usr/sbin:/sbin", "/nvm/bin:/usr/bin"]
        );
    }
}
