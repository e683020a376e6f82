use mcplumb_findings::{Code, Problem, Result, Text, text};
use mcplumb_models::{Api, Endpoint, KeyHeader, RequestStyle};
use serde_json::{Value, json};

use super::{foreign, gateway, own_variables, request_style, user_file};
use crate::client::Search;
use crate::launch::OwnVariables;
use crate::switching::cc_switch::CcSwitchApp;
use crate::switching::{
    InUse, RoomForExtras, Setting, Switch, extras_for, given, login_leak, proxy_by_variables,
};
use crate::{Host, Pair};

/// Codex lists past threads by provider, so every profile goes under this one id.
const PROVIDER: &str = "mcplumb";
const OUR_TABLE: &str = "model_providers.mcplumb";
const TOKEN: &str = "experimental_bearer_token";
const HEADERS: &str = "http_headers";
const USES_LOGIN: &str = "requires_openai_auth";
const REVIEW_MODEL: &str = "review_model";

pub const SWITCH: Switch = Switch {
    apis: &[Api::Responses],
    has_default_model: true,
    restart: || {
        text!(
            "Codex uses it from its next new thread. It lists past threads by provider; all \
             profiles share one.",
            "Codex 会从下一个新会话开始使用。它按提供方列出历史会话；所有配置共用同一个提供方。"
        )
    },
    key_header: |_, header| header,
    read,
    write,
    own_login,
    extra: |host, _, extra| Setting::typed(&user_file(host), &[], extra),
    overrides,
    hazards: |search| [gateway::ignored_settings(search), key_hazards(search)].concat(),
    complete: gateway::complete,
    proxy: |host, url| proxy_by_variables(host, own_variables(host), url),
    remarks: gateway::remarks,
    request_style: |search, endpoint| request_style::of(search, &endpoint.model),
    example_extra: Some("model_reasoning_effort"),
    cc_switch: Some(CcSwitchApp { name: "codex", read: foreign::in_cc_switch }),
    in_snippet: foreign::in_snippet,
    unread: foreign::unread,
    ..Switch::COMMON
};

/// Null where the config names none.
pub fn provider_in(config: &Value) -> &Value {
    &config["model_providers"][config["model_provider"].as_str().unwrap_or_default()]
}

fn read(search: &mut Search) -> Vec<InUse> {
    let file = user_file(search.host);
    let config = search.value(&file, &[]);
    let host =
        own_variables(search.host).map_or(search.host.clone(), |own| own.added_to(search.host));
    let auth = search.value(&file.with_file_name("auth.json"), &[]);
    let variable = |name: &str| host.var(name).map(str::to_owned);
    Vec::from_iter(gateway_in(&config, given(&auth["OPENAI_API_KEY"]), variable))
}

/// `stored_key` is the API key in `auth.json`. A login there is never taken.
pub fn gateway_in(
    config: &Value,
    stored_key: Option<String>,
    variable: impl Fn(&str) -> Option<String>,
) -> Option<InUse> {
    let mut provider = provider_in(config).clone();
    let base = given(&provider["base_url"]).or_else(|| given(&config["openai_base_url"]))?;
    let stored_key = stored_key.filter(|_| provider.is_null() || provider[USES_LOGIN] == true);
    let from_variable = provider["env_key"].as_str().and_then(variable);
    let mut taken = vec!["name", "base_url", "wire_api", TOKEN, USES_LOGIN];
    let mut key_reference = None;
    if from_variable.is_some() {
        taken.push("env_key");
        let name = provider["env_key"].as_str().unwrap_or_default();
        key_reference = Some(Pair::new(format!("{OUR_TABLE}.env_key"), name));
    }
    let from_header = take_header(&mut provider, "Authorization", "Bearer ");
    let api_key = take_header(&mut provider, "x-api-key", "");
    let bearer = from_variable.or(given(&provider[TOKEN])).or(from_header).or(stored_key);
    let key_header = match (&bearer, &api_key) {
        (None, Some(_)) => KeyHeader::XApiKey,
        (Some(bearer), Some(key)) if bearer == key => KeyHeader::Both,
        // A profile has one key, so a second one goes on as a header.
        (Some(_), Some(key)) => {
            provider[HEADERS]["x-api-key"] = key.as_str().into();
            KeyHeader::Bearer
        }
        (_, None) => KeyHeader::Bearer,
    };
    let endpoint = Endpoint {
        api: Api::Responses,
        base: base.trim_end_matches('/').into(),
        key: bearer.or(api_key),
        key_header,
        model: given(&config["model"]).unwrap_or_default(),
        style: RequestStyle::default(),
    };
    let mut extras = extras_for(OUR_TABLE, &provider, &taken);
    extras.extend(given(&config[REVIEW_MODEL]).map(|model| Pair::new(REVIEW_MODEL, model)));
    Some(InUse { key_reference, ..InUse::new(endpoint, extras) })
}

/// What follows `scheme` in that header, which is then no longer among the provider's.
fn take_header(provider: &mut Value, name: &str, scheme: &str) -> Option<String> {
    let headers = provider.get_mut(HEADERS)?.as_object_mut()?;
    let key = headers.get(name)?.as_str()?.strip_prefix(scheme)?.to_owned();
    headers.shift_remove(name);
    Some(key)
}

/// The table is replaced whole: a leftover `requires_openai_auth` or `env_key` would send another
/// credential.
fn write(search: &mut Search, InUse { endpoint, .. }: &InUse) -> Result<Vec<Setting>> {
    let file = user_file(search.host);
    let mut provider = json!({ "name": PROVIDER, "base_url": endpoint.base });
    if let Some(key) = endpoint.key.as_deref() {
        if endpoint.key_header != KeyHeader::XApiKey {
            provider[TOKEN] = key.into();
        }
        if endpoint.key_header != KeyHeader::Bearer {
            provider[HEADERS] = json!({ "x-api-key": key });
        }
    }
    let mut settings = Vec::new();
    if !endpoint.model.is_empty() {
        settings.push(Setting::new(&file, &["model"], endpoint.model.as_str()));
    }
    let room = RoomForExtras::Inside(&[
        "/base_url",
        "/experimental_bearer_token",
        "/requires_openai_auth",
    ]);
    settings.push(Setting::new(&file, &["model_provider"], PROVIDER));
    settings.push(Setting::new(&file, &["model_providers", PROVIDER], provider).with_room(room));
    Ok(settings)
}

fn own_login(search: &mut Search) -> Vec<Setting> {
    let file = user_file(search.host);
    vec![
        Setting::removed(&file, &["model"]),
        Setting::removed(&file, &[REVIEW_MODEL]),
        Setting::removed(&file, &["model_provider"]),
        Setting::removed(&file, &["openai_base_url"]),
        Setting::removed(&file, &["model_providers", PROVIDER]),
    ]
}

fn overrides(search: &mut Search) -> Vec<Text> {
    let mut found = Vec::new();
    for source in super::sources::all(search) {
        let is_project_layer =
            source.shared && source.unread.is_none() && source.file != user_file(search.host);
        if is_project_layer && !search.value(&source.file, &["model"]).is_null() {
            let file = source.file.display();
            found.push(text!(
                "In its project, {file} overrides the model.",
                "在其项目中，{file} 会覆盖模型。"
            ));
        }
    }
    found
}

fn key_hazards(search: &mut Search) -> Vec<Problem> {
    let config = search.value(&user_file(search.host), &[]);
    let provider = provider_in(&config);
    if let Some(name) = provider["env_key"].as_str() {
        return Vec::from_iter(missing_key_variable(name, search.host));
    }
    let would_send_login = provider["requires_openai_auth"] == true
        && provider.get("base_url").is_some()
        && provider.get("experimental_bearer_token").is_none();
    if would_send_login && has_login(search) { vec![login_leak("Codex")] } else { Vec::new() }
}

/// `name` is what `env_key` holds.
fn missing_key_variable(name: &str, host: &Host) -> Option<Problem> {
    let in_file = OwnVariables::read(&user_file(host).with_file_name(".env"));
    if host.var(name).is_some() || in_file.is_some_and(|own| own.has(name)) {
        return None;
    }
    let is_of_a_name =
        |letter: char| letter.is_ascii_uppercase() || letter.is_ascii_digit() || letter == '_';
    if name.chars().all(is_of_a_name) {
        let message = text!(
            "Codex reads the key from {name}, which is not set here.",
            "Codex 从 {name} 读取密钥，但此处未设置该变量。"
        );
        let fix = text!("Set it, or apply a profile.", "请设置该变量，或应用一个配置。");
        return Some(Problem::new(Code::KeyVariable, message).fix(fix));
    }
    let message = text!(
        "env_key holds what looks like the key itself, where Codex wants the name of a variable.",
        "env_key 中填的像是密钥本身，而 Codex 需要的是变量名。"
    );
    let fix = text!("Save the key as a profile, and apply that.", "请把密钥保存为配置并应用它。");
    Some(Problem::new(Code::KeyVariable, message).fix(fix))
}

pub fn has_login(search: &mut Search) -> bool {
    !search.value(&user_file(search.host).with_file_name("auth.json"), &["tokens"]).is_null()
}
