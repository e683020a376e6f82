use std::path::{Path, PathBuf};

use clap::Args;
use mcplumb_findings::{Code, Problem, Text, text};
use mcplumb_workbench::{ConnectOptions, Offerings, Snapshot, SnapshotChange};
use serde_json::{Value, json};

use crate::answers::AnswerArguments;
use crate::context::{Context, Success};
use crate::input::read_file;
use crate::output::Output;
use crate::server_arguments::ServerArguments;

#[derive(Args)]
pub struct Show {
    #[arg(value_name = "CLIENT/NAME")]
    address: Option<String>,
    /// Compare them with this file. Exits with 1 on any difference
    ///
    /// 与此文件比较；有任何差异则以 1 退出
    #[arg(long, value_name = "FILE")]
    snapshot: Option<PathBuf>,
    /// Write that file
    ///
    /// 写入该文件
    #[arg(long, requires = "snapshot")]
    update: bool,
    /// Speak all that mcplumb can, and not as the entry's client does
    ///
    /// 使用 mcplumb 支持的全部协议功能，而不模仿条目所属的客户端
    #[arg(long)]
    full_protocol: bool,
    #[command(flatten)]
    answers: AnswerArguments,
    #[command(flatten)]
    server: ServerArguments,
}

pub async fn run(context: &Context, show: Show) -> Success {
    show.answers.hand_over(context).await?;
    let options = ConnectOptions { full_protocol: show.full_protocol, ..ConnectOptions::default() };
    let target = show.server.target(show.address)?;
    let offerings = context.workbench.playground.offerings_once(target, options).await?;
    match show.snapshot {
        Some(file) => compare(&context.out, &Snapshot::of(&offerings)?, &file, show.update).await,
        None => list(&context.out, &offerings),
    }
}

async fn compare(out: &Output, now: &Snapshot, file: &Path, update: bool) -> Success {
    let shown = file.display();
    let mut changes = Vec::new();
    if file.exists() {
        changes = Snapshot::parse(&read_file(file).await?)?.changes_to(now);
    } else if !update {
        let message = text!("There is no snapshot {shown}.", "快照 {shown} 不存在。");
        let fix = text!("Write it with --update, and commit it.", "请用 --update 写入它，并提交。");
        return Err(Problem::new(Code::Io, message).fix(fix));
    }
    let mut values = Vec::new();
    for SnapshotChange { is_breaking, kind, name, what } in &changes {
        let weight =
            if *is_breaking { text!("breaking", "不兼容") } else { text!("harmless", "兼容") };
        let what = what.get(out.language);
        out.line(format!("{}  {kind} {name}: {what}", weight.get(out.language)));
        values.push(json!({ "breaking": is_breaking, "kind": kind, "name": name, "change": what }));
    }
    let writes = update && !(file.exists() && changes.is_empty());
    if writes {
        std::fs::write(file, now.to_text()).map_err(|error| Problem::io(file, &error))?;
        out.say(&text!("Wrote {shown}.", "已写入 {shown}。"));
    } else if changes.is_empty() {
        out.say(&text!(
            "The server offers what {shown} says.",
            "服务器提供的内容与 {shown} 一致。"
        ));
    } else {
        out.say(&text!(
            "If this is meant, run it again with --update.",
            "如果这是有意的，请加上 --update 再运行一次。"
        ));
    }
    out.value(json!({ "changes": values, "written": writes }));
    Ok(update || changes.is_empty())
}

fn list(out: &Output, offerings: &Offerings) -> Success {
    let lists = [
        ("tools", &offerings.tools, "name"),
        ("resources", &offerings.resources, "uri"),
        ("resourceTemplates", &offerings.templates, "uriTemplate"),
        ("prompts", &offerings.prompts, "name"),
    ];
    let mut rows = Vec::new();
    // Joined as text, so that each item stays as the server wrote it.
    let mut members = Vec::new();
    for (kind, items, name_key) in lists {
        rows.extend(items.iter().map(|item| offering_row(kind, item, name_key)));
        members.push(format!("\"{kind}\":[{}]", items.join(",")));
    }
    out.table(&rows);
    if out.json {
        out.raw_json(&format!("{{{}}}", members.join(",")));
    }
    for problem in &offerings.problems {
        out.aside(&Text::same(&out.describe(problem)));
    }
    Ok(offerings.problems.is_empty())
}

fn offering_row(kind: &str, json: &str, name_key: &str) -> Vec<String> {
    let item: Value = serde_json::from_str(json).unwrap_or_default();
    let name = item[name_key].as_str().unwrap_or("?");
    let description = item["description"].as_str().unwrap_or_default();
    let first_line = description.lines().next().unwrap_or_default();
    vec![kind.to_owned(), name.to_owned(), first_line.to_owned()]
}
