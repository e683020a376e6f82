//! `mcplumb.log`: what went wrong inside mcplumb itself, for bug reports.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use mcplumb_findings::mask;
use parking_lot::Mutex;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

use crate::Surroundings;

const MAX_BYTES: u64 = 1 << 20;
/// A lasting fault would otherwise push all else out of the file.
const REPEAT_AFTER: Duration = Duration::from_secs(600);

/// Sends this process's `tracing` events to the file. Call it once.
pub fn start_own_log(surroundings: &Surroundings) {
    let level = match surroundings.host.var("MCPLUMB_LOG") {
        Some("debug") => Level::DEBUG,
        _ => Level::INFO,
    };
    let file = Arc::new(LogFile::new(&surroundings.data_dir));
    let lines = tracing_subscriber::fmt::layer().log_internal_errors(false).with_writer(file);
    // Libraries' events are left out, because they may hold headers and payloads.
    let only_ours = Targets::new().with_target("mcplumb", level);
    tracing_subscriber::registry().with(lines).with(only_ours).init();
}

/// Masked and owner-only. The previous megabyte is kept beside it.
struct LogFile {
    data_dir: PathBuf,
    /// When each recent event was written, by its words.
    recent: Mutex<HashMap<String, Instant>>,
}

impl LogFile {
    fn new(data_dir: &Path) -> Self {
        Self { data_dir: data_dir.to_owned(), recent: Mutex::default() }
    }

    /// `event` starts with its time.
    fn is_new(&self, event: &str) -> bool {
        let words = event.split_once(' ').map_or(event, |(_time, words)| words);
        let mut recent = self.recent.lock();
        recent.retain(|_, written| written.elapsed() < REPEAT_AFTER);
        if recent.contains_key(words) {
            return false;
        }
        recent.insert(words.to_owned(), Instant::now());
        true
    }
}

impl Write for &LogFile {
    /// Each call brings one whole event, so no secret is split.
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        let text = String::from_utf8_lossy(event);
        // A command that only looks must not create the data folder.
        if !self.data_dir.is_dir() || !self.is_new(&text) {
            return Ok(event.len());
        }
        let path = self.data_dir.join("mcplumb.log");
        if path.metadata().is_ok_and(|file| file.len() > MAX_BYTES) {
            std::fs::rename(&path, path.with_extension("old.log"))?;
        }
        mcplumb_database::open_private(&path)?;
        let masked = mask::text(&text);
        File::options().append(true).open(&path)?.write_all(masked.as_bytes())?;
        Ok(event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn write(data_dir: &Path, event: &str) {
        (&LogFile::new(data_dir)).write_all(event.as_bytes()).unwrap();
    }

    #[test]
    fn a_secret_is_masked() {
        let folder = tempfile::tempdir().unwrap();
        write(folder.path(), "refused: API_KEY=hunter2hunter2\n");
        let logged = std::fs::read_to_string(folder.path().join("mcplumb.log")).unwrap();
        assert_eq!(logged, format!("refused: API_KEY={}\n", mask::MASK));
    }

    #[test]
    fn a_full_file_is_kept_beside_a_new_one() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("mcplumb.log");
        std::fs::write(&path, vec![b'.'; MAX_BYTES as usize + 1]).unwrap();
        write(folder.path(), "next\n");
        assert_eq!(std::fs::read_to_string(&path).unwrap(), "next\n");
        assert_eq!(path.with_extension("old.log").metadata().unwrap().len(), MAX_BYTES + 1);
    }

    #[test]
    fn a_lasting_fault_is_written_once() {
        let folder = tempfile::tempdir().unwrap();
        let mut file = &LogFile::new(folder.path());
        for event in ["1:00 stuck\n", "1:01 other\n", "1:02 stuck\n"] {
            file.write_all(event.as_bytes()).unwrap();
        }
        let logged = std::fs::read_to_string(folder.path().join("mcplumb.log")).unwrap();
        assert_eq!(logged, "1:00 stuck\n1:01 other\n");
    }

    #[test]
    fn no_data_folder_is_created() {
        let home = tempfile::tempdir().unwrap();
        write(&home.path().join("data"), "anything\n");
        assert!(!home.path().join("data").exists());
    }
}
