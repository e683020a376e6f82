//! The arguments of `mcplumb tap`. They stand in users' files, so none may change its meaning.

use std::ffi::OsString;

use clap::Args;
use mcplumb_clients::{Pair, RemoteTransport};
use mcplumb_workbench::TapRequest;

use crate::reload::ReloadFlags;
use crate::values::{assignment, header, transport};

#[derive(Args)]
#[command(group(clap::ArgGroup::new("server").required(true).args(["url", "url_env", "command"])))]
pub struct Tap {
    /// The server's name in the log
    ///
    /// 服务器在日志中的名称
    #[arg(long)]
    name: Option<String>,
    /// The client's name in the log
    ///
    /// 客户端在日志中的名称
    #[arg(long)]
    client: Option<String>,
    /// The file that holds the server's entry, which tells it from others of its name
    ///
    /// 服务器条目所在的文件，用于区分同名服务器
    #[arg(long, requires_all = ["client", "name"])]
    file: Option<String>,
    /// The project that the entry belongs to
    ///
    /// 条目所属的项目
    #[arg(long, requires = "file")]
    project: Option<String>,
    /// Bridge to this remote server
    ///
    /// 桥接到此远程服务器
    #[arg(long)]
    url: Option<String>,
    /// Bridge to the URL in this variable
    ///
    /// 桥接到此变量中的 URL
    #[arg(long, value_name = "VARIABLE")]
    url_env: Option<String>,
    /// http (which falls back to sse) or sse
    ///
    /// http（可回退到 sse）或 sse
    #[arg(long, value_parser = transport)]
    transport: Option<RemoteTransport>,
    /// Send this header. For a secret, use --header-env
    ///
    /// 发送此请求头；密钥请用 --header-env
    #[arg(long, value_name = "K: V", value_parser = header)]
    header: Vec<Pair>,
    /// Send a header whose value is in a variable
    ///
    /// 发送一个值取自变量的请求头
    #[arg(long, value_name = "K=VARIABLE", value_parser = assignment)]
    header_env: Vec<Pair>,
    /// Send the bearer token in this variable
    ///
    /// 发送此变量中的 Bearer 令牌
    #[arg(long, value_name = "VARIABLE")]
    bearer_env: Option<String>,
    /// Keep this tool from the client, and refuse calls to it
    ///
    /// 对客户端隐藏此工具，并拒绝对它的调用
    #[arg(long, value_name = "TOOL")]
    hide_tool: Vec<String>,
    #[command(flatten)]
    reload: ReloadFlags,
    /// Record nothing
    ///
    /// 不做任何记录
    #[arg(long)]
    no_log: bool,
    /// Read when the last hidden tool is switched on
    #[arg(long, hide = true)]
    for_tools: bool,
    /// Read by `record off`
    #[arg(long, hide = true)]
    was: Vec<String>,
    #[arg(last = true)]
    command: Vec<OsString>,
}

/// This program's name and arguments. Those that were escaped for cmd come as they were before.
pub fn own_arguments() -> Vec<OsString> {
    let mut arguments: Vec<OsString> = std::env::args_os().collect();
    let words: Vec<String> = arguments.iter().skip(1).map(|it| it.display().to_string()).collect();
    if let Some(plain) = mcplumb_clients::unescaped_tap_arguments(&words) {
        arguments.splice(1.., plain.into_iter().map(OsString::from));
    }
    arguments
}

impl From<Tap> for TapRequest {
    fn from(tap: Tap) -> Self {
        Self {
            client: tap.client,
            name: tap.name,
            file: tap.file,
            project: tap.project,
            hidden_tools: tap.hide_tool,
            reload: tap.reload.into_reload(),
            no_log: tap.no_log,
            command: tap.command,
            url: tap.url,
            url_env: tap.url_env,
            transport: tap.transport,
            headers: tap.header,
            env_headers: tap.header_env,
            bearer_env: tap.bearer_env,
        }
    }
}
