use std::ops::Range;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffTag};

pub type Replacement = (Range<usize>, String);

const CONTEXT_BYTES: usize = 32;

/// One stretch of text that was replaced. History stores these, so it grows with edits and not with
/// files.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Splice {
    pub at: usize,
    pub old: String,
    pub new: String,
    /// The neighbouring text, to find the place again after the file has edited.
    leading: String,
    trailing: String,
}

impl Splice {
    pub(super) fn apply(text: &mut String, range: Range<usize>, new: String) -> Self {
        let splice = Self {
            at: range.start,
            old: text[range.clone()].to_owned(),
            leading: text
                [text.floor_char_boundary(range.start.saturating_sub(CONTEXT_BYTES))..range.start]
                .to_owned(),
            trailing: text[range.end..text.ceil_char_boundary(range.end + CONTEXT_BYTES)]
                .to_owned(),
            new,
        };
        text.replace_range(range, &splice.new);
        splice
    }

    /// Takes the splices back, each where it was made or else at the only place that looks the
    /// same.
    pub fn revert(splices: &[Splice], text: &str) -> Option<String> {
        let mut text = text.to_owned();
        for splice in splices.iter().rev() {
            let start = splice.find_in(&text)?;
            text.replace_range(start..start + splice.new.len(), &splice.old);
        }
        Some(text)
    }

    /// Where the new text starts now.
    fn find_in(&self, text: &str) -> Option<usize> {
        let surrounded = format!("{}{}{}", self.leading, self.new, self.trailing);
        let from_old_place = text.get(self.at - self.leading.len()..);
        // The end of a file looks like the end of any line, and another entry may be under it by now.
        let was_cut_at_end = self.new.is_empty() && self.trailing.trim().is_empty();
        let is_taken = |rest: &str| rest.starts_with(|next: char| !next.is_whitespace());
        if was_cut_at_end && text.split_once(&surrounded).is_some_and(|(_, rest)| is_taken(rest)) {
            return None;
        }
        if from_old_place.is_some_and(|rest| rest.starts_with(&surrounded)) {
            return Some(self.at);
        }
        let first = text.find(&surrounded)?;
        let is_only = text.rfind(&surrounded) == Some(first);
        if is_only { Some(first + self.leading.len()) } else { None }
    }
}

/// The replacements that turn `old` into `new`, last first.
pub(super) fn between(old: &str, new: &str) -> Vec<Replacement> {
    differences(old, new).into_iter().rev().map(|(from, to)| (from, new[to].to_owned())).collect()
}

/// The byte ranges that differ, in order: whole lines, or short runs within a line too long to
/// read.
pub fn differences(old: &str, new: &str) -> Vec<(Range<usize>, Range<usize>)> {
    let (old_pieces, new_pieces) = (pieces(old), pieces(new));
    let deadline = Instant::now() + Duration::from_secs(2);
    let offset = |text: &str, pieces: &[&str], index: usize| {
        pieces.get(index).map_or(text.len(), |piece| piece.as_ptr().addr() - text.as_ptr().addr())
    };
    let (mut old_index, mut new_index) = (0, 0);
    let mut found = Vec::new();
    // Patience first pairs the lines that occur once, so a change to every entry does not cost
    // their square.
    for operation in similar::capture_diff_slices_deadline(
        Algorithm::Patience,
        &old_pieces,
        &new_pieces,
        Some(deadline),
    ) {
        let old_start = offset(old, &old_pieces, old_index);
        let new_start = offset(new, &new_pieces, new_index);
        old_index += operation.old_range().len();
        new_index += operation.new_range().len();
        if operation.tag() != DiffTag::Equal {
            found.push((
                old_start..offset(old, &old_pieces, old_index),
                new_start..offset(new, &new_pieces, new_index),
            ));
        }
    }
    found
}

fn pieces(text: &str) -> Vec<&str> {
    const LONG_LINE: usize = 2000;
    const MAX_PIECES: usize = 2_000_000;
    let mut pieces = Vec::new();
    for line in text.split_inclusive('\n') {
        if line.len() > LONG_LINE && pieces.len() + line.matches(',').count() < MAX_PIECES {
            pieces.extend(line.split_inclusive(','));
        } else {
            pieces.push(line);
        }
    }
    pieces
}
