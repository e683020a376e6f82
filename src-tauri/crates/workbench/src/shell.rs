//! The environment of the user's login shell, where version managers put their folders.

use std::collections::BTreeMap;
use std::process::Stdio;
use std::time::Duration;

use mcplumb_clients::Host;
use process_wrap::tokio::{CommandWrap, KillOnDrop};
use tokio::io::AsyncBufReadExt;

use crate::{Surroundings, Workbench};

pub type Variables = BTreeMap<String, String>;

const PATIENCE: Duration = Duration::from_secs(5);
const START: &str = "mcplumb-start";
const END: &str = "mcplumb-end";

impl Workbench {
    /// Ours where there is no shell to ask, as on Windows.
    pub(crate) async fn shell_variables(&self) -> &Variables {
        let host = &self.surroundings.host;
        self.shell.get_or_init(|| ask_login_shell(host)).await.as_ref().unwrap_or(&host.env)
    }
}

impl Surroundings {
    /// For a front that the desktop started. On macOS that gets a short PATH and none of the shell's variables,
    /// while the command-line clients get them all.
    pub async fn for_desktop(mut self) -> Self {
        self.here = None;
        if self.host.os == mcplumb_clients::Os::Mac
            && let Some(variables) = ask_login_shell(&self.host).await
        {
            self.host.desktop_path = self.host.var("PATH").map(str::to_owned);
            self.host.env.extend(variables);
        }
        self
    }
}

async fn ask_login_shell(host: &Host) -> Option<Variables> {
    let mut shell = CommandWrap::with_new(host.var("SHELL").filter(|_| cfg!(unix))?, |shell| {
        shell.args(["-i", "-l", "-c", &format!("printf '\\0{START}\\0'; /usr/bin/env -0; printf '{END}\\0'")]);
        shell
            .env_clear()
            .envs(&host.env)
            .current_dir(&host.home)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
    });
    // An interactive shell would otherwise take over our terminal.
    #[cfg(unix)]
    shell.wrap(process_wrap::tokio::ProcessSession);
    let mut shell = shell.wrap(KillOnDrop).spawn().ok()?;
    let mut parts = tokio::io::BufReader::new(shell.stdout().take()?).split(0);
    let read = async {
        while parts.next_segment().await.ok()?? != START.as_bytes() {}
        let mut variables = Variables::new();
        while let Some(part) = parts.next_segment().await.ok()?.filter(|part| part != END.as_bytes()) {
            variables.extend(
                String::from_utf8_lossy(&part).split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned())),
            );
        }
        Some(variables)
    };
    tokio::time::timeout(PATIENCE, read).await.ok()?
}
