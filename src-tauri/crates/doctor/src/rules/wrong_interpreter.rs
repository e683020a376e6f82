use super::*;

pub const RULE: Rule = Rule { code: Code::WrongInterpreter, check };

fn check(case: &Case) -> Option<Vec<Hit>> {
    let setup = case.local()?;
    let (label, path) = (case.label(), setup.trials.needed_variables.get("PATH")?);
    let (message, server) = match setup.trials.interpreters.first() {
        Some((theirs, yours)) => (
            text!(
                "Under {label} the server runs on {}, but it works only on your shell's {}.",
                "在 {label} 中服务器使用的是 {}，而它只能在你的 shell 所用的 {} 上运行。",
                theirs.display(),
                yours.display()
            ),
            setup.with_path_first(yours.parent()?),
        ),
        None => (
            text!(
                "The server needs a program that is on your shell's PATH but not on {label}'s.",
                "服务器需要的某个程序在你的 shell 的 PATH 中，却不在 {label} 的 PATH 中。"
            ),
            setup.with_path_first(path.as_ref()),
        ),
    };
    let hit = Hit::new(
        Weight::Cause,
        message,
        text!(
            "Put the right folder first in the entry's PATH.",
            "请把正确的目录放在条目 PATH 的最前面。"
        ),
    );
    hit.evidence(case.failure()?.evidence.as_deref().unwrap_or_default()).server(server).only()
}
