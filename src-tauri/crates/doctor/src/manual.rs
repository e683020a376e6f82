use mcplumb_findings::Layer;

use crate::relayed::RELAYED;
use crate::rules::RULES;

/// The page of codes, as Markdown.
pub fn manual() -> String {
    use Layer::*;
    let mut page =
        "# Doctor codes\n\nGenerated from the rules by `UPDATE=1 cargo test --workspace \
        generated`. [The doctor](doctor.md) says how they are used.\n"
            .to_owned();
    for layer in [File, Entry, Launch, Transport, Handshake, Tools, Results, Model] {
        let mut codes: Vec<_> = RULES
            .iter()
            .map(|rule| (rule.code, rule.layer, rule.about))
            .chain(RELAYED.iter().copied())
            .filter(|(_, own, _)| *own == layer)
            .collect();
        codes.sort_by_key(|(code, ..)| *code);
        page += &format!("\n## {layer:?}\n\n| Code | Meaning |\n|---|---|\n");
        page.extend(codes.iter().map(|(code, _, about)| format!("| `{code}` | {about} |\n")));
    }
    page
}
