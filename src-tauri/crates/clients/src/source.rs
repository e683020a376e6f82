use std::path::{Path, PathBuf};
use std::sync::Arc;

use mcplumb_findings::{ServerId, Text};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::change::Lock;
use crate::client::{BadSetting, Search, Tolerance};
use crate::document::{Document, Format, child, path};
use crate::file::Files;
use crate::launch::LaunchRules;
use crate::off_switch::OffSwitch;
use crate::owner::Supplied;
use crate::restriction::FolderRestrictions;
use crate::{CLIENTS, Client, Host, Owner, Server, Speech, Transport};

/// Where to look beyond the clients' own folders.
#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
pub struct Places {
    pub projects: Vec<PathBuf>,
    pub files: Vec<ExtraFile>,
    /// Projects that a client knows, and that the user does not want to see.
    #[serde(default)]
    pub hidden: Vec<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ExtraFile {
    pub client: String,
    pub path: PathBuf,
}

/// Gets an entry's name, its value, and the folder that the client is started in if that is known.
pub(crate) type Completion = dyn Fn(&str, Value, Option<&Path>) -> Value + Send + Sync;

/// Gets a key of a source's table, and its value.
pub(crate) type EntryTest = dyn Fn(&str, &Value) -> bool + Send + Sync;
pub(crate) type FileCheck = dyn Fn(&Document) -> Vec<BadSetting> + Send + Sync;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Distance {
    AtHand,
    /// A plugin's, an administrator's or a profile's.
    Aside,
    InFoundProject,
}

/// One table of servers that a client reads. Its file need not exist.
#[derive(Clone)]
pub struct Source {
    pub client: &'static Client,
    /// `user`, `project@app`, `code` and the like. It has the full path where two folders share a
    /// name.
    pub scope: String,
    /// The scope in words, without its project, where `scope` does not say it well enough.
    pub label: Option<Text>,
    pub file: PathBuf,
    pub project: Option<PathBuf>,
    /// The file belongs to a project, so other people may have written it and may read it.
    pub shared: bool,
    pub owner: Owner,
    /// It is listed only because some client knows its project. An address has to name that project.
    pub is_in_found_project: bool,
    /// Why the client does not read this file, if it does not.
    pub unread: Option<Text>,
    /// For a source that only lists what was set aside from a file that is no longer looked at:
    /// that file.
    pub stranded_from: Option<PathBuf>,
    /// Listed only once its file exists.
    pub(crate) optional: bool,
    /// Its file is another client's too, so that alone does not make this one worth listing.
    pub(crate) only_if_installed: bool,
    /// Its client is not installed, or not used in its project, and its file is listed under another.
    /// Its addresses work.
    pub is_unlisted: bool,
    /// The other installed clients that read its file.
    pub also_read_by: Vec<&'static Client>,
    pub(crate) format: Format,
    pub(crate) table: Vec<String>,
    /// Its entries, where the client does not take them from `table` as they stand.
    pub(crate) supplied: Option<Arc<[Supplied]>>,
    /// Of entries with one name, the highest rank wins.
    pub(crate) rank: usize,
    /// The setting that takes an entry out of that contest.
    pub(crate) declined_by: Option<&'static str>,
    /// An entry leaves that contest too if the client refuses it or its file, or has the whole
    /// source off.
    pub(crate) gives_way_unless_loaded: bool,
    /// Its entries compete with those of the folders inside its project too.
    pub(crate) covers_subfolders: bool,
    /// For a file that is read only when the client is started with some option: a sentence that
    /// says which. Its entries are off, and can be switched all the same.
    pub(crate) on_request: Option<Text>,
    /// The file whose entries these extend key by key.
    pub(crate) extends: Option<PathBuf>,
    /// Where more files than that are merged: all of them with its own, the weakest first.
    pub(crate) layers: Vec<PathBuf>,
    /// What the client makes of an entry, where it adds to it from elsewhere.
    pub(crate) completes: Option<Arc<Completion>>,
    /// Values that its entries have from a file in which the client fills in no references.
    pub(crate) literal_texts: Arc<[String]>,
    /// For a table that may hold other things than servers.
    pub(crate) is_entry: Option<Arc<EntryTest>>,
    /// Rules about its file that depend on where that is.
    pub(crate) check_file: Option<Arc<FileCheck>>,
    pub(crate) tolerates: Tolerance,
    /// Why a variable in this file is not always filled in, if it is not.
    pub(crate) variables_caveat: Option<Text>,
    pub(crate) lock: Lock,
    pub(crate) off_switch: OffSwitch,
    /// A project's source has those of its project. The user's has those of each known folder.
    pub(crate) restrictions: Arc<[FolderRestrictions]>,
    pub(crate) launch: LaunchRules,
    pub(crate) speech: fn(Transport) -> Speech,
}

impl Source {
    /// Its entries' words reach cmd without quotes.
    pub fn is_joined_for_cmd(&self, os: crate::Os) -> bool {
        os == crate::Os::Windows && self.launch.has(crate::launch::Quirk::JoinsForCmd)
    }

    /// The same for at least one of the programs that read it.
    pub fn may_be_joined_for_cmd(&self, os: crate::Os) -> bool {
        self.is_joined_for_cmd(os) || (os == crate::Os::Windows && self.is_also_joined_for_cmd())
    }

    /// It goes by an editor's rules, but a CLI that hands entries to cmd has been seen to read it too.
    pub fn is_also_joined_for_cmd(&self) -> bool {
        self.variables_caveat.is_some() && self.client.launch.has(crate::launch::Quirk::JoinsForCmd)
    }

    pub(crate) fn new(client: &'static Client, scope: &str, file: PathBuf) -> Self {
        Self {
            client,
            scope: scope.to_owned(),
            label: None,
            file,
            project: None,
            shared: false,
            owner: Owner::User,
            is_in_found_project: false,
            unread: None,
            stranded_from: None,
            optional: false,
            only_if_installed: false,
            is_unlisted: false,
            also_read_by: Vec::new(),
            format: client.format,
            table: path([client.table]),
            supplied: None,
            rank: 0,
            declined_by: None,
            gives_way_unless_loaded: false,
            covers_subfolders: false,
            on_request: None,
            extends: None,
            layers: Vec::new(),
            completes: None,
            literal_texts: Arc::default(),
            is_entry: None,
            check_file: None,
            tolerates: client.tolerates,
            variables_caveat: None,
            lock: Lock::None,
            off_switch: client.dialect.off_flag.map_or(OffSwitch::SetAside, OffSwitch::Flag),
            restrictions: Arc::default(),
            launch: client.launch,
            speech: client.protocol.speech,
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

    /// A file that the user has pointed us to. It may well be a project's.
    pub(crate) fn added(client: &'static Client, file: &Path, host: &Host) -> Self {
        let root = repository_root(file);
        let is_in_repository = root != file && root != host.home;
        let shared = is_in_repository || Self::of_project_file(host, file).is_some();
        Self { shared, ..Self::new(client, &scope_at(Self::ADDED_FILE, file), file.to_owned()) }
    }

    /// The source that this file is, if some client keeps a project's servers under such a name.
    pub(crate) fn of_project_file(host: &Host, file: &Path) -> Option<Self> {
        // A project's file is in its folder, or in one folder below that.
        let projects: Vec<PathBuf> = file.ancestors().skip(1).take(2).map(PathBuf::from).collect();
        let mut search = Search { host, projects: &projects, files: &mut Files::default() };
        let mut sources = CLIENTS.iter().flat_map(|client| (client.sources)(&mut search));
        sources.find(|source| source.shared && !source.only_if_installed && source.file == file)
    }

    /// Of entries with one name, a short address means the nearest.
    pub(crate) fn distance(&self) -> Distance {
        if self.is_in_found_project {
            Distance::InFoundProject
        } else if self.owner.is_someone_else() || self.on_request.is_some() {
            Distance::Aside
        } else {
            Distance::AtHand
        }
    }

    /// Someone other than the user may have written its entries.
    pub fn may_be_foreign(&self) -> bool {
        self.shared || self.is_added()
    }

    /// The user has pointed us to its file, which the client does not find by itself.
    pub fn is_added(&self) -> bool {
        self.kind() == Self::ADDED_FILE
    }

    /// Whether its servers load only if the client can read this file.
    pub fn depends_on(&self, file: &Path) -> bool {
        self.file == file || self.extends.as_deref() == Some(file)
    }

    /// Its caveat, if this server refers to a variable.
    pub(crate) fn caveat_for(&self, server: &Server) -> Option<Text> {
        let caveat = self.variables_caveat.clone()?;
        let has_variable =
            |value: &mut String| !self.launch.variables.variables_in(value).is_empty();
        if server.clone().values_mut().any(has_variable) { Some(caveat) } else { None }
    }

    pub fn identity_of(&self, name: &str) -> ServerId {
        ServerId::Entry {
            client: self.client.id.to_owned(),
            file: self.file.to_string_lossy().into_owned(),
            project: self.project.as_ref().map(|project| project.to_string_lossy().into_owned()),
            name: name.to_owned(),
        }
    }

    pub(crate) fn entry_path(&self, name: &str) -> Vec<String> {
        match self.supplied_entry(name) {
            Some(supplied) => supplied.path.clone(),
            None => child(&self.table, name),
        }
    }
}

pub(crate) fn scope_at(kind: &str, place: &Path) -> String {
    format!("{kind}@{}", place.file_name().unwrap_or_default().to_string_lossy())
}

/// The top of the repository that holds `folder`, or `folder` itself.
pub(crate) fn repository_root(folder: &Path) -> &Path {
    folder.ancestors().find(|ancestor| ancestor.join(".git").exists()).unwrap_or(folder)
}
