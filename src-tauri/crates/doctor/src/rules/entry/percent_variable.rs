//! A value has `%APPDATA%` or the like, which only cmd expands.

use std::sync::LazyLock;

use mcplumb_clients::Os;
use mcplumb_clients::launch::is_listed;
use mcplumb_findings::{Code, text};
use regex::Regex;

use crate::case::{Case, Setup};
use crate::rule::{Hit, Rule, Weight};

pub const RULE: Rule = Rule { code: Code::PercentVariable, check };

/// The value of any other may be a secret, and is never written into a file.
const FOLDERS: &str = "APPDATA HOMEDRIVE HOMEPATH LOCALAPPDATA OneDrive ProgramData ProgramFiles \
    ProgramFiles(x86) SystemDrive SystemRoot TEMP TMP USERNAME USERPROFILE WINDIR";

static REFERENCE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"%([A-Za-z_][\w()]{2,})%").expect("a fixed pattern"));

fn check(case: &Case) -> Vec<Hit> {
    let Some(setup) = case.local_setup() else { return Vec::new() };
    let Some(local) = setup.server.as_local() else { return Vec::new() };
    if setup.host.os != Os::Windows {
        return Vec::new();
    }
    let mut values = setup.written_values();
    let launched = setup.launched_values();
    values.retain(|value| launched.contains(value));
    if setup.program() == "cmd" {
        values.retain(|value| !local.args.contains(value));
    }
    values.iter().filter_map(|value| unexpanded(setup, value)).collect()
}

fn unexpanded(setup: Setup, value: &str) -> Option<Hit> {
    let mut first = None;
    let mut expanded = value.to_owned();
    for found in REFERENCE.captures_iter(value) {
        let (written, [name]) = found.extract();
        let Some(meant) = setup.host.var(name) else { continue };
        first.get_or_insert(written);
        if is_listed(FOLDERS, Os::Windows, name) {
            expanded = expanded.replace(written, meant);
        }
    }
    let written = first?;
    let message = text!(
        "Only cmd expands {written}, so the server gets those very characters.",
        "只有 cmd 会展开 {written}，因此服务器收到的就是这些字符。"
    );
    let fix = text!(
        "Write the value itself, or use the client's own setting for variables.",
        "请直接填入值，或使用客户端自己的变量设置。"
    );
    let hit = Hit::new(Weight::Cause, message, fix).evidence(written).subject(value);
    Some(if expanded == value { hit } else { hit.corrected(setup.with_value(value, &expanded)) })
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use super::*;
    use crate::scenario::Scenario;

    fn failing(client: &str, words: &[&str]) -> Scenario {
        let scenario = Scenario::command(client, words).on(Os::Windows).fails(Code::Exited);
        scenario.client_variable("APPDATA", r"C:\Data").client_variable("TOKEN", "secret")
    }

    #[test]
    fn a_folder_is_written_out() {
        assert_snapshot!(failing("codex", &["node", r"%AppData%\s.js"]).report(RULE), @r"
        error percent-variable
        message: Only cmd expands %AppData%, so the server gets those very characters.
        fix: Write the value itself, or use the client's own setting for variables.
        evidence: %AppData%
        remedy: correct to [node, C:\Data\s.js]
        ");
    }

    #[test]
    fn what_may_be_a_secret_is_not() {
        let hits = failing("codex", &["node", "%TOKEN%"]).with_case(check);
        assert!(matches!(hits.as_slice(), [Hit { remedy: None, .. }]));
    }

    #[test]
    fn silent_where_cmd_reads_it_or_it_is_no_variable() {
        failing("codex", &["cmd", "/c", "node", r"%APPDATA%\s.js"]).assert_silent(RULE);
        failing("cline", &["node", r"%APPDATA%\s.js"]).assert_silent(RULE);
        failing("codex", &["node", "a%2Fabc%2F", "%like%"]).assert_silent(RULE);
    }
}
