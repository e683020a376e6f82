use super::*;

pub const RULE: Rule = Rule {
    code: "stale-tap",
    layer: Layer::Entry,
    about: "The entry starts a copy of mcplumb that is no longer there.",
    check,
};

fn check(case: &Case) -> Option<Vec<Hit>> {
    let setup = case.setup.filter(|setup| setup.trials.tap_is_missing)?;
    let message = text!(
        "The entry is recorded through a copy of mcplumb that no longer exists, so it cannot start.",
        "该条目通过一个已不存在的 mcplumb 副本进行记录，因此无法启动。"
    );
    let hit = Hit::new(
        Weight::Error,
        message,
        text!("Point it at this installation, or switch recording off.", "请让它指向当前安装，或关闭记录。"),
    );
    hit.evidence(&setup.entry?.wrapper.as_ref()?.program).remedy(Remedy::RecordAgain).only()
}
