//! Reads and changes the user's settings.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use mcplumb_clients::{ExtraFile, Places};
use mcplumb_findings::{Code, Language, Problem, Result, text};

use crate::Surroundings;
use crate::events::Events;
use crate::settings::{Settings, Theme};
use crate::store::UserStore;

pub struct Preferences {
    surroundings: Arc<Surroundings>,
    store: Arc<UserStore>,
    events: Arc<Events>,
}

impl Preferences {
    pub(crate) fn new(
        surroundings: &Arc<Surroundings>,
        store: &Arc<UserStore>,
        events: &Arc<Events>,
    ) -> Arc<Self> {
        Arc::new(Self {
            surroundings: surroundings.clone(),
            store: store.clone(),
            events: events.clone(),
        })
    }

    pub async fn settings(&self) -> Result<Settings> {
        self.store.settings().await
    }

    pub async fn set_appearance(
        &self,
        language: Option<Language>,
        theme: Option<Theme>,
    ) -> Result<()> {
        self.save(Settings { language, theme, ..self.settings().await? }).await
    }

    /// The chosen language, or else the terminal's, or else the system's.
    pub async fn language(&self) -> Language {
        if let Ok(Settings { language: Some(chosen), .. }) = self.settings().await {
            return chosen;
        }
        for variable in ["LC_ALL", "LC_MESSAGES", "LANG"] {
            if let Some(locale) = self.surroundings.host.var(variable) {
                return Language::of_locale(locale);
            }
        }
        Language::of_locale(&sys_locale::get_locale().unwrap_or_default())
    }

    /// Adds a project folder or, with a client, a file in that client's format.
    pub async fn add_place(&self, path: PathBuf, client: Option<String>) -> Result<()> {
        let path = self.surroundings.absolute(&path);
        let shown = path.display();
        if client.is_some() && !path.is_file() {
            let message = text!("There is no file {shown}.", "文件 {shown} 不存在。");
            return Err(Problem::new(Code::BadInput, message));
        }
        if client.is_none() && !path.is_dir() {
            let message = text!("There is no folder {shown}.", "文件夹 {shown} 不存在。");
            return Err(Problem::new(Code::BadInput, message));
        }
        let mut settings = self.settings().await?;
        remove(&mut settings.places, &path);
        match client {
            Some(client) => {
                let client = mcplumb_clients::client(&client)?.id.into();
                settings.places.files.push(ExtraFile { client, path });
            }
            None => settings.places.projects.push(path),
        }
        self.save(settings).await
    }

    /// For a project that a client knows.
    pub async fn set_hidden(&self, path: PathBuf, hidden: bool) -> Result<()> {
        let path = self.surroundings.absolute(&path);
        let mut settings = self.settings().await?;
        remove(&mut settings.places, &path);
        if hidden {
            settings.places.hidden.push(path);
        }
        self.save(settings).await
    }

    pub async fn remove_place(&self, path: PathBuf) -> Result<()> {
        let mut settings = self.settings().await?;
        remove(&mut settings.places, &self.surroundings.absolute(&path));
        self.save(settings).await
    }

    pub fn data_dir(&self) -> PathBuf {
        self.surroundings.data_dir.clone()
    }

    async fn save(&self, settings: Settings) -> Result<()> {
        self.store.set_settings(&settings).await?;
        self.events.announce_files_everywhere();
        Ok(())
    }
}

fn remove(places: &mut Places, path: &Path) {
    places.projects.retain(|project| project != path);
    places.hidden.retain(|project| project != path);
    places.files.retain(|file| file.path != path);
}
