//! Gateways that were read from elsewhere, as profiles.

use mcplumb_clients::{FoundGateway, fingerprint, gateway_in_snippet};
use mcplumb_findings::{Result, Text};
use mcplumb_models::{Api, Profile};
use serde::Serialize;
use ts_rs::TS;

use super::{KeyedProfile, Profiles, free_profile_name};
use crate::store::StoredProfile;

/// For a form. It is not saved.
#[derive(Serialize, TS)]
pub struct PastedProfile {
    pub profile: Profile,
    pub key: Option<String>,
    pub notes: Vec<Text>,
}

/// With the name of the profile that holds it.
pub(crate) enum Kept {
    Now(String),
    Already(String),
}

impl Profiles {
    pub async fn read_pasted(&self, text: String) -> Result<PastedProfile> {
        let FoundGateway { mut profile, key, notes } = gateway_in_snippet(&text)?;
        profile.name = free_profile_name(&profile.name, &self.all().await?);
        Ok(PastedProfile { profile, key, notes })
    }

    /// Saves it under a free name, unless a profile holds just the same.
    pub(crate) async fn keep(&self, found: FoundGateway) -> Result<Kept> {
        let known = self.all().await?;
        for stored in known.iter().filter(|stored| has_endpoint_of(stored, &found)) {
            let extras = self.open(stored.clone()).await?.profile.extras;
            let wanted = &found.profile.extras;
            if extras.len() == wanted.len() && wanted.iter().all(|extra| extras.contains(extra)) {
                return Ok(Kept::Already(stored.profile.name.clone()));
            }
        }
        let name = free_profile_name(&found.profile.name, &known);
        let profile = Profile { name: name.clone(), ..found.profile };
        self.put(KeyedProfile { profile, key: found.key }, None).await?;
        Ok(Kept::Now(name))
    }
}

fn has_endpoint_of(stored: &StoredProfile, found: &FoundGateway) -> bool {
    let api = found.profile.preferred_api.unwrap_or(Api::Chat);
    stored.profile.endpoint(api, None) == found.profile.endpoint(api, None)
        && stored.profile.preferred_api == found.profile.preferred_api
        && stored.key_fingerprint == found.key.as_deref().map(fingerprint)
}
