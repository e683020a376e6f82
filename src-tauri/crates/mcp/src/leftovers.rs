//! Kills the processes that a server has detached.

use std::ffi::OsString;
use std::sync::Mutex;

use sysinfo::{ProcessRefreshKind, RefreshKind, System, UpdateKind};

/// Inherited by every descendant, so one that left the process group can still be found.
pub const TREE_VARIABLE: &str = "MCPLUMB_TREE";

/// The marks that wait for a scan, as they stand in an environment.
static WAITING: Mutex<Vec<OsString>> = Mutex::new(Vec::new());
static SCANNING: Mutex<()> = Mutex::new(());

/// Returns once every process with this marker has been killed.
/// A scan reads every process on the machine, so servers that end together share one.
pub fn kill(marker: &str) {
    WAITING.lock().expect("not poisoned").push(format!("{TREE_VARIABLE}={marker}").into());
    let _turn = SCANNING.lock();
    let marks = std::mem::take(&mut *WAITING.lock().expect("not poisoned"));
    if marks.is_empty() {
        return;
    }
    let wanted = ProcessRefreshKind::nothing().without_tasks().with_environ(UpdateKind::Always);
    let Ok(system) = System::new_with_specifics(RefreshKind::nothing().with_processes(wanted)) else { return };
    for process in system.processes().values() {
        if process.environ().iter().any(|variable| marks.contains(variable)) {
            process.kill();
        }
    }
}
