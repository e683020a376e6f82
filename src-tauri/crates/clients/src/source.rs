use std::path::{Path, PathBuf};

use mcplumb_findings::Text;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use ts_rs::TS;

use crate::Client;
use crate::change::Lock;
use crate::document::{child, path};
use crate::launch::LaunchRules;
use crate::off_switch::OffSwitch;

/// Where to look beyond the clients' own folders.
#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
pub struct Places {
    pub projects: Vec<PathBuf>,
    pub files: Vec<ExtraFile>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ExtraFile {
    pub client: String,
    pub path: PathBuf,
}

/// One table of servers that a client reads. Its file need not exist.
#[derive(Clone)]
pub struct Source {
    pub client: &'static Client,
    /// `user`, `project@app`, `code` and the like; unique within the client.
    pub scope: String,
    pub file: PathBuf,
    pub project: Option<PathBuf>,
    /// The file belongs to a project, so other people may have written it and may read it.
    pub shared: bool,
    /// Why the client does not read this file, if it does not.
    pub unread: Option<Text>,
    /// Listed only once its file exists.
    pub(crate) optional: bool,
    pub(crate) table: Vec<String>,
    /// Of entries with one name, the highest rank wins.
    pub(crate) rank: u8,
    /// The file whose entries these extend key by key.
    pub(crate) extends: Option<PathBuf>,
    pub(crate) lock: Lock,
    pub(crate) off_switch: OffSwitch,
    pub(crate) launch: LaunchRules,
}

impl Source {
    pub(crate) fn new(client: &'static Client, scope: &str, file: PathBuf) -> Self {
        Self {
            client,
            scope: scope.to_owned(),
            file,
            project: None,
            shared: false,
            unread: None,
            optional: false,
            table: path([client.table]),
            rank: 0,
            extends: None,
            lock: Lock::None,
            off_switch: client.dialect.off_flag.map_or(OffSwitch::SetAside, |(key, off)| OffSwitch::Flag { key, off }),
            launch: client.launch,
        }
    }

    pub(crate) fn in_project(client: &'static Client, project: &Path, file: PathBuf) -> Self {
        Self {
            project: Some(project.to_owned()),
            shared: true,
            rank: 1,
            ..Self::new(client, &scope_at("project", project), file)
        }
    }

    /// `CLIENT:SCOPE`.
    pub fn id(&self) -> String {
        format!("{}:{}", self.client.id, self.scope)
    }

    /// Whether `CLIENT`, `CLIENT:project` or `CLIENT:project@app` means this source.
    pub(crate) fn answers_to(&self, name: &str) -> bool {
        let id = self.id();
        name == self.client.id || name == id || id.split_once('@').is_some_and(|(kind, _)| kind == name)
    }

    pub(crate) fn entry_path(&self, name: &str) -> Vec<String> {
        child(&self.table, name)
    }

    /// Tells apart two folders or files of one name.
    pub(crate) fn lengthen_scope(&mut self) {
        let digest = Sha256::digest(self.project.as_ref().unwrap_or(&self.file).as_os_str().as_encoded_bytes());
        self.scope = format!("{}-{:02x}{:02x}", self.scope, digest[0], digest[1]);
    }
}

pub(crate) fn scope_at(kind: &str, place: &Path) -> String {
    format!("{kind}@{}", place.file_name().unwrap_or_default().to_string_lossy())
}

/// The top of the repository that holds `folder`, or `folder` itself.
pub(crate) fn repository_root(folder: &Path) -> &Path {
    folder.ancestors().find(|ancestor| ancestor.join(".git").exists()).unwrap_or(folder)
}
