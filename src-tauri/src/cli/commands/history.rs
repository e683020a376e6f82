use clap::Subcommand;
use mcplumb_findings::text;
use mcplumb_workbench::{Action, HistoryItem};
use serde_json::{Value, json};

use crate::context::{Context, Success};
use crate::output::{Output, local_time};
use crate::writing::{WriteFlags, change, print_diffs};

#[derive(Subcommand)]
pub enum Command {
    /// List the changes that mcplumb has made, with their diffs
    ///
    /// 列出 mcplumb 做过的更改及其差异
    History { id: Option<i64> },
    /// Take a change back; by default, the latest
    ///
    /// 撤销一次更改；默认为最近一次
    Undo {
        id: Option<i64>,
        #[command(flatten)]
        write: WriteFlags,
    },
    /// Write again the servers of a change that a client has dropped
    ///
    /// 重新写入某次更改中被客户端丢弃的服务器
    BringBack {
        id: i64,
        #[command(flatten)]
        write: WriteFlags,
    },
}

pub async fn run(context: &Context, command: Command) -> Success {
    match command {
        Command::History { id } => history(context, id).await,
        Command::Undo { id, write } => change(context, Action::Undo { change: id }, write).await,
        Command::BringBack { id, write } => {
            change(context, Action::BringBack { change: id }, write).await
        }
    }
}

async fn history(Context { workbench, out }: &Context, only: Option<i64>) -> Success {
    let mut items = workbench.journal.history().await?;
    if let Some(id) = only {
        items.retain(|item| item.id == id);
    }
    for item in items.iter().rev() {
        print_item(out, item);
    }
    if items.is_empty() {
        out.say(&text!("There is no such change yet.", "还没有这样的更改。"));
    }
    let changes: Value = items.iter().map(|item| item_json(out, item)).collect();
    out.value(json!({ "changes": changes }));
    Ok(only.is_none() || !items.is_empty())
}

fn print_item(out: &Output, item: &HistoryItem) {
    let id = item.id;
    let heading =
        format!("#{id}  {}  {}", local_time(item.time, "%F %T"), item.summary.get(out.language));
    if item.undone {
        out.say(&text!("{heading} (undone)", "{heading}（已撤销）"));
    } else {
        out.line(heading);
    }
    if !item.dropped.is_empty() {
        let names = item.dropped.join(", ");
        out.say(&text!(
            "No longer in the file: {names}. `mcplumb bring-back {id}` writes it again.",
            "已不在文件中：{names}。可用 `mcplumb bring-back {id}` 重新写入。"
        ));
    }
    print_diffs(out, &item.diffs);
    out.line("");
}

fn item_json(out: &Output, item: &HistoryItem) -> Value {
    json!({
        "id": item.id,
        "time": local_time(item.time, "%FT%T%:z"),
        "summary": item.summary.get(out.language),
        "undone": item.undone,
        "dropped": item.dropped,
        "diffs": item.diffs,
    })
}
