//! What the commands that change a file share: their flags, and how a change is printed.

use clap::Args;
use mcplumb_clients::FileDiff;
use mcplumb_findings::{Result, text};
use mcplumb_workbench::{Action, MadeChange};
use serde_json::{Value, json};

use crate::context::{Context, Success};
use crate::output::Output;

#[derive(Args, Clone, Copy)]
pub struct WriteFlags {
    /// Only print the diff
    ///
    /// 只输出差异
    #[arg(long)]
    pub dry_run: bool,
    /// Go ahead despite a warning, such as a running client
    ///
    /// 即使有警告（例如客户端正在运行）也继续
    #[arg(long)]
    pub force: bool,
}

pub async fn change(context: &Context, action: Action, write: WriteFlags) -> Success {
    let (made, out) = (make_change(context, action, write).await?, &context.out);
    print_change(out, &made);
    out.value(change_json(out, &made));
    Ok(true)
}

pub async fn make_change(
    context: &Context,
    action: Action,
    write: WriteFlags,
) -> Result<MadeChange> {
    let changes = &context.workbench.changes;
    if write.dry_run {
        Ok(MadeChange { number: None, report: changes.preview(action).await?.report })
    } else {
        changes.perform(action, write.force).await
    }
}

pub fn print_change(out: &Output, MadeChange { number, report }: &MadeChange) {
    print_diffs(out, &report.diffs);
    for warning in &report.warnings {
        out.line(out.describe(warning));
    }
    for note in &report.notes {
        out.say(note);
    }
    if let Some(number) = number {
        let summary = report.summary.get(out.language);
        out.say(&text!(
            "Done: {summary} (take it back with `mcplumb undo {number}`)",
            "已完成：{summary}（可用 `mcplumb undo {number}` 撤销）"
        ));
    } else if report.diffs.is_empty() {
        out.say(&text!("Nothing needs to change.", "无需更改。"));
    } else {
        out.say(&text!("Nothing was written.", "未写入任何内容。"));
    }
}

pub fn change_json(out: &Output, MadeChange { number, report }: &MadeChange) -> Value {
    let warnings: Vec<_> =
        report.warnings.iter().map(|warning| out.problem_json(warning)).collect();
    json!({
        "id": number,
        "applied": number.is_some(),
        "summary": report.summary.get(out.language),
        "diffs": report.diffs,
        "notes": out.texts_json(&report.notes),
        "warnings": warnings,
    })
}

pub fn print_diffs(out: &Output, diffs: &[FileDiff]) {
    for FileDiff { file, diff } in diffs {
        let file = file.display();
        out.line(format!("--- {file}\n+++ {file}\n{}", diff.trim_end_matches('\n')));
    }
}
