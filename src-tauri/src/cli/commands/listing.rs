use std::path::PathBuf;

use clap::Subcommand;
use mcplumb_doctor::Status;
use mcplumb_findings::{Code, Finding, Text, text};
use mcplumb_workbench::{CommandToAccept, Health, Issue, Overview, ServerRow, SourceRow};
use serde_json::{Value, json};

use crate::context::{Context, Success};
use crate::health::{health_json, summary};
use crate::output::Output;

#[derive(Subcommand)]
pub enum Command {
    /// List every client's servers. Starts nothing
    ///
    /// 列出每个客户端的服务器，不启动任何程序
    List {
        #[arg(long)]
        client: Option<String>,
        /// Only what each client goes by when it is started in this folder
        ///
        /// 只显示各客户端在此文件夹中启动时采用的内容
        #[arg(long, value_name = "DIR")]
        project: Option<PathBuf>,
    },
    /// Show the files that are looked at, or add a project folder or a file
    ///
    /// 显示查找的文件，或添加项目文件夹或文件
    Places {
        /// A project folder or, with --client, a file in that client's format
        ///
        /// 项目文件夹；加上 --client 则是该客户端格式的文件
        #[arg(long, value_name = "PATH", conflicts_with = "remove")]
        add: Option<PathBuf>,
        #[arg(long, requires = "add")]
        client: Option<String>,
        /// Stop looking at what was added
        ///
        /// 不再查看之前添加的位置
        #[arg(long, value_name = "PATH")]
        remove: Option<PathBuf>,
        /// Do not look at a project that a client knows
        ///
        /// 不查看客户端已知的某个项目
        #[arg(long, value_name = "PATH", conflicts_with_all = ["add", "remove", "unhide"])]
        hide: Option<PathBuf>,
        /// Look at it again
        ///
        /// 重新查看它
        #[arg(long, value_name = "PATH", conflicts_with_all = ["add", "remove"])]
        unhide: Option<PathBuf>,
    },
    /// Allow a server from a project's file to be started, as its command now stands
    ///
    /// 允许按当前的命令启动项目文件中的服务器
    Accept {
        #[arg(value_name = "CLIENT/NAME")]
        address: String,
        /// Only show what it would run
        ///
        /// 只显示它会运行什么
        #[arg(long)]
        dry_run: bool,
    },
}

pub async fn run(context: &Context, command: Command) -> Success {
    match command {
        Command::List { client, project } => list(context, client, project).await,
        Command::Places { add, client, remove, hide, unhide } => {
            let preferences = &context.workbench.preferences;
            if let Some(path) = add {
                preferences.add_place(path, client).await?;
            } else if let Some(path) = remove {
                preferences.remove_place(path).await?;
            } else if let Some(path) = hide {
                preferences.set_hidden(path, true).await?;
            } else if let Some(path) = unhide {
                preferences.set_hidden(path, false).await?;
            }
            places(context).await
        }
        Command::Accept { address, dry_run } => accept(context, address, dry_run).await,
    }
}

async fn list(
    Context { workbench, out }: &Context,
    client: Option<String>,
    project: Option<PathBuf>,
) -> Success {
    let only = client.as_deref().map(mcplumb_clients::client).transpose()?;
    let (mut overview, healths) = match project {
        Some(folder) => workbench.servers.project_with_health(&folder).await?,
        None => workbench.servers.overview_with_health().await?,
    };
    let mut servers: Vec<(ServerRow, Health)> = overview.servers.drain(..).zip(healths).collect();
    if let Some(only) = only {
        servers.retain(|(server, _)| server.client == only.id);
        overview.sources.retain(|source| source.client == only.id);
        overview
            .findings
            .retain(|finding| finding.client.as_deref().is_none_or(|client| client == only.id));
    }
    let has_error = overview.has_error_in_sight();
    let Overview { sources, findings, .. } = overview;
    for source in &sources {
        print_source(out, source, &servers);
    }
    if servers.is_empty() {
        print_where_we_looked(out, &sources);
    }
    print_findings(out, &findings);
    out.value(json!({
        "servers": servers.iter().map(|(server, health)| server_json(out, server, health)).collect::<Value>(),
        "findings": out.findings_json(&findings),
    }));
    Ok(!has_error)
}

fn print_source(out: &Output, source: &SourceRow, servers: &[(ServerRow, Health)]) {
    let own: Vec<_> = servers.iter().filter(|(server, _)| server.source == source.id).collect();
    let rows: Vec<_> = own.iter().map(|(server, health)| server_row(out, server, health)).collect();
    if rows.is_empty() {
        return;
    }
    match &source.project {
        Some(project) if !source.file.starts_with(project) => {
            out.line(format!("{} ({})", source.file.display(), project.display()));
        }
        _ => out.line(source.file.to_string_lossy()),
    }
    if let Some(unread) = &source.unread {
        out.line(format!("  {}", unread.get(out.language)));
    }
    out.table(&rows);
    let mut explained = Vec::new();
    for (server, health) in own {
        // One setting often keeps a whole file off.
        if server.off_by.is_some() && explained.contains(&&server.off_by) {
            continue;
        }
        explained.push(&server.off_by);
        for Issue { finding, .. } in &health.issues {
            if finding.problem.code == Code::SwitchedOff {
                out.line(format!("  {}", out.describe(&finding.problem)));
            }
        }
    }
}

/// A fault of a file that several clients read is printed once.
fn print_findings(out: &Output, findings: &[Finding]) {
    for (index, finding) in findings.iter().enumerate() {
        let is_same = |earlier: &Finding| {
            Finding { client: finding.client.clone(), ..earlier.clone() } == *finding
        };
        if finding.server.is_some() || !findings[..index].iter().any(is_same) {
            out.finding(finding);
        }
    }
}

fn print_where_we_looked(out: &Output, sources: &[SourceRow]) {
    out.say(&text!(
        "No servers were found. These files were looked at:",
        "没有找到服务器。已查找以下文件："
    ));
    for source in sources.iter().filter(|source| source.exists || !source.in_found_project) {
        out.line(format!("  {}", source.file.display()));
    }
    out.say(&text!(
        "Try a server with `mcplumb probe -- COMMAND` or `mcplumb probe --url URL`.",
        "可用 `mcplumb probe -- COMMAND` 或 `mcplumb probe --url URL` 试连一个服务器。"
    ));
}

fn server_row(out: &Output, server: &ServerRow, health: &Health) -> Vec<String> {
    let mut states = vec![if server.enabled { text!("on", "开") } else { text!("off", "关") }];
    if server.recording {
        states.push(text!("recording", "记录中"));
    }
    if server.needs_acceptance {
        states.push(text!("not accepted", "未接受"));
    }
    if !matches!(health.status, Status::Off | Status::NotAccepted | Status::NotChecked) {
        states.push(Text::same(&summary(out, health)));
    }
    if let Some(winner) = server.overridden_by.last() {
        states.push(text!("{winner} wins", "以 {winner} 为准"));
    }
    vec![
        format!("  {}", server.address),
        server.transport.name().into(),
        out.row(&states).join(", "),
        server.summary.clone(),
    ]
}

fn server_json(out: &Output, server: &ServerRow, health: &Health) -> Value {
    json!({
        "client": server.client,
        "name": server.name,
        "file": server.file.to_string_lossy(),
        "transport": server.transport,
        "enabled": server.enabled,
        "off_by": server.off_by.as_ref().map(|off| json!({
            "file": off.file.to_string_lossy(),
            "setting": off.setting,
            "how_to_switch_on": off.how_to_switch_on.get(out.language),
        })),
        "recording": server.recording,
        "address": server.address,
        "id": server.id,
        "scope": server.scope,
        "project": server.project.as_ref().map(|project| project.to_string_lossy()),
        "in_found_project": server.in_found_project,
        "off_in_projects": server.off_in_projects.iter().map(|off| {
            json!(off.project.as_ref().map(|project| project.to_string_lossy()))
        }).collect::<Value>(),
        "owner": server.owner,
        "needs_acceptance": server.needs_acceptance,
        "summary": server.summary,
        "overridden_by": server.overridden_by,
        "health": health_json(out, health),
    })
}

async fn places(Context { workbench, out }: &Context) -> Success {
    let mut rows = Vec::new();
    let mut entries = Vec::new();
    let Overview { projects, sources, .. } = workbench.servers.overview().await?;
    for source in sources {
        if source.stranded || (source.in_found_project && !source.exists) {
            continue;
        }
        let id = format!("{}:{}", source.client, source.scope);
        let mut file = source.file.display().to_string();
        if !source.exists {
            file += &format!(" {}", text!("(no file)", "（无此文件）").get(out.language));
        } else if let Some(unread) = &source.unread {
            file += &format!(" {}", unread.get(out.language));
        }
        entries.push(json!({
            "id": id,
            "file": source.file.to_string_lossy(),
            "exists": source.exists,
            "read": source.unread.is_none(),
            "owner": source.owner,
        }));
        rows.push(vec![id, file]);
    }
    out.table(&rows);
    for project in projects.iter().filter(|project| project.hidden) {
        let folder = project.folder.display();
        out.say(&text!("{folder} is hidden.", "{folder} 已隐藏。"));
    }
    let projects = projects.iter().map(|project| {
        json!({
            "folder": project.folder.to_string_lossy(),
            "added": project.added,
            "known_by": project.known_by,
            "hidden": project.hidden,
        })
    });
    out.value(json!({ "sources": entries, "projects": projects.collect::<Value>() }));
    Ok(true)
}

async fn accept(Context { workbench, out }: &Context, address: String, dry_run: bool) -> Success {
    let CommandToAccept { command, fingerprint } =
        workbench.acceptance.command_to_accept(address.clone()).await?;
    if dry_run {
        out.line(&command);
        out.value(json!({ "command": command }));
        return Ok(true);
    }
    workbench.acceptance.accept(fingerprint).await?;
    out.say(&text!("{address} may now run:\n{command}", "{address} 现在可以运行：\n{command}"));
    out.value(json!({ "accepted": address }));
    Ok(true)
}
