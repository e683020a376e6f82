//! Unified diffs that show no secret and stay short, whatever the size of the file.

use std::fmt::Write;
use std::ops::Range;

use mcplumb_findings::mask;

use crate::document::differences;

const CONTEXT_LINES: usize = 3;
const CONTEXT_BYTES: usize = 400;
const LONGEST_LINE: usize = 2000;

pub fn unified(old: &str, new: &str) -> String {
    let mut hunks: Vec<Vec<(Range<usize>, Range<usize>)>> = Vec::new();
    for difference in differences(old, new) {
        match hunks.last_mut() {
            Some(hunk) if context_end(old, hunk[hunk.len() - 1].0.end) >= context_start(old, difference.0.start) => {
                hunk.push(difference)
            }
            _ => hunks.push(vec![difference]),
        }
    }
    let line_at = |text: &str, offset: usize| text[..offset].matches('\n').count() + 1;
    let mut diff = String::new();
    for hunk in hunks {
        let mut from = context_start(old, hunk[0].0.start);
        let new_from = hunk[0].1.start - (hunk[0].0.start - from);
        let mut body = String::new();
        for (removed, added) in &hunk {
            lines(&mut body, ' ', old, from..removed.start);
            lines(&mut body, '-', old, removed.clone());
            lines(&mut body, '+', new, added.clone());
            from = removed.end;
        }
        lines(&mut body, ' ', old, from..context_end(old, from));
        let count = |other: char| body.lines().filter(|line| !line.starts_with(other)).count();
        let side = |line: usize, count: usize| format!("{},{count}", line - usize::from(count == 0));
        let old_side = side(line_at(old, context_start(old, hunk[0].0.start)), count('+'));
        write!(
            diff,
            "@@ -{old_side} +{} @@\n{body}",
            side(line_at(new, new.floor_char_boundary(new_from)), count('-'))
        )
        .ok();
    }
    diff
}

fn context_start(text: &str, offset: usize) -> usize {
    let limit = text.ceil_char_boundary(offset.saturating_sub(CONTEXT_BYTES));
    let breaks = text[limit..offset].rmatch_indices('\n').map(|(index, _)| limit + index + 1);
    breaks.chain((limit == 0).then_some(0)).take(CONTEXT_LINES + 1).last().unwrap_or(limit)
}

fn context_end(text: &str, offset: usize) -> usize {
    let limit = text.floor_char_boundary(offset + CONTEXT_BYTES);
    let breaks = text[offset..limit].match_indices('\n').map(|(index, _)| offset + index + 1);
    breaks.chain((limit == text.len()).then_some(limit)).take(CONTEXT_LINES).last().unwrap_or(limit)
}

fn lines(diff: &mut String, sign: char, text: &str, range: Range<usize>) {
    if range.is_empty() {
        return;
    }
    for line in mask::excerpt(text, range).lines() {
        let shown = &line[..line.floor_char_boundary(LONGEST_LINE)];
        writeln!(diff, "{sign}{shown}{}", if shown.len() < line.len() { "…" } else { "" }).ok();
    }
}
