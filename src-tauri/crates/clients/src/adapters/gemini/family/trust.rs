//! trustedFolders.json. In a folder that is not trusted no server starts, not even the user's own.

use std::path::{Path, PathBuf};

use mcplumb_findings::text;
use serde_json::Value;

use super::Family;
use super::settings::{Settings, strongest};
use crate::client::{Search, Tolerance};
use crate::file::resolve;
use crate::off_switch::OffCause;
use crate::restriction::Restriction;
use crate::{Host, OffSetting};

const DO_NOT_TRUST: &str = "DO_NOT_TRUST";

pub struct Trust {
    pub file: PathBuf,
    pub is_asked_for: bool,
    pub is_unreadable: bool,
    /// Some rule's level is none of the three.
    pub has_unknown_level: bool,
    rules: Vec<Rule>,
}

pub struct Rule {
    /// As it is written.
    pub path: PathBuf,
    pub covered: PathBuf,
    pub trusts: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Answer {
    Trusted,
    Distrusted,
    None,
}

impl Family {
    pub fn trust(&self, search: &mut Search, settings: &Settings) -> Trust {
        let file = self.trust_file(search.host);
        let parsed = search.parsed(&file, Tolerance { comments: true, ..Tolerance::STRICT });
        let is_asked_for =
            match strongest(&settings.layers(None), &["security", "folderTrust", "enabled"]) {
                Value::Bool(asks) => *asks,
                _ => self.asks_for_trust_by_default,
            };
        let written = parsed.value().as_object().into_iter().flatten();
        let rules: Vec<Option<Rule>> = written.map(|(path, level)| rule(path, level)).collect();
        Trust {
            file,
            is_asked_for,
            is_unreadable: parsed.is_unreadable(),
            has_unknown_level: rules.iter().any(Option::is_none),
            rules: rules.into_iter().flatten().collect(),
        }
    }

    pub fn trusted_folders(&self, search: &mut Search) -> Vec<PathBuf> {
        let Value::Object(rules) = search.value(&self.trust_file(search.host), &[]) else {
            return Vec::new();
        };
        let trusted = rules.into_iter().filter(|(_, level)| level != DO_NOT_TRUST);
        trusted.map(|(path, _)| path.into()).collect()
    }

    pub fn lack_of_trust(
        &self,
        trust: &Trust,
        folder: &Path,
        answer: Answer,
    ) -> Option<Restriction> {
        if !trust.is_asked_for {
            return None;
        }
        let (label, shown) = (self.client.label, folder.display());
        let how = text!(
            "{label} starts no server in a folder that you have not trusted. Start it in {shown} \
             and trust the folder when it asks, or with /permissions.",
            "{label} 不会在未受信任的文件夹中启动任何服务器。请在 {shown} 中启动它，\
             并在它询问时或通过 /permissions 信任该文件夹。"
        );
        let setting = |name| OffSetting {
            project: Some(folder.into()),
            ..OffSetting::new(&trust.file, name, how)
        };
        match answer {
            Answer::Trusted => None,
            Answer::Distrusted => Some(Restriction::Everything(setting(DO_NOT_TRUST))),
            Answer::None => Some(Restriction::Unanswered(OffSetting {
                cause: OffCause::NoTrust,
                ..setting("security.folderTrust")
            })),
        }
    }

    fn trust_file(&self, host: &Host) -> PathBuf {
        let moved = self.moved_file(host, "TRUSTED_FOLDERS_PATH");
        moved.unwrap_or((self.own_folder)(host).join("trustedFolders.json"))
    }
}

impl Trust {
    /// Of the rules that cover the folder, the one of the greatest weight decides.
    pub fn answer<W: Ord>(&self, folder: &Path, weight: impl Fn(&Rule) -> W) -> Answer {
        let folder = comparable(folder);
        let covering = self.rules.iter().filter(|rule| folder.starts_with(&rule.covered));
        // Of equals, the first.
        match covering.rev().max_by_key(|rule| weight(rule)) {
            Some(rule) if rule.trusts => Answer::Trusted,
            Some(_) => Answer::Distrusted,
            None => Answer::None,
        }
    }
}

fn rule(path: &str, level: &Value) -> Option<Rule> {
    let path = Path::new(path);
    let (covered, trusts) = match level.as_str()? {
        "TRUST_FOLDER" => (path, true),
        "TRUST_PARENT" => (path.parent().unwrap_or(path), true),
        DO_NOT_TRUST => (path, false),
        _ => return None,
    };
    Some(Rule { path: path.to_owned(), covered: comparable(covered), trusts })
}

/// Where the system ignores case, the paths are written in lower case.
fn comparable(path: &Path) -> PathBuf {
    let real = resolve(path);
    if cfg!(target_os = "linux") { real } else { real.to_string_lossy().to_lowercase().into() }
}
