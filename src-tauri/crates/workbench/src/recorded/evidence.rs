//! Reads those parts of recorded sessions that the doctor judges, within fixed bounds.

use std::collections::BTreeMap;

use mcplumb_doctor::{LoggedExchange, RecordedSession};
use mcplumb_findings::Result;
use mcplumb_mcp::{Content, Envelope, Note};
use mcplumb_traffic::{Exchange, Log, Status};
use serde_json::Value;

use crate::traffic_log::{JUDGED_BYTES, TrafficLog, as_evidence};

/// How many exchanges are read of a session's start, of its end, and of its faults.
const OUTLINE_EXCHANGES: u32 = 30;
const NEIGHBOURS_PER_CALL: u32 = 30;
/// The newest of a session's failed calls are read with what went on around them.
const CALLS_WITH_NEIGHBOURS: usize = 30;
/// So are its last calls, whatever their status.
const LAST_CALLS: usize = 6;
/// Lines of stderr are grouped, so those of a call may be in a row that began just before it. They
/// also may come just after its answer.
const MARGIN_MICROS: i64 = 250_000;
/// A list of tools is of use only whole.
const LISTING_BYTES: i64 = 4 << 20;
/// Once a review has read this much, it reads only the start of each further frame.
const BUDGET_BYTES: usize = 16 << 20;
const START_BYTES: i64 = 4 << 10;

pub struct SessionReader<'a> {
    log: &'a Log,
    bytes_read: usize,
}

impl<'a> SessionReader<'a> {
    pub fn new(log: &'a Log) -> Self {
        Self { log, bytes_read: 0 }
    }

    /// `calls` are the chosen ones of this session, oldest first.
    pub async fn read(&mut self, session: i64, calls: &[Exchange]) -> Result<Vec<LoggedExchange>> {
        let mut chosen = self.log.outline_of(session, OUTLINE_EXCHANGES).await?;
        let failed = calls.iter().rev().filter(|call| call.status != Status::Ok);
        // A result may be an error without saying so.
        for call in failed.take(CALLS_WITH_NEIGHBOURS).chain(calls.iter().rev().take(LAST_CALLS)) {
            chosen.extend(self.neighbours_of(call).await?);
        }
        chosen.extend_from_slice(calls);
        let mut exchanges = self.with_frames(chosen).await?;
        exchanges.drain(..start_of_newest_code(&exchanges));
        Ok(exchanges)
    }

    pub async fn tools_listed_in(&self, exchange: i64) -> Result<Vec<Value>> {
        let frames = self.log.frames_of(exchange, LISTING_BYTES).await?;
        let mut lists = frames.iter().filter_map(|frame| Envelope::parse(&frame.raw).get("tools"));
        Ok(lists.next().unwrap_or_default())
    }

    async fn neighbours_of(&self, call: &Exchange) -> Result<Vec<Exchange>> {
        let end = match call.duration {
            Some(duration) => call.time + duration + MARGIN_MICROS,
            None => i64::MAX,
        };
        self.log.neighbours_of(call, call.time - MARGIN_MICROS..=end, NEIGHBOURS_PER_CALL).await
    }

    /// Each once, and oldest first.
    async fn with_frames(&mut self, exchanges: Vec<Exchange>) -> Result<Vec<LoggedExchange>> {
        let by_id: BTreeMap<i64, Exchange> =
            exchanges.into_iter().map(|exchange| (exchange.id, exchange)).collect();
        let mut logged = Vec::new();
        // The newest matter most, so they get the budget.
        for Exchange { id, method, subject, status, .. } in by_id.into_values().rev() {
            let byte_limit = match method.as_deref() {
                _ if self.bytes_read > BUDGET_BYTES => START_BYTES,
                Some("tools/list") => LISTING_BYTES,
                _ => JUDGED_BYTES,
            };
            let frames = self.log.frames_of(id, byte_limit).await?;
            self.bytes_read += frames.iter().map(|frame| frame.raw.len()).sum::<usize>();
            logged.push(LoggedExchange {
                id,
                method,
                subject,
                is_answered_with_error: matches!(status, Status::ToolError | Status::ProtocolError),
                frames: frames.iter().map(as_evidence).collect(),
            });
        }
        logged.reverse();
        Ok(logged)
    }
}

/// What ran before the tap restarted its server for a save or a request was other code.
fn start_of_newest_code(exchanges: &[LoggedExchange]) -> usize {
    let begins_with = |exchange: &LoggedExchange, content| {
        exchange.frames.first().is_some_and(|seen| seen.frame.content == content)
    };
    let Some(note) =
        exchanges.iter().rposition(|it| begins_with(it, Content::Note(Note::Restarting)))
    else {
        return 0;
    };
    note + exchanges[note..].iter().position(|it| begins_with(it, Content::Start)).unwrap_or(0)
}

/// One call with the list of its session's tools and, if it failed, with what went on around it.
pub async fn surroundings_of_call(log: &TrafficLog, call: &Exchange) -> Result<RecordedSession> {
    let mut reader = SessionReader::new(log.reader().await?);
    let mut chosen = vec![call.clone()];
    if let Some(listing) = reader.log.first_with_method(call.connection_id, "tools/list").await? {
        chosen.push(log.exchange(listing).await?);
    }
    if call.status != Status::Ok {
        chosen.extend(reader.neighbours_of(call).await?);
    }
    Ok(RecordedSession { exchanges: reader.with_frames(chosen).await?, ..Default::default() })
}
