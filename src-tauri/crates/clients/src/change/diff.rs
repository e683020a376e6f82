//! Unified diffs that show no secret and stay short, whatever the size of the file.

use std::collections::HashMap;
use std::ops::Range;

use mcplumb_findings::mask;

use crate::document::differences;

const CONTEXT_LINES: usize = 3;
const CONTEXT_BYTES: usize = 400;
const LONGEST_LINE: usize = 2000;

struct Difference<'t> {
    removed: Part<'t>,
    added: Part<'t>,
}

/// A stretch of a text, with the secrets in it.
struct Part<'t> {
    text: &'t str,
    range: Range<usize>,
    secrets: Vec<Range<usize>>,
}

/// Where secrets differ, their masks are numbered: `••••••(1)` becomes `••••••(2)`.
/// Of a long line it shows the part that changed, and counts the rest as `…(N B)…`.
pub fn unified(old: &str, new: &str) -> String {
    let differences: Vec<Difference> = differences(old, new)
        .into_iter()
        .map(|(removed, added)| Difference {
            removed: Part::of(old, removed),
            added: Part::of(new, added),
        })
        .collect();
    let numbers = number_changed_secrets(&differences);
    let share_context = |one: &Difference, next: &Difference| {
        context_end(old, one.removed.range.end) >= context_start(old, next.removed.range.start)
    };
    let (mut old_lines, mut new_lines) = (LineCounter::of(old), LineCounter::of(new));
    let mut diff = String::new();
    for hunk in differences.chunk_by(share_context) {
        let (first_removed, first_added) = (&hunk[0].removed.range, &hunk[0].added.range);
        let old_start = context_start(old, first_removed.start);
        let new_start = new
            .floor_char_boundary(first_added.start.saturating_sub(first_removed.start - old_start));

        let mut body = String::new();
        let mut from = old_start;
        for Difference { removed, added } in hunk {
            push_lines(&mut body, ' ', &mask::excerpt(old, from..removed.range.start));
            push_change(&mut body, &removed.masked(&numbers), &added.masked(&numbers));
            from = removed.range.end;
        }
        push_lines(&mut body, ' ', &mask::excerpt(old, from..context_end(old, from)));

        let old_side = side(old_lines.line_at(old_start), &body, '+');
        let new_side = side(new_lines.line_at(new_start), &body, '-');
        diff.push_str(&format!("@@ -{old_side} +{new_side} @@\n{body}"));
    }
    diff
}

/// Empty if no secret takes the place of another.
fn number_changed_secrets<'t>(differences: &[Difference<'t>]) -> HashMap<&'t str, usize> {
    let removed: Vec<&str> =
        differences.iter().flat_map(|difference| difference.removed.secret_values()).collect();
    let added: Vec<&str> =
        differences.iter().flat_map(|difference| difference.added.secret_values()).collect();
    let mut numbers = HashMap::new();
    if removed.is_empty() || added.is_empty() || removed == added {
        return numbers;
    }
    for secret in removed.into_iter().chain(added) {
        let next = numbers.len() + 1;
        numbers.entry(secret).or_insert(next);
    }
    numbers
}

impl<'t> Part<'t> {
    fn of(text: &'t str, range: Range<usize>) -> Self {
        Self { text, secrets: mask::locate(text, range.clone()), range }
    }

    fn secret_values(&self) -> Vec<&'t str> {
        self.secrets.iter().map(|secret| &self.text[secret.clone()]).collect()
    }

    fn masked(&self, numbers: &HashMap<&str, usize>) -> String {
        let mut masked = String::new();
        let mut from = self.range.start;
        for secret in &self.secrets {
            masked.push_str(&self.text[from..secret.start]);
            masked.push_str(mask::MASK);
            if let Some(number) = numbers.get(&self.text[secret.clone()]) {
                masked.push_str(&format!("({number})"));
            }
            from = secret.end;
        }
        masked + &self.text[from..self.range.end]
    }
}

fn push_change(body: &mut String, removed: &str, added: &str) {
    if removed.lines().eq(added.lines()) {
        let with_line_ends = |text: &str| text.replace('\r', "␍").replace('\n', "␊\n");
        push_lines(body, '-', &with_line_ends(removed));
        push_lines(body, '+', &with_line_ends(added));
        return;
    }
    for (sign, text, other) in [('-', removed, added), ('+', added, removed)] {
        let mut other_lines = other.lines();
        for line in text.lines() {
            let counterpart = other_lines.next().unwrap_or_default();
            let same_bytes = line
                .bytes()
                .zip(counterpart.bytes())
                .take_while(|(one, other)| one == other)
                .count();
            push_line(body, sign, line, same_bytes);
        }
    }
}

fn push_lines(body: &mut String, sign: char, text: &str) {
    for line in text.lines() {
        push_line(body, sign, line, 0);
    }
}

/// `focus` is a place in the line that must be seen.
fn push_line(body: &mut String, sign: char, line: &str, focus: usize) {
    let is_out_of_sight = line.len() > LONGEST_LINE && focus > LONGEST_LINE - CONTEXT_BYTES;
    let start = if is_out_of_sight { line.floor_char_boundary(focus - CONTEXT_BYTES) } else { 0 };
    let end = line.floor_char_boundary(start + LONGEST_LINE);
    let left_out =
        |bytes: usize| if bytes == 0 { String::new() } else { format!("…({bytes} B)…") };
    body.push_str(&format!(
        "{sign}{}{}{}\n",
        left_out(start),
        &line[start..end],
        left_out(line.len() - end)
    ));
}

/// One half of a hunk's heading. Lines with the other side's sign do not count.
fn side(first_line: usize, body: &str, other_sign: char) -> String {
    let count = body.lines().filter(|line| !line.starts_with(other_sign)).count();
    format!("{},{count}", first_line - usize::from(count == 0))
}

/// Gives the line numbers of rising offsets in one pass over a text.
struct LineCounter<'t> {
    text: &'t str,
    offset: usize,
    line: usize,
}

impl<'t> LineCounter<'t> {
    fn of(text: &'t str) -> Self {
        Self { text, offset: 0, line: 1 }
    }

    fn line_at(&mut self, offset: usize) -> usize {
        let offset = offset.max(self.offset);
        self.line += self.text[self.offset..offset].matches('\n').count();
        self.offset = offset;
        self.line
    }
}

/// The start of the earliest line of context before `offset`.
fn context_start(text: &str, offset: usize) -> usize {
    let limit = text.ceil_char_boundary(offset.saturating_sub(CONTEXT_BYTES));
    let breaks = text[limit..offset].rmatch_indices('\n').map(|(index, _)| limit + index + 1);
    let mut line_starts: Vec<_> = breaks.collect();
    if limit == 0 {
        line_starts.push(0);
    }
    line_starts.into_iter().take(CONTEXT_LINES + 1).next_back().unwrap_or(limit)
}

/// The end of the last line of context after `offset`.
fn context_end(text: &str, offset: usize) -> usize {
    let limit = text.floor_char_boundary(offset + CONTEXT_BYTES);
    let breaks = text[offset..limit].match_indices('\n').map(|(index, _)| offset + index + 1);
    let mut line_ends: Vec<_> = breaks.collect();
    if limit == text.len() {
        line_ends.push(limit);
    }
    line_ends.into_iter().take(CONTEXT_LINES).next_back().unwrap_or(limit)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn changed_lines(old: &str, new: &str) -> Vec<String> {
        unified(old, new)
            .lines()
            .filter(|line| line.starts_with(['-', '+']))
            .map(str::to_owned)
            .collect()
    }

    #[test]
    fn a_changed_secret_shows_as_changed() {
        assert_eq!(
            changed_lines("a = 1\ntoken = 'first'\n", "a = 1\ntoken = 'second'\n"),
            ["-token = '••••••(1)'", "+token = '••••••(2)'"]
        );
        assert_eq!(
            changed_lines("A_KEY=one B_KEY=two\n", "A_KEY=two B_KEY=one\n"),
            ["-A_KEY=••••••(1) B_KEY=••••••(2)", "+A_KEY=••••••(2) B_KEY=••••••(1)"]
        );
    }

    #[test]
    fn a_secret_that_stays_is_not_numbered() {
        assert_eq!(
            changed_lines("TOKEN=abc a\n", "TOKEN=abc b\n"),
            ["-TOKEN=•••••• a", "+TOKEN=•••••• b"]
        );
    }

    #[test]
    fn placeholders_and_variables_stay_readable() {
        assert_eq!(
            changed_lines(r#"{"TOKEN": "YOUR_TOKEN"}"#, r#"{"TOKEN": "${env:MINE}"}"#),
            [r#"-{"TOKEN": "YOUR_TOKEN"}"#, r#"+{"TOKEN": "${env:MINE}"}"#]
        );
    }

    #[test]
    fn so_does_the_name_of_a_variable() {
        for value in ["$my_token", "GITHUB_TOKEN", "MY_API_KEY", "在此填写密钥"] {
            let line = format!(r#""A_KEY": "{value}""#);
            assert_eq!(changed_lines("", &line), [format!("+{line}")]);
        }
    }

    #[test]
    fn a_long_line_is_shown_where_it_changed() {
        let start = "x ".repeat(5000);
        let shown = &start[..CONTEXT_BYTES];
        assert_eq!(
            changed_lines(&format!("{start}AAA"), &format!("{start}BBB")),
            [format!("-…(9600 B)…{shown}AAA"), format!("+…(9600 B)…{shown}BBB")]
        );
    }

    #[test]
    fn a_changed_line_end_is_visible() {
        assert_eq!(changed_lines("a\r\n", "a\n"), ["-a␍␊", "+a␊"]);
    }
}
