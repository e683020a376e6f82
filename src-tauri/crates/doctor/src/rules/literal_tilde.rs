use super::*;

pub const RULE: Rule = Rule {
    code: "literal-tilde",
    layer: Layer::Entry,
    about: "A path starts with `~`, which only a shell expands.",
    check,
};

fn check(case: &Case) -> Option<Vec<Hit>> {
    let setup = case.local()?;
    let home = setup.host.home.to_string_lossy();
    let expanded = |value: &str| {
        let (flag, path) =
            value.split_at(value.find("=~").filter(|_| value.starts_with('-')).map_or(0, |index| index + 1));
        path.strip_prefix('~')
            .filter(|rest| rest.is_empty() || rest.starts_with(['/', '\\']))
            .map(|rest| format!("{flag}{home}{rest}"))
    };
    let (server, value) = setup.rewritten(expanded)?;
    let message = text!(
        "No shell runs this command, so the server gets {value} with the ~ as it is.",
        "该命令不经过 shell，因此服务器收到的 {value} 中 ~ 不会被展开。"
    );
    let is_own_file = !setup.entry.is_some_and(|entry| entry.source.shared);
    Hit::new(Weight::Cause, message, text!("Use the full path.", "请使用完整路径。"))
        .evidence(&value)
        .server(server, is_own_file)
        .only()
}
