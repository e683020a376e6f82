//! What tools cost, how much they are used, and whether they have changed.

use mcplumb_doctor::ToolChange;
use mcplumb_findings::Result;
use serde::Serialize;
use serde_json::{Value, json};
use ts_rs::TS;

use crate::target::Resolved;
use crate::{Workbench, blocking};

#[derive(Serialize, TS)]
pub struct ToolCost {
    /// The entry's id.
    pub id: String,
    pub client: &'static str,
    pub server: String,
    pub tool: String,
    /// An estimate.
    pub tokens: usize,
    /// By the real client, as far as the log goes. None for a server that is not recorded.
    pub calls: Option<i64>,
    pub enabled: bool,
    /// The diff of a change that the doctor has not reported yet.
    pub changed: Option<String>,
}

type SeenTool = (String, String, String, Option<String>);

impl Workbench {
    /// The tools of every enabled server, as they were when it was last checked.
    pub async fn tool_costs(&self) -> Result<Vec<ToolCost>> {
        let (entries, seen) = (self.catalog().await.entries(), self.seen_tools(None).await?);
        let used = if let Ok(log) = self.log().await { log.tool_use().await? } else { Vec::new() };
        let of_entry = move |entry: &mcplumb_clients::Entry| -> Vec<ToolCost> {
            let (id, client) = (entry.id(), entry.source.client.id);
            let used: Vec<_> =
                used.iter().filter(|row| row.client.as_deref() == Some(client) && row.server == entry.name).collect();
            let cost = |(_, tool, definition, previous): &SeenTool| ToolCost {
                id: id.clone(),
                client,
                server: entry.name.clone(),
                tool: tool.clone(),
                tokens: mcplumb_doctor::tokens(&serde_json::from_str(definition).unwrap_or_default()),
                calls: (entry.wrapper.is_some() || !used.is_empty())
                    .then(|| used.iter().filter(|row| row.tool == *tool).map(|row| row.calls).sum()),
                enabled: !entry.disabled_tools().contains(tool),
                changed: previous.as_ref().map(|previous| mcplumb_clients::unified_diff(previous, definition)),
            };
            seen.iter().filter(|(server, ..)| *server == id).map(cost).collect()
        };
        Ok(blocking(move || entries.iter().filter(|entry| entry.enabled).flat_map(of_entry).collect()).await)
    }

    pub(crate) async fn remember_tools(&self, resolved: &Resolved, tools: &[Value]) -> Result<()> {
        let Some(entry) = resolved.entry.as_ref().filter(|_| !tools.is_empty()) else { return Ok(()) };
        let definitions: Value =
            tools.iter().filter_map(|tool| Some((tool["name"].as_str()?, definition(tool)))).collect();
        let (id, definitions) = (entry.id(), definitions.to_string());
        let values = [Some(id.as_str()), Some(&definitions)];
        self.execute(
            "DELETE FROM seen_tools WHERE server = ?1 AND tool NOT IN (SELECT key FROM json_each(?2))",
            &values,
        )
        .await?;
        let remember =
            "INSERT INTO seen_tools (server, tool, definition) SELECT ?1, key, value FROM json_each(?2) WHERE true
            ON CONFLICT DO UPDATE SET previous = nullif(coalesce(previous, definition), excluded.definition),
                definition = excluded.definition
            WHERE definition != excluded.definition";
        self.execute(remember, &values).await
    }

    /// Each change is reported once.
    pub(super) async fn unreported_changes(&self, resolved: &Resolved, tools: &[Value]) -> Result<Vec<ToolChange>> {
        let Some(id) = resolved.entry.as_ref().map(mcplumb_clients::Entry::id) else { return Ok(Vec::new()) };
        self.remember_tools(resolved, tools).await?;
        let seen = self.seen_tools(Some(&id)).await?;
        self.execute("UPDATE seen_tools SET previous = NULL WHERE server = ? AND previous IS NOT NULL", &[Some(&id)])
            .await?;
        Ok(seen
            .into_iter()
            .filter_map(|(_, tool, definition, previous)| {
                Some(ToolChange { tool, diff: mcplumb_clients::unified_diff(&previous?, &definition) })
            })
            .collect())
    }

    async fn seen_tools(&self, server: Option<&str>) -> Result<Vec<SeenTool>> {
        let store = self.store().await?;
        store.checked(
            sqlx::query_as("SELECT * FROM seen_tools WHERE server = coalesce(?, server) ORDER BY tool")
                .bind(server)
                .fetch_all(&store.pool)
                .await,
        )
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
