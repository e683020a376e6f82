//! One conversation with a client, carried on by one process of its server after another. It does
//! no I/O: what it sends piles up in [`Conversation::outbox`].

use std::collections::{BTreeSet, HashMap, VecDeque};

use indexmap::IndexMap;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::setup::{Request, Setup, with_changing_lists};
use crate::message::{INTERNAL_ERROR, error_answer, new_message};
use crate::relay::HiddenTools;
use crate::{Direction, Envelope, Frame, Kind, Note, Observer, RawObject, RpcError};

const SUBSCRIPTION_KEY: &str = "io.modelcontextprotocol/subscriptionId";
const CUT_OFF: &str = "It may or may not have taken effect, and was not sent again.";

#[derive(Clone, PartialEq)]
pub enum Phase {
    /// The client's messages are held.
    Starting,
    Ready,
    /// The client's requests get these words as their error.
    Down(String),
}

pub struct Conversation {
    pub phase: Phase,
    /// Lines for either side, without their line feeds.
    pub outbox: Vec<(Direction, Vec<u8>)>,
    /// The server has answered the client well at least once.
    pub has_begun: bool,
    observer: Observer,
    hidden: HiddenTools,
    setup: Setup,
    /// Recorded only as they go on, since a process's exit ends the log's open requests.
    held: VecDeque<Frame>,
    /// The client's requests that the server has, by id.
    in_flight: IndexMap<String, Request>,
    /// Ours, by id.
    own_requests: HashMap<String, Request>,
    last_own_id: u64,
    /// The server's requests, by the id that the client got. The value is the server's own id, or
    /// None once that process has gone.
    asked: HashMap<String, Option<String>>,
    changed_families: BTreeSet<&'static str>,
    /// The subscriptions that the client has heard acknowledged, which it must not hear again.
    acknowledged: BTreeSet<String>,
}

impl Conversation {
    pub fn new(hidden: HiddenTools, observer: Observer) -> Self {
        Self {
            phase: Phase::Ready,
            outbox: Vec::new(),
            has_begun: false,
            observer,
            hidden,
            setup: Setup::default(),
            held: VecDeque::new(),
            in_flight: IndexMap::new(),
            own_requests: HashMap::new(),
            last_own_id: 0,
            asked: HashMap::new(),
            changed_families: BTreeSet::new(),
            acknowledged: BTreeSet::new(),
        }
    }

    pub fn hear_client(&mut self, frame: Frame) {
        let message = Envelope::parse(&frame.bytes);
        // A process that is starting may be waiting for this answer.
        if message.is_answer() {
            return self.pass_answer_to_server(&frame, &message);
        }
        if self.phase == Phase::Starting {
            return self.held.push_back(frame);
        }
        (self.observer)(frame.clone());
        let Some(refused) = self.hidden.refuse(&frame.bytes) else {
            return self.pass_to_server(&frame.bytes, &message);
        };
        refused.record_answer(&self.observer);
        self.outbox.extend(refused.answer.map(|answer| (Direction::ToClient, answer)));
        if let Some(rest) = refused.rest {
            self.pass_to_server(&rest, &Envelope::parse(&rest));
        }
    }

    fn pass_to_server(&mut self, bytes: &[u8], message: &Envelope) {
        let parts: Vec<_> =
            message.parts.iter().map(|part| Envelope::parse(part.get().as_bytes())).collect();
        for part in parts.iter().chain([message]) {
            if let (Kind::Request, Some(id)) = (part.kind, &part.id) {
                self.in_flight.insert(id.clone(), Request::of(part));
                self.acknowledged.remove(id);
            }
            if let Some(id) = part.cancelled_id() {
                self.in_flight.shift_remove(&id);
            }
            self.setup.is_initialized |= part.is("notifications/initialized");
        }
        match self.phase.clone() {
            Phase::Down(words) => self.fail_requests(&words),
            _ => self.outbox.push((Direction::ToServer, bytes.to_vec())),
        }
    }

    fn pass_answer_to_server(&mut self, frame: &Frame, answer: &Envelope) {
        (self.observer)(frame.clone());
        let id = answer.id.clone().unwrap_or_default();
        match self.asked.remove(&id) {
            Some(None) => self.note_dropped(Direction::ToServer, "an answer"),
            Some(Some(own)) if own != id => {
                self.outbox.push((Direction::ToServer, with_id(&frame.bytes, &own)));
            }
            _ => self.outbox.push((Direction::ToServer, frame.bytes.clone())),
        }
    }

    pub fn hear_server(&mut self, frame: Frame) {
        (self.observer)(frame.clone());
        let message = Envelope::parse(&frame.bytes);
        if let (true, Some(id)) = (message.is_answer(), &message.id)
            && let Some(request) = self.own_requests.remove(id)
        {
            return self.take_own_answer(&request, &message);
        }
        if self.is_known_to_client(&message) {
            return self.note_dropped(Direction::ToClient, "news of a subscription");
        }
        let mut bytes = frame.bytes.clone();
        for id in message.answer_ids() {
            let Some(request) = self.in_flight.shift_remove(&id) else { continue };
            let is_good = message.kind == Kind::Response;
            if request.is_greeting()
                && let Some((line, lists)) = with_changing_lists(&bytes)
            {
                (self.observer)(Note::ListsMayChange.frame(Direction::ToClient, &lists.join(", ")));
                bytes = line.into();
            }
            self.has_begun |= is_good;
            self.setup.note(request, is_good.then_some(&message));
        }
        if let (Kind::Request, Some(id)) = (message.kind, &message.id) {
            // A late answer to an earlier process's request must not be taken for this one's.
            let mut shown = id.clone();
            if self.asked.get(id) == Some(&None) {
                shown = self.next_own_id();
                bytes = with_id(&bytes, &shown);
            }
            self.asked.insert(shown, Some(id.clone()));
        }
        self.outbox.push((Direction::ToClient, self.hidden.filter(bytes, &self.observer)));
    }

    /// To the client, a subscription goes on through a restart.
    fn is_known_to_client(&mut self, message: &Envelope) -> bool {
        if message.is("notifications/subscriptions/acknowledged") {
            let id = message.meta(SUBSCRIPTION_KEY).unwrap_or_default();
            return !self.acknowledged.insert(id.to_string());
        }
        let ended = message.cancelled_id().or(message.id.clone().filter(|_| message.is_answer()));
        let request = ended.and_then(|id| self.in_flight.get(&id));
        self.phase == Phase::Starting && request.is_some_and(Request::is_subscription)
    }

    /// No message waits for the process that is starting.
    pub fn is_starting_for_nobody(&self) -> bool {
        self.phase == Phase::Starting && self.held.is_empty()
    }

    /// From here on the client's messages are held.
    pub fn pause(&mut self) {
        self.phase = Phase::Starting;
    }

    /// The process has gone, and all that it wrote has been heard.
    pub fn lose_server(&mut self, why: &str) {
        self.fail_requests(&format!("mcplumb: This request was cut off. {CUT_OFF} {why}"));
        self.own_requests.clear();
        let open = self.asked.iter_mut().filter_map(|(id, own)| own.take().map(|_| raw(id)));
        for id in open.collect::<Vec<_>>() {
            let params = RawObject::default().with("requestId", &id).with("reason", "restarted");
            self.say(
                Direction::ToClient,
                notification("notifications/cancelled").with("params", &params),
            );
        }
    }

    /// For a process that has just been started.
    pub fn greet(&mut self) {
        self.phase = Phase::Starting;
        match self.setup.greeting.clone() {
            Some(greeting) => self.ask(greeting),
            None => self.set_up(),
        }
    }

    /// No process is there, or none that works.
    pub fn give_up(&mut self, words: String) {
        self.phase = Phase::Down(format!("mcplumb: {words}"));
        self.release_held();
    }

    /// For the end of the tap, so that the log lacks nothing that the client said.
    pub fn record_held(&mut self) {
        self.held.drain(..).for_each(&*self.observer);
    }

    fn take_own_answer(&mut self, request: &Request, answer: &Envelope) {
        if !request.is_greeting() {
            let changed = self.setup.changed_list(request, answer);
            self.changed_families.extend(changed.map(|list| list.family));
            return self.resume_if_set_up();
        }
        if answer.kind == Kind::Error {
            let error = answer.body.map_or("", RawValue::get);
            return self.give_up(format!("The restarted server refused the handshake: {error}"));
        }
        if self.setup.is_initialized {
            self.say(Direction::ToServer, notification("notifications/initialized"));
        }
        self.set_up();
    }

    fn set_up(&mut self) {
        for request in self.setup.requests() {
            self.ask(request);
        }
        // Under their own ids, which their notifications name.
        for (id, request) in self.in_flight.clone() {
            self.say(Direction::ToServer, message_of(&id, &request));
        }
        self.resume_if_set_up();
    }

    fn resume_if_set_up(&mut self) {
        if !self.own_requests.is_empty() {
            return;
        }
        for family in std::mem::take(&mut self.changed_families) {
            self.announce(family);
        }
        self.phase = Phase::Ready;
        self.release_held();
    }

    fn announce(&mut self, family: &str) {
        let changed = notification(&format!("notifications/{family}/list_changed"));
        if self.setup.is_initialized {
            return self.say(Direction::ToClient, changed);
        }
        // Without a handshake, only a subscription carries news.
        for (id, request) in self.in_flight.clone() {
            let wanted = request.param("notifications").unwrap_or_default();
            if wanted[format!("{family}ListChanged")] == true {
                let meta = RawObject::default().with(SUBSCRIPTION_KEY, &raw(&id));
                let params = RawObject::default().with("_meta", &meta);
                self.say(Direction::ToClient, changed.clone().with("params", &params));
            }
        }
    }

    fn release_held(&mut self) {
        let held = std::mem::take(&mut self.held);
        let cancelled: Vec<_> =
            held.iter().filter_map(|it| Envelope::parse(&it.bytes).cancelled_id()).collect();
        for frame in held {
            // The client has given up on it, so it must not run.
            if Envelope::parse(&frame.bytes).id.is_some_and(|id| cancelled.contains(&id)) {
                (self.observer)(frame);
                self.note_dropped(Direction::ToServer, "a request that was cancelled meanwhile");
            } else {
                self.hear_client(frame);
            }
        }
    }

    /// Subscriptions stay, for the next process.
    fn fail_requests(&mut self, words: &str) {
        let failed = self.in_flight.extract_if(.., |_, request| !request.is_subscription());
        for (id, request) in failed.collect::<Vec<_>>() {
            // A client drops a server that fails a ping.
            let answer = if request.method == "ping" {
                new_message().with("id", &raw(&id)).with("result", &json!({})).to_line()
            } else {
                error_answer(&id, &RpcError::new(INTERNAL_ERROR, words).0)
            };
            self.say_line(Direction::ToClient, answer);
            self.setup.note(request, None);
        }
    }

    fn ask(&mut self, request: Request) {
        let id = self.next_own_id();
        self.say(Direction::ToServer, message_of(&id, &request));
        self.own_requests.insert(id, request);
    }

    /// As JSON.
    fn next_own_id(&mut self) -> String {
        self.last_own_id += 1;
        Value::from(format!("mcplumb-{}", self.last_own_id)).to_string()
    }

    fn say(&mut self, direction: Direction, message: RawObject) {
        self.say_line(direction, message.to_line());
    }

    fn say_line(&mut self, direction: Direction, line: String) {
        (self.observer)(Frame::own(direction, line.clone()));
        self.outbox.push((direction, line.into()));
    }

    fn note_dropped(&self, direction: Direction, what: &str) {
        (self.observer)(Note::NotPassedOn.frame(direction, what));
    }
}

fn raw(id: &str) -> Box<RawValue> {
    RawValue::from_string(id.to_owned()).unwrap_or_default()
}

fn notification(method: &str) -> RawObject {
    new_message().with("method", method)
}

fn message_of(id: &str, Request { method, params }: &Request) -> RawObject {
    let message = new_message().with("id", &raw(id)).with("method", method);
    params.iter().fold(message, |message, params| message.with("params", params))
}

fn with_id(message: &[u8], id: &str) -> Vec<u8> {
    let members: RawObject = serde_json::from_slice(message).unwrap_or_default();
    members.with("id", &raw(id)).to_line().into()
}
