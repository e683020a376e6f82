//! Credentials that a call found missing, refused or too weak, and where the entry keeps them.

use mcplumb_clients::RemoteAddress;
use mcplumb_findings::{Text, mask, text};
use mcplumb_system::shell;

use super::advice::{Advice, is_in_container};
use super::cause::Cause;
use crate::{Case, FormField, NextStep, Setup};

pub(super) fn advice(case: &Case, cause: Cause, words: &str) -> Advice {
    let meaning = match cause {
        Cause::ExpiredCredentials => text!("The credentials have expired.", "凭据已过期。"),
        Cause::NotPermitted => text!(
            "The credentials lack a scope or a permission for this.",
            "凭据缺少执行此操作所需的权限范围或权限。"
        ),
        _ if case.local_setup().is_some_and(|setup| !has_credentials(setup)) => {
            text!(
                "It needs credentials, and the entry gives it no key or token.",
                "它需要凭据，而条目没有给它任何密钥或令牌。"
            )
        }
        _ => text!("The credentials are missing, or are refused.", "凭据缺失，或被拒绝。"),
    };
    let (fix, step) = where_credentials_go(case, words);
    if cause != Cause::NotPermitted {
        return Advice::new(fix, step).meaning(meaning);
    }
    let grant = text!(
        "Grant the account or its token that permission, and access to what the call names.",
        "请为该账号或其令牌授予相应权限，以及对调用所涉对象的访问权。"
    );
    let is_in_entry = step != NextStep::Edit(FormField::Variable(String::new()));
    let fix = if is_in_entry { grant.followed_by(&fix) } else { grant };
    Advice::new(fix, step).meaning(meaning)
}

/// Anything that may be one, or may lead to one.
fn has_credentials(setup: Setup) -> bool {
    const SIGNS: [&str; 10] = [
        "key", "token", "secret", "pass", "auth", "cred", "header", "env-file", "config", "profile",
    ];
    let Some(local) = setup.server.as_local() else { return false };
    let names = local.env.iter().map(|pair| &pair.name).chain(&local.passed_env);
    let mut words = names.chain(&local.args).map(|word| word.to_lowercase());
    words.any(|word| SIGNS.iter().any(|sign| word.contains(sign)))
        || local.env.iter().any(|pair| mask::is_secret(&pair.name, &pair.value))
        || local.args.iter().any(|arg| mask::text(arg) != *arg)
}

fn where_credentials_go(case: &Case, words: &str) -> (Text, NextStep) {
    let variable = |name: &str| NextStep::Edit(FormField::Variable(name.to_owned()));
    let anywhere = text!(
        "Give the server a valid key in the entry, or sign in to its service again.",
        "请在条目中为服务器提供有效的密钥，或重新登录它所用的服务。"
    );
    let Some(setup) = case.setup else { return (anywhere, variable("")) };
    if let Some(remote) = setup.server.as_remote() {
        return where_remote_credentials_go(setup, remote, words);
    }
    let keys = setup.server.env().iter().map(|pair| &pair.name);
    let keys: Vec<&String> = keys.filter(|name| mask::is_secret_name(name)).collect();
    let Some(name) = keys.iter().find(|name| words.contains(name.as_str())).or(keys.first()) else {
        return (anywhere, variable(""));
    };
    if stays_outside_container(setup, name) {
        let fix = text!(
            "The entry sets {name}, but the container does not get it: add -e {name} before the \
             image's name.",
            "条目设置了 {name}，但容器得不到它：请在镜像名之前加上 -e {name}。"
        );
        return (fix, NextStep::Edit(FormField::Command));
    }
    let fix = text!(
        "Check {name} in the entry: it has to be a current key, under the name that the server \
         reads.",
        "请检查条目中的 {name}：它必须是有效的密钥，且变量名正是服务器所读取的。"
    );
    (fix, variable(name))
}

fn where_remote_credentials_go(
    setup: Setup,
    remote: &RemoteAddress,
    words: &str,
) -> (Text, NextStep) {
    let header = |name: &str| NextStep::Edit(FormField::Header(name.to_owned()));
    if let Some(name) = &remote.bearer_env {
        let fix = text!(
            "Put a current token in {name}, and restart the client.",
            "请在 {name} 中放入有效的令牌，并重启客户端。"
        );
        return (fix, NextStep::CheckAgain);
    }
    let mut headers = remote.headers.iter().chain(&remote.env_headers);
    if let Some(own) = headers.find(|header| mask::is_secret_name(&header.name)) {
        let name = &own.name;
        let fix = text!(
            "Put a current key in the entry's header {name}. If it is current and the server \
             lists its tools, the server may not pass it on to its own backend.",
            "请在条目的请求头 {name} 中放入有效的密钥。如果密钥有效且服务器能列出工具，则可能是服务器没有把它传给自己的后端。"
        );
        return (fix, header(name));
    }
    if let Some(entry) = setup.entry
        && words.contains("resource_metadata")
    {
        let address = shell::quote(&entry.address);
        let fix = text!(
            "A recorded server uses mcplumb's sign-in, and not its client's: run mcplumb login \
             {address}.",
            "被记录的服务器使用 mcplumb 的登录，而不是客户端的：请运行 mcplumb login {address}。"
        );
        return (fix, NextStep::SignIn);
    }
    let fix = text!(
        "The server lists its tools for anyone, but a call needs a valid key: give it one in the \
         entry's headers or URL, as its instructions say.",
        "服务器允许任何人列出工具，但调用需要有效的密钥：请按其说明在条目的请求头或 URL 中提供。"
    );
    (fix, header("Authorization"))
}

/// `docker run` passes on only the variables that its arguments name.
pub(super) fn stays_outside_container(setup: Setup, variable: &str) -> bool {
    let words = setup.server.words();
    is_in_container(setup)
        && words.iter().any(|word| word == "run")
        && !words.iter().any(|word| word.contains(variable) || word.starts_with("--env-file"))
}
