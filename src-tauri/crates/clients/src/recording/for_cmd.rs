//! The tap's own words, spelled so that they mean the same with cmd in between as without it. Cline's
//! CLI has it there, and its extension, which reads the same file, does not.

use std::path::{Path, PathBuf};

use crate::launch::is_changed_by_cmd;

/// After this argument and up to `--`, a `+` and two hexadecimal digits stand for a character.
const ESCAPED: &str = "--escaped";

/// `options` are the tap's, without the word `tap`.
pub(super) fn escaped(options: Vec<String>) -> Vec<String> {
    if !options.iter().any(|word| is_changed_by_cmd(word)) {
        return options;
    }
    let mut words = vec![ESCAPED.to_owned()];
    for option in options {
        let mut word = String::new();
        for letter in option.chars() {
            if letter == '+' || is_changed_by_cmd(&letter.to_string()) {
                word += &format!("+{:02X}", letter as u8);
            } else {
                word.push(letter);
            }
        }
        words.push(word);
    }
    words
}

/// A command line of the tap as it was before it was escaped. None for any other.
pub fn unescaped_tap_arguments(arguments: &[String]) -> Option<Vec<String>> {
    let [tap, flag, rest @ ..] = arguments else { return None };
    if tap != "tap" || flag != ESCAPED {
        return None;
    }
    let own = rest.iter().take_while(|word| *word != "--").count();
    let mut words = vec![tap.clone()];
    for word in &rest[..own] {
        let mut parts = word.split('+');
        let mut plain = parts.next()?.to_owned();
        for part in parts {
            let (digits, after) = part.split_at_checked(2)?;
            plain.push(u8::from_str_radix(digits, 16).ok()?.into());
            plain += after;
        }
        words.push(plain);
    }
    words.extend_from_slice(&rest[own..]);
    Some(words)
}

/// Its short name is one word to any launcher. Quotes are for a volume that keeps none.
pub(super) fn program_as_one_word(program: &str) -> String {
    if !is_changed_by_cmd(program) {
        return program.to_owned();
    }
    let short = with_short_folders(Path::new(program));
    match short.as_deref().and_then(Path::to_str) {
        Some(short) if !is_changed_by_cmd(short) => short.to_owned(),
        _ => format!("\"{program}\""),
    }
}

/// Only as many as need it, since the last ones may not exist yet.
fn with_short_folders(program: &Path) -> Option<PathBuf> {
    let is_awkward = |name: &std::ffi::OsStr| is_changed_by_cmd(&name.to_string_lossy());
    let folder = program.ancestors().find(|folder| folder.file_name().is_some_and(is_awkward))?;
    Some(short_name(folder)?.join(program.strip_prefix(folder).ok()?))
}

#[cfg(windows)]
use mcplumb_system::windows::short_name;

#[cfg(not(windows))]
fn short_name(_: &Path) -> Option<PathBuf> {
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escaped_words_pass_through_cmd_and_come_back() {
        let options = ["--name", "C++ & \"100%\"", "--file", r"C:\张 三\a^b"].map(String::from);
        let (tap, server) = (["tap".to_owned()], ["--".to_owned(), "a+20b".to_owned()]);
        let written = escaped(options.to_vec());
        assert!(!written.iter().any(|word| is_changed_by_cmd(word)), "{written:?}");
        assert_eq!(
            unescaped_tap_arguments(&[&tap[..], &written, &server].concat()),
            Some([&tap[..], &options, &server].concat())
        );
    }

    #[test]
    fn plain_words_stay_as_they_are() {
        let options = vec!["--name".to_owned(), "c++".to_owned()];
        assert_eq!(escaped(options.clone()), options);
    }
}
