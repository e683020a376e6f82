//! Tells the mask every secret that we can find, so that it is hidden wherever it is repeated.

use std::sync::Arc;

use mcplumb_clients::Catalog;
use mcplumb_findings::Result;

use crate::Surroundings;
use crate::client_files::ClientFiles;
use crate::journal::Journal;
use crate::profiles::Profiles;
use crate::traffic_log::TrafficLog;
use crate::typed_in::TypedInServers;

pub struct KnownSecrets {
    surroundings: Arc<Surroundings>,
    files: Arc<ClientFiles>,
    typed_in: Arc<TypedInServers>,
    profiles: Arc<Profiles>,
    journal: Arc<Journal>,
    log: Arc<TrafficLog>,
}

impl KnownSecrets {
    pub(crate) fn new(
        surroundings: &Arc<Surroundings>,
        files: &Arc<ClientFiles>,
        typed_in: &Arc<TypedInServers>,
        profiles: &Arc<Profiles>,
        journal: &Arc<Journal>,
        log: &Arc<TrafficLog>,
    ) -> Arc<Self> {
        Arc::new(Self {
            surroundings: surroundings.clone(),
            files: files.clone(),
            typed_in: typed_in.clone(),
            profiles: profiles.clone(),
            journal: journal.clone(),
            log: log.clone(),
        })
    }

    /// Those in the clients' files and in our own database.
    pub async fn remember_all(&self) {
        self.remember_in(&self.files.catalog().await);
        if let Err(problem) = self.typed_in.servers().await {
            tracing::debug!("typed-in servers' secrets are not known to the mask: {problem}");
        }
        if let Err(problem) = self.profiles.remember_secrets().await {
            tracing::debug!("profiles' secrets are not known to the mask: {problem}");
        }
        if let Err(problem) = self.journal.remember_former_secrets().await {
            tracing::debug!("former secrets are not known to the mask: {problem}");
        }
    }

    /// Before traffic leaves the log. It may be that of a project that is not looked at from here.
    pub async fn remember_for_traffic(&self) -> Result<()> {
        self.remember_all().await;
        let projects = self.log.reader().await?.projects().await?;
        if !projects.is_empty() {
            self.remember_in(&self.files.catalog_with(projects).await);
        }
        Ok(())
    }

    fn remember_in(&self, catalog: &Catalog) {
        for entry in catalog.entries() {
            let launch = entry.launch(&self.surroundings.host, self.surroundings.here());
            launch.server.remember_secrets();
        }
    }
}
