//! Codex warns at each start about a key that it does not know, so its parked table of header variables waits
//! in comments. The tap's arguments say the same, so nothing is lost with the comments but the spelling.

use mcplumb_findings::Result;
use serde_json::Value;

use super::keys::parked_name;
use crate::dialect::Field;
use crate::document::{Document, Format, child};
use crate::{Draft, Entry};

const MARK: &str = "#mcplumb: ";
/// A longer table stays a key, as does one that shares its lines with other keys.
const MAX_LINES: usize = 64;

impl Draft {
    pub(super) fn comment_out_parked_headers(&mut self, entry: &Entry) -> Result<()> {
        let Some(path) = parked_path(entry) else { return Ok(()) };
        let document = self.touch(&entry.location)?;
        let Some(position) = document.position(&path) else { return Ok(()) };
        let Some(wanted) = value_without(document, &path) else { return Ok(()) };
        let mut lines = lines_of(document);
        for index in (position.line - 1..lines.len()).take(MAX_LINES) {
            lines[index].insert_str(0, MARK);
            let candidate = Document::new(lines.concat(), Format::Toml);
            if candidate.get(&[]).as_ref() == Some(&wanted) {
                document.replace_text(candidate.text());
                break;
            }
        }
        Ok(())
    }

    /// Returns the entry as it then stands. Comments that would bring back anything else are another entry's.
    pub(super) fn uncomment_parked_headers(&mut self, entry: &Entry) -> Result<Entry> {
        let Some(path) = parked_path(entry) else { return Ok(entry.clone()) };
        let headers = entry.source.client.dialect.value(&entry.server, Field::EnvHeaders);
        let document = self.touch(&entry.location)?;
        let lines = lines_of(document);
        for start in 0..lines.len() {
            let starts_run = lines[start].starts_with(MARK)
                && (start == 0 || !lines[start - 1].starts_with(MARK));
            if !starts_run {
                continue;
            }
            let candidate = Document::new(uncomment_from(&lines, start), Format::Toml);
            if candidate.get(&path).as_ref() == Some(&headers)
                && value_without(&candidate, &path) == document.get(&[])
            {
                document.replace_text(candidate.text());
                break;
            }
        }
        Ok(Entry { value: self.catalog.entry(&entry.id())?.value, ..entry.clone() })
    }
}

fn parked_path(entry: &Entry) -> Option<Vec<String>> {
    let client = entry.source.client;
    if client.format != Format::Toml || !entry.server.is_remote() {
        return None;
    }
    Some(child(&entry.location.path, &parked_name(client.dialect.key(Field::EnvHeaders)?)))
}

fn lines_of(document: &Document) -> Vec<String> {
    document.text().split_inclusive('\n').map(str::to_owned).collect()
}

fn value_without(document: &Document, path: &[String]) -> Option<Value> {
    let mut rest = document.clone();
    rest.remove(path).ok()?;
    rest.get(&[])
}

fn uncomment_from(lines: &[String], start: usize) -> String {
    let mut lines = lines.to_vec();
    for line in &mut lines[start..] {
        let Some(bare) = line.strip_prefix(MARK) else { break };
        *line = bare.to_owned();
    }
    lines.concat()
}
