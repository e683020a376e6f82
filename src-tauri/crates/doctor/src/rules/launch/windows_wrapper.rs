//! `cmd /c` lacks its switch, is garbled, or was copied to another system.

use mcplumb_clients::Os;
use mcplumb_findings::{Code, Text, text};

use crate::case::Case;
use crate::rule::{Hit, Rule, Weight};

pub const RULE: Rule = Rule { code: Code::WindowsWrapper, check };

struct Fault {
    message: Text,
    fix: Text,
    /// The command line without the fault.
    words: Vec<String>,
}

fn check(case: &Case) -> Vec<Hit> {
    let Some(setup) = case.setup else { return Vec::new() };
    let Some(local) = setup.server.as_local() else { return Vec::new() };
    let Some((switch, wrapped)) = local.args.split_first() else { return Vec::new() };
    if setup.program() != "cmd" {
        return Vec::new();
    }
    let fault = if setup.host.os == Os::Windows {
        garbled_switch(switch, wrapped)
            .or_else(|| missing_switch(&local.args))
            .or_else(|| two_quoted_words(wrapped))
    } else {
        cmd_outside_windows(case, wrapped)
    };
    let Some(Fault { message, fix, words }) = fault else { return Vec::new() };
    let server = setup.server.with_kind(local.with_words(&words));
    vec![Hit::new(Weight::Cause, message, fix).evidence(setup.server.summary()).corrected(server)]
}

fn garbled_switch(switch: &str, wrapped: &[String]) -> Option<Fault> {
    if !switch.eq_ignore_ascii_case("c:/") {
        return None;
    }
    Some(Fault {
        message: text!(
            "Git Bash turned the switch /c into the path C:/.",
            "Git Bash 把开关 /c 变成了路径 C:/。"
        ),
        fix: text!("Write /c.", "请写成 /c。"),
        words: prefixed(&["cmd", "/c"], wrapped),
    })
}

fn two_quoted_words(wrapped: &[String]) -> Option<Fault> {
    let (program, args) = wrapped.split_first()?;
    if !program.contains(' ') || !args.iter().any(|arg| arg.contains(' ')) {
        return None;
    }
    Some(Fault {
        message: text!(
            "With two quoted words, cmd strips the outer quotes and breaks both.",
            "当有两个带引号的部分时，cmd 会去掉最外层的引号，导致两者都出错。"
        ),
        fix: text!(
            "Name the program without its folder, or put call before it.",
            "请只写程序名而不带目录，或在它前面加上 call。"
        ),
        words: prefixed(&["cmd", "/c", "call"], wrapped),
    })
}

fn cmd_outside_windows(case: &Case, wrapped: &[String]) -> Option<Fault> {
    // Under WSL, cmd.exe does start.
    if case.has_started() || wrapped.is_empty() {
        return None;
    }
    Some(Fault {
        message: text!("cmd exists only on Windows.", "cmd 只存在于 Windows。"),
        fix: text!("Run the command without it.", "请去掉它，直接运行命令。"),
        words: without_switches(wrapped),
    })
}

/// cmd then waits for commands, and takes the client's first message for one.
fn missing_switch(args: &[String]) -> Option<Fault> {
    let runs_the_rest =
        |arg: &String| ["/c", "/k", "/r"].iter().any(|it| arg.to_lowercase().starts_with(it));
    if args.iter().any(runs_the_rest) {
        return None;
    }
    Some(Fault {
        message: text!(
            "Without /c, cmd ignores its arguments and waits for commands.",
            "缺少 /c 时，cmd 会忽略参数并等待输入命令。"
        ),
        fix: text!("Put /c before the program.", "请在程序前加上 /c。"),
        words: prefixed(&["cmd", "/c"], &without_switches(args)),
    })
}

fn prefixed(prefix: &[&str], words: &[String]) -> Vec<String> {
    let mut all: Vec<String> = prefix.iter().map(|word| word.to_string()).collect();
    all.extend_from_slice(words);
    all
}

/// What follows cmd's own switches, as in `/d /s /c npx`.
fn without_switches(words: &[String]) -> Vec<String> {
    let switches = words.iter().take_while(|word| word.len() == 2 && word.starts_with('/')).count();
    words[switches.min(words.len() - 1)..].to_vec()
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use super::*;
    use crate::scenario::Scenario;

    const SPACED_PROGRAM: &str = r"C:\Program Files\npx.cmd";
    const SPACED_FOLDER: &str = r"D:\my files";

    fn on_windows(client: &str, words: &[&str]) -> Scenario {
        Scenario::command(client, words).on(Os::Windows)
    }

    #[test]
    fn adds_the_switch_without_which_cmd_only_waits() {
        let scenario = on_windows("claude-code", &["cmd", "npx", "demo"]).fails(Code::NoAnswer);
        assert_snapshot!(scenario.report(RULE), @r"
        error windows-wrapper
        message: Without /c, cmd ignores its arguments and waits for commands.
        fix: Put /c before the program.
        evidence: cmd npx demo
        remedy: correct to [cmd, /c, npx, demo]
        ");
    }

    #[test]
    fn restores_the_switch_that_git_bash_garbled() {
        let scenario =
            on_windows("claude-code", &["cmd", "C:/", "npx", "demo"]).fails(Code::NoAnswer);
        assert_snapshot!(scenario.report(RULE), @r"
        error windows-wrapper
        message: Git Bash turned the switch /c into the path C:/.
        fix: Write /c.
        evidence: cmd C:/ npx demo
        remedy: correct to [cmd, /c, npx, demo]
        ");
    }

    #[test]
    fn calls_a_quoted_program_that_has_a_quoted_argument() {
        let scenario = on_windows("claude-code", &["cmd.exe", "/c", SPACED_PROGRAM, SPACED_FOLDER]);
        let report = scenario.report(RULE);
        assert!(
            report.starts_with("warning windows-wrapper\nmessage: With two quoted"),
            "{report}"
        );
        assert!(report.contains(r"[cmd, /c, call, C:\Program Files\npx.cmd, D:\my files]"));
    }

    #[test]
    fn unwraps_on_another_system() {
        let scenario = Scenario::command("codex", &["cmd", "/d", "/s", "/c", "npx", "demo"])
            .on(Os::Mac)
            .fails(Code::CommandNotFound);
        assert_snapshot!(scenario.report(RULE), @r"
        error windows-wrapper
        message: cmd exists only on Windows.
        fix: Run the command without it.
        evidence: cmd /d /s /c npx demo
        remedy: correct to [npx, demo]
        ");
    }

    #[test]
    fn silent_for_what_it_has_corrected() {
        on_windows("claude-code", &["cmd", "/c", "npx", "-y", "demo"]).assert_silent(RULE);
        on_windows("claude-code", &["cmd", "/c", "npx", "demo"]).assert_silent(RULE);
        on_windows("claude-code", &["cmd", "/c", "call", SPACED_PROGRAM, SPACED_FOLDER])
            .assert_silent(RULE);
    }

    #[test]
    fn silent_where_the_command_starts_as_it_is() {
        on_windows("claude-code", &["npx", "-y", "demo"]).assert_silent(RULE);
        Scenario::command("claude-code", &["npx", "demo"]).assert_silent(RULE);
        Scenario::command("codex", &["cmd.exe", "/c", "npx", "demo"]).starts().assert_silent(RULE);
    }
}
