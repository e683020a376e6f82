use super::*;

pub const RULE: Rule = Rule { code: Code::ToolChanged, check };

fn check(case: &Case) -> Option<Vec<Hit>> {
    let hit = |change: &crate::ToolChange| {
        let message = text!(
            "The tool {} has changed since it was last seen.",
            "工具 {} 自上次查看以来发生了变化。",
            change.tool
        );
        Hit::new(
            Weight::Warning,
            message,
            text!(
                "Read the change: the model is told all of it.",
                "请查看变化的内容：模型会读到其中的全部文字。"
            ),
        )
        .evidence(&change.diff)
    };
    Some(case.probed?.tool_changes.iter().map(hit).collect())
}
