//! Where Claude Code's requests differ from what its settings seem to say.

use std::path::Path;

use mcplumb_findings::{Code, Problem, Text, text};
use mcplumb_models::{Api, Endpoint, KeyHeader};
use serde_json::Value;

use super::request_style::{self, variable};
use super::{API_KEY, AUTH_TOKEN, BASE_URL, ENDPOINT_VARIABLES, KEY_HELPER, MODEL, settings_file};
use crate::client::Search;
use crate::spelling::{is_near, is_parked};
use crate::switching::{InUse, given};

/// What people write for a variable, where that is more than a slip.
const MISTAKEN_NAMES: [(&str, &str); 5] = [
    ("ANTHROPIC_API_URL", BASE_URL),
    ("ANTHROPIC_API_BASE", BASE_URL),
    ("ANTHROPIC_API_BASE_URL", BASE_URL),
    ("ANTHROPIC_API_TOKEN", AUTH_TOKEN),
    ("ANTHROPIC_AUTH_KEY", AUTH_TOKEN),
];

/// The shell gives each variable that the settings lack.
pub fn complete(search: &mut Search, in_files: Vec<InUse>) -> Vec<InUse> {
    let settings = search.value(&settings_file(search.host), &[]);
    let [base, token, key, model] =
        ENDPOINT_VARIABLES.map(|name| given(&variable(&settings["env"], search.host, name).into()));
    let Some(base) = base else { return in_files };
    let model = model.or_else(|| given(&settings["model"])).unwrap_or_default();
    let mut style = request_style::of(search, &model);
    let key_header = match (&token, &key) {
        (_, None) => KeyHeader::Bearer,
        (None, Some(_)) => KeyHeader::XApiKey,
        (Some(token), Some(key)) if token == key => KeyHeader::Both,
        (Some(_), Some(key)) => {
            style.headers.push(("x-api-key".into(), key.clone()));
            KeyHeader::Bearer
        }
    };
    let base = format!("{}/v1", base.trim_end_matches('/'));
    let endpoint =
        Endpoint { api: Api::Anthropic, base, key: token.or(key), key_header, model, style };
    vec![InUse::new(endpoint, Vec::new())]
}

pub fn remarks(search: &mut Search, code: Code) -> Vec<Text> {
    let path = settings_file(search.host);
    let settings = search.value(&path, &[]);
    let (env, file) = (&settings["env"], path.display());
    let [token, key] = [AUTH_TOKEN, API_KEY].map(|name| variable(env, search.host, name));
    let mut remarks = Vec::new();
    let suspects: &[&str] = match code {
        Code::BadKey => &[BASE_URL, AUTH_TOKEN, API_KEY],
        Code::UnknownModel => &[BASE_URL, MODEL],
        _ => &[BASE_URL],
    };
    for name in suspects {
        if let (Some(own), Some(of_shell)) = (given(&env[name]), search.host.var(name))
            && own != of_shell
        {
            remarks.push(text!(
                "Your shell has another {name}, but the one in {file} overrides it.",
                "你的 shell 中有另一个 {name}，但 {file} 中的值会覆盖它。"
            ));
        }
    }
    match code {
        Code::BadKey if !token.is_empty() && !key.is_empty() && token != key => remarks.push(text!(
            "Both {AUTH_TOKEN} and {API_KEY} are set, and Claude Code sends both. Keep only the \
             gateway's.",
            "{AUTH_TOKEN} 和 {API_KEY} 都已设置，Claude Code 会同时发送两者。请只保留网关的那一个。"
        )),
        Code::BadKey if settings.get(KEY_HELPER).is_some() => remarks.push(text!(
            "This test does not run {KEY_HELPER}, from which Claude Code may get a key that works.",
            "此测试不会运行 {KEY_HELPER}，而 Claude Code 可能从中得到可用的密钥。"
        )),
        Code::OtherHeader => remarks.push(text!(
            "Claude Code sends {AUTH_TOKEN} as the bearer token, and {API_KEY} as x-api-key.",
            "Claude Code 把 {AUTH_TOKEN} 作为 Bearer 令牌发送，把 {API_KEY} 作为 x-api-key 发送。"
        )),
        Code::WrongPath => remarks.push(text!(
            "Claude Code adds /v1/messages to {BASE_URL}, so write that without /v1.",
            "Claude Code 会在 {BASE_URL} 后追加 /v1/messages，因此填写时不要带 /v1。"
        )),
        Code::UnknownModel if variable(env, search.host, MODEL).is_empty() => remarks.push(text!(
            "{MODEL} is not set, so Claude Code picks the name.",
            "未设置 {MODEL}，因此模型名称由 Claude Code 决定。"
        )),
        _ => {}
    }
    remarks
}

pub fn ignored_settings(settings: &Value, path: &Path) -> Vec<Problem> {
    let (env, file) = (&settings["env"], path.display());
    let mut problems = Vec::new();
    for name in ENDPOINT_VARIABLES.into_iter().filter(|name| env.get(name).is_none()) {
        if settings.get(name).is_some() {
            let message = text!(
                "Claude Code ignores {name} at the top of {file}.",
                "Claude Code 会忽略 {file} 顶层的 {name}。"
            );
            let fix = text!("Move it into env.", "请把它移到 env 中。");
            problems.push(Problem::new(Code::IgnoredSetting, message).fix(fix));
        }
        for (written, _) in env.as_object().into_iter().flatten() {
            let is_mistaken = MISTAKEN_NAMES.contains(&(written.as_str(), name));
            if is_mistaken || (is_near(written, name) && !is_parked(written) && !is_spare(written))
            {
                let message = text!(
                    "Claude Code knows no variable {written}, which {file} sets.",
                    "{file} 设置了 {written}，但 Claude Code 不认识该变量。"
                );
                let fix = text!("Rename it to {name}.", "请改名为 {name}。");
                problems.push(Problem::new(Code::IgnoredSetting, message).fix(fix));
            }
        }
    }
    problems
}

/// A second value is often kept under the name with a number or a sign after it.
fn is_spare(written: &str) -> bool {
    !written.trim_end().ends_with(char::is_alphabetic)
}
