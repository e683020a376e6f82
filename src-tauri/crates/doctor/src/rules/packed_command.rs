use super::*;

pub const RULE: Rule = Rule {
    code: "packed-command",
    layer: Layer::Launch,
    about: "The command, or one argument, holds several words, or quotes that no shell will remove.",
    check,
};

fn check(case: &Case) -> Option<Vec<Hit>> {
    let setup = case.local()?;
    let is_missing = case.failed_with(&["command-not-found"]).is_some() && setup.trials.command_in_shell.is_none();
    let words = |line: &str| {
        shell_words::split(&line.replace('\\', "\\\\")).ok().filter(|words| !words.is_empty() && words != &[line])
    };
    let fix = text!(
        "Give the program as the command, and each argument as an item of its own, without quotes.",
        "请只把程序写成命令，每个参数单独一项，且不加引号。"
    );
    let mut server = setup.server.clone();
    if let Some(split) = words(&server.command).filter(|_| is_missing) {
        // Spaces in a path that is merely missing do not make it several words.
        split
            .get(1)
            .is_none_or(|second| {
                !split[0].contains(['/', '\\']) || second.starts_with(['-', '/']) || !second.contains(['/', '\\'])
            })
            .then_some(())?;
        let message =
            text!("The whole command line is taken as the name of one program.", "整条命令行被当成了一个程序的名称。");
        server.args.splice(..0, split[1..].iter().cloned());
        return Hit::new(Weight::Cause, message, fix)
            .evidence(&setup.server.command)
            .server(Server { command: split[0].clone(), ..server }, true)
            .only();
    }
    let is_packed = |arg: &&String| {
        (arg.starts_with('-') && arg.split(' ').next().is_some_and(|flag| !flag.contains('=')))
            || arg.starts_with(['"', '\''])
    };
    let (index, split) =
        server.args.iter().enumerate().find_map(|(index, arg)| Some((index, words(Some(arg).filter(is_packed)?)?)))?;
    let message =
        text!("The server gets this as one argument, exactly as it is written.", "服务器会把它原样当作一个参数。");
    let packed: String = server.args.splice(index..=index, split).collect();
    Hit::new(Weight::Cause, message, fix)
        .evidence(packed)
        .server(server, true)
        .only()
        .filter(|_| case.failure().is_some())
}
