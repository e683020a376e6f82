//! Kimi Code's three files. It loads them together, so a mistake in one costs it every server.

use std::path::{Path, PathBuf};

use mcplumb_findings::text;
use serde_json::Value;

use super::{CLIENT, FOLDER, entry, own_folder, plugins};
use crate::client::Search;
use crate::document::Format;
use crate::file::fingerprint;
use crate::off_switch::OffCause;
use crate::parsed::Parsed;
use crate::restriction::{FolderRestrictions, Restriction};
use crate::source::{repository_root, scope_at};
use crate::{OffSetting, Os, Source};

const TRUST: &str = "workspace-trust";
const MAX_SLUG_LENGTH: usize = 40;

/// How things stand when it is started in one folder.
struct Start {
    /// None stands for any folder that is not a known project.
    folder: Option<PathBuf>,
    refused_files: Vec<PathBuf>,
}

impl Start {
    /// A source's own mistakes are findings, and no restriction.
    fn restrictions_of(&self, source: &Source, own: &[Restriction]) -> FolderRestrictions {
        let mut restrictions = own.to_vec();
        for file in self.refused_files.iter().filter(|file| **file != source.file) {
            let how = text!(
                "Kimi Code starts no server while one of its files has a mistake. Correct that \
                 file.",
                "只要有一个文件有误，Kimi Code 就不会启动任何服务器。请修正该文件。"
            );
            restrictions.push(Restriction::Everything(OffSetting::unreadable(file, how)));
        }
        FolderRestrictions { folder: self.folder.clone(), restrictions }
    }
}

/// The project's own file beats the repository's `.mcp.json`, which beats the user's.
pub fn all(search: &mut Search) -> Vec<Source> {
    let user_file = own_folder(search.host).join("mcp.json");
    let user = Source { rank: 1, ..Source::new(&CLIENT, "user", user_file) };
    let of_user = refused_files(search, [&user]);
    let mut starts = vec![Start { folder: None, refused_files: of_user.clone() }];
    let mut of_projects = Vec::new();
    for project in search.projects {
        let sources = project_sources(project);
        let lack_of_trust = Vec::from_iter(lack_of_trust(search, project));
        let mut start = Start { folder: Some(project.clone()), refused_files: of_user.clone() };
        if lack_of_trust.is_empty() {
            start.refused_files.extend(refused_files(search, &sources));
        }
        for source in sources {
            let restrictions = [start.restrictions_of(&source, &lack_of_trust)].into();
            of_projects.push(Source { restrictions, declined_by: Some(TRUST), ..source });
        }
        starts.push(start);
    }
    let everywhere = |(source, own): (Source, Vec<Restriction>)| Source {
        restrictions: starts.iter().map(|start| start.restrictions_of(&source, &own)).collect(),
        ..source
    };
    let mut sources = vec![everywhere((user, Vec::new()))];
    sources.extend(of_projects);
    sources.extend(plugins::sources(search).into_iter().map(everywhere));
    sources
}

fn project_sources(project: &Path) -> [Source; 2] {
    let root = repository_root(project);
    let own = Source::in_project(&CLIENT, project, project.join(FOLDER).join("mcp.json"));
    let shared = Source {
        scope: scope_at("project-root", root),
        label: Some(text!("in .mcp.json", ".mcp.json 中")),
        optional: root != project,
        only_if_installed: true,
        rank: 2,
        ..Source::in_project(&CLIENT, root, root.join(".mcp.json"))
    };
    [Source { rank: 3, ..own }, shared]
}

fn refused_files<'s>(
    search: &mut Search,
    sources: impl IntoIterator<Item = &'s Source>,
) -> Vec<PathBuf> {
    let files = sources.into_iter().map(|source| source.file.clone());
    files.filter(|file| is_refused(search, file)).collect()
}

fn is_refused(search: &mut Search, file: &Path) -> bool {
    match search.parsed(file, CLIENT.tolerates) {
        Parsed::Missing => false,
        Parsed::Unreadable => {
            search.files.document(file).is_none_or(|document| !document.text().trim().is_empty())
        }
        Parsed::Object(content) => match content.get(CLIENT.table) {
            None => false,
            Some(Value::Object(entries)) => !entries.values().all(entry::is_valid),
            Some(_) => true,
        },
    }
}

/// Trust holds for the very folder that it is started in, and not for those inside it.
fn lack_of_trust(search: &mut Search, folder: &Path) -> Option<Restriction> {
    let records = own_folder(search.host).join(TRUST);
    let record = records.join(key_of_folder(search.host.os, folder));
    search.files.preload(&record, Format::Json);
    if search.files.exists(&record) {
        return None;
    }
    let shown = folder.display();
    let how = text!(
        "Start Kimi Code in {shown}, and trust the folder when it asks.",
        "请在 {shown} 中启动 Kimi Code，并在它询问时信任该文件夹。"
    );
    Some(Restriction::Unanswered(OffSetting {
        project: Some(folder.into()),
        cause: OffCause::NoTrust,
        ..OffSetting::new(&records, TRUST, how)
    }))
}

/// `wd_app_0123456789ab`: the folder's name in plain letters, and a hash of its path.
pub(super) fn key_of_folder(os: Os, folder: &Path) -> String {
    let mut path = folder.to_string_lossy().replace('\\', "/").trim_end_matches('/').to_owned();
    if os == Os::Windows {
        path = path.to_lowercase();
    }
    let name = path.rsplit('/').next().unwrap_or_default().to_lowercase();
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "._-".contains(letter);
    let words: Vec<&str> = name.split(|it| !is_plain(it)).filter(|it| !it.is_empty()).collect();
    let slug: String = words.join("-").trim_matches('-').chars().take(MAX_SLUG_LENGTH).collect();
    let slug = match slug.trim_matches('-') {
        "" | "." | ".." => "workspace",
        slug => slug,
    };
    format!("wd_{slug}_{}", &fingerprint(&path)[..12])
}
