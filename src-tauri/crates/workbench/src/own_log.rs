use std::io::Write;

use mcplumb_findings::mask;

use crate::Workbench;

const MAX_BYTES: u64 = 1 << 20;

impl Workbench {
    /// Notes something in `mcplumb.log`, for bug reports. The previous megabyte is kept beside it.
    pub fn note_in_own_log(&self, line: &str) {
        let path = self.surroundings.data_dir.join("mcplumb.log");
        if path.metadata().is_ok_and(|log| log.len() > MAX_BYTES) {
            std::fs::rename(&path, path.with_extension("old.log")).ok();
        }
        let append = || {
            mcplumb_database::open_private(&path)
                .and_then(|_| std::fs::File::options().append(true).open(&path))
        };
        append()
            .and_then(|mut log| {
                log.write_all(
                    format!("{:.3} {}\n", jiff::Timestamp::now(), mask::text(line)).as_bytes(),
                )
            })
            .ok();
    }
}
