//! A Windows path was written with single backslashes, so `C:\new` reaches the server with a line
//! feed in it.

use mcplumb_findings::{Code, text};

use crate::case::Case;
use crate::rule::{Hit, Rule, Weight};

pub const RULE: Rule = Rule { code: Code::ControlCharacter, check };

const ESCAPES: [(char, &str); 6] = [
    ('\n', "\\n"),
    ('\t', "\\t"),
    ('\r', "\\r"),
    ('\u{8}', "\\b"),
    ('\u{c}', "\\f"),
    ('\u{1b}', "\\e"),
];

fn check(case: &Case) -> Vec<Hit> {
    let Some(setup) = case.local_setup() else { return Vec::new() };
    let mut hits = Vec::new();
    for value in setup.written_values() {
        if !starts_with_drive(&value) {
            continue;
        }
        let restored = with_backslashes_restored(&value);
        if restored == value {
            continue;
        }
        let message = text!(
            "A path holds control characters: its backslashes were read as escapes.",
            "路径中含有控制字符：其中的反斜杠被当成了转义。"
        );
        let fix = text!("Write each backslash twice.", "请把每个反斜杠写两遍。");
        let hit = Hit::new(Weight::Cause, message, fix)
            .evidence(format!("{value:?}"))
            .subject(&value)
            .corrected(setup.with_value(&value, &restored));
        hits.push(hit);
    }
    hits
}

fn starts_with_drive(value: &str) -> bool {
    match value.as_bytes() {
        [letter, b':', next, ..] => {
            letter.is_ascii_alphabetic() && (*next == b'\\' || next.is_ascii_control())
        }
        _ => false,
    }
}

fn with_backslashes_restored(path: &str) -> String {
    let mut restored = path.to_owned();
    for (control, written) in ESCAPES {
        restored = restored.replace(control, written);
    }
    restored
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use super::*;
    use crate::scenario::Scenario;

    #[test]
    fn restores_the_backslashes() {
        let scenario = Scenario::command("cursor", &["node", "C:\new\tool.js"]).fails(Code::Exited);
        assert_snapshot!(scenario.report(RULE), @r#"
        error control-character
        message: A path holds control characters: its backslashes were read as escapes.
        fix: Write each backslash twice.
        evidence: "C:\new\tool.js"
        remedy: correct to [node, C:\new\tool.js]
        "#);
    }

    #[test]
    fn silent_for_a_sound_path_and_for_text_that_is_no_path() {
        Scenario::command("cursor", &["node", r"C:\new\tool.js", "one\ntwo"]).assert_silent(RULE);
    }
}
