//! What tutorials lead people to write, and what then does nothing.

use std::path::PathBuf;

use mcplumb_findings::{Code, Problem, Text, text};
use mcplumb_models::is_same_origin;
use mcplumb_system::shell;
use serde_json::Value;

use super::found::FoundGateway;
use super::snippet::by_names;
use crate::import::is_placeholder_key;
use crate::{Catalog, Client};

/// Settings in a file from which the client takes no gateway.
pub(crate) struct UnreadSettings {
    pub file: PathBuf,
    pub settings: Value,
}

pub struct MisplacedGateway {
    pub file: PathBuf,
    pub problem: Problem,
    pub gateway: FoundGateway,
}

impl Catalog {
    /// One whose host the client calls by now has done no harm, and is left out.
    pub fn misplaced_gateways(&mut self, client: &Client) -> Vec<MisplacedGateway> {
        let Some(switch) = &client.models else { return Vec::new() };
        let in_use = self.in_use(switch).unwrap_or_default();
        let mut misplaced = Vec::new();
        for UnreadSettings { file, settings } in (switch.unread)(&mut self.search()) {
            let Some(gateway) = by_names(&settings) else { continue };
            let base_url = &gateway.profile.base_url;
            if in_use.iter().any(|used| is_same_origin(&used.endpoint.base, base_url)) {
                continue;
            }
            let (label, host, path) = (client.label, &gateway.profile.name, file.display());
            let message = text!(
                "{label} takes no address or model from {path}, so {host} does nothing there.",
                "{label} 不会从 {path} 读取地址或模型，因此写在那里的 {host} 不起作用。"
            );
            let path = shell::quote(&path.to_string());
            let fix = text!(
                "Make it a profile, in Models or with `mcplumb profile add NAME --from {path}`, \
                 and apply that.",
                "请在模型页或用 `mcplumb profile add NAME --from {path}` 把它存为配置，然后应用。"
            );
            let problem = Problem::new(Code::MisplacedGateway, message).fix(fix);
            misplaced.push(MisplacedGateway { file, problem, gateway });
        }
        misplaced
    }

    /// It is no error, since a gateway on this machine may take any key.
    pub fn placeholder_key(&mut self, client: &Client) -> Option<Problem> {
        let gateways = self.as_called(client).ok()?;
        let mut keys = gateways.iter().filter_map(|gateway| gateway.endpoint.key.as_deref());
        let message = keys.find_map(note_on_key)?;
        let fix = text!(
            "Put the key that the gateway gave you in its place.",
            "请换成网关发给你的密钥。"
        );
        Some(Problem::new(Code::PlaceholderKey, message).fix(fix))
    }
}

/// None for what may be a real key.
pub fn note_on_key(key: &str) -> Option<Text> {
    if !is_placeholder_key(key) {
        return None;
    }
    Some(text!("The key looks like a tutorial's placeholder.", "该密钥看起来是教程里的占位符。"))
}
