//! Servers that were typed into the playground. They are kept, sealed, so that their calls can be run again.

use mcplumb_clients::Server;
use mcplumb_findings::Result;

use crate::destination::Candidate;
use crate::store::{from_json, to_json};
use crate::{Topic, Workbench};

impl Workbench {
    /// Newest first.
    pub async fn typed_in_servers(&self) -> Result<Vec<Candidate>> {
        Ok(self
            .kept_typed_in()
            .await?
            .into_iter()
            .map(|server| self.typed_in_candidate(server))
            .collect())
    }

    pub async fn forget_typed_in(&self, key: String) -> Result<()> {
        self.store.delete_typed_in_server(&key).await?;
        self.events.announce(Topic::Playground);
        Ok(())
    }

    pub(crate) async fn keep_typed_in(&self, server: &Server) -> Result<()> {
        let key = server.typed_in_identity(&self.surroundings.host.home).key();
        let sealed = self.vault.seal(&to_json(server)?).await?;
        self.store.put_typed_in_server(&key, &sealed).await
    }

    pub(crate) async fn kept_typed_in(&self) -> Result<Vec<Server>> {
        let rows = self.store.typed_in_servers().await?;
        let mut servers = Vec::new();
        for sealed in rows {
            // One whose key is lost must not hide the others.
            let Ok(json) = self.vault.unseal(&sealed).await else { continue };
            let server: Server = from_json(&json)?;
            server.remember_secrets();
            servers.push(server);
        }
        Ok(servers)
    }
}

/// An address on this machine says more by its port than by any word in it.
pub(crate) fn name_of(server: &Server) -> String {
    let Ok(url) = url::Url::parse(&server.url) else {
        return mcplumb_clients::suggest_name(server);
    };
    match (url.host(), url.port()) {
        (Some(host), Some(port)) => format!("{host}:{port}"),
        (Some(host @ (url::Host::Ipv4(_) | url::Host::Ipv6(_))), None) => host.to_string(),
        _ => mcplumb_clients::suggest_name(server),
    }
}
