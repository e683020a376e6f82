//! Which gateway each client uses, switching it, and testing it.

mod cc_switch;
mod profiles;

use mcplumb_clients::{CLIENTS, Client, Draft, InUse, Switch, client};
use mcplumb_findings::{Code, Problem, Result, Text, text};
use mcplumb_models::{Api, Endpoint, Extra, Profile, Report};
use serde::Serialize;
use ts_rs::TS;

use crate::store::StoredProfile;
pub use profiles::{ProfileRow, Saved};

use crate::Workbench;
use crate::changes::Intent;

#[derive(Serialize, TS)]
pub struct ModelsOverview {
    pub clients: Vec<ClientModel>,
    pub profiles: Vec<ProfileRow>,
    pub presets: Vec<Profile>,
}

#[derive(Serialize, TS)]
pub struct ClientModel {
    pub client: &'static str,
    pub label: &'static str,
    pub installed: bool,
    pub verified: bool,
    /// Empty when it is on its own login.
    pub uses: Vec<Gateway>,
    pub overrides: Vec<Text>,
    pub problems: Vec<Problem>,
}

#[derive(Clone, PartialEq, Serialize, TS)]
pub struct Gateway {
    pub part: Option<Text>,
    /// None for settings that no profile holds.
    pub profile: Option<String>,
    /// Where its requests go.
    pub url: String,
    pub model: String,
}

pub(crate) struct Unsaved {
    profile: Profile,
    key: Option<String>,
}

fn switchable() -> impl Iterator<Item = (&'static Client, &'static Switch)> {
    CLIENTS.iter().filter_map(|client| Some((*client, client.models.as_ref()?)))
}

/// The key is compared by its fingerprint, so looking never opens the keychain.
fn matching<'p>(
    profiles: &'p [StoredProfile],
    switch: &Switch,
    used: &Endpoint,
) -> Option<&'p StoredProfile> {
    let keyless = Endpoint { key: None, ..used.clone() };
    profiles.iter().find(|stored| {
        switch.endpoint(&stored.profile, None) == keyless
            && stored.key_fingerprint == used.key.as_deref().map(mcplumb_clients::fingerprint)
    })
}

impl Workbench {
    pub async fn models(&self) -> Result<ModelsOverview> {
        let (mut catalog, profiles) = (self.files.catalog().await, self.store.profiles().await?);
        let clients = switchable().map(|(client, switch)| {
            let in_use = catalog.in_use(switch);
            let gateway = |InUse { part, endpoint, .. }: &InUse| Gateway {
                part: part.clone(),
                profile: matching(&profiles, switch, endpoint)
                    .map(|stored| stored.profile.name.clone()),
                url: mcplumb_findings::mask::text(&endpoint.url()),
                model: endpoint.model.clone(),
            };
            let mut uses: Vec<_> = in_use.iter().flatten().map(gateway).collect();
            if let [first, second] = uses.as_slice()
                && *first == (Gateway { part: first.part.clone(), ..second.clone() })
            {
                uses = vec![Gateway { part: None, ..first.clone() }];
            }
            ClientModel {
                client: client.id,
                label: client.label,
                installed: catalog.is_installed(client),
                verified: switch.verified,
                overrides: catalog.overrides(switch),
                problems: in_use.err().into_iter().chain(catalog.hazards(switch)).collect(),
                uses,
            }
        });
        Ok(ModelsOverview {
            clients: clients.collect(),
            profiles: profiles.into_iter().map(StoredProfile::into_row).collect(),
            presets: mcplumb_models::presets(),
        })
    }

    /// Sends one tiny request as the client would: with a profile, or without one, with what its files say now.
    pub async fn test_model(&self, profile: Option<String>, client_id: String) -> Result<Report> {
        let client = client(&client_id)?;
        let switch = client.switch()?;
        let endpoint = match profile {
            Some(name) => self
                .profile_with_key(&name)
                .await
                .map(|(profile, key)| switch.endpoint(&profile, key))?,
            None => self
                .files
                .catalog()
                .await
                .in_use(switch)?
                .into_iter()
                .next()
                .map(|in_use| in_use.endpoint)
                .ok_or_else(|| {
                    Problem::new(
                        Code::OwnLogin,
                        text!(
                            "{} is on its own login, which is never used for a test.",
                            "{} 正在使用自己的登录，测试不会使用它。",
                            client.label
                        ),
                    )
                })?,
        };
        Ok(mcplumb_models::test(&endpoint).await)
    }

    /// For the form. Without a `key`, that of the saved profile is used, but only at the origin that it was entered for.
    pub async fn list_models(
        &self,
        profile: Profile,
        key: Option<String>,
        saved_as: Option<String>,
    ) -> Result<Vec<String>> {
        let profile = Profile { name: "-".into(), ..profile }.cleaned(&mut Vec::new())?;
        let key = self.key_for(&profile, key, saved_as.as_deref(), &mut Vec::new()).await?;
        let first = mcplumb_models::list_models(
            &profile.endpoint(profile.preferred_api.unwrap_or(Api::Chat), key.clone()),
        )
        .await;
        if first.is_ok() {
            first
        } else {
            mcplumb_models::list_models(&profile.endpoint(Api::Anthropic, key)).await.or(first)
        }
    }

    pub async fn models_of(&self, name: &str) -> Result<Vec<String>> {
        let (profile, key) = self.profile_with_key(name).await?;
        self.list_models(profile, key, None).await
    }

    /// Without a profile, back to each client's own login.
    pub(crate) async fn switch_model(
        &self,
        draft: &mut Draft,
        name: Option<&String>,
        named: &[&'static Client],
    ) -> Result<Intent> {
        let chosen =
            if let Some(name) = name { Some(self.profile_with_key(name).await?) } else { None };
        // A switch that is not verified has to be asked for by name.
        let all = switchable()
            .filter(|(client, switch)| switch.verified && draft.catalog.is_installed(client))
            .map(|(client, _)| client);
        let clients: Vec<_> = if named.is_empty() { all.collect() } else { named.to_vec() };
        let (mut profiles, mut unsaved) = (self.store.profiles().await?, Vec::new());
        for client in &clients {
            let switch = client.switch()?;
            for InUse { endpoint, extras, .. } in draft.leaving(client)? {
                let extras: Vec<_> = extras
                    .into_iter()
                    .map(|pair| Extra {
                        client: client.id.into(),
                        name: pair.name,
                        value: pair.value,
                    })
                    .collect();
                let holds_all = |stored: &StoredProfile| {
                    extras
                        .iter()
                        .all(|extra| stored.profile.extras.iter().any(|own| own.name == extra.name))
                };
                if !matching(&profiles, switch, &endpoint).is_some_and(holds_all) {
                    let host = url::Url::parse(&endpoint.base)
                        .ok()
                        .and_then(|url| url.host_str().map(str::to_owned))
                        .unwrap_or_else(|| client.id.into());
                    let profile = Profile {
                        extras,
                        ..Profile::of(profiles::free_name(&host, &profiles), &endpoint)
                    };
                    draft.note(text!(
                        "What {} uses now is kept as the profile {}.",
                        "{} 当前的设置会保存为配置 {}。",
                        client.label,
                        profile.name
                    ));
                    profiles.push(StoredProfile {
                        profile: profile.clone(),
                        key_reference: None,
                        key_fingerprint: endpoint.key.as_deref().map(mcplumb_clients::fingerprint),
                    });
                    unsaved.push(Unsaved { profile, key: endpoint.key });
                }
            }
            match &chosen {
                Some((profile, key)) => draft.use_profile(client, profile, key.clone())?,
                None => draft.reset_model(client)?,
            }
        }
        let labels = clients.iter().map(|client| client.label).collect::<Vec<_>>().join(", ");
        let summary = match name {
            Some(name) => text!("Switch {labels} to {name}", "把 {labels} 切换到 {name}"),
            None => text!("Return {labels} to its own login", "把 {labels} 恢复为自己的登录"),
        };
        Ok(Intent { unsaved, ..summary.into() })
    }

    /// As it is, even where a form would refuse it: nothing may be lost.
    pub(crate) async fn keep_unsaved(&self, Unsaved { profile, key }: Unsaved) -> Result<()> {
        self.store_profile(profile, key, None).await.map(drop)
    }
}
