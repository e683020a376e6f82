//! Random edits on random documents: the meaning is right, other bytes are untouched, and reverting
//! restores all.

use mcplumb_clients::document::{Document, Format, Snippet, Splice, check_size, path, same};
use mcplumb_findings::Code;
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRng};
use serde_json::{Map, Value, json};

const KEYS: [&str; 8] = ["a", "env", "my-server", "服务", "with space", "dot.ted", "q\"uote", "0"];
const STRINGS: [&str; 7] =
    ["", "npx", "C:\\Users\\小明", "// no comment", "# nor this", "a,b]}\"'", "two\nlines"];
const NUMBERS: [&str; 5] = ["1", "1.50", "1e3", "-0.0", "9007199254740993"];

struct Writer {
    rng: TestRng,
    format: Format,
    line_end: &'static str,
    comments: usize,
}

impl Writer {
    fn below(&mut self, bound: usize) -> usize {
        self.rng.next_u32() as usize % bound
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    fn keys(&mut self) -> Vec<&'static str> {
        let start = self.below(KEYS.len());
        KEYS.iter().cycle().skip(start).take(self.below(4)).copied().collect()
    }

    fn comment(&mut self) -> String {
        self.comments += 1;
        format!(
            "{} 注释{}, x ",
            if self.format == Format::Json { "//" } else { "#" },
            self.comments
        )
    }

    fn gap(&mut self, breaks: bool) -> String {
        match self.below(8) {
            0 if breaks => format!(" {}{}\t", self.comment(), self.line_end),
            1 if self.format == Format::Json => format!("/* {} */", self.comment()),
            2..=4 if breaks => format!("{}    ", self.line_end),
            5 => String::new(),
            _ => " ".into(),
        }
    }

    fn key(&mut self, key: &str) -> String {
        let is_bare = self.format == Format::Toml
            && key.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '-');
        if is_bare && self.below(3) > 0 { key.into() } else { json!(key).to_string() }
    }

    fn value(&mut self, depth: usize) -> String {
        match self.below(if depth > 3 { 3 } else { 6 }) {
            0 => json!(self.pick(&STRINGS)).to_string(),
            1 => self.pick(&NUMBERS).into(),
            2 => "true".into(),
            3 => {
                let items = (0..self.below(4)).map(|_| self.value(depth + 1)).collect();
                format!("[{}]", self.list(items, true))
            }
            _ => self.object(depth),
        }
    }

    fn object(&mut self, depth: usize) -> String {
        let is_json = self.format == Format::Json;
        let member = |key| {
            let dotted = if !is_json && self.below(4) == 0 { ".inner" } else { "" };
            format!(
                "{}{dotted}{}{}",
                self.key(key),
                if is_json { ": " } else { " = " },
                self.value(depth + 1)
            )
        };
        let members = KEYS[..depth % 2 + 2].iter().copied().map(member).collect::<Vec<_>>();
        let members = members.into_iter().filter(|_| self.below(4) > 0).collect();
        format!("{{{}}}", self.list(members, is_json))
    }

    fn list(&mut self, items: Vec<String>, breaks: bool) -> String {
        let mut text = self.gap(breaks);
        for (index, item) in items.iter().enumerate() {
            let comma = index + 1 < items.len() || (breaks && self.below(4) == 0);
            let before_comma = if self.below(6) == 0 { self.gap(breaks) } else { String::new() };
            text += &format!(
                "{item}{before_comma}{}{}",
                if comma { "," } else { "" },
                self.gap(breaks)
            );
        }
        text
    }

    fn table(&mut self, header: &str, depth: usize, lines: &mut Vec<String>) {
        let (mut sections, mut pairs) = (Vec::new(), Vec::new());
        for key in self.keys() {
            let key = self.key(key);
            match self.below(5) {
                0 | 1 if depth < 3 => {
                    sections.push(if header.is_empty() { key } else { format!("{header}.{key}") })
                }
                2 => {
                    pairs.extend([format!("{key}.x = {}", self.value(3)), format!("{key} . y = 2")])
                }
                _ => pairs.push(format!("{key} = {}", self.value(2))),
            }
        }
        if !header.is_empty() && (!pairs.is_empty() || self.below(2) == 0) {
            pairs.insert(0, format!("[{header}]"));
        }
        for line in pairs {
            let (above, beside) = (self.comment(), self.comment());
            lines.extend(
                [String::new(), above]
                    .into_iter()
                    .filter(|_| self.below(4) == 0)
                    .collect::<Vec<_>>(),
            );
            lines.push(if self.below(4) == 0 { format!("  {line} {beside}") } else { line });
        }
        sections.iter().for_each(|section| self.table(section, depth + 1, lines));
    }

    fn document(&mut self) -> String {
        if self.format == Format::Json {
            return format!("{}{}{}", self.gap(true), self.object(0), self.gap(true));
        }
        let mut lines = Vec::new();
        self.table("", 0, &mut lines);
        lines.join(self.line_end) + self.pick(&["", self.line_end])
    }

    fn new_value(&mut self) -> Value {
        let text = self.value(2);
        let text = if self.format == Format::Json {
            format!("{{\"v\": {text}}}")
        } else {
            format!("v = {text}")
        };
        Document::new(text, self.format).get(&path(["v"])).unwrap()
    }

    /// A key of some object, there or not.
    fn place(&mut self, mut value: &Value) -> Vec<String> {
        let mut path = Vec::new();
        loop {
            let keys: Vec<_> = value.as_object().unwrap().keys().map(String::as_str).collect();
            let key = if keys.is_empty() || self.below(4) == 0 {
                self.pick(&KEYS)
            } else {
                self.pick(&keys)
            };
            path.push(key.to_owned());
            value = &value[key];
            if !value.is_object() || self.below(3) == 0 {
                return path;
            }
        }
    }
}

fn parent<'v>(value: &'v mut Value, path: &[String]) -> &'v mut Map<String, Value> {
    path[..path.len() - 1].iter().fold(value, |value, key| &mut value[key]).as_object_mut().unwrap()
}

/// A TOML table that is only implied goes with its last key.
fn without_empty_parents(mut value: Value, path: &[String]) -> Value {
    for depth in (1..path.len()).rev() {
        let table = path[..depth - 1]
            .iter()
            .try_fold(&mut value, |value, key| value.get_mut(key))
            .and_then(Value::as_object_mut);
        table.into_iter().for_each(|table| {
            table.retain(|key, member| *key != path[depth - 1] || *member != json!({}))
        });
    }
    value
}

fn is_subsequence(short: &str, long: &str) -> bool {
    let mut long = long.chars();
    short.chars().all(|letter| long.any(|other| other == letter))
}

fn run(format: Format, rng: TestRng) {
    let mut writer = Writer { rng, format, line_end: "\n", comments: 0 };
    writer.line_end = writer.pick(&["\n", "\r\n"]);
    let original = writer.document();
    let mut document = Document::new(original.clone(), format);
    assert!(document.error().is_none(), "the generator wrote\n{original}");

    let mut removed = Vec::new();
    for _ in 0..5 {
        let before = document.text().to_owned();
        let mut expected = document.get(&[]).unwrap();
        let path = writer.place(&expected);
        let name = &path[path.len() - 1];
        let existed = document.get(&path);
        let operation = writer.below(4);
        let outcome = match operation {
            0 => {
                parent(&mut expected, &path).remove(name);
                let snippets = document.snippets(&path);
                removed.extend(existed.clone().map(|value| (path.clone(), value, snippets)));
                document.remove(&path)
            }
            1 if existed.is_some() && !parent(&mut expected, &path).contains_key("新 name") => {
                let moved = parent(&mut expected, &path).remove(name).unwrap();
                parent(&mut expected, &path).insert("新 name".into(), moved);
                document.rename(&path, "新 name")
            }
            _ => {
                let value = writer.new_value();
                parent(&mut expected, &path).insert(name.clone(), value.clone());
                document.set(&path, &value)
            }
        };
        let after = document.text();
        let story =
            format!("operation {operation} at {path:?} turned\n{before}\n-- into --\n{after}");
        assert!(outcome.is_ok(), "{story}");
        assert!(document.agrees_with_a_fresh_parse(), "{story}");
        let actual = document.get(&[]).unwrap();
        assert!(
            same(&without_empty_parents(actual, &path), &without_empty_parents(expected, &path)),
            "{story}"
        );

        let visible = |text: &str| text.replace(char::is_whitespace, "");
        match (operation, &existed) {
            (0, _) => assert!(is_subsequence(after, &before), "{story}"),
            (_, None) => assert!(is_subsequence(&visible(&before), &visible(after)), "{story}"),
            _ => {}
        }
        // Only a comment inside a table or a list can go with it.
        if !existed.is_some_and(|value| value.is_object() || value.is_array()) {
            assert_eq!(after.matches("注释").count(), before.matches("注释").count(), "{story}");
        }
        if before.contains("\r\n") {
            assert_eq!(after.matches('\n').count(), after.matches("\r\n").count(), "{story}");
        }
    }
    assert_eq!(Splice::revert(document.splices(), document.text()), Some(original));
    for (path, value, snippets) in removed {
        restore_after_later_edits(&mut document, &path, &value, &snippets);
    }
}

/// As an undo out of order does.
fn restore_after_later_edits(
    document: &mut Document,
    path: &[String],
    value: &Value,
    snippets: &[Snippet],
) {
    if document.contains(path) || document.keys(&path[..path.len() - 1]).is_none() {
        return;
    }
    let (before, had_comma) =
        (document.text().to_owned(), document.first_trailing_comma().is_some());
    let mut expected = document.get(&[]).unwrap();
    parent(&mut expected, path).insert(path[path.len() - 1].clone(), value.clone());
    let outcome = document.restore(path, value, snippets);
    let after = document.text();
    let story = format!("{snippets:?} at {path:?} turned\n{before}\n-- into --\n{after}");
    assert!(outcome.is_ok() && document.agrees_with_a_fresh_parse(), "{story}");
    assert!(same(&document.get(&[]).unwrap(), &expected), "{story}");
    let comments = |text: &str| text.matches("注释").count();
    let lifted: usize = snippets.iter().map(|snippet| comments(&snippet.text)).sum();
    assert_eq!(comments(after), comments(&before) + lifted, "{story}");
    let brings_comma = |snippet: &Snippet| {
        Document::new(snippet.text.clone(), Format::Json).first_trailing_comma().is_some()
    };
    if !had_comma && !snippets.iter().any(brings_comma) {
        assert_eq!(document.first_trailing_comma(), None, "{story}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1500, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn json_edits(rng in Just(()).prop_perturb(|(), rng| rng)) {
        run(Format::Json, rng);
    }

    #[test]
    fn toml_edits(rng in Just(()).prop_perturb(|(), rng| rng)) {
        run(Format::Toml, rng);
    }
}

fn edited(text: &str, format: Format, keys: &[&str], value: Value) -> String {
    let mut document = Document::new(text.into(), format);
    document.set(&keys.iter().map(|key| key.to_string()).collect::<Vec<_>>(), &value).unwrap();
    document.text().into()
}

#[test]
fn new_members_are_laid_out_like_their_neighbours() {
    let server = json!({ "command": "npx", "args": ["-y", "x"] });
    assert_eq!(
        edited(
            "{\r\n\t\"s\": {\r\n\t\t\"a\": 1.50 // one\r\n\t}\r\n}",
            Format::Json,
            &["s", "b"],
            server.clone()
        ),
        "{\r\n\t\"s\": {\r\n\t\t\"a\": 1.50, // one\r\n\t\t\"b\": \
         {\r\n\t\t\t\"command\": \"npx\",\r\n\t\t\t\"args\": [\"-y\", \"x\"]\r\n\t\t}\r\n\t}\r\n}"
    );
    assert_eq!(
        edited(r#"{"s":{}}"#, Format::Json, &["s", "b"], server.clone()),
        r#"{"s":{"b":{"command":"npx","args":["-y","x"]}}}"#
    );
    assert_eq!(
        edited("[s.a]\nx = 1\n# x = 2\n\n# tui\n[tui]\n", Format::Toml, &["s", "b"], server),
        "[s.a]\nx = 1\n# x = 2\n\n[s.b]\ncommand = \"npx\"\nargs = [\"-y\", \"x\"]\n\n# tui\n[tui]\n"
    );
    assert_eq!(
        edited("#:schema x\n[tui]\n", Format::Toml, &["model"], json!("C:\\m")),
        "#:schema x\nmodel = 'C:\\m'\n[tui]\n"
    );
}

#[test]
fn setting_an_entry_touches_only_what_differs() {
    let text = "{\"a\": {\"timeout\": 6e1, \"args\": [\n  \"x\", // keep\n  \"y\"\n], \"url\": \"http:\\/\\/h\"}}";
    assert_eq!(
        edited(
            text,
            Format::Json,
            &["a"],
            json!({ "url": "http://h", "args": ["x", "z"], "timeout": 60 })
        ),
        text.replace("\"y\"", "\"z\"")
    );
}

#[test]
fn nesting_past_the_limit_is_refused() {
    for (format, start) in [(Format::Json, ""), (Format::Toml, "a = ")] {
        assert!(
            Document::new(format!("{start}{}{}", "[".repeat(100_000), "]".repeat(100_000)), format)
                .error()
                .is_some()
        );
    }
}

#[test]
fn a_text_with_too_many_values_or_lines_is_refused_and_a_long_string_is_not() {
    let refusal =
        |text: String, format| check_size(&text, format).err().map(|problem| problem.code);
    assert_eq!(
        refusal(format!("[{}0]", "0,".repeat(1_000_001)), Format::Json),
        Some(Code::TooLarge)
    );
    assert_eq!(
        refusal(format!("a = [{}0]", "0,".repeat(600_000)), Format::Toml),
        Some(Code::TooLarge)
    );
    assert_eq!(
        refusal(format!("{{}}{}", "\n".repeat(2_000_001)), Format::Json),
        Some(Code::TooLarge)
    );
    assert_eq!(refusal(format!("[\"{}\"]", "0,".repeat(1_000_001)), Format::Json), None);
}
