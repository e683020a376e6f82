//! What keeps a server off: the user's settings, a repository's, an administrator's, and trust.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use mcplumb_findings::text;
use serde_json::Value;

use super::{entry, own_folder};
use crate::adapters::server_policy;
use crate::change::Lock;
use crate::client::{Search, Tolerance};
use crate::dialect::{Expected, as_texts};
use crate::document::path;
use crate::file::resolve;
use crate::location::Location;
use crate::off_switch::OffCause;
use crate::off_switch::OffSwitch;
use crate::restriction::{FolderRestrictions, ItemMatch, ListHolder, Restriction, ServerList};
use crate::source::repository_root;
use crate::{Entry, Host, OffSetting, Os};

pub const TRUSTED: &str = "trustedFolders";
const DISABLED: &str = "disabledMcpServers";

/// The user's two files.
pub struct Settings {
    pub file: PathBuf,
    pub values: Value,
    /// Copilot CLI writes this one by itself.
    pub state_file: PathBuf,
    pub state: Value,
    pub trusted_folders: Vec<PathBuf>,
}

impl Settings {
    pub fn read(search: &mut Search) -> Self {
        let own = own_folder(search.host);
        let (file, state_file) = (own.join("settings.json"), own.join("config.json"));
        let values = search.parsed(&file, Tolerance::LENIENT).value().clone();
        let state = search.parsed(&state_file, Tolerance::LENIENT).value().clone();
        let trusted = as_texts(state.get(TRUSTED).unwrap_or(&state["trusted_folders"]));
        let trusted_folders = trusted.into_iter().map(PathBuf::from).collect();
        Self { file, values, state_file, state, trusted_folders }
    }

    /// None where Copilot CLI ignores the list.
    pub fn off_switch(&self) -> Option<OffSwitch> {
        if !self.values.get(DISABLED).is_none_or(Expected::STRINGS.fits) {
            return None;
        }
        Some(OffSwitch::Listed {
            file: self.file.clone(),
            path: path([DISABLED]),
            lock: Lock::None,
        })
    }

    /// Whether it takes the files in `folder` when it is started in `start`.
    fn trusts(&self, host: &Host, start: &Path, folder: &Path) -> bool {
        let covers = |trusted: &PathBuf| {
            trusted.is_absolute()
                && (folder.starts_with(trusted) || folder.starts_with(resolve(trusted)))
        };
        (host.var("COPILOT_ALLOW_ALL") == Some("true") && start.starts_with(folder))
            || self.trusted_folders.iter().any(covers)
    }

    pub fn lack_of_trust(&self, host: &Host, start: &Path, folder: &Path) -> Option<Restriction> {
        if self.trusts(host, start, folder) {
            return None;
        }
        let shown = folder.display();
        let how = text!(
            "Start Copilot CLI in {shown}, and let it remember the folder when it asks whether \
             you trust it.",
            "请在 {shown} 中启动 Copilot CLI，并在它询问是否信任时让它记住该文件夹。"
        );
        Some(Restriction::Unanswered(OffSetting {
            project: Some(folder.into()),
            cause: OffCause::NoTrust,
            ..OffSetting::new(&self.state_file, TRUSTED, how)
        }))
    }

    /// A repository's own settings files that count in `folder`, the strongest first.
    pub fn files_of_repository(&self, search: &mut Search, folder: &Path) -> Vec<(PathBuf, Value)> {
        let root = repository_root(folder);
        if !self.trusts(search.host, folder, root) {
            return Vec::new();
        }
        let mut files = Vec::new();
        for name in ["settings.local.json", "settings.json"] {
            let file = root.join(".github").join("copilot").join(name);
            let values = search.parsed(&file, Tolerance::STRICT).value().clone();
            files.push((file, values));
        }
        files
    }

    /// For a server of any scope. Without a folder, it is what holds in every one.
    pub fn in_folder(&self, search: &mut Search, folder: Option<&Path>) -> FolderRestrictions {
        let managed = managed_file(search.host);
        let policy = |key| ServerList::new(&managed, [key], ListHolder::Administrator);
        let mut restrictions = vec![
            Restriction::Denied {
                list: policy("deniedMcpServers"),
                matches: server_policy::policy_match,
                afterwards: None,
            },
            Restriction::Allowed {
                lists: vec![policy("allowedMcpServers")],
                lacking_item: Arc::new(server_policy::lacking_item),
            },
            Restriction::Flagged {
                flag: entry::DISABLED,
                unless_in: ServerList::new(&self.file, ["enabledMcpServers"], ListHolder::User),
            },
        ];
        if let Some(folder) = folder {
            for (file, values) in self.files_of_repository(search, folder) {
                if (Expected::STRINGS.fits)(&values[DISABLED]) {
                    let list =
                        ServerList::new(&file, [DISABLED], ListHolder::Project(folder.into()));
                    let matches = is_its_name;
                    restrictions.push(Restriction::Denied { list, matches, afterwards: None });
                }
            }
        }
        FolderRestrictions { folder: folder.map(PathBuf::from), restrictions }
    }

    /// For a source of no project. `own` gives what holds for that source alone.
    pub fn in_each_folder(
        &self,
        search: &mut Search,
        own: impl Fn(&mut Search, Option<&Path>) -> Vec<Restriction>,
    ) -> Arc<[FolderRestrictions]> {
        let projects = search.projects.iter().map(|project| Some(project.as_path()));
        let mut all = Vec::new();
        for folder in [None].into_iter().chain(projects) {
            let mut of_folder = self.in_folder(search, folder);
            of_folder.restrictions.extend(own(search, folder));
            all.push(of_folder);
        }
        all.into()
    }
}

/// The user's own list for a repository.
pub fn switched_off_in(project: &Path) -> Location {
    let folder = repository_root(project).join(".github").join("copilot");
    Location::new(&folder.join("settings.local.json"), &[DISABLED])
}

/// The places on macOS and Windows are from GitHub's page on managed settings.
fn managed_file(host: &Host) -> PathBuf {
    let folder = match host.os {
        Os::Linux => PathBuf::from("/etc/github-copilot"),
        Os::Mac => PathBuf::from("/Library/Application Support/GitHubCopilot"),
        Os::Windows => host
            .path_var("ProgramFiles")
            .unwrap_or(r"C:\Program Files".into())
            .join("GitHubCopilot"),
    };
    folder.join("managed-settings.json")
}

fn is_its_name(item: &Value, entry: &Entry) -> ItemMatch {
    if *item == entry.name { ItemMatch::ThisServer } else { ItemMatch::No }
}
