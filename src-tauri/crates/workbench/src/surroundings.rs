//! Where a workbench runs.

use std::path::{Path, PathBuf};

use mcplumb_clients::{Host, Os};
use mcplumb_findings::{Problem, Result};

use crate::data_folder;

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
        let data_dir = data_folder::choose(&host, data_dir.or(host.path_var("MCPLUMB_DATA_DIR")));
        let data_dir =
            std::path::absolute(&data_dir).map_err(|error| Problem::io(&data_dir, &error))?;
        Ok(Self { host, data_dir, current_dir: std::env::current_dir().ok() })
    }

    /// Not for the tap, which may see only a package's private copy of the former folder.
    pub fn move_former_data(&mut self) -> Result<()> {
        if Some(&self.data_dir) == data_folder::former(&self.host).as_ref() {
            data_folder::move_from_former(&self.host)
                .map_err(|error| Problem::io(&self.data_dir, &error))?;
            self.data_dir = data_folder::usual(&self.host);
        }
        Ok(())
    }

    /// Where this data was before it was moved, if it may have been.
    pub(crate) fn former_data_dir(&self) -> Option<PathBuf> {
        data_folder::former(&self.host).filter(|_| self.data_dir == data_folder::usual(&self.host))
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

    /// A path that the user has typed, in the form by which projects are known.
    pub(crate) fn absolute(&self, typed: &Path) -> PathBuf {
        let path = self.host.typed_path(typed, self.here());
        // On Windows the canonical form is one that no client uses as a key.
        if cfg!(unix)
            && let Ok(canonical) = path.canonicalize()
        {
            return canonical;
        }
        path.components().collect()
    }

    /// With `~` for the home folder.
    pub(crate) fn short_path(&self, path: &Path) -> String {
        match path.strip_prefix(&self.host.home) {
            Ok(rest) => Path::new("~").join(rest).display().to_string(),
            Err(_) => path.display().to_string(),
        }
    }
}
