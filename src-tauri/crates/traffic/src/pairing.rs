//! Decides which exchange each frame of a connection belongs to. It does no I/O.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use mcplumb_findings::mask;
use mcplumb_mcp::{Content, Direction, Envelope, Frame, HttpHead, Kind};
use serde_json::value::RawValue;

use crate::writer::RowId;
use crate::{FrameKind, Status, Unstored};

/// Beyond this many unanswered requests, the older ones stay pending in the log but are no longer matched.
const MAX_OPEN: usize = 100_000;
const MAX_LANES: usize = 4096;
const MAX_SAME_ID: usize = 1024;
const BURST_MICROS: i64 = 100_000;
const BURST_LINES: usize = 200;
const SUBJECT_BYTES: usize = 200;

/// How an exchange began. Frames share it, and the writer notes its row here.
#[derive(Debug)]
pub struct Opening {
    pub time: i64,
    pub direction: Direction,
    pub method: Option<String>,
    pub subject: Option<String>,
    pub status: Status,
    pub row: RowId,
}

pub struct Step {
    pub frame: Frame,
    pub kind: FrameKind,
    pub method: Option<String>,
    pub exchange: Arc<Opening>,
    /// The exchanges that this frame ends. Only a batch or an exit ends several.
    pub ends: Vec<(Arc<Opening>, Status)>,
}

/// Both sides number their own requests, and so does each session behind a proxy.
type Key = (Direction, u64, String);

struct Open {
    exchange: Arc<Opening>,
    http_exchange: u64,
    progress: Option<Key>,
    /// Cancelled or failed. A late answer still joins it.
    ended: bool,
}

#[derive(Default)]
pub struct Pairing {
    open: HashMap<Key, Vec<Open>>,
    progress: HashMap<Key, Arc<Opening>>,
    by_http_exchange: BTreeMap<u64, Arc<Opening>>,
    /// Heads of HTTP responses that began with something other than their answer, by http_exchange.
    early_heads: BTreeMap<u64, Box<HttpHead>>,
    /// The latest run of stderr, with its number of lines.
    burst: Option<(Arc<Opening>, usize)>,
    /// In an import, by http_exchange: the exchanges that lack a frame, and so cannot be paired by their messages.
    incomplete: HashMap<u64, (Arc<Opening>, Status)>,
}

impl Pairing {
    pub fn place(&mut self, mut frame: Frame) -> Step {
        if frame.content == Content::Start {
            frame.bytes = mask::text(&String::from_utf8_lossy(&frame.bytes)).into();
        }
        let mut ends = Vec::new();
        let (kind, method, exchange) = match frame.content {
            Content::Message => {
                self.place_message(&frame, &Envelope::parse(&frame.bytes), &mut ends)
            }
            Content::Stray => (FrameKind::Fragment, None, alone(&frame, Status::Junk)),
            Content::Stderr => (FrameKind::Stderr, None, self.burst_of(&frame)),
            Content::Start => (FrameKind::Start, None, alone(&frame, Status::Event)),
            Content::Note(_) => (FrameKind::Note, None, alone(&frame, Status::Event)),
            Content::Http => (
                FrameKind::Http,
                None,
                self.by_http_exchange
                    .get(&frame.http_exchange)
                    .cloned()
                    .unwrap_or_else(|| alone(&frame, Status::Event)),
            ),
            Content::Exit(exit) => {
                ends = self.finish();
                let status = if exit.is_failure() { Status::Failed } else { Status::Event };
                (FrameKind::Exit, None, alone(&frame, status))
            }
            Content::Failure => {
                let exchange = self
                    .by_http_exchange
                    .get(&frame.http_exchange)
                    .cloned()
                    .unwrap_or_else(|| alone(&frame, Status::Failed));
                self.open
                    .values_mut()
                    .flatten()
                    .filter(|open| Arc::ptr_eq(&open.exchange, &exchange))
                    .for_each(|open| open.ended = true);
                ends.extend((frame.http_exchange != 0).then(|| (exchange.clone(), Status::Failed)));
                (FrameKind::Failure, None, exchange)
            }
        };
        if frame.http_exchange != 0 && frame.direction == Direction::ToServer {
            self.by_http_exchange.insert(frame.http_exchange, exchange.clone());
            if self.by_http_exchange.len() > MAX_LANES {
                self.by_http_exchange.pop_first();
            }
        }
        if frame.http_exchange != 0 && frame.direction == Direction::ToClient {
            self.keep_head_with_request(&mut frame, &exchange);
        }
        Step { frame, kind, method, exchange, ends }
    }

    /// For an import, where a frame's http_exchange is its exchange. `unstored` is set on the note for a missing frame.
    pub fn place_imported(
        &mut self,
        frame: Frame,
        method: Option<String>,
        unstored: Option<Unstored>,
    ) -> Step {
        if let Some(Unstored { status, subject }) = unstored {
            let mut begun = self.by_http_exchange.get(&frame.http_exchange).cloned();
            for open in self
                .open
                .values_mut()
                .flatten()
                .filter(|open| open.http_exchange == frame.http_exchange)
            {
                open.ended = true;
                begun = Some(open.exchange.clone());
            }
            let status = if status == Status::Pending { Status::Unanswered } else { status };
            let new =
                || Arc::new(Opening { method: method.clone(), subject, ..opening(&frame, status) });
            self.incomplete
                .entry(frame.http_exchange)
                .or_insert((begun.unwrap_or_else(new), status));
        }
        let Some((exchange, status)) = self.incomplete.get(&frame.http_exchange).cloned() else {
            return self.place(frame);
        };
        let is_opening = frame.time == exchange.time && exchange.status == status;
        let ends = if is_opening { Vec::new() } else { vec![(exchange.clone(), status)] };
        Step { method, exchange, ends, ..self.place(frame) }
    }

    /// A response's head is on its first frame. If that is an exchange of its own, the request's gets a copy.
    fn keep_head_with_request(&mut self, frame: &mut Frame, exchange: &Arc<Opening>) {
        let Some(request) = self.by_http_exchange.get(&frame.http_exchange) else { return };
        if Arc::ptr_eq(request, exchange) {
            let early_head = self.early_heads.remove(&frame.http_exchange);
            frame.head = frame.head.take().or(early_head);
        } else if let Some(head) = &frame.head {
            self.early_heads.insert(frame.http_exchange, head.clone());
            if self.early_heads.len() > MAX_LANES {
                self.early_heads.pop_first();
            }
        }
    }

    /// Ends every request that still waits.
    pub fn finish(&mut self) -> Vec<(Arc<Opening>, Status)> {
        let waiting = std::mem::take(self).open.into_values().flatten().filter(|open| !open.ended);
        // A subscription is meant to last as long as its connection.
        let status = |exchange: &Opening| {
            if exchange.method.as_deref() == Some("subscriptions/listen") {
                Status::Ok
            } else {
                Status::Unanswered
            }
        };
        waiting.map(|open| (open.exchange.clone(), status(&open.exchange))).collect()
    }

    /// Lines that come together, as a traceback's do, are one row.
    fn burst_of(&mut self, line: &Frame) -> Arc<Opening> {
        self.burst.take_if(|(opening, lines)| {
            line.time - opening.time > BURST_MICROS || *lines == BURST_LINES
        });
        let (opening, lines) = self.burst.get_or_insert_with(|| (alone(line, Status::Stderr), 0));
        *lines += 1;
        opening.clone()
    }

    fn place_message(
        &mut self,
        frame: &Frame,
        message: &Envelope,
        ends: &mut Vec<(Arc<Opening>, Status)>,
    ) -> (FrameKind, Option<String>, Arc<Opening>) {
        let named = |status| {
            Arc::new(Opening {
                method: message.method.clone(),
                subject: message.subject().as_deref().map(shorten),
                ..opening(frame, status)
            })
        };
        let (kind, exchange) = match message.kind {
            Kind::Request => {
                (FrameKind::Request, self.begin(frame, message, named(Status::Pending)))
            }
            Kind::Notification => (
                FrameKind::Notification,
                self.concerned(frame, message, ends).unwrap_or_else(|| named(Status::Notification)),
            ),
            Kind::Response => (
                FrameKind::Response,
                self.answer(frame, message, ends)
                    .unwrap_or_else(|| alone(frame, Status::Unexpected)),
            ),
            Kind::Error => (
                FrameKind::Error,
                self.answer(frame, message, ends)
                    .unwrap_or_else(|| alone(frame, Status::ProtocolError)),
            ),
            Kind::Junk => (FrameKind::Junk, alone(frame, Status::Junk)),
            Kind::Batch => {
                let parts: Vec<_> = message
                    .parts
                    .iter()
                    .map(|part| Envelope::parse(part.get().as_bytes()))
                    .collect();
                let requests = || parts.iter().filter(|part| part.kind == Kind::Request);
                let status = if requests().next().is_some() {
                    Status::Pending
                } else {
                    Status::Notification
                };
                let batch =
                    Arc::new(Opening { method: Some("batch".into()), ..opening(frame, status) });
                requests().for_each(|request| drop(self.begin(frame, request, batch.clone())));
                let answered: Vec<_> = parts
                    .iter()
                    .filter(|part| part.is_answer())
                    .filter_map(|part| self.answer(frame, part, ends))
                    .collect();
                (
                    FrameKind::Batch,
                    answered
                        .into_iter()
                        .next()
                        .filter(|_| status != Status::Pending)
                        .unwrap_or(batch),
                )
            }
        };
        (kind, message.method.clone().or_else(|| exchange.method.clone()), exchange)
    }

    fn begin(&mut self, frame: &Frame, request: &Envelope, exchange: Arc<Opening>) -> Arc<Opening> {
        if self.open.len() >= MAX_OPEN {
            *self = Self::default();
        }
        let progress = request
            .meta("progressToken")
            .map(|token| (frame.direction, frame.session, token.to_string()));
        self.progress.extend(progress.clone().map(|key| (key, exchange.clone())));
        let same_id = self
            .open
            .entry((frame.direction, frame.session, request.id.clone().unwrap_or_default()))
            .or_default();
        same_id.retain(|open| !open.ended);
        same_id.drain(..same_id.len().saturating_sub(MAX_SAME_ID));
        same_id.push(Open {
            exchange: exchange.clone(),
            http_exchange: frame.http_exchange,
            progress,
            ended: false,
        });
        exchange
    }

    /// The request that a notification is about.
    fn concerned(
        &mut self,
        frame: &Frame,
        notification: &Envelope,
        ends: &mut Vec<(Arc<Opening>, Status)>,
    ) -> Option<Arc<Opening>> {
        if notification.is("notifications/progress") {
            return self
                .progress
                .get(&(
                    frame.direction.opposite(),
                    frame.session,
                    notification.reference("progressToken")?,
                ))
                .cloned();
        }
        let id = notification
            .reference("requestId")
            .filter(|_| notification.is("notifications/cancelled"))?;
        let open = self
            .open
            .get_mut(&(frame.direction, frame.session, id))?
            .iter_mut()
            .find(|open| !open.ended)?;
        open.ended = true;
        ends.push((open.exchange.clone(), Status::Cancelled));
        Some(open.exchange.clone())
    }

    fn answer(
        &mut self,
        frame: &Frame,
        answer: &Envelope,
        ends: &mut Vec<(Arc<Opening>, Status)>,
    ) -> Option<Arc<Opening>> {
        let is_same_http_exchange =
            |open: &Open| frame.http_exchange != 0 && open.http_exchange == frame.http_exchange;
        let key = answer
            .id
            .clone()
            .map(|id| (frame.direction.opposite(), frame.session, id))
            .filter(|key| self.open.contains_key(key));
        // An HTTP error often cannot name its request, but it comes back on the same exchange.
        let by_lane = || {
            self.open
                .iter()
                .find(|(_, open)| {
                    answer.kind == Kind::Error && open.iter().any(is_same_http_exchange)
                })
                .map(|(key, _)| key.clone())
        };
        let key = key.or_else(by_lane)?;
        let same_id = self.open.get_mut(&key)?;
        let open = same_id.remove(same_id.iter().position(is_same_http_exchange).unwrap_or(0));
        if same_id.is_empty() {
            self.open.remove(&key);
        }
        open.progress.map(|key| self.progress.remove(&key));
        let status = match answer.kind {
            Kind::Error => Status::ProtocolError,
            _ if answer.raw("isError").map(RawValue::get) == Some("true") => Status::ToolError,
            _ => Status::Ok,
        };
        ends.extend((!open.ended).then(|| (open.exchange.clone(), status)));
        Some(open.exchange)
    }
}

pub fn gap(frame: Frame) -> Step {
    Step {
        exchange: alone(&frame, Status::Gap),
        frame,
        kind: FrameKind::Gap,
        method: None,
        ends: Vec::new(),
    }
}

fn opening(frame: &Frame, status: Status) -> Opening {
    Opening {
        time: frame.time,
        direction: frame.direction,
        method: None,
        subject: None,
        status,
        row: RowId::default(),
    }
}

/// An exchange of one frame, named by the start of its text.
fn alone(frame: &Frame, status: Status) -> Arc<Opening> {
    let subject = match (&frame.head, frame.content) {
        (Some(head), Content::Http) => format!("{} {}", head.method, head.url),
        (_, Content::Start) => {
            let start: serde_json::Value = serde_json::from_slice(&frame.bytes).unwrap_or_default();
            start["command"]
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(serde_json::Value::as_str)
                .collect::<Vec<_>>()
                .join(" ")
        }
        _ => String::from_utf8_lossy(&frame.bytes[..frame.bytes.len().min(2 * SUBJECT_BYTES)])
            .into_owned(),
    };
    Arc::new(Opening { subject: Some(shorten(&subject)), ..opening(frame, status) })
}

pub fn may_be_shortened(subject: &str) -> bool {
    // A character takes up to four bytes.
    subject.len() + 4 > SUBJECT_BYTES
}

fn shorten(text: &str) -> String {
    text[..text.floor_char_boundary(SUBJECT_BYTES)].to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each line is `>` or `<` and a message. Gives, for each, the line that opened its exchange and the status it ends with.
    fn play(script: &str) -> Vec<(i64, Option<Status>)> {
        let mut pairing = Pairing::default();
        let play_line = |(index, line): (usize, &str)| {
            let direction =
                if line.starts_with('>') { Direction::ToServer } else { Direction::ToClient };
            let step = pairing.place(Frame {
                time: index as i64,
                ..Frame::new(direction, Content::Message, &line[1..])
            });
            (step.exchange.time, step.ends.first().map(|(_, status)| *status))
        };
        script.trim().lines().map(str::trim).enumerate().map(play_line).collect()
    }

    #[test]
    fn ids_are_told_apart_by_direction_and_type_and_may_recur() {
        let steps = play(
            r#"
            >{"id":1,"method":"tools/call"}
            >{"id":"1","method":"tools/call"}
            <{"id":1,"method":"roots/list"}
            <{"id":"1","result":{"isError":true}}
            >{"id":1,"error":{"code":1}}
            <{"id":1,"result":{}}
            >{"id":1,"method":"ping"}
            <{"id":1,"result":{}}
            <{"id":1,"result":{}}"#,
        );
        let ended = [
            (1, Some(Status::ToolError)),
            (2, Some(Status::ProtocolError)),
            (0, Some(Status::Ok)),
            (6, None),
            (6, Some(Status::Ok)),
            (8, None),
        ];
        assert_eq!(steps[3..], ended);
    }

    #[test]
    fn progress_cancellation_and_a_late_answer_join_their_call() {
        let steps = play(
            r#"
            >{"id":1,"method":"tools/call","params":{"_meta":{"progressToken":"p"}}}
            <{"method":"notifications/progress","params":{"progressToken":"p"}}
            <{"method":"notifications/progress","params":{"progressToken":"other"}}
            >{"method":"notifications/cancelled","params":{"requestId":1}}
            <{"id":1,"result":{}}"#,
        );
        assert_eq!(
            steps,
            [(0, None), (0, None), (2, None), (0, Some(Status::Cancelled)), (0, None)]
        );
    }

    #[test]
    fn an_exit_fails_by_its_code_and_not_by_its_words() {
        use mcplumb_mcp::Exit;
        for (exit, status) in [
            (Exit::Code(0), Status::Event),
            (Exit::Code(3), Status::Failed),
            (Exit::Signal(15), Status::Event),
        ] {
            let frame = Frame::new(Direction::ToClient, Content::Exit(exit), "any words");
            assert_eq!(Pairing::default().place(frame).exchange.status, status);
        }
    }

    #[test]
    fn a_burst_of_stderr_is_one_exchange() {
        let mut pairing = Pairing::default();
        let mut line = |time| {
            pairing
                .place(Frame { time, ..Frame::new(Direction::ToClient, Content::Stderr, "x") })
                .exchange
                .time
        };
        assert_eq!([line(0), line(5), line(BURST_MICROS + 1)], [0, 0, BURST_MICROS + 1]);
    }

    #[test]
    fn a_batch_of_answers_ends_each_request() {
        let mut pairing = Pairing::default();
        for id in 1..=3 {
            pairing.place(Frame::new(
                Direction::ToServer,
                Content::Message,
                format!(r#"{{"id":{id},"method":"ping"}}"#),
            ));
        }
        let batch = r#"[{"jsonrpc":"2.0","id":1,"result":{}},{"jsonrpc":"2.0","id":2,"error":{}}]"#;
        let step = pairing.place(Frame::new(Direction::ToClient, Content::Message, batch));
        let statuses = |ends: Vec<(Arc<Opening>, Status)>| {
            ends.into_iter().map(|(_, status)| status).collect::<Vec<_>>()
        };
        assert_eq!(statuses(step.ends), [Status::Ok, Status::ProtocolError]);
        assert_eq!(statuses(pairing.finish()), [Status::Unanswered]);
    }
}
