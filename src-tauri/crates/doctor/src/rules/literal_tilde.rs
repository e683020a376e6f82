use super::*;

pub const RULE: Rule = Rule { code: Code::LiteralTilde, check };

fn check(case: &Case) -> Option<Vec<Hit>> {
    let setup = case.local()?;
    let home = setup.host.home.to_string_lossy();
    let as_launched = Setup { server: &setup.launch.server, ..setup }.values();
    let mut hits = Vec::new();
    for value in setup.values() {
        if setup.is_for_a_shell(&value) || !as_launched.contains(&value) {
            continue;
        }
        let Some(full) = expanded(&value, &home) else { continue };
        let shown = mask::text(&value);
        let message = text!(
            "No shell runs this command, so the server gets {shown} with the ~ as it is.",
            "该命令不经过 shell，因此服务器收到的 {shown} 中 ~ 不会被展开。"
        );
        let hit = Hit::new(Weight::Cause, message, text!("Use the full path.", "请使用完整路径。"));
        hits.push(hit.evidence(&value).subject(&value).server(setup.with_value(&value, &full)));
    }
    Some(hits)
}

/// For `~/path` and `--flag=~/path`.
fn expanded(value: &str, home: &str) -> Option<String> {
    let (before, after) = value.split_once('~')?;
    let starts_a_path = before.is_empty() || (before.starts_with('-') && before.ends_with('='));
    if starts_a_path && (after.is_empty() || after.starts_with(['/', '\\'])) {
        Some(format!("{before}{home}{after}"))
    } else {
        None
    }
}
