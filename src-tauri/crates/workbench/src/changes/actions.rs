use mcplumb_clients::{Draft, Entry, Server};
use mcplumb_findings::{Code, Problem, Result, Text, text};
use serde::Deserialize;
use ts_rs::TS;

use super::Intent;
use super::recording::stop_recording_all;
use crate::Workbench;

/// Everything that can be asked of the write path. An `id` names an entry, and a `source` is `CLIENT` or `CLIENT:SCOPE`.
#[derive(Clone, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Action {
    Add {
        source: String,
        name: String,
        server: Server,
    },
    /// `seen` is the server as the user last saw it. An edit made elsewhere since then is not overwritten.
    Update {
        id: String,
        name: String,
        server: Server,
        seen: Box<Server>,
    },
    Remove {
        id: String,
    },
    SetEnabled {
        id: String,
        enabled: bool,
    },
    SetToolEnabled {
        id: String,
        tool: String,
        enabled: bool,
    },
    Copy {
        id: String,
        sources: Vec<String>,
        name: Option<String>,
    },
    Import {
        sources: Vec<String>,
        text: String,
        name: Option<String>,
    },
    SaveFile {
        source: String,
        text: String,
        fingerprint: Option<String>,
        plain_utf8: bool,
    },
    /// Without an id, every entry that can be.
    Record {
        id: Option<String>,
        on: bool,
    },
    /// Without clients, every one that is installed.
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

impl Action {
    /// The entry that it is about, if it names one.
    pub(super) fn entry_id(&self) -> Option<&str> {
        match self {
            Self::Update { id, .. }
            | Self::Remove { id }
            | Self::SetEnabled { id, .. }
            | Self::SetToolEnabled { id, .. }
            | Self::Copy { id, .. } => Some(id),
            Self::Record { id, .. } => id.as_deref(),
            _ => None,
        }
    }
}

impl Workbench {
    pub(super) async fn carry_out(&self, action: &Action, draft: &mut Draft) -> Result<Intent> {
        let entry = |id: &str| draft.catalog.entry(id);
        let sources = |ids: &[String]| {
            ids.iter().map(|id| draft.catalog.source(id).cloned()).collect::<Result<Vec<_>>>()
        };
        let labels = |sources: &[mcplumb_clients::Source]| {
            sources.iter().map(|source| source.client.label).collect::<Vec<_>>().join(", ")
        };
        let mut authored = Vec::new();
        let summary = match action {
            Action::Add { source, name, server } => {
                let source = draft.catalog.source(source)?.clone();
                draft.add(&source, name, server)?;
                authored.push(source.entry_id(name));
                text!("Add {name} to {}", "向 {} 添加 {name}", source.client.label)
            }
            Action::Update { id, name, server, seen } => {
                let entry = entry(id)?;
                if entry.server != **seen {
                    let message = text!(
                        "{id} has been edited elsewhere since you opened it.",
                        "在你打开 {id} 之后，它在别处被修改过。"
                    );
                    return Err(Problem::new(Code::StaleEdit, message)
                        .fix(text!("Open it again.", "请重新打开它。")));
                }
                // An edit need not show the whole command, so it accepts nothing that was not accepted before.
                if self.acceptance.is_accepted(&entry).await? {
                    authored.push(entry.source.entry_id(name));
                }
                draft.update(&entry, name, server)?;
                let (old, label) = (&entry.name, entry.source.client.label);
                if old == name {
                    text!("Edit {name} in {label}", "编辑 {label} 中的 {name}")
                } else {
                    text!(
                        "Rename {old} to {name} in {label}",
                        "把 {label} 中的 {old} 改名为 {name}"
                    )
                }
            }
            Action::Remove { id } => {
                let entry = entry(id)?;
                draft.remove_entry(&entry)?;
                about(text!("Remove", "删除"), &entry)
            }
            Action::SetEnabled { id, enabled } => {
                let entry = entry(id)?;
                draft.set_enabled(&entry, *enabled)?;
                about(
                    if *enabled {
                        text!("Switch on", "开启")
                    } else {
                        text!("Switch off", "关闭")
                    },
                    &entry,
                )
            }
            Action::SetToolEnabled { id, tool, enabled } => {
                let entry = entry(id)?;
                draft.set_tool_enabled(&entry, tool, *enabled)?;
                if draft.catalog.entry(&entry.id())?.wrapper.is_some() {
                    self.check_bridge_gets_through(&entry).await?;
                }
                about(
                    if *enabled {
                        text!("Switch on the tool {tool} of", "开启工具 {tool}：")
                    } else {
                        text!("Switch off the tool {tool} of", "关闭工具 {tool}：")
                    },
                    &entry,
                )
            }
            Action::Copy { id, sources: ids, name } => {
                let (entry, sources) = (entry(id)?, sources(ids)?);
                if sources.iter().any(|source| !source.may_be_foreign()) {
                    self.acceptance.check_accepted_for_copying(&entry).await?;
                }
                let is_accepted = self.acceptance.is_accepted(&entry).await?;
                for source in &sources {
                    let copy = draft.copy(&entry, source, name.as_ref().unwrap_or(&entry.name))?;
                    // A copy that needs the tap only to keep a tool off is better refused than broken.
                    if draft.catalog.entry(&copy)?.is_recorded() {
                        self.check_bridge_gets_through(&entry).await?;
                    }
                    if is_accepted {
                        authored.push(copy);
                    }
                }
                text!("Copy {} to {}", "把 {} 复制到 {}", entry.name, labels(&sources))
            }
            Action::Import { sources: ids, text, name } => {
                let (mut servers, sources) = (mcplumb_clients::import(text)?, sources(ids)?);
                match (name, servers.as_mut_slice()) {
                    (Some(name), [only]) => only.name = name.clone(),
                    (Some(_), _) => {
                        return Err(Problem::new(
                            Code::Usage,
                            text!(
                                "A name can be given to one server only, and the text has several.",
                                "只能为单个服务器指定名称，而文本中有多个。"
                            ),
                        ));
                    }
                    (None, _) => {}
                }
                sources.iter().try_for_each(|source| {
                    servers.iter().try_for_each(|server| draft.add_imported(server, source))
                })?;
                let names = servers
                    .iter()
                    .map(|server| server.name.as_str())
                    .collect::<Vec<_>>()
                    .join(", ");
                text!("Import {names} into {}", "把 {names} 导入 {}", labels(&sources))
            }
            Action::SaveFile { source, text, fingerprint, plain_utf8 } => {
                let source = draft.catalog.source(source)?.clone();
                draft.replace_file(&source, text, fingerprint.as_deref())?;
                if *plain_utf8 {
                    draft.save_as_plain_utf8(&source)?;
                }
                text!("Edit the file of {}", "编辑 {} 的文件", source.client.label)
            }
            Action::Record { id: Some(id), on } => {
                let entry = entry(id)?;
                if *on {
                    self.check_bridge_gets_through(&entry).await?;
                    draft.start_recording(&entry)?;
                } else {
                    draft.stop_recording(&entry)?;
                }
                about(
                    if *on {
                        text!("Start recording", "开始记录")
                    } else {
                        text!("Stop recording", "停止记录")
                    },
                    &entry,
                )
            }
            Action::Record { id: None, on: true } => self.start_recording_all(draft).await,
            Action::Record { id: None, on: false } => stop_recording_all(draft),
            Action::UseProfile { profile, clients } => {
                let switched = self.models.switch(draft, Some(profile), clients).await?;
                return Ok(Intent { unsaved: switched.to_keep, ..switched.summary.into() });
            }
            Action::ResetModel { clients } => {
                let switched = self.models.switch(draft, None, clients).await?;
                return Ok(Intent { unsaved: switched.to_keep, ..switched.summary.into() });
            }
            Action::Fix { repair } => self.repair(draft, *repair)?,
            Action::Undo { change } => {
                let (id, summary, record) = self.change_to_undo(*change).await?;
                draft.undo(&record)?;
                return Ok(Intent {
                    undoes: Some(id),
                    ..text!("Undo:", "撤销：").then(&summary).into()
                });
            }
            Action::BringBack { change } => {
                let record = self.still_wanted(*change).await?;
                let names = draft.catalog.dropped(&record).join(", ");
                draft.bring_back(&record)?;
                text!("Bring back {names}", "恢复 {names}")
            }
        };
        Ok(Intent { authored, ..summary.into() })
    }
}

pub(crate) fn about(verb: Text, entry: &Entry) -> Text {
    let (name, label) = (&entry.name, entry.source.client.label);
    match &entry.source.project {
        Some(project) => verb.then(&text!(
            "{name} in {label} ({})",
            " {label}（{}）中的 {name}",
            project.display()
        )),
        None => verb.then(&text!("{name} in {label}", " {label} 中的 {name}")),
    }
}
