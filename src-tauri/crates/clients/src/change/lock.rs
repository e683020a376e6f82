//! The locks that clients take around their own writes.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use mcplumb_findings::{Code, Problem, Result, text};
use serde::{Deserialize, Serialize};

/// Both protocols give up on a holder after this long.
const STALE_AFTER: Duration = Duration::from_secs(10);
const PATIENCE: Duration = Duration::from_secs(15);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Lock {
    None,
    /// An empty directory `<file>.lock`.
    Directory,
    /// A directory `<file>.lock` holding `owner.<token>`, built aside and renamed into place.
    OwnedDirectory,
}

/// Gives the lock back when it is dropped.
pub struct LockGuard {
    directory: PathBuf,
    owner: Option<String>,
}

impl Lock {
    /// Waits for another holder. None where the client takes no lock.
    pub fn take(self, file: &Path) -> Result<Option<LockGuard>> {
        let owner = match self {
            Self::None => return Ok(None),
            Self::Directory => None,
            Self::OwnedDirectory => Some(format!("owner.{}", uuid::Uuid::new_v4())),
        };
        let directory = file.with_added_extension("lock");
        let started = Instant::now();
        while let Err(error) = try_take(&directory, owner.as_deref()) {
            let is_held = directory.exists()
                || matches!(error.kind(), ErrorKind::AlreadyExists | ErrorKind::DirectoryNotEmpty);
            if !is_held {
                return Err(Problem::io(&directory, &error));
            }
            if started.elapsed() > PATIENCE {
                return Err(kept_locked(file));
            }
            if is_stale(&directory) {
                log_if_left(&directory, fs::remove_dir_all(&directory));
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        Ok(Some(LockGuard { directory, owner }))
    }
}

fn try_take(directory: &Path, owner: Option<&str>) -> io::Result<()> {
    let Some(owner) = owner else { return fs::create_dir(directory) };
    let aside = directory.with_added_extension(owner);
    fs::create_dir(&aside)?;
    let taken = fs::write(aside.join(owner), "").and_then(|()| rename(&aside, directory));
    if taken.is_err() {
        log_if_left(&aside, fs::remove_dir_all(&aside));
    }
    taken
}

/// Windows may deny access to a folder that is there, or is just being removed.
fn rename(aside: &Path, directory: &Path) -> io::Result<()> {
    match fs::rename(aside, directory) {
        Err(error) if cfg!(windows) && error.kind() == ErrorKind::PermissionDenied => {
            Err(ErrorKind::AlreadyExists.into())
        }
        outcome => outcome,
    }
}

/// False also for a lock that has just been given back.
fn is_stale(directory: &Path) -> bool {
    let Ok(taken_at) = directory.metadata().and_then(|lock| lock.modified()) else { return false };
    taken_at.elapsed().is_ok_and(|age| age > STALE_AFTER)
}

fn kept_locked(file: &Path) -> Problem {
    let file = file.display();
    let message = text!("Another program keeps {file} locked.", "另一个程序一直锁定着 {file}。");
    Problem::new(Code::Locked, message)
        .fix(text!("Close the client and try again.", "请关闭客户端后重试。"))
}

/// Another program may have removed the lock or taken it over, and one that is left goes stale.
fn log_if_left(path: &Path, removal: io::Result<()>) {
    if let Err(error) = removal {
        tracing::debug!(path = %path.display(), %error, "a lock was not removed");
    }
}

impl Drop for LockGuard {
    fn drop(&mut self) {
        // Not recursive: if someone has taken the lock over, theirs must stay.
        if let Some(owner) = &self.owner {
            let marker = self.directory.join(owner);
            log_if_left(&marker, fs::remove_file(&marker));
        }
        log_if_left(&self.directory, fs::remove_dir(&self.directory));
    }
}
