//! Switching clients to a profile or to their own login, without losing what was set by hand.

use mcplumb_clients::{Catalog, Client, Draft, InUse, fingerprint};
use mcplumb_findings::{Code, Problem, Result, Text, text};
use mcplumb_models::{Extra, Profile};

use super::{Models, standing, switchable_clients};
use crate::profiles::{KeyedProfile, free_profile_name};
use crate::store::StoredProfile;

/// What a switch does besides its edits.
pub(crate) struct Switched {
    pub summary: Text,
    /// Gateways that it would lose, to be kept as profiles before it is written.
    pub to_keep: Vec<KeyedProfile>,
}

impl Models {
    /// Without clients, every installed one that can use it.
    pub(crate) async fn use_profile(
        &self,
        draft: &mut Draft,
        name: &str,
        client_ids: &[String],
    ) -> Result<Switched> {
        let stored = self.profiles.get(name).await?;
        let KeyedProfile { profile, key } = self.profiles.with_key(name).await?;
        let mut clients = chosen_clients(&draft.catalog, client_ids)?;
        if client_ids.is_empty() {
            clients = able_to_use(clients, &profile, draft)?;
        }
        let to_keep = self.gateways_to_keep(draft, &clients).await?;
        for client in &clients {
            let mark = client.mark_of(&stored.profile, stored.key_fingerprint.as_deref())?;
            draft.use_profile(client, &profile, key.clone(), mark)?;
        }
        let labels = labels_of(&clients);
        let summary = text!("Switch {labels} to {name}", "把 {labels} 切换到 {name}");
        Ok(Switched { summary, to_keep })
    }

    /// Without clients, every installed one.
    pub(crate) async fn reset(&self, draft: &mut Draft, client_ids: &[String]) -> Result<Switched> {
        let clients = chosen_clients(&draft.catalog, client_ids)?;
        let to_keep = self.gateways_to_keep(draft, &clients).await?;
        for client in &clients {
            draft.reset_model(client)?;
        }
        let labels = labels_of(&clients);
        let summary = text!("Return {labels} to its own login", "把 {labels} 恢复为自己的登录");
        Ok(Switched { summary, to_keep })
    }

    /// A switch loses no gateway: one that no profile holds whole becomes a profile.
    async fn gateways_to_keep(
        &self,
        draft: &mut Draft,
        clients: &[&'static Client],
    ) -> Result<Vec<KeyedProfile>> {
        let mut known = self.profiles.all().await?;
        let mut to_keep = Vec::new();
        for client in clients {
            for gateway in draft.leaving(client)? {
                if self.is_held_whole(&known, client, &gateway).await? {
                    continue;
                }
                let profile = Profile::of(String::new(), &gateway.endpoint);
                let wanted = profile.host().unwrap_or_else(|| client.id.into());
                let (name, label) = (free_profile_name(&wanted, &known), client.label);
                draft.note(text!(
                    "What {label} uses now is kept as the profile {name}. Use that profile to \
                     return to it: a reset goes to {label}'s own login.",
                    "{label} 当前的设置会保存为配置 {name}。要回到它，请使用该配置：重置会回到 {label} 自己的登录。"
                ));
                if gateway.endpoint.key.is_none() && gateway.extras.is_empty() {
                    draft.note(text!(
                        "No key was found for {name}. If it has one in your shell, give it to that profile.",
                        "没有找到 {name} 的密钥。如果密钥在你的 shell 中，请把它填入该配置。"
                    ));
                }
                let profile = Profile { name, extras: extras_of(client, &gateway), ..profile };
                let key = gateway.endpoint.key;
                // So that a second program's copy of it does not become another.
                known.push(StoredProfile {
                    profile: profile.clone(),
                    key_reference: None,
                    key_fingerprint: key.as_deref().map(fingerprint),
                });
                to_keep.push(KeyedProfile { profile, key });
            }
        }
        Ok(to_keep)
    }

    async fn is_held_whole(
        &self,
        known: &[StoredProfile],
        client: &Client,
        gateway: &InUse,
    ) -> Result<bool> {
        for stored in known {
            if standing::holds(stored, client.switch()?, &gateway.endpoint) {
                let held = self.profiles.open(stored.clone()).await?.profile.extras;
                if extras_of(client, gateway).iter().all(|extra| held.contains(extra)) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}

pub(super) fn chosen_clients(catalog: &Catalog, ids: &[String]) -> Result<Vec<&'static Client>> {
    if !ids.is_empty() {
        return ids.iter().map(|id| mcplumb_clients::client(id)).collect();
    }
    let mut clients = Vec::new();
    for (client, switch) in switchable_clients() {
        // A switch that is not verified has to be asked for by name.
        if switch.verified && catalog.is_installed(client) {
            clients.push(client);
        }
    }
    if clients.is_empty() {
        let message = text!(
            "No client whose model mcplumb switches is installed.",
            "没有安装任何可由 mcplumb 切换模型的客户端。"
        );
        let fix =
            text!("Start one once, or choose it by name.", "请先启动一次客户端，或指名选择它。");
        return Err(Problem::new(Code::BadInput, message).fix(fix));
    }
    Ok(clients)
}

/// The others are named. If there is none, the first reason is the refusal.
fn able_to_use(
    clients: Vec<&'static Client>,
    profile: &Profile,
    draft: &mut Draft,
) -> Result<Vec<&'static Client>> {
    let (mut able, mut first_refusal) = (Vec::new(), None);
    for client in clients {
        match client.check_can_use(profile) {
            Ok(()) => able.push(client),
            Err(problem) => {
                let left = text!("{} was left as it is.", "{} 保持不变。", client.label);
                draft.note_omission(left.followed_by(&problem.message));
                first_refusal.get_or_insert(problem);
            }
        }
    }
    match first_refusal {
        Some(problem) if able.is_empty() => Err(problem),
        _ => Ok(able),
    }
}

fn extras_of(client: &Client, gateway: &InUse) -> Vec<Extra> {
    let pairs = gateway.extras.iter().cloned();
    pairs
        .map(|pair| Extra { client: client.id.into(), name: pair.name, value: pair.value })
        .collect()
}

fn labels_of(clients: &[&Client]) -> String {
    clients.iter().map(|client| client.label).collect::<Vec<_>>().join(", ")
}
