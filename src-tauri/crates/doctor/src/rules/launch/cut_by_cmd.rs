//! An entry's words pass through cmd unquoted, which cuts them at a `&` or a space.

use std::sync::LazyLock;

use mcplumb_clients::launch::{Quirk, in_quotes_for_cmd, is_script_for_cmd, redirects_stderr};
use mcplumb_clients::{LocalCommand, Os};
use mcplumb_findings::{Code, mask, text};
use regex::Regex;

use crate::case::{Case, Setup};
use crate::diagnosis::Remedy;
use crate::reading::pattern;
use crate::rule::{Hit, Rule, Weight};

pub const RULE: Rule = Rule { code: Code::CutByCmd, check };

const OPERATORS: [char; 5] = ['&', '|', '<', '>', '^'];

static CUT_AT_SPACE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:-[^= ]+=)?[A-Za-z]:[\\/].* |^[\w-]+: "));
static FLAG: LazyLock<Regex> = LazyLock::new(|| pattern(r" -\S"));
static ESCAPED: LazyLock<Regex> = LazyLock::new(|| pattern(r"\^[&|<>^]"));

fn check(case: &Case) -> Vec<Hit> {
    let Some(setup) = case.local_setup() else { return Vec::new() };
    let Some(local) = setup.server.as_local() else { return Vec::new() };
    if setup.host.os != Os::Windows || is_script_for_cmd(&local.words()) {
        return Vec::new();
    }
    let hit = if setup.launch.quirks.contains(&Quirk::JoinsForCmd) {
        joined_by_client(case, setup, local)
    } else {
        behind_cmd(setup, local).or_else(|| joined_by_other_program(case, setup, local))
    };
    Vec::from_iter(hit)
}

/// Words that are no path or header may have been put into one argument on purpose.
fn needs_quotes(setup: Setup, word: &str) -> bool {
    if word.contains('"') || redirects_stderr(word) {
        return false;
    }
    let starts_with_spaced_folder = word
        .strip_prefix('%')
        .and_then(|rest| setup.host.var(rest.split_once('%')?.0))
        .is_some_and(|folder| folder.contains(' '));
    starts_with_spaced_folder
        || (CUT_AT_SPACE.is_match(word) && !FLAG.is_match(word))
        || ESCAPED.replace_all(word, "").contains(OPERATORS)
}

fn joined_by_client(case: &Case, setup: Setup, local: &LocalCommand) -> Option<Hit> {
    let mut words = local.words();
    let first = words.iter().find(|word| needs_quotes(setup, word))?.clone();
    for word in words.iter_mut().filter(|word| needs_quotes(setup, word)) {
        *word = in_quotes_for_cmd(word);
    }
    let message = text!(
        "On Windows, {}'s CLI gives cmd the entry's words without quotes, and cmd cuts {}.",
        "在 Windows 上，{} 命令行把条目的各部分不加引号地交给 cmd，cmd 会截断 {}。",
        case.client_label(),
        mask::text(&first)
    );
    let fix = text!("Make double quotes a part of that word.", "请给这一项本身加上双引号。");
    let server = setup.server.with_kind(local.with_words(&words));
    Some(Hit::new(Weight::Cause, message, fix).evidence(&first).subject(&first).corrected(server))
}

fn joined_by_other_program(case: &Case, setup: Setup, local: &LocalCommand) -> Option<Hit> {
    if !setup.entry?.source.is_also_joined_for_cmd() {
        return None;
    }
    let fix = text!(
        "Quotes would break it in the extension. Use a path without spaces, or put the command in a \
         batch file.",
        "加引号会使它在扩展中失效。请使用不含空格的路径，或把命令写入批处理文件。"
    );
    Some(Hit {
        weight: Weight::Warning,
        fix,
        remedy: None,
        ..joined_by_client(case, setup, local)?
    })
}

fn behind_cmd(setup: Setup, local: &LocalCommand) -> Option<Hit> {
    let switch = local.args.iter().position(|arg| arg.eq_ignore_ascii_case("/c"))?;
    let wrapped = &local.args[switch + 1..];
    // A launcher puts quotes around a word with a space, and those protect it.
    let is_cut = |word: &&String| {
        word.contains(['&', '|', '<', '>']) && !word.contains([' ', '^']) && !redirects_stderr(word)
    };
    let word = wrapped.iter().find(is_cut).filter(|_| setup.program() == "cmd")?;
    let message = text!(
        "Behind cmd /c, a & | < or > ends the command, so the server gets only the start of {}.",
        "在 cmd /c 之后，& | < > 会结束命令，因此服务器只收到 {} 的开头部分。",
        mask::text(word)
    );
    let fix = text!(
        "Run the command without cmd /c, or give the value in a variable.",
        "请去掉 cmd /c 直接运行命令，或通过变量传递该值。"
    );
    let server = setup.server.with_kind(local.with_words(wrapped));
    let hit = Hit::new(Weight::Cause, message, fix).evidence(word).subject(word);
    Some(hit.remedy(Remedy::Substitute(Box::new(server))))
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use super::*;
    use crate::scenario::Scenario;

    fn on_windows(client: &str, words: &[&str]) -> Scenario {
        Scenario::command(client, words).on(Os::Windows)
    }

    #[test]
    fn an_address_behind_cmd_loses_its_end() {
        let scenario = on_windows("claude-code", &["cmd", "/c", "npx", "pg://h/db?a=1&b=2"]);
        assert_snapshot!(scenario.starts().report(RULE), @r"
        warning cut-by-cmd
        message: Behind cmd /c, a & | < or > ends the command, so the server gets only the start
          of pg://h/db?a=1&b=2.
        fix: Run the command without cmd /c, or give the value in a variable.
        evidence: pg://h/db?a=1&b=2
        remedy: substitute [npx, pg://h/db?a=1&b=2]
        ");
    }

    #[test]
    fn a_path_with_a_space_needs_its_own_quotes_in_clines_cli() {
        let scenario = on_windows("cline", &["node", r"D:\my files\s.js"]).fails(Code::Exited);
        assert_snapshot!(scenario.report(RULE), @r#"
        error cut-by-cmd
        message: On Windows, Cline's CLI gives cmd the entry's words without quotes, and cmd cuts
          D:\my files\s.js.
        fix: Make double quotes a part of that word.
        evidence: D:\my files\s.js
        remedy: correct to [node, "D:\my files\s.js"]
        "#);
    }

    #[test]
    fn so_do_a_folder_with_a_dash_a_header_and_a_variable_with_a_space() {
        for word in [r"D:\OneDrive - Contoso\docs", "X-Team: blue", r"%APPDATA%\s.js"] {
            let scenario =
                on_windows("cline", &["node", word]).client_variable("APPDATA", r"C:\a b");
            let report = scenario.fails(Code::Exited).report(RULE);
            assert!(report.contains(&format!("[node, \"{word}\"]")), "{report}");
        }
    }

    #[test]
    fn silent_where_nothing_is_cut_by_mistake() {
        on_windows("cline", &["npx -y demo", r#""D:\my files""#]).assert_silent(RULE);
        on_windows("cline", &["node", "u?a=1^&b=2", "2>nul"]).assert_silent(RULE);
        on_windows("codex", &["cmd", "/c", "node", "s", "2>nul"]).assert_silent(RULE);
        on_windows("codex", &["cmd", "/c", "set", "A=1&&", "node", "s"]).assert_silent(RULE);
        on_windows("codex", &["npx", r"D:\my files", "a&b"]).assert_silent(RULE);
        on_windows("codex", &["cmd", "/c", "cd", "x", "&&", "node", "s"]).assert_silent(RULE);
        Scenario::command("cline", &["node", "a&b"]).assert_silent(RULE);
    }
}
