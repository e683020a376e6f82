//! What the commands that change a file share: their flags, and how a change is printed.

use clap::Args;
use mcplumb_clients::FileDiff;
use mcplumb_findings::text;
use mcplumb_workbench::{Action, Preview};
use serde_json::{Value, json};

use crate::context::{Context, Success};
use crate::output::Output;

#[derive(Args, Clone, Copy)]
pub struct WriteFlags {
    /// Only print the diff
    #[arg(long)]
    pub dry_run: bool,
    /// Go ahead despite a warning, such as a running client
    #[arg(long)]
    pub force: bool,
}

pub async fn change(
    Context { workbench, out }: &Context,
    action: Action,
    write: WriteFlags,
) -> Success {
    let preview = if write.dry_run {
        workbench.changes.preview(action).await?
    } else {
        workbench.changes.perform(action, write.force).await?
    };
    print_change(out, &preview, write);
    out.value(change_json(out, &preview, write));
    Ok(true)
}

pub fn print_change(out: &Output, preview: &Preview, write: WriteFlags) {
    print_diffs(out, &preview.diffs);
    for warning in &preview.warnings {
        out.line(out.describe(warning));
    }
    for note in &preview.notes {
        out.say(note);
    }
    if preview.diffs.is_empty() {
        out.say(&text!("Nothing needs to change.", "无需更改。"));
    } else if write.dry_run {
        out.say(&text!("Nothing was written.", "未写入任何内容。"));
    } else {
        let (id, summary) = (preview.id, preview.summary.get(out.language));
        out.say(&text!(
            "Done: {summary} (take it back with `mcplumb undo {id}`)",
            "已完成：{summary}（可用 `mcplumb undo {id}` 撤销）"
        ));
    }
}

pub fn change_json(out: &Output, preview: &Preview, write: WriteFlags) -> Value {
    let applied = !write.dry_run && !preview.diffs.is_empty();
    let warnings: Vec<_> =
        preview.warnings.iter().map(|warning| out.problem_json(warning)).collect();
    json!({
        "id": if applied { Some(preview.id) } else { None },
        "applied": applied,
        "summary": preview.summary.get(out.language),
        "diffs": preview.diffs,
        "notes": out.texts_json(&preview.notes),
        "warnings": warnings,
    })
}

pub fn print_diffs(out: &Output, diffs: &[FileDiff]) {
    for FileDiff { file, diff } in diffs {
        let file = file.display();
        out.line(format!("--- {file}\n+++ {file}\n{}", diff.trim_end_matches('\n')));
    }
}
