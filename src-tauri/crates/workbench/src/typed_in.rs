//! Servers that were typed into the playground. They are kept, sealed, so that their calls can be
//! run again.

use std::sync::Arc;

use mcplumb_clients::Server;
use mcplumb_findings::Result;

use crate::Surroundings;
use crate::destination::Candidate;
use crate::events::{Events, Topic};
use crate::store::{UserStore, from_json, to_json};
use crate::vault::Vault;

pub struct TypedInServers {
    surroundings: Arc<Surroundings>,
    store: Arc<UserStore>,
    vault: Arc<Vault>,
    events: Arc<Events>,
}

impl TypedInServers {
    pub(crate) fn new(
        surroundings: &Arc<Surroundings>,
        store: &Arc<UserStore>,
        vault: &Arc<Vault>,
        events: &Arc<Events>,
    ) -> Arc<Self> {
        Arc::new(Self {
            surroundings: surroundings.clone(),
            store: store.clone(),
            vault: vault.clone(),
            events: events.clone(),
        })
    }

    /// Newest first.
    pub async fn list(&self) -> Result<Vec<Candidate>> {
        let servers = self.servers().await?.into_iter();
        Ok(servers.map(|server| Candidate::of_typed_in(server, &self.surroundings)).collect())
    }

    pub async fn forget(&self, key: String) -> Result<()> {
        self.store.delete_typed_in_server(&key).await?;
        self.events.announce(Topic::Playground);
        Ok(())
    }

    pub(crate) async fn keep(&self, server: &Server) -> Result<()> {
        let key = server.typed_in_identity(&self.surroundings.host.home).key();
        let sealed = self.vault.seal(&to_json(server)?).await?;
        self.store.put_typed_in_server(&key, &sealed).await
    }

    /// Their secrets become known to the mask.
    pub(crate) async fn servers(&self) -> Result<Vec<Server>> {
        let mut servers = Vec::new();
        for sealed in self.store.typed_in_servers().await? {
            match self.vault.unseal(&sealed).await {
                Ok(json) => {
                    let server: Server = from_json(&json)?;
                    server.remember_secrets();
                    servers.push(server);
                }
                // One whose key is lost must not hide the others.
                Err(problem) => tracing::debug!("a typed-in server is left out: {problem}"),
            }
        }
        Ok(servers)
    }
}
