//! How a client's files stand to the profiles.

use mcplumb_clients::{AppliedProfile, Catalog, Client, InUse, Pair, Switch, fingerprint};
use mcplumb_findings::Result;
use mcplumb_models::Endpoint;
use serde::Serialize;
use ts_rs::TS;

use crate::store::StoredProfile;
use crate::vault::is_sealed;

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(tag = "state", rename_all = "kebab-case")]
pub enum Standing {
    OwnLogin,
    /// The files hold the profile as it is now.
    Current {
        profile: String,
    },
    /// The profile has been edited since it was applied.
    OutOfDate {
        profile: String,
    },
    /// The files have been edited since the profile was applied.
    ChangedOutside {
        profile: String,
    },
    /// The files still hold a profile that has been removed.
    Removed {
        profile: String,
    },
    /// A gateway that no profile holds.
    ByHand,
    Unreadable,
}

impl Standing {
    /// The profile that the files hold, or an earlier version of which they do.
    pub fn profile(&self) -> Option<&str> {
        match self {
            Self::Current { profile } | Self::OutOfDate { profile } => Some(profile),
            _ => None,
        }
    }
}

/// Keys are compared by their fingerprints, so looking never opens the keychain.
pub fn of(catalog: &mut Catalog, client: &Client, profiles: &[StoredProfile]) -> Result<Standing> {
    let switch = client.switch()?;
    let gateways = catalog.in_use(switch)?;
    if gateways.is_empty() {
        return Ok(Standing::OwnLogin);
    }
    let mut fitting: Vec<&StoredProfile> = profiles.iter().collect();
    fitting.retain(|stored| gateways.iter().all(|used| holds(stored, switch, &used.endpoint)));
    let Some(AppliedProfile { mark, is_intact }) = catalog.applied_profile(client)? else {
        return Ok(by_values(catalog, client, &gateways[0], &fitting));
    };
    let applied = profiles.iter().find(|stored| stored.profile.id == mark.id);
    let Some(StoredProfile { profile, key_fingerprint, .. }) = applied else {
        return Ok(match by_values(catalog, client, &gateways[0], &fitting) {
            current @ Standing::Current { .. } => current,
            _ if is_intact => Standing::Removed { profile: mark.name },
            _ => Standing::ByHand,
        });
    };
    let name = profile.name.clone();
    if is_intact {
        let is_same =
            client.mark_of(profile, key_fingerprint.as_deref())?.revision == mark.revision;
        return Ok(if is_same {
            Standing::Current { profile: name }
        } else {
            Standing::OutOfDate { profile: name }
        });
    }
    fitting.retain(|stored| stored.profile.id != mark.id);
    Ok(match by_values(catalog, client, &gateways[0], &fitting) {
        current @ Standing::Current { .. } => current,
        _ => Standing::ChangedOutside { profile: name },
    })
}

/// For settings that no switch is known to have written. Of the profiles that have their address,
/// key and model, it is the one with the most extras, all of which the files have too.
fn by_values(
    catalog: &mut Catalog,
    client: &Client,
    gateway: &InUse,
    fitting: &[&StoredProfile],
) -> Standing {
    let Some(switch) = &client.models else { return Standing::ByHand };
    let mut whole = Vec::new();
    for StoredProfile { profile, .. } in fitting {
        let extras: Vec<_> = profile.extras.iter().filter(|it| it.client == client.id).collect();
        let has_all = extras.iter().all(|extra| {
            let has_name = gateway.extras.iter().any(|own| own.name == extra.name);
            (is_sealed(&extra.value) && has_name)
                || catalog.has_extra(switch, gateway, &Pair::new(&extra.name, &extra.value))
        });
        if has_all {
            whole.push((extras.len(), &profile.name));
        }
    }
    match (whole.into_iter().rev().max_by_key(|(extras, _)| *extras), fitting.first()) {
        (Some((_, name)), _) => Standing::Current { profile: name.clone() },
        (None, Some(stored)) => Standing::OutOfDate { profile: stored.profile.name.clone() },
        (None, None) => Standing::ByHand,
    }
}

/// Whether it has this address, key and model.
pub fn holds(stored: &StoredProfile, switch: &Switch, used: &Endpoint) -> bool {
    let own = switch.endpoint(&stored.profile, None);
    (own.api, &own.base, own.key_header, &own.model)
        == (used.api, &used.base, used.key_header, &used.model)
        && stored.key_fingerprint == used.key.as_deref().map(fingerprint)
}
