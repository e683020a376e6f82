//! Replacing a secret wherever it is used.

use mcplumb_clients::{Client, Draft, Secret, fingerprint};
use mcplumb_findings::{Code, Problem, Result, mask, text};

use super::OwnChange;
use super::planner::{Effects, Planner};
use crate::models::{Standing, standing_of};
use crate::secrets::{HolderKind, holder_at, holders, with_each_spot};

const MAX_SECRET_BYTES: usize = 64 << 10;

impl Planner {
    pub(super) async fn replace_secret(
        &self,
        draft: &mut Draft,
        address: &str,
        name: Option<&str>,
        value: &str,
        in_shared_files: bool,
    ) -> Result<Effects> {
        let holders = holders(&mut draft.catalog, &self.own.profiles).await?;
        let named = holder_at(&draft.catalog, &holders, address)?;
        let old = named.secret_named(name)?;
        let new = cleaned(value, &old)?;
        let label = named.places_of(&old).into_iter().next().map(|it| it.name).unwrap_or_default();
        let address = named.address();
        let mut effects = Effects::only(text!(
            "Replace {label} of {address} wherever it is used",
            "在所有使用之处替换 {address} 的 {label}"
        ));
        if new == old.value {
            return Ok(effects);
        }
        for holder in &holders {
            let places = holder.places_of(&old);
            let Some(place) = places.first() else { continue };
            for secret in [&old.value, &new] {
                mask::remember_under(&place.name, secret);
            }
            let address = &place.address;
            if !place.writable {
                draft.note_omission(text!(
                    "{address} keeps the old secret, since its file is not yours to change.",
                    "{address} 仍使用旧密钥，因为它的文件不归你修改。"
                ));
                continue;
            }
            if place.shared && !in_shared_files {
                draft.note_omission(text!(
                    "{address} keeps the old secret, since its file is shared with the project. \
                     Refer to a variable there, or include shared files (--shared).",
                    "{address} 仍使用旧密钥，因为它的文件是项目的共享文件。请在那里改为引用变量，或选择包含共享文件（--shared）。"
                ));
                continue;
            }
            match &holder.kind {
                HolderKind::Server(entry) => {
                    let entry = draft.catalog.entry(&entry.id())?;
                    effects.trusted_entries.extend(self.still_trusted(&entry, &entry.name).await?);
                    draft.replace_secret(&entry, &old, &new)?;
                }
                HolderKind::Profile(before) => {
                    let name = before.profile.name.clone();
                    let after =
                        with_each_spot(before, |spot| spot.with_secret_replaced(&old, &name, &new));
                    let (before, after) = (Some(before.clone()), Some(after.into()));
                    effects.own.push(OwnChange::Profile { name, before, after });
                }
                HolderKind::Gateway(client) => {
                    self.replace_in_gateway(draft, client, &old, &new).await?;
                }
            }
        }
        Ok(effects)
    }

    /// A client that is on a profile is switched to it again, so that it stays on it.
    async fn replace_in_gateway(
        &self,
        draft: &mut Draft,
        client: &'static Client,
        old: &Secret,
        new: &str,
    ) -> Result<()> {
        let profiles = &self.own.profiles;
        let standing = standing_of(&mut draft.catalog, client, &profiles.all().await?)?;
        if let Standing::Current { profile: name } = standing
            && draft.catalog.applied_profile(client)?.is_some()
        {
            let (stored, keyed) = (profiles.get(&name).await?, profiles.with_key(&name).await?);
            let after = with_each_spot(&keyed, |spot| spot.with_secret_replaced(old, &name, new));
            if after.profile == keyed.profile {
                let key_fingerprint = after.key.as_deref().map(fingerprint);
                let mark = client.mark_of(&stored.profile, key_fingerprint.as_deref())?;
                return draft.use_profile(client, &after.profile, after.key, mark);
            }
        }
        draft.replace_gateway_secret(client, old, new)?;
        let spots = draft.catalog.gateway_spots(client);
        if spots.iter().any(|spot| !spot.uses_of(old, client.id).is_empty()) {
            let label = client.label;
            draft.note_omission(text!(
                "The gateway of {label} keeps the old key, which is not in its settings. Change it \
                 where it is set.",
                "{label} 的网关仍使用旧密钥，因为它不在其设置中。请在设置它的地方修改。"
            ));
        }
        Ok(())
    }
}

/// Without the blanks that come with a paste. The mask then knows it.
fn cleaned(typed: &str, old: &Secret) -> Result<String> {
    let value = typed.trim();
    let message = if value.is_empty() || value.contains(mask::MASK) {
        text!("The new secret is missing.", "缺少新密钥。")
    } else if value.len() > MAX_SECRET_BYTES {
        let limit = MAX_SECRET_BYTES >> 10;
        text!("A secret may have at most {limit} KiB.", "密钥最多 {limit} KiB。")
    } else if value.contains(char::is_control) && !old.value.contains('\n') {
        text!(
            "The new secret has several lines or a control character, and the old one has not.",
            "新密钥含有多行或控制字符，而旧密钥没有。"
        )
    } else {
        mask::remember(value);
        return Ok(value.to_owned());
    };
    Err(Problem::new(Code::BadInput, message))
}
