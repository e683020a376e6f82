use std::path::PathBuf;

use clap::{Args, Subcommand};
use mcplumb_findings::text;
use mcplumb_workbench::{Action, SetRow};
use serde_json::json;

use crate::context::{Context, Success};
use crate::writing::{WriteFlags, change};

#[derive(Subcommand)]
pub enum Command {
    /// Name a set of servers. Without any, it gets those that are on
    ///
    /// 给一组服务器命名；不指定则取当前开启的服务器
    Save {
        name: String,
        #[arg(value_name = "CLIENT/NAME", conflicts_with_all = ["client", "project"])]
        servers: Vec<String>,
        #[command(flatten)]
        reach: Reach,
        #[command(flatten)]
        write: WriteFlags,
    },
    /// Switch the servers of a set on, and the others off
    ///
    /// 开启组合中的服务器，关闭其余的
    #[command(group = clap::ArgGroup::new("where").args(["client", "project"]).required(true).multiple(true))]
    Use {
        name: String,
        #[command(flatten)]
        reach: Reach,
        #[command(flatten)]
        write: WriteFlags,
    },
    /// Show the sets, and the clients that use each
    ///
    /// 显示各个组合，以及正在使用它们的客户端
    List,
    /// Remove a set. Its servers stay as they are
    ///
    /// 删除组合；其中的服务器保持不变
    Remove {
        name: String,
        #[command(flatten)]
        write: WriteFlags,
    },
}

#[derive(Args)]
pub struct Reach {
    /// Only in these clients
    ///
    /// 只针对这些客户端
    #[arg(long, value_delimiter = ',')]
    client: Vec<String>,
    /// Only for the project in this folder
    ///
    /// 只针对此文件夹中的项目
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
}

pub async fn run(context: &Context, command: Command) -> Success {
    match command {
        Command::Save { name, servers, reach: Reach { client, project }, write } => {
            change(context, Action::SaveSet { name, servers, clients: client, project }, write)
                .await
        }
        Command::Use { name, reach: Reach { client, project }, write } => {
            change(context, Action::UseSet { name, clients: client, project }, write).await
        }
        Command::Remove { name, write } => change(context, Action::RemoveSet { name }, write).await,
        Command::List => list(context).await,
    }
}

async fn list(Context { workbench, out }: &Context) -> Success {
    let sets = workbench.sets.list().await?;
    let heading = [text!("SET", "组合"), text!("IN USE IN", "使用者"), text!("SERVERS", "服务器")];
    let (mut rows, mut values) = (vec![out.row(&heading)], Vec::new());
    for SetRow { name, servers, clients } in &sets {
        let users: Vec<_> = clients.iter().filter(|it| it.in_use).map(|it| it.id).collect();
        let in_use = if users.is_empty() { "-".to_owned() } else { users.join(", ") };
        rows.push(vec![name.clone(), in_use, servers.join(", ")]);
        values.push(json!({ "name": name, "servers": servers, "in_use_in": users }));
    }
    if sets.is_empty() {
        out.say(&text!(
            "There is no set yet. `mcplumb set save NAME` makes one of the servers that are on.",
            "还没有组合。`mcplumb set save NAME` 可把当前开启的服务器存为组合。"
        ));
    } else {
        out.table(&rows);
    }
    out.value(json!({ "sets": values }));
    Ok(true)
}
