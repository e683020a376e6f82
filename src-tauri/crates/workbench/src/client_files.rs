//! Reads the clients' files, in every place that the user has named.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use mcplumb_clients::{Catalog, Draft, Entry, Host, Places, project_of_address};
use mcplumb_findings::{Code, Problem, Result, text};
use parking_lot::Mutex;
use tokio::sync::OnceCell;

use crate::store::UserStore;
use crate::{Surroundings, blocking, installed_tap};

pub struct ClientFiles {
    surroundings: Arc<Surroundings>,
    store: Arc<UserStore>,
    shared_reading: SharedReading,
}

impl ClientFiles {
    pub(crate) fn new(surroundings: &Arc<Surroundings>, store: &Arc<UserStore>) -> Arc<Self> {
        Arc::new(Self {
            surroundings: surroundings.clone(),
            store: store.clone(),
            shared_reading: SharedReading::default(),
        })
    }

    /// The files as they are now.
    pub async fn catalog(&self) -> Catalog {
        self.catalog_with(Vec::new()).await
    }

    /// For a job that covers every server. It passes over each found project in which the user has
    /// accepted nothing: none of its servers could start, and its files are not to be mended unasked.
    pub async fn catalog_to_check(&self) -> Catalog {
        let accepted = self.store.accepted_commands_or_none().await;
        let catalog = self.catalog().await;
        let is_accepted = move |entry: &Entry| accepted.contains(&entry.command_fingerprint());
        blocking(move || catalog.passing_over_found_projects(is_accepted)).await
    }

    /// With the project that a full address names, wherever we are.
    pub async fn catalog_for(&self, address: &str) -> Catalog {
        match project_of_address(address) {
            Some(project) => self.catalog_with(vec![project]).await,
            None => self.catalog().await,
        }
    }

    /// The same without the other projects that the clients know, for a full address.
    pub async fn catalog_around(&self, id: &str) -> Catalog {
        let catalog =
            self.load(Catalog::load_in_sight, Vec::from_iter(project_of_address(id))).await;
        // The address of a project's plugin names its file, and not its project.
        if catalog.entry(id).is_ok() { catalog } else { self.catalog_for(id).await }
    }

    /// For a client that is started in this folder.
    pub async fn catalog_in(&self, folder: &Path) -> Catalog {
        self.load(Catalog::load_in_sight, vec![folder.to_owned()]).await.seen_from(folder)
    }

    /// The same for a folder as the user has typed it. That is then its current folder.
    pub async fn catalog_of_project(&self, typed: &Path) -> Result<Catalog> {
        let folder = self.surroundings.absolute(typed);
        let shown = folder.display();
        if !folder.is_dir() {
            let message = text!("There is no folder {shown}.", "文件夹 {shown} 不存在。");
            return Err(Problem::new(Code::BadInput, message));
        }
        if self.surroundings.absolute(&self.surroundings.host.home).starts_with(&folder) {
            let message = text!(
                "{shown} is no project: what is set there holds for all of them.",
                "{shown} 不是项目：在那里的设置对所有项目都有效。"
            );
            return Err(Problem::new(Code::BadInput, message));
        }
        Ok(self.catalog_in(&folder).await)
    }

    /// The user has added it, or a client remembers it.
    pub async fn is_always_looked_at(&self, folder: &Path) -> bool {
        let places = self.store.settings().await.map(|it| it.places).unwrap_or_default();
        places.projects.iter().any(|added| added == folder)
            || self.catalog().await.found_projects.iter().any(|found| found.folder == folder)
    }

    pub async fn catalog_with(&self, more_projects: Vec<PathBuf>) -> Catalog {
        self.load(Catalog::load, more_projects).await
    }

    async fn load(
        &self,
        load: fn(&Host, &Places, &Path) -> Catalog,
        more_projects: Vec<PathBuf>,
    ) -> Catalog {
        let mut places = match self.store.settings().await {
            Ok(settings) => settings.places,
            // Trouble with our own database must not hide the clients' files.
            Err(problem) => {
                tracing::debug!("the added places are left out: {problem}");
                Places::default()
            }
        };
        if let Some(current_dir) = &self.surroundings.current_dir {
            places.projects.insert(0, current_dir.clone());
        }
        places.projects.extend(more_projects);
        let surroundings = self.surroundings.clone();
        let catalog = blocking(move || load(&surroundings.host, &places, &surroundings.data_dir));
        match &self.surroundings.current_dir {
            Some(current_dir) => catalog.await.seen_from(current_dir),
            None => catalog.await,
        }
    }

    pub async fn find_entry(&self, address: &str) -> Result<Entry> {
        let reading = self.shared_reading.join();
        let read = async || {
            let _turn = self.shared_reading.begin().await;
            self.catalog().await
        };
        let found = reading.get_or_init(read).await.entry(address);
        if found.is_err() && project_of_address(address).is_some() {
            return self.catalog_for(address).await.entry(address);
        }
        found
    }

    /// An editable copy of the catalog, in memory.
    pub async fn draft_of(&self, catalog: Catalog) -> Draft {
        let tap = installed_tap::site(&self.surroundings.data_dir);
        blocking(move || Draft::new(catalog, tap)).await
    }

    pub async fn draft(&self) -> Draft {
        self.draft_of(self.catalog().await).await
    }
}

/// Lets requests that arrive together, as in a check of every server, share one reading.
/// Only one that has not begun is joined, so nobody gets files from before they asked.
#[derive(Default)]
struct SharedReading {
    next: Mutex<Weak<OnceCell<Catalog>>>,
    turn: tokio::sync::Mutex<()>,
}

impl SharedReading {
    fn join(&self) -> Arc<OnceCell<Catalog>> {
        let mut next = self.next.lock();
        let reading = next.upgrade().unwrap_or_default();
        *next = Arc::downgrade(&reading);
        reading
    }

    /// Waits for the reading before it. Whoever joins from then on gets a later one.
    async fn begin(&self) -> tokio::sync::MutexGuard<'_, ()> {
        let turn = self.turn.lock().await;
        *self.next.lock() = Weak::new();
        turn
    }
}
