//! What tools cost, how much they are used, and whether they have changed.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use mcplumb_clients::{Entry, unified_diff};
use mcplumb_doctor::ToolChange;
use mcplumb_findings::{Result, mask};
use mcplumb_traffic::{Origin, ToolUse};
use serde::Serialize;
use serde_json::{Value, json};
use ts_rs::TS;

use super::recorded::was_started_in_project;
use crate::store::SeenTool;
use crate::target::ResolvedServer;
use crate::{Workbench, blocking};

#[derive(Serialize, TS)]
pub struct ToolCost {
    /// The entry's id.
    pub id: String,
    pub client: &'static str,
    pub server: String,
    pub project: Option<PathBuf>,
    pub tool: String,
    /// An estimate.
    pub tokens: usize,
    /// By the real client, as far as the log goes. None for a server that is not recorded.
    pub calls: Option<i64>,
    pub enabled: bool,
    /// The diff of a change that the doctor has not reported yet.
    pub changed: Option<String>,
}

impl SeenTool {
    /// A row may have been stored before its secret was known.
    fn masked(self) -> Self {
        let definition = mask::known_values(&self.definition);
        let previous = self
            .previous
            .as_deref()
            .map(mask::known_values)
            .filter(|previous| *previous != definition);
        Self { definition, previous, ..self }
    }
}

/// The tools that a server has just listed.
pub(super) struct Listing {
    entry: Entry,
    definitions: BTreeMap<String, String>,
}

impl Listing {
    pub fn new(entry: &Entry, tools: &[Value]) -> Self {
        let mut definitions = BTreeMap::new();
        for tool in tools {
            if let Some(name) = tool["name"].as_str() {
                // A server may put its own key into a description.
                definitions.insert(name.to_owned(), mask::known_values(&definition(tool)));
            }
        }
        Self { entry: entry.clone(), definitions }
    }
}

impl Workbench {
    /// The tools of every enabled server, as they were when it was last checked.
    pub async fn tool_costs(&self) -> Result<Vec<ToolCost>> {
        let entries = self.files.catalog().await.entries();
        let used =
            if let Ok(log) = self.log.reader().await { log.tool_use().await? } else { Vec::new() };
        let mut used_by_name: HashMap<(String, String), Vec<ToolUse>> = HashMap::new();
        for row in used {
            used_by_name
                .entry((row.client.clone().unwrap_or_default(), row.server.clone()))
                .or_default()
                .push(row);
        }
        let mut seen = Vec::new();
        for entry in entries.into_iter().filter(|entry| entry.enabled) {
            seen.push((self.seen_tools(&entry).await?, entry));
        }
        let count = move || {
            let mut costs = Vec::new();
            for (tools, entry) in seen {
                let of_name =
                    used_by_name.get(&(entry.source.client.id.to_owned(), entry.name.clone()));
                let used: Vec<&ToolUse> =
                    of_name.into_iter().flatten().filter(|row| is_use_of(&entry, row)).collect();
                costs.extend(tools.into_iter().map(|tool| cost(&entry, &tool.masked(), &used)));
            }
            costs
        };
        Ok(blocking(count).await)
    }

    pub(crate) async fn remember_tools(
        &self,
        resolved: &ResolvedServer,
        tools: &[Value],
    ) -> Result<()> {
        match &resolved.entry {
            Some(entry) => self.remember(&Listing::new(entry, tools)).await,
            None => Ok(()),
        }
    }

    /// Reads only. The changes stay unreported until [`Self::note_as_reported`].
    pub(super) async fn unreported_changes(&self, listing: &Listing) -> Result<Vec<ToolChange>> {
        let mut changes = Vec::new();
        for row in self.seen_tools(&listing.entry).await? {
            let SeenTool { tool, definition, previous, .. } = row.masked();
            // A server that failed has listed nothing.
            let now = if listing.definitions.is_empty() {
                Some(&definition)
            } else {
                listing.definitions.get(&tool)
            };
            let reported = previous.as_ref().unwrap_or(&definition);
            if let Some(now) = now.filter(|now| *now != reported) {
                changes.push(ToolChange { diff: unified_diff(reported, now), tool });
            }
        }
        Ok(changes)
    }

    /// If this cannot be stored, the changes are merely reported again.
    pub(super) async fn note_as_reported(&self, listings: &[Listing]) {
        for listing in listings {
            if self.remember(listing).await.is_ok() {
                self.store.forget_previous_definitions(&listing.entry.id()).await.ok();
            }
        }
    }

    async fn remember(&self, Listing { entry, definitions }: &Listing) -> Result<()> {
        let id = entry.id();
        let rows = self.seen_tools(entry).await?;
        self.mask_stored(&rows).await?;
        if let Some(row) = rows.first()
            && row.server != id
        {
            self.store.move_seen_tools(&row.server, &id).await?;
        }
        if definitions.is_empty() {
            return Ok(());
        }
        self.store.set_seen_tools(&id, definitions).await
    }

    async fn mask_stored(&self, rows: &[SeenTool]) -> Result<()> {
        for row in rows {
            let masked = row.clone().masked();
            if masked != *row {
                self.store.update_seen_tool(&masked).await?;
            }
        }
        Ok(())
    }

    /// Rows are kept under the full address. Older ones have the short one, which other folders may share.
    async fn seen_tools(&self, entry: &Entry) -> Result<Vec<SeenTool>> {
        let rows = self.store.seen_tools(&entry.id()).await?;
        if !rows.is_empty() || entry.short_id() == entry.id() {
            return Ok(rows);
        }
        let rows = self.store.seen_tools(&entry.short_id()).await?;
        // The short address is unique among the projects that a client's own file lists, but not among all on disk.
        if rows.is_empty() || !entry.source.shared {
            return Ok(rows);
        }
        let last_probe = self.recorded_by_name(entry, Origin::Probe).await;
        Ok(if was_started_in_project(entry, &last_probe) { rows } else { Vec::new() })
    }
}

/// For a row with the entry's client and name. Without an identity it counts only if no other entry could be meant.
fn is_use_of(entry: &Entry, row: &ToolUse) -> bool {
    match &row.identity {
        Some(identity) => *identity == entry.identity(),
        None => {
            !entry.source.shared
                && entry.address == format!("{}/{}", entry.source.client.id, entry.name)
        }
    }
}

fn cost(
    entry: &Entry,
    SeenTool { tool, definition, previous, .. }: &SeenTool,
    used: &[&ToolUse],
) -> ToolCost {
    let is_counted = entry.is_logged() || !used.is_empty();
    let calls = used.iter().filter(|row| row.tool == *tool).map(|row| row.calls).sum();
    ToolCost {
        id: entry.id(),
        client: entry.source.client.id,
        server: entry.name.clone(),
        project: entry.source.project.clone(),
        tool: tool.clone(),
        tokens: mcplumb_doctor::tokens(&serde_json::from_str(definition).unwrap_or_default()),
        calls: if is_counted { Some(calls) } else { None },
        enabled: !entry.disabled_tools().contains(tool),
        changed: previous.as_ref().map(|previous| unified_diff(previous, definition)),
    }
}

/// What a model is told of a tool, laid out for a diff.
pub(crate) fn definition(tool: &Value) -> String {
    format!(
        "{:#}\n",
        json!({
            "name": tool["name"],
            "description": tool["description"],
            "inputSchema": tool["inputSchema"],
            "outputSchema": tool["outputSchema"],
        })
    )
}
