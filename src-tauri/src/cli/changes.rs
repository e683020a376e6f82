use std::path::PathBuf;

use clap::{Args, Subcommand, ValueEnum};
use mcplumb_clients::{FileDiff, Server};
use mcplumb_findings::text;
use mcplumb_workbench::{Action, Preview};
use serde_json::json;

use crate::arguments::{Spelled, no_target, read_text, seconds};
use crate::output::{Output, local_time};
use crate::{Context, Success};

#[derive(Subcommand)]
pub enum Command {
    /// Add a server to a client
    Add {
        name: String,
        #[command(flatten)]
        place: Place,
        #[command(flatten)]
        write: Write,
        #[command(flatten)]
        server: Spelled,
    },
    /// Change a server. What is not given stays
    Edit {
        #[command(flatten)]
        entry: Named,
        /// Remove this variable or header
        #[arg(long, value_name = "K")]
        unset: Vec<String>,
        /// Seconds for a tool call
        #[arg(long, value_parser = seconds)]
        timeout: Option<f64>,
        #[command(flatten)]
        server: Spelled,
    },
    /// Give a server another name
    Rename {
        #[command(flatten)]
        entry: Named,
        name: String,
    },
    /// Remove a server
    Remove(Named),
    /// Switch a server, or one of its tools, on
    Enable(Switched),
    /// Switch a server, or one of its tools, off
    Disable(Switched),
    /// Copy a server to other clients
    Copy {
        #[command(flatten)]
        entry: Named,
        #[arg(long, value_name = "CLIENT[:SCOPE]", required = true, value_delimiter = ',')]
        to: Vec<String>,
        #[arg(long)]
        name: Option<String>,
    },
    /// Add the servers in a README's snippet, read from a file or from stdin
    Import {
        file: Option<PathBuf>,
        #[command(flatten)]
        place: Place,
        #[arg(long)]
        name: Option<String>,
        #[command(flatten)]
        write: Write,
    },
    /// Edit a client's file in $EDITOR, or replace its text, with the client's rules checked
    EditFile {
        #[command(flatten)]
        place: Place,
        /// Take the new text from this file, or from stdin with -
        #[arg(long, value_name = "FILE")]
        from: Option<PathBuf>,
        #[command(flatten)]
        write: Write,
    },
    /// Have a client start a server through the tap, or stop that
    Record {
        state: State,
        #[arg(value_name = "CLIENT/NAME", required_unless_present = "all", conflicts_with = "all")]
        address: Option<String>,
        #[arg(long)]
        all: bool,
        #[command(flatten)]
        write: Write,
    },
    /// List the changes that mcplumb has made, with their diffs
    History { id: Option<i64> },
    /// Take a change back; by default, the latest
    Undo {
        id: Option<i64>,
        #[command(flatten)]
        write: Write,
    },
    /// Write again the servers of a change that a client has dropped
    BringBack {
        id: i64,
        #[command(flatten)]
        write: Write,
    },
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum State {
    On,
    Off,
}

#[derive(Args, Clone, Copy)]
pub struct Write {
    /// Only print the diff
    #[arg(long)]
    pub dry_run: bool,
    /// Go ahead despite a warning, such as a running client
    #[arg(long)]
    pub force: bool,
}

#[derive(Args)]
pub struct Named {
    #[arg(value_name = "CLIENT/NAME")]
    id: String,
    #[command(flatten)]
    write: Write,
}

#[derive(Args)]
pub struct Switched {
    #[command(flatten)]
    entry: Named,
    #[arg(long)]
    tool: Option<String>,
}

#[derive(Args)]
pub struct Place {
    #[arg(long)]
    client: String,
    /// user, project, local, or another that `mcplumb places` lists
    #[arg(long)]
    scope: Option<String>,
}

impl Place {
    fn source(self) -> String {
        self.scope.map_or(self.client.clone(), |scope| format!("{}:{scope}", self.client))
    }
}

impl Switched {
    fn action(self, enabled: bool) -> (Action, Write) {
        let Named { id, write } = self.entry;
        (
            if let Some(tool) = self.tool {
                Action::SetToolEnabled { id, tool, enabled }
            } else {
                Action::SetEnabled { id, enabled }
            },
            write,
        )
    }
}

pub async fn run(context @ Context { workbench, .. }: &Context, command: Command) -> Success {
    let (action, write) = match command {
        Command::Add { name, place, write, server } => (
            Action::Add {
                source: place.source(),
                name,
                server: server.server().ok_or_else(no_target)?,
            },
            write,
        ),
        Command::Edit { entry: Named { id, write }, unset, timeout, server } => {
            let old = workbench.servers.entry(id.clone()).await?;
            let server = Server {
                timeout: timeout.or(old.server.timeout),
                ..server.over(old.server.clone(), &unset)
            };
            (Action::Update { name: old.name, id, server, seen: old.server.into() }, write)
        }
        Command::Rename { entry: Named { id, write }, name } => {
            let server = workbench.servers.entry(id.clone()).await?.server;
            (Action::Update { seen: server.clone().into(), server, id, name }, write)
        }
        Command::Remove(Named { id, write }) => (Action::Remove { id }, write),
        Command::Enable(switched) => switched.action(true),
        Command::Disable(switched) => switched.action(false),
        Command::Copy { entry: Named { id, write }, to, name } => {
            (Action::Copy { id, sources: to, name }, write)
        }
        Command::Import { file, place, name, write } => (
            Action::Import {
                sources: vec![place.source()],
                text: read_text(file.as_deref()).await?,
                name,
            },
            write,
        ),
        Command::EditFile { place, from, write } => {
            let source = place.source();
            let old = workbench.servers.file_text(source.clone()).await?;
            let draft =
                if from.is_none() { Some(workbench.servers.edit_copy(&old).await?) } else { None };
            let text = read_text(from.as_deref().or(draft.as_deref())).await?;
            let done = change(
                context,
                Action::SaveFile { source, text, fingerprint: old.fingerprint, plain_utf8: false },
                write,
            )
            .await;
            match (&done, draft) {
                (Err(_), Some(draft)) => context.out.aside(&text!(
                    "Your text is kept in {}.",
                    "你的文本保存在 {}。",
                    draft.display()
                )),
                (_, draft) => drop(draft.map(std::fs::remove_file)),
            }
            return done;
        }
        Command::Record { state, address, write, .. } => {
            (Action::Record { id: address, on: state == State::On }, write)
        }
        Command::Undo { id, write } => (Action::Undo { change: id }, write),
        Command::BringBack { id, write } => (Action::BringBack { change: id }, write),
        Command::History { id } => return history(context, id).await,
    };
    change(context, action, write).await
}

pub async fn change(Context { workbench, out }: &Context, action: Action, write: Write) -> Success {
    let preview = if write.dry_run {
        workbench.changes.preview(action).await?
    } else {
        workbench.changes.perform(action, write.force).await?
    };
    print_change(out, &preview, !write.dry_run);
    out.value(change_json(out, &preview, !write.dry_run));
    Ok(true)
}

pub fn print_change(
    out: &Output,
    Preview { id, summary, diffs, notes, warnings }: &Preview,
    applied: bool,
) {
    print_diffs(out, diffs);
    warnings.iter().for_each(|warning| out.line(out.describe(warning)));
    notes.iter().for_each(|note| out.say(note));
    out.say(&match applied {
        _ if diffs.is_empty() => text!("Nothing needs to change.", "无需更改。"),
        true => text!("Done:", "已完成：").then(summary).then(&text!(
            "(take it back with `mcplumb undo {id}`)",
            "（可用 `mcplumb undo {id}` 撤销）"
        )),
        false => text!("Nothing was written.", "未写入任何内容。"),
    });
}

pub fn change_json(out: &Output, preview: &Preview, applied: bool) -> serde_json::Value {
    let applied = applied && !preview.diffs.is_empty();
    let warnings: Vec<_> =
        preview.warnings.iter().map(|warning| out.problem_json(warning)).collect();
    json!({
        "id": applied.then_some(preview.id),
        "applied": applied,
        "summary": preview.summary.get(out.language),
        "diffs": preview.diffs,
        "notes": out.texts_json(&preview.notes),
        "warnings": warnings,
    })
}

fn print_diffs(out: &Output, diffs: &[FileDiff]) {
    diffs.iter().for_each(|FileDiff { file, diff }| {
        out.line(format!("--- {0}\n+++ {0}\n{1}", file.display(), diff.trim_end_matches('\n')))
    });
}

async fn history(Context { workbench, out }: &Context, only: Option<i64>) -> Success {
    let mut items = workbench.journal.history().await?;
    items.retain(|item| only.is_none_or(|id| id == item.id));
    for item in items.iter().rev() {
        let undone =
            if item.undone { text!(" (undone)", "（已撤销）") } else { text!("", "") };
        out.line(format!(
            "#{}  {}  {}{}",
            item.id,
            local_time(item.time, "%F %T"),
            item.summary.get(out.language),
            undone.get(out.language)
        ));
        if !item.dropped.is_empty() {
            out.say(&text!(
                "No longer in the file: {}. `mcplumb bring-back {}` writes it again.",
                "已不在文件中：{}。可用 `mcplumb bring-back {}` 重新写入。",
                item.dropped.join(", "),
                item.id
            ));
        }
        print_diffs(out, &item.diffs);
        out.line("");
    }
    if items.is_empty() {
        out.say(&text!("There is no such change yet.", "还没有这样的更改。"));
    }
    let entry = |item: &mcplumb_workbench::HistoryItem| {
        json!({
            "id": item.id,
            "time": local_time(item.time, "%FT%T%:z"),
            "summary": item.summary.get(out.language),
            "undone": item.undone,
            "dropped": item.dropped,
            "diffs": item.diffs,
        })
    };
    out.value(json!({ "changes": items.iter().map(entry).collect::<Vec<_>>() }));
    Ok(only.is_none() || !items.is_empty())
}
