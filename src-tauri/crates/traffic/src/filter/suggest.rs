//! Completes a filter as it is typed.

use mcplumb_findings::{Result, Text};
use serde::Serialize;
use ts_rs::TS;

use super::NEGATIONS;
use super::fields::{FIELDS, FieldKind, FilterField, STATUSES};
use crate::Log;

const MAX_VALUES: usize = 20;

#[derive(Debug, Serialize, TS)]
pub struct Suggestion {
    /// The whole filter with its last word completed.
    pub filter: String,
    pub word: String,
    pub help: Option<Text>,
}

impl Log {
    /// Completions of a filter's last word: field names, then the values that the log holds.
    pub async fn suggest(&self, filter: &str) -> Result<Vec<Suggestion>> {
        let word = filter.rsplit(' ').next().unwrap_or(filter).trim_start_matches(NEGATIONS);
        let before = &filter[..filter.len() - word.len()];
        let Some((name, typed)) = word.split_once(':') else {
            return Ok(suggest_fields(before, word));
        };
        let Some(field) = FilterField::named(name) else { return Ok(Vec::new()) };
        let mut values = self.values_of(field.kind).await?;
        let start = typed.to_lowercase();
        values.retain(|value| value.to_lowercase().starts_with(&start) && value != typed);
        values.truncate(MAX_VALUES);
        Ok(values.iter().map(|value| suggest_value(before, name, value)).collect())
    }

    async fn values_of(&self, kind: FieldKind) -> Result<Vec<String>> {
        let fixed: &[&str] = match kind {
            FieldKind::Connection(column) => {
                return self.recent_values(column, "connections").await;
            }
            FieldKind::Exchange(column) => return self.recent_values(column, "exchanges").await,
            FieldKind::ServerKey => return self.recent_values("server_key", "connections").await,
            FieldKind::Status => &STATUSES,
            FieldKind::Since => &["5m", "1h", "1d"],
            FieldKind::Slower => &["100ms", "1s", "10s"],
            FieldKind::Pinned => &["pinned"],
            FieldKind::Number(_) => &[],
        };
        Ok(fixed.iter().map(|value| (*value).to_owned()).collect())
    }

    async fn recent_values(
        &self,
        column: &'static str,
        table: &'static str,
    ) -> Result<Vec<String>> {
        let query = sqlx::query_scalar(sqlx::AssertSqlSafe(format!(
            "SELECT DISTINCT value
             FROM (SELECT {column} AS value FROM {table} e ORDER BY id DESC LIMIT 20000)
             WHERE value IS NOT NULL ORDER BY value"
        )));
        self.checked(query.fetch_all(&self.pool().await?).await)
    }
}

fn suggest_fields(before: &str, typed: &str) -> Vec<Suggestion> {
    let mut suggestions = Vec::new();
    for field in FIELDS.iter().filter(|field| field.name.starts_with(typed)) {
        let word = format!("{}:", field.name);
        let help = Some((field.help)());
        suggestions.push(Suggestion { filter: format!("{before}{word}"), word, help });
    }
    suggestions
}

fn suggest_value(before: &str, field: &str, value: &str) -> Suggestion {
    let quote = if value.contains([' ', ',']) { "\"" } else { "" };
    let word = format!("{field}:{quote}{value}{quote}");
    Suggestion { filter: format!("{before}{word} "), word, help: None }
}
