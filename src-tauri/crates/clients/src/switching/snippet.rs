//! A gateway in a tutorial's snippet: a shell's lines, or the settings of some client.

use mcplumb_findings::{Code, Problem, Result, text};
use mcplumb_models::{Api, Profile, is_same_origin};
use serde_json::{Value, json};

use super::cc_switch::trimmed;
use super::found::FoundGateway;
use crate::catalog::merge;
use crate::import::settings_in;
use crate::{CLIENTS, Pair};

const ADDRESS_ENDINGS: [&str; 3] = ["baseurl", "apibase", "apiurl"];
const KEY_ENDINGS: [&str; 4] = ["apikey", "authtoken", "apitoken", "bearertoken"];
const MODEL_ENDINGS: [&str; 3] = ["model", "modelid", "modelname"];

pub fn gateway_in_snippet(pasted: &str) -> Result<FoundGateway> {
    let pieces = settings_in(pasted)?;
    check_one_gateway(&pieces)?;
    let settings = pieces.into_iter().fold(json!({}), merge);
    let Some(mut found) = in_a_clients_form(&settings).or_else(|| by_names(&settings)) else {
        let message =
            text!("No base URL was found in that text.", "在这段文本中没有找到 Base URL。");
        let fix = text!(
            "Paste lines such as export ANTHROPIC_BASE_URL=…, or a client's settings in JSON or TOML.",
            "请粘贴 export ANTHROPIC_BASE_URL=… 这样的命令，或客户端的 JSON、TOML 设置。"
        );
        return Err(Problem::new(Code::BadInput, message).fix(fix));
    };
    let mut others = addresses(&settings);
    others.retain(|other| !is_same_origin(&other.value, &found.profile.base_url));
    if let Some(Pair { name, .. }) = others.first() {
        found.notes.push(text!(
            "{name} names another host, which needs a profile of its own.",
            "{name} 指向另一个主机，需要为它另建一个配置。"
        ));
    }
    Ok(found)
}

/// Merged, one vendor's address could come to stand beside another's key.
fn check_one_gateway(pieces: &[Value]) -> Result<()> {
    let all: Vec<Pair> = pieces.iter().flat_map(addresses).collect();
    let has_rival = |one: &&Pair| {
        all.iter().any(|other| other.name == one.name && !is_same_origin(&other.value, &one.value))
    };
    let Some(Pair { name, .. }) = all.iter().find(has_rival) else { return Ok(()) };
    let message =
        text!("The text gives {name} for two hosts.", "这段文本为两个主机设置了 {name}。");
    let fix = text!("Paste the lines of one gateway.", "请只粘贴一个网关的内容。");
    Err(Problem::new(Code::BadInput, message).fix(fix))
}

fn in_a_clients_form(settings: &Value) -> Option<FoundGateway> {
    for client in CLIENTS {
        if let Some(switch) = &client.models
            && let Some(reading) = (switch.in_snippet)(settings)
        {
            return Some(FoundGateway::of(client, reading));
        }
    }
    None
}

/// Goes by the usual words in the names, wherever they stand.
pub(crate) fn by_names(settings: &Value) -> Option<FoundGateway> {
    let addresses = addresses(settings);
    // An editor's settings have the addresses of other extensions too.
    let has_own = |address: &&Pair, endings: &[&str]| {
        let stem = stem_of(&address.name, &ADDRESS_ENDINGS);
        named(settings, endings).iter().any(|it| stem_of(&it.name, endings) == stem)
    };
    let completeness = |it: &&Pair| (has_own(it, &KEY_ENDINGS), has_own(it, &MODEL_ENDINGS));
    let address = addresses.iter().rev().max_by_key(completeness)?;
    let is_alone = addresses.iter().all(|other| is_same_origin(&other.value, &address.value));
    let stem = stem_of(&address.name, &ADDRESS_ENDINGS)?;
    let own = |endings: &[&str]| {
        let is_own = |it: &Pair| stem_of(&it.name, endings).as_ref() == Some(&stem);
        named(settings, endings).into_iter().find(is_own).map(|it| it.value)
    };
    let mut models = named(settings, &MODEL_ENDINGS);
    // Beside a table of models, this one is only a name for one of them.
    if models.len() > 1 {
        models.retain(|it| it.name != "default_model");
    }
    let only_model = models.pop().filter(|_| is_alone && models.is_empty()).map(|it| it.value);
    let profile = Profile {
        base_url: address.value.clone(),
        model: own(&MODEL_ENDINGS).or(only_model).or_else(|| own(&["id"])).unwrap_or_default(),
        preferred_api: if stem.contains("anthropic") { Some(Api::Anthropic) } else { None },
        ..Profile::default()
    };
    let keys = named(settings, &KEY_ENDINGS);
    let by_variable = own(&["envkey"]).and_then(|name| trimmed(&settings["env"][name]));
    let key = own(&KEY_ENDINGS).or(by_variable).or(match keys.as_slice() {
        [only] if is_alone && may_be_for(&only.name, &stem) => Some(only.value.clone()),
        _ => None,
    });
    let unclear = keys.first().filter(|_| key.is_none());
    let mut found = FoundGateway::new(profile, key);
    found.notes.extend(unclear.map(|Pair { name, .. }| {
        text!(
            "{name} was not taken, since it may be another service's.",
            "未采用 {name}，因为它可能属于另一个服务。"
        )
    }));
    Some(found)
}

/// Only its name shows which service a key is for.
fn may_be_for(key_name: &str, stem_of_address: &str) -> bool {
    let stem = stem_of(key_name, &KEY_ENDINGS).unwrap_or_default();
    let [of_key, of_address] = [&stem, stem_of_address].map(|it| it.trim_start_matches("env"));
    of_address.starts_with(of_key) || (of_address.is_empty() && of_key == "openai")
}

fn addresses(settings: &Value) -> Vec<Pair> {
    let mut addresses = named(settings, &ADDRESS_ENDINGS);
    addresses.retain(|address| address.value.starts_with("http"));
    addresses
}

/// The texts whose names end in one of these ways, each under its whole path.
fn named(settings: &Value, endings: &[&str]) -> Vec<Pair> {
    let mut found = Vec::new();
    collect_texts("", settings, &mut found);
    found.retain(|pair| stem_of(&pair.name, endings).is_some());
    found
}

fn collect_texts(path: &str, value: &Value, found: &mut Vec<Pair>) {
    match value {
        Value::String(text) if !text.trim().is_empty() => {
            found.push(Pair::new(path.trim_start_matches('.'), text.trim()));
        }
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                collect_texts(&format!("{path}.{index}"), item, found);
            }
        }
        Value::Object(members) => {
            // What a server is given is no client's gateway.
            for (name, inner) in members.iter().filter(|(name, _)| !name.starts_with("mcp")) {
                collect_texts(&format!("{path}.{name}"), inner, found);
            }
        }
        _ => {}
    }
}

/// What stands before the ending, in plain letters: `openai` for `OPENAI_BASE_URL`.
fn stem_of(name: &str, endings: &[&str]) -> Option<String> {
    let letters = name.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "");
    let stem = endings.iter().find_map(|ending| letters.strip_suffix(ending))?;
    Some(stem.trim_end_matches("api").to_owned())
}

#[cfg(test)]
mod tests;
