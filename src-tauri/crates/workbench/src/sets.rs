//! Named sets of servers. A set holds names, and so fits any client and any project.

use std::sync::Arc;

use mcplumb_clients::{CLIENTS, Entry};
use mcplumb_findings::{Code, Problem, Result, text};
use serde::Serialize;
use ts_rs::TS;

use crate::client_files::ClientFiles;
use crate::store::UserStore;

#[derive(Serialize, TS)]
pub struct SetRow {
    pub name: String,
    pub servers: Vec<String>,
    /// Those that have servers of the user's own, outside projects.
    pub clients: Vec<SetInClient>,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SetInClient {
    pub id: &'static str,
    pub label: &'static str,
    /// Exactly those of its servers are on that the set has.
    pub in_use: bool,
    /// Using the set would switch every server of it off, though the set is not empty.
    pub has_none: bool,
}

pub struct Sets {
    store: Arc<UserStore>,
    files: Arc<ClientFiles>,
}

impl Sets {
    pub(crate) fn new(store: &Arc<UserStore>, files: &Arc<ClientFiles>) -> Arc<Self> {
        Arc::new(Self { store: store.clone(), files: files.clone() })
    }

    pub async fn list(&self) -> Result<Vec<SetRow>> {
        let sets = self.store.sets().await?;
        if sets.is_empty() {
            return Ok(Vec::new());
        }
        let mut entries = self.files.catalog().await.seen_from_no_project().entries_of_no_project();
        entries.retain(|entry| entry.source.is_writable());
        let row = |(name, servers): (String, Vec<String>)| SetRow {
            name,
            clients: in_each_client(&servers, &entries),
            servers,
        };
        Ok(sets.into_iter().map(row).collect())
    }
}

fn in_each_client(set: &[String], entries: &[Entry]) -> Vec<SetInClient> {
    let mut rows = Vec::new();
    for client in CLIENTS {
        let own: Vec<_> = entries.iter().filter(|it| it.source.client.id == client.id).collect();
        if own.is_empty() {
            continue;
        }
        let has_none = !set.is_empty() && !own.iter().any(|entry| is_in_set(set, entry));
        let in_use = !has_none && own.iter().all(|entry| entry.enabled == is_in_set(set, entry));
        rows.push(SetInClient { id: client.id, label: client.label, in_use, has_none });
    }
    rows
}

/// A copy has another name in a client that refuses the first.
pub(crate) fn is_in_set(set: &[String], entry: &Entry) -> bool {
    let client = entry.source.client;
    set.iter().any(|name| {
        *name == entry.name || client.better_name(name, &entry.server).as_ref() == Some(&entry.name)
    })
}

pub(crate) fn check_set_name(name: &str) -> Result<()> {
    if !name.is_empty() && name.trim() == name && !name.contains(char::is_control) {
        return Ok(());
    }
    let message = text!(
        "A set needs a name, without control characters or spaces at its ends.",
        "组合需要一个名称，且不能包含控制字符或首尾空格。"
    );
    Err(Problem::new(Code::BadInput, message))
}
