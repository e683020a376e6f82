//! The rows that stand for what the log does not hold. Like all that is stored, they are in one
//! language.

use mcplumb_mcp::{Direction, Frame, Note};
use sqlx::{QueryBuilder, Sqlite};

use crate::pairing::PairedFrame;

/// How the note on a frame that was too large begins. Logs hold these words, so they cannot change.
const OVERSIZED: &str = "A frame of ";

pub fn unstored(frames: u64) -> PairedFrame {
    PairedFrame::gap(note(&format!("{frames} frames could not be stored")))
}

/// `time` is that of the first frame that the new log holds.
pub fn deleted(time: i64) -> PairedFrame {
    let words = "The log was deleted, and with it the earlier frames of this connection";
    PairedFrame::gap(Frame { time, ..note(words) })
}

pub fn oversized(frame: &Frame, size_limit: i64) -> PairedFrame {
    let (bytes, limit) = (frame.bytes.len(), size_limit >> 20);
    let words = format!(
        "{OVERSIZED}{bytes} bytes was not stored: it is over a quarter of the log's limit of \
         {limit} MiB. Raise the limit in Settings, or with mcplumb log --max-size"
    );
    PairedFrame::gap(Frame { time: frame.time, direction: frame.direction, ..note(&words) })
}

/// Whether a stored note, which has only its words, is one that [`oversized`] wrote.
pub fn is_oversized(words: &[u8]) -> bool {
    words.starts_with(OVERSIZED.as_bytes())
}

/// The same as a condition in SQL, in which `f` is the frame.
pub fn push_is_oversized(query: &mut QueryBuilder<Sqlite>) {
    query.push(" f.kind = 'note' AND instr(CAST(f.raw AS TEXT), ").push_bind(OVERSIZED);
    query.push(") = 1");
}

fn note(words: &str) -> Frame {
    Note::Gap.frame(Direction::ToClient, words)
}

#[cfg(test)]
mod tests {
    use mcplumb_mcp::Content;

    use super::*;
    use crate::FrameKind;

    #[test]
    fn a_gap_is_known_again_from_what_is_stored() {
        let large = Frame::new(Direction::ToServer, Content::Message, "{}");
        let for_large = oversized(&large, 1 << 20);
        assert!(is_oversized(&for_large.frame.bytes));
        // Its words also take the place of the frame in that frame's own exchange.
        assert_eq!(FrameKind::Note.content_of(&for_large.frame.bytes), Content::Note(Note::Gap));
        for other in [unstored(3), deleted(0)] {
            assert!(!is_oversized(&other.frame.bytes));
            assert_eq!(other.kind.content_of(&other.frame.bytes), other.frame.content);
        }
    }
}
