//! The tools that each server listed last: what they cost, how much they are used, and whether they
//! have changed.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use mcplumb_clients::{Entry, unified_diff};
use mcplumb_doctor::ToolChange;
use mcplumb_findings::{Result, mask};
use mcplumb_traffic::{Origin, ToolUse};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::client_files::ClientFiles;
use crate::context_cost::{ContextCost, SeenServer};
use crate::probe::ProbeRun;
use crate::store::{SeenOutline, SeenTool, UserStore};
use crate::traffic_log::TrafficLog;
use crate::{blocking, recorded};

/// The tools that a server has just listed.
pub(crate) struct ListedTools {
    entry: Entry,
    definitions: BTreeMap<String, String>,
    /// None if the server was not started. It has no tools if the server failed.
    outline: Option<SeenOutline>,
}

impl ListedTools {
    pub fn new(entry: &Entry, run: &ProbeRun) -> Self {
        let mut definitions = BTreeMap::new();
        let mut outline = Vec::new();
        for tool in &run.tools {
            if let Some(name) = tool["name"].as_str() {
                // A server may put its own key into a description.
                definitions.insert(name.to_owned(), mask::known_values(&definition(tool)));
                outline.push(json!({ "name": name, "_meta": tool["_meta"] }));
            }
        }
        let instructions = run.greeting.as_ref().and_then(|it| it.instructions.as_deref());
        let outline = SeenOutline {
            instructions: instructions.filter(|text| !text.is_empty()).map(mask::known_values),
            outline: mask::known_values(&Value::from(outline).to_string()),
        };
        let outline = if run.was_started() { Some(outline) } else { None };
        Self { entry: entry.clone(), definitions, outline }
    }
}

pub struct SeenTools {
    store: Arc<UserStore>,
    files: Arc<ClientFiles>,
    log: Arc<TrafficLog>,
}

impl SeenTools {
    pub(crate) fn new(
        store: &Arc<UserStore>,
        files: &Arc<ClientFiles>,
        log: &Arc<TrafficLog>,
    ) -> Arc<Self> {
        Arc::new(Self { store: store.clone(), files: files.clone(), log: log.clone() })
    }

    /// Of every server that its client starts, as it was when it was last checked.
    pub async fn context(&self) -> Result<ContextCost> {
        let catalog = self.files.catalog().await;
        let entries = catalog.entries();
        let uses = self.uses_by_client_and_name().await?;
        let mut servers = Vec::new();
        for entry in entries.iter().filter(|entry| entry.enabled) {
            let seen = self.last_seen(entry).await?;
            if !seen.tools.is_empty() && !catalog.is_refused(entry) {
                let key = (entry.source.client.id.to_owned(), entry.name.clone());
                let of_name = uses.get(&key).map(Vec::as_slice).unwrap_or_default();
                servers.push(SeenServer { calls: calls_by_tool(entry, of_name), ..seen });
            }
        }
        Ok(blocking(move || ContextCost::of(&catalog, &entries, &servers)).await)
    }

    /// As if the server were on, and its client had no other.
    pub(crate) async fn cost_of(&self, entry: &Entry) -> Result<ContextCost> {
        let seen = self.last_seen(entry).await?;
        Ok(blocking(move || seen.cost_alone()).await)
    }

    pub(crate) async fn names(&self, entry: &Entry) -> Result<Vec<String>> {
        Ok(self.rows_of(entry).await?.into_iter().map(|row| row.tool).collect())
    }

    /// Without its calls.
    async fn last_seen(&self, entry: &Entry) -> Result<SeenServer> {
        let mut definitions = BTreeMap::new();
        let mut changes = HashMap::new();
        for row in self.rows_of(entry).await? {
            let SeenTool { tool, definition, previous, .. } = masked(row);
            if let Some(previous) = previous {
                changes.insert(tool.clone(), unified_diff(&previous, &definition));
            }
            let mut listed = as_stored::<Map<String, Value>>(&definition);
            listed.insert("name".to_owned(), tool.as_str().into());
            definitions.insert(tool, Value::from(listed));
        }
        let mut tools = Vec::new();
        let mut instructions = None;
        if let Some(seen) = self.store.seen_outline(&entry.id()).await? {
            instructions = seen.instructions;
            for outlined in as_stored::<Vec<Value>>(&seen.outline) {
                let name = outlined["name"].as_str().unwrap_or_default();
                if let Some(mut tool) = definitions.remove(name) {
                    tool["_meta"] = outlined["_meta"].clone();
                    tools.push(tool);
                }
            }
        } else {
            // It was last checked by a version that kept no outline.
            tools.extend(definitions.into_values());
        }
        Ok(SeenServer { entry: entry.clone(), tools, instructions, changes, calls: None })
    }

    /// Reads only. The changes stay unreported until [`Self::note_as_reported`].
    pub(crate) async fn unreported_changes(&self, listed: &ListedTools) -> Result<Vec<ToolChange>> {
        let mut changes = Vec::new();
        for row in self.rows_of(&listed.entry).await? {
            let SeenTool { tool, definition, previous, .. } = masked(row);
            let now = match listed.definitions.get(&tool) {
                Some(now) => now,
                // A server that failed has listed nothing.
                None if listed.definitions.is_empty() => &definition,
                None => continue,
            };
            let reported = previous.as_ref().unwrap_or(&definition);
            if now != reported {
                changes.push(ToolChange { diff: unified_diff(reported, now), tool });
            }
        }
        Ok(changes)
    }

    /// If this cannot be stored, the changes are merely reported again.
    pub(crate) async fn note_as_reported(&self, lists: &[ListedTools]) {
        for listed in lists {
            if let Err(problem) = self.remember_as_reported(listed).await {
                tracing::warn!("changed tools will be reported again: {problem}");
            }
        }
    }

    pub(crate) async fn remember(&self, listed: &ListedTools) -> Result<()> {
        let id = listed.entry.id();
        let rows = self.rows_of(&listed.entry).await?;
        for row in &rows {
            let masked = masked(row.clone());
            if masked != *row {
                self.store.update_seen_tool(&masked).await?;
            }
        }
        if let Some(row) = rows.first()
            && row.server != id
        {
            self.store.move_seen_tools(&row.server, &id).await?;
        }
        if let Some(outline) = &listed.outline {
            self.store.set_seen_outline(&id, outline).await?;
        }
        // A server that failed keeps its definitions, for later ones to be compared with.
        if listed.definitions.is_empty() {
            return Ok(());
        }
        self.store.set_seen_tools(&id, &listed.definitions).await
    }

    async fn remember_as_reported(&self, listed: &ListedTools) -> Result<()> {
        self.remember(listed).await?;
        self.store.forget_previous_definitions(&listed.entry.id()).await
    }

    /// Rows are kept under the full address. Older ones have the short one, which other folders may
    /// share.
    async fn rows_of(&self, entry: &Entry) -> Result<Vec<SeenTool>> {
        let rows = self.store.seen_tools(&entry.id()).await?;
        if !rows.is_empty() || entry.short_id() == entry.id() {
            return Ok(rows);
        }
        let rows = self.store.seen_tools(&entry.short_id()).await?;
        // The short address is unique among the projects that a client's own file lists, but not
        // among all on disk.
        if rows.is_empty() || !entry.source.shared {
            return Ok(rows);
        }
        let last_probe = recorded::by_name(&self.log, entry, Origin::Probe).await;
        if recorded::was_started_in_project(entry, &last_probe) { Ok(rows) } else { Ok(Vec::new()) }
    }

    async fn uses_by_client_and_name(&self) -> Result<HashMap<(String, String), Vec<ToolUse>>> {
        let mut uses: HashMap<_, Vec<_>> = HashMap::new();
        // Costs are worth showing without a log.
        let Ok(log) = self.log.reader().await else { return Ok(uses) };
        for used in log.tool_use().await? {
            let key = (used.client.clone().unwrap_or_default(), used.server.clone());
            uses.entry(key).or_default().push(used);
        }
        Ok(uses)
    }
}

/// A row may have been stored before its secret was known.
fn masked(row: SeenTool) -> SeenTool {
    let definition = mask::known_values(&row.definition);
    let mut previous = row.previous.as_deref().map(mask::known_values);
    if previous.as_ref() == Some(&definition) {
        previous = None;
    }
    SeenTool { definition, previous, ..row }
}

/// For a row with the entry's client and name. Without an identity it counts only if no other entry
/// could be meant.
fn is_use_of(entry: &Entry, row: &ToolUse) -> bool {
    match &row.identity {
        Some(identity) => *identity == entry.identity(),
        None => {
            !entry.source.shared
                && entry.address == format!("{}/{}", entry.source.client.id, entry.name)
        }
    }
}

/// None for a server that is not recorded.
fn calls_by_tool(entry: &Entry, uses_of_name: &[ToolUse]) -> Option<HashMap<String, i64>> {
    let mut calls = HashMap::new();
    for used in uses_of_name.iter().filter(|used| is_use_of(entry, used)) {
        *calls.entry(used.tool.clone()).or_default() += used.calls;
    }
    if entry.is_logged() || !calls.is_empty() { Some(calls) } else { None }
}

/// Masking a secret, such as a number, can leave text that is no longer JSON.
fn as_stored<T: DeserializeOwned + Default>(text: &str) -> T {
    serde_json::from_str(text).unwrap_or_else(|error| {
        tracing::debug!("a part of a server's cost is not counted: {error}");
        T::default()
    })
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
