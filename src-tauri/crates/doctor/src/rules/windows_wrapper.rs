use super::*;
use mcplumb_clients::Os;

pub const RULE: Rule = Rule { code: Code::WindowsWrapper, check };

fn check(case: &Case) -> Option<Vec<Hit>> {
    let setup = case.local()?;
    let (server, on_windows) = (setup.server.as_local()?, setup.host.os == Os::Windows);
    let with_words = |words: Vec<String>| setup.server.with_kind(server.with_words(&words));
    let hit =
        |weight, message, fix| Hit::new(weight, message, fix).evidence(setup.server.summary());
    let wrapped =
        server.args.split_first().filter(|(_, rest)| setup.program() == "cmd" && !rest.is_empty());
    match wrapped {
        // Under WSL, cmd.exe does start.
        Some(_) if !on_windows && case.probed.is_some_and(|probed| probed.startup.is_some()) => {
            return None;
        }
        Some((_, rest)) if !on_windows => hit(
            Weight::Cause,
            text!("cmd exists only on Windows.", "cmd 只存在于 Windows。"),
            text!("Run the command without it.", "请去掉它，直接运行命令。"),
        )
        .server(with_words(without_switches(rest))),
        Some((switch, rest)) if switch.eq_ignore_ascii_case("c:/") => hit(
            Weight::Cause,
            text!(
                "Git Bash turned the switch /c into the path C:/.",
                "Git Bash 把开关 /c 变成了路径 C:/。"
            ),
            text!("Write /c.", "请写成 /c。"),
        )
        .server(with_words([&["cmd".into(), "/c".into()], rest].concat())),
        Some((_, [program, rest @ ..]))
            if program.contains(' ') && rest.iter().any(|arg| arg.contains(' ')) =>
        {
            let message = text!(
                "With two quoted words, cmd strips the outer quotes and breaks both.",
                "当有两个带引号的部分时，cmd 会去掉最外层的引号，导致两者都出错。"
            );
            hit(
                Weight::Cause,
                message,
                text!(
                    "Name the program without its folder, or put call before it.",
                    "请只写程序名而不带目录，或在它前面加上 call。"
                ),
            )
            .server(with_words(
                [&["cmd".into(), "/c".into(), "call".into()], &server.args[1..]].concat(),
            ))
        }
        None if on_windows
            && ["npx", "npm", "pnpm", "yarn"].contains(&server.command.as_str())
            && case.client?.protocol.needs_cmd_wrapper =>
        {
            let message = text!(
                "{} is a batch file, which older releases of {} cannot start by themselves.",
                "{} 是批处理文件，旧版 {} 无法直接启动它。",
                server.command,
                case.label()
            );
            hit(Weight::Warning, message, text!("Run it through cmd /c.", "请通过 cmd /c 运行。"))
                .server(with_words([vec!["cmd".into(), "/c".into()], server.words()].concat()))
        }
        _ => return None,
    }
    .only()
}

/// What follows cmd's own switches, as in `/d /s /c npx`.
fn without_switches(words: &[String]) -> Vec<String> {
    let switches = words.iter().take_while(|word| word.len() == 2 && word.starts_with('/')).count();
    words[switches.min(words.len() - 1)..].to_vec()
}
