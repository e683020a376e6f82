//! Reading the clients' files.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, Weak};

use mcplumb_clients::{Catalog, Entry, project_of_address};
use mcplumb_findings::Result;
use tokio::sync::OnceCell;

use crate::{Surroundings, Workbench, blocking, locked};

/// Lets requests that arrive together, as in a check of every server, share one reading.
/// Only one that has not begun is joined, so nobody gets files from before they asked.
#[derive(Default)]
pub(crate) struct SharedReading {
    next: Mutex<Weak<OnceCell<Catalog>>>,
    turn: tokio::sync::Mutex<()>,
}

impl SharedReading {
    fn join(&self) -> Arc<OnceCell<Catalog>> {
        let mut next = locked(&self.next);
        let reading = next.upgrade().unwrap_or_default();
        *next = Arc::downgrade(&reading);
        reading
    }
}

impl Workbench {
    /// The clients' files as they are now. Trouble with our own database does not hide them.
    pub(crate) async fn catalog(&self) -> Catalog {
        self.catalog_with(Vec::new()).await
    }

    /// With the project that a full address names, wherever we are.
    pub(crate) async fn catalog_for(&self, address: &str) -> Catalog {
        self.catalog_with(project_of_address(address).into_iter().collect()).await
    }

    pub(crate) async fn catalog_with(&self, more_projects: Vec<PathBuf>) -> Catalog {
        let Surroundings { host, data_dir, here } = self.surroundings.clone();
        let mut places = self.settings().await.map(|settings| settings.places).unwrap_or_default();
        places.projects.splice(..0, here);
        places.projects.extend(more_projects);
        blocking(move || Catalog::load(&host, &places, &data_dir)).await
    }

    pub(crate) async fn find_entry(&self, address: &str) -> Result<Entry> {
        let reading = self.reading.join();
        let read = async || {
            let _turn = self.reading.turn.lock().await;
            *locked(&self.reading.next) = Weak::new();
            self.catalog().await
        };
        match reading.get_or_init(read).await.entry(address) {
            Err(_) if project_of_address(address).is_some() => {
                self.catalog_for(address).await.entry(address)
            }
            found => found,
        }
    }

    /// Makes every secret that we hold known to the mask, before traffic leaves the log.
    pub async fn remember_secrets(&self) {
        for entry in self.catalog().await.entries() {
            entry.launch(&self.surroundings.host, &self.here()).server.remember_secrets();
        }
        self.kept_typed_in().await.ok();
        self.remember_profile_secrets().await;
    }
}
