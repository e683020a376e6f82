use std::path::PathBuf;

use clap::{Args, Subcommand, ValueEnum};
use mcplumb_findings::text;
use mcplumb_workbench::{Action, Job, Restarted};

use super::import::{self, Import};
use crate::context::{Context, Success};
use crate::input::read_file;
use crate::reload::ReloadFlags;
use crate::server_arguments::{ServerArguments, no_target};
use crate::values::seconds;
use crate::writing::{WriteFlags, change};

#[derive(Subcommand)]
pub enum Command {
    /// Add a server to a client
    ///
    /// 向客户端添加服务器
    Add {
        name: String,
        #[command(flatten)]
        place: Place,
        #[command(flatten)]
        write: WriteFlags,
        #[command(flatten)]
        server: ServerArguments,
    },
    /// Change a server. What is not given stays
    ///
    /// 修改服务器；未指定的内容保持不变
    Edit {
        #[command(flatten)]
        entry: Named,
        /// Remove this variable or header
        ///
        /// 删除此变量或请求头
        #[arg(long, value_name = "K")]
        unset: Vec<String>,
        /// Seconds for a tool call
        ///
        /// 一次工具调用的超时秒数
        #[arg(long, value_parser = seconds)]
        timeout: Option<f64>,
        #[command(flatten)]
        server: ServerArguments,
    },
    /// Give a server another name
    ///
    /// 给服务器改名
    Rename {
        #[command(flatten)]
        entry: Named,
        name: String,
    },
    /// Remove a server
    ///
    /// 删除服务器
    Remove(Named),
    /// Switch servers, or a server's tools, on
    ///
    /// 开启服务器或其工具
    Enable(Switched),
    /// Switch servers, or a server's tools, off
    ///
    /// 关闭服务器或其工具
    Disable(Switched),
    /// Copy a server to other clients
    ///
    /// 把服务器复制到其他客户端
    Copy {
        #[command(flatten)]
        entry: Named,
        /// The clients that get the copy
        ///
        /// 接收副本的客户端
        #[arg(
            long,
            value_name = "CLIENT[:SCOPE]",
            required_unless_present = "replace",
            value_delimiter = ','
        )]
        to: Vec<String>,
        /// Another name for the copy
        ///
        /// 为副本另取一个名称
        #[arg(long, requires = "to")]
        name: Option<String>,
        /// Make a server of that name match this one. Without --to, every copy that differs
        ///
        /// 让同名服务器与它一致；不加 --to 则针对所有不一致的副本
        #[arg(long)]
        replace: bool,
    },
    /// Add the servers in a README's snippet, read from a file or from stdin
    ///
    /// 从文件或标准输入读取 README 片段，并添加其中的服务器
    Import(Import),
    /// Edit a client's file in $EDITOR, or replace its text, with the client's rules checked
    ///
    /// 用 $EDITOR 编辑客户端的文件或替换其文本，并按该客户端的规则检查
    EditFile {
        #[command(flatten)]
        place: Place,
        /// Take the new text from this file, or from stdin with -
        ///
        /// 从此文件读取新文本；用 - 则从标准输入读取
        #[arg(long, value_name = "FILE")]
        from: Option<PathBuf>,
        #[command(flatten)]
        write: WriteFlags,
    },
    /// Have a client start a server through the tap, or stop that
    ///
    /// 让客户端通过 tap 启动服务器，或停止这样做
    Record {
        state: OnOrOff,
        #[arg(value_name = "CLIENT/NAME", required_unless_present = "all", conflicts_with = "all")]
        address: Option<String>,
        #[arg(long, conflicts_with = "ReloadFlags")]
        all: bool,
        #[command(flatten)]
        reload: ReloadFlags,
        #[command(flatten)]
        write: WriteFlags,
    },
    /// Restart a server behind its running client. It must be recorded with --watch or --restartable
    ///
    /// 在客户端保持运行的情况下重启服务器；它必须以 --watch 或 --restartable 方式记录
    Restart {
        #[arg(value_name = "CLIENT/NAME")]
        address: String,
    },
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum OnOrOff {
    On,
    Off,
}

#[derive(Args)]
pub struct Named {
    #[arg(value_name = "CLIENT/NAME")]
    id: String,
    #[command(flatten)]
    write: WriteFlags,
}

#[derive(Args)]
pub struct Switched {
    #[arg(value_name = "CLIENT/NAME", required = true)]
    ids: Vec<String>,
    /// Only for the project in this folder
    ///
    /// 只针对此文件夹中的项目
    #[arg(long, value_name = "DIR", conflicts_with = "tool")]
    project: Option<PathBuf>,
    /// Only these tools. In a name, * stands for any text and ? for one character
    ///
    /// 只针对这些工具；名称中 * 代表任意文本，? 代表一个字符
    #[arg(long, value_name = "PATTERN")]
    tool: Vec<String>,
    #[command(flatten)]
    write: WriteFlags,
}

#[derive(Args)]
pub struct Place {
    #[arg(long)]
    client: String,
    /// user, project, local, or another that `mcplumb places` lists
    ///
    /// user、project、local，或 `mcplumb places` 列出的其他作用域
    #[arg(long)]
    scope: Option<String>,
}

impl Place {
    pub fn source(&self) -> String {
        match &self.scope {
            Some(scope) => format!("{}:{scope}", self.client),
            None => self.client.clone(),
        }
    }
}

pub async fn run(context: &Context, command: Command) -> Success {
    let servers = &context.workbench.servers;
    match command {
        Command::Add { name, place, write, server } => {
            let server = server.server().ok_or_else(no_target)?;
            change(context, Action::Add { source: place.source(), name, server }, write).await
        }
        Command::Edit { entry: Named { id, write }, unset, timeout, server } => {
            change(context, Action::Edit { id, edit: server.edit(unset, timeout) }, write).await
        }
        Command::Rename { entry: Named { id, write }, name } => {
            let server = servers.entry(id.clone()).await?.server;
            let action = Action::Update { seen: server.clone().into(), server, id, name };
            change(context, action, write).await
        }
        Command::Remove(Named { id, write }) => change(context, Action::Remove { id }, write).await,
        Command::Enable(switched) => set_enabled(context, switched, true).await,
        Command::Disable(switched) => set_enabled(context, switched, false).await,
        Command::Copy { entry: Named { id, write }, to, name, replace: true } => {
            change(context, Action::ReplaceCopies { id, sources: to, name }, write).await
        }
        Command::Copy { entry: Named { id, write }, to, name, .. } => {
            change(context, Action::Copy { id, sources: to, name }, write).await
        }
        Command::Import(arguments) => import::run(context, arguments).await,
        Command::EditFile { place, from, write } => {
            edit_file(context, place.source(), from, write).await
        }
        Command::Record { state, address, reload, write, .. } => {
            let action = match (state, address, reload.into_reload()) {
                (OnOrOff::On, Some(id), reload @ Some(_)) => Action::SetReload { id, reload },
                (_, id, _) => Action::Record { id, on: state == OnOrOff::On },
            };
            change(context, action, write).await
        }
        Command::Restart { address } => {
            let Restarted { summary, sessions } =
                context.workbench.restarts.restart(address).await?;
            context.out.say(&summary);
            context.out.value(serde_json::json!({ "sessions": sessions }));
            Ok(true)
        }
    }
}

async fn set_enabled(context: &Context, switched: Switched, enabled: bool) -> Success {
    let Switched { ids, project, tool: tools, write } = switched;
    let action = match project {
        Some(project) => Action::SetEnabledIn { project, ids, enabled, where_possible: false },
        None if tools.is_empty() => Action::ForEach { ids, job: Job::SetEnabled { enabled } },
        None => Action::SetToolsEnabled { ids, tools, enabled },
    };
    change(context, action, write).await
}

async fn edit_file(
    context: &Context,
    source: String,
    from: Option<PathBuf>,
    write: WriteFlags,
) -> Success {
    let servers = &context.workbench.servers;
    let old = servers.file_text(source.clone()).await?;
    let save =
        |text| Action::SaveFile { source, text, opened: old.text.clone(), plain_utf8: false };
    if let Some(file) = from {
        return change(context, save(read_file(&file).await?), write).await;
    }
    let copy = servers.edit_copy(&old).await?;
    let saved = change(context, save(read_file(&copy).await?), write).await;
    if saved.is_err() {
        let copy = copy.display();
        context.out.aside(&text!(
            "Your text is kept in {copy}. Give that to `--from` to save it as it is.",
            "你的文本保存在 {copy}。把它交给 `--from` 即可原样保存。"
        ));
    } else if let Err(error) = std::fs::remove_file(&copy) {
        tracing::warn!("{} was not removed: {error}", copy.display());
    }
    saved
}
