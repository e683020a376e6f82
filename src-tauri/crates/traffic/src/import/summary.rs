//! What a first reading of a file finds. It is done before the log is locked.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::RangeInclusive;

use mcplumb_findings::ServerId;

use super::reader::ImportedFrame;
use crate::jsonl::ExportHeader;
use crate::model::direction_name;
use crate::{FrameLine, Label, Origin};

#[derive(Default)]
pub struct FileSummary {
    /// One for each export that was joined into the file.
    pub headers: Vec<ExportHeader>,
    /// In the order of their first frames.
    pub connections: Vec<ConnectionSummary>,
    pub frames: i64,
    /// From the earliest frame to the latest.
    pub times: Option<RangeInclusive<i64>>,
}

pub struct ConnectionSummary {
    /// How many headers stand before it.
    pub export: usize,
    pub label: Label,
    pub started: i64,
    /// By the exchange's number.
    pub exchanges: HashMap<i64, Vec<FrameSummary>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FrameSummary {
    pub hash: FrameHash,
    pub size: i64,
}

/// Tells a frame from others: by its server, its time and its direction. Masking does not change
/// it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FrameHash(u64);

impl FrameHash {
    pub fn new(server: &str, server_key: Option<&str>, time: i64, direction: &str) -> Self {
        let mut hasher = DefaultHasher::new();
        (server, server_key, time, direction).hash(&mut hasher);
        Self(hasher.finish())
    }
}

impl FileSummary {
    /// `export` is how many headers stand before the frame.
    pub fn add(&mut self, imported: ImportedFrame, export: usize) {
        let ImportedFrame { frame, connection, line } = imported;
        let FrameLine { client, server, identity, exchange, via, .. } = line;
        let origin = if via.is_page() { Origin::ImportPage } else { Origin::Import };
        let server_key = identity.as_ref().map(ServerId::key);
        let direction = direction_name(frame.direction);
        let hash = FrameHash::new(&server, server_key.as_deref(), frame.time, direction);
        if connection == self.connections.len() {
            self.connections.push(ConnectionSummary {
                export,
                label: Label { origin, client, server, identity },
                started: frame.time,
                exchanges: HashMap::new(),
            });
        }
        let frames = self.connections[connection].exchanges.entry(exchange).or_default();
        frames.push(FrameSummary { hash, size: frame.bytes.len() as i64 });
        self.frames += 1;
        self.times = match &self.times {
            Some(times) => Some(frame.time.min(*times.start())..=frame.time.max(*times.end())),
            None => Some(frame.time..=frame.time),
        };
    }

    /// How many frames the headers promise and the file lacks.
    pub fn missing_frames(&self) -> i64 {
        let promised =
            self.headers.iter().filter_map(|header| header.frames).fold(0, i64::saturating_add);
        promised.saturating_sub(self.frames).max(0)
    }

    /// The last export's filter, unless any export in the file had none.
    pub fn filter(&self) -> Option<String> {
        if self.headers.iter().any(|header| header.filter.is_none()) {
            return None;
        }
        self.headers.last()?.filter.clone()
    }
}
