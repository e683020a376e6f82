//! The traffic log. Any number of processes write to it through a [`Recorder`] and read it through a [`Log`].
//!
//! It knows frames and JSON-RPC, and nothing of clients' files.

mod export;
mod filter;
mod import;
mod log;
mod model;
mod pairing;
mod recorder;
pub mod sqlite;
mod stats;
mod turn;
mod upkeep;
mod writer;

pub use export::{ExportFormat, FrameLine};
pub use filter::{Filter, Suggestion};
pub use log::{Changes, Log};
pub use model::{ConnectionRow, Exchange, FrameKind, Label, Origin, Status, StoredFrame};
pub use recorder::{Recorder, Recording};
pub use stats::{ToolStats, ToolUse};
pub use upkeep::Usage;

const DATABASE: sqlite::Database = sqlite::Database {
    file_name: "traffic.sqlite",
    migrations: &[include_str!("../migrations/1.sql"), include_str!("../migrations/2.sql")],
    durable: false,
};
