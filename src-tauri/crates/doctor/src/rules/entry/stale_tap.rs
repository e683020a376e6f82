//! A recorded entry names a tap that is gone or that cmd cuts, or has itself moved since recording began.

use std::path::Path;

use mcplumb_clients::Wrapper;
use mcplumb_findings::{Code, ServerId, text};

use crate::case::Case;
use crate::diagnosis::Remedy;
use crate::rule::{Hit, Rule, Weight};

pub const RULE: Rule = Rule { code: Code::StaleTap, check };

fn check(case: &Case) -> Vec<Hit> {
    let Some(setup) = case.setup else { return Vec::new() };
    let Some(entry) = setup.entry else { return Vec::new() };
    let Some(wrapper) = &entry.wrapper else { return Vec::new() };
    if setup.trials.tap_is_missing {
        return vec![missing_tap(wrapper)];
    }
    if entry.source.may_be_joined_for_cmd(setup.host.os) && entry.tap_is_cut_by_cmd() {
        return vec![cut_tap(case, wrapper)];
    }
    let Some(recorded_as) = wrapper.identity() else { return Vec::new() };
    // One tap serves every client that reads the file.
    let is_for_another_reader = matches!(&recorded_as, ServerId::Entry { file, name, .. }
        if entry.source.shared && entry.source.file == Path::new(file) && *name == entry.name);
    if recorded_as == entry.identity() || is_for_another_reader {
        return Vec::new();
    }
    vec![moved_entry(wrapper)]
}

fn missing_tap(wrapper: &Wrapper) -> Hit {
    let message = text!(
        "The entry is recorded through a copy of mcplumb that no longer exists, so it cannot \
         start.",
        "该条目通过一个已不存在的 mcplumb 副本进行记录，因此无法启动。"
    );
    let fix = text!(
        "Point it at this installation, or switch recording off.",
        "请让它指向当前安装，或关闭记录。"
    );
    Hit::new(Weight::Error, message, fix).evidence(&wrapper.program).remedy(Remedy::RecordAgain)
}

fn cut_tap(case: &Case, wrapper: &Wrapper) -> Hit {
    let message = text!(
        "{}'s CLI gives cmd the entry's words without quotes, and cmd cuts those of the tap, so it \
         cannot start there.",
        "{} 命令行把条目的各部分不加引号地交给 cmd，cmd 会截断 tap 的参数，因此它无法在那里启动。",
        case.client_label()
    );
    let fix = text!("Have the tap's words written anew.", "请重新写入 tap 的参数。");
    Hit::new(Weight::Error, message, fix).evidence(&wrapper.program).remedy(Remedy::RecordAgain)
}

fn moved_entry(wrapper: &Wrapper) -> Hit {
    let message = text!(
        "The entry was copied, moved or renamed while it was recorded, so its traffic is filed \
         under the old one.",
        "该条目在记录期间被复制、移动或改名，因此它的流量仍记在原来的条目名下。"
    );
    let fix = text!("Tell the tap where the entry is now.", "请让 tap 使用该条目现在的位置。");
    let old_place = wrapper.project.as_deref().or(wrapper.file.as_deref()).unwrap_or_default();
    Hit::new(Weight::Warning, message, fix).evidence(old_place).remedy(Remedy::RecordAgain)
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use super::*;
    use crate::scenario::Scenario;

    fn recorded_as(name: &str) -> Scenario {
        let mut wrapper = Wrapper::default();
        wrapper.program = "/opt/mcplumb".into();
        wrapper.client = Some("codex".into());
        wrapper.file = Some("/home/me/config".into());
        wrapper.name = Some(name.into());
        Scenario::command("codex", &["server"]).entry_with(|entry| entry.wrapper = Some(wrapper))
    }

    #[test]
    fn a_tap_that_is_gone() {
        let scenario = recorded_as("demo").trials_with(|trials| trials.tap_is_missing = true);
        assert_snapshot!(scenario.report(RULE), @r"
        error stale-tap
        message: The entry is recorded through a copy of mcplumb that no longer exists, so it
          cannot start.
        fix: Point it at this installation, or switch recording off.
        evidence: /opt/mcplumb
        remedy: record again
        ");
    }

    #[test]
    fn an_entry_that_was_renamed() {
        assert_snapshot!(recorded_as("old").report(RULE), @r"
        warning stale-tap
        message: The entry was copied, moved or renamed while it was recorded, so its traffic is
          filed under the old one.
        fix: Tell the tap where the entry is now.
        evidence: /home/me/config
        remedy: record again
        ");
    }

    #[test]
    fn silent_for_a_tap_that_is_in_place() {
        recorded_as("demo").assert_silent(RULE);
    }
}
