//! A parsed value takes hundreds of bytes, so a limit on a file's size alone does not bound memory.

use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};
use mcplumb_findings::{Code, Problem, Result, text};
use toml_parser::lexer::TokenKind;

use super::Format;

const MAX_VALUES: usize = 500_000;
const MAX_LINES: usize = 2_000_000;

/// Refuses a text that would take too much memory to parse and edit. It only counts, and keeps
/// nothing.
pub fn check_size(text: &str, format: Format) -> Result<()> {
    if text.len() <= MAX_VALUES {
        return Ok(());
    }
    let values = match format {
        Format::Json => count_json_values(text),
        Format::Toml => count_toml_values(text),
    };
    let message = if values > MAX_VALUES {
        text!(
            "The file holds more than the limit of {MAX_VALUES} values.",
            "文件中的值超过了 {MAX_VALUES} 个的上限。"
        )
    } else if text.matches('\n').count() > MAX_LINES {
        text!(
            "The file is longer than the limit of {MAX_LINES} lines.",
            "文件超过了 {MAX_LINES} 行的上限。"
        )
    } else {
        return Ok(());
    };
    let fix = text!(
        "Remove what has piled up in it, such as old history. It has not been changed.",
        "请删除其中积累的内容（例如旧的历史记录）。文件未被改动。"
    );
    Err(Problem::new(Code::TooLarge, message).fix(fix))
}

/// Each value but the outermost follows a comma or an opening bracket. Counting stops past the
/// limit.
fn count_json_values(text: &str) -> usize {
    let mut scanner = Scanner::new(text, &ScannerOptions::default());
    let mut count = 0;
    while count <= MAX_VALUES
        && let Ok(Some(token)) = scanner.scan()
    {
        if matches!(token, Token::Comma | Token::OpenBrace | Token::OpenBracket) {
            count += 1;
        }
    }
    count
}

/// A table weighs several times what a JSON value does, so keys and brackets count as well.
fn count_toml_values(text: &str) -> usize {
    let tokens = toml_parser::Source::new(text).lex();
    let weighty =
        tokens.filter(|token| !matches!(token.kind(), TokenKind::Whitespace | TokenKind::Newline));
    weighty.take(MAX_VALUES + 1).count()
}
