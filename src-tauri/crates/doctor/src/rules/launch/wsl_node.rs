//! A server under WSL gets Windows' Node through the appended PATH, or none at all.

use mcplumb_clients::Os;
use mcplumb_findings::{Code, text};

use crate::case::Case;
use crate::rule::{Hit, Rule, Weight};

pub const RULE: Rule = Rule { code: Code::WslNode, check };

/// The last two are in cmd's complaint about the folder, in any language.
const FROM_WINDOWS: [&str; 3] = ["/mnt/c/program files/nodejs", r"'\\wsl.localhost\", r"'\\wsl$\"];
const MISSING: [&str; 6] = [
    "execvpe(npx)",
    "execvpe(node)",
    "npx: command not found",
    "node: command not found",
    "npx: not found",
    "node: not found",
];

fn check(case: &Case) -> Vec<Hit> {
    let Some(setup) = case.local_setup().filter(|_| case.has_failed()) else { return Vec::new() };
    let output = case.output();
    let line_with = |phrases: &[&str]| {
        output.lines().find(|line| phrases.iter().any(|it| line.to_lowercase().contains(it)))
    };
    let is_through_wsl = setup.program() == "wsl";
    // Any batch file complains in those words when the project's folder is in WSL.
    let is_within_wsl = setup.host.os == Os::Linux
        || setup
            .server
            .words()
            .iter()
            .any(|word| word.ends_with("wsl") || word.ends_with("wsl.exe"));
    let uses_node = setup.server.words().iter().any(|it| it.contains("npx") || it.contains("node"));
    let (line, message) = if let Some(line) =
        line_with(&FROM_WINDOWS).filter(|_| uses_node && is_within_wsl)
    {
        let message = text!(
            "Within WSL, the Node that is found is Windows' own, which cannot work there.",
            "在 WSL 中找到的是 Windows 的 Node，它无法在那里工作。"
        );
        (line, message)
    } else if let Some(line) = line_with(&MISSING).filter(|_| is_through_wsl) {
        let message = text!(
            "WSL finds no Node. It starts no interactive shell, so one from nvm is not on the PATH.",
            "WSL 找不到 Node。它不会启动交互式 shell，因此 nvm 安装的 Node 不在 PATH 中。"
        );
        (line, message)
    } else {
        return Vec::new();
    };
    let fix = text!(
        "Install Node in the distribution. If it is from nvm, put `env PATH=FOLDER:/usr/bin:/bin` \
         before the command, with the folder that `which node` shows there.",
        "请在该发行版中安装 Node。如果是通过 nvm 安装的，请在命令前加上 `env PATH=目录:/usr/bin:/bin`，目录可在其中用 `which node` 查看。"
    );
    vec![Hit::new(Weight::Cause, message, fix).evidence(line)]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenario::Scenario;

    fn saying(words: &[&str], output: &str) -> Scenario {
        let scenario = Scenario::command("codex", words).on(Os::Windows);
        scenario.fails_saying(Code::Exited, output).stderr(output)
    }

    #[test]
    fn windows_node_is_told_from_none() {
        for (output, cause) in [
            (r"'\\wsl.localhost\Ubuntu\home\me'", "Windows' own"),
            ("/mnt/c/Program Files/nodejs/npx: 65: exec: node: not found", "Windows' own"),
            ("WSL (9) ERROR: CreateProcessCommon:735: execvpe(npx) failed", "finds no Node"),
        ] {
            assert!(
                saying(&["wsl.exe", "npx", "s"], output).report(RULE).contains(cause),
                "{output}"
            );
        }
    }

    #[test]
    fn silent_outside_wsl() {
        saying(&["sh", "-c", "npx s"], "sh: npx: not found").assert_silent(RULE);
        saying(&["npx", "s"], r"'\\wsl.localhost\Ubuntu\home\me'").assert_silent(RULE);
    }
}
