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

pub struct Held {
    directory: PathBuf,
    owner: Option<String>,
}

impl Lock {
    pub fn take(self, file: &Path) -> Result<Option<Held>> {
        if self == Self::None {
            return Ok(None);
        }
        let directory = file.with_added_extension("lock");
        let owner =
            (self == Self::OwnedDirectory).then(|| format!("owner.{}", uuid::Uuid::new_v4()));
        let started = Instant::now();
        loop {
            match try_take(&directory, owner.as_deref()) {
                Ok(()) => return Ok(Some(Held { directory, owner })),
                Err(error)
                    if !directory.exists()
                        && !matches!(
                            error.kind(),
                            ErrorKind::AlreadyExists | ErrorKind::DirectoryNotEmpty
                        ) =>
                {
                    return Err(Problem::io(&directory, &error));
                }
                Err(_) if started.elapsed() > PATIENCE => {
                    let file = file.display();
                    return Err(Problem::new(
                        Code::Locked,
                        text!(
                            "Another program keeps {file} locked.",
                            "另一个程序一直锁定着 {file}。"
                        ),
                    )
                    .fix(text!("Close the client and try again.", "请关闭客户端后重试。")));
                }
                Err(_) => {}
            }
            let age = directory
                .metadata()
                .and_then(|lock| lock.modified())
                .ok()
                .and_then(|time| time.elapsed().ok());
            if age.is_some_and(|age| age > STALE_AFTER) {
                fs::remove_dir_all(&directory).ok();
            }
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}

fn try_take(directory: &Path, owner: Option<&str>) -> io::Result<()> {
    let Some(owner) = owner else { return fs::create_dir(directory) };
    let aside = directory.with_added_extension(owner);
    let taken = fs::create_dir(&aside)
        .and_then(|()| fs::write(aside.join(owner), ""))
        .and_then(|()| fs::rename(&aside, directory));
    taken.inspect_err(|_| drop(fs::remove_dir_all(&aside)))
}

impl Drop for Held {
    fn drop(&mut self) {
        // Not recursive: if someone has taken the lock over, theirs must stay.
        if let Some(owner) = &self.owner {
            fs::remove_file(self.directory.join(owner)).ok();
        }
        fs::remove_dir(&self.directory).ok();
    }
}
