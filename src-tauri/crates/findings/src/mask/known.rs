//! The secrets that this process has been told of.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use aho_corasick::AhoCorasick;
use parking_lot::RwLock;

use super::decode::Decoded;
use super::{is_listed, values};

/// A shorter value would turn up by chance.
const SHORTEST: usize = 6;
/// Up to this many new values are searched for one by one, so that the index is not built again for
/// each.
const MAX_UNINDEXED: usize = 32;
/// Stock passwords, and words of the protocol. To hide them everywhere would protect nothing and
/// garble much.
const COMMON_WORDS: &str = "password passwd secret secrets changeme default example testing sample \
    public private postgres postgresql mariadb mongodb elastic elasticsearch rabbitmq clickhouse \
    oracle sqlite grafana minioadmin ollama lm-studio docker github gitlab openai anthropic claude \
    mcplumb administrator localhost 127.0.0.1 production development staging server client system \
    master database apikey api-key api_key anything unused string number object boolean integer \
    resource content result message assistant";

static KNOWN: RwLock<Known> = RwLock::new(Known {
    values: BTreeSet::new(),
    index: None,
    unindexed: Vec::new(),
    by_name: BTreeMap::new(),
});

pub struct Known {
    values: BTreeSet<String>,
    index: Option<AhoCorasick>,
    unindexed: Vec<String>,
    /// The names are in lower case.
    by_name: BTreeMap<String, BTreeSet<String>>,
}

pub fn change(change: impl FnOnce(&mut Known)) {
    change(&mut KNOWN.write());
}

pub fn with<T>(read: impl FnOnce(&Known) -> T) -> T {
    let needs_index = KNOWN.read().unindexed.len() > MAX_UNINDEXED;
    if needs_index {
        change(Known::build_index);
    }
    read(&KNOWN.read())
}

impl Known {
    /// From this length on, a value is hidden inside a longer word too.
    pub const LONG: usize = 12;

    pub fn add(&mut self, secret: &str) {
        let secret = secret.trim();
        if self.values.contains(secret) {
            return;
        }
        for spelling in spellings(secret) {
            let is_distinct = spelling.len() >= SHORTEST && !is_listed(COMMON_WORDS, &spelling);
            if !is_distinct || values::is_ordinary("", &spelling) {
                continue;
            }
            if self.values.insert(spelling.clone()) {
                self.unindexed.push(spelling);
            }
        }
    }

    pub fn add_under(&mut self, name: &str, secret: &str) {
        self.by_name.entry(name.to_ascii_lowercase()).or_default().insert(secret.to_owned());
    }

    pub fn has_name(&self, name: &str) -> bool {
        self.by_name.contains_key(&name.to_ascii_lowercase())
    }

    pub fn stands_under(&self, name: &str, value: &str) -> bool {
        self.by_name.get(&name.to_ascii_lowercase()).is_some_and(|secrets| secrets.contains(value))
    }

    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        if let Some(index) = &self.index {
            found.extend(index.find_overlapping_iter(text).map(|hit| hit.range()));
        }
        for secret in &self.unindexed {
            if secret.len() <= text.len() {
                found.extend(
                    text.match_indices(secret).map(|(start, _)| start..start + secret.len()),
                );
            }
        }
        found.retain(|range| range.len() >= Self::LONG || is_whole_word(text, range));
        found
    }

    fn build_index(&mut self) {
        // If there are too many for an index, they are still found one by one.
        if let Ok(index) = AhoCorasick::new(&self.values) {
            self.index = Some(index);
            self.unindexed.clear();
        }
    }
}

/// The ways to write a value that decoding a text does not undo.
fn spellings(secret: &str) -> BTreeSet<String> {
    let in_a_form = secret.replace(' ', "+");
    let in_a_shell = secret.replace('\'', r"'\''");
    let mut spellings = BTreeSet::from([secret.to_owned(), in_a_form, in_a_shell]);
    if let Some(decoded) = Decoded::of_any_escapes(secret) {
        spellings.insert(decoded.text);
    }
    // A key of several lines may be shown a line at a time.
    for line in secret.lines() {
        if !line.trim().starts_with("-----") {
            spellings.insert(line.trim().to_owned());
        }
    }
    spellings
}

fn is_whole_word(text: &str, range: &Range<usize>) -> bool {
    let continues = |letter: char| letter.is_ascii_alphanumeric();
    !text[..range.start].ends_with(continues) && !text[range.end..].starts_with(continues)
}
