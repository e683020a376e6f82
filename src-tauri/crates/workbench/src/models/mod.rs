//! Which gateway each client uses, switching it, and testing it.

mod standing;
mod switching;
mod testing;

use std::path::PathBuf;
use std::sync::Arc;

use mcplumb_clients::{CLIENTS, Catalog, Client, InUse, Switch};
use mcplumb_findings::{Code, Problem, Result, Text, mask, text};
use mcplumb_models::{Api, Profile};
use serde::Serialize;
use ts_rs::TS;

pub use self::standing::Standing;
pub(crate) use self::standing::of as standing_of;
pub use self::testing::ProfileTest;
use crate::client_files::ClientFiles;
use crate::health::VerdictStore;
use crate::model_tests::{self, Tested};
use crate::profiles::{Kept, KeyedProfile, ProfileRow, Profiles};
use crate::store::StoredProfile;
use crate::trace::TraceFindings;

#[derive(Serialize, TS)]
pub struct ModelsOverview {
    pub clients: Vec<ClientModel>,
    pub profiles: Vec<ProfileRow>,
    pub presets: Vec<Profile>,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ClientModel {
    pub client: &'static str,
    pub label: &'static str,
    pub installed: bool,
    pub verified: bool,
    pub standing: Standing,
    /// Empty when it is on its own login.
    pub uses: Vec<Gateway>,
    /// None until its gateways have been tested as they are set now.
    pub tested: Option<Tested>,
    /// Of its latest traced run with these settings.
    pub trace_failure: Option<Problem>,
    pub overrides: Vec<Text>,
    pub problems: Vec<Problem>,
    pub placeholder_key: Option<Problem>,
    pub misplaced: Vec<Misplaced>,
    /// The name of a setting that profiles often have for it.
    pub example_extra: Option<&'static str>,
}

impl ClientModel {
    pub fn all_problems(&self) -> impl Iterator<Item = &Problem> {
        let misplaced = self.misplaced.iter().map(|misplaced| &misplaced.problem);
        self.problems
            .iter()
            .chain(&self.trace_failure)
            .chain(&self.placeholder_key)
            .chain(misplaced)
    }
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

/// A gateway in a file from which the client takes none.
#[derive(Serialize, TS)]
pub struct Misplaced {
    pub file: PathBuf,
    pub problem: Problem,
}

pub struct Models {
    files: Arc<ClientFiles>,
    profiles: Arc<Profiles>,
    verdicts: Arc<VerdictStore>,
}

impl Models {
    pub(crate) fn new(
        files: &Arc<ClientFiles>,
        profiles: &Arc<Profiles>,
        verdicts: &Arc<VerdictStore>,
    ) -> Arc<Self> {
        Arc::new(Self {
            files: files.clone(),
            profiles: profiles.clone(),
            verdicts: verdicts.clone(),
        })
    }

    pub async fn overview(&self) -> Result<ModelsOverview> {
        let mut catalog = self.files.catalog().await;
        let profiles = self.profiles.all().await?;
        let mut clients = Vec::new();
        for (client, switch) in switchable_clients() {
            let tested = model_tests::latest(&self.verdicts, &mut catalog, client);
            let traced = TraceFindings::current(&self.verdicts, &mut catalog, client);
            clients.push(ClientModel {
                tested,
                trace_failure: traced.failure().cloned(),
                ..client_model(&mut catalog, client, switch, &profiles)
            });
        }
        Ok(ModelsOverview {
            clients,
            profiles: profiles.into_iter().map(ProfileRow::from).collect(),
            presets: mcplumb_models::presets(),
        })
    }

    /// Makes a profile of the gateway that does nothing in this file. Returns its name.
    pub async fn keep_misplaced(&self, client: String, file: PathBuf) -> Result<String> {
        let client = mcplumb_clients::client(&client)?;
        let misplaced = self.files.catalog().await.misplaced_gateways(client);
        let Some(found) = misplaced.into_iter().find(|found| found.file == file) else {
            let message = text!("That file no longer holds a gateway.", "该文件中已没有网关设置。");
            return Err(Problem::new(Code::BadInput, message));
        };
        let mut gateway = found.gateway;
        gateway.profile = gateway.profile.cleaned(&mut Vec::new())?;
        let (Kept::Now(name) | Kept::Already(name)) = self.profiles.keep(gateway).await?;
        Ok(name)
    }

    /// For the form. Without a `key`, that of the saved profile is used, but only at the origin
    /// that it was entered for.
    pub async fn list(
        &self,
        profile: Profile,
        key: Option<String>,
        saved_as: Option<String>,
    ) -> Result<Vec<String>> {
        let profile = Profile { name: "-".into(), ..profile }.cleaned(&mut Vec::new())?;
        let key =
            self.profiles.key_for(&profile, key, saved_as.as_deref(), &mut Vec::new()).await?;
        let preferred = profile.endpoint(profile.preferred_api.unwrap_or(Api::Chat), key.clone());
        let first_failure = match mcplumb_models::list_models(&preferred).await {
            Ok(models) => return Ok(models),
            Err(problem) => problem,
        };
        let anthropic = profile.endpoint(Api::Anthropic, key);
        mcplumb_models::list_models(&anthropic).await.map_err(|_| first_failure)
    }

    pub async fn list_for_profile(&self, name: &str) -> Result<Vec<String>> {
        let KeyedProfile { profile, key } = self.profiles.with_key(name).await?;
        self.list(profile, key, None).await
    }

    /// The ids of the clients that have an earlier version of this profile.
    pub async fn clients_behind(&self, profile: String) -> Result<Vec<&'static str>> {
        let behind = Standing::OutOfDate { profile };
        let clients = self.overview().await?.clients.into_iter();
        Ok(clients.filter(|it| it.standing == behind).map(|it| it.client).collect())
    }
}

pub(crate) fn switchable_clients() -> impl Iterator<Item = (&'static Client, &'static Switch)> {
    CLIENTS.iter().filter_map(|client| Some((*client, client.models.as_ref()?)))
}

fn client_model(
    catalog: &mut Catalog,
    client: &'static Client,
    switch: &Switch,
    profiles: &[StoredProfile],
) -> ClientModel {
    let mut problems = Vec::new();
    let standing = standing::of(catalog, client, profiles).unwrap_or_else(|problem| {
        problems.push(problem);
        Standing::Unreadable
    });
    let mut uses = Vec::new();
    for InUse { part, endpoint, .. } in catalog.in_use(switch).unwrap_or_default() {
        let holding = profiles.iter().find(|stored| standing::holds(stored, switch, &endpoint));
        let profile = standing.profile().or(holding.map(|stored| stored.profile.name.as_str()));
        uses.push(Gateway {
            part,
            profile: profile.map(str::to_owned),
            url: mask::text(&endpoint.url()),
            model: endpoint.model,
        });
    }
    // Two programs of one client that use the same gateway are shown as one.
    if let [first, second] = uses.as_slice()
        && (&first.profile, &first.url, &first.model)
            == (&second.profile, &second.url, &second.model)
    {
        uses = vec![Gateway { part: None, ..first.clone() }];
    }
    problems.extend(catalog.hazards(switch));
    let misplaced = catalog.misplaced_gateways(client).into_iter();
    ClientModel {
        misplaced: misplaced.map(|it| Misplaced { file: it.file, problem: it.problem }).collect(),
        placeholder_key: catalog.placeholder_key(client),
        client: client.id,
        label: client.label,
        installed: catalog.is_installed(client),
        verified: switch.verified,
        example_extra: switch.example_extra,
        standing,
        tested: None,
        trace_failure: None,
        overrides: catalog.overrides(switch),
        problems,
        uses,
    }
}
