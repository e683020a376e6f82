//! Gateways that the user keeps by name, with their keys.

mod cc_switch;
mod found;

use std::sync::Arc;

use mcplumb_clients::{fingerprint, free_name, note_on_key};
use mcplumb_findings::{Code, Problem, Result, Text, mask, text};
use mcplumb_models::{Extra, Profile, clean_key, is_same_origin};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub(crate) use self::found::Kept;
pub use self::found::PastedProfile;
use crate::Surroundings;
use crate::events::Events;
use crate::store::{StoredProfile, UserStore};
use crate::vault::{KeyStore, Vault, is_sealed};

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ProfileRow {
    /// Secret extras are masked.
    pub profile: Profile,
    /// None if it has no key.
    pub key_store: Option<KeyStore>,
}

#[derive(Serialize, TS)]
pub struct ProfileNotes {
    pub notes: Vec<Text>,
}

/// With its secrets in the clear.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct KeyedProfile {
    pub profile: Profile,
    pub key: Option<String>,
}

impl KeyedProfile {
    /// For a diff. A secret has the start of its fingerprint beside it, so that a change shows.
    pub(crate) fn in_masked_lines(&self) -> String {
        let hidden = |secret: &str| format!("{} #{}", mask::MASK, &fingerprint(secret)[..2]);
        let Profile { name, base_url, model, apis, extras, .. } = &self.profile;
        let mut lines = format!("profile {name}\n  {base_url} {model}\n");
        for url in apis.values().filter_map(|api| api.base_url.as_ref()) {
            lines += &format!("  {url}\n");
        }
        lines.extend(self.key.as_deref().map(|key| format!("  key {}\n", hidden(key))));
        for extra in extras {
            let value = if is_sealed(&extra.value) { &hidden(&extra.value) } else { &extra.value };
            lines += &format!("  {} {} {value}\n", extra.client, extra.name);
        }
        lines
    }
}

pub struct Profiles {
    surroundings: Arc<Surroundings>,
    store: Arc<UserStore>,
    vault: Arc<Vault>,
    events: Arc<Events>,
}

impl Profiles {
    pub(crate) fn new(
        surroundings: &Arc<Surroundings>,
        store: &Arc<UserStore>,
        vault: &Arc<Vault>,
        events: &Arc<Events>,
    ) -> Arc<Self> {
        Arc::new(Self {
            surroundings: surroundings.clone(),
            store: store.clone(),
            vault: vault.clone(),
            events: events.clone(),
        })
    }

    /// Adds a profile, or replaces the one named in `replaces`.
    /// There a `key` of None keeps the old key, and an empty one removes it.
    pub async fn save(
        &self,
        profile: Profile,
        key: Option<String>,
        replaces: Option<String>,
    ) -> Result<ProfileNotes> {
        let mut notes = Vec::new();
        let mut profile = profile.cleaned(&mut notes)?;
        if replaces.as_ref() != Some(&profile.name) && self.find(&profile.name).await?.is_some() {
            return Err(name_taken(&profile.name));
        }
        let key = self.key_for(&profile, key, replaces.as_deref(), &mut notes).await?;
        notes.extend(key.as_deref().and_then(note_on_key));
        for extra in &profile.extras {
            mcplumb_clients::client(&extra.client)?.switch()?;
        }
        if let Some(old) = &replaces {
            let old = self.get(old).await?.profile;
            keep_masked_extras(&mut profile, &old)?;
            notes.extend(note_on_dropped(&old, &profile));
        }
        match self.put(KeyedProfile { profile, key }, replaces.as_deref()).await? {
            Some(KeyStore::Keychain) => {
                notes.push(text!("The key is in the system keychain.", "密钥已存入系统钥匙串。"));
            }
            Some(KeyStore::File) => notes.push(text!(
                "The key is in an owner-only file in {}.",
                "密钥已存入 {} 中仅本人可读的文件。",
                self.vault.folder().display()
            )),
            None => {}
        }
        Ok(ProfileNotes { notes })
    }

    pub async fn remove(&self, name: String) -> Result<()> {
        let stored = self.get(&name).await?;
        self.store.delete_profile(&name).await?;
        if let Some(reference) = stored.key_reference {
            self.vault.forget(&reference).await;
        }
        self.events.announce_files_everywhere();
        Ok(())
    }

    /// As [`Self::save`] takes it back, with its secret extras masked.
    pub async fn for_editing(&self, name: &str) -> Result<Profile> {
        Ok(ProfileRow::from(self.get(name).await?).profile)
    }

    /// For a user who asks to see it.
    pub async fn reveal_key(&self, name: String) -> Result<Option<String>> {
        Ok(self.open(self.get(&name).await?).await?.key)
    }

    /// Opens no keychain.
    pub(crate) async fn all(&self) -> Result<Vec<StoredProfile>> {
        self.store.profiles().await
    }

    /// For whatever sends the key or writes it into a client's file.
    pub(crate) async fn with_key(&self, name: &str) -> Result<KeyedProfile> {
        let opened = self.open(self.get(name).await?).await?;
        opened.profile.check_one_origin()?;
        Ok(opened)
    }

    /// What a change keeps of it. Its secret extras stay sealed as they are, since a client's mark
    /// of the profile goes by that text.
    pub(crate) async fn for_change(&self, name: &str) -> Result<Option<Box<KeyedProfile>>> {
        let Some(stored) = self.find(name).await? else { return Ok(None) };
        let profile = Profile { id: String::new(), ..stored.profile.clone() };
        Ok(Some(Box::new(KeyedProfile { profile, key: self.open(stored).await?.key })))
    }

    /// The same for what is to take its place.
    pub(crate) async fn sealed_for_change(
        &self,
        mut keyed: KeyedProfile,
    ) -> Result<Box<KeyedProfile>> {
        let old = self.find(&keyed.profile.name).await?;
        self.seal_extras(&mut keyed.profile, old.as_ref()).await?;
        Ok(Box::new(keyed))
    }

    async fn seal_extras(&self, profile: &mut Profile, old: Option<&StoredProfile>) -> Result<()> {
        for extra in &mut profile.extras {
            if !is_sealed(&extra.value) && may_be_secret(extra) {
                extra.value = self.sealed(extra, old).await?;
            }
        }
        Ok(())
    }

    /// With its secrets, and without its id.
    pub(crate) async fn whole(&self, name: &str) -> Result<Option<KeyedProfile>> {
        let Some(stored) = self.find(name).await? else { return Ok(None) };
        let mut opened = self.open(stored).await?;
        opened.profile.id.clear();
        Ok(Some(opened))
    }

    /// A key that the keychain does not give out is left to masking by name and shape.
    pub(crate) async fn remember_secrets(&self) -> Result<()> {
        for stored in self.all().await? {
            if let Err(problem) = self.open(stored).await {
                tracing::debug!("a profile's secrets are not known to the mask: {problem}");
            }
        }
        Ok(())
    }

    /// The typed key, or else the saved one, which goes only to the origin that it was entered for.
    pub(crate) async fn key_for(
        &self,
        profile: &Profile,
        typed: Option<String>,
        saved_as: Option<&str>,
        notes: &mut Vec<Text>,
    ) -> Result<Option<String>> {
        if let Some(typed) = typed {
            return clean_key(&typed, notes);
        }
        let Some(name) = saved_as else { return Ok(None) };
        let saved = self.get(name).await?;
        let Some(reference) = saved.key_reference else { return Ok(None) };
        if !is_same_origin(&profile.base_url, &saved.profile.base_url) {
            let message = text!(
                "The saved key was entered for another host.",
                "已保存的密钥是为另一个主机输入的。"
            );
            let fix = text!("Enter the key for this one.", "请输入此主机的密钥。");
            return Err(Problem::new(Code::KeyNeeded, message).fix(fix));
        }
        Ok(Some(self.vault.get(&reference).await?))
    }

    /// Stores it as it is, even where the form would refuse it. Returns where its key went.
    pub(crate) async fn put(
        &self,
        KeyedProfile { mut profile, key }: KeyedProfile,
        replaces: Option<&str>,
    ) -> Result<Option<KeyStore>> {
        let old = self.find(replaces.unwrap_or(&profile.name)).await?;
        profile.id = match &old {
            Some(old) => old.profile.id.clone(),
            None => uuid::Uuid::new_v4().to_string(),
        };
        self.seal_extras(&mut profile, old.as_ref()).await?;
        let mut new = StoredProfile { profile, key_reference: None, key_fingerprint: None };
        if let Some(key) = key {
            new.key_fingerprint = Some(fingerprint(&key));
            new.key_reference = Some(self.vault.keep(key).await?);
        }
        match old {
            Some(old) => {
                self.store.replace_profile(&old.profile.name, &new).await?;
                // Only now, so that a failure above leaves the old profile whole.
                if let Some(reference) = old.key_reference {
                    self.vault.forget(&reference).await;
                }
            }
            None => self.store.add_profile(&new).await?,
        }
        self.events.announce_files_everywhere();
        Ok(new.key_reference.as_deref().map(KeyStore::of))
    }

    /// As it was sealed before if it is the same, so that no client seems to be out of date.
    async fn sealed(&self, extra: &Extra, old: Option<&StoredProfile>) -> Result<String> {
        let mut earlier = old.iter().flat_map(|old| &old.profile.extras);
        if let Some(Extra { value, .. }) = earlier.find(|old| old.name == extra.name)
            && is_sealed(value)
            && self.vault.unseal(value).await.is_ok_and(|plain| plain == extra.value)
        {
            return Ok(value.clone());
        }
        self.vault.seal(&extra.value).await
    }

    /// Its secrets become known to the mask.
    pub(crate) async fn open(&self, stored: StoredProfile) -> Result<KeyedProfile> {
        let mut profile = stored.profile;
        for extra in &mut profile.extras {
            if is_sealed(&extra.value) {
                extra.value = self.vault.unseal(&extra.value).await?;
                remember_secret_extra(&extra.value);
            }
        }
        let Some(reference) = stored.key_reference else {
            return Ok(KeyedProfile { profile, key: None });
        };
        let key = self.vault.get(&reference).await?;
        mask::remember(&key);
        Ok(KeyedProfile { profile, key: Some(key) })
    }

    async fn find(&self, name: &str) -> Result<Option<StoredProfile>> {
        Ok(self.all().await?.into_iter().find(|stored| stored.profile.name == name))
    }

    pub(crate) async fn get(&self, name: &str) -> Result<StoredProfile> {
        self.find(name).await?.ok_or_else(|| no_such_profile(name))
    }
}

impl From<StoredProfile> for ProfileRow {
    fn from(mut stored: StoredProfile) -> Self {
        for extra in &mut stored.profile.extras {
            if is_sealed(&extra.value) {
                extra.value = mask::MASK.into();
            }
        }
        Self {
            profile: stored.profile,
            key_store: stored.key_reference.as_deref().map(KeyStore::of),
        }
    }
}

pub(crate) fn free_profile_name(wanted: &str, taken: &[StoredProfile]) -> String {
    free_name(wanted, '-', |name| taken.iter().any(|stored| stored.profile.name == name))
}

pub(crate) fn may_be_secret(extra: &Extra) -> bool {
    // These hold a credential or lead to one, so they must not follow a profile to another host.
    const WORDS: [&str; 7] = ["header", "query", "auth", "_key", "apikey", "options", "config"];
    let name = extra.name.to_lowercase();
    let last_part = name.rsplit('.').next().unwrap_or_default();
    mask::is_secret(&extra.name, &extra.value)
        || name.contains("header")
        || (name.contains('.') && WORDS.iter().any(|word| last_part.contains(word)))
}

fn remember_secret_extra(extra: &str) {
    if let Ok(table @ serde_json::Value::Object(_)) = serde_json::from_str(extra) {
        for (name, value) in table.as_object().into_iter().flatten() {
            for secret in mask::secrets_in_parameter(name, value.as_str().unwrap_or_default()) {
                mask::remember_under(name, secret);
            }
        }
        return;
    }
    mask::remember(extra);
    // It may be a list of headers, and a server repeats a header's value without its name.
    for (name, value) in extra.lines().filter_map(|header| header.split_once(':')) {
        if mask::is_header_name(name.trim()) && !value.starts_with("//") {
            for secret in mask::secrets_in_parameter(name.trim(), value.trim()) {
                mask::remember_under(name.trim(), secret);
            }
        }
    }
}

/// A secret extra comes back from the form masked. It keeps its stored value, unless it would go to
/// another host.
fn keep_masked_extras(profile: &mut Profile, old: &Profile) -> Result<()> {
    for extra in profile.extras.iter_mut().filter(|extra| extra.value == mask::MASK) {
        let stored =
            old.extras.iter().find(|old| old.client == extra.client && old.name == extra.name);
        match stored {
            Some(stored) if is_same_origin(&profile.base_url, &old.base_url) => {
                extra.value = stored.value.clone()
            }
            _ => {
                let name = &extra.name;
                let message = text!(
                    "The saved value of {name} was entered for another host or setting.",
                    "{name} 已保存的值是为另一个主机或设置输入的。"
                );
                return Err(Problem::new(Code::KeyNeeded, message)
                    .fix(text!("Enter it again, or remove it.", "请重新输入，或将其删除。")));
            }
        }
    }
    Ok(())
}

fn name_taken(name: &str) -> Problem {
    let message = text!("There is a profile named {name} already.", "已有名为 {name} 的配置。");
    Problem::new(Code::NameTaken, message).fix(text!("Choose another name.", "请换一个名称。"))
}

fn no_such_profile(name: &str) -> Problem {
    let message = text!("There is no profile named {name}.", "没有名为 {name} 的配置。");
    let fix =
        text!("`mcplumb profile list` shows the names.", "可用 `mcplumb profile list` 查看名称。");
    Problem::new(Code::NoSuchProfile, message).fix(fix)
}

fn note_on_dropped(old: &Profile, new: &Profile) -> Option<Text> {
    let mut dropped = Vec::new();
    if new.model.is_empty() && !old.model.is_empty() {
        dropped.push(old.model.clone());
    }
    for api in old.apis.keys().filter(|api| !new.apis.contains_key(api)) {
        dropped.push(api.label().to_owned());
    }
    for extra in &old.extras {
        if !new.extras.iter().any(|it| (&it.client, &it.name) == (&extra.client, &extra.name)) {
            dropped.push(extra.name.clone());
        }
    }
    match dropped.join(", ").as_str() {
        "" => None,
        all => Some(text!("It no longer has these settings: {all}.", "它不再有这些设置：{all}。")),
    }
}
