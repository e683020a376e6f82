//! The environment of the user's login shell, where version managers put their folders.

use std::collections::BTreeMap;
use std::io;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use mcplumb_clients::Host;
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
        let host = &self.surroundings.host;
        match self.answer.get_or_init(|| ask(host)).await {
            Some(variables) => variables,
            None => &host.env,
        }
    }
}

pub async fn ask(host: &Host) -> Option<Variables> {
    if !cfg!(unix) {
        return None;
    }
    let shell = host.var("SHELL")?;
    match run(shell, host).await {
        Ok(variables) => Some(variables),
        Err(error) => {
            tracing::warn!("the login shell {shell} did not give its variables: {error}");
            None
        }
    }
}

async fn run(shell: &str, host: &Host) -> io::Result<Variables> {
    let script = format!("printf '\\0{START}\\0'; /usr/bin/env -0; printf '{END}\\0'");
    let mut command = CommandWrap::with_new(shell, |command| {
        command.args(["-i", "-l", "-c", &script]);
        command.env_clear().envs(&host.env).current_dir(&host.home);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    });
    // An interactive shell would otherwise take over our terminal.
    #[cfg(unix)]
    command.wrap(process_wrap::tokio::ProcessSession);
    let mut child = command.wrap(KillOnDrop).spawn()?;
    let stdout = child.stdout().take().expect("stdout is piped");
    tokio::time::timeout(TIME_LIMIT, read_variables(stdout)).await?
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
