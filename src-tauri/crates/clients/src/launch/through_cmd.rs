//! For a client that, on Windows, joins an entry's words with spaces and hands that line to cmd.

use super::{Gap, Launch};

/// An entry with one of these for a word is a script.
const OPERATORS: [&str; 4] = ["&&", "&", "||", "|"];

/// Whether cmd would make something else of this word.
pub fn is_changed_by_cmd(word: &str) -> bool {
    word.is_empty() || word.contains([' ', '\t', '"', '&', '|', '<', '>', '^', '%'])
}

pub fn is_script_for_cmd(words: &[String]) -> bool {
    words.iter().flat_map(|word| word.split(' ')).any(|word| OPERATORS.contains(&word))
        && split(&words.join(" ")).is_cut
}

/// Makes the launch that of the words which come out of cmd.
pub(super) fn apply(launch: &mut Launch) {
    let Some(local) = launch.server.as_local_mut() else { return };
    let mut line = local.words().join(" ");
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
}
