//! An entry starts `wsl.exe` with variables that never reach Linux, since WSLENV does not list them.

use mcplumb_clients::launch::is_listed;
use mcplumb_clients::{Os, Pair};
use mcplumb_findings::{Code, text};

use crate::case::Case;
use crate::rule::{Hit, Rule, Weight};

pub const RULE: Rule = Rule { code: Code::WslVariables, check };

const LIST: &str = "WSLENV";
/// These are for `wsl.exe` itself, or mean something only on Windows.
const OWN: &str = "WSLENV WSL_UTF8 PATH PATHEXT APPDATA LOCALAPPDATA USERPROFILE SystemRoot \
    SystemDrive ComSpec ProgramFiles WINDIR TEMP TMP";

fn check(case: &Case) -> Vec<Hit> {
    let Some(setup) = case.local_setup() else { return Vec::new() };
    let Some(mut local) = setup.server.as_local().cloned() else { return Vec::new() };
    if setup.program() != "wsl" {
        return Vec::new();
    }
    let list = setup.launch.env.iter().find(|(name, _)| name.eq_ignore_ascii_case(LIST));
    let mut items: Vec<&str> = list.map_or("", |(_, value)| value).split(':').collect();
    items.retain(|item| !item.is_empty());
    let crosses = |name: &str| {
        is_listed(OWN, Os::Windows, name)
            || items.iter().any(|item| item.split('/').next() == Some(name))
            || local.args.iter().any(|arg| arg.contains(&format!("{name}=")))
    };
    let names = local.env.iter().map(|pair| &pair.name).chain(&local.passed_env);
    let lost: Vec<String> = names.filter(|name| !crosses(name)).cloned().collect();
    if lost.is_empty() {
        return Vec::new();
    }
    // Windows Terminal lists these for its own tabs.
    items.retain(|item| !item.starts_with("WT_"));
    items.extend(lost.iter().map(String::as_str));
    let (lost, value) = (lost.join(", "), items.join(":"));
    let message = text!(
        "wsl.exe passes on only the variables that {LIST} lists, so the server does not get {lost}.",
        "wsl.exe 只传递 {LIST} 中列出的变量，因此服务器收不到 {lost}。"
    );
    let fix = text!("Add {LIST}={value} to the entry.", "请在条目中添加 {LIST}={value}。");
    local.env.retain(|pair| !pair.name.eq_ignore_ascii_case(LIST));
    local.env.push(Pair::new(LIST, value));
    vec![Hit::new(Weight::Cause, message, fix).corrected(setup.server.with_kind(local))]
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use super::*;
    use crate::scenario::Scenario;

    fn with_key(words: &[&str]) -> Scenario {
        Scenario::command("cursor", words).on(Os::Windows).env("API_KEY", "k")
    }

    #[test]
    fn the_list_is_extended() {
        let scenario = with_key(&["wsl.exe", "server"]).env(LIST, "DIR/p").fails(Code::Exited);
        assert_snapshot!(scenario.report(RULE), @r"
        error wsl-variables
        message: wsl.exe passes on only the variables that WSLENV lists, so the server does not
          get API_KEY.
        fix: Add WSLENV=DIR/p:API_KEY to the entry.
        remedy: correct to [wsl.exe, server]; env API_KEY=k; env WSLENV=DIR/p:API_KEY
        ");
    }

    #[test]
    fn silent_where_the_variable_crosses() {
        with_key(&["wsl", "server"]).env(LIST, "A:API_KEY/u").assert_silent(RULE);
        with_key(&["wsl", "env", "API_KEY=k", "server"]).assert_silent(RULE);
        with_key(&["wsl", "server"]).env(LIST, "API_KEY").env("APPDATA", "C:").assert_silent(RULE);
        with_key(&["node", "server"]).assert_silent(RULE);
    }
}
