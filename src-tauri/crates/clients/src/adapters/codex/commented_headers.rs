//! Codex warns at each start about a key that it does not know. So while an entry is recorded, its
//! prefixed table of header variables stands in comments. The tap's arguments say the same, so
//! nothing is lost with the comments but the spelling.

use mcplumb_findings::Result;
use serde_json::Value;

use super::ENV_HEADERS;
use crate::document::{Document, Format, child};
use crate::recording::prefixed_name;
use crate::{Draft, Entry};

const MARK: &str = "#mcplumb: ";
/// A longer table stays a key, as does one that shares its lines with other keys.
const MAX_LINES: usize = 64;

/// Marks line after line, until the file means all that it did but for that table.
pub fn comment_out(draft: &mut Draft, entry: &Entry) -> Result<()> {
    let Some(path) = prefixed_path(entry) else { return Ok(()) };
    let document = draft.touch(&entry.location)?;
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

/// Comments that would bring back anything else are another entry's.
pub fn uncomment(draft: &mut Draft, entry: &Entry) -> Result<()> {
    let Some(path) = prefixed_path(entry) else { return Ok(()) };
    let headers = ENV_HEADERS.field.value_in(&entry.server);
    let document = draft.touch(&entry.location)?;
    let lines = lines_of(document);
    for start in 0..lines.len() {
        let follows_mark = start > 0 && lines[start - 1].starts_with(MARK);
        if !lines[start].starts_with(MARK) || follows_mark {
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
    Ok(())
}

fn prefixed_path(entry: &Entry) -> Option<Vec<String>> {
    if !entry.server.is_remote() {
        return None;
    }
    Some(child(&entry.location.path, &prefixed_name(ENV_HEADERS.name)))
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
