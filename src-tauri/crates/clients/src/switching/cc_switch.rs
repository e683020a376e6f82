//! The providers that CC Switch stores. Each holds the settings that it would write for one
//! client, so that client's adapter reads them.

use mcplumb_models::{Endpoint, Extra, Profile};
use serde_json::Value;

use crate::{CLIENTS, Pair};

/// How CC Switch stores a client's providers.
pub(crate) struct CcSwitchApp {
    /// Its name for the client.
    pub name: &'static str,
    /// None for settings that name no gateway.
    pub read: fn(settings: &Value) -> Option<StoredGateway>,
}

pub(crate) struct StoredGateway {
    pub endpoint: Endpoint,
    pub extras: Vec<Pair>,
}

/// A provider as a profile, and the key that is kept apart from it.
pub struct CcSwitchProvider {
    pub profile: Profile,
    pub key: Option<String>,
}

impl CcSwitchProvider {
    /// `app` is CC Switch's name for the client. None where no adapter knows that name, or the
    /// settings name no gateway.
    pub fn read(app: &str, name: &str, settings: &Value) -> Option<Self> {
        for client in CLIENTS {
            if let Some(switch) = &client.models
                && let Some(known) = &switch.cc_switch
                && known.name == app
            {
                let StoredGateway { endpoint, extras } = (known.read)(settings)?;
                let mut profile = Profile::of(name.to_owned(), &endpoint);
                for Pair { name, value } in extras {
                    profile.extras.push(Extra { client: client.id.into(), name, value });
                }
                return Some(Self { profile, key: endpoint.key });
            }
        }
        None
    }
}

/// A string that has more than blanks. CC Switch stores what was typed into its form.
pub(crate) fn trimmed(value: &Value) -> Option<String> {
    let text = value.as_str()?.trim();
    if text.is_empty() { None } else { Some(text.to_owned()) }
}

#[cfg(test)]
mod tests {
    use mcplumb_models::{Api, KeyHeader};
    use serde_json::json;

    use super::*;

    fn extra(client: &str, name: &str, value: &str) -> Extra {
        Extra { client: client.into(), name: name.into(), value: value.into() }
    }

    #[test]
    fn claude_codes_variables_become_an_endpoint_and_extras() {
        let settings = json!({ "env": {
            "ANTHROPIC_BASE_URL": " https://h.test/v1/ ",
            "ANTHROPIC_API_KEY": "k",
            "ANTHROPIC_MODEL": "m",
            "API_TIMEOUT_MS": 5000,
        } });
        let CcSwitchProvider { profile, key } =
            CcSwitchProvider::read("claude", "p", &settings).unwrap();
        let endpoint = profile.endpoint(Api::Anthropic, key);
        assert_eq!((endpoint.base.as_str(), endpoint.model.as_str()), ("https://h.test/v1", "m"));
        assert_eq!((endpoint.key.as_deref(), endpoint.key_header), (Some("k"), KeyHeader::XApiKey));
        assert_eq!(profile.extras, [extra("claude-code", "API_TIMEOUT_MS", "5000")]);
    }

    #[test]
    fn codexs_config_is_read_with_the_key_beside_it() {
        let config = "model = 'm'\nmodel_provider = 'g'\nmodel_reasoning_effort = 'high'\n\
                      [model_providers.g]\nbase_url = 'https://h.test/v1/'";
        let settings = json!({ "config": config, "auth": { "OPENAI_API_KEY": "k" } });
        let CcSwitchProvider { profile, key } =
            CcSwitchProvider::read("codex", "p", &settings).unwrap();
        let endpoint = profile.endpoint(Api::Responses, key);
        assert_eq!(
            (endpoint.base.as_str(), endpoint.key.as_deref()),
            ("https://h.test/v1", Some("k"))
        );
        assert_eq!(profile.extras, [extra("codex", "model_reasoning_effort", "high")]);
    }

    #[test]
    fn a_provider_without_a_gateway_or_an_adapter_is_not_read() {
        let settings = json!({ "env": { "ANTHROPIC_MODEL": "m" } });
        for app in ["claude", "codex", "gemini"] {
            assert!(CcSwitchProvider::read(app, "p", &settings).is_none(), "{app}");
        }
    }
}
