//! Codex's settings as CC Switch keeps them, and as tutorials give them.

use mcplumb_findings::Text;
use serde_json::{Value, json};

use super::models::{gateway_in, provider_in};
use super::user_file;
use crate::client::Search;
use crate::document::{Document, Format};
use crate::switching::cc_switch::{own_login, trimmed, unreadable};
use crate::switching::found::{Reading, names_besides};
use crate::switching::{CcSwitchProvider, UnreadSettings, extra_for};

const STORED_KEY: &str = "OPENAI_API_KEY";
/// These describe the gateway's model, so they go with it.
const OF_MODEL: [&str; 5] = [
    "model_reasoning_effort",
    "model_reasoning_summary",
    "model_verbosity",
    "model_context_window",
    "model_auto_compact_token_limit",
];
const OF_GATEWAY: [&str; 5] =
    ["model", "review_model", "model_provider", "model_providers", "openai_base_url"];
/// Tutorials still have it, and Codex no longer does.
const RETIRED: &str = "disable_response_storage";

/// It has the text of `config.toml`, and the content of `auth.json` beside it.
pub fn in_cc_switch(provider: &CcSwitchProvider) -> Result<Reading, Text> {
    let text = trimmed(&provider.settings["config"]).unwrap_or_default();
    let document = Document::new(text, Format::Toml);
    if document.error().is_some() {
        return Err(unreadable());
    }
    let mut config = document.get(&[]).unwrap_or(json!({}));
    let key = trimmed(&provider.settings["auth"][STORED_KEY]);
    if key.is_some() && provider_in(&config).is_null() && config.get("openai_base_url").is_none() {
        config["openai_base_url"] = "https://api.openai.com/v1".into();
    }
    read(config, key).ok_or_else(own_login)
}

pub fn in_snippet(settings: &Value) -> Option<Reading> {
    let mut config = settings.clone();
    let variables = config.as_object_mut()?.shift_remove("env").unwrap_or_default();
    if config.get("model_provider").is_none() {
        config["model_provider"] =
            config["model_providers"].as_object()?.keys().next()?.clone().into();
    }
    let key_name = provider_in(&config)["env_key"].as_str().unwrap_or(STORED_KEY);
    // People put the key itself where its variable's name belongs.
    let itself = Some(key_name.to_owned()).filter(|name| name.contains('-'));
    let key = trimmed(&variables[key_name]).or(itself);
    read(config, key)
}

/// The key beside the config is meant for its provider, whatever way that names to find one.
fn read(mut config: Value, key: Option<String>) -> Option<Reading> {
    let id = config["model_provider"].as_str().unwrap_or_default().to_owned();
    let provider = config.get_mut("model_providers").and_then(|all| all.get_mut(&id));
    if let Some(Value::Object(provider)) = provider {
        provider.insert("requires_openai_auth".into(), true.into());
    }
    let mut gateway = gateway_in(&config, key.clone(), |_| key.clone())?;
    gateway.endpoint.base = gateway.endpoint.base.trim().trim_end_matches('/').to_owned();
    for name in OF_MODEL {
        gateway.extras.extend(config.get(name).map(|value| extra_for(name, value)));
    }
    let taken = [&OF_GATEWAY[..], &OF_MODEL, &[RETIRED]].concat();
    Some(Reading { gateway, left_behind: names_besides(&config, &taken) })
}

/// Of `auth.json` it reads the key and the login, and nothing else.
pub fn unread(search: &mut Search) -> Vec<UnreadSettings> {
    let file = user_file(search.host).with_file_name("auth.json");
    let mut settings = search.value(&file, &[]);
    if let Some(members) = settings.as_object_mut() {
        members.remove("tokens");
    }
    vec![UnreadSettings { file, settings }]
}
