//! Values that follow a name in plain text: .env, YAML, TOML, source code, headers, queries and
//! command lines.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::extent::{CONTEXT, QUOTES, quoted, quoted_items, word};
use super::names::{self, HEADER_VARIABLE_LISTS, NameKind, Secrecy};
use super::scan::{Scan, Secret};
use super::{is_listed, json, logins, pattern, values};

const BLANKS: [char; 2] = [' ', '\t'];
/// How far a value is followed, where to find its end takes more than one pass.
const REACH: usize = 4096;
/// Text with one of these is a sentence about a secret, as in `api_key: The key to use`.
const SENTENCE_WORDS: &str = "the a an to for of is was has not no your or and in if must expected \
    key token password failed denied rejected mismatch";

/// A name, perhaps closed by a quote, and what joins it to a value.
static NAME: LazyLock<Regex> = LazyLock::new(|| {
    let name =
        "(?i-u:(?:api|access|secret|private|license) keys?)|[A-Za-z0-9_.-]+|密码|密钥|口令|令牌";
    pattern(&format!(r#"({name})(?:\*\*)?(["']\]?)?([ \t]*)(:=|=>|::|==|://|[:=：])"#))
});

/// What can stand before a value: the end of Markdown's bold type, or the type in a declaration.
static BEFORE_VALUE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"^(?:\*\*[ \t]+|([ \t]*[A-Za-z&][A-Za-z_.|&<>\[\]? ]{0,40} = *)["'`])"#)
});

/// A flag, and what parts it from the next argument on a command line or in a list.
static FLAG: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?:^|[ \t\n"'])(--?[A-Za-z][A-Za-z0-9_-]*)(["'][ \t\r\n]*,[ \t\r\n]*| +)"#)
});

/// Each captures a name and its value: an XML element, `name` beside `value` in YAML and in XML,
/// two arguments of a function, and a header as two arguments of a command.
static PAIRS: LazyLock<[Regex; 5]> = LazyLock::new(|| {
    [
        "<([A-Za-z_][A-Za-z0-9_.-]*)>([^<>\n]+)</",
        r#"name["']?: *["']?([A-Za-z0-9_.-]+)["']?[, \r\n]+["']?value["']?: *["']?([^"'\r\n]+)"#,
        r#"(?i-u:name|key)=["']([A-Za-z0-9_.:-]+)["'][ \t\r\n]+(?i-u:value)=["']([^"'\r\n]+)"#,
        r#"[A-Za-z]\( *["']([A-Za-z][A-Za-z0-9_.-]*)["'], *["']([^"'\r\n]+)["']"#,
        concat!(
            r#"--headers["', \t\r\n]+([A-Za-z][A-Za-z0-9_-]*)["', \t\r\n]+"#,
            r#"((?:Bearer )?[^-"' \r\n][^"' \r\n]*)"#,
        ),
    ]
    .map(pattern)
});

/// A call, an index or a generic type.
static CODE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"^(?:await |new |&)?[A-Za-z_][A-Za-z_.:]*(?:[(\[](?:["'`{)]|[A-Za-z_.]+[)\],])|<[A-Z])"#,
    )
});

/// A name, with how it is written.
struct Assignment<'t> {
    text: &'t str,
    name: &'t str,
    /// The text up to the name.
    before: &'t str,
    is_quoted: bool,
    /// `NAME=value`, as in a shell or a query.
    is_tight: bool,
    /// Where the text goes on after the separator.
    after: usize,
}

pub fn secrets(scan: Scan, text: &str) -> Vec<Secret> {
    let mut found = after_names(scan, text);
    found.extend(after_flags(scan, text));
    for pair in PAIRS.iter().flat_map(|pattern| pattern.captures_iter(text)) {
        if let Some(value) = pair.get(2) {
            found.extend(by_name(scan, &pair[1], NameKind::of(&pair[1]), text, value.range()));
        }
    }
    found
}

fn after_names(scan: Scan, text: &str) -> Vec<Secret> {
    let mut found = Vec::new();
    let mut from = 0;
    while let Some(captures) = NAME.captures_at(text, from) {
        let whole = captures.get_match();
        from = whole.end();
        let (name, separator) = (&captures[1], &captures[4]);
        if matches!(separator, "::" | "==" | "://")
            || !may_precede_secret(scan, name, &text[from..])
        {
            continue;
        }
        let assignment = Assignment {
            text,
            name,
            before: &text[..whole.start()],
            is_quoted: captures.get(2).is_some(),
            is_tight: separator == "=" && captures[3].is_empty(),
            after: whole.end(),
        };
        if assignment.is_false_alarm() {
            continue;
        }
        let (secrets, read_up_to) = assignment.secrets(scan);
        from = from.max(read_up_to);
        found.extend(secrets);
    }
    found
}

fn after_flags(scan: Scan, text: &str) -> Vec<Secret> {
    let mut found = Vec::new();
    let mut from = 0;
    while let Some(captures) = FLAG.captures_at(text, from) {
        let start = captures.get_match().end();
        // The last space may stand before the next flag.
        from = start - 1;
        let flag = &captures[1];
        if !may_precede_secret(scan, flag, &text[start..]) {
            continue;
        }
        let value = quoted(text, start).unwrap_or_else(|| word(text, start, &[]));
        if !text[value.clone()].starts_with('-') {
            found.extend(by_name(scan, flag, NameKind::Setting, text, value));
        }
    }
    found
}

/// A quick look at a name and the text after it, which rules most names out.
fn may_precede_secret(scan: Scan, name: &str, rest: &str) -> bool {
    scan.may_name_secret(name) || logins::may_follow(name, rest)
}

fn by_name(
    scan: Scan,
    name: &str,
    name_kind: NameKind,
    text: &str,
    value: Range<usize>,
) -> Vec<Secret> {
    shifted(scan.by_name(name, name_kind, &text[value.clone()]), value.start)
}

fn shifted(secrets: Vec<Secret>, offset: usize) -> Vec<Secret> {
    secrets.into_iter().map(|secret| secret.shifted(offset)).collect()
}

impl Assignment<'_> {
    /// Also gives the offset up to which the text needs no further look.
    fn secrets(&self, scan: Scan) -> (Vec<Secret>, usize) {
        let start = self.value_start();
        let near = &self.text[start..self.text.floor_char_boundary(start + REACH)];

        if let Some(length) = json::container_length(near)
            && let Some(inside) = scan.deeper()
        {
            let secrets = json::secrets(inside, self.name, &near[..length]);
            return (shifted(secrets, start), start + length);
        }
        let name_kind =
            if self.is_in_query() { NameKind::Setting } else { NameKind::of(self.name) };
        let mut found = Vec::new();
        let mut read_up_to = self.after;
        for value in self.values(start, near) {
            let secrets = by_name(scan, self.name, name_kind, self.text, value.clone());
            if let Some(last) = secrets.last() {
                read_up_to = last.range.end;
            }
            // A harmless value may itself hold a name and a secret. A long one is searched apart,
            // and so only once.
            if secrets.is_empty() && value.len() > CONTEXT {
                read_up_to = value.end;
                if let Some(inside) = scan.deeper() {
                    let nested = after_names(inside, &self.text[value.clone()]);
                    found.extend(shifted(nested, value.start));
                }
            }
            found.extend(secrets);
        }
        (found, read_up_to)
    }

    /// The padding of base64, a prompt with nothing after it, or a header that is given a
    /// variable's name.
    fn is_false_alarm(&self) -> bool {
        let context_start = self.text.floor_char_boundary(self.after.saturating_sub(CONTEXT));
        let recent = &self.text[context_start..self.after];
        let is_padding =
            recent.bytes().rev().skip(1).take_while(|byte| values::is_base64(*byte)).count() > 100;
        is_padding || self.ends_a_string(recent) || names_a_variable(recent)
    }

    /// As in `input("Password: ")`, where the quote after the name closes a string.
    fn ends_a_string(&self, recent: &str) -> bool {
        let mut next = self.rest().trim_start_matches(BLANKS).chars();
        let Some(quote) = next.next().filter(|letter| QUOTES.contains(letter)) else {
            return false;
        };
        let line = recent.rsplit('\n').next().unwrap_or(recent);
        let is_open = line.matches(quote).count() % 2 == 1;
        !self.is_quoted && is_open && next.next().is_none_or(|letter| ",;)]} \r\n".contains(letter))
    }

    fn is_in_query(&self) -> bool {
        self.before.ends_with(['?', '&'])
    }

    fn rest(&self) -> &str {
        &self.text[self.after..]
    }

    fn value_start(&self) -> usize {
        if let Some(skipped) = BEFORE_VALUE.captures(self.rest()) {
            return self.after + skipped.get(1).unwrap_or(skipped.get_match()).end();
        }
        let after_blanks = self.rest().trim_start_matches(BLANKS);
        let rest = if self.is_quoted {
            self.rest().trim_start()
        } else if self.is_tight && !after_blanks.starts_with(QUOTES) {
            // In `NAME= word`, the word is not the value.
            self.rest()
        } else {
            after_blanks
        };
        self.text.len() - rest.len()
    }

    fn values(&self, start: usize, near: &str) -> Vec<Range<usize>> {
        if self.before.ends_with("${") {
            return Vec::from_iter(default_of_reference(start, near));
        }
        if let Some(value) = quoted(self.text, start) {
            return vec![value];
        }
        let line =
            near[..near.floor_char_boundary(CONTEXT)].lines().next().unwrap_or_default().trim_end();
        if self.is_tight {
            return vec![self.tight_value(start, line)];
        }
        if near.starts_with(['[', '(']) {
            let length = near.find([']', ')']).unwrap_or(line.len());
            return quoted_items(self.text, start..start + length);
        }
        if ["", "|", "|-", ">", ">-"].contains(&line) {
            return self.indented_lines(start, near, line);
        }
        Vec::from_iter(self.loose_value(start, line))
    }

    /// The quote that the name and its value stand in together, as in `-H "Cookie: a=b"`.
    fn opening_quote(&self) -> Option<char> {
        if self.is_quoted {
            return None;
        }
        self.before.chars().next_back().filter(|letter| QUOTES.contains(letter))
    }

    /// A line of the text, or a string in it.
    fn starts_line(&self) -> bool {
        let before = self.before.trim_end_matches([' ', '\t', '-', '*']);
        before.is_empty() || before.ends_with('\n') || self.opening_quote().is_some()
    }

    fn tight_value(&self, start: usize, line: &str) -> Range<usize> {
        let is_variable = NameKind::of(self.name) == NameKind::Setting && !self.is_in_query();
        if let Some(quote) = self.opening_quote()
            && is_variable
            && let Some(length) = line.find(quote)
        {
            return start..start + length;
        }
        if CODE.is_match(line) && !is_variable {
            return start..start;
        }
        if let Some(length) = self.length_in_connection_string(line) {
            return start..start + length;
        }
        let ends: &[char] =
            if is_variable && !self.before.ends_with(';') { &[] } else { &['&', ';'] };
        word(self.text, start, ends)
    }

    /// In `Server=db;Password=two words;`, only the semicolon ends a password, and not even that
    /// inside braces.
    fn length_in_connection_string(&self, line: &str) -> Option<usize> {
        let follows_setting = self.before.ends_with(';');
        let is_field = NameKind::of(self.name) == NameKind::Field && !self.is_in_query();
        if !names::is_chosen_freely(self.name) || !(follows_setting || is_field) {
            return None;
        }
        let line = line.split(QUOTES).next().unwrap_or(line).trim_end_matches('\\');
        if follows_setting && line.starts_with('{') {
            return line.find('}').map(|brace| brace + 1);
        }
        let length = match line.find(';') {
            Some(semicolon) => semicolon,
            None if follows_setting => line.len(),
            None => return None,
        };
        let has_another_setting = line[..length].split(' ').skip(1).any(|word| word.contains('='));
        if has_another_setting { None } else { Some(length) }
    }

    /// As in `invalid token: signature mismatch`, `Missing secret: GITHUB_TOKEN` or `--- PASS:
    /// TestLogin`.
    fn is_report(&self, first_word: &str, line: &str) -> bool {
        let is_word =
            |word: &str| word.len() <= 14 && word.bytes().all(|byte| byte.is_ascii_lowercase());
        let second_word = line.split(' ').nth(1).unwrap_or_default().trim_end_matches(['.', ',']);
        let is_reason = is_word(first_word) && !second_word.is_empty() && is_word(second_word);
        let is_chinese = !first_word.is_empty()
            && !first_word.contains(|letter: char| letter.is_ascii_alphanumeric());
        let is_at_margin =
            self.before.is_empty() || self.before.ends_with('\n') || self.before.ends_with("--- ");
        (self.name == "PASS" && is_at_margin && self.text[..self.after].ends_with(':'))
            || (is_chinese && first_word.contains(char::is_alphabetic))
            || (!self.starts_line() && (is_reason || values::is_secret_variable(first_word)))
    }

    /// After `name: ` or `name = `, with no quotes.
    fn loose_value(&self, start: usize, line: &str) -> Option<Range<usize>> {
        let is_syntax = line.starts_with(['{', '\\', '#']) && !line.starts_with("{{");
        if is_syntax || CODE.is_match(line) {
            return None;
        }
        let mut line = line.split(" #").next().unwrap_or(line).trim_end();
        if let Some(quote) = self.opening_quote() {
            line = line.split(quote).next().unwrap_or(line);
        }
        let first_word =
            self.text[word(self.text, start, &[])].trim_end_matches([',', ';', '.', ')', '}']);
        let first = start..start + first_word.len();
        if is_listed("Bearer Basic Token", first_word) && line.len() > first.len() {
            let credentials = word(self.text, self.text.ceil_char_boundary(first.end + 1), &[]);
            return Some(start..credentials.end);
        }
        if self.is_report(first_word, line) {
            return None;
        }
        if is_sentence(line) {
            let is_word = first_word.chars().all(char::is_alphabetic);
            return if is_word { None } else { Some(first) };
        }
        if self.starts_line() && !self.is_quoted && !values::is_ordinary(self.name, first_word) {
            return Some(start..first.end.max(start + line.len()));
        }
        Some(first)
    }

    /// The items of a YAML list, or the lines of a YAML block.
    fn indented_lines(&self, start: usize, near: &str, block_mark: &str) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        if !self.starts_line() || names::secrecy(self.name) != Secrecy::Certain {
            return found;
        }
        let own_indent = self.before.len() - self.before.trim_end_matches(BLANKS).len();
        let mut lines = near.split_inclusive('\n');
        let own_line = lines.next().unwrap_or_default();
        let mut line_start = start + own_line.len();
        for line in lines {
            let content = line.trim_start_matches(BLANKS);
            let indent = line.len() - content.len();
            let is_list_item = content.starts_with("- ") && !content.contains(": ");
            let value_start = if block_mark.is_empty() && is_list_item {
                line_start + indent + "- ".len()
            } else if !block_mark.is_empty() && indent > own_indent {
                line_start + indent
            } else {
                break;
            };
            let end = (line_start + line.trim_end().len()).max(value_start);
            found.push(quoted(self.text, value_start).unwrap_or(value_start..end));
            line_start += line.len();
        }
        found
    }
}

/// In `${NAME:-default}`, where `near` starts after the colon.
fn default_of_reference(start: usize, near: &str) -> Option<Range<usize>> {
    let length = near.strip_prefix('-')?.find('}')?;
    Some(start + 1..start + 1 + length)
}

/// `recent` ends with a name. Looks at its line, at a flag on the line before, and at the head of
/// its TOML table.
fn names_a_variable(recent: &str) -> bool {
    let [table, flag] = HEADER_VARIABLE_LISTS;
    let line = recent.rsplit('\n').next().unwrap_or(recent);
    let in_inline_table = line.rsplit_once(table).is_some_and(|(_, inside)| !inside.contains('}'));
    let table_head = recent.lines().rfind(|line| line.trim_start().starts_with('['));
    let follows_flag = recent.rsplit_once(flag).is_some_and(|(_, between)| {
        let name = between.trim_start_matches([' ', '\t', '\r', '\n', '"', '\'', ',', '=']);
        !name.contains([' ', ',', '\n'])
    });
    in_inline_table || follows_flag || table_head.is_some_and(|head| head.contains(table))
}

fn is_sentence(text: &str) -> bool {
    let has_sentence_word =
        text.split(' ').any(|word| is_listed(SENTENCE_WORDS, word.trim_end_matches(['.', ','])));
    (text.contains(' ') && has_sentence_word) || text.contains(['的', '。', '，'])
}
