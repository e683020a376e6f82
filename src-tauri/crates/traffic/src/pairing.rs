//! Decides which exchange each frame of a connection belongs to. It does no I/O.

mod exchange;
mod model_requests;
mod requests;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use mcplumb_findings::mask;
use mcplumb_mcp::{Content, Direction, Envelope, Frame, HttpHead, Kind};

pub use self::exchange::{ExchangeEnd, ExchangeStart, may_be_shortened};
use self::model_requests::ModelRequests;
use self::requests::OpenRequests;
use crate::{FrameKind, Status, Unstored};

/// Beyond this many unanswered requests, the older ones stay pending in the log but are no longer
/// matched.
const MAX_OPEN_REQUESTS: usize = 100_000;
/// How many of the latest HTTP exchanges are remembered.
const MAX_HTTP_EXCHANGES: usize = 4096;
/// The longest pause between two lines of one burst.
const BURST_MICROS: i64 = 100_000;
/// A busy machine may pause longer inside a traceback, whose lines are indented.
const INDENTED_MICROS: i64 = 2_000_000;
/// A server that logs without pause still gets a new row now and then.
const LONGEST_BURST_MICROS: i64 = 3_000_000;
const BURST_LINES: usize = 1000;

/// A frame, with its place in the log.
pub struct PairedFrame {
    pub frame: Frame,
    pub kind: FrameKind,
    pub method: Option<String>,
    pub exchange: Arc<ExchangeStart>,
    /// The exchanges that this frame ends. Only a batch or an exit ends several.
    pub ends: Vec<ExchangeEnd>,
}

impl PairedFrame {
    pub fn gap(frame: Frame) -> Self {
        let exchange = ExchangeStart::of_lone_frame(&frame, Status::Gap);
        Self { frame, kind: FrameKind::Gap, method: None, exchange, ends: Vec::new() }
    }
}

/// The maps have [`Frame::http_exchange`] for their key.
#[derive(Default)]
pub struct Pairing {
    requests: OpenRequests,
    model_requests: ModelRequests,
    /// The exchange in the log that each HTTP request belongs to.
    http_requests: BTreeMap<u64, Arc<ExchangeStart>>,
    /// Heads of HTTP responses that began with something other than their answer.
    early_heads: BTreeMap<u64, Box<HttpHead>>,
    /// In an import: the exchanges that lack a frame, and so cannot be paired by their messages.
    incomplete: HashMap<u64, ExchangeEnd>,
    stderr_burst: Option<StderrBurst>,
}

/// Lines that come together, as a traceback's do, are one row.
struct StderrBurst {
    exchange: Arc<ExchangeStart>,
    lines: usize,
    last_time: i64,
    was_indented: bool,
}

impl Pairing {
    pub fn pair(&mut self, mut frame: Frame) -> PairedFrame {
        if frame.content == Content::Start {
            frame.bytes = mask::text(&String::from_utf8_lossy(&frame.bytes)).into();
        }
        let lone = |status| ExchangeStart::of_lone_frame(&frame, status);
        let mut method = None;
        let mut ends = Vec::new();
        let (kind, exchange) = match frame.content {
            Content::Message => {
                // What a server logs for one call does not run into what it logs for the next.
                if frame.direction == Direction::ToServer {
                    self.stderr_burst.take_if(|burst| frame.time - burst.last_time > BURST_MICROS);
                }
                let message = Envelope::parse(&frame.bytes);
                let exchange = self.exchange_of_message(&frame, &message, &mut ends);
                method = message.method.or_else(|| exchange.method.clone());
                (frame_kind(message.kind), exchange)
            }
            Content::Model(part) => {
                let (kind, exchange) = self.model_requests.pair(&frame, part, &mut ends);
                method = exchange.method.clone();
                (kind, exchange)
            }
            Content::Stray => (FrameKind::Fragment, lone(Status::Junk)),
            Content::Stderr => (FrameKind::Stderr, self.exchange_of_stderr(&frame)),
            Content::Start => (FrameKind::Start, lone(Status::Event)),
            Content::Note(_) => (FrameKind::Note, lone(Status::Event)),
            Content::Http => (FrameKind::Http, self.http_request_or_lone(&frame, Status::Event)),
            Content::Exit(exit) => {
                ends = self.finish();
                let status = if exit.is_failure() { Status::Failed } else { Status::Event };
                (FrameKind::Exit, lone(status))
            }
            Content::Failure => {
                let exchange = self.http_request_or_lone(&frame, Status::Failed);
                self.requests.mark_ended(&exchange);
                self.model_requests.forget(&frame);
                if frame.is_over_http() {
                    ends.push(ExchangeEnd::new(&exchange, Status::Failed));
                }
                (FrameKind::Failure, exchange)
            }
        };
        if frame.is_over_http() {
            match frame.direction {
                Direction::ToServer => self.remember_http_request(&frame, &exchange),
                Direction::ToClient => self.keep_head_with_request(&mut frame, &exchange),
            }
        }
        PairedFrame { frame, kind, method, exchange, ends }
    }

    /// For an import, where [`Frame::http_exchange`] holds the exchange's number in the export.
    /// `unstored` is set on the note for a missing frame.
    pub fn pair_imported(
        &mut self,
        frame: Frame,
        method: Option<String>,
        unstored: Option<Unstored>,
    ) -> PairedFrame {
        if let Some(unstored) = unstored {
            self.mark_incomplete(&frame, method.clone(), unstored);
        }
        let Some(end) = self.incomplete.get(&frame.http_exchange).cloned() else {
            return self.pair(frame);
        };
        let exchange = end.exchange.clone();
        let starts_exchange = frame.time == exchange.time && exchange.status == end.status;
        let ends = if starts_exchange { Vec::new() } else { vec![end] };
        PairedFrame { method, exchange, ends, ..self.pair(frame) }
    }

    /// Ends every request that still waits.
    pub fn finish(&mut self) -> Vec<ExchangeEnd> {
        let Self { requests, model_requests, .. } = std::mem::take(self);
        requests.into_unanswered().into_iter().chain(model_requests.into_unanswered()).collect()
    }

    fn mark_incomplete(&mut self, note: &Frame, method: Option<String>, unstored: Unstored) {
        let status = match unstored.status {
            Status::Pending => Status::Unanswered,
            status => status,
        };
        self.model_requests.forget(note);
        let waiting = self.requests.mark_http_exchange_ended(note.http_exchange);
        let begun = waiting.or_else(|| self.http_requests.get(&note.http_exchange).cloned());
        let exchange = match begun {
            Some(exchange) => exchange,
            None => ExchangeStart::new(note, status, method, unstored.subject),
        };
        self.incomplete.entry(note.http_exchange).or_insert(ExchangeEnd { exchange, status });
    }

    fn http_request_or_lone(&self, frame: &Frame, status: Status) -> Arc<ExchangeStart> {
        match self.http_requests.get(&frame.http_exchange) {
            Some(exchange) => exchange.clone(),
            None => ExchangeStart::of_lone_frame(frame, status),
        }
    }

    fn remember_http_request(&mut self, frame: &Frame, exchange: &Arc<ExchangeStart>) {
        self.http_requests.insert(frame.http_exchange, exchange.clone());
        if self.http_requests.len() > MAX_HTTP_EXCHANGES {
            self.http_requests.pop_first();
        }
    }

    /// A response's head is on its first frame. If that is an exchange of its own, the request's
    /// exchange gets a copy.
    fn keep_head_with_request(&mut self, frame: &mut Frame, exchange: &Arc<ExchangeStart>) {
        let Some(request) = self.http_requests.get(&frame.http_exchange) else { return };
        if Arc::ptr_eq(request, exchange) {
            let early_head = self.early_heads.remove(&frame.http_exchange);
            if frame.head.is_none() {
                frame.head = early_head;
            }
        } else if let Some(head) = &frame.head {
            self.early_heads.insert(frame.http_exchange, head.clone());
            if self.early_heads.len() > MAX_HTTP_EXCHANGES {
                self.early_heads.pop_first();
            }
        }
    }

    fn exchange_of_stderr(&mut self, line: &Frame) -> Arc<ExchangeStart> {
        let is_indented = matches!(line.bytes.first(), Some(b' ' | b'\t'));
        if let Some(burst) = &mut self.stderr_burst {
            let pause =
                if is_indented || burst.was_indented { INDENTED_MICROS } else { BURST_MICROS };
            if line.time - burst.last_time <= pause
                && line.time - burst.exchange.time <= LONGEST_BURST_MICROS
                && burst.lines < BURST_LINES
            {
                burst.lines += 1;
                (burst.last_time, burst.was_indented) = (line.time, is_indented);
                return burst.exchange.clone();
            }
        }
        let exchange = ExchangeStart::of_lone_frame(line, Status::Stderr);
        self.stderr_burst = Some(StderrBurst {
            exchange: exchange.clone(),
            lines: 1,
            last_time: line.time,
            was_indented: is_indented,
        });
        exchange
    }

    fn exchange_of_message(
        &mut self,
        frame: &Frame,
        message: &Envelope,
        ends: &mut Vec<ExchangeEnd>,
    ) -> Arc<ExchangeStart> {
        match message.kind {
            Kind::Request => {
                let exchange = ExchangeStart::of_message(frame, message, Status::Pending);
                self.open_request(frame, message, &exchange);
                exchange
            }
            Kind::Notification => match self.requests.notify(frame, message, ends) {
                Some(request) => request,
                None => ExchangeStart::of_message(frame, message, Status::Notification),
            },
            Kind::Response => match self.requests.answer(frame, message, ends) {
                Some(request) => request,
                None => ExchangeStart::of_lone_frame(frame, Status::Unexpected),
            },
            Kind::Error => match self.requests.answer(frame, message, ends) {
                Some(request) => request,
                None => ExchangeStart::of_lone_frame(frame, Status::ProtocolError),
            },
            Kind::Batch => self.exchange_of_batch(frame, message, ends),
            Kind::Junk => ExchangeStart::of_lone_frame(frame, Status::Junk),
        }
    }

    /// A batch with requests starts an exchange. One of answers joins the first that it ends.
    fn exchange_of_batch(
        &mut self,
        frame: &Frame,
        batch: &Envelope,
        ends: &mut Vec<ExchangeEnd>,
    ) -> Arc<ExchangeStart> {
        let parts: Vec<_> =
            batch.parts.iter().map(|part| Envelope::parse(part.get().as_bytes())).collect();
        let has_requests = parts.iter().any(|part| part.kind == Kind::Request);
        let status = if has_requests { Status::Pending } else { Status::Notification };
        let own_exchange = ExchangeStart::new(frame, status, Some("batch".into()), None);
        for request in parts.iter().filter(|part| part.kind == Kind::Request) {
            self.open_request(frame, request, &own_exchange);
        }
        let mut first_answered = None;
        for answer in parts.iter().filter(|part| part.is_answer()) {
            let answered = self.requests.answer(frame, answer, ends);
            first_answered = first_answered.or(answered);
        }
        match first_answered {
            Some(answered) if !has_requests => answered,
            _ => own_exchange,
        }
    }

    fn open_request(&mut self, frame: &Frame, request: &Envelope, exchange: &Arc<ExchangeStart>) {
        if self.requests.count() >= MAX_OPEN_REQUESTS {
            *self = Self::default();
        }
        self.requests.open(frame, request, exchange);
    }
}

fn frame_kind(kind: Kind) -> FrameKind {
    match kind {
        Kind::Request => FrameKind::Request,
        Kind::Notification => FrameKind::Notification,
        Kind::Response => FrameKind::Response,
        Kind::Error => FrameKind::Error,
        Kind::Batch => FrameKind::Batch,
        Kind::Junk => FrameKind::Junk,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each line is `>` or `<` and a message. Gives, for each, the line that opened its exchange
    /// and the status it ends with.
    fn play(script: &str) -> Vec<(i64, Option<Status>)> {
        let mut pairing = Pairing::default();
        let play_line = |(index, line): (usize, &str)| {
            let direction =
                if line.starts_with('>') { Direction::ToServer } else { Direction::ToClient };
            let paired = pairing.pair(Frame {
                time: index as i64,
                ..Frame::new(direction, Content::Message, &line[1..])
            });
            (paired.exchange.time, paired.ends.first().map(|end| end.status))
        };
        script.trim().lines().map(str::trim).enumerate().map(play_line).collect()
    }

    #[test]
    fn ids_are_told_apart_by_direction_and_type_and_may_recur() {
        let outcomes = play(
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
        assert_eq!(outcomes[3..], ended);
    }

    #[test]
    fn progress_cancellation_and_a_late_answer_join_their_call() {
        let outcomes = play(
            r#"
            >{"id":1,"method":"tools/call","params":{"_meta":{"progressToken":"p"}}}
            <{"method":"notifications/progress","params":{"progressToken":"p"}}
            <{"method":"notifications/progress","params":{"progressToken":"other"}}
            >{"method":"notifications/cancelled","params":{"requestId":1}}
            <{"id":1,"result":{}}"#,
        );
        assert_eq!(
            outcomes,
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
            assert_eq!(Pairing::default().pair(frame).exchange.status, status);
        }
    }

    #[test]
    fn a_burst_of_stderr_is_one_exchange() {
        let mut pairing = Pairing::default();
        let mut line = |time| {
            pairing
                .pair(Frame { time, ..Frame::new(Direction::ToClient, Content::Stderr, "x") })
                .exchange
                .time
        };
        let times = [0, BURST_MICROS, 2 * BURST_MICROS, 3 * BURST_MICROS + 1];
        assert_eq!(times.map(&mut line), [0, 0, 0, times[3]]);
    }

    #[test]
    fn a_batch_of_answers_ends_each_request() {
        let mut pairing = Pairing::default();
        for id in 1..=3 {
            pairing.pair(Frame::new(
                Direction::ToServer,
                Content::Message,
                format!(r#"{{"id":{id},"method":"ping"}}"#),
            ));
        }
        let batch = r#"[{"jsonrpc":"2.0","id":1,"result":{}},{"jsonrpc":"2.0","id":2,"error":{}}]"#;
        let paired = pairing.pair(Frame::new(Direction::ToClient, Content::Message, batch));
        let statuses =
            |ends: Vec<ExchangeEnd>| ends.into_iter().map(|end| end.status).collect::<Vec<_>>();
        assert_eq!(statuses(paired.ends), [Status::Ok, Status::ProtocolError]);
        assert_eq!(statuses(pairing.finish()), [Status::Unanswered]);
    }
}
