use super::*;

pub const RULE: Rule = Rule {
    code: "control-character",
    layer: Layer::Entry,
    about: "A Windows path with single backslashes parsed, but `\\n` or `\\t` in it became control characters.",
    check,
};

fn check(case: &Case) -> Option<Vec<Hit>> {
    let escapes = [('\n', "\\n"), ('\t', "\\t"), ('\r', "\\r"), ('\u{8}', "\\b"), ('\u{c}', "\\f")];
    let is_path = |value: &str| value.get(1..2) == Some(":") && value.starts_with(char::is_alphabetic);
    let restored =
        |value: &str| escapes.iter().fold(value.to_owned(), |path, (control, written)| path.replace(*control, written));
    let (server, value) = case.local()?.rewritten(|value| is_path(value).then(|| restored(value)))?;
    let message = text!(
        "A path holds control characters: its backslashes were read as escapes.",
        "路径中含有控制字符：其中的反斜杠被当成了转义。"
    );
    Hit::new(Weight::Cause, message, text!("Write each backslash twice.", "请把每个反斜杠写两遍。"))
        .evidence(format!("{value:?}"))
        .server(server, true)
        .only()
}
