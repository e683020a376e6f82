//! Claude Code's settings as CC Switch keeps them, and as tutorials give them.

use mcplumb_findings::Text;
use mcplumb_models::{Api, Endpoint, KeyHeader, RequestStyle};
use serde_json::Value;

use super::{API_KEY, AUTH_TOKEN, BASE_URL, ENDPOINT_VARIABLES, MODEL, OTHER_PROVIDERS};
use crate::Pair;
use crate::switching::cc_switch::{other_api, own_login, trimmed};
use crate::switching::found::{Reading, names_besides};
use crate::switching::{CcSwitchProvider, InUse};

/// How the names of its own variables start.
const OWN_VARIABLES: [&str; 6] =
    ["ANTHROPIC_", "CLAUDE_", "API_TIMEOUT", "DISABLE_", "ENABLE_", "MAX_"];

/// It has the settings file as it would write it, so all variables go with the gateway.
pub fn in_cc_switch(provider: &CcSwitchProvider) -> Result<Reading, Text> {
    let env = &provider.settings["env"];
    if let Some(name) = OTHER_PROVIDERS.iter().find(|name| is_on(&env[name])) {
        return Err(other_api(name));
    }
    read(&provider.settings).ok_or_else(own_login)
}

/// A shell's lines may set anything else too.
pub fn in_snippet(settings: &Value) -> Option<Reading> {
    trimmed(&settings["env"][BASE_URL])?;
    let mut reading = read(settings)?;
    let is_foreign =
        |extra: &mut Pair| !OWN_VARIABLES.iter().any(|own| extra.name.starts_with(own));
    let foreign = reading.gateway.extras.extract_if(.., is_foreign);
    reading.left_behind.extend(foreign.map(|extra| extra.name));
    Some(reading)
}

fn is_on(value: &Value) -> bool {
    *value == 1 || *value == true || *value == "1" || *value == "true"
}

fn read(settings: &Value) -> Option<Reading> {
    let env = &settings["env"];
    let token = trimmed(&env[AUTH_TOKEN]);
    let is_in_api_key = token.is_none() && env.get(API_KEY).is_some_and(|key| key != "");
    let key = token.or_else(|| trimmed(&env[API_KEY])).or_else(|| trimmed(&settings["apiKey"]));
    let base = match trimmed(&env[BASE_URL]) {
        Some(base) => base,
        None if key.is_some() => "https://api.anthropic.com".to_owned(),
        None => return None,
    };
    let endpoint = Endpoint {
        api: Api::Anthropic,
        base: format!("{}/v1", base.trim_end_matches('/').trim_end_matches("/v1")),
        key_header: if is_in_api_key { KeyHeader::XApiKey } else { KeyHeader::Bearer },
        key,
        model: trimmed(&env[MODEL]).or_else(|| trimmed(&settings["model"])).unwrap_or_default(),
        style: RequestStyle::default(),
    };
    let mut extras = Vec::new();
    for (name, value) in env.as_object().into_iter().flatten() {
        if !ENDPOINT_VARIABLES.contains(&name.as_str()) && !value.is_null() {
            extras.push(Pair::new(name, value.as_str().map_or(value.to_string(), str::to_owned)));
        }
    }
    let left_behind = names_besides(settings, &["env", "model", "apiKey", "api_format", "$schema"]);
    Some(Reading { gateway: InUse::new(endpoint, extras), left_behind })
}
