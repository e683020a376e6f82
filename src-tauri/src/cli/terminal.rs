//! Text on a terminal. What a server or a file said reaches it as inert text.

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};

use unicode_width::UnicodeWidthStr;

const COLUMN_GAP: usize = 2;

static READER_IS_GONE: AtomicBool = AtomicBool::new(false);

/// When the reader has gone, as `head` does, the job still finishes.
pub fn print_line(line: &str) {
    if writeln!(std::io::stdout(), "{line}").is_err() {
        READER_IS_GONE.store(true, Ordering::Relaxed);
    }
}

pub fn print_error_line(line: &str) {
    if let Err(error) = writeln!(std::io::stderr(), "{line}") {
        tracing::debug!("stderr is closed: {error}");
    }
}

pub fn reader_is_gone() -> bool {
    READER_IS_GONE.load(Ordering::Relaxed)
}

/// Could move the cursor, recolour or reorder what is on the screen.
fn is_active(letter: char) -> bool {
    (letter.is_control() && letter != '\n' && letter != '\t')
        || matches!(letter, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

pub fn inert(text: &str) -> String {
    let mut inert = String::with_capacity(text.len());
    for letter in text.chars() {
        if is_active(letter) { inert.extend(letter.escape_default()) } else { inert.push(letter) }
    }
    inert
}

/// Escapes the controls that JSON lets through, which leaves its meaning as it is.
pub fn inert_json(json: &str) -> String {
    let mut inert = String::with_capacity(json.len());
    for letter in json.chars() {
        if is_active(letter) && letter >= ' ' {
            inert += &format!("\\u{:04x}", u32::from(letter));
        } else {
            inert.push(letter);
        }
    }
    inert
}

/// A line for each row. The first row says how many columns there are.
pub fn table(rows: &[Vec<String>]) -> Vec<String> {
    let rows: Vec<Vec<String>> =
        rows.iter().map(|row| row.iter().map(|cell| on_one_line(cell)).collect()).collect();
    let mut widths = vec![0; rows.first().map_or(0, Vec::len)];
    for row in &rows {
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = cell.width().max(*width);
        }
    }
    let mut lines = Vec::new();
    for row in &rows {
        let mut line = String::new();
        for (width, cell) in widths.iter().zip(row) {
            line += cell;
            line += &" ".repeat(width - cell.width() + COLUMN_GAP);
        }
        lines.push(line.trim_end().to_owned());
    }
    lines
}

fn on_one_line(cell: &str) -> String {
    inert(cell).replace(['\n', '\t'], " ")
}
