//! Comma-separated lists in brackets: JSON objects and arrays, TOML inline tables and arrays.

use std::ops::Range;

use super::splice::Replacement;
use super::style::Style;

#[derive(Clone, PartialEq)]
pub struct Node {
    pub span: Range<usize>,
    pub kind: NodeKind,
    pub items: Vec<Item>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum NodeKind {
    Scalar,
    Array,
    Object,
}

#[derive(Clone, PartialEq)]
pub struct Item {
    /// Empty in an array; several for a dotted TOML key.
    pub keys: Vec<WrittenKey>,
    pub value: Node,
}

#[derive(Clone, PartialEq)]
pub struct WrittenKey {
    pub name: String,
    pub span: Range<usize>,
}

impl Item {
    /// None in an array.
    pub fn name(&self) -> Option<String> {
        Some(self.keys.first()?.name.clone())
    }

    fn start(&self) -> usize {
        self.keys.first().map_or(self.value.span.start, |key| key.span.start)
    }

    fn agrees_with(&self, path: &[String]) -> bool {
        self.keys.iter().zip(path).all(|(key, name)| key.name == *name)
    }

    fn is_under(&self, path: &[String]) -> bool {
        self.keys.len() >= path.len() && self.agrees_with(path)
    }
}

impl Node {
    pub fn is_array(&self) -> bool {
        self.kind == NodeKind::Array
    }

    pub fn keys(&self) -> Option<Vec<String>> {
        if self.kind != NodeKind::Object {
            return None;
        }
        Some(self.items.iter().filter_map(Item::name).collect())
    }

    pub fn index_of(&self, name: &str) -> Option<usize> {
        self.items.iter().position(|item| item.keys.first().is_some_and(|key| key.name == name))
    }

    pub fn find(&self, path: &[String]) -> Option<&Node> {
        if path.is_empty() {
            Some(self)
        } else {
            self.step(path).and_then(|(node, rest)| node.find(rest))
        }
    }

    /// The innermost list on the way to `path`, and the keys that remain.
    pub fn container_of<'p>(&self, path: &'p [String]) -> Option<(&Node, &'p [String])> {
        match self.step(path) {
            Some((node, rest)) if !rest.is_empty() => node.container_of(rest),
            _ if self.kind == NodeKind::Scalar || path.is_empty() => None,
            _ => Some((self, path)),
        }
    }

    /// Of a repeated key the last counts, as it does for the clients.
    fn step<'p>(&self, path: &'p [String]) -> Option<(&Node, &'p [String])> {
        if self.is_array() {
            return Some((
                &self.items.get(path.first()?.parse::<usize>().ok()?)?.value,
                &path[1..],
            ));
        }
        let item = self
            .items
            .iter()
            .rfind(|item| item.keys.len() <= path.len() && item.agrees_with(path))?;
        Some((&item.value, &path[item.keys.len()..]))
    }

    pub fn key_spans(&self, path: &[String]) -> Vec<Range<usize>> {
        self.items
            .iter()
            .filter(|item| item.is_under(path))
            .map(|item| item.keys[path.len() - 1].span.clone())
            .collect()
    }

    /// Inserts before item `index`, or at the end. `render` gets the indent if the item has its own
    /// line.
    pub fn insert(
        &self,
        text: &str,
        style: &Style,
        index: Option<usize>,
        render: impl Fn(Option<&str>) -> String,
    ) -> Vec<Replacement> {
        let Some(last) = self.items.last() else {
            return vec![self.insert_first(text, style, render)];
        };
        let next = index.and_then(|index| self.items.get(index));
        let indent = own_line_indent(text, next.unwrap_or(last).start());
        let gap =
            indent.map_or(style.space.to_owned(), |indent| format!("{}{indent}", style.line_end));
        let item = render(indent);
        if let Some(next) = next {
            return vec![(at(next.start()), format!("{item},{gap}"))];
        }
        let comma = self.comma_after(text, self.items.len() - 1);
        let end = if indent.is_some() {
            self.content_end(text)
        } else {
            comma.map_or(last.value.span.end, |at| at + 1)
        };
        match comma {
            Some(_) => vec![(at(end), format!("{gap}{item},"))],
            None => vec![(at(end), format!("{gap}{item}")), (at(last.value.span.end), ",".into())],
        }
    }

    fn insert_first(
        &self,
        text: &str,
        style: &Style,
        render: impl Fn(Option<&str>) -> String,
    ) -> Replacement {
        let inside = self.inside();
        let blank = text[inside.clone()].trim().is_empty();
        if self.is_array() {
            return (at(inside.start), render(None));
        }
        let Some(outer) = style.block(indent_at(text, self.span.start)) else {
            if blank {
                return (inside, format!("{0}{1}{0}", style.space, render(None)));
            }
            return (at(inside.start), render(None));
        };
        let indent = format!("{outer}{}", style.indent);
        let line = format!("{}{indent}{}", style.line_end, render(Some(&indent)));
        if blank {
            (inside, format!("{line}{}{outer}", style.line_end))
        } else {
            (at(self.content_end(text)), line)
        }
    }

    /// Removes one item under `path` with its comma. Comments beside it stay.
    pub fn remove(&self, text: &str, path: &[String]) -> Vec<Replacement> {
        let Some(index) = self.index_under(path) else { return Vec::new() };
        let item = &self.items[index];
        let mut cut = item.start()..item.value.span.end;
        let mut cuts = Vec::new();
        match self.comma_after(text, index) {
            Some(comma) if text[cut.end..comma].trim().is_empty() => cut.end = comma + 1,
            // A comment stands between the item and its comma.
            Some(comma) => cuts.push(comma..comma + 1),
            // The last item takes the comma before it.
            None if index > 0 => {
                cuts.extend(self.comma_after(text, index - 1).map(|comma| comma..comma + 1));
            }
            None => {}
        }
        cuts.push(self.with_surrounding_blanks(text, cut, index));
        cuts.sort_by_key(|cut| std::cmp::Reverse(cut.start));
        cuts.into_iter().map(|cut| (cut, String::new())).collect()
    }

    /// The last item that is at `path` or below it.
    fn index_under(&self, path: &[String]) -> Option<usize> {
        if !self.is_array() {
            return self.items.iter().rposition(|item| item.is_under(path));
        }
        let [number] = path else { return None };
        number.parse().ok().filter(|index| *index < self.items.len())
    }

    /// Widens the cut of item `index`, so that it leaves no empty line and no doubled space.
    fn with_surrounding_blanks(&self, text: &str, cut: Range<usize>, index: usize) -> Range<usize> {
        let inside = self.inside();
        let has_own_line = own_line_indent(text, cut.start).is_some();
        let (before, after) = (&text[inside.start..cut.start], &text[cut.end..inside.end]);
        let following = after.trim_start_matches([' ', '\t']);
        let is_alone = before.trim().is_empty() && after.trim().is_empty();
        if is_alone && (has_own_line || !self.is_array()) {
            inside
        } else if has_own_line && following.starts_with(['\r', '\n']) {
            previous_line_end(text, cut.start)..cut.end
        } else if !has_own_line && index + 1 == self.items.len() {
            inside.start + before.trim_end_matches([' ', '\t']).len()..cut.end
        } else {
            cut.start..inside.end - following.len()
        }
    }

    /// The comma after an item, past any comments.
    pub fn comma_after(&self, text: &str, index: usize) -> Option<usize> {
        let end = self.items.get(index + 1).map_or(self.inside().end, Item::start);
        let mut gap = &text[self.items[index].value.span.end..end];
        loop {
            gap = gap.trim_start();
            gap = match gap.strip_prefix("/*") {
                Some(comment) => comment.split_once("*/")?.1,
                None if gap.starts_with(',') => return Some(end - gap.len()),
                None => gap.split_once('\n')?.1,
            };
        }
    }

    /// The blanks and comments before item `index`, or after the last.
    pub fn gap_before(&self, text: &str, index: usize) -> Range<usize> {
        let start = match index.checked_sub(1) {
            Some(previous) => match self.comma_after(text, previous) {
                Some(comma) => comma + 1,
                None => self.items[previous].value.span.end,
            },
            None => self.inside().start,
        };
        start..self.items.get(index).map_or(self.inside().end, Item::start)
    }

    /// Inserts at a place in the gap before item `index`. `layout` gets the item with its comma.
    pub fn insert_in_gap(
        &self,
        text: &str,
        index: usize,
        offset: usize,
        item: &str,
        layout: impl Fn(&str) -> String,
    ) -> Vec<Replacement> {
        let is_last = index == self.items.len();
        match self.items.last() {
            None => vec![(at(offset), layout(item))],
            Some(last) if is_last && self.comma_after(text, index - 1).is_none() => {
                vec![(at(offset), layout(item)), (at(last.value.span.end), ",".into())]
            }
            Some(_) => vec![(at(offset), layout(&format!("{item},")))],
        }
    }

    fn inside(&self) -> Range<usize> {
        self.span.start + 1..self.span.end - 1
    }

    /// The end of the last item or comment, with any blanks that end its line.
    fn content_end(&self, text: &str) -> usize {
        let end = text[..self.inside().end].trim_end().len();
        end + text[end..self.inside().end].find(['\r', '\n']).unwrap_or(0)
    }
}

pub fn at(offset: usize) -> Range<usize> {
    offset..offset
}

pub fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind('\n').map_or(0, |newline| newline + 1)
}

/// Where the line break before the line at `offset` begins.
pub fn previous_line_end(text: &str, offset: usize) -> usize {
    let before = &text[..line_start(text, offset).saturating_sub(1)];
    before.strip_suffix('\r').unwrap_or(before).len()
}

pub fn indent_at(text: &str, offset: usize) -> &str {
    let line = &text[line_start(text, offset)..offset];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// None if something stands before `offset` on its line.
fn own_line_indent(text: &str, offset: usize) -> Option<&str> {
    let before = text[..offset].trim_end_matches([' ', '\t']);
    if before.ends_with('\n') { Some(&text[before.len()..offset]) } else { None }
}
