//! Where Codex's requests differ from what its config seems to say.

use mcplumb_findings::{Code, Finding, Layer, Problem, Text, text};
use mcplumb_models::KeyHeader;
use serde_json::Value;

use super::models::{has_login, provider_in};
use super::{own_variables, user_file};
use crate::client::Search;
use crate::spelling::is_near;
use crate::switching::{InUse, texts_in};

const BUILT_IN_PROVIDERS: [&str; 5] = ["openai", "ollama", "lmstudio", "oss", "amazon-bedrock"];
const KEY_SOURCES: [&str; 5] =
    ["env_key", "experimental_bearer_token", "auth", "http_headers", "env_http_headers"];

/// With the provider's query and its other headers.
pub fn complete(search: &mut Search, mut gateways: Vec<InUse>) -> Vec<InUse> {
    let config = search.value(&user_file(search.host), &[]);
    let provider = provider_in(&config);
    let host =
        own_variables(search.host).map_or(search.host.clone(), |own| own.added_to(search.host));
    for InUse { endpoint, .. } in &mut gateways {
        let is_the_key = |name: &str, value: &str| match name {
            "Authorization" => value.starts_with("Bearer "),
            _ => name == "x-api-key" && endpoint.key_header != KeyHeader::Bearer,
        };
        let mut headers = texts_in(&provider["http_headers"]);
        headers.retain(|(name, value)| !is_the_key(name, value));
        for (name, variable) in texts_in(&provider["env_http_headers"]) {
            headers.extend(host.var(&variable).map(|value| (name, value.to_owned())));
        }
        endpoint.style.headers = headers;
        endpoint.style.query = texts_in(&provider["query_params"]);
    }
    gateways
}

pub fn remarks(search: &mut Search, code: Code) -> Vec<Text> {
    let config = search.value(&user_file(search.host), &[]);
    let provider = provider_in(&config);
    if code == Code::WrongPath {
        return vec![text!(
            "Codex adds only /responses to base_url.",
            "Codex 只会在 base_url 后追加 /responses。"
        )];
    }
    if code != Code::BadKey {
        return Vec::new();
    }
    if let Some(name) = provider["env_key"].as_str() {
        let own = own_variables(search.host).filter(|own| own.has(name));
        return vec![match own {
            Some(own) => text!(
                "Codex takes the key from {name} in {}, which overrides your shell's.",
                "Codex 使用 {} 中的 {name} 作为密钥，它会覆盖 shell 中的值。",
                own.file.display()
            ),
            None => text!(
                "Codex takes the key from the variable {name}, as env_key says.",
                "Codex 按 env_key 的设置从变量 {name} 读取密钥。"
            ),
        }];
    }
    if provider.get("auth").is_some() {
        return vec![text!(
            "This test does not run the provider's auth command, which may give a key that works.",
            "此测试不会运行提供方的 auth 命令，而它可能给出可用的密钥。"
        )];
    }
    if KEY_SOURCES.iter().any(|key| provider.get(key).is_some()) {
        return Vec::new();
    }
    if provider.is_null() || provider["requires_openai_auth"] == true {
        return vec![text!(
            "Codex takes this key from OPENAI_API_KEY in auth.json.",
            "Codex 从 auth.json 的 OPENAI_API_KEY 读取此密钥。"
        )];
    }
    vec![text!(
        "The provider needs env_key or experimental_bearer_token: Codex has no api_key setting, \
         and sends a provider the key in auth.json only with requires_openai_auth = true.",
        "该提供方需要 env_key 或 experimental_bearer_token：Codex 没有 api_key 这项设置，\
         且只有在 requires_openai_auth = true 时才会把 auth.json 中的密钥发给提供方。"
    )]
}

/// Settings by which a gateway that was meant is not used.
pub fn ignored_settings(search: &mut Search) -> Vec<Problem> {
    let config = search.value(&user_file(search.host), &[]);
    let found = match config["model_provider"].as_str() {
        Some(id) => unusable_provider(&config, id),
        None => misplaced_choice(&config).or_else(|| misplaced_address(&config)),
    };
    Vec::from_iter(found)
}

fn unusable_provider(config: &Value, id: &str) -> Option<Problem> {
    let provider = provider_in(config);
    if BUILT_IN_PROVIDERS.contains(&id) {
        return misplaced_address(config);
    }
    if provider.is_null() {
        let message = text!(
            "model_provider is {id}, but there is no table [model_providers.{id}], so Codex does \
             not start.",
            "model_provider 是 {id}，但没有 [model_providers.{id}] 这张表，因此 Codex 无法启动。"
        );
        let fix = text!(
            "Add that table, or name a provider that is there, in the same spelling and case.",
            "请添加该表，或改用已有的提供方，拼写和大小写须一致。"
        );
        return Some(Problem::new(Code::IgnoredSetting, message).fix(fix));
    }
    if provider.get("base_url").is_some() {
        return None;
    }
    let is_address = |key: &str| is_near(key, "base_url") || ["url", "api_base"].contains(&key);
    let (key, _) = texts_in(provider).into_iter().find(|(key, _)| is_address(key))?;
    let message = text!(
        "Codex ignores {key} in [model_providers.{id}], and sends its requests to OpenAI.",
        "Codex 会忽略 [model_providers.{id}] 中的 {key}，并把请求发往 OpenAI。"
    );
    let fix = text!("Rename it to base_url.", "请改名为 base_url。");
    Some(Problem::new(Code::IgnoredSetting, message).fix(fix))
}

/// In TOML, a line belongs to the table whose header is above it.
fn misplaced_choice(config: &Value) -> Option<Problem> {
    let mut tables = Vec::new();
    for (name, table) in config.as_object()?.iter().filter(|(name, _)| *name != "profiles") {
        tables.push((name.clone(), table));
        for (inner, table) in table.as_object().into_iter().flatten() {
            tables.push((format!("{name}.{inner}"), table));
        }
    }
    let (table, _) = tables.iter().find(|(_, table)| table["model_provider"].is_string())?;
    let message = text!(
        "model_provider stands below [{table}], so it belongs to that table, and Codex ignores it.",
        "model_provider 写在 [{table}] 之后，因此属于该表，Codex 会忽略它。"
    );
    let fix = text!(
        "Move it, and model, to the top of the file, above the first table.",
        "请把它和 model 移到文件开头、第一张表之前。"
    );
    Some(Problem::new(Code::IgnoredSetting, message).fix(fix))
}

fn misplaced_address(config: &Value) -> Option<Problem> {
    if config.get("base_url").is_none() || config.get("openai_base_url").is_some() {
        return None;
    }
    let message = text!(
        "Codex ignores base_url at the top of its config, and sends its requests to OpenAI.",
        "Codex 会忽略配置顶层的 base_url，并把请求发往 OpenAI。"
    );
    let fix = text!(
        "Move it into a table [model_providers.NAME], and set model_provider to that name. A \
         profile does this for you.",
        "请把它移到 [model_providers.NAME] 表中，并把 model_provider 设为该名称。使用配置时会自动处理。"
    );
    Some(Problem::new(Code::IgnoredSetting, message).fix(fix))
}

/// Other programs read the variable, so it is no fault.
pub fn ignored_variable(search: &mut Search) -> Option<Finding> {
    const NAME: &str = "OPENAI_BASE_URL";
    let file = user_file(search.host);
    let config = search.value(&file, &[]);
    let is_set = search.host.var(NAME).is_some()
        || own_variables(search.host).is_some_and(|own| own.has(NAME));
    let has_gateway = !provider_in(&config).is_null() || config.get("openai_base_url").is_some();
    if !is_set || has_gateway || !file.with_file_name("").exists() || has_login(search) {
        return None;
    }
    let message = text!(
        "Codex ignores the variable {NAME}, and sends its requests to OpenAI.",
        "Codex 会忽略变量 {NAME}，并把请求发往 OpenAI。"
    );
    let fix = text!(
        "If the gateway is meant for Codex, apply a profile, or set openai_base_url in config.toml.",
        "如果该网关是给 Codex 用的，请应用一个配置，或在 config.toml 中设置 openai_base_url。"
    );
    Some(Problem::new(Code::IgnoredSetting, message).fix(fix).note(Layer::Model))
}
