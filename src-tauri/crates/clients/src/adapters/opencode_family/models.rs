//! A gateway is a provider with a `baseURL`, and `model` names it before its first slash.

use std::path::PathBuf;

use mcplumb_findings::{Result, Text, text};
use mcplumb_models::{Api, Endpoint, Feature, FeatureSwitch, KeyHeader, RequestStyle};
use serde_json::{Value, json};

use super::places::Kind;
use super::{Program, VARIABLES, config_dir, data_dir};
use crate::catalog::merge;
use crate::client::Search;
use crate::launch::text_of_reference;
use crate::switching::cc_switch::{CcSwitchApp, other_api};
use crate::switching::found::{Reading, names_besides};
use crate::switching::{
    CcSwitchProvider, InUse, RoomForExtras, Setting, Switch, extras_for, given, key_or_placeholder,
    texts_in, usual_features,
};
use crate::{Host, Pair};

const PROVIDER: &str = "mcplumb";
const OUR_TABLE: &str = "provider.mcplumb";
const KEY_EXTRA: &str = "provider.mcplumb.options.apiKey";
const SMALL_MODEL: &str = "small_model";
const ALLOWED: &str = "enabled_providers";
const OUTPUT_LIMIT: u64 = 32_000;
/// The first is also the one for a provider that names none.
const PACKAGES: [(Api, &str); 3] = [
    (Api::Chat, "@ai-sdk/openai-compatible"),
    (Api::Anthropic, "@ai-sdk/anthropic"),
    (Api::Responses, "@ai-sdk/openai"),
];

/// The switch of one of the two, whose [`Program`] is given.
macro_rules! switch {
    ($program:expr) => {{
        use $crate::adapters::opencode_family::models;
        $crate::Switch {
            read: |search| Vec::from_iter(models::read(search, &$program)),
            write: |search, wanted| models::write(search, &$program, wanted),
            own_login: |search| models::own_login(search, &$program),
            extra: |host, _, extra| models::extra(host, &$program, extra),
            overrides: |search| models::overrides(search, &$program),
            request_style: |search, endpoint| models::request_style(search, &$program, endpoint),
            ..models::COMMON
        }
    }};
}
pub(crate) use switch;

pub const COMMON: Switch = Switch {
    example_extra: Some(SMALL_MODEL),
    cc_switch: Some(CcSwitchApp { name: "opencode", read: in_cc_switch }),
    in_snippet,
    ..Switch::COMMON
};

/// The strongest of the user's files, which beats the others.
fn user_file(host: &Host, program: &Program) -> PathBuf {
    let id = program.client.id;
    let mut files = program.global_files.iter().map(|name| config_dir(host, id).join(name));
    files.rfind(|file| file.exists()).unwrap_or(config_dir(host, id).join(format!("{id}.json")))
}

fn user_settings(search: &mut Search, program: &Program) -> Value {
    let folder = config_dir(search.host, program.client.id);
    let layers = program.global_files.iter().map(|name| search.value(&folder.join(name), &[]));
    layers.filter(Value::is_object).fold(Value::Null, merge)
}

/// The provider's id, and the model's.
pub fn choice_in(settings: &Value) -> Option<(&str, &str)> {
    settings["model"].as_str()?.split_once('/')
}

pub fn read(search: &mut Search, program: &Program) -> Option<InUse> {
    let settings = user_settings(search, program);
    let (id, model) = choice_in(&settings)?;
    let folder = config_dir(search.host, program.client.id);
    let host = search.host;
    let filled_in = |text: &str| text_of_reference(text, VARIABLES, &folder, host);
    let mut gateway = gateway_of(id, &settings["provider"][id], model, filled_in)?;
    if gateway.endpoint.key.is_none() && !gateway.has_extra(KEY_EXTRA) {
        let logins = data_dir(host, program.client.id).join("auth.json");
        gateway.endpoint.key = given(&search.value(&logins, &[id, "key"]));
    }
    if let Some((small_id, small)) =
        settings[SMALL_MODEL].as_str().and_then(|it| it.split_once('/'))
        && small_id == id
    {
        gateway.extras.push(Pair::new(SMALL_MODEL, format!("{PROVIDER}/{small}")));
    }
    Some(gateway)
}

/// None for a provider without an address, or with an API that is none of ours.
pub fn gateway_of(
    id: &str,
    provider: &Value,
    model: &str,
    filled_in: impl Fn(&str) -> Option<String>,
) -> Option<InUse> {
    let api = match (provider["npm"].as_str(), id) {
        (Some(package), _) => PACKAGES.iter().find(|(_, known)| *known == package)?.0,
        (None, "anthropic") => Api::Anthropic,
        (None, "openai") => Api::Responses,
        (None, _) => Api::Chat,
    };
    let options = &provider["options"];
    let written_key = given(&options["apiKey"]);
    let endpoint = Endpoint {
        api,
        base: filled_in(&given(&options["baseURL"])?)?.trim_end_matches('/').to_owned(),
        key: written_key.as_deref().and_then(&filled_in),
        key_header: (COMMON.key_header)(api, KeyHeader::Bearer),
        model: model.to_owned(),
        style: RequestStyle::default(),
    };
    let mut taken = vec!["npm", "name", "options"];
    if provider["models"] == json!({ model: {} }) {
        taken.push("models");
    }
    let mut extras = extras_for(OUR_TABLE, provider, &taken);
    extras.extend(extras_for(&format!("{OUR_TABLE}.options"), options, &["baseURL", "apiKey"]));
    let reference = written_key.filter(|written| Some(written) != endpoint.key.as_ref());
    let mut key_reference = reference.map(|written| Pair::new(KEY_EXTRA, written));
    // Only the client has its value.
    if endpoint.key.is_none() {
        extras.extend(key_reference.take());
    }
    Some(InUse { key_reference, ..InUse::new(endpoint, extras) })
}

/// It has one provider's table. No model is chosen there, so the first is taken.
fn in_cc_switch(provider: &CcSwitchProvider) -> Result<Reading, Text> {
    let table = &provider.settings;
    if let Some(package) = given(&table["npm"])
        && PACKAGES.iter().all(|(_, known)| *known != package)
    {
        return Err(other_api(&package));
    }
    let gateway = gateway_of("", table, first_model(table), |text| Some(text.trim().to_owned()));
    let gateway = gateway.ok_or(text!("It has no address.", "它没有地址。"))?;
    Ok(Reading { gateway, left_behind: Vec::new() })
}

fn in_snippet(settings: &Value) -> Option<Reading> {
    let providers = settings["provider"].as_object()?;
    let (id, model) = match choice_in(settings) {
        Some(choice) => choice,
        None => providers.iter().next().map(|(id, table)| (id.as_str(), first_model(table)))?,
    };
    let gateway = gateway_of(id, providers.get(id)?, model, |text| Some(text.to_owned()))?;
    let left_behind = names_besides(settings, &["$schema", "provider", "model"]);
    Some(Reading { gateway, left_behind })
}

fn first_model(provider: &Value) -> &str {
    provider["models"]
        .as_object()
        .and_then(|models| models.keys().next())
        .map_or("", String::as_str)
}

pub fn write(search: &mut Search, program: &Program, wanted: &InUse) -> Result<Vec<Setting>> {
    let (file, endpoint) = (user_file(search.host, program), &wanted.endpoint);
    let package = PACKAGES.iter().find(|(api, _)| *api == endpoint.api).map(|(_, name)| name);
    let provider = json!({
        "npm": package,
        "options": { "baseURL": endpoint.base, "apiKey": key_or_placeholder(endpoint) },
        "models": { &endpoint.model: {} },
    });
    let guarded: &[_] = match endpoint.key {
        Some(_) => &["/npm", "/options/baseURL", "/options/apiKey"],
        None => &["/npm", "/options/baseURL"],
    };
    let mut settings = vec![
        Setting::new(&file, &["model"], format!("{PROVIDER}/{}", endpoint.model)),
        Setting::new(&file, &["provider", PROVIDER], provider)
            .with_room(RoomForExtras::Inside(guarded)),
    ];
    if let Value::Array(mut allowed) = user_settings(search, program)[ALLOWED].take() {
        if !allowed.contains(&PROVIDER.into()) {
            allowed.push(PROVIDER.into());
        }
        settings.push(Setting::new(&file, &[ALLOWED], allowed));
    }
    Ok(settings)
}

/// The provider that the user wrote stays, to be picked again in the client.
pub fn own_login(search: &mut Search, program: &Program) -> Vec<Setting> {
    let file = user_file(search.host, program);
    let mut settings =
        vec![Setting::removed(&file, &["model"]), Setting::removed(&file, &["provider", PROVIDER])];
    if read(search, program).is_some_and(|gateway| gateway.has_extra(SMALL_MODEL)) {
        settings.push(Setting::removed(&file, &[SMALL_MODEL]));
    }
    settings
}

pub fn extra(host: &Host, program: &Program, extra: &Pair) -> Setting {
    Setting::typed(&user_file(host, program), &[], extra)
}

pub fn overrides(search: &mut Search, program: &Program) -> Vec<Text> {
    let starts = search.projects.iter().map(|project| Some(project.as_path())).chain([None]);
    let places: Vec<_> = starts.flat_map(|start| program.places(search.host, start)).collect();
    let mut found = Vec::new();
    for place in places.into_iter().filter(|it| ![Kind::Global, Kind::Older].contains(&it.kind)) {
        // What is read is watched too, which is not worth it for every folder above.
        if place.kind != Kind::Variable && !place.file.exists() {
            continue;
        }
        let (settings, file) = (search.value(&place.file, &[]), place.file.display());
        let note = if !settings["provider"][PROVIDER].is_null() {
            text!(
                "{file} overrides the provider {PROVIDER}. A URL set there gets your key.",
                "{file} 会覆盖提供方 {PROVIDER}。那里设置的 URL 会收到你的密钥。"
            )
        } else if !settings["model"].is_null() {
            text!("{file} overrides the model.", "{file} 会覆盖模型。")
        } else {
            continue;
        };
        if !found.contains(&note) {
            found.push(note);
        }
    }
    found
}

pub fn request_style(search: &mut Search, program: &Program, endpoint: &Endpoint) -> RequestStyle {
    let settings = user_settings(search, program);
    let provider = &settings["provider"][choice_in(&settings).map_or("", |(id, _)| id)];
    let own_limit = &provider["models"][&endpoint.model]["limit"];
    let limit = own_limit["output"].as_u64().filter(|tokens| *tokens > 0).unwrap_or(OUTPUT_LIMIT);
    let lower = |tokens| {
        let context = own_limit["context"].as_u64().unwrap_or(128_000);
        let models =
            json!({ &endpoint.model: { "limit": { "context": context, "output": tokens } } });
        FeatureSwitch::Extra(format!("{OUR_TABLE}.models={models}"))
    };
    let mut features = usual_features(endpoint.api);
    features.push(Feature::tool_choice(endpoint.api));
    match endpoint.api {
        Api::Anthropic => features.push(Feature::cached_prompt()),
        Api::Responses => features.push(Feature::cache_key()),
        Api::Chat => {}
    }
    features.push(Feature::output_limit(endpoint.api, limit.min(OUTPUT_LIMIT), lower));
    let folder = config_dir(search.host, program.client.id);
    let mut headers = texts_in(&provider["options"]["headers"]);
    for (_, value) in &mut headers {
        *value = text_of_reference(value, VARIABLES, &folder, search.host).unwrap_or_default();
    }
    let query = texts_in(&provider["options"]["queryParams"]);
    RequestStyle { headers, query, ..RequestStyle::with_features(features) }
}
