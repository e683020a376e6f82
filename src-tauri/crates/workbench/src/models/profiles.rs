use mcplumb_findings::{Code, Problem, Result, Text, mask, text};
use mcplumb_models::{Profile, clean_key, is_same_origin};
use serde::Serialize;
use ts_rs::TS;

use crate::Workbench;
use crate::store::StoredProfile;
use crate::vault::{KeyStore, is_sealed};

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ProfileRow {
    /// Secret extras are masked.
    pub profile: Profile,
    /// None if it has no key.
    pub key_store: Option<KeyStore>,
}

#[derive(Serialize, TS)]
pub struct Saved {
    pub notes: Vec<Text>,
}

impl StoredProfile {
    pub fn into_row(mut self) -> ProfileRow {
        self.profile
            .extras
            .iter_mut()
            .filter(|extra| is_sealed(&extra.value))
            .for_each(|extra| extra.value = mask::MASK.into());
        ProfileRow {
            profile: self.profile,
            key_store: self.key_reference.as_deref().map(KeyStore::of),
        }
    }
}

pub(super) fn free_name(wanted: &str, taken: &[StoredProfile]) -> String {
    let numbered = (2..).map(|number| format!("{wanted}-{number}"));
    [wanted.to_owned()]
        .into_iter()
        .chain(numbered)
        .find(|name| taken.iter().all(|stored| stored.profile.name != *name))
        .unwrap_or_default()
}

/// A secret extra comes back from the form masked. It keeps its stored value, unless it would go to another host.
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

impl Workbench {
    /// Adds a profile, or replaces the one named in `replaces`.
    /// There a `key` of None keeps the old key, and an empty one removes it.
    pub async fn save_profile(
        &self,
        profile: Profile,
        key: Option<String>,
        replaces: Option<String>,
    ) -> Result<Saved> {
        let mut notes = Vec::new();
        let mut profile = profile.cleaned(&mut notes)?;
        let name = &profile.name;
        if replaces.as_ref() != Some(name) && self.stored_profile(name).await.is_ok() {
            return Err(Problem::new(
                Code::NameTaken,
                text!("There is a profile named {name} already.", "已有名为 {name} 的配置。"),
            )
            .fix(text!("Choose another name.", "请换一个名称。")));
        }
        let key = self.key_for(&profile, key, replaces.as_deref(), &mut notes).await?;
        for extra in &profile.extras {
            mcplumb_clients::client(&extra.client)?.switch()?;
        }
        if let Some(old) = &replaces {
            keep_masked_extras(&mut profile, &self.stored_profile(old).await?.profile)?;
        }
        let folder = self.vault.folder();
        notes.extend(self.store_profile(profile, key, replaces.as_deref()).await?.map(|store| {
            match store {
                KeyStore::Keychain => {
                    text!("The key is in the system keychain.", "密钥已存入系统钥匙串。")
                }
                KeyStore::File => {
                    text!(
                        "The key is in an owner-only file in {}.",
                        "密钥已存入 {} 中仅本人可读的文件。",
                        folder.display()
                    )
                }
            }
        }));
        Ok(Saved { notes })
    }

    pub async fn remove_profile(&self, name: String) -> Result<()> {
        let stored = self.stored_profile(&name).await?;
        self.store.delete_profile(&name).await?;
        if let Some(reference) = stored.key_reference {
            self.vault.forget(&reference).await;
        }
        self.events.announce_files_everywhere();
        Ok(())
    }

    /// A key that the keychain does not give out is left to masking by name and shape.
    pub(crate) async fn remember_profile_secrets(&self) {
        for stored in self.store.profiles().await.unwrap_or_default() {
            self.opened_profile(&stored.profile.name).await.ok();
        }
    }

    /// For a user who asks to see it.
    pub async fn reveal_key(&self, name: String) -> Result<Option<String>> {
        Ok(self.opened_profile(&name).await?.1)
    }

    /// For whatever sends the key or writes it into a client's file.
    pub(crate) async fn profile_with_key(&self, name: &str) -> Result<(Profile, Option<String>)> {
        let (profile, key) = self.opened_profile(name).await?;
        profile.check_one_origin()?;
        Ok((profile, key))
    }

    async fn opened_profile(&self, name: &str) -> Result<(Profile, Option<String>)> {
        let StoredProfile { mut profile, key_reference, .. } = self.stored_profile(name).await?;
        for extra in &mut profile.extras {
            if is_sealed(&extra.value) {
                extra.value = self.vault.unseal(&extra.value).await?;
                mask::remember(&extra.value);
                // It may be a list of headers, and a server repeats a header's value without its name.
                for (name, value) in extra.value.lines().filter_map(|header| header.split_once(':'))
                {
                    if mask::is_header_name(name.trim()) && !value.starts_with("//") {
                        for secret in mask::secrets_in_parameter(name.trim(), value.trim()) {
                            mask::remember_under(name.trim(), secret);
                        }
                    }
                }
            }
        }
        let Some(reference) = key_reference else { return Ok((profile, None)) };
        let key = self.vault.get(&reference).await?;
        mask::remember(&key);
        Ok((profile, Some(key)))
    }

    /// The typed key, or else the saved one, which goes only to the origin that it was entered for.
    pub(super) async fn key_for(
        &self,
        profile: &Profile,
        typed: Option<String>,
        saved_as: Option<&str>,
        notes: &mut Vec<Text>,
    ) -> Result<Option<String>> {
        let saved = match (typed, saved_as) {
            (Some(typed), _) => return clean_key(&typed, notes),
            (None, Some(name)) => self.stored_profile(name).await?,
            (None, None) => return Ok(None),
        };
        let Some(reference) = saved.key_reference else { return Ok(None) };
        if !is_same_origin(&profile.base_url, &saved.profile.base_url) {
            return Err(Problem::new(
                Code::KeyNeeded,
                text!(
                    "The saved key was entered for another host.",
                    "已保存的密钥是为另一个主机输入的。"
                ),
            )
            .fix(text!("Enter the key for this one.", "请输入此主机的密钥。")));
        }
        self.vault.get(&reference).await.map(Some)
    }

    pub(super) async fn store_profile(
        &self,
        mut profile: Profile,
        key: Option<String>,
        replaces: Option<&str>,
    ) -> Result<Option<KeyStore>> {
        for extra in profile.extras.iter_mut().filter(|extra| !is_sealed(&extra.value)) {
            if mask::is_secret(&extra.name, &extra.value)
                || extra.name.to_lowercase().contains("header")
            {
                extra.value = self.vault.seal(&extra.value).await?;
            }
        }
        let old = self.stored_profile(replaces.unwrap_or(&profile.name)).await.ok();
        let fingerprint = key.as_deref().map(mcplumb_clients::fingerprint);
        let reference = if let Some(key) = key { Some(self.vault.keep(key).await?) } else { None };
        let new = StoredProfile {
            profile,
            key_reference: reference.clone(),
            key_fingerprint: fingerprint,
        };
        match &old {
            Some(old) => self.store.replace_profile(&old.profile.name, &new).await?,
            None => self.store.add_profile(&new).await?,
        }
        if let Some(reference) = old.and_then(|old| old.key_reference) {
            self.vault.forget(&reference).await;
        }
        self.events.announce_files_everywhere();
        Ok(reference.as_deref().map(KeyStore::of))
    }

    async fn stored_profile(&self, name: &str) -> Result<StoredProfile> {
        self.store
            .profiles()
            .await?
            .into_iter()
            .find(|stored| stored.profile.name == name)
            .ok_or_else(|| {
                Problem::new(
                    Code::NoSuchProfile,
                    text!("There is no profile named {name}.", "没有名为 {name} 的配置。"),
                )
                .fix(text!(
                    "`mcplumb profile list` shows the names.",
                    "可用 `mcplumb profile list` 查看名称。"
                ))
            })
    }
}
