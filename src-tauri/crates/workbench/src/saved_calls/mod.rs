//! Calls that are kept by name, with the server that they are for and what they should return.

mod expectation;
mod file;
mod format;
mod junit;
mod references;
mod running;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use mcplumb_clients::Server;
use mcplumb_findings::{Code, Problem, Result, ServerId, text};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use expectation::Expectation;
pub use junit::junit_report;
pub use running::{SavedRun, SavedRuns};

use crate::Surroundings;
use crate::client_files::ClientFiles;
use crate::destination::{Candidate, Destination};
use crate::events::{Events, Topic};
use crate::known_secrets::KnownSecrets;
use crate::playground::{Call, Playground};
use crate::store::{StoredCall, UserStore, from_json, to_json};
use crate::target::Target;
use crate::vault::Vault;

#[derive(Clone, Serialize, Deserialize, TS)]
pub struct SavedCall {
    pub name: String,
    #[serde(flatten)]
    pub call: Call,
    /// JSON text that the result, or `{"error": …}`, must contain. None asks only that the call
    /// does not fail.
    #[serde(default)]
    pub expected: Option<String>,
    /// The entry that it was saved for. It decides where the call goes; the target is only that
    /// entry's short name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub server: Option<ServerId>,
    /// The folder in which a typed-in command was started.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub folder: Option<PathBuf>,
}

#[derive(Serialize, TS)]
pub struct SavedRow {
    pub call: SavedCall,
    pub destination: Destination,
}

pub struct SavedCalls {
    surroundings: Arc<Surroundings>,
    store: Arc<UserStore>,
    vault: Arc<Vault>,
    files: Arc<ClientFiles>,
    secrets: Arc<KnownSecrets>,
    playground: Arc<Playground>,
    events: Arc<Events>,
}

impl SavedCalls {
    pub(crate) fn new(
        surroundings: &Arc<Surroundings>,
        store: &Arc<UserStore>,
        vault: &Arc<Vault>,
        files: &Arc<ClientFiles>,
        secrets: &Arc<KnownSecrets>,
        playground: &Arc<Playground>,
        events: &Arc<Events>,
    ) -> Arc<Self> {
        Arc::new(Self {
            surroundings: surroundings.clone(),
            store: store.clone(),
            vault: vault.clone(),
            files: files.clone(),
            secrets: secrets.clone(),
            playground: playground.clone(),
            events: events.clone(),
        })
    }

    pub async fn list(&self) -> Result<Vec<SavedRow>> {
        let mut rows = Vec::new();
        for call in self.stored_calls(&[]).await? {
            rows.push(SavedRow { destination: self.destination_of(&call).await, call });
        }
        Ok(rows)
    }

    /// Ties the call to the server that its target means here and now. Replaces a call of the same
    /// name.
    pub async fn save(&self, name: String, call: Call, expected: Option<String>) -> Result<()> {
        if name.trim().is_empty() {
            return Err(Problem::new(
                Code::BadInput,
                text!("A saved call needs a name.", "保存的调用需要一个名称。"),
            ));
        }
        Expectation::parse(expected.as_deref())?;
        let mut saved = SavedCall { name, call, expected, server: None, folder: None };
        match &mut saved.call.target {
            Target::Entry { id } => {
                let entry = self.files.find_entry(id).await?;
                *id = format!("{}:{}/{}", entry.source.client.id, entry.source.kind(), entry.name);
                saved.server = Some(entry.identity());
            }
            Target::Direct { server } if server.is_remote() => {}
            Target::Direct { .. } => saved.folder = Some(self.surroundings.here().to_owned()),
        }
        self.store_call(&saved).await?;
        self.events.announce(Topic::Playground);
        Ok(())
    }

    pub async fn remove(&self, name: String) -> Result<()> {
        self.store.delete_saved_call(&name).await?;
        self.events.announce(Topic::Playground);
        Ok(())
    }

    /// The calls with these names, or all.
    pub async fn stored_calls(&self, names: &[String]) -> Result<Vec<SavedCall>> {
        let mut calls = Vec::new();
        for StoredCall { name, call: stored } in self.store.saved_calls().await? {
            if names.is_empty() || names.contains(&name) {
                let json =
                    self.vault.unseal(&stored).await.map_err(|cause| unopened(&name, &cause))?;
                calls.push(from_json(&json)?);
            }
        }
        Ok(calls)
    }

    pub async fn names(&self) -> Result<Vec<String>> {
        Ok(self.store.saved_calls().await?.into_iter().map(|stored| stored.name).collect())
    }

    pub(crate) async fn store_call(&self, call: &SavedCall) -> Result<()> {
        let mut json = to_json(call)?;
        if references::holds_a_secret(call) {
            json = self.vault.seal(&json).await?;
        }
        self.store.put_saved_call(&call.name, &json).await
    }

    async fn destination_of(&self, saved: &SavedCall) -> Destination {
        match (&saved.call.target, &saved.server) {
            (Target::Entry { .. }, Some(identity)) => self.destination_by_identity(identity).await,
            (Target::Entry { id }, None) => self.destination_by_name(id).await,
            (Target::Direct { server }, _) => {
                self.typed_in_destination(*server.clone(), saved.folder.as_deref())
            }
        }
    }

    /// `folder` is where its command was started when the call was saved.
    fn typed_in_destination(&self, mut server: Server, folder: Option<&Path>) -> Destination {
        let here = self.surroundings.here();
        let mut is_folder_in_doubt = false;
        if let Some(local) = server.as_local_mut() {
            match folder {
                Some(folder) if folder != here => {
                    let own = folder.join(local.cwd.as_deref().unwrap_or_default());
                    let cwd: PathBuf = own.components().collect();
                    local.cwd = Some(cwd.to_string_lossy().into_owned());
                }
                Some(_) => {}
                None => {
                    let names_a_file_here =
                        |word: &String| Path::new(word).is_relative() && here.join(word).is_file();
                    is_folder_in_doubt =
                        local.cwd.is_none() && local.words().iter().any(names_a_file_here);
                }
            }
        }
        let server = Candidate::of_typed_in(server, &self.surroundings);
        if !is_folder_in_doubt {
            return Destination::Certain { server };
        }
        let reason = text!(
            "The call was saved without the folder that its command starts in. Save it again in \
             that folder.",
            "该调用保存时没有记下其命令的启动文件夹。请在那个文件夹中重新保存它。"
        );
        Destination::Unclear { reason, candidates: vec![server] }
    }

    async fn destination_by_identity(&self, identity: &ServerId) -> Destination {
        let catalog = match identity.project() {
            Some(project) => self.files.catalog_with(vec![project.into()]).await,
            None => self.files.catalog().await,
        };
        if let Some(entry) = catalog.entry_with_identity(identity) {
            return Destination::Certain {
                server: Candidate::of_entry(&entry, &self.surroundings),
            };
        }
        let ServerId::Entry { client, file, project, name } = identity else {
            return Destination::among(
                text!("The call names no entry.", "该调用没有指定条目。"),
                &[],
                &self.surroundings,
            );
        };
        let place = project.as_ref().unwrap_or(file);
        let reason = text!(
            "The call was saved for the server {name} of {place}, which is no longer there.",
            "该调用是为 {place} 中的服务器 {name} 保存的，而它已不存在。"
        );
        Destination::among(reason, &catalog.namesakes(client, name), &self.surroundings)
    }

    /// A short address meant whichever project was at hand when the call was saved.
    async fn destination_by_name(&self, address: &str) -> Destination {
        let catalog = self.files.catalog_for(address).await;
        let is_full = mcplumb_clients::project_of_address(address).is_some();
        match catalog.entry(address) {
            Ok(entry) if is_full || entry.source.project.is_none() => {
                Destination::Certain { server: Candidate::of_entry(&entry, &self.surroundings) }
            }
            _ => {
                let reason = text!(
                    "The call was saved for {address} without its file or project, so it is not \
                     certain which server is meant.",
                    "该调用保存时只记下了 {address}，没有它的文件或项目，因此无法确定指的是哪个服务器。"
                );
                Destination::among(
                    reason,
                    &catalog.namesakes_of_address(address),
                    &self.surroundings,
                )
            }
        }
    }
}

fn unopened(name: &str, cause: &Problem) -> Problem {
    let message = text!(
        "The saved call {name} holds a secret, and the key that it is sealed with cannot be read.",
        "已存调用 {name} 含有密钥，而加密它所用的密钥无法读取。"
    );
    let fix = text!(
        "Unlock the keychain. If the key is lost, remove the call with `mcplumb saved remove`; \
         the others still run by name.",
        "请解锁钥匙串。如果密钥已丢失，请用 `mcplumb saved remove` 删除该调用；其他调用仍可按名称运行。"
    );
    Problem::new(Code::Keychain, message).fix(fix).evidence(&cause.to_string())
}
