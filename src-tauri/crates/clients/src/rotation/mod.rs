//! Finding a secret wherever a client's files use it, and putting another in its place.

mod secret;
pub(crate) mod spelling;
mod spot;

use std::path::PathBuf;

use mcplumb_findings::Result;
use serde_json::Value;

pub use secret::Secret;
pub use spot::{FoundSecret, Spot, SpotKind};

use crate::shared_file::known_secrets::strings_in;
use crate::{Catalog, Client, Draft, Entry, Pair};

impl Entry {
    /// Without what it has from an entry that it extends, and a login that its client renews.
    pub fn spots(&self) -> Vec<Spot> {
        let mut spots: Vec<Spot> = self.server.spots().into_iter().map(|(_, spot)| spot).collect();
        for variable in self.wrapper.iter().flat_map(|wrapper| &wrapper.bridge_env) {
            spots.push(variable_spot(variable));
        }
        for key in self.keys_without_login() {
            for Pair { name, value } in strings_in(key, &self.value[key]) {
                if !(self.source.client.login.is_renewed)(&name) {
                    spots.push(Spot::setting(SpotKind::Setting, &name, &value));
                }
            }
        }
        spots.retain(|spot| !self.inherits(&spot.text));
        spots
    }

    pub(crate) fn keys_without_login(&self) -> impl Iterator<Item = &String> {
        self.other_keys.iter().filter(|key| !(self.source.client.login.is_renewed)(key))
    }
}

impl Catalog {
    /// The clients' files that have it anywhere in their text, even in a comment.
    pub fn files_holding(&self, secret: &Secret) -> Vec<PathBuf> {
        let holds_it = |file: &&PathBuf| {
            self.files.document(file).is_some_and(|document| {
                !Spot::unexamined(document.text()).uses_of(secret, "").is_empty()
            })
        };
        let all = self
            .files
            .paths()
            .filter(|file| !file.starts_with(&self.data_dir) && self.files.is_loaded(file));
        let mut files: Vec<PathBuf> =
            all.filter(holds_it).map(|it| self.files.target(it).into()).collect();
        files.sort();
        files.dedup();
        files
    }

    /// The keys and the extra settings of the gateways in its files.
    pub fn gateway_spots(&mut self, client: &Client) -> Vec<Spot> {
        let mut spots = Vec::new();
        let gateways = client.switch().and_then(|switch| self.in_use(switch));
        for gateway in gateways.unwrap_or_default() {
            if let Some(key) = gateway.endpoint.key.filter(|_| gateway.key_reference.is_none()) {
                spots.push(Spot::whole(SpotKind::Key, "key", &key));
            }
            for Pair { name, value } in &gateway.extras {
                spots.push(Spot::setting(SpotKind::Setting, name, value));
            }
        }
        spots
    }
}

impl Draft {
    /// Also in a shared file, where the old one stood in the clear.
    pub fn replace_secret(&mut self, entry: &Entry, old: &Secret, new: &str) -> Result<()> {
        let replace = |spot: &Spot| {
            if entry.inherits(&spot.text) {
                spot.text.clone()
            } else {
                spot.with_secret_replaced(old, &entry.name, new)
            }
        };
        let server = entry.server.with_each_spot(replace);
        let mut rotated = entry.clone();
        for variable in rotated.wrapper.iter_mut().flat_map(|wrapper| &mut wrapper.bridge_env) {
            variable.value = replace(&variable_spot(variable));
        }
        self.restored_secrets.extend(server.secrets());
        self.restored_secrets.push(new.to_owned());
        if server != entry.server || rotated.wrapper != entry.wrapper {
            self.update(&rotated, &entry.name, &server)?;
        }
        for key in entry.keys_without_login() {
            let value = with_each_setting(key, &entry.value[key], &mut |spot| replace(spot));
            if value != entry.value[key] {
                self.note_reload(&entry.source);
                self.set(&entry.location.child(key), &value)?;
            }
        }
        spelling::check_stays_whole(new, &self.catalog.entry(&entry.id())?, &self.catalog.host)
    }

    /// In the settings that a switch of that client would write or clear.
    pub fn replace_gateway_secret(
        &mut self,
        client: &Client,
        old: &Secret,
        new: &str,
    ) -> Result<()> {
        let switch = client.switch()?;
        let mut settings = (switch.own_login)(&mut self.catalog.search());
        for gateway in self.catalog.in_use(switch)? {
            settings.extend((switch.write)(&mut self.catalog.search(), &gateway)?);
        }
        for setting in settings {
            // A gateway that was set by hand is in another table of the same file.
            let file = setting.location.at(Vec::new());
            let Some(Value::Object(members)) = self.get(&file)? else { continue };
            for (key, before) in members.iter().filter(|(key, _)| *key != client.table) {
                let after = with_each_setting(key, before, &mut |spot| {
                    if spot.text == old.value {
                        new.to_owned()
                    } else {
                        spot.with_secret_replaced(old, client.id, new)
                    }
                });
                if after != *before {
                    self.set(&file.child(key), &after)?;
                    self.note((switch.restart)());
                }
            }
        }
        Ok(())
    }
}

fn variable_spot(Pair { name, value }: &Pair) -> Spot {
    Spot::setting(SpotKind::Variable, name, value)
}

/// Replaces each string in a value that stands under `name`.
pub(crate) fn with_each_setting(
    name: &str,
    value: &Value,
    new_text: &mut dyn FnMut(&Spot) -> String,
) -> Value {
    match value {
        Value::String(text) => new_text(&Spot::setting(SpotKind::Setting, name, text)).into(),
        Value::Array(items) => {
            items.iter().map(|it| with_each_setting(name, it, new_text)).collect()
        }
        Value::Object(members) => members
            .iter()
            .map(|(key, member)| (key.clone(), with_each_setting(key, member, new_text)))
            .collect(),
        other => other.clone(),
    }
}
