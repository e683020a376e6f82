//! Every change is journalled before it is written, and can be taken back.

use std::fs;

use serde_json::{Value, json};

use crate::database::Database;
use crate::process::{Process, wait_until};
use crate::scratch::{CLAUDE, CLINE, CODEX, CURSOR, Scratch, json_of};

tests![
    undo_restores_json_with_a_bom_crlf_and_comments,
    undo_restores_toml_with_a_bom_crlf_and_comments,
    undo_restores_utf_16,
    undo_removes_a_file_that_the_change_made,
    undo_after_an_outside_edit_takes_back_only_its_own_edit,
    undo_refuses_to_lose_a_later_edit_of_the_same_value,
    a_change_is_undone_only_once,
    a_change_that_cannot_be_journalled_is_not_made,
    a_change_killed_before_any_file_was_replaced_leaves_nothing,
    a_change_killed_between_two_files_is_rolled_back_by_history,
    a_change_killed_between_two_files_is_rolled_back_by_the_next_change,
    a_change_killed_after_its_last_file_stands_and_can_be_undone,
    an_edit_made_while_a_change_waits_for_its_client_is_kept,
    parallel_writers_lose_nothing,
];

const USER_DATABASE: &str = "data/user.sqlite";
const STAGED_CURSOR: &str = ".cursor/mcp.json.mcplumb-new";
const CLAUDE_LOCK: &str = ".claude.json.lock";
const EMPTY: &str = "{ }";

const ODD_JSON: &str = "\u{feff}{\r\n\t// 我的\r\n\t\"mcpServers\": {\r\n\t\t\"s\" : \
    { \"command\": \"x\", /* why */ \"args\": [ \"a\", ], },\r\n\t},\r\n\t\"n\": 1.50\r\n}";

fn undo_restores_json_with_a_bom_crlf_and_comments() {
    assert_each_undo_is_exact("cursor", CURSOR, ODD_JSON.as_bytes());
}

fn undo_restores_toml_with_a_bom_crlf_and_comments() {
    let toml = "\u{feff}# 我的\r\nmodel = 'm'   # best\r\n\r\n[mcp_servers.s] # why\r\n\
        command='x'\r\nargs = [ \"a\", ]";
    assert_each_undo_is_exact("codex", CODEX, toml.as_bytes());
}

fn undo_restores_utf_16() {
    let bytes: Vec<u8> = ODD_JSON.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_each_undo_is_exact("cursor", CURSOR, &bytes);
}

/// Makes several changes to a file that has the server `s`, and takes them back one by one.
fn assert_each_undo_is_exact(client: &str, file: &str, original: &[u8]) {
    let scratch = Scratch::new();
    scratch.write(file, original);
    let bytes = || fs::read(scratch.path(file)).unwrap();
    let mut steps = Vec::new();
    for change in [
        format!("add other --client {client} -- y"),
        format!("edit {client}/s --env A=1"),
        format!("remove {client}/s"),
    ] {
        let before = bytes();
        scratch.ok(&change);
        assert_ne!(bytes(), before, "{change}");
        steps.push((change, before));
    }
    for (change, before) in steps.into_iter().rev() {
        scratch.ok("undo");
        assert_eq!(bytes(), before, "{change}");
    }
}

fn undo_removes_a_file_that_the_change_made() {
    let scratch = Scratch::new();
    scratch.ok("add s --client cursor -- x");
    assert_eq!(scratch.files(".cursor"), [CURSOR]);
    scratch.ok("undo");
    assert!(!scratch.path(CURSOR).exists());
}

fn undo_after_an_outside_edit_takes_back_only_its_own_edit() {
    let scratch = Scratch::new();
    scratch.write(CURSOR, ODD_JSON);
    scratch.ok("add other --client cursor -- y");
    let outside_edit = |text: &str| text.replace("1.50", "2.50 // changed by hand");
    scratch.write(CURSOR, outside_edit(&scratch.read(CURSOR)));
    scratch.ok("undo");
    assert_eq!(scratch.read(CURSOR), outside_edit(ODD_JSON));
}

fn undo_refuses_to_lose_a_later_edit_of_the_same_value() {
    let scratch = Scratch::new();
    scratch.write(CURSOR, ODD_JSON);
    scratch.ok("edit cursor/s -- ours");
    let edited = scratch.read(CURSOR).replace("ours", "theirs");
    scratch.write(CURSOR, &edited);

    let error = scratch.error("undo");
    assert_eq!(error["code"], "undo-conflict");
    assert!(error["message"].as_str().unwrap().contains("mcpServers.s.command"), "{error}");
    assert_eq!(scratch.read(CURSOR), edited);
    let history = scratch.history();
    assert_eq!(history.len(), 1);
    assert_eq!(history[0]["undone"], false);
}

fn a_change_is_undone_only_once() {
    let scratch = Scratch::new();
    let id = &scratch.ok("add s --client cursor -- x")["id"];
    scratch.ok(&format!("undo {id}"));
    scratch.ok("add s --client cursor -- x");
    assert_eq!(scratch.error(&format!("undo {id}"))["code"], "already-undone");
    assert_eq!(servers(&scratch, CURSOR), ["s"]);
}

fn a_change_that_cannot_be_journalled_is_not_made() {
    let scratch = Scratch::new();
    scratch.ok("add first --client cursor -- x");
    // All else still works, so the change gets as far as the journal.
    let mut database = Database::open(&scratch.path(USER_DATABASE));
    database.execute(
        "CREATE TRIGGER refuse BEFORE INSERT ON changes BEGIN SELECT RAISE(ABORT, 'no'); END",
    );
    database.close();
    assert_eq!(scratch.error("add second --client cursor -- x")["code"], "database");
    assert_eq!(servers(&scratch, CURSOR), ["first"]);
}

fn a_change_killed_before_any_file_was_replaced_leaves_nothing() {
    let scratch = killed_while_staging();
    assert!(scratch.history().is_empty());
    assert_as_before_the_copy(&scratch);
}

fn a_change_killed_between_two_files_is_rolled_back_by_history() {
    let scratch = killed_between_two_files();
    assert!(scratch.history().is_empty());
    assert_as_before_the_copy(&scratch);
}

fn a_change_killed_between_two_files_is_rolled_back_by_the_next_change() {
    let scratch = killed_between_two_files();
    scratch.ok("add next --client cline -- x");
    assert_as_before_the_copy(&scratch);
    assert_eq!(scratch.history().len(), 1);
}

fn a_change_killed_after_its_last_file_stands_and_can_be_undone() {
    let scratch = before_the_copy();
    scratch.ok(COPY);
    // Closing the journal's row is all that was left to do.
    let mut database = Database::open(&scratch.path(USER_DATABASE));
    assert_eq!(database.execute("UPDATE changes SET pending = 1"), 1);
    database.close();

    assert_eq!(scratch.history().len(), 1);
    assert_eq!([servers(&scratch, CURSOR), servers(&scratch, CLAUDE)], [["s"], ["s"]]);
    scratch.ok("undo");
    assert_as_before_the_copy(&scratch);
}

/// A change to two files, which are written in this order.
const COPY: &str = "copy codex/s --to cursor,claude-code";

fn before_the_copy() -> Scratch {
    let scratch = Scratch::new();
    scratch.write(CODEX, "[mcp_servers.s]\ncommand = 'x'\n");
    scratch.write(CURSOR, EMPTY);
    scratch.write(CLAUDE, EMPTY);
    scratch
}

#[track_caller]
fn assert_as_before_the_copy(scratch: &Scratch) {
    assert_eq!([scratch.read(CURSOR), scratch.read(CLAUDE)], [EMPTY, EMPTY]);
    assert_eq!(scratch.files(".cursor"), [CURSOR]);
}

/// Holds Claude Code's own lock, so that the copy waits with Cursor's new file staged.
fn start_copy_and_hold_it_up(scratch: &Scratch) -> Process {
    let lock = scratch.path(CLAUDE_LOCK);
    fs::create_dir(&lock).unwrap();
    let copying = scratch.mcplumb(&format!("--json {COPY}"), &[]);
    wait_until("Cursor's new file is staged", || {
        // A lock that is not touched goes stale.
        fs::write(lock.join("touch"), "").unwrap();
        fs::remove_file(lock.join("touch")).unwrap();
        let staged = fs::read(scratch.path(STAGED_CURSOR));
        staged.is_ok_and(|bytes| serde_json::from_slice::<Value>(&bytes).is_ok())
    });
    copying
}

fn killed_while_staging() -> Scratch {
    let scratch = before_the_copy();
    start_copy_and_hold_it_up(&scratch).kill();
    fs::remove_dir(scratch.path(CLAUDE_LOCK)).unwrap();
    scratch
}

/// No lock holds a change up between its renames, so the first rename is made for it.
fn killed_between_two_files() -> Scratch {
    let scratch = killed_while_staging();
    fs::rename(scratch.path(STAGED_CURSOR), scratch.path(CURSOR)).unwrap();
    assert_eq!(scratch.read_json(CURSOR), json!({ "mcpServers": { "s": { "command": "x" } } }));
    scratch
}

fn an_edit_made_while_a_change_waits_for_its_client_is_kept() {
    let scratch = before_the_copy();
    let copying = start_copy_and_hold_it_up(&scratch);
    scratch.write(CLAUDE, r#"{"mcpServers": {"theirs": {"command": "y"}}}"#);
    fs::remove_dir(scratch.path(CLAUDE_LOCK)).unwrap();
    assert_eq!(json_of(&copying.finish(), 0)["applied"], true);
    assert_eq!(servers(&scratch, CLAUDE), ["s", "theirs"]);
    assert_eq!(scratch.history().len(), 1);
}

fn parallel_writers_lose_nothing() {
    let scratch = Scratch::new();
    let names = ["a", "b", "c", "d"];
    // Cursor takes no lock of its own, and the other two each have their own kind.
    let clients = [("cursor", CURSOR), ("cline", CLINE), ("claude-code", CLAUDE)];
    let mut writers = Vec::new();
    for (client, _) in clients {
        for name in names {
            let add = format!("--json add {name} --client {client} -- x");
            writers.push(scratch.mcplumb(&add, &[]));
        }
    }
    for writer in writers {
        assert_eq!(json_of(&writer.finish(), 0)["applied"], true);
    }
    for (client, file) in clients {
        assert_eq!(servers(&scratch, file), names, "{client}");
    }
    assert_eq!(scratch.history().len(), clients.len() * names.len());
}

/// The names in a JSON file, sorted.
fn servers(scratch: &Scratch, file: &str) -> Vec<String> {
    let table = &scratch.read_json(file)["mcpServers"];
    let mut names: Vec<String> = table.as_object().unwrap().keys().cloned().collect();
    names.sort();
    names
}
