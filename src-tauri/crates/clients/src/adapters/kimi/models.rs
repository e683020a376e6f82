//! `default_model` names a table of `models`, and that a table of `providers`.

use std::path::PathBuf;

use mcplumb_findings::{Result, Text, text};
use mcplumb_models::{Api, Endpoint, Feature, FeatureSwitch, KeyHeader, RequestStyle};
use serde_json::{Value, json};

use super::own_folder;
use crate::Host;
use crate::client::Search;
use crate::switching::{
    InUse, RoomForExtras, Setting, Switch, extras_for, given, key_or_placeholder, texts_in,
    usual_features,
};

const OURS: &str = "mcplumb";
const CHOICE: &str = "default_model";
const CONTEXT: &str = "max_context_size";
const OUTPUT: &str = "max_output_size";
/// It needs one, and a gateway does not say. Most models have at least this.
const USUAL_CONTEXT: u64 = 128_000;
/// Without one it asks for a reply as long as the context, which many gateways refuse.
const USUAL_OUTPUT: u64 = 32_000;
const TYPES: [(Api, &str); 4] = [
    (Api::Chat, "openai"),
    (Api::Anthropic, "anthropic"),
    (Api::Responses, "openai_responses"),
    (Api::Chat, "kimi"),
];

pub const SWITCH: Switch = Switch {
    read: |search| Vec::from_iter(read(search)),
    write,
    own_login,
    extra: |host, _, extra| Setting::typed(&config_file(host), &[], extra),
    example_extra: Some("models.mcplumb.max_context_size"),
    overrides,
    request_style,
    ..Switch::COMMON
};

fn config_file(host: &Host) -> PathBuf {
    own_folder(host).join("config.toml")
}

/// The model's table and its provider's. Null where there is none.
fn chosen_in(config: &Value) -> (&Value, &Value) {
    let model = &config["models"][config[CHOICE].as_str().unwrap_or_default()];
    (model, &config["providers"][model["provider"].as_str().unwrap_or_default()])
}

fn read(search: &mut Search) -> Option<InUse> {
    let config = search.value(&config_file(search.host), &[]);
    let (model, provider) = chosen_in(&config);
    if provider.get("oauth").is_some() {
        return None;
    }
    let (api, _) = *TYPES.iter().find(|(_, name)| provider["type"] == *name)?;
    let mut base = given(&provider["base_url"])?.trim_end_matches('/').to_owned();
    if api == Api::Anthropic && !base.ends_with("/v1") {
        base.push_str("/v1");
    }
    let endpoint = Endpoint {
        api,
        base,
        key: given(&provider["api_key"]),
        key_header: (SWITCH.key_header)(api, KeyHeader::Bearer),
        model: given(&model["model"]).unwrap_or_default(),
        style: RequestStyle::default(),
    };
    let mut of_provider = vec!["base_url", "api_key"];
    if provider["type"] != "kimi" {
        of_provider.push("type");
    }
    let mut of_model = vec!["provider", "model"];
    for (key, usual) in [(CONTEXT, USUAL_CONTEXT), (OUTPUT, USUAL_OUTPUT)] {
        if model[key] == usual {
            of_model.push(key);
        }
    }
    let mut extras = extras_for("providers.mcplumb", provider, &of_provider);
    extras.extend(extras_for("models.mcplumb", model, &of_model));
    Some(InUse::new(endpoint, extras))
}

fn write(search: &mut Search, wanted: &InUse) -> Result<Vec<Setting>> {
    let (file, endpoint) = (config_file(search.host), &wanted.endpoint);
    let type_name = TYPES.iter().find(|(api, _)| *api == endpoint.api).map(|(_, name)| name);
    let is_anthropic = endpoint.api == Api::Anthropic;
    let base = if is_anthropic { endpoint.base_without_version() } else { &endpoint.base };
    let mut provider = json!({ "type": type_name, "base_url": base });
    if endpoint.key.is_some() || !wanted.has_extra("providers.mcplumb.api_key_env") {
        provider["api_key"] = key_or_placeholder(endpoint).into();
    }
    let model = json!({ "provider": OURS, "model": endpoint.model, CONTEXT: USUAL_CONTEXT, OUTPUT: USUAL_OUTPUT });
    Ok(vec![
        Setting::new(&file, &[CHOICE], OURS),
        Setting::new(&file, &["providers", OURS], provider).with_room(RoomForExtras::Inside(&[
            "/base_url",
            "/api_key",
            "/oauth",
        ])),
        Setting::new(&file, &["models", OURS], model).with_room(RoomForExtras::Inside(&[
            "/provider",
            "/model",
            "/base_url",
        ])),
    ])
}

/// The first model of a provider that it has signed in to, if there is one.
fn own_login(search: &mut Search) -> Vec<Setting> {
    let file = config_file(search.host);
    let config = search.value(&file, &[]);
    let is_signed_in = |model: &Value| {
        config["providers"][model["provider"].as_str().unwrap_or_default()].get("oauth").is_some()
    };
    let mut models = config["models"].as_object().into_iter().flatten();
    let own = models.find(|(_, model)| is_signed_in(model)).map(|(name, _)| name.as_str());
    vec![
        Setting::new(&file, &[CHOICE], own),
        Setting::removed(&file, &["providers", OURS]),
        Setting::removed(&file, &["models", OURS]),
    ]
}

fn overrides(search: &mut Search) -> Vec<Text> {
    const NAME: &str = "KIMI_MODEL_NAME";
    let note = text!(
        "The environment sets {NAME}, so Kimi Code uses that model instead.",
        "环境变量中设置了 {NAME}，因此 Kimi Code 会改用该模型。"
    );
    if search.host.var(NAME).is_some() { vec![note] } else { Vec::new() }
}

fn request_style(search: &mut Search, endpoint: &Endpoint) -> RequestStyle {
    let config = search.value(&config_file(search.host), &[]);
    let (model, provider) = chosen_in(&config);
    let mut features = usual_features(endpoint.api);
    features.extend(match endpoint.api {
        Api::Chat => vec![Feature::cache_key()],
        Api::Responses => vec![Feature::instructions(), Feature::cache_key()],
        Api::Anthropic => vec![
            Feature::cached_prompt(),
            Feature::metadata(),
            Feature::member("thinking", json!({ "type": "disabled" })),
        ],
    });
    if let Some(limit) = model[OUTPUT].as_u64().or(model[CONTEXT].as_u64()) {
        let lower = |tokens| FeatureSwitch::Extra(format!("models.{OURS}.{OUTPUT}={tokens}"));
        features.push(Feature::output_limit(endpoint.api, limit, lower));
    }
    RequestStyle {
        headers: texts_in(&provider["custom_headers"]),
        ..RequestStyle::with_features(features)
    }
}
