//! Where each secret is used. No value leaves this module for a front.

use std::path::PathBuf;
use std::sync::Arc;

use mcplumb_clients::{Catalog, Client, Entry, FoundSecret, Owner, Secret, Spot, SpotKind};
use mcplumb_findings::{Code, Problem, Result, Text, text};
use serde::Serialize;
use ts_rs::TS;

use crate::blocking;
use crate::client_files::ClientFiles;
use crate::models::switchable_clients;
use crate::profiles::{KeyedProfile, Profiles, may_be_secret};

#[derive(Serialize, TS)]
pub struct SecretList {
    /// The most used first.
    pub secrets: Vec<SecretRow>,
    /// Where it could not look.
    pub notes: Vec<Text>,
}

/// One secret.
#[derive(Serialize, TS)]
pub struct SecretRow {
    pub places: Vec<SecretPlace>,
}

#[derive(Clone, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SecretPlace {
    /// An entry's full address, `profile/NAME` or `gateway/CLIENT`.
    pub id: String,
    /// The same, as short as it can be.
    pub address: String,
    /// With the id, it names the secret.
    pub name: String,
    pub kind: SpotKind,
    /// Of an entry.
    pub file: Option<PathBuf>,
    /// It is an entry that its client starts.
    pub is_running: bool,
    pub set_aside: bool,
    /// Its file is meant to be committed.
    pub shared: bool,
    pub writable: bool,
}

impl SecretPlace {
    pub fn is_replaced(&self, in_shared_files: bool) -> bool {
        self.writable && (in_shared_files || !self.shared)
    }
}

pub(crate) enum HolderKind {
    Server(Box<Entry>),
    Profile(Box<KeyedProfile>),
    Gateway(&'static Client),
}

/// Something that has secrets.
pub(crate) struct Holder {
    pub kind: HolderKind,
    pub spots: Vec<Spot>,
}

pub struct Secrets {
    files: Arc<ClientFiles>,
    profiles: Arc<Profiles>,
}

impl Secrets {
    pub(crate) fn new(files: &Arc<ClientFiles>, profiles: &Arc<Profiles>) -> Arc<Self> {
        Arc::new(Self { files: files.clone(), profiles: profiles.clone() })
    }

    pub async fn list(&self) -> Result<SecretList> {
        let mut catalog = self.files.catalog().await;
        let holders = holders(&mut catalog, &self.profiles).await?;
        let secrets = blocking(move || rows(&holders)).await;
        Ok(SecretList { secrets, notes: catalog.notes_on_unreadable_files() })
    }

    /// The one that stands under this name there.
    pub async fn find(&self, address: &str, name: Option<&str>) -> Result<SecretRow> {
        let mut catalog = self.files.catalog_for(address).await;
        let holders = holders(&mut catalog, &self.profiles).await?;
        let (_, secret) = holder_at(&catalog, &holders, address)?.secret_named(name, &holders)?;
        Ok(row_of(&secret, &holders))
    }
}

pub(crate) async fn holders(catalog: &mut Catalog, profiles: &Profiles) -> Result<Vec<Holder>> {
    let mut entries = catalog.entries();
    entries.retain(|entry| !matches!(entry.source.owner, Owner::Client { .. }));
    // An entry comes before those that may extend it.
    entries.sort_by_key(|entry| entry.source.project.clone());
    let mut holders = Vec::new();
    for entry in entries {
        holders.push(Holder { spots: entry.spots(), kind: HolderKind::Server(entry.into()) });
    }
    for stored in profiles.all().await? {
        let Some(profile) = profiles.whole(&stored.profile.name).await? else { continue };
        let spots = spots_of(&profile);
        holders.push(Holder { spots, kind: HolderKind::Profile(profile.into()) });
    }
    for (client, _) in switchable_clients() {
        let spots = catalog.gateway_spots(client);
        holders.push(Holder { spots, kind: HolderKind::Gateway(client) });
    }
    Ok(holders)
}

pub(crate) fn spots_of(profile: &KeyedProfile) -> Vec<Spot> {
    let mut spots = Vec::new();
    with_each_spot(profile, |spot| {
        spots.push(spot.clone());
        spot.text.clone()
    });
    spots
}

/// A profile with a new text for each of its values that may hold a secret.
pub(crate) fn with_each_spot(
    keyed: &KeyedProfile,
    mut new_text: impl FnMut(&Spot) -> String,
) -> KeyedProfile {
    let KeyedProfile { mut profile, key } = keyed.clone();
    let key = key.map(|key| new_text(&Spot::whole(SpotKind::Key, "key", &key)));
    let urls = profile.apis.values_mut().filter_map(|api| api.base_url.as_mut());
    for url in urls.chain([&mut profile.base_url]) {
        *url = new_text(&Spot::setting(SpotKind::Address, "url", url));
    }
    for extra in &mut profile.extras {
        let mut spot = Spot::setting(SpotKind::Setting, &extra.name, &extra.value);
        if spot.found.is_empty() && may_be_secret(extra) {
            spot = Spot::whole(SpotKind::Setting, &extra.name, &extra.value);
        }
        extra.value = new_text(&spot);
    }
    KeyedProfile { profile, key }
}

pub(crate) fn holder_at<'h>(
    catalog: &Catalog,
    holders: &'h [Holder],
    address: &str,
) -> Result<&'h Holder> {
    let is_ours = address.starts_with("profile/") || address.starts_with("gateway/");
    let id = if is_ours { address.to_owned() } else { catalog.entry(address)?.id() };
    holders.iter().find(|holder| holder.id() == id).ok_or_else(|| {
        let message = text!("{address} holds no secret.", "{address} 中没有密钥。");
        let fix =
            text!("`mcplumb secret list` shows them.", "可用 `mcplumb secret list` 查看密钥。");
        Problem::new(Code::NoSuchSecret, message).fix(fix)
    })
}

fn distinct(all: impl Iterator<Item = Secret>) -> Vec<Secret> {
    let mut secrets: Vec<Secret> = Vec::new();
    for secret in all {
        if !secrets.iter().any(|known| known.is_same_as(&secret)) {
            secrets.push(secret);
        }
    }
    secrets
}

fn rows(holders: &[Holder]) -> Vec<SecretRow> {
    let secrets = distinct(holders.iter().flat_map(Holder::own_secrets));
    let mut rows: Vec<_> = secrets.iter().map(|secret| row_of(secret, holders)).collect();
    rows.sort_by_key(|row| std::cmp::Reverse(row.places.len()));
    rows
}

fn row_of(secret: &Secret, holders: &[Holder]) -> SecretRow {
    SecretRow { places: holders.iter().flat_map(|holder| holder.places_of(secret)).collect() }
}

impl Holder {
    pub fn id(&self) -> String {
        match &self.kind {
            HolderKind::Server(entry) => entry.id(),
            HolderKind::Profile(keyed) => format!("profile/{}", keyed.profile.name),
            HolderKind::Gateway(client) => format!("gateway/{}", client.id),
        }
    }

    pub fn address(&self) -> String {
        match &self.kind {
            HolderKind::Server(entry) => entry.address.clone(),
            _ => self.id(),
        }
    }

    /// Copies of one server have the same.
    pub fn name(&self) -> &str {
        match &self.kind {
            HolderKind::Server(entry) => &entry.name,
            HolderKind::Profile(keyed) => &keyed.profile.name,
            HolderKind::Gateway(client) => client.id,
        }
    }

    fn own_secrets(&self) -> impl Iterator<Item = Secret> {
        let found = self.spots.iter().flat_map(|spot| &spot.found);
        found.filter(|found| found.is_credential).map(|found| Secret::of(found, self.name()))
    }

    /// Where two secrets share a name, the second has a number after it.
    fn name_of(&self, used: &FoundSecret) -> String {
        let mut values: Vec<&str> = Vec::new();
        for found in self.spots.iter().flat_map(|spot| &spot.found) {
            if found.name == used.name && !values.contains(&found.value.as_str()) {
                values.push(&found.value);
            }
        }
        match values.iter().position(|value| *value == used.value).unwrap_or(values.len()) {
            0 => used.name.clone(),
            earlier => format!("{}-{}", used.name, earlier + 1),
        }
    }

    /// With its name as it is spelt here. Without a name, its only secret. With one, also a
    /// variable that does not look like a secret.
    pub fn secret_named(&self, wanted: Option<&str>, all: &[Holder]) -> Result<(String, Secret)> {
        let mut named = Vec::new();
        for secret in distinct(self.own_secrets().chain(all.iter().flat_map(Holder::own_secrets))) {
            named.extend(self.places_of(&secret).into_iter().map(|it| (it.name, secret.clone())));
        }
        let is_only_one = named.windows(2).all(|two| two[0].1.value == two[1].1.value);
        let is_wanted = |name: &str| match wanted {
            Some(wanted) => wanted.trim_start_matches('-').eq_ignore_ascii_case(name),
            None => is_only_one,
        };
        if let Some(found) = named.iter().find(|(name, _)| is_wanted(name)) {
            return Ok(found.clone());
        }
        let address = self.address();
        if let Some(spot) = self.spots.iter().find(|spot| wanted.is_some() && is_wanted(&spot.name))
        {
            let name = spot.name.clone();
            return match spot.found.as_slice() {
                [found] => Ok((name, Secret::of(found, self.name()))),
                _ if spot.is_plain_value() => {
                    Ok((name, Secret::in_variable(&spot.name, &spot.text, self.name())))
                }
                _ => Err(no_secret_of_its_own(&name, &address)),
            };
        }
        // What was typed may be the new secret itself, so it is not repeated.
        let names: Vec<_> = named.into_iter().map(|(name, _)| name).collect();
        let message = match names.join(", ").as_str() {
            "" => text!(
                "Nothing in {address} looks like a secret. Name its variable or header.",
                "{address} 中没有看起来像密钥的值。请指定它的变量或请求头。"
            ),
            names => text!(
                "Name one of the secrets of {address}: {names}.",
                "请指定 {address} 的以下密钥之一：{names}。"
            ),
        };
        Err(Problem::new(Code::NoSuchSecret, message))
    }

    pub fn places_of(&self, secret: &Secret) -> Vec<SecretPlace> {
        let entry = match &self.kind {
            HolderKind::Server(entry) => Some(entry),
            _ => None,
        };
        let mut places = Vec::new();
        for spot in &self.spots {
            for found in spot.uses_of(secret, self.name()) {
                let place = SecretPlace {
                    id: self.id(),
                    address: self.address(),
                    name: self.name_of(&found),
                    kind: spot.kind,
                    file: entry.map(|entry| entry.source.file.clone()),
                    is_running: entry.is_some_and(|entry| entry.enabled),
                    set_aside: entry.is_some_and(|entry| entry.set_aside),
                    shared: entry.is_some_and(|entry| entry.source.shared && !entry.set_aside),
                    writable: entry.is_none_or(|entry| entry.source.is_writable()),
                };
                if !places.contains(&place) {
                    places.push(place);
                }
            }
        }
        places
    }
}

fn no_secret_of_its_own(name: &str, address: &str) -> Problem {
    let message = text!(
        "{name} of {address} holds no secret of its own.",
        "{address} 的 {name} 本身不含密钥。"
    );
    let fix = text!(
        "If it refers to a variable, change that where it is set. Otherwise edit the server.",
        "如果它引用了变量，请在设置该变量的地方修改；否则请编辑该服务器。"
    );
    Problem::new(Code::NoSuchSecret, message).fix(fix)
}
