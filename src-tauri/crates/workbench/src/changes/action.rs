use std::path::{Path, PathBuf};

use mcplumb_clients::import::ImportRequest;
use mcplumb_clients::{Reload, Server, ServerEdit};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::setup::SetupRequest;

/// Everything that can be asked of the write path. An `id` names an entry, and a `source` is
/// `CLIENT` or `CLIENT:SCOPE`.
#[derive(Clone, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Action {
    Add {
        source: String,
        name: String,
        server: Server,
    },
    /// `seen` is the server as the user last saw it. An edit made elsewhere since then is merged
    /// in.
    Update {
        id: String,
        name: String,
        server: Server,
        seen: Box<Server>,
    },
    /// Changes only what it names. The window has whole servers, and uses `Update`.
    #[serde(skip)]
    #[ts(skip)]
    Edit {
        id: String,
        edit: ServerEdit,
    },
    Remove {
        id: String,
    },
    SetEnabled {
        id: String,
        enabled: bool,
    },
    /// For that project alone. Of each id, only the client and the name count.
    SetEnabledIn {
        project: PathBuf,
        ids: Vec<String>,
        enabled: bool,
        /// A server that has no such switch is passed over, as long as another has one.
        #[serde(rename = "wherePossible")]
        where_possible: bool,
    },
    /// All of them, or none.
    ForEach {
        ids: Vec<String>,
        job: Job,
    },
    /// Each of `servers` is an address or a name. Without any, the set gets those that are on in
    /// these clients and this project.
    SaveSet {
        name: String,
        servers: Vec<String>,
        clients: Vec<String>,
        project: Option<PathBuf>,
    },
    RemoveSet {
        name: String,
    },
    /// Without clients, every one. With a project, for that alone.
    UseSet {
        name: String,
        clients: Vec<String>,
        project: Option<PathBuf>,
    },
    /// Wherever it is used. `id` and `name` are those of one of its places.
    ReplaceSecret {
        id: String,
        name: Option<String>,
        value: String,
        #[serde(rename = "inSharedFiles")]
        in_shared_files: bool,
    },
    /// In a name, `*` stands for any text and `?` for one character.
    SetToolsEnabled {
        ids: Vec<String>,
        tools: Vec<String>,
        enabled: bool,
    },
    Copy {
        id: String,
        sources: Vec<String>,
        name: Option<String>,
    },
    /// Makes the servers of its name in these sources match it, or adds them. Without sources, every
    /// copy that differs.
    ReplaceCopies {
        id: String,
        sources: Vec<String>,
        name: Option<String>,
    },
    /// `mcplumb mcp`, for a coding agent.
    AddOwnServer {
        sources: Vec<String>,
    },
    Import(ImportRequest),
    ImportSetup(SetupRequest),
    SaveFile {
        source: String,
        /// The text that the user began with.
        opened: String,
        text: String,
        plain_utf8: bool,
    },
    /// Without an id, every entry that can be.
    Record {
        id: Option<String>,
        on: bool,
    },
    /// Records it too.
    SetReload {
        id: String,
        reload: Option<Reload>,
    },
    /// Without clients, every one that is installed and whose switch is verified.
    UseProfile {
        profile: String,
        clients: Vec<String>,
    },
    ResetModel {
        clients: Vec<String>,
    },
    /// A repair that the doctor has offered.
    Fix {
        repair: u64,
    },
    /// Without a number, the latest change that stands.
    Undo {
        change: Option<i64>,
    },
    BringBack {
        change: i64,
    },
}

/// What can be done to several entries at once.
#[derive(Clone, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Job {
    SetEnabled {
        enabled: bool,
    },
    Record {
        on: bool,
    },
    Remove,
    /// A source that has the name already is passed over.
    Copy {
        sources: Vec<String>,
    },
}

impl Action {
    /// The project from which it sees the files, if it is about one.
    pub(super) fn project(&self) -> Option<&Path> {
        match self {
            Self::SetEnabledIn { project, .. } => Some(project),
            Self::SaveSet { project, .. } | Self::UseSet { project, .. } => project.as_deref(),
            _ => None,
        }
    }

    /// The sources that it writes to, if it names any.
    pub(super) fn sources(&self) -> &[String] {
        match self {
            Self::Add { source, .. } | Self::SaveFile { source, .. } => {
                std::slice::from_ref(source)
            }
            Self::Copy { sources, .. }
            | Self::ReplaceCopies { sources, .. }
            | Self::Import(ImportRequest { sources, .. })
            | Self::AddOwnServer { sources }
            | Self::ImportSetup(SetupRequest { sources, .. })
            | Self::ForEach { job: Job::Copy { sources }, .. } => sources,
            _ => &[],
        }
    }

    /// The entries that it is about, if it names any.
    pub(super) fn entry_ids(&self) -> &[String] {
        match self {
            Self::Update { id, .. }
            | Self::Edit { id, .. }
            | Self::Remove { id }
            | Self::SetReload { id, .. }
            | Self::ReplaceSecret { id, .. }
            | Self::SetEnabled { id, .. }
            | Self::ReplaceCopies { id, .. }
            | Self::Copy { id, .. } => std::slice::from_ref(id),
            Self::Record { id, .. } => id.as_slice(),
            Self::ForEach { ids, .. }
            | Self::SetToolsEnabled { ids, .. }
            | Self::SaveSet { servers: ids, .. } => ids,
            _ => &[],
        }
    }
}
