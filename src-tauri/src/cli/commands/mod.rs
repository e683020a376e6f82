//! The commands. Each module has its commands' arguments, and prints their answers.

mod calls;
mod changes;
mod comparison;
mod differences;
mod doctor;
mod explain;
mod history;
mod import;
mod listing;
mod log;
mod logins;
mod model_requests;
mod path;
mod probe;
mod profiles;
mod saved;
mod secrets;
mod sets;
mod setup;
mod show;
mod tools;

use clap::Subcommand;
use mcplumb_workbench::Action;

use crate::context::{Context, Success};
use crate::writing::{WriteFlags, change};

#[derive(Subcommand)]
pub enum Command {
    #[command(flatten)]
    Listing(listing::Command),
    #[command(flatten)]
    Change(changes::Command),
    /// Show in which fields the copies of a server differ. Without one, of every server
    ///
    /// 显示服务器的各个副本在哪些字段上不同；不指定则针对所有服务器
    Diff {
        #[arg(value_name = "CLIENT/NAME")]
        address: Option<String>,
    },
    /// Name sets of servers, and switch a client or a project to one
    ///
    /// 给服务器组合命名，并把客户端或项目切换到某个组合
    #[command(subcommand)]
    Set(sets::Command),
    /// Show where secrets are used, or replace one everywhere
    ///
    /// 显示密钥用在何处，或在所有地方替换某个密钥
    #[command(subcommand)]
    Secret(secrets::Command),
    /// Take your setup to a new machine, or give it to a teammate
    ///
    /// 把你的设置带到新机器，或交给同事
    #[command(subcommand)]
    Setup(setup::Command),
    #[command(flatten)]
    History(history::Command),
    /// Start a server and list its tools. Without a target, every enabled server, side by side
    ///
    /// 启动服务器并列出其工具；不指定则同时探测所有已开启的服务器
    Probe(probe::Probe),
    #[command(flatten)]
    Doctor(doctor::Command),
    /// Say what an error from a client means, and which of your servers it is about
    ///
    /// 解释客户端报错的含义，以及它与哪个服务器有关
    Explain(explain::Explain),
    /// Show what each tool costs in context and how often it was called, as of the last probe
    ///
    /// 按最近一次探测，显示每个工具占用的上下文和被调用的次数
    Tools,
    #[command(flatten)]
    Call(calls::Command),
    /// List, run or remove saved calls
    ///
    /// 列出、运行或删除已保存的调用
    #[command(subcommand)]
    Saved(saved::Command),
    #[command(flatten)]
    Login(logins::Command),
    #[command(flatten)]
    Log(log::Command),
    /// Keep gateways as profiles, and switch clients between them
    ///
    /// 把网关保存为配置，并在配置之间切换客户端
    #[command(subcommand)]
    Profile(profiles::Command),
    /// Serve a coding agent over stdio: it can read your setup, and apply the doctor's fixes
    ///
    /// 通过 stdio 为编程智能体提供服务：它可以读取你的设置，并应用诊断给出的修复
    Mcp {
        /// Add that server to these clients, in place of running it
        ///
        /// 不运行该服务器，而是把它添加到这些客户端
        #[arg(long, value_name = "CLIENT[:SCOPE]", value_delimiter = ',')]
        add_to: Vec<String>,
        #[command(flatten)]
        write: WriteFlags,
    },
    /// Put this program on your PATH, or take it off
    ///
    /// 把本程序加入 PATH，或从中移除
    Path(path::Path),
}

pub async fn run(context: &Context, command: Command) -> Success {
    match command {
        Command::Listing(command) => listing::run(context, command).await,
        Command::Change(command) => changes::run(context, command).await,
        Command::Diff { address } => differences::run(context, address).await,
        Command::Set(command) => sets::run(context, command).await,
        Command::Secret(command) => secrets::run(context, command).await,
        Command::Setup(command) => setup::run(context, command).await,
        Command::History(command) => history::run(context, command).await,
        Command::Probe(probe) => probe::run(context, probe).await,
        Command::Doctor(command) => doctor::run(context, command).await,
        Command::Explain(arguments) => explain::run(context, arguments).await,
        Command::Tools => tools::run(context).await,
        Command::Call(command) => calls::run(context, command).await,
        Command::Saved(command) => saved::run(context, command).await,
        Command::Login(command) => logins::run(context, command).await,
        Command::Log(command) => log::run(context, command).await,
        Command::Profile(command) => profiles::run(context, command).await,
        Command::Mcp { add_to, write } => {
            change(context, Action::AddOwnServer { sources: add_to }, write).await
        }
        Command::Path(arguments) => path::run(context, arguments).await,
    }
}
