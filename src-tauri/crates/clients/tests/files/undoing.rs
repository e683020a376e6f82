use serde_json::json;

use super::*;

#[test]
fn undo_restores_the_exact_bytes_or_the_absence_of_the_file() {
    let original = "\u{FEFF}# top\r\n[mcp_servers.a] # a\r\ncommand = 'x'\r\n# inside\r\n[mcp_servers.a.env]\r\nK = 'v'";
    let home = Home::new().with(CODEX, original);
    let removal = home.change("codex/a", Draft::remove_entry);
    let undone = home.undo(&removal).unwrap();
    assert_eq!(home.read(CODEX), original);
    home.undo(&undone).unwrap();
    assert!(home.catalog().entries().is_empty());

    home.undo(&home.add("cline", "s", &command("x")).unwrap()).unwrap();
    assert!(!home.path(CLINE).exists());
}

#[test]
fn after_later_work_undo_takes_back_only_its_own_edit() {
    let original = "model = 'first and a rather long name to keep some distance'\n\n[mcp_servers.a]\n# why\ncommand = 'x'\n";
    let home = Home::new().with(CODEX, original);
    let removal = home.change("codex/a", Draft::remove_entry);
    home.write(CODEX, format!("# later\n{}", home.read(CODEX)));
    home.undo(&removal).unwrap();
    assert_eq!(home.read(CODEX), format!("# later\n{original}"));

    let first = home.add("cline", "first", &command("x")).unwrap();
    home.add("cline", "second", &command("y")).unwrap();
    home.write(CLINE, home.json(CLINE).to_string());
    home.undo(&first).unwrap();
    assert_eq!(home.json(CLINE), json!({ "mcpServers": { "second": { "command": "y" } } }));
}

#[test]
fn undo_refuses_to_discard_a_later_edit_of_the_same_value() {
    let home = Home::new();
    let added = home.add("cline", "s", &command("x")).unwrap();
    let edited = home.change("cline/s", |draft, entry| draft.update(entry, "s", &command("y")));
    home.write(CLINE, home.read(CLINE).replace("\"y\"", "\"z\""));
    assert_eq!([refusal(home.undo(&edited)), refusal(home.undo(&added))], [Code::UndoConflict; 2]);
    assert_eq!(local(&home.entry("cline/s").server).command, "z");
}

#[test]
fn undo_keeps_a_renewed_token_and_brings_back_no_old_one() {
    let home = Home::new().with(
        CLINE,
        r#"{"mcpServers": {"s": {"type": "sse", "url": "http://h", "oauth": {"tokens": "old"}}}}"#,
    );
    let off = home.change("cline/s", |draft, entry| draft.set_enabled(entry, false));
    home.write(CLINE, home.read(CLINE).replace("old", "renewed"));
    home.undo(&off).unwrap();
    assert_eq!(
        home.json(CLINE)["mcpServers"]["s"],
        json!({ "type": "sse", "url": "http://h", "oauth": { "tokens": "renewed" } })
    );

    let removal = home.change("cline/s", Draft::remove_entry);
    home.add("cline", "other", &command("x")).unwrap();
    assert!(notes(&home.undo(&removal).unwrap()).contains("old login"));
    assert_eq!(home.json(CLINE)["mcpServers"]["s"], json!({ "type": "sse", "url": "http://h" }));
}

#[test]
fn a_repair_of_a_broken_file_can_be_undone() {
    let home = Home::new().with(CLINE, "\u{FEFF}{\"mcpServers\": {");
    let catalog = home.catalog();
    let source = catalog.source("cline").unwrap();
    let repair = home
        .apply(|draft| {
            draft
                .replace_file(
                    source,
                    "{\"mcpServers\": {}}",
                    catalog.file_text(source)?.fingerprint.as_deref(),
                )
                .and(draft.save_as_plain_utf8(source))
        })
        .unwrap();
    assert_eq!(home.read(CLINE), "{\"mcpServers\": {}}");
    home.undo(&repair).unwrap();
    assert_eq!(home.read(CLINE), "\u{FEFF}{\"mcpServers\": {");
}

#[test]
fn a_server_that_the_client_dropped_can_be_brought_back() {
    let home = Home::new();
    let added = home.add("claude-desktop", "s", &command("x")).unwrap();
    assert!(home.catalog().dropped(&added.record).is_empty());
    home.write(DESKTOP, r#"{"preferences": {}}"#);
    assert_eq!(home.catalog().dropped(&added.record), ["s"]);
    home.apply(|draft| draft.bring_back(&added.record)).unwrap();
    assert_eq!(
        home.json(DESKTOP),
        json!({ "preferences": {}, "mcpServers": { "s": { "command": "x" } } })
    );
}

#[test]
fn a_change_that_a_crash_cut_in_half_is_rolled_back() {
    let home = Home::new().with(CLINE, "{}").with(CLAUDE, "{}");
    let catalog = home.catalog();
    let both = home
        .apply(|draft| {
            ["cline", "claude-code"]
                .iter()
                .try_for_each(|client| draft.add(catalog.source(client)?, "s", &command("x")))
        })
        .unwrap();
    let settle = |whole| {
        home.apply(|draft| draft.settle(&both.record).map(|found| assert_eq!(found, whole)))
            .unwrap()
    };
    assert!(settle(true).is_empty());
    home.write(CLAUDE, "{}");
    settle(false);
    assert_eq!(home.read(CLINE), "{}");
}

#[test]
fn no_old_token_comes_back_with_a_server_that_is_named_like_the_logins_key() {
    let entry = json!({ "type": "sse", "url": "http://h", "oauth": { "tokens": "old" } });
    let home = Home::new().with(CLINE, json!({ "mcpServers": { "oauth": entry } }).to_string());
    let removal = home.change("cline/oauth", Draft::remove_entry);
    home.add("cline", "other", &command("x")).unwrap();
    home.undo(&removal).unwrap();
    assert_eq!(home.entry("cline/oauth").value, json!({ "type": "sse", "url": "http://h" }));
}

const COMMENTED_JSON: &str = r#"{
  "mcpServers": {
    // about a
    "a": {
      "command": "x" // inside a
    },
    "b": { "command": "x", /* inside b */ "args": [] }, // beside b
    // about c
    // and more
    "c": { "command": "x" },
    "d": {
      // inside d
      "command": "x"
    }
  }
}
"#;

const COMMENTED_TOML: &str = r#"model = "m"

# about a
[mcp_servers.a]
command = "x" # inside a

[mcp_servers.b] # beside b
command = "x"
args = [
  "1", # inside b
]

# about c
[mcp_servers.c]
command = "x"

[mcp_servers.c.env]
# inside c
K = "v"

[mcp_servers.d]
# inside d
command = "x"
"#;

/// Every order of the four names.
fn orders() -> Vec<Vec<&'static str>> {
    let mut orders = vec![Vec::new()];
    for name in ["a", "b", "c", "d"] {
        let with_name = |order: Vec<&'static str>| {
            (0..=order.len()).map(move |at| [&order[..at], &[name], &order[at..]].concat())
        };
        orders = orders.into_iter().flat_map(with_name).collect();
    }
    orders
}

/// Apart from order, commas and blanks.
fn words_of(text: &str) -> Vec<&str> {
    let mut words: Vec<_> =
        text.split([' ', ',', '\r', '\n']).filter(|it| !it.is_empty()).collect();
    words.sort();
    words
}

#[test]
fn removals_that_are_undone_in_any_order_keep_every_comment_and_a_valid_file() {
    let orders = orders();
    for (client, file, text) in [("cline", CLINE, COMMENTED_JSON), ("codex", CODEX, COMMENTED_TOML)]
    {
        for (index, removing) in orders.iter().enumerate() {
            let original = if index % 2 == 0 { text.into() } else { text.replace('\n', "\r\n") };
            let home = Home::new().with(file, &original);
            let codes = home.codes();
            let remove =
                |name| (name, home.change(&format!("{client}/{name}"), Draft::remove_entry));
            let changes: Vec<_> = removing.iter().map(remove).collect();
            for name in &orders[index * 7 % orders.len()] {
                let (_, change) = changes.iter().find(|(removed, _)| *removed == name).unwrap();
                home.undo(change).unwrap();
                assert!(
                    home.codes().iter().all(|code| codes.contains(code)),
                    "{}",
                    home.read(file)
                );
            }
            assert_eq!(words_of(&home.read(file)), words_of(&original), "{removing:?}");
        }
    }
}

#[test]
fn an_entry_goes_back_to_its_own_comments_after_its_neighbours_have_changed() {
    for (client, file, text) in [("cline", CLINE, COMMENTED_JSON), ("codex", CODEX, COMMENTED_TOML)]
    {
        for [first, second] in [["a", "b"], ["b", "c"], ["c", "d"], ["b", "a"]] {
            let home = Home::new().with(file, text);
            let remove = |name| home.change(&format!("{client}/{name}"), Draft::remove_entry);
            for change in [remove(first), remove(second)] {
                home.undo(&change).unwrap();
            }
            assert_eq!(home.read(file), text, "{first} and then {second}");
        }
    }
}

#[test]
fn an_entry_that_was_set_aside_returns_to_its_own_comments() {
    for name in ["a", "b", "c", "d"] {
        let home = Home::new().with(CLAUDE, COMMENTED_JSON);
        for enabled in [false, true] {
            let address = format!("claude-code/{name}");
            home.change(&address, |draft, entry| draft.set_enabled(entry, enabled));
        }
        assert_eq!(home.read(CLAUDE), COMMENTED_JSON);
    }
}
