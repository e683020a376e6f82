use super::*;

pub const RULE: Rule = Rule { code: Code::ControlCharacter, check };

const ESCAPES: [(char, &str); 5] =
    [('\n', "\\n"), ('\t', "\\t"), ('\r', "\\r"), ('\u{8}', "\\b"), ('\u{c}', "\\f")];

fn check(case: &Case) -> Option<Vec<Hit>> {
    let setup = case.local()?;
    let mut hits = Vec::new();
    for value in setup.values().iter().filter(|value| starts_with_drive(value)) {
        let restored = ESCAPES
            .iter()
            .fold(value.clone(), |path, (control, written)| path.replace(*control, written));
        if restored == *value {
            continue;
        }
        let message = text!(
            "A path holds control characters: its backslashes were read as escapes.",
            "路径中含有控制字符：其中的反斜杠被当成了转义。"
        );
        let hit = Hit::new(
            Weight::Cause,
            message,
            text!("Write each backslash twice.", "请把每个反斜杠写两遍。"),
        );
        hits.push(
            hit.evidence(format!("{value:?}"))
                .subject(value)
                .server(setup.with_value(value, &restored)),
        );
    }
    Some(hits)
}

fn starts_with_drive(value: &str) -> bool {
    match value.as_bytes() {
        [letter, b':', next, ..] => {
            letter.is_ascii_alphabetic() && (*next == b'\\' || next.is_ascii_control())
        }
        _ => false,
    }
}
