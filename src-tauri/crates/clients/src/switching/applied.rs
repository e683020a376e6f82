//! Which profile a switch has put into a client's files, and whether it is still there.

use mcplumb_findings::Result;
use mcplumb_models::Profile;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::apply::{extras_of, state_location};
use super::{InUse, Switch};
use crate::document::{Document, path};
use crate::location::Location;
use crate::{Catalog, Client, fingerprint};

/// A profile as it was when it was applied.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ProfileMark {
    pub id: String,
    pub name: String,
    /// Changes with all that the profile would write for this client.
    pub revision: String,
}

/// It holds no secret: the last three are fingerprints, or what they are taken of.
#[derive(Serialize, Deserialize)]
pub(super) struct Applied {
    pub profile: ProfileMark,
    /// Each address with its key.
    gateways: Vec<String>,
    pub extras: Vec<Location>,
    settings: String,
}

pub struct AppliedProfile {
    pub mark: ProfileMark,
    /// The client's model settings are as the switch left them.
    pub is_intact: bool,
}

impl Client {
    /// `stored` may have its secret extras sealed, as long as it always has.
    pub fn mark_of(&self, stored: &Profile, key_fingerprint: Option<&str>) -> Result<ProfileMark> {
        let endpoint = self.switch()?.endpoint(stored, None);
        let written = json!([
            [json!(endpoint.api), json!(endpoint.base), json!(endpoint.key_header)],
            endpoint.model,
            key_fingerprint,
            extras_of(stored, self),
        ]);
        let revision = fingerprint(written.to_string());
        Ok(ProfileMark { id: stored.id.clone(), name: stored.name.clone(), revision })
    }
}

impl Applied {
    pub fn has_written(&self, gateway: &InUse) -> bool {
        self.gateways.contains(&address_and_key(gateway))
    }
}

fn address_and_key(InUse { endpoint, .. }: &InUse) -> String {
    fingerprint(json!([endpoint.base, endpoint.key]).to_string())
}

impl Catalog {
    /// None where no switch is remembered, or the client is back on its own login.
    pub fn applied_profile(&mut self, client: &Client) -> Result<Option<AppliedProfile>> {
        let switch = client.switch()?;
        if self.in_use(switch)?.is_empty() {
            return Ok(None);
        }
        let stored = self.value_at(&state_location(self, client).child("applied"));
        // A damaged file is reported by the next switch, which needs it.
        let Ok(applied) = serde_json::from_value::<Applied>(stored) else { return Ok(None) };
        let is_intact = self.fingerprint_of_settings(switch, &applied.extras) == applied.settings;
        Ok(Some(AppliedProfile { mark: applied.profile, is_intact }))
    }

    /// Whether the files have this extra of a profile's.
    pub fn has_extra(&mut self, switch: &Switch, gateway: &InUse, extra: &crate::Pair) -> bool {
        let setting = (switch.extra)(&self.host, gateway.endpoint.api, extra);
        gateway.extras.contains(extra) || setting.value == Some(self.value_at(&setting.location))
    }

    /// For the files as a switch to this profile has just left them.
    pub(super) fn just_applied(
        &mut self,
        switch: &Switch,
        profile: ProfileMark,
        extras: Vec<Location>,
    ) -> Applied {
        let gateways = (switch.read)(&mut self.search()).iter().map(address_and_key).collect();
        Applied {
            profile,
            gateways,
            settings: self.fingerprint_of_settings(switch, &extras),
            extras,
        }
    }

    fn fingerprint_of_settings(&mut self, switch: &Switch, extras: &[Location]) -> String {
        let mut values: Vec<Value> = extras.iter().map(|extra| self.value_at(extra)).collect();
        for gateway in (switch.read)(&mut self.search()) {
            let InUse { endpoint, extras, .. } = &gateway;
            let form = json!([endpoint.api, endpoint.key_header]);
            values.push(json!([address_and_key(&gateway), form, endpoint.model, extras]));
        }
        fingerprint(Value::from(values).to_string())
    }

    fn value_at(&mut self, location: &Location) -> Value {
        self.files.preload(&location.file, location.format);
        self.files.value(&location.file, &location.path).unwrap_or_default()
    }
}

/// A line for each client in our own file. The rest of that holds keys, and is no news.
pub(crate) fn profiles_in(switches: &Document) -> String {
    let mut lines = String::new();
    for client in switches.keys(&path(["clients"])).unwrap_or_default() {
        let stored = switches.get(&path(["clients", &client, "applied"])).unwrap_or_default();
        if let Ok(Applied { profile, settings, .. }) = serde_json::from_value(stored) {
            let version = fingerprint(format!("{} {} {settings}", profile.id, profile.revision));
            lines += &format!("{client}: {} ({})\n", profile.name, &version[..6]);
        }
    }
    lines
}
