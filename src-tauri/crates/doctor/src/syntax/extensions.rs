//! Removes what lenient JSON allows and a strict reader refuses.

use std::ops::Range;

use mcplumb_clients::document::{Document, Format};

use super::MAX_WORK_BYTES;

pub fn without_comments(text: &str) -> String {
    remove_each(text, first_comment)
}

pub fn without_trailing_commas(text: &str) -> String {
    remove_each(text, first_trailing_comma)
}

fn remove_each(text: &str, find_first: fn(&str) -> Option<Range<usize>>) -> String {
    let mut text = text.to_owned();
    for _ in 0..MAX_WORK_BYTES / (text.len() + 1) {
        let Some(range) = find_first(&text) else { break };
        text.replace_range(range, "");
    }
    text
}

/// With the spaces before it.
fn first_comment(text: &str) -> Option<Range<usize>> {
    let start = Document::new(text.to_owned(), Format::Json).first_json_comment()?;
    let rest = &text[start..];
    let length = if rest.starts_with("/*") {
        rest.find("*/").map_or(rest.len(), |end| end + 2)
    } else {
        rest.find(['\r', '\n']).unwrap_or(rest.len())
    };
    let before = text[..start].trim_end_matches([' ', '\t']);
    Some(before.len()..start + length)
}

fn first_trailing_comma(text: &str) -> Option<Range<usize>> {
    let start = Document::new(text.to_owned(), Format::Json).first_trailing_comma()?;
    Some(start..start + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_trailing_commas_go_separately() {
        let text = "{\"a\": [\"//,]\",], /* b */\n\"c\": 1, // d\n}";
        assert_eq!(without_trailing_commas(text), "{\"a\": [\"//,]\"], /* b */\n\"c\": 1 // d\n}");
        assert_eq!(without_comments(text), "{\"a\": [\"//,]\",],\n\"c\": 1,\n}");
    }
}
