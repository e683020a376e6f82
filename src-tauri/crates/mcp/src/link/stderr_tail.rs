//! The last bytes that a server has written to stderr.

use std::sync::Arc;

use mcplumb_system::code_page;
use parking_lot::Mutex;

const KEPT_BYTES: usize = 8 * 1024;

/// Whether an older server begins with this line to complain of `server/discover`. Python's goes on
/// for ninety lines, up to the handshake, and is the cause of nothing that follows.
pub fn begins_complaint(line: &[u8]) -> bool {
    ["Failed to validate", "server/discover"]
        .iter()
        .any(|words| memchr::memmem::find(line, words.as_bytes()).is_some())
}

#[derive(Clone, Default)]
pub struct StderrTail(Arc<Mutex<Kept>>);

#[derive(Default)]
struct Kept {
    all: Vec<u8>,
    /// The same, without a complaint that has been discounted.
    evidence: Vec<u8>,
    before_complaint: Option<Vec<u8>>,
}

impl StderrTail {
    pub fn push(&self, bytes: &[u8]) {
        let mut kept = self.0.lock();
        if kept.before_complaint.is_none() && begins_complaint(bytes) {
            let lines = bytes.split_inclusive(|byte| *byte == b'\n');
            let earlier = lines.take_while(|line| !begins_complaint(line)).flatten();
            kept.before_complaint = Some(kept.evidence.iter().chain(earlier).copied().collect());
        }
        append(&mut kept.all, bytes);
        append(&mut kept.evidence, bytes);
    }

    /// Once the handshake has worked.
    pub fn discount_complaint(&self) {
        let mut kept = self.0.lock();
        if let Some(before) = kept.before_complaint.take() {
            kept.evidence = before;
        }
    }

    pub fn text(&self) -> String {
        code_page::readable(&self.0.lock().all)
    }

    pub fn evidence(&self) -> String {
        code_page::readable(&self.0.lock().evidence)
    }
}

fn append(kept: &mut Vec<u8>, bytes: &[u8]) {
    kept.extend_from_slice(bytes);
    let mut excess = kept.len().saturating_sub(KEPT_BYTES);
    // After half a letter of UTF-8, the whole line would be read in the code page.
    if excess > 0 {
        excess += kept[excess..].iter().take(3).take_while(|byte| *byte >> 6 == 0b10).count();
    }
    kept.drain(..excess);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_came_before_and_after_the_complaint_is_evidence() {
        let tail = StderrTail::default();
        tail.push(b"no key\nWARNING Failed to validate request\n");
        tail.push("  Field required\n".repeat(1000).as_bytes());
        tail.discount_complaint();
        tail.push(b"crash\n");
        assert_eq!(tail.evidence(), "no key\ncrash\n");
        assert!(tail.text().ends_with("required\ncrash\n"));
    }
}
