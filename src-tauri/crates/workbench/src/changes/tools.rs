//! Switching tools by name or by pattern.

use std::sync::Arc;

use mcplumb_clients::{Draft, Entry, matches_pattern};
use mcplumb_findings::{Code, Problem, Result, Text, text};

use super::planner::{Effects, Planner};
use crate::launcher::Launcher;
use crate::probe::Prober;
use crate::seen_tools::{ListedTools, SeenTools};
use crate::target::{Speaking, Target, client_and_project};

const MAX_NAMES_IN_ADVICE: usize = 20;

/// Finds out what tools a server has.
pub struct ToolNames {
    seen_tools: Arc<SeenTools>,
    launcher: Arc<Launcher>,
    prober: Arc<Prober>,
}

struct KnownTools {
    names: Vec<String>,
    /// False if the server has never listed them, so that only those which are off are known.
    is_whole: bool,
}

impl ToolNames {
    pub(crate) fn new(
        seen_tools: &Arc<SeenTools>,
        launcher: &Arc<Launcher>,
        prober: &Arc<Prober>,
    ) -> Arc<Self> {
        Arc::new(Self {
            seen_tools: seen_tools.clone(),
            launcher: launcher.clone(),
            prober: prober.clone(),
        })
    }

    /// From its last check. A server that is on is asked where that does not settle the matter.
    async fn of(&self, entry: &Entry, patterns: &[String]) -> Result<KnownTools> {
        let known = self.as_last_seen(entry).await?;
        let is_settled = |pattern: &String| {
            known.names.contains(pattern) || (known.is_whole && !known.matching(pattern).is_empty())
        };
        if !entry.enabled || patterns.iter().all(is_settled) {
            return Ok(known);
        }
        let resolved = Box::pin(self.launcher.resolve(&Target::Entry { id: entry.id() })).await?;
        let run = self.prober.run_speaking(&resolved, None, &Speaking::as_client(&resolved)).await;
        if !(run.was_started() && run.works()) {
            return Ok(known);
        }
        // The data folder may be one that cannot be written.
        if let Err(problem) = self.seen_tools.remember(&ListedTools::new(entry, &run)).await {
            tracing::warn!("the tools will be listed again: {problem}");
        }
        let listed = run.tools.iter().filter_map(|tool| tool["name"].as_str());
        Ok(KnownTools::new(entry, listed.map(str::to_owned).collect(), true))
    }

    async fn as_last_seen(&self, entry: &Entry) -> Result<KnownTools> {
        let names = self.seen_tools.names(entry).await?;
        let is_whole = !names.is_empty();
        Ok(KnownTools::new(entry, names, is_whole))
    }
}

impl KnownTools {
    fn new(entry: &Entry, mut names: Vec<String>, is_whole: bool) -> Self {
        names.extend(entry.disabled_tools());
        names.sort();
        names.dedup();
        Self { names, is_whole }
    }

    /// A tool may have a star in its own name.
    fn matching(&self, pattern: &String) -> Vec<String> {
        if self.names.contains(pattern) {
            return vec![pattern.clone()];
        }
        self.names.iter().filter(|name| matches_pattern(name, pattern)).cloned().collect()
    }
}

impl Planner {
    /// Each pattern has to match a tool of at least one of the servers.
    pub(super) async fn set_tools_enabled(
        &self,
        draft: &mut Draft,
        ids: &[String],
        patterns: &[String],
        enabled: bool,
    ) -> Result<Effects> {
        let mut servers = Vec::new();
        for id in ids {
            let entry = draft.catalog.entry(id)?;
            servers.push((Box::pin(self.tool_names.of(&entry, patterns)).await?, entry));
        }
        let (mut switched, mut matched) = (Vec::new(), Vec::new());
        for (known, entry) in &servers {
            for pattern in patterns {
                let mut tools = known.matching(pattern);
                if tools.is_empty() && !known.is_whole && !is_pattern(pattern) {
                    draft.note(not_checked(entry, pattern));
                    tools.push(pattern.clone());
                }
                for tool in tools {
                    draft.set_tool_enabled(&draft.catalog.entry(&entry.id())?, &tool, enabled)?;
                    matched.push(pattern);
                    switched.push((entry.id(), tool));
                }
            }
        }
        if let Some(pattern) = patterns.iter().find(|pattern| !matched.contains(pattern)) {
            return Err(no_such_tool(pattern, &servers));
        }
        for (_, entry) in &servers {
            // Where the client has no switch for a tool, the tap hides it.
            if draft.catalog.entry(&entry.id())?.wrapper.is_some() {
                self.bridge_check.gets_through(entry).await?;
            }
        }
        switched.sort();
        switched.dedup();
        let tools: Vec<String> = switched.into_iter().map(|(_, tool)| tool).collect();
        let entries: Vec<Entry> = servers.into_iter().map(|(_, entry)| entry).collect();
        Ok(Effects::only(summary_of(&entries, &tools, enabled)))
    }
}

fn is_pattern(typed: &str) -> bool {
    typed.contains(['*', '?'])
}

fn summary_of(entries: &[Entry], tools: &[String], enabled: bool) -> Text {
    let count = tools.len();
    let [entry] = entries else {
        return if enabled {
            text!("Switch on {count} tools", "开启 {count} 个工具")
        } else {
            text!("Switch off {count} tools", "关闭 {count} 个工具")
        };
    };
    let (name, place) = (&entry.name, client_and_project(entry));
    match (tools, enabled) {
        ([tool], true) => text!(
            "Switch on the tool {tool} of {name} in {place}",
            "开启 {place} 中 {name} 的工具 {tool}"
        ),
        ([tool], false) => text!(
            "Switch off the tool {tool} of {name} in {place}",
            "关闭 {place} 中 {name} 的工具 {tool}"
        ),
        (_, true) => text!(
            "Switch on {count} tools of {name} in {place}",
            "开启 {place} 中 {name} 的 {count} 个工具"
        ),
        (_, false) => text!(
            "Switch off {count} tools of {name} in {place}",
            "关闭 {place} 中 {name} 的 {count} 个工具"
        ),
    }
}

fn not_checked(entry: &Entry, tool: &str) -> Text {
    let address = &entry.address;
    text!(
        "{address} has not listed its tools, so the name {tool} was not checked.",
        "{address} 没有列出过它的工具，因此未核对名称 {tool}。"
    )
}

fn no_such_tool(pattern: &str, servers: &[(KnownTools, Entry)]) -> Problem {
    let addresses: Vec<&str> = servers.iter().map(|(_, entry)| entry.address.as_str()).collect();
    let addresses = addresses.join(", ");
    if servers.iter().all(|(known, _)| !known.is_whole) {
        let message = text!(
            "{addresses} has not listed its tools, so nothing can match {pattern}.",
            "{addresses} 没有列出过它的工具，因此无法匹配 {pattern}。"
        );
        let fix = text!(
            "Switch it on and check it, or give each tool's whole name.",
            "请先开启并检查它，或给出每个工具的完整名称。"
        );
        return Problem::new(Code::NoSuchTool, message).fix(fix);
    }
    let mut names: Vec<&str> =
        servers.iter().flat_map(|(known, _)| &known.names).map(String::as_str).collect();
    names.sort_by_key(|name| (strsim::levenshtein(name, pattern), *name));
    names.dedup();
    names.truncate(MAX_NAMES_IN_ADVICE);
    let message = text!(
        "No tool of {addresses} matches {pattern}. Nothing was changed.",
        "{addresses} 没有与 {pattern} 匹配的工具。未做任何更改。"
    );
    let problem = Problem::new(Code::NoSuchTool, message);
    match names.join(", ").as_str() {
        "" => problem,
        names => problem.fix(text!("The nearest names are: {names}", "最接近的名称有：{names}")),
    }
}
