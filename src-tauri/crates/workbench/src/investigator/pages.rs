//! Reads the pages that a server's tools name, and finds what their policies have blocked.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use mcplumb_doctor::{Seen, Trials};
use mcplumb_findings::Result;
use mcplumb_mcp::apps::{self, Page};
use mcplumb_mcp::{Content, Note};
use mcplumb_traffic::Origin;

use super::Investigator;
use crate::probe::ProbeRun;
use crate::target::{ResolvedServer, Speaking};
use crate::traffic_log::as_evidence;

/// No further page is asked for after this.
const READING_LIMIT: Duration = Duration::from_secs(10);
const SHOWINGS_SEARCHED: u32 = 50;
const NOTE_BYTES: i64 = 4096;

impl Investigator {
    pub(super) async fn try_pages(
        &self,
        resolved: &ResolvedServer,
        run: &ProbeRun,
        limit: Duration,
        trials: &mut Trials,
    ) {
        // Each with the first tool that names it.
        let mut uris = BTreeMap::new();
        for tool in &run.tools {
            if let Some(uri) = apps::page_uri(tool) {
                uris.entry(uri).or_insert(tool["name"].as_str().unwrap_or("?"));
            }
        }
        if uris.is_empty() {
            return;
        }
        let pages = match self.read_pages(resolved, uris, limit).await {
            Ok(pages) => pages,
            Err(problem) => return tracing::debug!("no page was read: {problem}"),
        };
        for page in pages {
            match page {
                Ok(page) => {
                    trials.page_problems.extend(page.policy_problem());
                    match self.blocked_when_shown(resolved, &page).await {
                        Ok(notes) => trials.blocked_loads.extend(notes),
                        Err(problem) => tracing::debug!("blocked loads are left out: {problem}"),
                    }
                }
                Err(problem) => trials.page_problems.push(problem),
            }
        }
    }

    /// In a start of its own, so that a server which dies of it has not failed its probe.
    async fn read_pages(
        &self,
        resolved: &ResolvedServer,
        uris: BTreeMap<&str, &str>,
        limit: Duration,
    ) -> Result<Vec<Result<Page>>> {
        let recording = self.log.record(resolved.label(Origin::Probe));
        let speaking = Speaking::as_client(resolved);
        let options = speaking.options(resolved, recording.observer(), Some(limit));
        let target = self.launcher.link_target(resolved, &options.observer, None).await?;
        let connection = speaking.open(&target, options).await?;
        if let Err(problem) = speaking.first_requests(&connection, limit).await {
            connection.close().await;
            return Err(problem);
        }
        let started = Instant::now();
        let mut pages = Vec::new();
        for (uri, tool) in uris {
            pages.push(Page::read(&connection, uri, tool).await);
            // A server that has died cannot deliver its other pages, sound as they may be.
            if started.elapsed() > READING_LIMIT || connection.has_closed() {
                break;
            }
        }
        connection.close().await;
        Ok(pages)
    }

    /// Nothing, once the page or its policy has changed.
    async fn blocked_when_shown(
        &self,
        resolved: &ResolvedServer,
        page: &Page,
    ) -> Result<Vec<Seen>> {
        let (log, label, opening) =
            (self.log.reader().await?, resolved.label(Origin::Page), page.note().bytes);
        let mut blocked = Vec::new();
        for showing in log.connections(Some(&label), SHOWINGS_SEARCHED).await? {
            let notes = log.notes_of(showing.id, NOTE_BYTES).await?;
            if notes.first().is_some_and(|first| first.raw == opening) {
                blocked.extend(notes.iter().map(as_evidence));
            }
        }
        blocked.retain(|seen| seen.frame.content == Content::Note(Note::LoadBlocked));
        Ok(blocked)
    }
}
