//! The settings in a pasted snippet or page, as one table. A shell's variables are under `env`.

use std::sync::LazyLock;

use mcplumb_findings::Result;
use regex::Regex;
use serde_json::{Value, json};

use super::command_line::assignment;
use super::{blocks, check_size, pattern, shell};
use crate::Pair;
use crate::catalog::merge;
use crate::document::{Document, Format};
use crate::variables::Syntax;

static POWERSHELL_CALL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?i)SetEnvironmentVariable\(\s*["'](\w+)["']\s*,\s*["']([^"'\n]*)["']"#)
});
/// What a command writes into a file.
static HERE_DOCUMENT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?s)<<-? *["']?[A-Z]+["']?[^\n]*\n(.*?)\n\s*[A-Z]+(?:\n|$)"#));

pub(crate) fn settings_in(pasted: &str) -> Result<Value> {
    check_size(pasted)?;
    let pasted = pasted.replace("\r\n", "\n").replace(['“', '”'], "\"").replace('\u{A0}', " ");
    let mut settings = json!({});
    for block in blocks::of(pasted.trim_start_matches('\u{FEFF}')) {
        let block = blocks::without_lead_in(&block);
        for written in HERE_DOCUMENT.captures_iter(block) {
            settings = merge(settings, of_block(&written[1]));
        }
        settings = merge(settings, of_block(&HERE_DOCUMENT.replace_all(block, "\n")));
    }
    Ok(settings)
}

fn of_block(block: &str) -> Value {
    let members = format!("{{{}\n}}", block.trim().trim_end_matches(','));
    let readings = [(block, Format::Json), (&members, Format::Json), (block, Format::Toml)];
    for (text, format) in readings {
        let document = Document::new(text.to_owned(), format);
        if document.error().is_none()
            && let Some(table @ Value::Object(_)) = document.get(&[])
        {
            return with_variables_apart(table);
        }
    }
    let variables = variables_in(block).into_iter().map(|pair| (pair.name, pair.value.into()));
    json!({ "env": Value::Object(variables.collect()) })
}

/// A `.env` file may parse as TOML, and a part of `env` as JSON.
fn with_variables_apart(table: Value) -> Value {
    let mut settings = json!({});
    for (name, value) in table.as_object().into_iter().flatten() {
        let is_variable = !name.contains(char::is_lowercase) && !value.is_object();
        let member = json!({ name: value });
        settings = merge(settings, if is_variable { json!({ "env": member }) } else { member });
    }
    settings
}

fn variables_in(block: &str) -> Vec<Pair> {
    let mut variables: Vec<Pair> = Vec::new();
    // Line by line, so that an apostrophe in a sentence spoils nothing else.
    for line in block.replace("\\\n", " ").lines() {
        if let Some(call) = POWERSHELL_CALL.captures(line) {
            variables.push(Pair::new(&call[1], &call[2]));
        }
        for statement in shell::split(line, Syntax::Braced).unwrap_or_default() {
            variables.extend(set_by(&statement.words));
        }
    }
    // A key is often set under the vendor's name first.
    for index in 0..variables.len() {
        let is_named = |earlier: &&Pair| variables[index].value == format!("${{{}}}", earlier.name);
        if let Some(earlier) = variables[..index].iter().rfind(is_named) {
            variables[index].value = earlier.value.clone();
        }
    }
    variables
}

fn set_by(words: &[String]) -> Vec<Pair> {
    let mut plain: Vec<&str> = words.iter().map(String::as_str).collect();
    plain.retain(|word| !word.starts_with('-'));
    match plain.as_slice() {
        ["set" | "setx" | "setenv", name, value, ..] if !name.contains('=') => {
            vec![Pair::new(*name, *value)]
        }
        // A line that is appended to the shell's own file.
        ["echo", line, ..] if line.starts_with("export ") => variables_in(line),
        _ => plain.into_iter().filter_map(assignment).collect(),
    }
}
