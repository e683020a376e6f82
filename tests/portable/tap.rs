//! The tap passes everything on, records it, and never harms the server.

use std::fs::{self, File, TryLockError};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::database::Database;
use crate::fixture;
use crate::process::{Process, wait_until};
use crate::scratch::{CURSOR, DATA, Scratch, json_of};

tests![
    any_bytes_pass_unchanged_both_ways,
    any_bytes_are_stored_exactly,
    half_a_line_is_forwarded_at_once,
    stderr_is_passed_on_and_stored,
    the_exit_status_is_passed_on_and_stored,
    a_missing_command_exits_with_127,
    requests_and_their_answers_are_paired_in_the_log,
    a_recorded_entry_starts_and_goes_back_byte_for_byte,
    a_killed_tap_takes_its_server_with_it,
    a_server_that_outlives_its_input_is_stopped_once_the_client_has_gone,
    a_server_that_outlives_its_input_is_stopped_after_a_probe,
    the_server_works_with_the_database_locked,
    the_server_works_with_the_database_damaged,
    the_server_works_with_the_data_folder_unusable,
];

const TRAFFIC: &str = "data/traffic.sqlite";
const LOCK: &str = "server.lock";

fn any_bytes_pass_unchanged_both_ways() {
    let scratch = Scratch::new();
    let (request, reply) = (awkward_bytes("request"), awkward_bytes("reply"));
    let stdout = transfer(&scratch, &request, &reply);
    assert_same_bytes(&fs::read(scratch.path("received")).unwrap(), &request);
    assert_same_bytes(&stdout, &reply);
}

fn any_bytes_are_stored_exactly() {
    let scratch = Scratch::new();
    let (request, reply) = (awkward_bytes("request"), awkward_bytes("reply"));
    transfer(&scratch, &request, &reply);
    let frames = frames(&scratch, "");
    assert_same_bytes(&stored_stream(&frames, "to-server"), &request);
    assert_same_bytes(&stored_stream(&frames, "to-client"), &reply);
}

fn half_a_line_is_forwarded_at_once() {
    let scratch = Scratch::new();
    scratch.write("reply", "half a reply");
    let server = fixture::command(&["transfer", &scratch.arg("received"), &scratch.arg("reply")]);
    let mut tap = scratch.mcplumb("tap", &server);
    tap.stdout.wait_for("half a reply");
    tap.send(b"half a request");
    wait_until("the server receives half a line", || {
        fs::read(scratch.path("received")).is_ok_and(|bytes| bytes == b"half a request")
    });
    assert_eq!(tap.finish().status, Some(0));
}

fn stderr_is_passed_on_and_stored() {
    let scratch = Scratch::new();
    let stderr = "配置缺失\nsecond line\n";
    let ended = scratch.mcplumb("tap", &fixture::command(&["exit", "0", stderr])).finish();
    assert_eq!(ended.stderr, stderr);
    assert_eq!(ended.stdout, b"");
    assert_eq!(field(&frames(&scratch, "status:stderr"), "raw"), ["配置缺失", "second line"]);
}

fn the_exit_status_is_passed_on_and_stored() {
    let scratch = Scratch::new();
    for status in [0, 9, 255] {
        let server = fixture::command(&["exit", &status.to_string(), ""]);
        assert_eq!(scratch.mcplumb("tap", &server).finish().status, Some(status));
    }
    let mut exits = frames(&scratch, "");
    exits.retain(|frame| frame["kind"] == "exit");
    assert_eq!(field(&exits, "raw"), ["exit status 0", "exit status 9", "exit status 255"]);
}

fn a_missing_command_exits_with_127() {
    let scratch = Scratch::new();
    let ended = scratch.mcplumb("tap", &[scratch.arg("no-such-program")]).finish();
    assert_eq!(ended.status, Some(127));
    assert_eq!(ended.stdout, b"");
    assert!(ended.stderr.contains("was not found"), "{}", ended.stderr);
}

fn requests_and_their_answers_are_paired_in_the_log() {
    let scratch = Scratch::new();
    let mut tap = scratch.mcplumb("tap --client cursor --name s", &fixture::command(&["server"]));
    call_echo(&mut tap, "你好");
    tap.send(b"{\"jsonrpc\":\"2.0\",\"id\":2,\"method\":\"no/such\"}\n");
    let stdout = String::from_utf8(tap.finish().stdout).unwrap();

    let call = frames(&scratch, "client:cursor server:s tool:echo status:ok");
    assert_eq!(field(&call, "kind"), ["request", "response"]);
    assert_eq!(field(&call, "direction"), ["to-server", "to-client"]);
    assert_eq!(call[1]["raw"], stdout.lines().next().unwrap());
    let refused = frames(&scratch, "status:protocol-error");
    assert_eq!(field(&refused, "method"), ["no/such", "no/such"]);
}

fn a_recorded_entry_starts_and_goes_back_byte_for_byte() {
    let scratch = Scratch::new();
    let server = fixture::command(&["server"]);
    let original = json!({ "mcpServers": { "s": { "command": server[0], "args": server[1..] } } });
    scratch.write(CURSOR, original.to_string());
    scratch.ok("record on cursor/s");

    let entry = &scratch.read_json(CURSOR)["mcpServers"]["s"];
    let mut words = vec![entry["command"].as_str().unwrap()];
    words.extend(entry["args"].as_array().unwrap().iter().map(|arg| arg.as_str().unwrap()));
    let mut tap = scratch.start(&words);
    call_echo(&mut tap, "hello");
    assert_eq!(tap.finish().status, Some(0));
    assert_eq!(frames(&scratch, "via:tap client:cursor server:s tool:echo").len(), 2);

    scratch.ok("record off cursor/s");
    assert_eq!(scratch.read(CURSOR), original.to_string());
}

fn a_killed_tap_takes_its_server_with_it() {
    let scratch = Scratch::new();
    let mut tap = scratch.mcplumb("tap", &lingering_server(&scratch));
    call_echo(&mut tap, "hello");
    assert!(is_server_running(&scratch));
    tap.kill();
    wait_until("the server is stopped", || !is_server_running(&scratch));
}

fn a_server_that_outlives_its_input_is_stopped_once_the_client_has_gone() {
    let scratch = Scratch::new();
    let mut words = fixture::command(&["client", crate::scratch::MCPLUMB, "tap", "--"]);
    words.extend(lingering_server(&scratch));
    let mut client = scratch.start(&words);
    call_echo(&mut client, "hello");
    assert!(is_server_running(&scratch));
    // The tap shares the client's stderr, so this waits for the tap too.
    client.finish();
    wait_until("the server is stopped", || !is_server_running(&scratch));
}

fn a_server_that_outlives_its_input_is_stopped_after_a_probe() {
    let scratch = Scratch::new();
    let probe = scratch.mcplumb("--json probe", &lingering_server(&scratch)).finish();
    assert_eq!(json_of(&probe, 0)["servers"][0]["ok"], true);
    wait_until("the server is stopped", || !is_server_running(&scratch));
}

fn the_server_works_with_the_database_locked() {
    let scratch = Scratch::new();
    // This makes the database.
    assert!(frames(&scratch, "").is_empty());
    let mut other_program = Database::open(&scratch.path(TRAFFIC));
    other_program.execute("BEGIN IMMEDIATE");
    let stderr = assert_works_without_storing(&scratch);
    assert!(stderr.contains("locked"), "{stderr}");
    other_program.close();
    assert_eq!(field(&frames(&scratch, ""), "kind"), ["gap"]);
}

fn the_server_works_with_the_database_damaged() {
    let scratch = Scratch::new();
    let garbage = "not a database ".repeat(500);
    scratch.write(TRAFFIC, &garbage);
    let stderr = assert_works_without_storing(&scratch);
    assert!(stderr.contains("is damaged"), "{stderr}");
    assert_eq!(scratch.read(TRAFFIC), garbage);
}

fn the_server_works_with_the_data_folder_unusable() {
    let scratch = Scratch::new();
    // Unlike permissions, a file in the folder's place stops root too, and on every system.
    scratch.write(DATA, "a file");
    assert_works_without_storing(&scratch);
    assert_eq!(scratch.read(DATA), "a file");
}

/// Calls are answered before and after the tap has said that it cannot store. Returns its stderr.
fn assert_works_without_storing(scratch: &Scratch) -> String {
    let mut tap = scratch.mcplumb("tap", &fixture::command(&["server"]));
    call_echo(&mut tap, "before");
    tap.stderr.wait_for("is not being stored");
    call_echo(&mut tap, "after");
    let ended = tap.finish();
    assert_eq!(ended.status, Some(0));
    assert_eq!(String::from_utf8(ended.stdout).unwrap().lines().count(), 2);
    ended.stderr
}

/// A message, junk, CRLF, an empty line, every byte value, a large line and a line without an end.
fn awkward_bytes(word: &str) -> Vec<u8> {
    let message = |params: &str| format!(r#"{{"jsonrpc":"2.0", "method":"{word}","x":{params}}}"#);
    let mut bytes = format!("{}\n\x1b[31m{word} 你好\r\n\n", message("1.50")).into_bytes();
    bytes.extend(0..=u8::MAX);
    bytes.extend(format!("\n{}\r\n", message(&format!("\"{}\"", "x".repeat(2 << 20)))).bytes());
    bytes.extend(b"no end \xe4\xbd");
    bytes
}

/// Sends `request` through the tap to a server that sends `reply`. Returns the tap's stdout.
fn transfer(scratch: &Scratch, request: &[u8], reply: &[u8]) -> Vec<u8> {
    scratch.write("reply", reply);
    let server = fixture::command(&["transfer", &scratch.arg("received"), &scratch.arg("reply")]);
    let mut tap = scratch.mcplumb("tap", &server);
    tap.send(request);
    let ended = tap.finish();
    assert_eq!((ended.status, ended.stderr.as_str()), (Some(0), ""));
    ended.stdout
}

/// Puts one direction's frames back together.
fn stored_stream(frames: &[Value], direction: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    for frame in frames {
        if frame["direction"] != direction || frame["kind"] == "start" || frame["kind"] == "exit" {
            continue;
        }
        match frame["raw_base64"].as_str() {
            Some(encoded) => bytes.extend(BASE64_STANDARD.decode(encoded).unwrap()),
            None => bytes.extend(frame["raw"].as_str().unwrap().bytes()),
        }
        if frame["kind"] != "fragment" {
            bytes.push(b'\n');
        }
    }
    bytes
}

/// `assert_eq!` would print megabytes.
#[track_caller]
fn assert_same_bytes(actual: &[u8], expected: &[u8]) {
    let first_difference = actual.iter().zip(expected).position(|(one, other)| one != other);
    assert_eq!(first_difference, None, "the bytes differ at this offset");
    assert_eq!(actual.len(), expected.len(), "the lengths differ");
}

/// Returns once the answer has come.
#[track_caller]
fn call_echo(server: &mut Process, text: &str) {
    let params = json!({ "name": "echo", "arguments": { "text": text } });
    let call = json!({ "jsonrpc": "2.0", "id": text, "method": "tools/call", "params": params });
    server.send(format!("{call}\n").as_bytes());
    server.stdout.wait_for(&format!(r#""content":[{{"type":"text","text":"{text}"}}]"#));
}

fn lingering_server(scratch: &Scratch) -> Vec<String> {
    fixture::command(&["lingering-server", &scratch.arg(LOCK)])
}

fn is_server_running(scratch: &Scratch) -> bool {
    match File::open(scratch.path(LOCK)).unwrap().try_lock_shared() {
        Ok(()) => false,
        Err(TryLockError::WouldBlock) => true,
        Err(TryLockError::Error(error)) => panic!("{error}"),
    }
}

#[track_caller]
fn frames(scratch: &Scratch, filter: &str) -> Vec<Value> {
    let ended = scratch.mcplumb("log --json", &[filter.to_owned()]).finish();
    assert_eq!(ended.status, Some(0), "{}", ended.stderr);
    let lines = String::from_utf8(ended.stdout).unwrap();
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn field<'a>(frames: &'a [Value], name: &str) -> Vec<&'a str> {
    frames.iter().map(|frame| frame[name].as_str().unwrap()).collect()
}
