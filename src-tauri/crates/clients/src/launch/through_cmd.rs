//! For a client that, on Windows, joins an entry's words with spaces and hands that line to cmd.

use super::{Gap, Launch};
use crate::dialect::as_texts;
use crate::{Entry, LocalCommand};

/// An entry with one of these for a word is a script.
const OPERATORS: [&str; 4] = ["&&", "&", "||", "|"];
/// So is one that starts with a command of cmd's own.
const BUILT_IN: [&str; 6] = ["call", "cd", "chcp", "chdir", "pushd", "set"];

/// Whether cmd would make something else of this word.
pub fn is_changed_by_cmd(word: &str) -> bool {
    word.is_empty() || word.contains([' ', '\t', '"', '&', '|', '<', '>', '^', '%'])
}

pub fn is_script_for_cmd(words: &[String]) -> bool {
    let line = words.join(" ");
    let Split { words: first, is_cut } = split(&line);
    let is_one_of = |word: &str, names: &[&str]| names.contains(&word.to_lowercase().as_str());
    let is_wrapping = |word: &&String| is_one_of(word, &["cmd", "cmd.exe", "/c", "/d", "/s"]);
    let command = first.iter().find(|word| !is_wrapping(word));
    let joins_commands =
        |word: &str| OPERATORS.contains(&word) || word.contains("&&") || word.contains("||");
    command.is_some_and(|command| is_one_of(command, &BUILT_IN))
        || (is_cut && line.split(' ').any(joins_commands))
}

/// Such as `2>nul`, which is meant for cmd.
pub fn redirects_stderr(word: &str) -> bool {
    word.len() > 2 && word.starts_with("2>")
}

/// The word as it must be written for cmd to pass it on whole. One that is in quotes stays.
fn quoted_if_needed(word: &str) -> String {
    let is_in_quotes = word.len() > 1 && word.starts_with('"') && word.ends_with('"');
    if is_in_quotes || redirects_stderr(word) || !is_changed_by_cmd(&word.replace('%', "x")) {
        return word.to_owned();
    }
    in_quotes_for_cmd(word)
}

pub fn in_quotes_for_cmd(word: &str) -> String {
    // Before the last quote, a backslash would make a letter of it.
    let inside = word.trim_end_matches('\\');
    format!("\"{}\"{}", inside.replace('"', "\\\""), &word[inside.len()..])
}

impl LocalCommand {
    /// With the quotes that its words need in such a client.
    pub(crate) fn quoted_for_cmd(&self) -> Self {
        if is_script_for_cmd(&self.words()) {
            return self.clone();
        }
        let mut quoted = self.clone();
        quoted.args = self.args.iter().map(|word| quoted_if_needed(word)).collect();
        // Any other command with a space is several words.
        if has_drive(&self.command) {
            quoted.command = quoted_if_needed(&self.command);
        }
        quoted
    }

    /// Without the quotes and escapes that only such a client takes off.
    pub(crate) fn unquoted_from_cmd(&self) -> Self {
        if is_script_for_cmd(&self.words()) {
            return self.clone();
        }
        let mut words = Vec::new();
        for (index, word) in self.words().into_iter().enumerate() {
            let parts = split(&word);
            let is_packed = index == 0 && !has_drive(&word);
            if !parts.is_cut && (is_packed || word.contains('"') || word.contains("^&")) {
                words.extend(parts.words);
            } else {
                words.push(word);
            }
        }
        self.with_words(&words)
    }
}

fn has_drive(word: &str) -> bool {
    matches!(word.get(1..3), Some(":\\" | ":/"))
}

impl Entry {
    /// Whether cmd would cut the tap's own words, as they were written before they were escaped.
    pub fn tap_is_cut_by_cmd(&self) -> bool {
        let command = self.value["command"].as_str().filter(|it| !it.starts_with('"'));
        let arguments = as_texts(&self.value["args"]);
        let own = arguments.iter().map(String::as_str).take_while(|word| *word != "--");
        self.wrapper.is_some() && command.into_iter().chain(own).any(is_changed_by_cmd)
    }
}

/// Makes the launch that of the words which come out of cmd.
pub(super) fn apply(launch: &mut Launch) {
    let Some(local) = launch.server.as_local_mut() else { return };
    let mut written = local.words();
    written.retain(|word| !redirects_stderr(word));
    let mut line = written.join(" ");
    for (name, value) in &launch.env {
        let reference = format!("%{name}%").to_ascii_lowercase();
        let starts: Vec<usize> =
            line.to_ascii_lowercase().match_indices(&reference).map(|(start, _)| start).collect();
        for start in starts.into_iter().rev() {
            line.replace_range(start..start + reference.len(), value);
        }
    }
    let Split { words, .. } = split(&line);
    if is_script_for_cmd(&local.words()) {
        launch.gaps.push(Gap::CommandLine);
    } else if !words.is_empty() {
        *local = local.with_words(&words);
    }
}

#[derive(Default)]
struct Split {
    words: Vec<String>,
    /// An operator has ended the command before the line's end.
    is_cut: bool,
}

fn split(line: &str) -> Split {
    let mut split = Split::default();
    let mut word: Option<String> = None;
    let mut is_quoted = false;
    let mut letters = line.chars().peekable();
    while let Some(letter) = letters.next() {
        match letter {
            '&' | '|' | '<' | '>' if !is_quoted => {
                split.is_cut = true;
                break;
            }
            ' ' | '\t' if !is_quoted => split.words.extend(word.take()),
            '^' if !is_quoted => word.get_or_insert_default().extend(letters.next()),
            '\\' if letters.peek() == Some(&'"') => {
                word.get_or_insert_default().extend(letters.next());
            }
            '"' => {
                is_quoted = !is_quoted;
                word.get_or_insert_default();
            }
            _ => word.get_or_insert_default().push(letter),
        }
    }
    split.words.extend(word);
    split
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_quotes_keep_a_word_whole() {
        let Split { words, is_cut } = split(r#"a D:\b c "D:\b c" "" "x&y" \"q\" x^&y u?a=1&b=2"#);
        assert_eq!(words, ["a", r"D:\b", "c", r"D:\b c", "", "x&y", "\"q\"", "x&y", "u?a=1"]);
        assert!(is_cut);
    }

    #[test]
    fn a_script_is_told_from_one_command() {
        let is_script = |line: &str| is_script_for_cmd(&[line.to_owned()]);
        for line in [r"cmd /c cd /d C:\&&s", "set A=1&& s", "SET A=1& s", "call s", "a&&s", "a | s"]
        {
            assert!(is_script(line), "{line}");
        }
        for line in ["s u?a=1&b=2", r#"s "a && b""#, "s set", "s 2>nul"] {
            assert!(!is_script(line), "{line}");
        }
    }

    #[test]
    fn quoted_words_come_out_of_cmd_as_they_were() {
        let words =
            [r"C:\a b\s.exe", r"D:\my files\", "u?a=1&b=2", "", r#"{"a": 1}"#, "a^b", "%A%"];
        let plain = LocalCommand::default().with_words(&words.map(String::from));
        let quoted = plain.quoted_for_cmd();
        assert_eq!(split(&quoted.words().join(" ")).words, words);
        assert_eq!(quoted.unquoted_from_cmd().words(), words);
    }
}
