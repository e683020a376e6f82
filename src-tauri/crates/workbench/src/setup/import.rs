//! What a setup file adds to this machine. Nothing that is there is replaced.

use mcplumb_clients::setup::{Answers, Arrival, Arrivals, filled_in, stand_ins_in, with_home};
use mcplumb_clients::{Catalog, Draft};
use mcplumb_findings::{Code, Problem, Result, Text, mask, text};
use mcplumb_models::clean_key;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::file::SetupFile;
use crate::changes::{OwnChange, OwnThings};
use crate::profiles::KeyedProfile;
use crate::secrets::{spots_of, with_each_spot};
use crate::sets::check_set_name;

#[derive(Clone, Serialize, Deserialize, TS)]
pub struct SetupRequest {
    pub text: String,
    /// Without any, each server goes to the clients that the file names for it.
    pub sources: Vec<String>,
    /// By the id of their secret.
    pub answers: Answers,
}

#[derive(Serialize, TS)]
pub struct SetupReading {
    pub servers: Vec<IncomingServer>,
    pub profiles: Vec<IncomingProfile>,
    pub sets: Vec<String>,
    pub secrets: Vec<NeededSecret>,
    /// What cannot be added, and why.
    pub omissions: Vec<Text>,
    /// What is there already, and differs.
    pub kept: Vec<Text>,
}

#[derive(Serialize, TS)]
pub struct IncomingServer {
    pub name: String,
    /// Their labels.
    pub clients: Vec<&'static str>,
    /// The command line or the URL, and then a line for each other part of it.
    pub command: String,
}

#[derive(Serialize, TS)]
pub struct IncomingProfile {
    pub name: String,
    /// Its address, and then a line for each extra setting.
    pub settings: String,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct NeededSecret {
    pub id: String,
    /// The names of servers and profiles.
    pub used_by: Vec<String>,
}

struct NewProfile {
    /// Without its secrets.
    wanted: KeyedProfile,
    /// As an earlier import has left it, without them.
    waiting: Option<KeyedProfile>,
}

pub(crate) struct Incoming {
    arrivals: Vec<Arrival>,
    profiles: Vec<NewProfile>,
    sets: Vec<(String, Vec<String>)>,
    omissions: Vec<Text>,
    kept: Vec<Text>,
}

impl Incoming {
    pub async fn of(catalog: &Catalog, own: &OwnThings, request: &SetupRequest) -> Result<Self> {
        let file = SetupFile::parse(&request.text)?;
        let sources: Result<Vec<_>> =
            request.sources.iter().map(|id| catalog.source(id).cloned()).collect();
        let Arrivals { arrivals, omissions, kept } = catalog.arrivals(&file.servers, &sources?);
        let mut incoming =
            Self { arrivals, profiles: Vec::new(), sets: Vec::new(), omissions, kept };
        let sets = own.store.sets().await?;
        for (name, servers) in file.sets {
            check_set_name(&name)?;
            match sets.get(&name) {
                None => incoming.sets.push((name, servers)),
                Some(known) if *known == servers => {}
                Some(_) => incoming.kept.push(text!(
                    "The set {name} is there already with other servers, and stays as it is.",
                    "组合 {name} 已存在且内容不同，因此保持不变。"
                )),
            }
        }
        for profile in &file.profiles {
            let wanted =
                with_each_spot(&profile.keyed(), |spot| with_home(&spot.text, &catalog.host));
            let name = &wanted.profile.name;
            if incoming.profiles.iter().any(|new| new.wanted.profile.name == *name) {
                continue;
            }
            let Some(known) = own.profiles.whole(name).await? else {
                incoming.profiles.push(NewProfile { wanted, waiting: None });
                continue;
            };
            let is_elsewhere = known.profile.base_url != wanted.profile.base_url;
            if is_elsewhere || known.profile.model != wanted.profile.model {
                incoming.kept.push(text!(
                    "The profile {name} is there already with other settings, and keeps them.",
                    "配置 {name} 已存在且设置不同，这些设置保持不变。"
                ));
                continue;
            }
            let completed = with_lacking_secrets(known.clone(), &wanted);
            if completed != known {
                incoming.profiles.push(NewProfile { wanted: completed, waiting: Some(known) });
            }
        }
        Ok(incoming)
    }

    pub fn reading(&self) -> SetupReading {
        let mut servers: Vec<IncomingServer> = Vec::new();
        for arrival in &self.arrivals {
            let (name, command) = (arrival.name().to_owned(), arrival.what_runs());
            let label = arrival.to.client.label;
            match servers.iter_mut().find(|it| it.name == name && it.command == command) {
                Some(server) => server.clients.push(label),
                None => servers.push(IncomingServer { name, clients: vec![label], command }),
            }
        }
        SetupReading {
            servers,
            profiles: self.profiles.iter().map(NewProfile::shown).collect(),
            sets: self.sets.iter().map(|(name, _)| name.clone()).collect(),
            secrets: self.secrets(),
            omissions: self.omissions.clone(),
            kept: self.kept.clone(),
        }
    }

    fn secrets(&self) -> Vec<NeededSecret> {
        let of_servers = self.arrivals.iter().map(|it| (it.name(), it.secrets()));
        let of_profiles =
            self.profiles.iter().map(|it| (&*it.wanted.profile.name, secrets_of(&it.wanted)));
        let mut secrets: Vec<NeededSecret> = Vec::new();
        for (user, ids) in of_servers.chain(of_profiles) {
            for id in ids {
                match secrets.iter_mut().find(|secret| secret.id == id) {
                    Some(known) if known.used_by.iter().any(|name| name == user) => {}
                    Some(known) => known.used_by.push(user.to_owned()),
                    None => secrets.push(NeededSecret { id, used_by: vec![user.to_owned()] }),
                }
            }
        }
        secrets
    }

    /// The servers go into the draft, and the rest is returned.
    pub async fn add_to(
        self,
        draft: &mut Draft,
        things: &OwnThings,
        request: &SetupRequest,
    ) -> Result<Vec<OwnChange>> {
        let answers = cleaned(&request.answers, &request.text)?;
        for omission in self.omissions.into_iter().chain(self.kept) {
            draft.note_omission(omission);
        }
        for arrival in &self.arrivals {
            draft.take_arrival(arrival, &answers)?;
        }
        let mut own = Vec::new();
        for (name, servers) in self.sets {
            own.push(OwnChange::Set { name, before: None, after: Some(servers) });
        }
        for NewProfile { wanted, waiting } in self.profiles {
            let filled = with_each_spot(&wanted, |spot| filled_in(&spot.text, &answers));
            let (name, missing) = (filled.profile.name.clone(), secrets_of(&filled).join(", "));
            if !missing.is_empty() {
                draft.note_omission(text!(
                    "The profile {name} still needs: {missing}. Import the file again to fill that in.",
                    "配置 {name} 还缺少：{missing}。再次导入该文件即可补填。"
                ));
            }
            if !stand_ins_in(&filled.profile.base_url).is_empty() {
                continue;
            }
            let mut after = without_unfilled(filled);
            after.profile.clone().cleaned(&mut Vec::new())?;
            if let Some(key) = after.key.take() {
                after.key = clean_key(&key, &mut Vec::new())?;
            }
            if waiting.as_ref() != Some(&after) {
                let before = things.profiles.for_change(&name).await?;
                let after = Some(things.profiles.sealed_for_change(after).await?);
                own.push(OwnChange::Profile { name, before, after });
            }
        }
        Ok(own)
    }
}

impl NewProfile {
    fn shown(&self) -> IncomingProfile {
        let profile = &self.wanted.profile;
        let mut lines = vec![format!("{} {}", profile.base_url, profile.model)];
        // One that is there already has its secrets in it.
        let new = profile.extras.iter().filter(|_| self.waiting.is_none());
        lines.extend(new.map(|it| format!("{}: {}={}", it.client, it.name, it.value)));
        IncomingProfile { name: profile.name.clone(), settings: lines.join("\n") }
    }
}

fn secrets_of(profile: &KeyedProfile) -> Vec<String> {
    spots_of(profile).iter().flat_map(|spot| stand_ins_in(&spot.text)).collect()
}

/// With a stand-in for each secret of the file's profile that it does not have.
fn with_lacking_secrets(mut known: KeyedProfile, wanted: &KeyedProfile) -> KeyedProfile {
    known.key = known.key.or(wanted.key.clone());
    for extra in wanted.profile.extras.iter().filter(|it| !stand_ins_in(&it.value).is_empty()) {
        if known
            .profile
            .extras
            .iter()
            .all(|it| (&it.client, &it.name) != (&extra.client, &extra.name))
        {
            known.profile.extras.push(extra.clone());
        }
    }
    known
}

/// A stand-in must not be sent to a gateway as a key.
fn without_unfilled(mut keyed: KeyedProfile) -> KeyedProfile {
    keyed.key.take_if(|key| !stand_ins_in(key).is_empty());
    keyed.profile.extras.retain(|extra| stand_ins_in(&extra.value).is_empty());
    keyed
}

/// An empty one is no answer. The mask then knows the others.
fn cleaned(answers: &Answers, setup: &str) -> Result<Answers> {
    let (ids, mut cleaned) = (stand_ins_in(setup), Answers::new());
    for (id, answer) in answers {
        if !ids.contains(id) {
            let message = text!("The setup does not ask for {id}.", "设置文件没有要求提供 {id}。");
            return Err(Problem::new(Code::Usage, message));
        }
        if !answer.trim().is_empty() {
            mask::remember(answer.trim());
            cleaned.insert(id.clone(), answer.trim().to_owned());
        }
    }
    Ok(cleaned)
}
