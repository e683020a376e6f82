//! Tests of profiles and of clients' files, each with the request that the client would send.

use futures_util::{StreamExt, stream};
use mcplumb_clients::Client;
use mcplumb_findings::{Code, Problem, Result, text};
use mcplumb_models::{Endpoint, Profile, Report};
use serde::Serialize;
use ts_rs::TS;

use super::{ClientModel, Models};
use crate::model_tests::{self, Tested};
use crate::profiles::KeyedProfile;

const AT_ONCE: usize = 8;

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ProfileTest {
    pub profile: String,
    pub client: &'static str,
    pub label: &'static str,
    pub first_token_ms: Option<u64>,
    /// Why it failed, or could not be tested as that client.
    pub problem: Option<Problem>,
}

impl Models {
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

    /// The quickest comes first. Without a `client`, each profile gets the one that suits it best.
    pub async fn test_all(&self, client: Option<String>) -> Result<Vec<ProfileTest>> {
        let chosen = client.as_deref().map(mcplumb_clients::client).transpose()?;
        chosen.map(Client::switch).transpose()?;
        let overview = self.overview().await?;
        let mut tests = Vec::new();
        for row in overview.profiles {
            let client = match chosen {
                Some(client) => client,
                None => best_client(&row.profile, &overview.clients)?,
            };
            tests.push(self.test_one(row.profile.name, client));
        }
        let mut results: Vec<ProfileTest> = stream::iter(tests).buffered(AT_ONCE).collect().await;
        results.sort_by_key(|test| (test.problem.is_some(), test.first_token_ms));
        Ok(results)
    }

    async fn test_one(&self, profile: String, client: &'static Client) -> ProfileTest {
        let (first_token_ms, problem) =
            match self.test(Some(profile.clone()), client.id.into()).await {
                Ok(report) => (report.first_token_ms, report.problem),
                Err(problem) => (None, Some(problem)),
            };
        ProfileTest { profile, client: client.id, label: client.label, first_token_ms, problem }
    }

    /// A profile's test as this client, while the profile would send the very same request.
    pub async fn latest_test(&self, profile: String, client: String) -> Result<Option<Tested>> {
        let client = mcplumb_clients::client(&client)?;
        let endpoint = self.endpoint_of(&profile, client).await?;
        Ok(model_tests::stored(&self.verdicts, client, &endpoint))
    }

    /// Puts into the profile what its latest test as this client saw to work.
    pub async fn adopt(&self, profile: String, client: String) -> Result<()> {
        let Some(Tested { report, .. }) = self.latest_test(profile.clone(), client).await? else {
            return Ok(());
        };
        let mut keyed = self.profiles.with_key(&profile).await?;
        keyed.profile.adopt(&report);
        self.profiles.put(keyed, Some(&profile)).await?;
        Ok(())
    }

    async fn endpoint_of(&self, profile: &str, client: &'static Client) -> Result<Endpoint> {
        let KeyedProfile { profile, key } = self.profiles.with_key(profile).await?;
        self.files.catalog().await.endpoint_with(client, &profile, key)
    }
}

/// One that can use the profile, and of those one that does, or is installed and speaks its API.
fn best_client(profile: &Profile, cards: &[ClientModel]) -> Result<&'static Client> {
    let mut ranked = Vec::new();
    for card in cards.iter().rev() {
        let client = mcplumb_clients::client(card.client)?;
        let rank = [
            client.check_can_use(profile).is_ok(),
            card.standing.profile() == Some(&profile.name),
            profile
                .preferred_api
                .is_none_or(|api| client.models.iter().any(|it| it.apis.contains(&api))),
            card.installed,
            card.verified,
        ];
        ranked.push((rank, client));
    }
    let (_, best) =
        ranked.into_iter().max_by_key(|(rank, _)| *rank).expect("some client is switched");
    Ok(best)
}

fn own_login(client: &Client) -> Problem {
    let label = client.label;
    let message = text!(
        "{label} is on its own login, which is never used for a test.",
        "{label} 正在使用自己的登录，测试不会使用它。"
    );
    Problem::new(Code::OwnLogin, message)
}
