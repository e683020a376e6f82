//! Keeps the comments that stood inside a value which was replaced or moved.

use std::path::{Path, PathBuf};

use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};
use mcplumb_findings::Result;
use toml_parser::lexer::TokenKind;

use crate::document::{Document, Format};
use crate::{Catalog, Draft, Entry};

/// What the comments of some files said at one moment.
pub struct Comments {
    files: Vec<PathBuf>,
    lines: Vec<String>,
}

impl Comments {
    pub fn lost_in(&self, catalog: &Catalog) -> Vec<String> {
        let mut lost = self.lines.clone();
        for kept in lines_in(catalog, &self.files) {
            if let Some(index) = lost.iter().position(|line| *line == kept) {
                lost.remove(index);
            }
        }
        lost
    }
}

impl Catalog {
    /// For files that were loaded.
    pub fn comments_in(&self, files: &[&Path]) -> Comments {
        let mut files: Vec<PathBuf> = files.iter().map(PathBuf::from).collect();
        files.dedup_by(|a, b| self.files.target(a) == self.files.target(b));
        Comments { lines: lines_in(self, &files), files }
    }
}

impl Draft {
    /// Writes the comments that edits have cut out above the entry, if its client reads comments.
    pub fn restore_comments(&mut self, entry: &Entry, before: &Comments) -> Result<()> {
        let lost = before.lost_in(&self.catalog);
        if lost.is_empty() || entry.set_aside || !entry.source.client.tolerates.comments {
            return Ok(());
        }
        let document = self.touch(&entry.location)?;
        let Some(position) = document.position(&entry.location.path) else { return Ok(()) };
        let text = document.text();
        let line_start = text.split_inclusive('\n').take(position.line - 1).map(str::len).sum();
        let (above, below) = text.split_at(line_start);
        let indent = &below[..below.len() - below.trim_start_matches([' ', '\t']).len()];
        let mark = if document.format() == Format::Toml { "#" } else { "//" };
        let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let comments: String =
            lost.iter().map(|line| format!("{indent}{mark} {line}{line_end}")).collect();
        document.replace_text(&format!("{above}{comments}{below}"));
        Ok(())
    }
}

fn lines_in(catalog: &Catalog, files: &[PathBuf]) -> Vec<String> {
    let mut lines = Vec::new();
    for document in files.iter().filter_map(|file| catalog.files.document(file)) {
        for comment in comments(document) {
            lines.extend(
                comment.lines().map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned),
            );
        }
    }
    lines
}

/// Without the marks that open and close them.
fn comments(document: &Document) -> Vec<&str> {
    let text = document.text();
    let mut found = Vec::new();
    if document.format() == Format::Toml {
        for token in
            toml_parser::Source::new(text).lex().filter(|token| token.kind() == TokenKind::Comment)
        {
            found.push(&text[token.span().start() + 1..token.span().end()]);
        }
        return found;
    }
    let mut scanner = Scanner::new(text, &ScannerOptions::default());
    while let Ok(Some(token)) = scanner.scan() {
        if let Token::CommentLine(comment) | Token::CommentBlock(comment) = token {
            found.push(comment);
        }
    }
    found
}
