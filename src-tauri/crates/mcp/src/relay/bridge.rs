//! The stdio-to-HTTP bridge: a client starts it as a local server, and it speaks to a remote one.

use std::collections::HashMap;
use std::io::Read;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use mcplumb_findings::{Problem, text};
use serde_json::value::RawValue;
use tokio::io::AsyncWriteExt;
use tokio::sync::mpsc;
use tokio::task::{AbortHandle, JoinSet};

use super::{Ending, HiddenTools, Signals};
use crate::lines::{Line, Lines};
use crate::link::{self, Inbox, Incoming, Link};
use crate::revision::VERSION_KEY;
use crate::{Content, Direction, Envelope, Frame, Kind, Observer, RawObject, Remote, RpcError, Wire};

/// How long answers may still arrive after the client has closed our input.
const LINGER: Duration = Duration::from_secs(10);
const CONNECT_LIMIT: Duration = Duration::from_secs(30);
const TURN_LIMIT: Duration = Duration::from_secs(60);

/// Serves this process's own standard streams until the client closes them.
pub async fn bridge(remote: Remote, hidden: HiddenTools, observer: Observer) -> Ending {
    let mut signals = Signals::catch();
    let (inbox, mut incoming) = link::inbox();
    let mut lines = read_stdin();
    let open = Arc::new(Mutex::new(HashMap::new()));
    let mut bridge = Bridge {
        wires: remote.wires.clone(),
        remote,
        observer: observer.clone(),
        inbox,
        link: None,
        sending: JoinSet::new(),
        open: open.clone(),
    };

    let upstream = async {
        while let Some(line) = lines.recv().await {
            bridge.forward(line).await;
        }
        let answered = async {
            while !open.lock().expect("not poisoned").is_empty() {
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
        };
        tokio::time::timeout(LINGER, answered).await.ok();
    };
    let downstream = async {
        while let Some(Incoming::Message(message)) =
            incoming.recv().await.map(|next| fail_open_requests(next, &open, &observer))
        {
            let answered = Some(Envelope::parse(&message)).filter(Envelope::is_answer).and_then(|answer| answer.id);
            write_line(hidden.filter(message, &observer)).await;
            answered.map(|id| open.lock().expect("not poisoned").remove(&id));
        }
    };
    let ending = tokio::select! {
        () = upstream => Ending::Code(0),
        () = downstream => Ending::Code(1),
        signal = signals.next() => Ending::Signal(signal),
    };
    bridge.sending.shutdown().await;
    if let Some(link) = &bridge.link {
        link.close().await;
    }
    ending
}

/// The requests that have no answer yet. One that is cancelled by closing its stream has a handle.
type Open = Arc<Mutex<HashMap<String, Option<AbortHandle>>>>;

struct Bridge {
    remote: Remote,
    /// The transports that have not been ruled out.
    wires: Vec<Wire>,
    observer: Observer,
    inbox: Inbox,
    link: Option<Arc<Link>>,
    sending: JoinSet<()>,
    open: Open,
}

impl Bridge {
    async fn forward(&mut self, Line { bytes: message, ended }: Line) {
        while self.sending.try_join_next().is_some() {}
        let sent = Envelope::parse(&message);
        if !ended || sent.kind == Kind::Junk {
            return (self.observer)(Frame::new(Direction::ToServer, Content::Stray, message));
        }
        let cancelled = sent.reference("requestId").filter(|_| sent.is("notifications/cancelled"));
        if let Some(Some(stream)) = cancelled.and_then(|id| self.open.lock().expect("not poisoned").remove(&id)) {
            stream.abort();
            return (self.observer)(Frame::new(Direction::ToServer, Content::Message, message));
        }
        let id = sent.id.clone().filter(|_| sent.kind == Kind::Request);
        let closes_to_cancel = sent.meta(VERSION_KEY).is_some() && self.wires[0] == Wire::Http;
        let is_handshake = sent.is("initialize");
        self.open.lock().expect("not poisoned").extend(id.clone().map(|id| (id, None)));

        // Requests run side by side. All else keeps its order, as the handshake must.
        let (inbox, observer) = (self.inbox.clone(), self.observer.clone());
        let outcome = match (self.link().await, id.clone()) {
            (Ok(link), Some(id)) if !is_handshake => {
                let key = id.clone();
                let stream = self.sending.spawn(async move {
                    if let Err(problem) = link.send(message).await {
                        inbox.send(Incoming::Message(error_for(&id, &problem, &observer))).await.ok();
                    }
                });
                return self
                    .open
                    .lock()
                    .expect("not poisoned")
                    .get_mut(&key)
                    .into_iter()
                    .for_each(|slot| *slot = closes_to_cancel.then(|| stream.clone()));
            }
            (Ok(link), _) => match send_in_turn(&link, message.clone()).await {
                Err(problem) if is_handshake && self.wires.len() > 1 && link::suggests_sse(&problem) => {
                    self.fall_back(message).await.map_err(|_| problem)
                }
                outcome => outcome,
            },
            (Err(problem), _) => {
                observer(Frame::new(Direction::ToServer, Content::Message, message));
                Err(problem)
            }
        };
        if let (Err(problem), Some(id)) = (outcome, id) {
            inbox.send(Incoming::Message(error_for(&id, &problem, &observer))).await.ok();
        }
    }

    async fn fall_back(&mut self, handshake: Vec<u8>) -> Result<(), Problem> {
        self.wires.remove(0);
        self.link = None;
        send_in_turn(&*self.link().await?, handshake).await
    }

    async fn link(&mut self) -> Result<Arc<Link>, Problem> {
        if let Some(link) = &self.link {
            return Ok(link.clone());
        }
        let connecting = Link::connect(&self.remote, self.wires[0], true, &self.observer, self.inbox.clone());
        let silent =
            || Problem::new("no-answer", text!("The server did not open its event stream.", "服务器没有打开事件流。"));
        let link = tokio::time::timeout(CONNECT_LIMIT, connecting).await.map_err(|_| silent())??;
        Ok(self.link.insert(Arc::new(link)).clone())
    }
}

/// All else waits for this message, so a server that leaves it hanging must not hold up the rest for ever.
async fn send_in_turn(link: &Link, message: Vec<u8>) -> Result<(), Problem> {
    tokio::time::timeout(TURN_LIMIT, link.send(message)).await.map_err(|_| link::no_answer(TURN_LIMIT))?
}

/// When the remote side closes, every request that still waits gets its error before the bridge ends.
fn fail_open_requests(next: Incoming, open: &Open, observer: &Observer) -> Incoming {
    if let Incoming::Closed(problem) = &next {
        for (id, _) in open.lock().expect("not poisoned").drain() {
            std::io::Write::write_all(
                &mut std::io::stdout(),
                &[error_for(&id, problem, observer), b"\n".into()].concat(),
            )
            .ok();
        }
    }
    next
}

/// An answer of our own, so that the client falls back or fails at once instead of waiting.
fn error_for(id: &str, problem: &Problem, observer: &Observer) -> Vec<u8> {
    // A server that could not name the request may still have said what was wrong with it.
    let servers_own = problem
        .evidence
        .as_deref()
        .map(|body| Envelope::parse(body.as_bytes()))
        .filter(|body| body.get::<i64>("code").is_some());
    let ours = RpcError::new(-32000, &format!("mcplumb: {problem}"));
    let error = servers_own.and_then(|body| body.body).unwrap_or(&ours.0);
    let id = RawValue::from_string(id.to_owned()).unwrap_or_default();
    let answer = RawObject::default().with("jsonrpc", "2.0").with("id", &id).with("error", error).to_line();
    observer(Frame::new(Direction::ToClient, Content::Message, answer.clone()));
    answer.into()
}

/// An HTTP body may be spread over lines, which stdio cannot carry. In JSON they are only white space.
async fn write_line(mut message: Vec<u8>) {
    message.truncate(message.trim_ascii_end().len());
    message.iter_mut().filter(|byte| matches!(byte, b'\r' | b'\n')).for_each(|byte| *byte = b' ');
    message.push(b'\n');
    let mut stdout = tokio::io::stdout();
    stdout.write_all(&message).await.ok();
    stdout.flush().await.ok();
}

fn read_stdin() -> mpsc::Receiver<Line> {
    let (sender, receiver) = mpsc::channel(64);
    std::thread::spawn(move || {
        let (mut lines, mut chunk) = (Lines::default(), vec![0; 64 * 1024]);
        while let Ok(count @ 1..) = std::io::stdin().read(&mut chunk) {
            lines.push(&chunk[..count]).into_iter().for_each(|line| drop(sender.blocking_send(line)));
        }
        lines.finish().map(|rest| sender.blocking_send(rest))
    });
    receiver
}
