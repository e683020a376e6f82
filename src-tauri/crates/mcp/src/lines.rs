//! The stdio framing, shared by the client and the tap. It does no I/O.

use mcplumb_web::MAX_MESSAGE_BYTES;

#[derive(Default)]
pub struct LineSplitter {
    partial: Vec<u8>,
}

#[derive(Clone)]
pub struct Line {
    /// Without the line feed.
    pub bytes: Vec<u8>,
    /// False for a part of a line that is longer than the limit.
    pub ended: bool,
}

impl LineSplitter {
    pub fn push(&mut self, chunk: &[u8]) -> Vec<Line> {
        let mut lines = Vec::new();
        let mut from = 0;
        for end in memchr::memchr_iter(b'\n', chunk) {
            self.partial.extend_from_slice(&chunk[from..end]);
            lines.push(Line { bytes: std::mem::take(&mut self.partial), ended: true });
            from = end + 1;
        }
        self.partial.extend_from_slice(&chunk[from..]);
        if self.partial.len() > MAX_MESSAGE_BYTES {
            lines.extend(self.finish());
        }
        lines
    }

    /// Whatever came after the last line feed.
    pub fn finish(&mut self) -> Option<Line> {
        if self.partial.is_empty() {
            return None;
        }
        Some(Line { bytes: std::mem::take(&mut self.partial), ended: false })
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn the_lines_of_any_chunking_add_up_to_the_bytes(
            chunks in vec(vec(prop_oneof![Just(b'\n'), any::<u8>()], 0..20), 0..20)
        ) {
            let mut splitter = LineSplitter::default();
            let mut lines: Vec<_> = chunks.iter().flat_map(|chunk| splitter.push(chunk)).collect();
            lines.extend(splitter.finish());
            prop_assert!(lines.iter().all(|line| !line.bytes.contains(&b'\n')));
            let mut joined = Vec::new();
            for line in lines {
                joined.extend(line.bytes);
                if line.ended {
                    joined.push(b'\n');
                }
            }
            prop_assert_eq!(joined, chunks.concat());
        }
    }
}
