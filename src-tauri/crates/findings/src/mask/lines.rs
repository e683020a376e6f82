//! Output that comes a line at a time, where an earlier line can say that this one is secret.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::decode::Decoded;
use super::names::{self, NameKind, Secrecy};
use super::scan::{Scan, Secret, TextKind, merged};
use super::{known, pattern, replaced};

/// An encrypted key has two headers and an empty line before its body.
const MAX_LINES_BESIDE_KEY: usize = 3;

static KEY_START: LazyLock<Regex> = LazyLock::new(|| pattern("-----BEGIN [A-Z0-9 ]*PRIVATE KEY"));
/// Captures base64 that is long, padded or alone. A logger may have put something around it.
static KEY_BODY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"([A-Za-z0-9+/]{16,}=*)",
        r#"|([A-Za-z0-9+/]+=+)(?:$|[\\"'\r])"#,
        r#"|^[ \t"']*([A-Za-z0-9+/]+)(?:$|[\\"'\r])"#,
    ))
});

/// Captures a name whose value starts on the next line, and the mark that says so.
static OPENING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"([A-Za-z0-9_.-]+)["']? *(?::|=|=>) *([\[{(]|[|>]-?|"""|''')?$"#));
/// Captures the key of a member, if it has one, and its value without quotes.
static MEMBER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r#"^[ \t]*(?:- )?(?:["']?([A-Za-z0-9_.$-]+)["']?(?::| =>?)(?: +|$))?"#,
        r#"["']*(.*?)["']*[\]}),]*$"#,
    ))
});

/// Masks the lines of one stream, in their order.
#[derive(Default)]
pub struct LineMasker {
    /// Inside a private key: how many lines in a row were no part of it.
    in_key: Option<usize>,
    block: Option<Block>,
}

/// A list, an object or a text under a secret's name.
struct Block {
    name: String,
    indent: usize,
    kind: BlockKind,
}

#[derive(Clone, Copy, PartialEq)]
enum BlockKind {
    /// In brackets. Its items may be indented no further than its name.
    List,
    /// In triple quotes.
    QuotedText,
    Indented,
}

impl LineMasker {
    pub fn mask(&mut self, line: &str) -> String {
        let mut found = known::with(|known| Scan::new(TextKind::Message, Some(known)).text(line));
        match Decoded::without_colours(line) {
            Some(plain) => {
                for part in self.continued(&plain.text) {
                    found.push(Secret::at(plain.source_range(part)));
                }
            }
            None => found.extend(self.continued(line).into_iter().map(Secret::at)),
        }
        replaced(line, &merged(found))
    }

    /// Whether the lines so far have a bearing on the next.
    pub fn is_inside_secret(&self) -> bool {
        self.in_key.is_some() || self.block.is_some()
    }

    /// The parts of a line that go on with a secret from above.
    fn continued(&mut self, line: &str) -> Vec<Range<usize>> {
        let line = line.trim_end();
        let mut found = self.in_private_key(line);
        match &self.block {
            Some(block) if block.is_closed_by(line) => {
                found.extend(block.secrets_in(line));
                self.block = None;
            }
            Some(block) if block.holds(line) => found.extend(block.secrets_in(line)),
            _ => self.block = Block::opened_by(line),
        }
        found
    }

    fn in_private_key(&mut self, line: &str) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        if let Some(misses) = self.in_key {
            for body in KEY_BODY.captures_iter(line) {
                found.extend(body.iter().skip(1).flatten().map(|part| part.range()));
            }
            let misses = if found.is_empty() { misses + 1 } else { 0 };
            self.in_key = if misses > MAX_LINES_BESIDE_KEY { None } else { Some(misses) };
        }
        if line.contains("-----END ") {
            self.in_key = None;
        } else if KEY_START.is_match(line) {
            self.in_key = Some(0);
        }
        found
    }
}

impl Block {
    fn opened_by(line: &str) -> Option<Self> {
        let opening = OPENING.captures(line)?;
        let mark = opening.get(2).map_or("", |mark| mark.as_str());
        let starts_line = line[..opening.get_match().start()]
            .trim_matches([' ', '\t', '-', '"', '\''])
            .is_empty();
        // As in `if not token:`.
        let ends_sentence = mark.is_empty() && !starts_line;
        if ends_sentence || names::secrecy(&opening[1]) != Secrecy::Certain {
            return None;
        }
        let kind = match mark {
            "[" => BlockKind::List,
            "\"\"\"" | "'''" => BlockKind::QuotedText,
            _ => BlockKind::Indented,
        };
        Some(Self { name: opening[1].to_owned(), indent: indent(line), kind })
    }

    fn is_closed_by(&self, line: &str) -> bool {
        self.kind == BlockKind::QuotedText && (line.ends_with("\"\"\"") || line.ends_with("'''"))
    }

    fn holds(&self, line: &str) -> bool {
        let content = line.trim_start();
        let is_item = content.starts_with("- ")
            || (self.kind == BlockKind::List && content.starts_with(['"', '\'']));
        self.kind == BlockKind::QuotedText
            || indent(line) > self.indent
            || (is_item && indent(line) == self.indent)
    }

    fn secrets_in(&self, line: &str) -> Vec<Range<usize>> {
        let Some(member) = MEMBER.captures(line) else { return Vec::new() };
        let is_description = member.get(1).is_some_and(|key| names::describes(key.as_str()));
        let Some(value) = member.get(2) else { return Vec::new() };
        if is_description || !value.as_str().contains(char::is_alphanumeric) {
            return Vec::new();
        }
        let secrets =
            Scan::new(TextKind::Message, None).by_name(&self.name, NameKind::Field, value.as_str());
        secrets.into_iter().map(|secret| secret.shifted(value.start()).range).collect()
    }
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}
