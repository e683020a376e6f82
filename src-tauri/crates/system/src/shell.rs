//! Commands for the user to paste into this system's shell.

/// PowerShell takes the curly ones for quotes too.
const SINGLE_QUOTES: [char; 5] = ['\'', '‘', '’', '‚', '‛'];
/// Within double quotes, these still mean something to PowerShell or to cmd.
const LIVE_IN_DOUBLE_QUOTES: [char; 7] = ['"', '“', '”', '„', '$', '`', '\n'];

pub fn quote(word: &str) -> String {
    if cfg!(windows) { for_windows(word) } else { shell_words::quote(word).into_owned() }
}

pub fn join(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    words.into_iter().map(|word| quote(word.as_ref())).collect::<Vec<_>>().join(" ")
}

/// Gives JSON to a command's standard input in PowerShell, whose older versions spoil quotes in an
/// argument and all but ASCII in a pipe.
pub fn powershell_pipe(json: &str, command: &str) -> String {
    let mut plain = String::new();
    // Valid JSON has these only within strings. Escaped, they do nothing in cmd either.
    for letter in json.chars() {
        if letter.is_ascii() && !"'&|<>^%".contains(letter) {
            plain.push(letter);
        } else {
            for unit in letter.encode_utf16(&mut [0; 2]) {
                plain += &format!("\\u{unit:04x}");
            }
        }
    }
    format!("'{plain}' | {command}")
}

/// Suits both PowerShell and cmd wherever one form can, and otherwise PowerShell.
fn for_windows(word: &str) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || r"_-+=:./\@~".contains(letter);
    // PowerShell would splat the first, and cut the second at its dot or colon.
    let is_misread = word.starts_with('@')
        || (word.starts_with('-') && !word.starts_with("--") && word.contains(['.', ':']));
    if !word.is_empty() && word.chars().all(is_plain) && !is_misread {
        return word.to_owned();
    }
    if !word.contains(LIVE_IN_DOUBLE_QUOTES) && !word.ends_with('\\') {
        return format!("\"{word}\"");
    }
    let mut quoted = String::from("'");
    for letter in word.chars() {
        if SINGLE_QUOTES.contains(&letter) {
            quoted.push(letter);
        }
        quoted.push(letter);
    }
    quoted + "'"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_stays_one_word_of_text_on_windows() {
        for (word, quoted) in [
            (r"C:\用户\s.js", r"C:\用户\s.js"),
            ("cline/my files", r#""cline/my files""#),
            ("a&b;c,d", r#""a&b;c,d""#),
            ("@scope/server", r#""@scope/server""#),
            ("-Dlog.level=1", r#""-Dlog.level=1""#),
            ("", r#""""#),
            ("it's $(calc)", "'it''s $(calc)'"),
            ("’; $x", "'’’; $x'"),
        ] {
            assert_eq!(for_windows(word), quoted);
        }
    }

    #[test]
    fn piped_json_is_ascii_and_cannot_leave_its_quotes() {
        let command = powershell_pipe(r#"{"a":"你'&😀"}"#, "x");
        assert_eq!(command, r#"'{"a":"\u4f60\u0027\u0026\ud83d\ude00"}' | x"#);
    }
}
