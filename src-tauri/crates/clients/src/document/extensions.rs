//! Comments and trailing commas, which strict JSON readers refuse.

use super::brackets::{Node, NodeKind};
use super::{Document, Tree};

impl Document {
    /// Its offset. None also for TOML, and for a text that does not parse.
    pub fn first_json_comment(&self) -> Option<usize> {
        let Ok(Tree::Json(Some(root))) = &self.tree else { return None };
        let mut scanned = 0;
        first_comment_in(root, &self.text, &mut scanned)
            .or_else(|| comment_between(&self.text, scanned, self.text.len()))
    }

    /// Its offset. None also for TOML, and for a text that does not parse.
    pub fn first_trailing_comma(&self) -> Option<usize> {
        let Ok(Tree::Json(Some(root))) = &self.tree else { return None };
        first_trailing_comma_in(root, &self.text)
    }
}

/// Looks through the gaps between keys and scalars. `scanned` is the end of the last of those.
fn first_comment_in(node: &Node, text: &str, scanned: &mut usize) -> Option<usize> {
    if node.kind == NodeKind::Scalar {
        let comment = comment_between(text, *scanned, node.span.start);
        *scanned = node.span.end;
        return comment;
    }
    for item in &node.items {
        for key in &item.keys {
            if let Some(comment) = comment_between(text, *scanned, key.span.start) {
                return Some(comment);
            }
            *scanned = key.span.end;
        }
        if let Some(comment) = first_comment_in(&item.value, text, scanned) {
            return Some(comment);
        }
    }
    None
}

/// Outside keys and scalars, a slash can only open a comment.
fn comment_between(text: &str, start: usize, end: usize) -> Option<usize> {
    Some(start + text[start..end].find('/')?)
}

fn first_trailing_comma_in(node: &Node, text: &str) -> Option<usize> {
    let last = node.items.len().checked_sub(1)?;
    let within_items =
        node.items.iter().find_map(|item| first_trailing_comma_in(&item.value, text));
    within_items.or_else(|| node.comma_after(text, last))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::Format;

    #[test]
    fn only_what_stands_outside_strings_is_found() {
        for (text, comment, comma) in [
            (r#"{"a/,": ["//", ",]"], "b": {}}"#, None, None),
            ("/* c */ 1", Some("/* c"), None),
            ("{} // c", Some("// c"), None),
            (r#"{"a": [/* c */], /* d */ "b": 1,}"#, Some("/* c"), Some(",}")),
            (r#"{"a/" /* c */ : [1 /* , */ ,],}"#, Some("/* c"), Some(",]")),
        ] {
            let document = Document::new(text.to_owned(), Format::Json);
            let offset = |part: Option<&str>| part.map(|part| text.find(part).unwrap());
            assert_eq!(document.first_json_comment(), offset(comment), "{text}");
            assert_eq!(document.first_trailing_comma(), offset(comma), "{text}");
        }
    }
}
