//! Queues our own writers in the kernel. SQLite's busy handler polls, and lets one of many starve.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use mcplumb_findings::{Code, Problem, Result, text};
use parking_lot::Mutex;

use crate::open_private;

/// A wait in the kernel cannot be called off, so for each lock file only one thread of ours may
/// wait there. It holds that file's mutex while it does.
static KERNEL_WAITS: Mutex<BTreeMap<PathBuf, Arc<tokio::sync::Mutex<()>>>> =
    Mutex::new(BTreeMap::new());

/// The lock is held until the file is dropped.
pub async fn acquire(lock: &Path, timeout: Duration) -> Result<File> {
    match tokio::time::timeout(timeout, wait_for(lock)).await {
        Ok(locked) => locked.map_err(|error| Problem::io(lock, &error)),
        Err(_) => Err(busy(lock, timeout)),
    }
}

async fn wait_for(lock: &Path) -> io::Result<File> {
    let file = open_private(lock)?;
    if file.try_lock().is_ok() {
        return Ok(file);
    }
    let kernel_wait = KERNEL_WAITS.lock().entry(lock.to_owned()).or_default().clone();
    let only_waiter = kernel_wait.lock_owned().await;
    let (sender, receiver) = tokio::sync::oneshot::channel();
    // Not one of Tokio's blocking threads, which the process would wait for when it ends.
    std::thread::Builder::new().spawn(move || {
        let locked = file.lock().map(|()| file);
        drop(only_waiter);
        // A file that cannot be sent is dropped, which releases the lock.
        if sender.send(locked).is_err() {
            tracing::debug!("a write lock came after its wait was given up");
        }
    })?;
    receiver.await.map_err(io::Error::other)?
}

fn busy(lock: &Path, timeout: Duration) -> Problem {
    let (path, seconds) = (lock.display(), timeout.as_secs());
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
    async fn a_wait_that_was_given_up_does_not_keep_the_lock() {
        let folder = tempfile::tempdir().unwrap();
        let lock = folder.path().join("a.lock");
        let held = acquire(&lock, Duration::from_secs(60)).await.unwrap();
        for _ in 0..3 {
            assert_eq!(
                acquire(&lock, Duration::from_millis(10)).await.unwrap_err().code,
                Code::DatabaseLocked
            );
        }
        drop(held);
        acquire(&lock, Duration::from_secs(60)).await.unwrap();
    }
}
