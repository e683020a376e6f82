//! Which gateway each client uses, switching it, and testing it.

mod standing;
mod switching;

use std::sync::Arc;

use mcplumb_clients::{CLIENTS, Catalog, Client, InUse, Switch};
use mcplumb_findings::{Code, Problem, Result, Text, mask, text};
use mcplumb_models::{Api, Endpoint, Profile, Report};
use serde::Serialize;
use ts_rs::TS;

pub use self::standing::Standing;
use crate::client_files::ClientFiles;
use crate::health::VerdictStore;
use crate::model_tests::{self, Tested};
use crate::profiles::{KeyedProfile, ProfileRow, Profiles};
use crate::store::StoredProfile;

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
    pub overrides: Vec<Text>,
    pub problems: Vec<Problem>,
    /// The name of a setting that profiles often have for it.
    pub example_extra: Option<&'static str>,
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
            clients.push(ClientModel {
                tested,
                ..client_model(&mut catalog, client, switch, &profiles)
            });
        }
        Ok(ModelsOverview {
            clients,
            profiles: profiles.into_iter().map(ProfileRow::from).collect(),
            presets: mcplumb_models::presets(),
        })
    }

    /// Sends one tiny request as the client would: with a profile or, without one, with what its
    /// files say now. Of a client whose programs use different gateways, each is tested.
    pub async fn test(&self, profile: Option<String>, client: String) -> Result<Report> {
        let client = mcplumb_clients::client(&client)?;
        let switch = client.switch()?;
        if let Some(name) = profile {
            let endpoint = self.endpoint_of(&name, client).await?;
            return Ok(model_tests::test(&self.verdicts, client, &endpoint).await);
        }
        let mut catalog = self.files.catalog().await;
        let mut in_use = catalog.as_called(client)?;
        in_use.dedup_by(|second, first| second.endpoint == first.endpoint);
        let mut reports = Vec::new();
        for gateway in &in_use {
            let mut report = model_tests::test(&self.verdicts, client, &gateway.endpoint).await;
            report.problem = report.problem.map(|problem| catalog.with_remarks(switch, problem));
            reports.push(model_tests::naming_part(report, gateway, &in_use));
        }
        // A failure comes first.
        reports.sort_by_key(|report| report.problem.is_none());
        reports.into_iter().next().ok_or_else(|| own_login(client))
    }

    /// A profile's test as this client, while the profile would send the very same request.
    pub async fn latest_test(&self, profile: String, client: String) -> Result<Option<Tested>> {
        let client = mcplumb_clients::client(&client)?;
        let endpoint = self.endpoint_of(&profile, client).await?;
        Ok(model_tests::stored(&self.verdicts, client, &endpoint))
    }

    async fn endpoint_of(&self, profile: &str, client: &'static Client) -> Result<Endpoint> {
        let KeyedProfile { profile, key } = self.profiles.with_key(profile).await?;
        self.files.catalog().await.endpoint_with(client, &profile, key)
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
    ClientModel {
        client: client.id,
        label: client.label,
        installed: catalog.is_installed(client),
        verified: switch.verified,
        example_extra: switch.example_extra,
        standing,
        tested: None,
        overrides: catalog.overrides(switch),
        problems,
        uses,
    }
}

fn own_login(client: &Client) -> Problem {
    let label = client.label;
    let message = text!(
        "{label} is on its own login, which is never used for a test.",
        "{label} 正在使用自己的登录，测试不会使用它。"
    );
    Problem::new(Code::OwnLogin, message)
}
