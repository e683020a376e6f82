//! One run of a server under its real client, as the log has it.

use std::ops::RangeInclusive;
use std::time::Duration;

use mcplumb_mcp::{Content, Direction, Envelope, Exit, Kind, Note, begins_complaint};
use mcplumb_system::code_page;
use serde_json::Value;

use crate::Seen;

/// Stderr is another pipe, so a line may be read a little after the answer that it belongs to.
const STDERR_LAG_MICROS: i64 = 50_000;
const MAX_STDERR_LINES: usize = 40;
const MAX_LINE_BYTES: usize = 1000;
/// SIGHUP, SIGINT and SIGTERM, with which clients and terminals stop a server.
const STOP_SIGNALS: [i32; 3] = [1, 2, 15];
/// A shell reports a signal as this plus its number.
const SIGNAL_STATUS: i32 = 128;

#[derive(Clone, Default)]
pub struct RecordedSession {
    /// Oldest first. Of a long session these are only some.
    pub exchanges: Vec<LoggedExchange>,
    /// The time now, if it has not ended.
    pub running_at: Option<i64>,
    /// The entry's file has not been written since it began.
    pub began_after_last_edit: bool,
    /// The names of those that the client gave the server, if they are known.
    pub variables: Vec<String>,
}

/// A request with all that belongs to it, or frames that stand alone.
#[derive(Clone)]
pub struct LoggedExchange {
    pub id: i64,
    pub method: Option<String>,
    /// Such as the tool of a call.
    pub subject: Option<String>,
    /// The log knows this even of an answer that was not read whole.
    pub is_answered_with_error: bool,
    pub frames: Vec<Seen>,
}

impl LoggedExchange {
    pub(super) fn is(&self, method: &str) -> bool {
        self.method.as_deref() == Some(method)
    }

    /// None if its start has been pruned, or it is no request.
    pub(super) fn request(&self) -> Option<&Seen> {
        let first = self.frames.first()?;
        let is_request = first.frame.content == Content::Message
            && (!first.is_whole() || Envelope::parse(&first.frame.bytes).kind == Kind::Request);
        if is_request { Some(first) } else { None }
    }

    pub(super) fn answer(&self) -> Option<&Seen> {
        let direction = self.request()?.frame.direction.opposite();
        self.messages(direction)
            .find(|seen| !seen.is_whole() || Envelope::parse(&seen.frame.bytes).is_answer())
    }

    pub(super) fn cancellation(&self) -> Option<&Seen> {
        let direction = self.request()?.frame.direction;
        self.messages(direction)
            .find(|seen| Envelope::parse(&seen.frame.bytes).is("notifications/cancelled"))
    }

    pub(super) fn has_progress(&self) -> bool {
        self.messages(Direction::ToClient)
            .any(|seen| Envelope::parse(&seen.frame.bytes).is("notifications/progress"))
    }

    fn messages(&self, direction: Direction) -> impl Iterator<Item = &Seen> {
        self.frames.iter().filter(move |seen| {
            seen.frame.content == Content::Message && seen.frame.direction == direction
        })
    }
}

impl RecordedSession {
    pub(super) fn has_calls(&self) -> bool {
        self.exchanges.iter().any(|exchange| exchange.is("tools/call"))
    }

    /// In the order of their times.
    pub(super) fn frames(&self) -> Vec<&Seen> {
        self.frames_within(i64::MIN..=i64::MAX)
    }

    pub(super) fn frames_within(&self, times: RangeInclusive<i64>) -> Vec<&Seen> {
        let mut frames = Vec::new();
        for exchange in &self.exchanges {
            frames.extend(exchange.frames.iter().filter(|seen| times.contains(&seen.frame.time)));
        }
        frames.sort_by_key(|seen| seen.frame.time);
        frames
    }

    /// Nothing is known of what came after this.
    pub(super) fn seen_until(&self) -> i64 {
        let last_frames = self.exchanges.iter().filter_map(|exchange| exchange.frames.last());
        let last = last_frames.map(|seen| seen.frame.time).max();
        self.running_at.or(last).unwrap_or_default()
    }

    pub(super) fn tools(&self) -> Vec<Value> {
        let mut tools = Vec::new();
        // The newest definition of a tool comes first, and so is the one that is found.
        for listing in self.exchanges.iter().rev().filter(|exchange| exchange.is("tools/list")) {
            let Some(answer) = listing.answer() else { continue };
            let listed = Envelope::parse(&answer.frame.bytes).get::<Vec<Value>>("tools");
            tools.extend(listed.unwrap_or_default());
        }
        tools
    }

    /// The folder in which the client started the server.
    pub(super) fn folder(&self) -> Option<String> {
        let start = self.find(|seen| seen.frame.content == Content::Start)?;
        let start: Value = serde_json::from_slice(&start.frame.bytes).ok()?;
        Some(start["cwd"].as_str()?.to_owned())
    }

    /// The last lines that the server wrote between these times.
    pub(super) fn stderr_within(&self, times: RangeInclusive<i64>) -> String {
        self.stderr_exactly(*times.start()..=times.end().saturating_add(STDERR_LAG_MICROS))
    }

    pub(super) fn stderr_before(&self, time: i64) -> String {
        self.stderr_exactly(i64::MIN..=time)
    }

    /// When an older server complained of `server/discover`, before a handshake that worked.
    fn complaints(&self) -> Vec<RangeInclusive<i64>> {
        let complaint = |discovery: &LoggedExchange| {
            let greeting =
                self.exchanges.iter().find(|it| it.id > discovery.id && it.is("initialize"))?;
            let end = greeting.answer().filter(|_| !greeting.is_answered_with_error)?.frame.time;
            let frames = self.frames_within(discovery.request()?.frame.time..=end);
            let mut stderr = frames.iter().filter(|seen| seen.frame.content == Content::Stderr);
            Some(stderr.find(|seen| begins_complaint(&seen.frame.bytes))?.frame.time..=end)
        };
        self.exchanges.iter().filter(|it| it.is("server/discover")).filter_map(complaint).collect()
    }

    fn stderr_exactly(&self, times: RangeInclusive<i64>) -> String {
        let (mut lines, complaints) = (Vec::new(), self.complaints());
        for seen in self.frames_within(times) {
            let is_complaint = complaints.iter().any(|times| times.contains(&seen.frame.time));
            if seen.frame.content == Content::Stderr && !is_complaint {
                let bytes = &seen.frame.bytes[..seen.frame.bytes.len().min(MAX_LINE_BYTES)];
                lines.push(code_page::readable(bytes));
            }
        }
        lines[lines.len().saturating_sub(MAX_STDERR_LINES)..].join("\n")
    }

    /// The end of a server that its client did not stop.
    pub(super) fn own_exit(&self) -> Option<&Seen> {
        let seen = self.find(|seen| matches!(seen.frame.content, Content::Exit(_)))?;
        let has_left_unasked = self.has_note(Note::LeftUnasked);
        let is_own = match seen.frame.content {
            Content::Exit(Exit::Signal(signal)) if STOP_SIGNALS.contains(&signal) => false,
            Content::Exit(Exit::Code(code)) if is_status_of_stop_signal(code) => false,
            // The tap leaves no note about a server that has not said a word.
            Content::Exit(exit) if !self.has_any_answer() => exit.is_failure() || has_left_unasked,
            _ => has_left_unasked,
        };
        if is_own { Some(seen) } else { None }
    }

    /// For an error that a reloading tap gave in its server's place: the crash that it stands for.
    pub(super) fn crash_behind(&self, answer: &Seen) -> Option<&Seen> {
        let later = self.frames_within(answer.frame.time..=i64::MAX);
        let mut events = later
            .into_iter()
            .filter(|seen| matches!(seen.frame.content, Content::Note(_) | Content::Exit(_)));
        events.next().filter(|seen| seen.frame.content == Content::Note(Note::LeftUnasked))?;
        events.next()
    }

    /// The tap itself answers the calls of a tool that is switched off.
    pub(super) fn kept_tool_off(&self, tool: &str) -> bool {
        let names_it = |seen: &Seen| {
            seen.frame.content == Content::Note(Note::CallRefused)
                && seen.excerpt().split([' ', ',']).any(|word| word == tool)
        };
        self.find(names_it).is_some()
    }

    pub(super) fn find(&self, fits: impl Fn(&Seen) -> bool) -> Option<&Seen> {
        self.exchanges.iter().flat_map(|exchange| &exchange.frames).find(|seen| fits(seen))
    }

    fn has_note(&self, note: Note) -> bool {
        self.find(|seen| seen.frame.content == Content::Note(note)).is_some()
    }

    fn has_any_answer(&self) -> bool {
        self.exchanges.iter().any(|exchange| exchange.answer().is_some())
    }
}

fn is_status_of_stop_signal(code: i32) -> bool {
    STOP_SIGNALS.iter().any(|signal| SIGNAL_STATUS + signal == code)
}

/// Zero if they are in the wrong order.
pub(super) fn time_between(start: i64, end: i64) -> Duration {
    Duration::from_micros(end.saturating_sub(start).max(0) as u64)
}
