//! The log for an agent. The log itself holds payloads exactly, so every match is confirmed on the
//! masked text: otherwise a secret could be spelt out, one search for each letter.

use mcplumb_findings::{Result, mask};
use mcplumb_traffic::Exchange;
use serde::Deserialize;
use serde_json::{Value, json};

use super::answer::{PAGE_BYTES, shortened};
use crate::Workbench;

const PAGE_ROWS: usize = 25;
const SUBJECT_BYTES: usize = 160;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Search {
    text: Option<String>,
    server: Option<String>,
    tool: Option<String>,
    failed: Option<bool>,
    cursor: Option<i64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reading {
    id: i64,
    cursor: Option<usize>,
}

pub async fn search(workbench: &Workbench, search: Search) -> Result<Value> {
    let (filter, mut before) = (search.as_filter(), search.cursor.filter(|cursor| *cursor > 0));
    workbench.known_secrets.remember_for_traffic().await?;
    let mut found = Vec::new();
    while found.len() <= PAGE_ROWS {
        let candidates = workbench.traffic.page(filter.clone(), before).await?;
        let Some(last) = candidates.last() else { break };
        before = Some(last.id);
        for exchange in candidates {
            if found.len() <= PAGE_ROWS && search.is_confirmed(workbench, &exchange).await {
                found.push(exchange);
            }
        }
    }
    let next_cursor = (found.len() > PAGE_ROWS).then(|| found[PAGE_ROWS - 1].id);
    let rows: Value = found.iter().take(PAGE_ROWS).map(row).collect();
    Ok(json!({ "exchanges": rows, "next_cursor": next_cursor }))
}

pub async fn read(workbench: &Workbench, Reading { id, cursor }: Reading) -> Result<Value> {
    workbench.known_secrets.remember_for_traffic().await?;
    let text = mask::known_values(&workbench.traffic.masked_messages(id).await?);
    let start = text.floor_char_boundary(cursor.unwrap_or(0));
    let end = text.floor_char_boundary(start + PAGE_BYTES);
    let next_cursor = (end < text.len()).then_some(end);
    Ok(json!({ "bytes": text.len(), "text": text[start..end], "next_cursor": next_cursor }))
}

impl Search {
    fn words(&self) -> impl Iterator<Item = &str> {
        let text = self.text.as_deref().unwrap_or_default();
        text.split(|letter: char| letter.is_whitespace() || matches!(letter, '"' | '\\'))
            .filter(|word| !word.is_empty())
    }

    fn as_filter(&self) -> String {
        let mut terms: Vec<String> = self.words().map(|word| format!("\"{word}\"")).collect();
        let mut add = |field: &str, value: &str| {
            terms.push(format!("{field}:\"{}\"", value.replace('"', "*")))
        };
        match self.server.as_deref().map(|address| (address, address.rsplit_once('/'))) {
            Some((_, Some((place, name)))) => {
                add("client", place.split(':').next().unwrap_or(place));
                add("server", name);
            }
            Some(("", None)) | None => {}
            Some((name, None)) => add("server", name),
        }
        if let Some(tool) = self.tool.as_deref().filter(|tool| !tool.is_empty()) {
            add("tool", tool);
        }
        if self.failed == Some(true) {
            terms.push("status:error".into());
        }
        terms.join(" ")
    }

    /// `exchange` is masked.
    async fn is_confirmed(&self, workbench: &Workbench, exchange: &Exchange) -> bool {
        let is_named = |wanted: &Option<String>, own: &str| {
            let name = wanted.as_deref().and_then(|it| it.rsplit('/').next()).unwrap_or_default();
            name.is_empty() || mask::known_values(own).eq_ignore_ascii_case(name)
        };
        if !is_named(&self.server, &exchange.label.server)
            || !is_named(&self.tool, exchange.subject.as_deref().unwrap_or_default())
        {
            return false;
        }
        if self.words().next().is_none() {
            return true;
        }
        // It may have been pruned, or be too large to read.
        let Ok(text) = workbench.traffic.masked_messages(exchange.id).await else { return false };
        // Written anew, it has Chinese in place of its escapes.
        let decoded = serde_json::from_str::<Value>(&text).map(|value| value.to_string());
        let searched = mask::known_values(&decoded.unwrap_or(text)).to_lowercase();
        self.words().all(|word| searched.contains(&word.to_lowercase()))
    }
}

fn row(exchange: &Exchange) -> Value {
    let Exchange { id, label, time, method, subject, status, duration, .. } = exchange;
    json!({
        "id": id,
        "time": jiff::Timestamp::from_microsecond(*time).ok().map(|time| format!("{time:.0}")),
        "client": label.client,
        "server": shortened(&label.server, SUBJECT_BYTES),
        "via": label.origin,
        "method": method.as_ref().map(|method| shortened(method, SUBJECT_BYTES)),
        "subject": subject.as_ref().map(|subject| shortened(subject, SUBJECT_BYTES)),
        "status": status,
        "ms": duration.map(|micros| micros / 1000),
    })
}
