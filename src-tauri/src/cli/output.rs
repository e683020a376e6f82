//! All printing. What a server or a file said reaches the terminal as inert text.

use std::io::{IsTerminal, Write};
use std::process::ExitCode;

use mcplumb_findings::{Code, Finding, Language, Problem, Text, text};
use serde_json::{Value, json};

#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
    pub language: Language,
}

impl Output {
    /// A line for people. It is left out of JSON output.
    pub fn line(&self, line: impl AsRef<str>) {
        if !self.json {
            write_line(&inert(line.as_ref()));
        }
    }

    pub fn say(&self, text: &Text) {
        self.line(text.get(self.language));
    }

    /// For stderr, beside either kind of output.
    pub fn aside(&self, text: &Text) {
        writeln!(std::io::stderr(), "{}", inert(text.get(self.language))).ok();
    }

    pub fn value(&self, value: Value) {
        if self.json {
            self.raw_json(&value.to_string());
        }
    }

    /// Byte for byte into a pipe. On a terminal, the controls that JSON lets through are escaped, which means the same.
    pub fn raw_json(&self, json: &str) {
        let escaped = || {
            json.chars()
                .map(|letter| {
                    if is_active(letter) && letter >= ' ' {
                        format!("\\u{:04x}", letter as u32)
                    } else {
                        letter.into()
                    }
                })
                .collect::<String>()
        };
        if std::io::stdout().is_terminal() { write_line(&escaped()) } else { write_line(json) }
    }

    pub fn table(&self, rows: Vec<Vec<String>>) {
        let rows: Vec<Vec<_>> = rows
            .iter()
            .map(|row| row.iter().map(|cell| inert(cell).replace(['\n', '\t'], " ")).collect())
            .collect();
        // Chinese takes two columns.
        let width = |cell: &str| {
            cell.chars().map(|letter| if letter >= '\u{2E80}' { 2 } else { 1 }).sum::<usize>()
        };
        let widest = |column: usize| {
            rows.iter().filter_map(|row| row.get(column)).map(|cell| width(cell)).max().unwrap_or(0)
        };
        let widths: Vec<_> = (0..rows.first().map_or(0, Vec::len)).map(widest).collect();
        for row in &rows {
            self.line(
                row.iter()
                    .zip(&widths)
                    .map(|(cell, widest)| format!("{cell}{}", " ".repeat(widest + 2 - width(cell))))
                    .collect::<String>()
                    .trim_end(),
            );
        }
    }

    pub fn finding(&self, finding: &Finding) {
        self.line(self.describe_finding(finding));
    }

    pub fn describe_finding(&self, finding: &Finding) -> String {
        let severity =
            if finding.is_error() { text!("error", "错误") } else { text!("warning", "警告") };
        let subject = [&finding.client, &finding.server]
            .into_iter()
            .flatten()
            .cloned()
            .collect::<Vec<_>>()
            .join("/");
        let position = finding
            .position
            .map(|position| format!(":{}:{}", position.line, position.column))
            .unwrap_or_default();
        let place = finding
            .file
            .as_ref()
            .map(|file| format!(" ({}{position})", file.display()))
            .unwrap_or_default();
        format!(
            "{}[{}] {subject}{place}\n  {}",
            severity.get(self.language),
            finding.problem.code,
            self.describe(&finding.problem)
        )
    }

    pub fn describe(&self, problem: &Problem) -> String {
        let evidence: String = problem
            .evidence
            .iter()
            .flat_map(|evidence| evidence.lines())
            .map(|line| format!("\n  | {line}"))
            .collect();
        let fix = problem
            .fix
            .as_ref()
            .map(|fix| format!("\n  → {}", fix.get(self.language)))
            .unwrap_or_default();
        format!("{}{evidence}{fix}", problem.message.get(self.language))
    }

    pub fn problem_json(&self, Problem { code, message, fix, evidence }: &Problem) -> Value {
        json!({
            "code": code,
            "message": message.get(self.language),
            "evidence": evidence,
            "fix": fix.as_ref().map(|fix| fix.get(self.language)),
        })
    }

    pub fn finding_json(&self, finding: &Finding) -> Value {
        let place = json!({
            "severity": finding.severity, "layer": finding.layer, "client": finding.client, "server": finding.server,
            "file": finding.file.as_ref().map(|file| file.to_string_lossy()),
            "line": finding.position.map(|position| position.line),
            "column": finding.position.map(|position| position.column),
        });
        merged(self.problem_json(&finding.problem), place)
    }

    pub fn findings_json<'f>(&self, findings: impl IntoIterator<Item = &'f Finding>) -> Value {
        findings.into_iter().map(|finding| self.finding_json(finding)).collect()
    }

    pub fn texts_json(&self, texts: &[Text]) -> Value {
        texts.iter().map(|text| text.get(self.language)).collect()
    }

    pub fn failure(&self, problem: &Problem) -> ExitCode {
        self.value(json!({ "error": self.problem_json(problem) }));
        self.aside(&Text::same(&format!("mcplumb: {}", self.describe(problem))));
        ExitCode::from(if problem.code == Code::Usage { 2 } else { 1 })
    }
}

pub fn merged(mut object: Value, more: Value) -> Value {
    if let (Some(object), Value::Object(more)) = (object.as_object_mut(), more) {
        object.extend(more);
    }
    object
}

pub fn local_time(micros: i64, format: &str) -> String {
    jiff::Timestamp::from_microsecond(micros)
        .unwrap_or_default()
        .to_zoned_datetime(jiff::tz::TimeZone::system())
        .strftime(format)
        .to_string()
}

/// When the reader has gone, as `head` does, the job still finishes.
fn write_line(line: &str) {
    if writeln!(std::io::stdout(), "{line}").is_err() {
        READER_GONE.store(true, std::sync::atomic::Ordering::Relaxed);
    }
}

pub static READER_GONE: std::sync::atomic::AtomicBool = std::sync::atomic::AtomicBool::new(false);

/// Could move the cursor, recolour or reorder what is on the screen.
fn is_active(letter: char) -> bool {
    (letter.is_control() && letter != '\n' && letter != '\t')
        || matches!(letter, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

fn inert(text: &str) -> String {
    let mut inert = String::with_capacity(text.len());
    for letter in text.chars() {
        if is_active(letter) { inert.extend(letter.escape_default()) } else { inert.push(letter) }
    }
    inert
}
