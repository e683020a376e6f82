use std::sync::Arc;

use clap::Subcommand;
use mcplumb_findings::text;
use mcplumb_mcp::Identity;
use mcplumb_workbench::Target;
use serde_json::json;

use crate::answers::AnswerArguments;
use crate::context::{Context, Success};
use crate::input::read_stdin;
use crate::server_arguments::ServerArguments;

#[derive(Subcommand)]
pub enum Command {
    /// Sign in to a remote server through the browser
    ///
    /// 通过浏览器登录远程服务器
    Login {
        #[arg(value_name = "CLIENT/NAME")]
        address: Option<String>,
        /// A registered client id, or the address of a client metadata document
        ///
        /// 已注册的客户端 id，或客户端元数据文档的地址
        #[arg(long)]
        client_id: Option<String>,
        /// Read the client's secret from stdin
        ///
        /// 从标准输入读取客户端密钥
        #[arg(long, requires = "client_id")]
        secret_stdin: bool,
        /// The port of the redirect address, http://127.0.0.1:PORT/callback
        ///
        /// 回调地址 http://127.0.0.1:PORT/callback 的端口
        #[arg(long)]
        port: Option<u16>,
        #[command(flatten)]
        answers: AnswerArguments,
        #[command(flatten)]
        server: ServerArguments,
    },
    /// Forget the login of a remote server
    ///
    /// 删除远程服务器的登录信息
    Logout {
        #[arg(value_name = "CLIENT/NAME")]
        address: Option<String>,
        #[command(flatten)]
        answers: AnswerArguments,
        #[command(flatten)]
        server: ServerArguments,
    },
}

pub async fn run(context: &Context, command: Command) -> Success {
    match command {
        Command::Login { address, client_id, secret_stdin, port, answers, server } => {
            let mut identity = Identity { client_id, client_secret: None, callback_port: port };
            if secret_stdin {
                identity.client_secret = Some(read_stdin().await?.trim().to_owned());
            }
            answers.hand_over(context).await?;
            login(context, server.target(address)?, identity).await
        }
        Command::Logout { address, answers, server } => {
            answers.hand_over(context).await?;
            logout(context, server.target(address)?).await
        }
    }
}

async fn login(
    Context { workbench, out }: &Context,
    target: Target,
    identity: Identity,
) -> Success {
    let (out, browser) = (*out, workbench.logins.browser());
    let show_page = Arc::new(move |page: &str| {
        out.aside(&text!("Sign in at {page}", "请在此登录：{page}"));
        browser(page);
    });
    let signed_in = workbench.playground.sign_in(target, identity, show_page).await?;
    if signed_in {
        out.say(&text!("Signed in.", "已登录。"));
    } else {
        out.say(&text!("The server asks for no login.", "该服务器不需要登录。"));
    }
    out.value(json!({ "signed_in": signed_in }));
    Ok(true)
}

async fn logout(Context { workbench, out }: &Context, target: Target) -> Success {
    workbench.logins.sign_out(target).await?;
    out.say(&text!("Signed out.", "已退出登录。"));
    out.value(json!({ "signed_in": false }));
    Ok(true)
}
