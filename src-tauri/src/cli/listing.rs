use std::path::PathBuf;

use clap::Subcommand;
use mcplumb_clients::client;
use mcplumb_findings::{Text, text};
use mcplumb_workbench::ServerRow;
use serde_json::json;

use crate::output::merged;
use crate::{Context, Success};

#[derive(Subcommand)]
pub enum Command {
    /// List every client's servers. Starts nothing
    List {
        #[arg(long)]
        client: Option<String>,
    },
    /// Show the files that are looked at, or add a project folder or a file
    Places {
        /// A project folder or, with --client, a file in that client's format
        #[arg(long, value_name = "PATH", conflicts_with = "remove")]
        add: Option<PathBuf>,
        #[arg(long, requires = "add")]
        client: Option<String>,
        #[arg(long, value_name = "PATH")]
        remove: Option<PathBuf>,
    },
    /// Allow a server from a project's file to be started, as its command now stands
    Accept {
        #[arg(value_name = "CLIENT/NAME")]
        address: String,
        /// Only show what it would run
        #[arg(long)]
        dry_run: bool,
    },
}

pub async fn run(context @ Context { workbench, out }: &Context, command: Command) -> Success {
    match command {
        Command::List { client } => return list(context, client).await,
        Command::Places { add, client, remove } => {
            match (add, remove) {
                (Some(path), _) => workbench.preferences.add_place(path, client).await?,
                (_, Some(path)) => workbench.preferences.remove_place(path).await?,
                _ => {}
            }
            let mut sources = workbench.servers.overview().await?.sources;
            sources.retain(|source| !source.stranded);
            let state = |source: &mcplumb_workbench::SourceRow| {
                if source.exists {
                    source.unread.clone().unwrap_or(Text::same(""))
                } else {
                    text!("(no file)", "（无此文件）")
                }
            };
            out.table(
                sources
                    .iter()
                    .map(|source| {
                        vec![
                            format!("{}:{}", source.client, source.scope),
                            format!(
                                "{} {}",
                                source.file.display(),
                                state(source).get(out.language)
                            ),
                        ]
                    })
                    .collect(),
            );
            let listed = sources.iter().map(|source| {
                json!({
                    "id": format!("{}:{}", source.client, source.scope),
                    "file": source.file.to_string_lossy(),
                    "exists": source.exists,
                    "read": source.unread.is_none(),
                })
            });
            out.value(json!({ "sources": listed.collect::<Vec<_>>() }));
        }
        Command::Accept { address, dry_run: true } => {
            let (command, _) = workbench.acceptance.command_to_accept(address).await?;
            out.line(&command);
            out.value(json!({ "command": command }));
        }
        Command::Accept { address, .. } => {
            let (command, fingerprint) =
                workbench.acceptance.command_to_accept(address.clone()).await?;
            workbench.acceptance.accept(fingerprint).await?;
            out.say(&text!(
                "{address} may now run:\n{command}",
                "{address} 现在可以运行：\n{command}"
            ));
            out.value(json!({ "accepted": address }));
        }
    }
    Ok(true)
}

async fn list(Context { workbench, out }: &Context, only: Option<String>) -> Success {
    let only = only.as_deref().map(client).transpose()?.map(|client| client.id);
    let mut overview = workbench.servers.overview().await?;
    overview.servers.retain(|server| only.is_none_or(|only| only == server.client));
    overview.findings.retain(|finding| {
        only.is_none_or(|only| finding.client.as_deref().is_none_or(|client| client == only))
    });

    for source in
        overview.sources.iter().filter(|source| only.is_none_or(|only| only == source.client))
    {
        let rows: Vec<_> = overview
            .servers
            .iter()
            .filter(|server| server.source == source.id)
            .map(|server| row(server, out.language))
            .collect();
        if !rows.is_empty() {
            match &source.project {
                Some(project) if !source.file.starts_with(project) => {
                    out.line(format!("{} ({})", source.file.display(), project.display()))
                }
                _ => out.line(source.file.to_string_lossy()),
            }
            source
                .unread
                .iter()
                .for_each(|unread| out.line(format!("  {}", unread.get(out.language))));
            out.table(rows);
        }
    }
    if overview.servers.is_empty() {
        out.say(&text!(
            "No servers were found. These files were looked at:",
            "没有找到服务器。已查找以下文件："
        ));
        overview
            .sources
            .iter()
            .filter(|source| only.is_none_or(|only| only == source.client))
            .for_each(|source| out.line(format!("  {}", source.file.display())));
        out.say(&text!(
            "Try a server with `mcplumb probe -- COMMAND` or `mcplumb probe --url URL`.",
            "可用 `mcplumb probe -- COMMAND` 或 `mcplumb probe --url URL` 试连一个服务器。"
        ));
    }
    overview.findings.iter().for_each(|finding| out.finding(finding));
    let entry = |server: &ServerRow| {
        let ServerRow { client, name, file, transport, enabled, recording, .. } = server;
        let required = json!({
            "client": client,
            "name": name,
            "file": file.to_string_lossy(),
            "transport": transport,
            "enabled": enabled,
            "recording": recording,
        });
        merged(
            required,
            json!({
                "address": server.address,
                "id": server.id,
                "scope": server.scope,
                "project": server.project.as_ref().map(|project| project.to_string_lossy()),
                "summary": server.summary,
                "overridden_by": server.overridden_by,
            }),
        )
    };
    out.value(json!({
        "servers": overview.servers.iter().map(entry).collect::<Vec<_>>(),
        "findings": out.findings_json(&overview.findings),
    }));
    Ok(!overview.findings.iter().any(|finding| finding.is_error()))
}

fn row(server: &ServerRow, language: mcplumb_findings::Language) -> Vec<String> {
    let states = [
        Some(if server.enabled { text!("on", "开") } else { text!("off", "关") }),
        server.recording.then(|| text!("recording", "记录中")),
        server.needs_acceptance.then(|| text!("not accepted", "未接受")),
        server.overridden_by.last().map(|winner| text!("{winner} wins", "以 {winner} 为准")),
    ];
    let states: Vec<_> = states.iter().flatten().map(|state| state.get(language)).collect();
    vec![
        format!("  {}", server.address),
        server.transport.name().into(),
        states.join(", "),
        server.summary.clone(),
    ]
}
