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

/// In pieces, so that a setting that is given twice can be seen.
pub(crate) fn settings_in(pasted: &str) -> Result<Vec<Value>> {
    check_size(pasted)?;
    let pasted = pasted.replace("\r\n", "\n").replace(['“', '”'], "\"").replace('\u{A0}', " ");
    let mut pieces = Vec::new();
    for block in blocks::of(pasted.trim_start_matches('\u{FEFF}')) {
        let block = blocks::without_lead_in(&block);
        for written in HERE_DOCUMENT.captures_iter(block) {
            pieces.extend(of_block(&written[1]));
        }
        pieces.extend(of_block(&HERE_DOCUMENT.replace_all(block, "\n")));
    }
    Ok(pieces)
}

fn of_block(block: &str) -> Vec<Value> {
    if let Some(table) = as_table(block) {
        return vec![table];
    }
    // A config may be followed by its key, in another language.
    let second = ["\n{", "\nexport "].iter().filter_map(|start| block.find(start)).min();
    let (first, rest) = block.split_at(second.unwrap_or(0));
    match (as_table(first), as_table(rest)) {
        (Some(first), Some(rest)) => vec![first, rest],
        (Some(first), None) => [vec![first], of_shell(rest)].concat(),
        _ => of_shell(block),
    }
}

fn as_table(text: &str) -> Option<Value> {
    let members = format!("{{{}\n}}", text.trim().trim_end_matches(','));
    for (text, format) in [(text, Format::Json), (&members, Format::Json), (text, Format::Toml)] {
        let document = Document::new(text.to_owned(), format);
        if document.error().is_none()
            && let Some(table @ Value::Object(_)) = document.get(&[])
        {
            return Some(with_variables_apart(table));
        }
    }
    None
}

fn of_shell(lines: &str) -> Vec<Value> {
    variables_in(lines).into_iter().map(|it| json!({ "env": { it.name: it.value } })).collect()
}

/// A `.env` file may parse as TOML, and a part of `env` as JSON.
fn with_variables_apart(table: Value) -> Value {
    let mut settings = json!({});
    for (name, value) in table.as_object().into_iter().flatten() {
        // An editor's extension has its variables as a list.
        if let Some(items) = value.as_array().filter(|_| name.ends_with("environmentVariables")) {
            for item in items {
                let name = item["name"].as_str().unwrap_or_default();
                settings = merge(settings, json!({ "env": { name: item["value"] } }));
            }
            continue;
        }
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
        ["echo", line, ..] if line.contains("export ") => variables_in(&line.replace("\\n", "\n")),
        ["alias", definition] => variables_in(definition.split_once('=').map_or("", |it| it.1)),
        _ => plain.into_iter().filter_map(assignment).collect(),
    }
}
