//! Values that follow a name in plain text: .env, YAML, TOML, source code, headers, queries and command lines.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::names::{self, HEADER_VARIABLE_LISTS, Place, Secrecy};
use super::scan::{Scan, Secret};
use super::{is_listed, json, logins, pattern, values};

const QUOTES: [char; 3] = ['"', '\'', '`'];
const BLANKS: [char; 2] = [' ', '\t'];
/// How far a value is followed, where to find its end takes more than one pass.
const REACH: usize = 4096;
/// How far the text around a name is read for what kind of text it is.
const CONTEXT: usize = 600;
/// Text with one of these is a sentence about a secret, as in `api_key: The key to use`.
const SENTENCE_WORDS: &str = "the a an to for of is was has not no your or and in if must expected key token password \
    failed denied rejected mismatch";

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

/// Each captures a name and its value: an XML element, `name` beside `value` in YAML and in XML, two arguments of a
/// function, and a header as two arguments of a command.
static PAIRS: LazyLock<[Regex; 5]> = LazyLock::new(|| {
    [
        "<([A-Za-z_][A-Za-z0-9_.-]*)>([^<>\n]+)</",
        r#"name["']?: *["']?([A-Za-z0-9_.-]+)["']?[, \r\n]+["']?value["']?: *["']?([^"'\r\n]+)"#,
        r#"(?i-u:name|key)=["']([A-Za-z0-9_.:-]+)["'][ \t\r\n]+(?i-u:value)=["']([^"'\r\n]+)"#,
        r#"[A-Za-z]\( *["']([A-Za-z][A-Za-z0-9_.-]*)["'], *["']([^"'\r\n]+)["']"#,
        r#"--headers["', \t\r\n]+([A-Za-z][A-Za-z0-9_-]*)["', \t\r\n]+((?:Bearer )?[^-"' \r\n][^"' \r\n]*)"#,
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
            found.extend(by_name(scan, &pair[1], Place::of(&pair[1]), text, value.range()));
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
        if ["::", "==", "://"].contains(&separator)
            || !(scan.minds(name) || logins::may_follow(name, &text[from..]))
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
        if !scan.minds(flag) && !logins::may_follow(flag, &text[start..]) {
            continue;
        }
        let value = quoted(text, start).unwrap_or_else(|| word(text, start, &[]));
        if !text[value.clone()].starts_with('-') {
            found.extend(by_name(scan, flag, Place::Setting, text, value));
        }
    }
    found
}

fn by_name(scan: Scan, name: &str, place: Place, text: &str, value: Range<usize>) -> Vec<Secret> {
    let secrets = scan.by_name(name, place, &text[value.clone()]);
    secrets.into_iter().map(|secret| secret.shifted(value.start)).collect()
}

impl Assignment<'_> {
    /// Also gives the offset up to which the text needs no further look.
    fn secrets(&self, scan: Scan) -> (Vec<Secret>, usize) {
        let start = self.value_start();
        let near = &self.text[start..self.text.floor_char_boundary(start + REACH)];
        let shifted = |secrets: Vec<Secret>, by: usize| {
            secrets.into_iter().map(move |secret| secret.shifted(by))
        };
        if let Some(length) = json::container_length(near)
            && let Some(inside) = scan.deeper()
        {
            return (
                shifted(json::secrets(inside, self.name, &near[..length]), start).collect(),
                start + length,
            );
        }
        let place =
            if self.before.ends_with(['?', '&']) { Place::Setting } else { Place::of(self.name) };
        let (mut found, mut read_up_to) = (Vec::new(), self.after);
        for value in self.values(start, near) {
            let secrets = by_name(scan, self.name, place, self.text, value.clone());
            read_up_to = secrets.last().map_or(read_up_to, |secret| secret.range.end);
            // A harmless value may itself hold a name and a secret. A long one is searched apart, and so only once.
            if secrets.is_empty() && value.len() > CONTEXT {
                read_up_to = value.end;
                if let Some(inside) = scan.deeper() {
                    found.extend(shifted(
                        after_names(inside, &self.text[value.clone()]),
                        value.start,
                    ));
                }
            }
            found.extend(secrets);
        }
        (found, read_up_to)
    }

    /// The padding of base64, a prompt with nothing after it, or a header that is given a variable's name.
    fn is_false_alarm(&self) -> bool {
        let recent = &self.text
            [self.text.floor_char_boundary(self.after.saturating_sub(CONTEXT))..self.after];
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

    fn rest(&self) -> &str {
        &self.text[self.after..]
    }

    fn value_start(&self) -> usize {
        if let Some(skipped) = BEFORE_VALUE.captures(self.rest()) {
            return self.after + skipped.get(1).unwrap_or(skipped.get_match()).end();
        }
        let rest = match (self.is_tight, self.is_quoted) {
            (_, true) => self.rest().trim_start(),
            (true, false) if !self.rest().trim_start_matches(BLANKS).starts_with(QUOTES) => {
                self.rest()
            }
            _ => self.rest().trim_start_matches(BLANKS),
        };
        self.text.len() - rest.len()
    }

    fn values(&self, start: usize, near: &str) -> Vec<Range<usize>> {
        if self.before.ends_with("${") {
            return self.default_of_reference(start, near).into_iter().collect();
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
            return quoted_items(
                self.text,
                start..start + near.find([']', ')']).unwrap_or(line.len()),
            );
        }
        if ["", "|", "|-", ">", ">-"].contains(&line) {
            return self.indented_lines(start, near, line);
        }
        self.loose_value(start, line).into_iter().collect()
    }

    fn default_of_reference(&self, start: usize, near: &str) -> Option<Range<usize>> {
        let length = near.strip_prefix('-')?.find('}')?;
        Some(start + 1..start + 1 + length)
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
        let is_variable =
            Place::of(self.name) == Place::Setting && !self.before.ends_with(['?', '&']);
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

    /// In `Server=db;Password=two words;`, only the semicolon ends a password, and not even that inside braces.
    fn length_in_connection_string(&self, line: &str) -> Option<usize> {
        let follows_setting = self.before.ends_with(';');
        let is_field = Place::of(self.name) == Place::Field && !self.before.ends_with(['?', '&']);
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

    /// As in `invalid token: signature mismatch`, `Missing secret: GITHUB_TOKEN` or `--- PASS: TestLogin`.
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
        if line.starts_with(['{', '\\', '#']) && !line.starts_with("{{") || CODE.is_match(line) {
            return None;
        }
        let mut line = line.split(" #").next().unwrap_or(line).trim_end();
        if let Some(quote) = self.opening_quote() {
            line = line.split(quote).next().unwrap_or(line);
        }
        let first = word(self.text, start, &[]);
        let first =
            start..start + self.text[first].trim_end_matches([',', ';', '.', ')', '}']).len();
        let first_word = &self.text[first.clone()];
        if is_listed("Bearer Basic Token", first_word) && line.len() > first.len() {
            return Some(
                start..word(self.text, self.text.ceil_char_boundary(first.end + 1), &[]).end,
            );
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
        let mut line_start = start + lines.next().map_or(0, str::len);
        for line in lines {
            let content = line.trim_start_matches(BLANKS);
            let indent = line.len() - content.len();
            let value_start = match block_mark {
                "" if content.starts_with("- ") && !content.contains(": ") => {
                    line_start + indent + 2
                }
                "" => break,
                _ if indent > own_indent => line_start + indent,
                _ => break,
            };
            let end = (line_start + line.trim_end().len()).max(value_start);
            found.push(quoted(self.text, value_start).unwrap_or(value_start..end));
            line_start += line.len();
        }
        found
    }
}

/// `recent` ends with a name. Looks at its line, at a flag on the line before, and at the head of its TOML table.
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

/// What is inside the quotes that open at `start`. If they never close, the rest of the line.
fn quoted(text: &str, start: usize) -> Option<Range<usize>> {
    let rest = &text[start..];
    for triple in ["\"\"\"", "'''"] {
        if let Some(inside) = rest.strip_prefix(triple) {
            return Some(start + 3..start + 3 + inside.find(triple).unwrap_or(inside.len()));
        }
    }
    let quote = rest.chars().next().filter(|first| QUOTES.contains(first))?;
    let mut is_escaped = false;
    for (offset, letter) in rest.char_indices().skip(1) {
        if letter == '\n' || (letter == quote && !is_escaped) {
            return Some(start + 1..start + offset);
        }
        is_escaped = letter == '\\' && quote == '"' && !is_escaped;
    }
    Some(start + 1..text.len())
}

fn quoted_items(text: &str, list: Range<usize>) -> Vec<Range<usize>> {
    let mut items = Vec::new();
    let mut from = list.start;
    while let Some(offset) = text.get(from..list.end).and_then(|rest| rest.find(QUOTES))
        && let Some(item) = quoted(text, from + offset)
    {
        from = item.end + 1;
        items.push(item);
    }
    items
}

/// Up to a space, a quote, an escape that stands for one of them, or one of `ends`.
fn word(text: &str, start: usize, ends: &[char]) -> Range<usize> {
    let rest = &text[start..];
    // A placeholder or a command may have spaces in it.
    for (opening, closing) in [("<", '>'), ("$(", ')'), ("${", '}'), ("{{", '}')] {
        let near = &rest[..rest.floor_char_boundary(CONTEXT)];
        if rest.starts_with(opening)
            && let Some(end) = near.find(closing)
            && near[..end].contains(' ')
            && values::literal_parts(&near[..=end]).is_empty()
        {
            return start..start + end + 1;
        }
    }
    for (offset, letter) in rest.char_indices() {
        let is_escape =
            letter == '\\' && rest[offset + 1..].starts_with(['n', 'r', 't', '"', '\'', '\\']);
        if letter.is_whitespace() || QUOTES.contains(&letter) || ends.contains(&letter) || is_escape
        {
            return start..start + offset;
        }
    }
    start..text.len()
}
