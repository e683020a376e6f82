//! The command is a script, which Windows cannot run by itself.

use mcplumb_clients::Os;
use mcplumb_clients::launch::Quirk;
use mcplumb_findings::{Code, mask, text};

use crate::case::Case;
use crate::diagnosis::Remedy;
use crate::rule::{Hit, Rule, Weight};

pub const RULE: Rule = Rule { code: Code::ScriptAsCommand, check };

const INTERPRETERS: [(&str, &[&str]); 7] = [
    (".py", &["python"]),
    (".js", &["node"]),
    (".mjs", &["node"]),
    (".cjs", &["node"]),
    (".php", &["php"]),
    (".jar", &["java", "-jar"]),
    (".ps1", &["powershell", "-NoProfile", "-File"]),
];

fn check(case: &Case) -> Vec<Hit> {
    let Some(setup) = case.local_setup() else { return Vec::new() };
    let Some(local) = setup.server.as_local() else { return Vec::new() };
    let command = local.command.to_lowercase();
    let found = INTERPRETERS.iter().find(|(ending, _)| command.ends_with(ending));
    let Some((ending, interpreter)) = found.filter(|_| setup.host.os == Os::Windows) else {
        return Vec::new();
    };
    // Such a command may also be a whole line, or be missing.
    if case.has_failed_with(Code::CommandNotFound) {
        return Vec::new();
    }
    let (shown, label) = (mask::text(&local.command), case.client_label());
    let is_refused = setup.launch.quirks.contains(&Quirk::StartsOnlyPrograms)
        && setup.entry.is_some_and(|entry| entry.wrapper.is_none());
    let (weight, message) = if is_refused {
        let message = text!(
            "{shown} is a script, and on Windows {label} starts only programs and batch files.",
            "{shown} 是脚本，而在 Windows 上 {label} 只能启动程序和批处理文件。"
        );
        (if case.has_failed() { Weight::Cause } else { Weight::Error }, message)
    } else if case.has_failed_with(Code::SpawnFailed)
        || case.has_failed_with(Code::InterpreterMissing)
    {
        let message = text!(
            "{shown} is a script, which Windows cannot run by itself. A client hands it to whatever \
             opens {ending} files, and that may be an editor.",
            "{shown} 是脚本，Windows 无法直接运行它。客户端会把它交给打开 {ending} 文件的程序，而那可能是编辑器。"
        );
        (Weight::Cause, message)
    } else {
        return Vec::new();
    };
    let program = interpreter[0];
    let fix = text!(
        "Make {program} the command, with the script as its argument.",
        "请把命令改为 {program}，并把脚本作为它的参数。"
    );
    let mut words: Vec<String> = interpreter.iter().map(|word| word.to_string()).collect();
    words.extend(local.words());
    let server = setup.server.with_kind(local.with_words(&words));
    vec![Hit::new(weight, message, fix).remedy(Remedy::Substitute(Box::new(server)))]
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use super::*;
    use crate::scenario::Scenario;

    fn script_in(client: &str) -> Scenario {
        Scenario::command(client, &[r"D:\s.py", "--fast"]).on(Os::Windows)
    }

    #[test]
    fn its_interpreter_is_offered() {
        assert_snapshot!(script_in("cursor").fails(Code::SpawnFailed).report(RULE), @r"
        error script-as-command
        message: D:\s.py is a script, which Windows cannot run by itself. A client hands it to
          whatever opens .py files, and that may be an editor.
        fix: Make python the command, with the script as its argument.
        remedy: substitute [python, D:\s.py, --fast]
        ");
    }

    #[test]
    fn a_first_line_helps_in_other_clients_but_not_in_codex() {
        script_in("cursor").starts().assert_silent(RULE);
        assert!(script_in("codex").starts().report(RULE).starts_with("error script-as-command"));
    }
}
