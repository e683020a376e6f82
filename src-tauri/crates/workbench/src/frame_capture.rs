//! Records a connection, and keeps its frames in memory for the doctor's rules.

use std::sync::Arc;

use mcplumb_doctor::Seen;
use mcplumb_mcp::{Content, Frame, Observer, begins_complaint};
use mcplumb_traffic::Recording;
use parking_lot::Mutex;

const MAX_KEPT_BYTES: usize = 32 << 20;
const MAX_KEPT_FRAMES: usize = 5000;

pub struct FrameCapture {
    pub recording: Recording,
    kept: Arc<Mutex<KeptFrames>>,
}

#[derive(Default)]
struct KeptFrames {
    frames: Vec<Seen>,
    bytes: usize,
}

impl FrameCapture {
    pub fn new(recording: Recording) -> Self {
        Self { recording, kept: Arc::default() }
    }

    pub fn observer(&self) -> Observer {
        let (record, kept) = (self.recording.observer(), self.kept.clone());
        Arc::new(move |frame| {
            // Held while recording, so that the log has the frames in the same order.
            let mut kept = kept.lock();
            kept.add_if_it_fits(&frame);
            record(frame);
        })
    }

    pub fn forget_complaint(&self) {
        let mut has_begun = false;
        self.kept.lock().frames.retain(|Seen { frame, .. }| {
            let is_stderr = frame.content == Content::Stderr;
            has_begun |= is_stderr && begins_complaint(&frame.bytes);
            !(is_stderr && has_begun)
        });
    }

    /// The frames since the last time.
    pub fn take(&self) -> Vec<Seen> {
        std::mem::take(&mut *self.kept.lock()).frames
    }
}

impl KeptFrames {
    fn add_if_it_fits(&mut self, frame: &Frame) {
        let size = frame.bytes.len();
        if self.bytes + size < MAX_KEPT_BYTES && self.frames.len() < MAX_KEPT_FRAMES {
            self.bytes += size;
            self.frames.push(Seen { frame: frame.clone(), exchange: None, size });
        }
    }
}
