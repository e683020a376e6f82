//! A path is written as Git Bash or WSL show it, which no Windows program can open.

use mcplumb_clients::Os;
use mcplumb_findings::{Code, mask, text};

use crate::case::Case;
use crate::leads::OTHER_MACHINES;
use crate::rule::{Hit, Rule, Weight};

pub const RULE: Rule = Rule { code: Code::UnixPath, check };

fn check(case: &Case) -> Vec<Hit> {
    let Some(setup) = case.local_setup() else { return Vec::new() };
    let Some(local) = setup.server.as_local() else { return Vec::new() };
    let reads_such_paths = |word: &String| {
        let name = word.rsplit(['/', '\\']).next().unwrap_or_default().trim_end_matches(".exe");
        OTHER_MACHINES.contains(&name) || ["bash", "sh"].contains(&name)
    };
    if setup.host.os != Os::Windows || local.words().iter().any(reads_such_paths) {
        return Vec::new();
    }
    let mut hits = Vec::new();
    for value in setup.written_values() {
        let Some(path) = for_windows(&value) else { continue };
        // Otherwise it may be the path of an address.
        if !case.has_failed() && !path.to_lowercase().starts_with(r"c:\users\") {
            continue;
        }
        let (shown, meant) = (mask::text(&value), mask::text(&path));
        let message = text!(
            "{shown} is a path of Git Bash or WSL, which a Windows program cannot open.",
            "{shown} 是 Git Bash 或 WSL 的路径写法，Windows 程序无法打开。"
        );
        let hit = Hit::new(Weight::Cause, message, text!("Write {meant}.", "请写成 {meant}。"));
        hits.push(hit.evidence(&value).subject(&value).corrected(setup.with_value(&value, &path)));
    }
    hits
}

fn for_windows(value: &str) -> Option<String> {
    let path = value.strip_prefix("/mnt").or(value.strip_prefix("/cygdrive")).unwrap_or(value);
    let (drive, rest) = path.strip_prefix('/')?.split_once('/')?;
    let is_drive = drive.len() == 1 && drive.chars().all(|letter| letter.is_ascii_alphabetic());
    if is_drive {
        Some(format!(r"{}:\{}", drive.to_uppercase(), rest.replace('/', r"\")))
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use super::*;
    use crate::scenario::Scenario;

    fn on_windows(words: &[&str]) -> Scenario {
        Scenario::command("codex", words).on(Os::Windows)
    }

    #[test]
    fn the_drive_is_restored() {
        let scenario = on_windows(&["node", "/d/work/s.js"]).fails(Code::Exited);
        assert_snapshot!(scenario.report(RULE), @r"
        error unix-path
        message: /d/work/s.js is a path of Git Bash or WSL, which a Windows program cannot open.
        fix: Write D:\work\s.js.
        evidence: /d/work/s.js
        remedy: correct to [node, D:\work\s.js]
        ");
    }

    #[test]
    fn silent_where_such_a_path_is_right() {
        on_windows(&["wsl.exe", "node", "/mnt/c/Users/s.js"]).assert_silent(RULE);
        on_windows(&["cmd", "/c", "docker", "run", "/c/Users/me"]).assert_silent(RULE);
        on_windows(&["server", "--route", "/v/api"]).starts().assert_silent(RULE);
        on_windows(&["server", "--route", "/v/users/me"]).starts().assert_silent(RULE);
    }
}
