//! Queues our own writers in the kernel. SQLite's busy handler polls, and lets one of many starve.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use mcplumb_findings::{Code, Problem, Result, text};

use crate::open_private;

/// A wait in the kernel cannot be called off, so each lock has one place in which a thread of ours may wait.
static WAITING_PLACES: Mutex<BTreeMap<PathBuf, Arc<tokio::sync::Mutex<()>>>> =
    Mutex::new(BTreeMap::new());

/// The turn lasts until the file is dropped.
pub async fn take(lock: &Path, patience: Duration) -> Result<File> {
    match tokio::time::timeout(patience, wait_for(lock)).await {
        Ok(turn) => turn.map_err(|error| Problem::io(lock, &error)),
        Err(_) => Err(busy(lock, patience)),
    }
}

async fn wait_for(lock: &Path) -> io::Result<File> {
    let file = open_private(lock)?;
    if file.try_lock().is_ok() {
        return Ok(file);
    }
    let place =
        WAITING_PLACES.lock().expect("not poisoned").entry(lock.to_owned()).or_default().clone();
    let place = place.lock_owned().await;
    let (sender, receiver) = tokio::sync::oneshot::channel();
    // Not one of Tokio's blocking threads, which the process would wait for when it ends.
    std::thread::Builder::new().spawn(move || {
        let turn = file.lock().map(|()| file);
        drop(place);
        // If nobody waits any more, this drops the file and so passes the turn on.
        sender.send(turn).ok();
    })?;
    receiver.await.map_err(io::Error::other)?
}

fn busy(lock: &Path, patience: Duration) -> Problem {
    let (path, seconds) = (lock.display(), patience.as_secs());
    Problem::new(
        Code::DatabaseLocked,
        text!(
            "Another mcplumb has kept {path} locked for more than {seconds} s.",
            "另一个 mcplumb 已锁定 {path} 超过 {seconds} 秒。"
        ),
    )
    .fix(text!(
        "Try again when it has finished. If it is suspended, resume it or end it.",
        "请等它完成后重试。如果它被挂起了，请恢复或结束它。"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_wait_that_was_given_up_does_not_keep_the_turn() {
        let folder = tempfile::tempdir().unwrap();
        let lock = folder.path().join("a.lock");
        let held = take(&lock, Duration::from_secs(60)).await.unwrap();
        for _ in 0..3 {
            assert_eq!(
                take(&lock, Duration::from_millis(10)).await.unwrap_err().code,
                Code::DatabaseLocked
            );
        }
        drop(held);
        take(&lock, Duration::from_secs(60)).await.unwrap();
    }
}
