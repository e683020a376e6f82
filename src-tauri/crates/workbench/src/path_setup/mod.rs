//! Making `mcplumb` a command in the user's terminals.

#[cfg_attr(windows, path = "windows.rs")]
#[cfg_attr(unix, path = "unix.rs")]
mod system;

use std::path::PathBuf;
use std::sync::Arc;

use mcplumb_findings::{Result, Text};
use serde::Serialize;
use ts_rs::TS;

use crate::{Surroundings, blocking, installed_tap, ownership};

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct PathStatus {
    pub program: PathBuf,
    pub standing: PathStanding,
    /// What adding it does, or has done.
    pub way: Text,
}

#[derive(Clone, Copy, PartialEq, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum PathStanding {
    Absent,
    /// By this part, which can take it back.
    Added,
    /// Its folder is on the PATH anyway.
    Present,
}

pub struct PathSetup {
    surroundings: Arc<Surroundings>,
}

impl PathSetup {
    pub(crate) fn new(surroundings: &Arc<Surroundings>) -> Arc<Self> {
        Arc::new(Self { surroundings: surroundings.clone() })
    }

    pub fn status(&self) -> Result<PathStatus> {
        let (host, program) = (&self.surroundings.host, installed_tap::own_command_line()?);
        let standing = if system::is_added(host, &program)? {
            PathStanding::Added
        } else if system::is_present(host, &program)? {
            PathStanding::Present
        } else {
            PathStanding::Absent
        };
        Ok(PathStatus { way: system::way(host, &program), program, standing })
    }

    pub async fn set(&self, is_wanted: bool) -> Result<PathStatus> {
        let (host, status) = (self.surroundings.host.clone(), self.status()?);
        ownership::check_may_change(&host)?;
        match (is_wanted, status.standing) {
            (true, PathStanding::Absent) => {
                blocking(move || system::add(&host, &status.program)).await?;
            }
            (false, PathStanding::Added) => {
                blocking(move || system::remove(&host, &status.program)).await?;
            }
            _ => {}
        }
        self.status()
    }
}
