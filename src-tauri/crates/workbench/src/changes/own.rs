//! The part of a change that is to our own database: sets and profiles.

use std::sync::Arc;

use mcplumb_clients::{FileDiff, unified_diff};
use mcplumb_findings::{Code, Problem, Result, text};
use serde::{Deserialize, Serialize};

use crate::profiles::{KeyedProfile, Profiles};
use crate::store::UserStore;

/// None stands for one that is not there.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum OwnChange {
    Set { name: String, before: Option<Vec<String>>, after: Option<Vec<String>> },
    Profile { name: String, before: Option<Box<KeyedProfile>>, after: Option<Box<KeyedProfile>> },
}

#[derive(PartialEq)]
enum Progress {
    Before,
    After,
    ChangedSince,
}

pub struct OwnThings {
    pub store: Arc<UserStore>,
    pub profiles: Arc<Profiles>,
}

impl OwnThings {
    pub(crate) fn new(store: &Arc<UserStore>, profiles: &Arc<Profiles>) -> Arc<Self> {
        Arc::new(Self { store: store.clone(), profiles: profiles.clone() })
    }

    pub async fn check_unchanged(&self, changes: &[OwnChange]) -> Result<()> {
        for change in changes {
            if self.progress_of(change).await? != Progress::Before {
                let name = change.name();
                let message = text!(
                    "{name} has changed since it was read, so nothing was written.",
                    "{name} 在读取之后已被修改，因此没有写入任何内容。"
                );
                return Err(Problem::new(Code::ChangedMeanwhile, message));
            }
        }
        Ok(())
    }

    pub async fn write(&self, changes: Vec<OwnChange>) -> Result<()> {
        for change in changes {
            match change {
                OwnChange::Set { name, after, .. } => self.store.put_set(name, after).await?,
                OwnChange::Profile { name, after: None, .. } => self.profiles.remove(name).await?,
                OwnChange::Profile { after: Some(profile), .. } => {
                    self.profiles.put(*profile, None).await?;
                }
            }
        }
        Ok(())
    }

    /// What takes these back. Invariant: no later work is lost.
    pub async fn undo(&self, changes: Vec<OwnChange>) -> Result<Vec<OwnChange>> {
        let mut reversed = Vec::new();
        for change in changes {
            match self.progress_of(&change).await? {
                // A crash came between the files and this.
                Progress::Before => {}
                Progress::After => reversed.push(change.reversed()),
                Progress::ChangedSince => {
                    let name = change.name();
                    let message = text!(
                        "This cannot be undone: {name} was changed again afterwards, and that \
                         work would be lost.",
                        "无法撤销：{name} 之后又被修改过，撤销会丢失那些修改。"
                    );
                    return Err(Problem::new(Code::UndoConflict, message));
                }
            }
        }
        Ok(reversed)
    }

    /// None if there are no changes.
    pub fn diff(&self, changes: &[OwnChange]) -> Option<FileDiff> {
        let (mut old, mut new) = (String::new(), String::new());
        for change in changes {
            match change {
                OwnChange::Set { name, before, after } => {
                    old.extend(before.as_deref().map(|servers| set_in_lines(name, servers)));
                    new.extend(after.as_deref().map(|servers| set_in_lines(name, servers)));
                }
                OwnChange::Profile { before, after, .. } => {
                    old.extend(before.as_deref().map(KeyedProfile::in_masked_lines));
                    new.extend(after.as_deref().map(KeyedProfile::in_masked_lines));
                }
            }
        }
        changes.first()?;
        Some(FileDiff { file: self.store.file(), diff: unified_diff(&old, &new) })
    }

    async fn progress_of(&self, change: &OwnChange) -> Result<Progress> {
        Ok(match change {
            OwnChange::Set { name, before, after } => {
                progress(&self.store.sets().await?.remove(name), before, after)
            }
            OwnChange::Profile { name, before, after } => {
                progress(&self.profiles.for_change(name).await?, before, after)
            }
        })
    }
}

impl OwnChange {
    fn name(&self) -> &str {
        match self {
            Self::Set { name, .. } | Self::Profile { name, .. } => name,
        }
    }

    fn reversed(self) -> Self {
        match self {
            Self::Set { name, before, after } => Self::Set { name, before: after, after: before },
            Self::Profile { name, before, after } => {
                Self::Profile { name, before: after, after: before }
            }
        }
    }
}

fn progress<T: PartialEq>(now: &T, before: &T, after: &T) -> Progress {
    if now == before {
        Progress::Before
    } else if now == after {
        Progress::After
    } else {
        Progress::ChangedSince
    }
}

fn set_in_lines(name: &str, servers: &[String]) -> String {
    let lines: String = servers.iter().map(|server| format!("  {server}\n")).collect();
    format!("set {name}\n{lines}")
}
