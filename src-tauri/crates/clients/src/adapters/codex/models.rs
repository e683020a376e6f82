use mcplumb_findings::{Code, Problem, Result, Text, text};
use mcplumb_models::{Api, Endpoint, KeyHeader};
use serde_json::{Value, json};

use super::user_file;
use crate::client::Search;
use crate::switching::{InUse, Setting, Switch, given, login_leak};

/// Codex lists past threads by provider, so every profile goes under this one id.
const PROVIDER: &str = "mcplumb";

pub const SWITCH: Switch = Switch {
    apis: &[Api::Responses],
    verified: true,
    restart: || {
        text!(
            "Codex uses it from its next new thread. It lists past threads by provider; all profiles share one.",
            "Codex 会从下一个新会话开始使用。它按提供方列出历史会话；所有配置共用同一个提供方。"
        )
    },
    key_header: |_, header| header,
    read,
    write,
    own_login: |search| {
        let file = user_file(search.host);
        let ours = Setting::new(&file, &["model_providers", PROVIDER], Value::Null);
        ["model", "model_provider", "openai_base_url"]
            .map(|key| Setting::new(&file, &[key], Value::Null))
            .into_iter()
            .chain([ours])
            .collect()
    },
    is_unit: |_| false,
    extra: |host, _, extra| Setting::typed(&user_file(host), &[], extra),
    overrides,
    hazards,
};

fn read(search: &mut Search) -> Vec<InUse> {
    let config = search.value(&user_file(search.host), &[]);
    let provider =
        &config["model_providers"][config["model_provider"].as_str().unwrap_or_default()];
    let Some(base) = given(&provider["base_url"]).or_else(|| given(&config["openai_base_url"]))
    else {
        return Vec::new();
    };
    let headers = &provider["http_headers"];
    let from_shell =
        provider["env_key"].as_str().and_then(|name| search.host.var(name)).map(str::to_owned);
    let from_header =
        || Some(given(&headers["Authorization"])?.trim_start_matches("Bearer ").to_owned());
    let (bearer, other) = (
        from_shell.or_else(|| given(&provider["experimental_bearer_token"])).or_else(from_header),
        given(&headers["x-api-key"]),
    );
    let key_header = match (&bearer, &other) {
        (_, None) => KeyHeader::Bearer,
        (None, Some(_)) => KeyHeader::XApiKey,
        (Some(_), Some(_)) => KeyHeader::Both,
    };
    let model = given(&config["model"]).unwrap_or_default();
    let endpoint = Endpoint {
        api: Api::Responses,
        base: base.trim_end_matches('/').into(),
        key: bearer.or(other),
        key_header,
        model,
    };
    vec![InUse { part: None, endpoint, extras: Vec::new() }]
}

/// The table is replaced whole: a leftover `requires_openai_auth` or `env_key` would send another credential.
fn write(search: &mut Search, endpoint: &Endpoint) -> Result<Vec<Setting>> {
    let file = user_file(search.host);
    let mut provider = json!({ "name": PROVIDER, "base_url": endpoint.base });
    if let Some(key) = endpoint.key.as_deref().filter(|_| endpoint.key_header != KeyHeader::XApiKey)
    {
        provider["experimental_bearer_token"] = key.into();
    }
    if let Some(key) = endpoint.key.as_deref().filter(|_| endpoint.key_header != KeyHeader::Bearer)
    {
        provider["http_headers"] = json!({ "x-api-key": key });
    }
    Ok(vec![
        Setting::new(&file, &["model"], endpoint.model.as_str()),
        Setting::new(&file, &["model_provider"], PROVIDER),
        Setting::new(&file, &["model_providers", PROVIDER], provider),
    ])
}

fn overrides(search: &mut Search) -> Vec<Text> {
    let layers = super::sources(search).into_iter().filter(|source| {
        source.shared && source.unread.is_none() && source.file != user_file(search.host)
    });
    let layers: Vec<_> = layers.collect();
    let with_model =
        layers.iter().filter(|source| !search.value(&source.file, &["model"]).is_null());
    with_model
        .map(|source| {
            text!(
                "In its project, {} overrides the model.",
                "在其项目中，{} 会覆盖模型。",
                source.file.display()
            )
        })
        .collect()
}

fn hazards(search: &mut Search) -> Vec<Problem> {
    let config = search.value(&user_file(search.host), &[]);
    let provider =
        &config["model_providers"][config["model_provider"].as_str().unwrap_or_default()];
    let is_set = |name: &str| {
        search.host.var(name).is_some() || user_file(search.host).with_file_name(".env").exists()
    };
    let is_name = |name: &str| {
        name.chars()
            .all(|letter| letter.is_ascii_uppercase() || letter.is_ascii_digit() || letter == '_')
    };
    let has_key = provider.get("experimental_bearer_token").is_some();
    match provider["env_key"].as_str() {
        Some(name) if is_set(name) => Vec::new(),
        Some(name) if is_name(name) => vec![
            Problem::new(
                Code::KeyVariable,
                text!(
                    "Codex reads the key from {name}, which is not set here.",
                    "Codex 从 {name} 读取密钥，但此处未设置该变量。"
                ),
            )
            .fix(text!("Set it, or apply a profile.", "请设置该变量，或应用一个配置。")),
        ],
        Some(_) => vec![
            Problem::new(
                Code::KeyVariable,
                text!(
                    "env_key holds what looks like the key itself, where Codex wants the name of a variable.",
                    "env_key 中填的像是密钥本身，而 Codex 需要的是变量名。"
                ),
            )
            .fix(text!("Save the key as a profile, and apply that.", "请把密钥保存为配置并应用它。")),
        ],
        None if provider["requires_openai_auth"] == true
            && provider.get("base_url").is_some()
            && !has_key
            && has_login(search) =>
        {
            vec![login_leak("Codex")]
        }
        None => Vec::new(),
    }
}

fn has_login(search: &mut Search) -> bool {
    !search.value(&user_file(search.host).with_file_name("auth.json"), &["tokens"]).is_null()
}
