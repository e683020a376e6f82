use super::*;
use crate::{Reading, reading};
use mcplumb_clients::launch::Gap;
use mcplumb_findings::Text;

pub const RULE: Rule = Rule { code: Code::PackedCommand, check };

fn check(case: &Case) -> Option<Vec<Hit>> {
    let setup = case.local()?;
    case.failure()?;
    if let Some(hit) = packed_command(case, setup) {
        return hit.only();
    }
    let mut hits = Vec::new();
    for (index, arg) in setup.server.as_local()?.args.iter().enumerate() {
        let is_flag_and_value =
            arg.starts_with('-') && arg.split(' ').next().is_some_and(|flag| !flag.contains('='));
        if !is_flag_and_value && !arg.starts_with(['"', '\'']) {
            continue;
        }
        let Some(words) = words(arg) else { continue };
        // In `--title My App`, the last two words may be one value.
        let is_one_value_each =
            words.windows(2).all(|pair| pair.iter().any(|word| word.starts_with('-')));
        let reading = reading::of_command_line(arg, setup.host.os)
            .max(reading::only_one_if(is_one_value_each));
        let mut server = setup.server.clone();
        server.as_local_mut()?.args.splice(index..=index, words);
        let message = text!(
            "The server gets this as one argument, exactly as it is written.",
            "服务器会把它原样当作一个参数。"
        );
        hits.push(
            Hit::new(Weight::Cause, message, fix())
                .evidence(arg)
                .subject(arg)
                .remedy(remedy(server, reading)),
        );
    }
    Some(hits)
}

fn packed_command(case: &Case, setup: Setup) -> Option<Hit> {
    case.failed_with(&[Code::CommandNotFound])?;
    if setup.trials.command_in_shell.is_some() || setup.launch.gaps.contains(&Gap::CommandLine) {
        return None;
    }
    let local = setup.server.as_local()?;
    let words = words(&local.command)?;
    // Spaces in a path that is merely missing do not make it several words.
    let is_path = |word: &str| word.contains(['/', '\\']);
    if let [first, second, ..] = words.as_slice()
        && is_path(first)
        && is_path(second)
        && !second.starts_with(['-', '/', '~'])
    {
        return None;
    }
    let message = text!(
        "The whole command line is taken as the name of one program.",
        "整条命令行被当成了一个程序的名称。"
    );
    let server = setup.server.with_kind(local.with_words(&[words, local.args.clone()].concat()));
    let reading = reading::of_command_line(&local.command, setup.host.os);
    Some(
        Hit::new(Weight::Cause, message, fix())
            .evidence(&local.command)
            .remedy(remedy(server, reading)),
    )
}

fn remedy(server: Server, reading: Reading) -> Remedy {
    match reading {
        Reading::OnlyOne => Remedy::Server(Box::new(server)),
        Reading::Guessed => Remedy::Guess(Box::new(server)),
    }
}

/// None if a shell would leave the text as it is. Backslashes belong to Windows paths here.
fn words(line: &str) -> Option<Vec<String>> {
    // A shell would take the rest of the line for a comment.
    if line.contains(" #") {
        return None;
    }
    let words = shell_words::split(&line.replace('\\', "\\\\")).ok()?;
    if words.is_empty() || words == [line] { None } else { Some(words) }
}

fn fix() -> Text {
    text!(
        "Give the program as the command, and each argument as an item of its own, without quotes.",
        "请只把程序写成命令，每个参数单独一项，且不加引号。"
    )
}
