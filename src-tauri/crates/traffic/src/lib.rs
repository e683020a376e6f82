//! The traffic log. Any number of processes write to it through a [`Recorder`] and read it through
//! a [`Log`].
//!
//! It knows frames and JSON-RPC, and nothing of clients' files.

mod batch;
mod changes;
mod export;
mod export_file;
mod filter;
mod gaps;
mod har;
mod import;
mod jsonl;
mod log;
mod log_writer;
mod masker;
mod model;
mod namesakes;
mod negotiation;
mod never_stored;
mod pairing;
mod recorder;
mod recovery;
mod row_id;
mod search;
mod sessions;
mod stats;
mod upkeep;

pub use changes::LogChanges;
pub use export::{ExportFormat, ExportReport};
pub use export_file::STANDARD_OUTPUT;
pub use filter::{Filter, Suggestion};
pub use import::ImportReport;
pub use jsonl::FrameLine;
pub use log::{FRAMES_AT_EACH_END, Log};
pub use masker::Masker;
pub use model::{ConnectionRow, Exchange, FrameKind, Label, Origin, Status, StoredFrame, Unstored};
pub use namesakes::ServerPlaces;
pub use recorder::{Recorder, Recording};
pub use sessions::{CallCounts, Extent, TapSession};
pub use stats::{ToolStats, ToolUse};
pub use upkeep::Usage;

const DATABASE: mcplumb_database::Database = mcplumb_database::Database {
    file_name: "traffic.sqlite",
    migrations: &[
        include_str!("../migrations/1.sql"),
        include_str!("../migrations/2.sql"),
        include_str!("../migrations/3.sql"),
        include_str!("../migrations/4.sql"),
    ],
    durable: false,
};

/// Whether this folder has a log. To open one that is missing creates it.
pub fn exists(folder: &std::path::Path) -> bool {
    DATABASE.path(folder).exists()
}

/// When any process last wrote to the log in this folder. None if that cannot be told.
pub fn last_written(folder: &std::path::Path) -> Option<std::time::SystemTime> {
    let write_ahead_log = folder.join(format!("{}-wal", DATABASE.file_name));
    write_ahead_log.metadata().and_then(|file| file.modified()).ok()
}
