use std::path::{Path, PathBuf};

use mcplumb_clients::{ExtraFile, Places};
use mcplumb_findings::{Code, Language, Problem, Result, text};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Workbench;

#[derive(Clone, Default, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Settings {
    /// None follows the system, as for the theme.
    pub language: Option<Language>,
    pub theme: Option<Theme>,
    pub places: Places,
}

#[derive(Clone, Copy, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Theme {
    Light,
    Dark,
}

impl Workbench {
    pub async fn settings(&self) -> Result<Settings> {
        self.store.settings().await
    }

    pub async fn set_appearance(
        &self,
        language: Option<Language>,
        theme: Option<Theme>,
    ) -> Result<()> {
        self.save_settings(Settings { language, theme, ..self.settings().await? }).await
    }

    /// The chosen language, or else the system's.
    pub async fn language(&self) -> Language {
        let locale = ["LC_ALL", "LC_MESSAGES", "LANG"]
            .iter()
            .find_map(|name| self.surroundings.host.var(name));
        self.settings()
            .await
            .ok()
            .and_then(|settings| settings.language)
            .unwrap_or_else(|| Language::of_locale(locale.unwrap_or_default()))
    }

    /// Adds a project folder or, with a client, a file in that client's format.
    pub async fn add_place(&self, path: PathBuf, client: Option<String>) -> Result<()> {
        let path = self.absolute(&path);
        let shown = path.display();
        if if client.is_some() { !path.is_file() } else { !path.is_dir() } {
            let message = if client.is_some() {
                text!("There is no file {shown}.", "文件 {shown} 不存在。")
            } else {
                text!("There is no folder {shown}.", "文件夹 {shown} 不存在。")
            };
            return Err(Problem::new(Code::BadInput, message));
        }
        let mut settings = self.without_place(&path).await?;
        match client {
            Some(client) => settings
                .places
                .files
                .push(ExtraFile { client: mcplumb_clients::client(&client)?.id.into(), path }),
            None => settings.places.projects.push(path),
        }
        self.save_settings(settings).await
    }

    pub async fn remove_place(&self, path: PathBuf) -> Result<()> {
        self.save_settings(self.without_place(&self.absolute(&path)).await?).await
    }

    pub async fn data_dir(&self) -> Result<PathBuf> {
        Ok(self.surroundings.data_dir.clone())
    }

    async fn without_place(&self, path: &Path) -> Result<Settings> {
        let mut settings = self.settings().await?;
        settings.places.projects.retain(|project| project != path);
        settings.places.files.retain(|file| file.path != path);
        Ok(settings)
    }

    async fn save_settings(&self, settings: Settings) -> Result<()> {
        self.store.set_settings(&settings).await.inspect(|()| self.tell_other_fronts())
    }

    fn absolute(&self, path: &Path) -> PathBuf {
        let typed = path
            .strip_prefix("~")
            .map_or_else(|_| self.here().join(path), |rest| self.surroundings.host.home.join(rest));
        // On Windows the canonical form is one that no client uses as a key.
        typed
            .canonicalize()
            .ok()
            .filter(|_| cfg!(unix))
            .unwrap_or_else(|| typed.components().collect())
    }
}
