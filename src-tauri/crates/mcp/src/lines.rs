//! The stdio framing, shared by the client and the tap. It does no I/O.

use mcplumb_web::MAX_MESSAGE_BYTES;

#[derive(Default)]
pub struct Lines {
    partial: Vec<u8>,
}

pub struct Line {
    /// Without the line feed.
    pub bytes: Vec<u8>,
    /// False for a part of a line that is longer than the limit.
    pub ended: bool,
}

impl Lines {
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
        (!self.partial.is_empty())
            .then(|| Line { bytes: std::mem::take(&mut self.partial), ended: false })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn the_lines_of_any_chunking_add_up_to_the_bytes(
            chunks in prop::collection::vec(prop::collection::vec(prop_oneof![Just(b'\n'), any::<u8>()], 0..20), 0..20)
        ) {
            let mut framer = Lines::default();
            let mut lines: Vec<_> = chunks.iter().flat_map(|chunk| framer.push(chunk)).collect();
            lines.extend(framer.finish());
            prop_assert!(lines.iter().all(|line| !line.bytes.contains(&b'\n')));
            let joined: Vec<u8> =
                lines.into_iter().flat_map(|line| line.bytes.into_iter().chain(line.ended.then_some(b'\n'))).collect();
            prop_assert_eq!(joined, chunks.concat());
        }
    }
}
