//! A scratch home with a cleared environment. Nothing in these tests runs outside one.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::fixture;
use crate::process::{Ended, Process};

pub const MCPLUMB: &str = env!("CARGO_BIN_EXE_mcplumb");

// These clients' files are in the same place on every system.
pub const CLAUDE: &str = ".claude.json";
pub const CLINE: &str = ".cline/data/settings/cline_mcp_settings.json";
pub const CODEX: &str = ".codex/config.toml";
pub const CURSOR: &str = ".cursor/mcp.json";
pub const DATA: &str = "data";

pub struct Scratch {
    home: TempDir,
}

impl Scratch {
    pub fn new() -> Self {
        let scratch = Self { home: tempfile::tempdir().unwrap() };
        // Windows does not name a folder of these that is missing.
        for folder in ["AppData/Local", "AppData/Roaming"] {
            fs::create_dir_all(scratch.path(folder)).unwrap();
        }
        // The fixture finds the home as mcplumb does, but opens nothing in it.
        let found = scratch.start(&fixture::command(&["home"])).finish();
        assert_eq!(
            Path::new(&String::from_utf8_lossy(&found.stdout).into_owned()),
            scratch.home.path(),
            "mcplumb would not use the scratch home, so it is not started. {}",
            found.stderr
        );
        scratch
    }

    pub fn path(&self, file: &str) -> PathBuf {
        let mut path = self.home.path().to_owned();
        path.extend(file.split('/'));
        path
    }

    /// The file's path, as a command's argument.
    pub fn arg(&self, file: &str) -> String {
        self.path(file).to_str().unwrap().to_owned()
    }

    pub fn write(&self, file: &str, content: impl AsRef<[u8]>) {
        let path = self.path(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    pub fn read_json(&self, file: &str) -> Value {
        serde_json::from_str(&self.read(file)).unwrap()
    }

    /// All files under a folder, named as `read` takes them.
    pub fn files(&self, folder: &str) -> Vec<String> {
        let mut files = Vec::new();
        for entry in fs::read_dir(self.path(folder)).unwrap() {
            let name = format!("{folder}/{}", entry.unwrap().file_name().to_str().unwrap());
            if self.path(&name).is_dir() {
                files.extend(self.files(&name));
            } else {
                files.push(name);
            }
        }
        files.sort();
        files
    }

    /// Starts a program, which is the first word.
    pub fn start(&self, words: &[impl AsRef<str>]) -> Process {
        let home = self.home.path();
        let mut command = Command::new(words[0].as_ref());
        command.args(words[1..].iter().map(AsRef::as_ref));
        // Projects' files are looked for in every folder above the current one, and on Windows the
        // real home is above the scratch one.
        command.current_dir(home.ancestors().last().unwrap());
        command
            .env_clear()
            .env("HOME", home)
            .env("LANG", "en_US.UTF-8")
            .env("MCPLUMB_DATA_DIR", self.path(DATA))
            .env("MCPLUMB_SECRETS", "file");
        if cfg!(windows) {
            command
                .env("USERPROFILE", home)
                .env("APPDATA", self.path("AppData/Roaming"))
                .env("LOCALAPPDATA", self.path("AppData/Local"))
                .env("TEMP", home)
                .env("PATHEXT", ".EXE")
                .env("SystemRoot", std::env::var_os("SystemRoot").unwrap());
        }
        Process::start(&mut command)
    }

    /// Starts mcplumb. The arguments are split at spaces; the server's command follows `--` whole.
    pub fn mcplumb(&self, args: &str, server: &[String]) -> Process {
        let mut words = vec![MCPLUMB];
        words.extend(args.split(' '));
        if !server.is_empty() {
            words.push("--");
            words.extend(server.iter().map(String::as_str));
        }
        self.start(&words)
    }

    /// Runs a command that must succeed, and returns its JSON.
    #[track_caller]
    pub fn ok(&self, args: &str) -> Value {
        json_of(&self.mcplumb(&format!("--json {args}"), &[]).finish(), 0)
    }

    /// Runs a command that must fail, and returns its error.
    #[track_caller]
    pub fn error(&self, args: &str) -> Value {
        json_of(&self.mcplumb(&format!("--json {args}"), &[]).finish(), 1)["error"].take()
    }

    /// The changes in History, newest first.
    #[track_caller]
    pub fn history(&self) -> Vec<Value> {
        self.ok("history")["changes"].as_array().unwrap().clone()
    }
}

#[track_caller]
pub fn json_of(ended: &Ended, status: i32) -> Value {
    let stdout = String::from_utf8_lossy(&ended.stdout);
    assert_eq!(ended.status, Some(status), "{stdout}{}", ended.stderr);
    serde_json::from_str(&stdout).unwrap()
}
