use super::*;

pub const RULE: Rule = Rule { code: Code::StaleTap, check };

fn check(case: &Case) -> Option<Vec<Hit>> {
    let setup = case.setup?;
    let entry = setup.entry?;
    let wrapper = entry.wrapper.as_ref()?;
    if setup.trials.tap_is_missing {
        let message = text!(
            "The entry is recorded through a copy of mcplumb that no longer exists, so it cannot start.",
            "该条目通过一个已不存在的 mcplumb 副本进行记录，因此无法启动。"
        );
        let fix = text!(
            "Point it at this installation, or switch recording off.",
            "请让它指向当前安装，或关闭记录。"
        );
        return Hit::new(Weight::Error, message, fix)
            .evidence(&wrapper.program)
            .remedy(Remedy::RecordAgain)
            .only();
    }
    if wrapper.identity()? == entry.identity() {
        return None;
    }
    let message = text!(
        "The entry was copied, moved or renamed while it was recorded, so its traffic is filed under the old one.",
        "该条目在记录期间被复制、移动或改名，因此它的流量仍记在原来的条目名下。"
    );
    let fix = text!("Tell the tap where the entry is now.", "请让 tap 使用该条目现在的位置。");
    let old_place = wrapper.project.as_ref().or(wrapper.file.as_ref())?;
    Hit::new(Weight::Warning, message, fix).evidence(old_place).remedy(Remedy::RecordAgain).only()
}
