//! The rows that stand for what the log does not hold. Like all that is stored, they are in one language.

use mcplumb_mcp::{Content, Direction, Frame};

use crate::pairing::{self, Step};

/// How the note on a frame that was too large begins.
pub const OVERSIZED: &str = "A frame of ";

pub fn unstored(frames: u64) -> Step {
    pairing::gap(note(format!("{frames} frames could not be stored")))
}

/// `time` is that of the first frame that the new log holds.
pub fn deleted(time: i64) -> Step {
    let text = "The log was deleted, and with it the earlier frames of this connection";
    pairing::gap(Frame { time, ..note(text.to_owned()) })
}

pub fn oversized(step: &Step, size_limit: i64) -> Step {
    let (bytes, limit) = (step.frame.bytes.len(), size_limit >> 20);
    let text = format!(
        "{OVERSIZED}{bytes} bytes was not stored: it is over a quarter of the log's limit of {limit} MiB. \
         Raise the limit in Settings, or with mcplumb log --max-size"
    );
    pairing::gap(Frame { time: step.frame.time, direction: step.frame.direction, ..note(text) })
}

fn note(text: String) -> Frame {
    Frame::new(Direction::ToClient, Content::Note, text)
}
