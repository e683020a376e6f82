//! Repairs of damaged JSON and TOML. Each step is a small edit at the error, kept only if parsing
//! then gets further.

mod edits;
mod extensions;
mod objects;
mod punctuation;

use mcplumb_clients::document::{Document, Format};
use mcplumb_clients::respell::Reading;

pub use extensions::{without_comments, without_trailing_commas};

const MAX_STEPS: usize = 300;
/// Each step parses the whole text.
const MAX_WORK_BYTES: usize = 256 << 20;

#[derive(Debug, PartialEq)]
pub struct Repaired {
    pub text: String,
    /// Whether a guess went into it.
    pub reading: Reading,
}

/// None unless the text then parses.
pub fn repair(text: &str, format: Format) -> Option<Repaired> {
    let max_steps = MAX_STEPS.min(MAX_WORK_BYTES / (8 * text.len() + 1));
    let mut repaired = Repaired { text: text.to_owned(), reading: Reading::OnlyOne };
    for _ in 0..max_steps {
        let Some(offset) = error_offset(&repaired.text, format) else { return Some(repaired) };
        let next = step(&repaired.text, repaired.text.floor_char_boundary(offset), format)?;
        repaired = Repaired { text: next.text, reading: repaired.reading.max(next.reading) };
    }
    None
}

fn error_offset(text: &str, format: Format) -> Option<usize> {
    Document::new(text.to_owned(), format).error().map(|error| error.offset)
}

fn step(text: &str, offset: usize, format: Format) -> Option<Repaired> {
    for edit in edits::candidates(text, offset, format) {
        let edited = edit.applied_to(text);
        if gets_further(text, offset, &edited, format) {
            return Some(Repaired { text: edited, reading: edit.reading });
        }
    }
    match format {
        Format::Toml => None,
        Format::Json => objects::merged(text, offset).or_else(|| objects::closed(text)),
    }
}

/// `offset` is where `text` stops parsing.
fn gets_further(text: &str, offset: usize, edited: &str, format: Format) -> bool {
    // TOML's errors do not come in the order of the text.
    if format == Format::Toml {
        return edited != text;
    }
    match error_offset(edited, format) {
        // Measured from the end, which an edit does not move.
        Some(next) => edited.len() - next < text.len() - offset,
        None => true,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn damage_from_editors_shells_and_web_pages_is_mended_to_what_was_meant() {
        let meant = json!({ "a": { "b": ["D:\\new\\work", "“你”，好"], "c": 1 } });
        for (damaged, certain) in [
            (r#"{"a": {"b": ["D:\new\work", "“你”，好"], "c": 1}}"#, true),
            (
                "{“a”： {\"b\": [\"D:\\\\new\\\\work\"， \"“你”，好\"],\n\u{3000}'c':\u{200B} 1｝}",
                true,
            ),
            (
                "```json\n{\"a\": {\"b\": [\"D:\\\\new\\\\work\" \"“你”，好\"]\n\"c\": 1}}\n```\n",
                true,
            ),
            (r#"{"a": {"b": ["D:\\new\\work",, "“你”，好"], "c": 1}}"#, true),
            ("{\"a\": {\"c\": 1}}\n{\"a\": {\"b\": [\"D:\\\\new\\\\work\", \"“你”，好\"]}}", true),
            (r#"{"a": {"b": ["D:\\new\\work", "“你”，好"], "c": 1}"#, false),
            (r#""a": {"b": ["D:\\new\\work", "“你”，好"], "c": 1}"#, false),
        ] {
            let Repaired { text: mended, reading } =
                repair(damaged, Format::Json).unwrap_or_else(|| panic!("{damaged}"));
            assert_eq!(
                (Document::new(mended, Format::Json).get(&[]), reading == Reading::OnlyOne),
                (Some(meant.clone()), certain),
                "{damaged}"
            );
        }
        let Repaired { text: mended, .. } =
            repair("[a]\nb = [\"D:\\new\\work\"， \"“你”，好\"] # “x”\nc ＝ 1\n", Format::Toml)
                .unwrap();
        assert!(mended.contains("# “x”"));
        assert_eq!(Document::new(mended, Format::Toml).get(&[]), Some(meant));
    }

    #[test]
    fn backslashes_outside_a_drive_path_are_a_guess_if_some_could_be_escapes() {
        for (damaged, meant, reading) in [
            (r#"["\d+"]"#, r"\d+", Reading::OnlyOne),
            (r#"["\d+\n"]"#, r"\d+\n", Reading::Guessed),
            (r#"["\\host\share"]"#, r"\\host\share", Reading::Guessed),
        ] {
            let Repaired { text: mended, reading: found } = repair(damaged, Format::Json).unwrap();
            assert_eq!(
                (Document::new(mended, Format::Json).get(&[]), found),
                (Some(json!([meant])), reading)
            );
        }
    }

    #[test]
    fn text_with_more_than_one_reading_is_never_mended_with_certainty() {
        let json = [
            r#"["Line one\nLine two: files in C:\work"]"#,
            r#"["D:\work\u6587\u6863"]"#,
            r#"["C:\db\x.db;Password=a\\b"]"#,
            r#"["C:\work\/sub"]"#,
            r#"["it\'s"]"#,
            r#"["--name=""My App"""]"#,
            r#"['a","b']"#,
            r"['a\'b']",
            r"[“C:\new”]",
            "[“他说“，”好”]",
            "[\"one\n二，C:\\work\"]",
            r#"{"m": {"s": 1}} {"m": {"t": {"K": "s", "K": "a"}}}"#,
            r#"{"m": {"s": {"command": "a"}}} {"m": {"s": {"url": "b"}}}"#,
            "```json my key\n{}\n```\n",
        ];
        let toml = [
            r"a = [‘C:\new\table’]",
            r#"a = "one\ntwo C:\work""#,
            "a = \"\"\"\n好，C:\\work！\n\"\"\"",
        ];
        for (format, texts) in [(Format::Json, &json[..]), (Format::Toml, &toml)] {
            for damaged in texts {
                assert!(
                    !matches!(
                        repair(damaged, format),
                        Some(Repaired { reading: Reading::OnlyOne, .. })
                    ),
                    "{damaged}"
                );
            }
        }
    }

    #[test]
    fn even_a_guess_leaves_what_is_inside_a_string() {
        for (format, damaged, meant) in [
            (Format::Json, r#"{"a": 'x","y'}"#, r#"x","y"#),
            (Format::Json, r#"{"a": 'x\'y'}"#, "x'y"),
            (Format::Toml, r"a = ‘C:\new\table’", r"C:\new\table"),
            (Format::Toml, "a = \"\"\"\n好，C:\\work！\"\"\"", r"好，C:\work！"),
        ] {
            let Repaired { text: mended, .. } = repair(damaged, format).unwrap();
            assert_eq!(Document::new(mended, format).get(&[]), Some(json!({ "a": meant })));
        }
    }

    #[test]
    fn a_pasted_object_keeps_its_digits() {
        let Repaired { text: mended, reading } =
            repair(r#"{"m": {"s": 1}} {"m": {"t": [1.10, 1e3]}}"#, Format::Json).unwrap();
        assert_eq!(
            (mended.trim(), reading),
            (r#"{"m": {"s": 1, "t": [1.10, 1e3]}}"#, Reading::OnlyOne)
        );
    }

    #[test]
    fn what_cannot_be_told_is_left_alone() {
        for damaged in [r#"{"a": 1} {"a": 2}"#, r#"{"a": }"#, "not json at all"] {
            assert_eq!(repair(damaged, Format::Json), None, "{damaged}");
        }
    }
}
