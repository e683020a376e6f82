//! Third-party mode, written from its documentation. It has not been checked against the app.

use std::path::PathBuf;

use mcplumb_findings::{Result, Text, text};
use mcplumb_models::{Api, Endpoint, KeyHeader, RequestStyle};
use serde_json::{Value, json};

use super::{MODE_KEY, file_with_mode, mode_files, third_party_dir};
use crate::Host;
use crate::adapters::claude_code;
use crate::client::Search;
use crate::switching::cc_switch::{CcSwitchApp, trimmed};
use crate::switching::found::Reading;
use crate::switching::{
    CcSwitchProvider, InUse, RoomForExtras, Setting, Switch, extra_for, given, key_or_placeholder,
};

/// Our one entry in the app's library of configurations.
const ID: &str = "6d63706c-756d-4620-8000-000000000001";
const MODELS: &str = "inferenceModels";
const ENDPOINT_KEYS: [&str; 4] = [
    "inferenceProvider",
    "inferenceGatewayBaseUrl",
    "inferenceGatewayApiKey",
    "inferenceGatewayAuthScheme",
];

pub const SWITCH: Switch = Switch {
    apis: &[Api::Anthropic],
    verified: false,
    restart: || {
        text!(
            "Quit Claude Desktop fully and open it again. This switch is not verified \
             against the app, which takes only models named claude-sonnet-…, \
             claude-opus-…, claude-haiku-… or claude-fable-….",
            "请完全退出 Claude Desktop 后重新打开。此切换尚未在该应用上验证，且它只接受名为 claude-sonnet-…、\
             claude-opus-…、claude-haiku-… 或 claude-fable-… 的模型。"
        )
    },
    key_header: |_, header| if header == KeyHeader::Bearer { header } else { KeyHeader::XApiKey },
    read,
    write,
    own_login: |search| modes(search, "1p"),
    extra: |host, _, extra| Setting::typed(&library(host, ID), &[], extra),
    has_default_model: true,
    cc_switch: Some(CcSwitchApp { name: "claude-desktop", read: in_cc_switch }),
    ..Switch::COMMON
};

fn library(host: &Host, name: &str) -> PathBuf {
    third_party_dir(host).join("configLibrary").join(format!("{name}.json"))
}

fn modes(search: &mut Search, mode: &str) -> Vec<Setting> {
    mode_files(search.host).map(|file| Setting::new(&file, &[MODE_KEY], mode)).into()
}

/// Null unless the app is in third-party mode.
fn applied_config(search: &mut Search) -> Value {
    let is_on = file_with_mode(search, "3p").is_some();
    match given(&search.value(&library(search.host, "_meta"), &["appliedId"])) {
        Some(id) if is_on && !id.contains(['/', '\\']) => {
            search.value(&library(search.host, &id), &[])
        }
        _ => Value::Null,
    }
}

fn read(search: &mut Search) -> Vec<InUse> {
    let config = applied_config(search);
    let Some(base) = given(&config["inferenceGatewayBaseUrl"]) else { return Vec::new() };
    let model = &config[MODELS][0];
    let uses_api_key = config["inferenceGatewayAuthScheme"] == "x-api-key";
    let endpoint = Endpoint {
        api: Api::Anthropic,
        base: format!("{}/v1", base.trim_end_matches('/')),
        key: given(&config["inferenceGatewayApiKey"]),
        key_header: if uses_api_key { KeyHeader::XApiKey } else { KeyHeader::Bearer },
        model: given(model).or_else(|| given(&model["name"])).unwrap_or_default(),
        style: RequestStyle::default(),
    };
    let mut extras = Vec::new();
    for (key, value) in config.as_object().into_iter().flatten() {
        let is_only_model = key == MODELS && value.get(1).is_none();
        if !ENDPOINT_KEYS.contains(&key.as_str()) && !is_only_model {
            extras.push(extra_for(key, value));
        }
    }
    vec![InUse::new(endpoint, extras)]
}

/// It has Claude Code's variables, and a route from each name in the app's menu to a model.
fn in_cc_switch(provider: &CcSwitchProvider) -> Result<Reading, Text> {
    let mut reading = claude_code::models::foreign::in_cc_switch(provider)?;
    reading.left_behind.extend(reading.gateway.extras.drain(..).map(|extra| extra.name));
    let mut routes = Vec::new();
    for (name, route) in provider.meta["claudeDesktopModelRoutes"].as_object().into_iter().flatten()
    {
        routes.push((name, trimmed(&route["model"]).unwrap_or(name.clone()), &route["supports1m"]));
    }
    routes.sort_by_key(|(name, ..)| (!name.contains("sonnet"), *name));
    if let Some((_, model, _)) = routes.first() {
        reading.gateway.endpoint.model = model.clone();
    }
    let mut menu = Vec::new();
    for (name, model, is_large) in routes {
        if *name == model {
            menu.push(json!({ "name": name, "supports1m": is_large == true }));
        } else {
            reading.left_behind.push(format!("{name} → {model}"));
        }
    }
    if !menu.is_empty() {
        reading.gateway.extras.push(extra_for(MODELS, &menu.into()));
    }
    Ok(reading)
}

/// Null for a name that the app does not take, since that makes it drop the whole list
/// (`is_claude_safe_model_id` in farion1231/cc-switch).
fn list_of(model: &str) -> Value {
    let large = model.strip_suffix("[1m]").or(model.strip_suffix("[1M]"));
    let name = large.unwrap_or(model).to_ascii_lowercase();
    let parts: Vec<&str> = name.trim_start_matches("anthropic/").splitn(3, '-').collect();
    match (parts.as_slice(), large) {
        ([_, _, ""], _) => Value::Null,
        (["claude", "sonnet" | "opus" | "haiku" | "fable", _], None) => json!([model]),
        (["claude", "sonnet" | "opus" | "haiku" | "fable", _], Some(name)) => {
            json!([{ "name": name, "supports1m": true }])
        }
        _ => Value::Null,
    }
}

fn write(search: &mut Search, InUse { endpoint, .. }: &InUse) -> Result<Vec<Setting>> {
    let (config, meta) = (library(search.host, ID), library(search.host, "_meta"));
    let mut entries = search.value(&meta, &["entries"]).as_array().cloned().unwrap_or_default();
    if !entries.iter().any(|entry| entry["id"] == ID) {
        entries.push(json!({ "id": ID, "name": "mcplumb" }));
    }
    let settings = [
        Setting::new(&config, &["inferenceProvider"], "gateway"),
        Setting::new(&config, &["inferenceGatewayBaseUrl"], endpoint.base_without_version()),
        Setting::new(&config, &["inferenceGatewayApiKey"], key_or_placeholder(endpoint)),
        Setting::new(
            &config,
            &["inferenceGatewayAuthScheme"],
            if endpoint.key_header == KeyHeader::Bearer { "bearer" } else { "x-api-key" },
        ),
        Setting::new(&config, &[MODELS], list_of(&endpoint.model))
            .with_room(RoomForExtras::Replace),
        Setting::new(&meta, &["entries"], entries),
        Setting::new(&meta, &["appliedId"], ID),
    ];
    Ok(settings.into_iter().chain(modes(search, "3p")).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_names_that_the_app_takes_are_listed() {
        for name in ["claude-sonnet-5", "anthropic/claude-opus-4-8"] {
            assert_eq!(list_of(name), json!([name]));
        }
        let large = json!([{ "name": "claude-sonnet-5", "supports1m": true }]);
        assert_eq!(list_of("claude-sonnet-5[1m]"), large);
        for name in ["claude-3-5-sonnet-20241022", "claude-sonnet-", "my-claude", "deepseek-chat"] {
            assert_eq!(list_of(name), Value::Null, "{name}");
        }
    }
}
