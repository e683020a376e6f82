//! Masks frames on their way out of the log.

use std::collections::HashMap;

use mcplumb_findings::{Result, mask};
use mcplumb_mcp::HttpHead;
use mcplumb_system::code_page;

use crate::log::select_frames;
use crate::{Exchange, FrameKind, Log, StoredFrame, pairing};

/// How far back the start of a secret of several lines is looked for.
const EARLIER_FRAMES: i64 = 500;
const EARLIER_LINE_BYTES: i64 = 4096;
/// While a frame is masked, these private characters stand for its bytes that are not UTF-8.
const FIRST_STAND_IN: u32 = 0x10_FF00;

/// Takes frames oldest first, because a line of output can go on with a secret from the line
/// before.
#[derive(Default)]
pub struct Masker {
    /// By connection, the streams that are in the middle of such a secret.
    streams: HashMap<(i64, FrameKind), mask::LineMasker>,
}

impl Masker {
    pub fn mask(&mut self, mut frame: StoredFrame) -> StoredFrame {
        let raw = std::mem::take(&mut frame.raw);
        frame.raw = match String::from_utf8(raw) {
            Ok(text) => self.mask_text(&frame, &text).into_bytes(),
            Err(error) => self.mask_other_bytes(&frame, error.into_bytes()),
        };
        frame.head = frame.head.map(masked_head);
        if let Some(unstored) = &mut frame.unstored {
            unstored.subject = unstored.subject.as_deref().map(masked_subject);
        }
        frame
    }

    /// A line in the system's code page is masked as its bytes are, and then as it is shown.
    fn mask_other_bytes(&mut self, frame: &StoredFrame, bytes: Vec<u8>) -> Vec<u8> {
        let bytes = without_stand_ins(&self.mask_text(frame, &with_stand_ins(&bytes)));
        let Some(text) = code_page::decode(&bytes).filter(|_| frame.kind.is_line()) else {
            return bytes;
        };
        let masked = mask::text(&text);
        if masked == text { bytes } else { masked.into_bytes() }
    }

    fn mask_text(&mut self, frame: &StoredFrame, text: &str) -> String {
        if !frame.kind.is_line() {
            return mask::message(text);
        }
        let stream = (frame.connection_id, frame.kind);
        let mut lines = self.streams.remove(&stream).unwrap_or_default();
        let masked = lines.mask(text);
        if lines.is_inside_secret() {
            self.streams.insert(stream, lines);
        }
        masked
    }
}

impl Log {
    /// For a reader that starts after this frame, and so perhaps in the middle of a secret.
    pub async fn masker_after(&self, frame: i64) -> Result<Masker> {
        let mut query = select_frames(EARLIER_LINE_BYTES);
        query.push(" f.id > ").push_bind(frame - EARLIER_FRAMES);
        query.push(" AND f.id <= ").push_bind(frame);
        query.push(" AND f.kind IN ('stderr', 'junk', 'fragment') ORDER BY f.id");
        let mut masker = Masker::default();
        for earlier in self.checked(query.build_query_as().fetch_all(&self.pool().await?).await)? {
            masker.mask(earlier);
        }
        Ok(masker)
    }
}

impl Exchange {
    /// For a list.
    pub fn masked(self) -> Self {
        Self { subject: self.subject.as_deref().map(masked_subject), ..self }
    }
}

fn masked_subject(subject: &str) -> String {
    if !pairing::may_be_shortened(subject) {
        return mask::message(subject);
    }
    // The cut may have gone through a secret, and its start alone would not be recognised.
    let whole_words =
        subject.trim_end_matches(|letter: char| letter.is_ascii_graphic() && letter != '"');
    format!("{}…", mask::message(whole_words))
}

/// It was masked when it was stored, but by a process that may not have known every secret.
fn masked_head(head: HttpHead) -> HttpHead {
    let mut headers = head.headers;
    for (name, value) in &mut headers {
        *value = mask::value(name, value);
    }
    HttpHead { url: mask::text(&head.url), headers, ..head }
}

fn with_stand_ins(bytes: &[u8]) -> String {
    let stand_in =
        |byte: &u8| char::from_u32(FIRST_STAND_IN + u32::from(*byte)).unwrap_or_default();
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        for letter in chunk.valid().chars() {
            if u32::from(letter) < FIRST_STAND_IN {
                text.push(letter);
            } else {
                text.extend(letter.to_string().as_bytes().iter().map(stand_in));
            }
        }
        text.extend(chunk.invalid().iter().map(stand_in));
    }
    text
}

fn without_stand_ins(text: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    for letter in text.chars() {
        match u32::from(letter).checked_sub(FIRST_STAND_IN) {
            Some(byte) => bytes.push(byte as u8),
            None => bytes.extend(letter.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_bytes_come_back_as_they_were() {
        let bytes = [b"a\xff\xd6", "密\u{10FF41}".as_bytes(), b"\xe5"].concat();
        assert_eq!(without_stand_ins(&with_stand_ins(&bytes)), bytes);
    }

    #[test]
    fn a_subject_shows_no_part_of_a_secret_that_was_cut() {
        let start = "word ".repeat(38);
        assert_eq!(masked_subject(&format!("{start}Zq81ppxZq8")), format!("{start}…"));
        assert_eq!(masked_subject("db://me:pw1@host"), "db://me:••••••@host");
    }
}
