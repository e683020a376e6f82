//! Where a workbench runs.

use std::path::{Path, PathBuf};

use mcplumb_clients::{Host, Os};
use mcplumb_findings::{Problem, Result};

use crate::{login_shell, ownership};

#[derive(Clone)]
pub struct Surroundings {
    pub host: Host,
    pub data_dir: PathBuf,
    /// For a front that has one. Its project files are read too.
    pub current_dir: Option<PathBuf>,
}

impl Surroundings {
    pub fn current(data_dir: Option<PathBuf>) -> Result<Self> {
        let host = Host::current()?;
        let data_dir = data_dir
            .or_else(|| host.path_var("MCPLUMB_DATA_DIR"))
            .unwrap_or_else(|| ownership::default_data_dir(&host));
        let data_dir =
            std::path::absolute(&data_dir).map_err(|error| Problem::io(&data_dir, &error))?;
        Ok(Self { host, data_dir, current_dir: std::env::current_dir().ok() })
    }

    /// For a front that the desktop started. On macOS that gets a short PATH and none of the
    /// shell's variables, while the command-line clients get them all.
    pub async fn for_desktop(mut self) -> Self {
        self.current_dir = None;
        if self.host.os == Os::Mac
            && let Some(variables) = login_shell::ask(&self.host).await
        {
            self.host.desktop_path = self.host.var("PATH").map(str::to_owned);
            self.host.env.extend(variables);
        }
        self
    }

    pub fn has_display(&self) -> bool {
        match self.host.os {
            Os::Linux => {
                self.host.var("DISPLAY").is_some() || self.host.var("WAYLAND_DISPLAY").is_some()
            }
            _ => self.host.var("SSH_CONNECTION").is_none(),
        }
    }

    /// Where a client would have been started: the current folder, or else the home folder.
    pub(crate) fn here(&self) -> &Path {
        self.current_dir.as_deref().unwrap_or(&self.host.home)
    }

    /// With `~` for the home folder.
    pub(crate) fn short_path(&self, path: &Path) -> String {
        match path.strip_prefix(&self.host.home) {
            Ok(rest) => Path::new("~").join(rest).display().to_string(),
            Err(_) => path.display().to_string(),
        }
    }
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
            ["/usr/bin:/bin", "/nvm/bin:/usr/bin"]
        );
    }
}
