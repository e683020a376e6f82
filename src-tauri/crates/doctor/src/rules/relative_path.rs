use super::*;

pub const RULE: Rule = Rule { code: Code::RelativePath, check };

fn check(case: &Case) -> Option<Vec<Hit>> {
    let setup = case.local()?;
    let (path, found) = setup.trials.misplaced.first()?;
    let (label, folder) = (case.label(), setup.launch.cwd.display());
    let message = text!(
        "{label} starts the server in {folder}, where {path} does not exist.",
        "{label} 在 {folder} 中启动服务器，那里没有 {path}。"
    );
    let hit = Hit::new(Weight::Cause, message, text!("Use the full path.", "请使用完整路径。"))
        .evidence(path);
    let Some(found) = found else { return hit.only() };
    hit.remedy(Remedy::Substitute(Box::new(setup.with_value(path, &found.to_string_lossy()))))
        .only()
}
