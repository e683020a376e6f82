//! A gateway is an item of `modelProviders`, which `model` chooses by its name and its address.

use std::path::PathBuf;

use mcplumb_findings::{Result, Text, text};
use mcplumb_models::{Api, Endpoint, Feature, FeatureSwitch, KeyHeader, RequestStyle};
use serde_json::{Value, json};

use super::{environment, own_folder};
use crate::Host;
use crate::client::Search;
use crate::switching::{
    InUse, RoomForExtras, Setting, Switch, extras_for, given, key_or_placeholder, texts_in,
    usual_features,
};

/// A list of our own, so that none of the user's has to be written back.
const PROVIDER: &str = "mcplumb";
const OUR_ITEM: &str = "modelProviders.mcplumb";
const KEY_VARIABLE: &str = "MCPLUMB_MODEL_KEY";
const AUTH_TYPE: &[&str] = &["security", "auth", "selectedType"];
const OUTPUT_LIMIT: u64 = 32_000;

pub const SWITCH: Switch = Switch {
    key_header: |_, _| KeyHeader::Bearer,
    read: |search| Vec::from_iter(read(search)),
    write,
    own_login,
    extra: |host, _, extra| Setting::typed(&settings_file(host), &[], extra),
    overrides,
    request_style,
    ..Switch::COMMON
};

fn settings_file(host: &Host) -> PathBuf {
    own_folder(host).join("settings.json")
}

/// Null where the settings choose none.
fn chosen_item(settings: &Value) -> &Value {
    let auth_type = &settings["security"]["auth"]["selectedType"];
    let mut named = Vec::new();
    for (id, items) in settings["modelProviders"].as_object().into_iter().flatten() {
        if settings["providerProtocol"].get(id).map_or(*auth_type == **id, |it| it == auth_type) {
            let items = items.as_array().into_iter().flatten();
            named.extend(items.filter(|item| item["id"] == settings["model"]["name"]));
        }
    }
    let at_address = named.iter().find(|item| item["baseUrl"] == settings["model"]["baseUrl"]);
    at_address.or(named.first()).copied().unwrap_or(&Value::Null)
}

fn read(search: &mut Search) -> Option<InUse> {
    let settings = search.value(&settings_file(search.host), &[]);
    let (auth, item) = (&settings["security"]["auth"], chosen_item(&settings));
    let api = match auth["selectedType"].as_str()? {
        "openai" if item["wireApi"] == "responses" => Api::Responses,
        "openai" => Api::Chat,
        "anthropic" => Api::Anthropic,
        _ => return None,
    };
    // Without an item, it goes by two older settings.
    let base = given(if item.is_null() { &auth["baseUrl"] } else { &item["baseUrl"] })?;
    let base = base.trim_end_matches('/');
    let key = match item["envKey"].as_str() {
        Some(name) => {
            let host = environment::host_in(search, &search.host.home.clone());
            given(&host.var(name).map_or(settings["env"][name].clone(), Value::from))
        }
        None => given(&auth["apiKey"]),
    };
    let mut taken = vec!["id", "baseUrl", "wireApi"];
    if key.is_some() || item["envKey"] == KEY_VARIABLE {
        taken.push("envKey");
    }
    let endpoint = Endpoint {
        api,
        base: if api == Api::Anthropic { format!("{base}/v1") } else { base.to_owned() },
        key,
        key_header: KeyHeader::Bearer,
        model: given(&settings["model"]["name"]).unwrap_or_default(),
        style: RequestStyle::default(),
    };
    Some(InUse::new(endpoint, extras_for(OUR_ITEM, item, &taken)))
}

fn write(search: &mut Search, InUse { endpoint, .. }: &InUse) -> Result<Vec<Setting>> {
    let file = settings_file(search.host);
    let (protocol, base) = match endpoint.api {
        Api::Anthropic => ("anthropic", endpoint.base_without_version()),
        Api::Chat | Api::Responses => ("openai", endpoint.base.as_str()),
    };
    // Of two items with one name and address, it would take the user's.
    let providers = search.value(&file, &["modelProviders"]);
    let lists = providers.as_object().into_iter().flatten().filter(|(id, _)| *id != PROVIDER);
    let mut theirs = lists.filter_map(|(_, items)| items.as_array()).flatten();
    let has_twin = theirs.any(|item| item["id"] == *endpoint.model && item["baseUrl"] == base);
    let base = if has_twin { &format!("{base}/") } else { base };
    let mut item = json!({ "id": endpoint.model, "baseUrl": base, "envKey": KEY_VARIABLE });
    if endpoint.api == Api::Responses {
        item["wireApi"] = "responses".into();
    }
    let room = RoomForExtras::Inside(&["/id", "/baseUrl", "/wireApi"]);
    Ok(vec![
        Setting::new(&file, &["modelProviders", PROVIDER], json!([item])).with_room(room),
        Setting::new(&file, &["providerProtocol", PROVIDER], protocol),
        Setting::new(&file, &["env", KEY_VARIABLE], key_or_placeholder(endpoint)),
        Setting::new(&file, AUTH_TYPE, protocol),
        Setting::new(&file, &["model", "name"], endpoint.model.as_str()),
        Setting::new(&file, &["model", "baseUrl"], base),
    ])
}

/// Without a type it asks how to sign in. The user's own items stay, to be picked again there.
fn own_login(search: &mut Search) -> Vec<Setting> {
    let places: [&[&str]; 6] = [
        &["modelProviders", PROVIDER],
        &["providerProtocol", PROVIDER],
        &["env", KEY_VARIABLE],
        AUTH_TYPE,
        &["model", "name"],
        &["model", "baseUrl"],
    ];
    places.map(|keys| Setting::removed(&settings_file(search.host), keys)).into()
}

fn overrides(search: &mut Search) -> Vec<Text> {
    let mut found = Vec::new();
    let host = environment::host_in(search, &search.host.home.clone());
    if read(search).is_none() && host.var("OPENAI_BASE_URL").is_some() {
        found.push(text!(
            "Your shell or a .env sets OPENAI_BASE_URL, which Qwen Code uses until a profile is applied.",
            "你的 shell 或某个 .env 设置了 OPENAI_BASE_URL，在应用配置之前 Qwen Code 会使用它。"
        ));
    }
    for project in search.projects {
        let file = project.join(".qwen").join("settings.json");
        let settings = search.value(&file, &[]);
        let choices = [
            &settings["modelProviders"],
            &settings["model"]["name"],
            &settings["security"]["auth"],
        ];
        if file != settings_file(search.host) && choices.iter().any(|value| !value.is_null()) {
            let file = file.display();
            found.push(text!(
                "In its project, {file} overrides the model or its provider.",
                "在其项目中，{file} 会覆盖模型或其提供方。"
            ));
        }
    }
    found
}

/// With the least budget, so that the test stays tiny.
fn thinking() -> Feature {
    let thinking = Feature::member("thinking", json!({ "type": "enabled", "budget_tokens": 1024 }));
    let off = FeatureSwitch::Extra(format!("{OUR_ITEM}.generationConfig.reasoning=false"));
    Feature { betas: vec!["interleaved-thinking-2025-05-14"], ..thinking.switched_off_by(off) }
}

fn request_style(search: &mut Search, endpoint: &Endpoint) -> RequestStyle {
    let settings = search.value(&settings_file(search.host), &[]);
    let generation = &chosen_item(&settings)["generationConfig"];
    let limit = generation["samplingParams"]["max_tokens"].as_u64().unwrap_or(OUTPUT_LIMIT);
    let lower = |tokens| {
        FeatureSwitch::Extra(format!(
            "{OUR_ITEM}.generationConfig.samplingParams.max_tokens={tokens}"
        ))
    };
    let mut features = usual_features(endpoint.api);
    features.push(Feature::output_limit(endpoint.api, limit, lower));
    match endpoint.api {
        Api::Chat => {}
        Api::Responses => features.extend([
            Feature::instructions(),
            Feature::cache_key(),
            Feature::tool_choice(endpoint.api),
            Feature::member("parallel_tool_calls", true.into()),
        ]),
        Api::Anthropic => {
            features.extend([Feature::cached_prompt(), Feature::member("temperature", 1.into())]);
            if generation["reasoning"] != false {
                features.push(thinking());
            }
        }
    }
    RequestStyle {
        headers: texts_in(&generation["customHeaders"]),
        ..RequestStyle::with_features(features)
    }
}
