mod as_called;
pub(crate) mod foreign;
mod known_models;
mod request_style;

use std::path::PathBuf;

use mcplumb_findings::{Code, Problem, Result, Text, text};
use mcplumb_models::{Api, Endpoint, KeyHeader, RequestStyle};

use super::settings::{project_files, user_folder};
use super::variables::own_variables;
use crate::client::Search;
use crate::switching::cc_switch::CcSwitchApp;
use crate::switching::{
    InUse, RoomForExtras, Setting, Switch, given, key_or_placeholder, login_leak,
    proxy_by_variables,
};
use crate::{Host, Pair};

pub const BASE_URL: &str = "ANTHROPIC_BASE_URL";
const AUTH_TOKEN: &str = "ANTHROPIC_AUTH_TOKEN";
const API_KEY: &str = "ANTHROPIC_API_KEY";
const MODEL: &str = "ANTHROPIC_MODEL";
const ENDPOINT_VARIABLES: [&str; 4] = [BASE_URL, AUTH_TOKEN, API_KEY, MODEL];
const CUSTOM_HEADERS: &str = "ANTHROPIC_CUSTOM_HEADERS";
/// The setting that names a command which prints a key.
const KEY_HELPER: &str = "apiKeyHelper";
/// These name a gateway's models or carry its headers, so they leave with it.
const GATEWAY_VARIABLES: [&str; 7] = [
    "ANTHROPIC_DEFAULT_HAIKU_MODEL",
    "ANTHROPIC_DEFAULT_SONNET_MODEL",
    "ANTHROPIC_DEFAULT_OPUS_MODEL",
    "ANTHROPIC_DEFAULT_FABLE_MODEL",
    "ANTHROPIC_SMALL_FAST_MODEL",
    "CLAUDE_CODE_SUBAGENT_MODEL",
    CUSTOM_HEADERS,
];
pub const OTHER_PROVIDERS: [&str; 6] = [
    "CLAUDE_CODE_USE_BEDROCK",
    "CLAUDE_CODE_USE_VERTEX",
    "CLAUDE_CODE_USE_FOUNDRY",
    "CLAUDE_CODE_USE_MANTLE",
    "CLAUDE_CODE_USE_ANTHROPIC_AWS",
    "CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD",
];

pub const SWITCH: Switch = Switch {
    apis: &[Api::Anthropic],
    has_default_model: true,
    restart: || {
        text!(
            "Restart Claude Code: a running one takes the new URL and key but keeps its old model.",
            "请重启 Claude Code：正在运行的实例会使用新的 URL 和密钥，但仍沿用旧模型。"
        )
    },
    // Claude Code asks before it uses ANTHROPIC_API_KEY, and after a no it would send the login.
    // So the bearer is always set.
    key_header: |_, header| if header == KeyHeader::Bearer { header } else { KeyHeader::Both },
    read,
    write,
    own_login,
    extra,
    overrides,
    hazards,
    complete: as_called::complete,
    proxy: |host, url| proxy_by_variables(host, Some(own_variables(host)), url),
    remarks: as_called::remarks,
    request_style: |search, endpoint| request_style::of(search, &endpoint.model),
    example_extra: Some("ANTHROPIC_DEFAULT_HAIKU_MODEL"),
    cc_switch: Some(CcSwitchApp { name: "claude", read: foreign::in_cc_switch }),
    in_snippet: foreign::in_snippet,
    ..Switch::COMMON
};

pub fn settings_file(host: &Host) -> PathBuf {
    user_folder(host).join("settings.json")
}

fn read(search: &mut Search) -> Vec<InUse> {
    let settings = search.value(&settings_file(search.host), &[]);
    let [base, token, key, model] = ENDPOINT_VARIABLES.map(|name| given(&settings["env"][name]));
    if base.is_none() && token.is_none() && key.is_none() {
        return Vec::new();
    }
    // A profile has one key, so a second one goes on as a header.
    let second_key = key.clone().filter(|key| token.as_ref().is_some_and(|token| token != key));
    let is_in_both = key.is_some() && second_key.is_none();
    let endpoint = Endpoint {
        api: Api::Anthropic,
        base: format!(
            "{}/v1",
            base.as_deref().unwrap_or("https://api.anthropic.com").trim_end_matches('/')
        ),
        key_header: if is_in_both { KeyHeader::Both } else { KeyHeader::Bearer },
        key: token.or(key),
        model: model.or_else(|| given(&settings["model"])).unwrap_or_default(),
        style: RequestStyle::default(),
    };
    let mut extras = Vec::new();
    for name in GATEWAY_VARIABLES {
        let mut lines = Vec::from_iter(given(&settings["env"][name]));
        if name == CUSTOM_HEADERS {
            lines.extend(second_key.iter().map(|key| format!("x-api-key: {key}")));
        }
        if !lines.is_empty() {
            extras.push(Pair::new(name, lines.join("\n")));
        }
    }
    if let Some(command) = given(&settings[KEY_HELPER]) {
        extras.push(Pair::new(KEY_HELPER, command));
    }
    vec![InUse::new(endpoint, extras)]
}

fn write(search: &mut Search, wanted: &InUse) -> Result<Vec<Setting>> {
    let (file, endpoint) = (settings_file(search.host), &wanted.endpoint);
    let variable = |name, value: &str| Setting::new(&file, &["env", name], value);
    // Any token would beat the helper's key.
    let is_from_helper = endpoint.key.is_none() && wanted.has_extra(KEY_HELPER);
    let key = if is_from_helper { "" } else { key_or_placeholder(endpoint) };
    // An empty value shuts out the shell's own.
    let api_key = if endpoint.key_header == KeyHeader::Bearer { "" } else { key };
    Ok(vec![
        variable(BASE_URL, endpoint.base_without_version()),
        variable(AUTH_TOKEN, key).with_room(RoomForExtras::None),
        variable(API_KEY, api_key).with_room(RoomForExtras::None),
        variable(MODEL, &endpoint.model),
        variable(CUSTOM_HEADERS, ""),
        Setting::removed(&file, &[KEY_HELPER]),
    ])
}

fn own_login(search: &mut Search) -> Vec<Setting> {
    let file = settings_file(search.host);
    let variables = ENDPOINT_VARIABLES.iter().chain(&GATEWAY_VARIABLES);
    let mut settings: Vec<_> =
        variables.map(|name| Setting::removed(&file, &["env", name])).collect();
    settings.push(Setting::removed(&file, &[KEY_HELPER]));
    // A name that Anthropic does not know was the gateway's model.
    let written = search.value(&file, &[]);
    let is_foreign = given(&written["model"]).is_some_and(|it| !request_style::is_anthropics(&it));
    if is_foreign && given(&written["env"][MODEL]).is_none() {
        settings.push(Setting::removed(&file, &["model"]));
    }
    settings
}

/// A name in capitals is a variable, and any other is a setting.
fn extra(host: &Host, _: Api, extra: &Pair) -> Setting {
    if extra.name.contains(char::is_lowercase) {
        Setting::typed(&settings_file(host), &[], extra)
    } else {
        Setting::new(&settings_file(host), &["env", &extra.name], extra.value.as_str())
    }
}

fn overrides(search: &mut Search) -> Vec<Text> {
    let mut found = project_overrides(search);
    let env = search.value(&settings_file(search.host), &["env"]);
    for name in OTHER_PROVIDERS {
        if given(&env[name]).is_some() || search.host.var(name).is_some() {
            found.push(text!(
                "{name} is set, so Claude Code uses that provider instead.",
                "已设置 {name}，因此 Claude Code 会改用该提供方。"
            ));
        }
    }
    for name in ENDPOINT_VARIABLES {
        if search.host.var(name).is_some() && env.get(name).is_none() {
            found.push(text!(
                "The environment sets {name}, which Claude Code uses until a profile is applied.",
                "环境变量中设置了 {name}，在应用配置之前 Claude Code 会使用它。"
            ));
        }
    }
    found
}

fn project_overrides(search: &mut Search) -> Vec<Text> {
    let mut found = Vec::new();
    for file in search.projects.iter().flat_map(|project| project_files(search.host, project)) {
        let env = search.value(&file, &["env"]);
        let mut names = [&ENDPOINT_VARIABLES[..], &OTHER_PROVIDERS].concat();
        names.retain(|name| env.get(name).is_some());
        if !names.is_empty() {
            let (file, names) = (file.display(), names.join(", "));
            found.push(text!(
                "In its project, {file} overrides {names}. A URL set there gets your key.",
                "在其项目中，{file} 会覆盖 {names}。那里设置的 URL 会收到你的密钥。"
            ));
        }
    }
    found
}

fn hazards(search: &mut Search) -> Vec<Problem> {
    let settings = search.value(&settings_file(search.host), &[]);
    let effective = |name: &str| {
        let value = settings["env"][name].as_str().or_else(|| search.host.var(name));
        value.filter(|value| !value.is_empty())
    };
    let mut problems = as_called::ignored_settings(&settings, &settings_file(search.host));
    let Some(base) = effective(BASE_URL) else { return problems };
    let has_key = effective(AUTH_TOKEN).is_some()
        || effective(API_KEY).is_some()
        || settings.get(KEY_HELPER).is_some();
    if !has_key && !base.starts_with("https://api.anthropic.com") {
        problems.push(login_leak("Claude Code"));
    }
    if let Some(trimmed) = base.trim_end_matches('/').strip_suffix("/v1") {
        let message = text!(
            "Claude Code adds /v1 itself, so its requests go to {trimmed}/v1/v1/messages.",
            "Claude Code 会自行追加 /v1，因此请求会发往 {trimmed}/v1/v1/messages。"
        );
        let fix = text!(
            "Use {trimmed} as the base URL. A profile does this for you.",
            "请把 Base URL 改为 {trimmed}。使用配置时会自动处理。"
        );
        problems.push(Problem::new(Code::DoubledV1, message).fix(fix));
    }
    problems
}
