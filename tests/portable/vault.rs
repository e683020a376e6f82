//! Model keys and the sealing key, kept in files. No test here may reach the system keychain.

use std::fs;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::scratch::{CLINE, CODEX, DATA, Scratch, json_of};

tests![
    a_model_key_comes_back_as_it_was_entered,
    a_model_key_is_in_its_own_file_and_nowhere_else,
    a_replaced_or_removed_model_key_is_deleted,
    a_lost_model_key_is_named_and_can_be_entered_again,
    history_holds_no_secret_in_the_clear_and_gives_it_back,
    a_lost_sealing_key_is_named_and_destroys_nothing,
    a_wrong_sealing_key_is_named_and_destroys_nothing,
    a_damaged_sealing_key_is_named_and_destroys_nothing,
    // On Windows the files take the folder's permissions.
    #[cfg(unix)]
    the_data_folder_is_for_its_owner_alone,
];

const SECRETS: &str = "data/secrets";
/// Masking does not know this by its shape.
const KEY: &str = "fake-7f3k2m9q1x";
const OTHER_KEY: &str = "fake-8h4w6c2v0z";

fn a_model_key_comes_back_as_it_was_entered() {
    let scratch = Scratch::new();
    save_profile(&scratch, "a", KEY);
    save_profile(&scratch, "b", OTHER_KEY);
    assert_eq!(scratch.ok("profile list")["profiles"][0]["key_store"], "file");
    for (profile, key) in [("a", KEY), ("b", OTHER_KEY)] {
        scratch.ok(&format!("profile use {profile} --client codex"));
        assert!(scratch.read(CODEX).contains(&format!("\"{key}\"")), "{}", scratch.read(CODEX));
    }
}

fn a_model_key_is_in_its_own_file_and_nowhere_else() {
    let scratch = Scratch::new();
    save_profile(&scratch, "a", KEY);
    let key_file = only_secret(&scratch);
    scratch.ok("profile use a --client codex,claude-code,cline");
    assert_eq!(files_holding(&scratch, KEY), [key_file]);
}

fn a_replaced_or_removed_model_key_is_deleted() {
    let scratch = Scratch::new();
    save_profile(&scratch, "a", KEY);
    save_profile(&scratch, "a --replace", OTHER_KEY);
    assert_eq!(scratch.read(&only_secret(&scratch)), OTHER_KEY);
    scratch.ok("profile remove a");
    assert_eq!(scratch.files(SECRETS), Vec::<String>::new());
}

fn a_lost_model_key_is_named_and_can_be_entered_again() {
    let scratch = Scratch::new();
    scratch.write(CODEX, "model = 'mine'\n");
    save_profile(&scratch, "a", KEY);
    let key_file = only_secret(&scratch);
    fs::remove_file(scratch.path(&key_file)).unwrap();

    let error = scratch.error("profile use a --client codex");
    assert_eq!(error["code"], "io");
    assert!(error["message"].as_str().unwrap().contains(&scratch.arg(&key_file)), "{error}");
    assert_eq!(scratch.read(CODEX), "model = 'mine'\n");

    save_profile(&scratch, "a --replace", OTHER_KEY);
    scratch.ok("profile use a --client codex");
    assert!(scratch.read(CODEX).contains(OTHER_KEY));
}

fn history_holds_no_secret_in_the_clear_and_gives_it_back() {
    let scratch = with_a_secret_that_only_history_has();
    assert_eq!(files_holding(&scratch, KEY), Vec::<String>::new());
    scratch.ok("undo");
    assert_eq!(scratch.read(CLINE), file_with_a_secret());
}

fn a_lost_sealing_key_is_named_and_destroys_nothing() {
    assert_survives_without_the_sealing_key(None, "io");
}

fn a_wrong_sealing_key_is_named_and_destroys_nothing() {
    assert_survives_without_the_sealing_key(Some(&BASE64_STANDARD.encode([7; 32])), "keychain");
}

fn a_damaged_sealing_key_is_named_and_destroys_nothing() {
    assert_survives_without_the_sealing_key(Some("not a key"), "keychain");
}

/// Puts `replacement` in the key's file, or deletes the file. An undo must then fail with `code`,
/// other work must go on, and the same undo must succeed once the key is back.
fn assert_survives_without_the_sealing_key(replacement: Option<&str>, code: &str) {
    let scratch = with_a_secret_that_only_history_has();
    let key_file = only_secret(&scratch);
    let sealing_key = scratch.read(&key_file);
    save_profile(&scratch, "a", OTHER_KEY);
    match replacement {
        Some(replacement) => scratch.write(&key_file, replacement),
        None => fs::remove_file(scratch.path(&key_file)).unwrap(),
    }

    let before = scratch.read(CLINE);
    let error = scratch.error("undo 1");
    assert_eq!(error["code"], code);
    assert!(error["fix"].as_str().unwrap().contains("backup"), "{error}");
    assert_eq!(scratch.read(CLINE), before);
    assert_eq!(scratch.history().len(), 1);

    scratch.ok("add later --client cursor -- x");
    scratch.ok("undo");
    assert_eq!(files_holding(&scratch, OTHER_KEY).len(), 1);
    assert_eq!(fs::read_to_string(scratch.path(&key_file)).ok().as_deref(), replacement);

    scratch.write(&key_file, sealing_key);
    scratch.ok("undo 1");
    assert_eq!(scratch.read(CLINE), file_with_a_secret());
}

#[cfg(unix)]
fn the_data_folder_is_for_its_owner_alone() {
    use std::os::unix::fs::PermissionsExt;

    let scratch = with_a_secret_that_only_history_has();
    save_profile(&scratch, "a", KEY);
    assert_eq!(scratch.files(SECRETS).len(), 2);
    let mut paths = scratch.files(DATA);
    paths.extend([DATA.to_owned(), SECRETS.to_owned()]);
    for path in paths {
        let mode = scratch.path(&path).metadata().unwrap().permissions().mode();
        assert_eq!(mode & 0o077, 0, "{path} has the mode {mode:o}");
    }
}

/// `args` is the profile's name, and any flags.
#[track_caller]
fn save_profile(scratch: &Scratch, args: &str, key: &str) {
    let add = format!("--json profile add {args} --base-url http://127.0.0.1:1 --model m");
    let mut adding = scratch.mcplumb(&format!("{add} --key-stdin"), &[]);
    adding.send(format!("{key}\n").as_bytes());
    json_of(&adding.finish(), 0);
}

fn file_with_a_secret() -> String {
    format!(r#"{{"mcpServers": {{"s": {{"command": "x", "env": {{"API_KEY": "{KEY}"}}}}}}}}"#)
}

fn with_a_secret_that_only_history_has() -> Scratch {
    let scratch = Scratch::new();
    scratch.write(CLINE, file_with_a_secret());
    scratch.ok("remove cline/s");
    assert!(!scratch.read(CLINE).contains(KEY));
    scratch
}

#[track_caller]
fn only_secret(scratch: &Scratch) -> String {
    let mut files = scratch.files(SECRETS);
    assert_eq!(files.len(), 1, "{files:?}");
    files.remove(0)
}

/// The files in the data folder that hold this text.
fn files_holding(scratch: &Scratch, text: &str) -> Vec<String> {
    let mut files = scratch.files(DATA);
    files.retain(|file| {
        String::from_utf8_lossy(&fs::read(scratch.path(file)).unwrap()).contains(text)
    });
    files
}
