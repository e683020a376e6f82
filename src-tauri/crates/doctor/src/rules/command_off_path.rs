use super::*;

pub const RULE: Rule = Rule { code: Code::CommandOffPath, check };

fn check(case: &Case) -> Option<Vec<Hit>> {
    let setup = case.local()?;
    let found = setup.trials.command_in_shell.as_ref()?;
    let (label, command, shown) =
        (case.label(), &setup.server.as_local()?.command, found.display());
    let message = text!(
        "Your shell finds {command} at {shown}, but that folder is not on the PATH that {label} gives it.",
        "你的 shell 能在 {shown} 找到 {command}，但该目录不在 {label} 提供的 PATH 中。"
    );
    // The folder goes on the PATH too, because npx and its like look there for their interpreter.
    let mut server = setup.with_path_first(found.parent()?);
    server.as_local_mut()?.command = shown.to_string();
    let hit = Hit::new(
        Weight::Cause,
        message,
        text!(
            "Pin the full path, and add its folder to the entry's PATH.",
            "请固定为完整路径，并把其目录加入条目的 PATH。"
        ),
    );
    hit.evidence(case.failure()?.evidence.as_deref().unwrap_or_default()).server(server).only()
}
