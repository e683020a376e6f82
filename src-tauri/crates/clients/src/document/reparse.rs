//! After an edit only the value or section around it is parsed again, so many edits do not cost the
//! square of the file.

use std::ops::Range;

use super::brackets::{Item, Node, NodeKind, WrittenKey};
use super::json;

/// What a row of edits did to a text, taken together.
pub struct EditedRange {
    /// In the old text. All before and after it is as it was.
    pub range: Range<usize>,
    pub growth: isize,
}

impl EditedRange {
    /// Where an offset behind the change is now.
    pub fn moved(&self, offset: usize) -> usize {
        offset.strict_add_signed(self.growth)
    }
}

/// Brings a JSON value up to date with `text`. False, and nothing is touched, if the change is not
/// inside its brackets or it no longer parses by itself.
pub fn json_value(node: &mut Node, depth: usize, text: &str, edited: &EditedRange) -> bool {
    let is_inside = node.span.start < edited.range.start && edited.range.end < node.span.end;
    if node.kind == NodeKind::Scalar || !is_inside {
        return false;
    }
    let span = node.span.start..edited.moved(node.span.end);
    let index = node.items.partition_point(|item| item.value.span.end <= edited.range.start);
    if index < node.items.len() && json_value(&mut node.items[index].value, depth + 1, text, edited)
    {
        for item in &mut node.items[index + 1..] {
            item.shift(edited.growth);
        }
        node.span = span;
        return true;
    }
    match json::parse_nested(&text[span.clone()], depth) {
        Ok(Some(mut fresh)) if fresh.span == (0..span.len()) => {
            fresh.shift(span.start as isize);
            *node = fresh;
            true
        }
        _ => false,
    }
}

pub fn shift(span: &mut Range<usize>, by: isize) {
    span.start = span.start.strict_add_signed(by);
    span.end = span.end.strict_add_signed(by);
}

pub fn shift_keys(keys: &mut [WrittenKey], by: isize) {
    for key in keys {
        shift(&mut key.span, by);
    }
}

impl Node {
    pub fn shift(&mut self, by: isize) {
        shift(&mut self.span, by);
        for item in &mut self.items {
            item.shift(by);
        }
    }
}

impl Item {
    fn shift(&mut self, by: isize) {
        shift_keys(&mut self.keys, by);
        self.value.shift(by);
    }
}
