//! A gateway that was read from elsewhere than a client's own settings, on its way to a profile.

use mcplumb_findings::{Text, text};
use mcplumb_models::{Extra, Profile, clean_key};

use super::InUse;
use crate::import::is_placeholder_key;
use crate::{Client, Pair};

pub struct FoundGateway {
    /// Named after its host, where its source gives no name.
    pub profile: Profile,
    pub key: Option<String>,
    pub notes: Vec<Text>,
}

/// What an adapter makes of settings in its client's form.
pub(crate) struct Reading {
    pub gateway: InUse,
    /// The names of settings that are not about the gateway.
    pub left_behind: Vec<String>,
}

impl FoundGateway {
    pub(super) fn of(client: &Client, Reading { gateway, left_behind }: Reading) -> Self {
        let mut profile = Profile::of(String::new(), &gateway.endpoint);
        for Pair { name, value } in gateway.extras {
            profile.extras.push(Extra { client: client.id.into(), name, value });
        }
        let mut found = Self::new(profile, gateway.endpoint.key);
        if !left_behind.is_empty() {
            let names = left_behind.join(", ");
            found.notes.push(text!(
                "These settings were not taken: {names}.",
                "未带入以下设置：{names}。"
            ));
        }
        found
    }

    pub(super) fn new(mut profile: Profile, key: Option<String>) -> Self {
        profile.name = profile.host().unwrap_or_default();
        let mut found = Self { profile, key: None, notes: Vec::new() };
        if is_placeholder_key(&found.profile.model) {
            let blank = std::mem::take(&mut found.profile.model);
            found.notes.push(text!(
                "{blank} is no model. Name one.",
                "{blank} 不是模型名称，请另行填写。"
            ));
        }
        if let Some(key) = key {
            found.take_key(&key);
        }
        found
    }

    /// What only stands in for a key is not kept as one.
    pub(super) fn take_key(&mut self, written: &str) {
        if is_placeholder_key(written) || written.starts_with(['$', '{', '%']) {
            self.notes.push(text!(
                "Its key is only a placeholder, and was not taken. Enter your own.",
                "其中的密钥只是占位符，未被采用。请填入你自己的密钥。"
            ));
            return;
        }
        match clean_key(written, &mut self.notes) {
            Ok(key) => self.key = key,
            Err(problem) => {
                let left = text!("Its key was not taken.", "未采用其中的密钥。");
                self.notes.push(left.followed_by(&problem.message));
            }
        }
    }
}

/// The names in a table, apart from those that were taken.
pub(crate) fn names_besides(table: &serde_json::Value, taken: &[&str]) -> Vec<String> {
    let names = table.as_object().into_iter().flatten().map(|(name, _)| name);
    names.filter(|name| !taken.contains(&name.as_str())).cloned().collect()
}
