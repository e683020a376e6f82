//! What a command means on Windows. The clients' launchers work this out, since the system itself
//! only adds `.exe`.

use std::ffi::OsString;
use std::io::Read;
use std::path::{Path, PathBuf};

use tokio::process::Command;

use super::Program;

/// Where PATHEXT is not set, as under Claude Desktop.
const USUAL_ENDINGS: &str = ".COM;.EXE;.BAT;.CMD";
const FIRST_LINE_BYTES: u64 = 256;
const SPECIAL_TO_CMD: &str = "()[]%!^\"`<>&|;, *?";

pub fn resolve(program: &Program) -> Option<PathBuf> {
    let command = Path::new(&program.command);
    let mut folders = Vec::new();
    let is_bare = command.components().count() == 1;
    if is_bare {
        folders.extend(std::env::split_paths(&program.path_variable()));
        folders.retain(|folder| !folder.as_os_str().is_empty());
    }
    // A project's folder comes last, and has no say in what a check takes `npx` for.
    if !is_bare || command.extension().is_some() || program.env.is_none() {
        folders.push(PathBuf::new());
    }
    let listed = program.variable("PATHEXT").unwrap_or(USUAL_ENDINGS.into()).to_lowercase();
    let mut endings: Vec<&str> = listed.split(';').filter(|it| it.starts_with('.')).collect();
    if command.extension().is_some() {
        endings.insert(0, "");
    }
    // Beside `npx.cmd` lies an `npx` for Git Bash, so a file without an ending is the last resort.
    first_file(program, &folders, &endings).or_else(|| first_file(program, &folders, &[""]))
}

fn first_file(program: &Program, folders: &[PathBuf], endings: &[&str]) -> Option<PathBuf> {
    for folder in folders {
        for ending in endings {
            let mut name = program.command.clone();
            name.push(ending);
            let file = program.cwd.join(folder).join(name);
            // The Store's aliases are links that only the system can follow.
            if file.symlink_metadata().is_ok_and(|metadata| !metadata.is_dir()) {
                return Some(file.components().collect());
            }
        }
    }
    None
}

pub fn command(program: &Program) -> Command {
    let plain = |file: OsString| {
        let mut command = Command::new(file);
        command.args(&program.args);
        command
    };
    let Some(file) = resolve(program) else { return plain(program.command.clone()) };
    if is_program(&file) {
        return plain(file.into());
    }
    if let Some(interpreter) = interpreter_of(&file) {
        let args = [vec![file.into()], program.args.clone()].concat();
        let interpreter = Program { command: interpreter.into(), args, ..program.clone() };
        if resolve(&interpreter).is_some_and(|file| is_program(&file)) {
            return command(&interpreter);
        }
        let mut missing = Command::new(&interpreter.command);
        missing.args(&interpreter.args);
        return missing;
    }
    // Under the tap, it is opened as the client would. A check does not risk opening an editor.
    if program.env.is_none() { by_file_type(&file, &program.args) } else { plain(file.into()) }
}

fn is_program(file: &Path) -> bool {
    let ending = file.extension().unwrap_or_default();
    ["exe", "com", "bat", "cmd"].iter().any(|known| ending.eq_ignore_ascii_case(known))
}

/// The name in a first line such as `#!/usr/bin/env node`.
fn interpreter_of(script: &Path) -> Option<String> {
    let mut start = Vec::new();
    std::fs::File::open(script).ok()?.take(FIRST_LINE_BYTES).read_to_end(&mut start).ok()?;
    let start = String::from_utf8_lossy(&start);
    let words = start.strip_prefix("#!")?.lines().next()?.split_whitespace();
    let mut names = words.filter_map(|word| word.rsplit('/').next());
    names.find(|name| *name != "env" && !name.starts_with('-')).map(str::to_owned)
}

fn by_file_type(file: &Path, args: &[OsString]) -> Command {
    let mut words = vec![escaped_for_cmd(&file.to_string_lossy())];
    words.extend(args.iter().map(|arg| escaped_for_cmd(&quoted(&arg.to_string_lossy()))));
    let mut command = Command::new("cmd.exe");
    command.args(["/d", "/s", "/c"]).raw_arg(format!("\"{}\"", words.join(" ")));
    command
}

/// Backslashes count double before a quote.
fn quoted(word: &str) -> String {
    let mut parts = Vec::new();
    for part in word.split('"') {
        let backslashes = &part[part.trim_end_matches('\\').len()..];
        parts.push(format!("{part}{backslashes}"));
    }
    format!("\"{}\"", parts.join("\\\""))
}

fn escaped_for_cmd(word: &str) -> String {
    let mut escaped = String::new();
    for letter in word.chars() {
        if SPECIAL_TO_CMD.contains(letter) {
            escaped.push('^');
        }
        escaped.push(letter);
    }
    escaped
}
