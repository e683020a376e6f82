//! Replacing a secret wherever it is used.

use std::path::PathBuf;

use mcplumb_clients::{Client, Draft, Secret, fingerprint};
use mcplumb_findings::{Code, Problem, Result, mask, text};
use mcplumb_models::Profile;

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
        let (label, old) = named.secret_named(name, &holders)?;
        let new = cleaned(value, &old)?;
        let address = named.address();
        let mut effects = Effects::only(text!(
            "Replace {label} of {address} wherever it is used",
            "在所有使用之处替换 {address} 的 {label}"
        ));
        if new == old.value {
            return Ok(effects);
        }
        let mut left_files = Vec::new();
        for holder in &holders {
            let places = holder.places_of(&old);
            let Some(place) = places.first() else { continue };
            for secret in [&old.value, &new] {
                mask::remember_under(&place.name, secret);
            }
            let address = &place.address;
            if !place.is_replaced(in_shared_files) {
                left_files.extend(place.file.clone());
            }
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
                     Refer to a variable there, or include shared files.",
                    "{address} 仍使用旧密钥，因为它的文件是项目的共享文件。请在那里改为引用变量，或选择包含共享文件。"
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
                    let before = self.own.profiles.for_change(&name).await?;
                    let after = Some(self.own.profiles.sealed_for_change(after).await?);
                    effects.own.push(OwnChange::Profile { name, before, after });
                }
                HolderKind::Gateway(client) => {
                    self.replace_in_gateway(draft, client, &effects.own, &old, &new).await?;
                }
            }
        }
        note_what_is_left(draft, &old, &left_files);
        Ok(effects)
    }

    /// A client that is on a profile is switched to it again, so that it stays on it.
    async fn replace_in_gateway(
        &self,
        draft: &mut Draft,
        client: &'static Client,
        own: &[OwnChange],
        old: &Secret,
        new: &str,
    ) -> Result<()> {
        let profiles = &self.own.profiles;
        let standing = standing_of(&mut draft.catalog, client, &profiles.all().await?)?;
        for change in own {
            if let OwnChange::Profile { name, after: Some(after), .. } = change
                && standing == (Standing::Current { profile: name.clone() })
                && draft.catalog.applied_profile(client)?.is_some()
            {
                let keyed = profiles.with_key(name).await?;
                let sealed = Profile { id: keyed.profile.id.clone(), ..after.profile.clone() };
                let mark =
                    client.mark_of(&sealed, after.key.as_deref().map(fingerprint).as_deref())?;
                let clear =
                    with_each_spot(&keyed, |spot| spot.with_secret_replaced(old, name, new));
                return draft.use_profile(client, &clear.profile, clear.key, mark);
            }
        }
        draft.replace_gateway_secret(client, old, new)
    }
}

/// `named` are the files of the places that are known to keep it.
fn note_what_is_left(draft: &mut Draft, old: &Secret, named: &[PathBuf]) {
    for note in draft.catalog.notes_on_unreadable_files() {
        draft.note_omission(note);
    }
    for file in draft.catalog.files_holding(old).iter().filter(|file| !named.contains(file)) {
        let file = file.display();
        draft.note_omission(text!(
            "{file} still holds the old secret, outside its servers. Change it there by hand.",
            "{file} 在服务器条目之外仍含有旧密钥。请在那里手动修改。"
        ));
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
