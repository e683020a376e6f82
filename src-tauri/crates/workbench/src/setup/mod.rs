//! One file with the user's servers, sets and profiles, for a new machine or a teammate.

mod file;
mod import;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use mcplumb_clients::setup::StandIns;
use mcplumb_clients::{Encoding, SpotKind, read_bytes, write_private};
use mcplumb_findings::{Code, Problem, Result, Text, text};
use serde::Serialize;
use ts_rs::TS;

use file::SetupFile;
pub(crate) use import::Incoming;
pub use import::{SetupReading, SetupRequest};

use crate::Surroundings;
use crate::changes::OwnThings;
use crate::client_files::ClientFiles;
use crate::secrets::{HolderKind, holders, with_each_spot};

#[derive(Serialize, TS)]
pub struct ExportedSetup {
    pub summary: Text,
    /// What is not in it.
    pub notes: Vec<Text>,
    pub text: String,
}

pub struct Setups {
    surroundings: Arc<Surroundings>,
    files: Arc<ClientFiles>,
    own: Arc<OwnThings>,
}

impl Setups {
    pub(crate) fn new(
        surroundings: &Arc<Surroundings>,
        files: &Arc<ClientFiles>,
        own: &Arc<OwnThings>,
    ) -> Arc<Self> {
        Arc::new(Self {
            surroundings: surroundings.clone(),
            files: files.clone(),
            own: own.clone(),
        })
    }

    /// Without a path it writes nothing. It replaces no file but an earlier setup.
    pub async fn export(&self, path: Option<PathBuf>) -> Result<ExportedSetup> {
        let mut catalog = self.files.catalog().await.seen_from_no_project();
        let holders = holders(&mut catalog, &self.own.profiles).await?;
        let mut stand_ins = StandIns::new(&catalog.host);
        let mut spots = Vec::new();
        for holder in &holders {
            spots.extend(holder.spots.iter().map(|spot| (spot, holder.name())));
        }
        // A variable's name says best what a secret is.
        spots.sort_by_key(|(spot, _)| spot.kind != SpotKind::Variable);
        for (spot, holder) in spots {
            stand_ins.learn(spot, holder);
        }
        let (servers, notes) = catalog.servers_for_setup(&mut stand_ins);
        let mut file =
            SetupFile { servers, sets: self.own.store.sets().await?, profiles: Vec::new() };
        for holder in &holders {
            if let HolderKind::Profile(keyed) = &holder.kind {
                let portable =
                    with_each_spot(keyed, |spot| stand_ins.portable(spot, holder.name()));
                file.profiles.push(portable.into());
            }
        }
        let text = file.to_text();
        if let Some(path) = path.map(|path| self.surroundings.absolute(&path)) {
            check_may_replace(&path)?;
            write_private(&path, text.as_bytes())?;
        }
        let (servers, sets, profiles) = (file.servers.len(), file.sets.len(), file.profiles.len());
        let summary = text!(
            "Servers: {servers}. Sets: {sets}. Profiles: {profiles}. The secrets that were recognised are \
             left out; read the file before you share it.",
            "服务器：{servers}。组合：{sets}。配置：{profiles}。已识别的密钥均未导出；分享之前请先检查文件。"
        );
        Ok(ExportedSetup { summary, notes, text })
    }

    pub async fn text_of(&self, path: PathBuf) -> Result<String> {
        let missing = || Problem::io(&path, &std::io::ErrorKind::NotFound.into());
        let bytes = read_bytes(&self.surroundings.absolute(&path))?.ok_or_else(missing)?;
        Ok(Encoding::decode(&bytes)?.1)
    }

    /// What importing would add, and what it needs. Starts and writes nothing.
    pub async fn read(&self, request: SetupRequest) -> Result<SetupReading> {
        let catalog = self.files.catalog_with(crate::changes::projects_of(&request.sources)).await;
        Ok(Incoming::of(&catalog, &self.own, &request).await?.reading())
    }
}

fn check_may_replace(path: &Path) -> Result<()> {
    let Some(bytes) = read_bytes(path)?.filter(|bytes| !bytes.is_empty()) else { return Ok(()) };
    if Encoding::decode(&bytes).is_ok_and(|(_, text)| SetupFile::is_one(&text)) {
        return Ok(());
    }
    let path = path.display();
    let message = text!(
        "{path} is there already and is not a setup, so it was not replaced.",
        "{path} 已存在且不是设置文件，因此未被覆盖。"
    );
    Err(Problem::new(Code::NameTaken, message).fix(text!("Choose another name.", "请换一个名称。")))
}
