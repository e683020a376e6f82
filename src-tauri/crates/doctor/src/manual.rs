//! The manual's page of codes.

use mcplumb_findings::{Code, Layer};

const INTRODUCTION: &str = "# Codes

Generated from `findings/src/code.rs` by `UPDATE=1 cargo test --workspace generated`. \
[The doctor](doctor.md) says how they are used.
";

/// The page of codes, as Markdown.
pub fn manual() -> String {
    let mut page = INTRODUCTION.to_owned();
    for layer in Layer::ALL {
        page += &section(&format!("{layer:?}"), Some(layer));
    }
    page + &section("mcplumb's own jobs", None)
}

fn section(title: &str, layer: Option<Layer>) -> String {
    let mut codes: Vec<&Code> = Code::ALL.iter().filter(|code| code.layer() == layer).collect();
    codes.sort_by_key(|code| code.name());
    let mut section = format!("\n## {title}\n\n| Code | Meaning |\n|---|---|\n");
    for code in codes {
        section += &format!("| `{code}` | {} |\n", code.about());
    }
    section
}
