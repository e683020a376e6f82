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
        shell.args([
            "-i",
            "-l",
            "-c",
            &format!("printf '\\0{START}\\0'; /usr/bin/env -0; printf '{END}\\0'"),
        ]);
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
        while let Some(part) =
            parts.next_segment().await.ok()?.filter(|part| part != END.as_bytes())
        {
            variables.extend(
                String::from_utf8_lossy(&part)
                    .split_once('=')
                    .map(|(name, value)| (name.to_owned(), value.to_owned())),
            );
        }
        Some(variables)
    };
    tokio::time::timeout(PATIENCE, read).await.ok()?
}

#[cfg(all(test, unix))]
mod tests {
    use mcplumb_clients::{Catalog, Os, Places};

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
            Surroundings { host, data_dir: home.path().join("data"), here: None }
                .for_desktop()
                .await;
        let catalog = Catalog::load(&host, &Places::default(), &data_dir);
        let path =
            |address| catalog.entry(address).unwrap().launch(&host, &host.home).env["PATH"].clone();
        assert_eq!(
            ["claude-desktop/s", "claude-code/s"].map(path),
            ["/usr/bin:/bin", "/nvm/bin:/usr/bin"]
        );
    }
}
