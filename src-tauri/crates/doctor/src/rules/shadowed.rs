use super::*;

pub const RULE: Rule = Rule { code: Code::Shadowed, check };

fn check(case: &Case) -> Option<Vec<Hit>> {
    let entry = case.setup?.entry?;
    if let Some(reason) = entry.source.unread.clone() {
        return Hit::new(
            Weight::Warning,
            reason,
            text!("Until then, this entry has no effect.", "在此之前，该条目不起作用。"),
        )
        .only()
        .filter(|_| entry.source.shared);
    }
    let winner = entry.overridden_by.last()?;
    let message = text!(
        "Where both apply, the entry of this name in {winner} wins.",
        "两者同时适用时，以 {winner} 中的同名条目为准。"
    );
    Hit::new(
        Weight::Warning,
        message,
        text!("Edit that one, or remove one of the two.", "请编辑那个条目，或删除其中之一。"),
    )
    .only()
}
