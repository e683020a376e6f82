//! JSON-RPC over a link: ids, waiting for answers, cancelling, and the server's own requests.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, Weak};

use mcplumb_findings::{Code, Problem, Result, text};
use serde_json::value::RawValue;
use tokio::sync::{mpsc, oneshot};
use tokio::task::{AbortHandle, JoinSet};

use super::{Failure, Peer, RpcError};
use crate::link::{Incoming, Link};
use crate::revision::VERSION_KEY;
use crate::{Envelope, Kind, RawObject, Wire};

/// Questions from the server that may wait for the user at once.
const MAX_OPEN_QUESTIONS: usize = 32;
/// A server that leaves this many of our answers hanging gets no more.
const MAX_UNSENT_ANSWERS: usize = 256;

type Answer = std::result::Result<Box<RawValue>, Failure>;
/// The requests that wait, or why none ever will be answered.
type Waiting = Arc<Mutex<Result<HashMap<String, oneshot::Sender<Answer>>>>>;

#[derive(Clone)]
pub struct Channel {
    pub link: Arc<Link>,
    waiting: Waiting,
    next_id: Arc<AtomicU64>,
}

impl Channel {
    pub fn new(link: Link, incoming: mpsc::Receiver<Incoming>, peer: Arc<dyn Peer>) -> Self {
        let channel = Self {
            link: Arc::new(link),
            waiting: Arc::new(Mutex::new(Ok(HashMap::new()))),
            next_id: Arc::new(AtomicU64::new(1)),
        };
        let listener = Listener {
            link: Arc::downgrade(&channel.link),
            waiting: channel.waiting.clone(),
            peer,
            questions: JoinSet::new(),
            by_id: HashMap::new(),
        };
        tokio::spawn(listener.run(incoming));
        channel
    }

    pub async fn request(&self, method: &str, params: RawObject) -> Answer {
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        let message = envelope().with("id", &id).with("method", method).with("params", &params);
        self.exchange(id.to_string(), message.to_line().into()).await
    }

    pub async fn notify(&self, method: &str) -> Result<()> {
        self.link.send(envelope().with("method", method).to_line().into()).await
    }

    pub async fn send_raw(
        &self,
        message: Vec<u8>,
    ) -> std::result::Result<Option<Box<RawValue>>, Failure> {
        let sent = Envelope::parse(&message);
        let one_line = |byte: &u8| {
            if matches!(byte, b'\r' | b'\n') && sent.kind != Kind::Junk { b' ' } else { *byte }
        };
        let line = message.iter().map(one_line).collect();
        match sent.id.clone().filter(|_| sent.kind == Kind::Request) {
            Some(id) => self.exchange(id, line).await.map(Some),
            None => Ok(self.link.send(line).await.map(|()| None)?),
        }
    }

    async fn exchange(&self, id: String, message: Vec<u8>) -> Answer {
        let (sender, mut answer) = oneshot::channel();
        self.waiting
            .lock()
            .expect("not poisoned")
            .as_mut()
            .map_err(|closed| closed.clone())?
            .insert(id.clone(), sender);
        let sent = Envelope::parse(&message);
        // The opening may not be cancelled, and modern HTTP cancels by closing the stream.
        let is_opening = sent.is("initialize") || sent.is("server/discover");
        let is_modern_http = self.link.wire() == Wire::Http && sent.meta(VERSION_KEY).is_some();
        let announces = !is_opening && !is_modern_http;
        let mut abandon = Abandon { channel: self, id, announces };
        let outcome = tokio::select! {
            biased;
            sending = self.link.send(message) => match sending {
                Ok(()) => (&mut answer).await,
                Err(problem) => Ok(Err(problem.into())),
            },
            answered = &mut answer => answered,
        };
        abandon.announces = false;
        outcome.unwrap_or_else(|_| {
            Err(Problem::new(Code::Closed, text!("The connection was closed.", "连接已关闭。"))
                .into())
        })
    }
}

fn envelope() -> RawObject {
    RawObject::default().with("jsonrpc", "2.0")
}

/// Tells the server when a request is given up.
struct Abandon<'c> {
    channel: &'c Channel,
    id: String,
    announces: bool,
}

impl Drop for Abandon<'_> {
    fn drop(&mut self) {
        let was_waiting = self
            .channel
            .waiting
            .lock()
            .expect("not poisoned")
            .as_mut()
            .is_ok_and(|waiting| waiting.remove(&self.id).is_some());
        if was_waiting && self.announces {
            let message = format!(
                r#"{{"jsonrpc":"2.0","method":"notifications/cancelled","params":{{"requestId":{}}}}}"#,
                self.id
            );
            let link = self.channel.link.clone();
            tokio::spawn(async move { link.send(message.into()).await });
        }
    }
}

struct Listener {
    link: Weak<Link>,
    waiting: Waiting,
    peer: Arc<dyn Peer>,
    questions: JoinSet<()>,
    by_id: HashMap<String, AbortHandle>,
}

impl Listener {
    async fn run(mut self, mut incoming: mpsc::Receiver<Incoming>) {
        while let Some(next) = incoming.recv().await {
            match next {
                Incoming::Message(message) => self.receive(&message),
                Incoming::Closed(problem) => {
                    let waiting = std::mem::replace(
                        &mut *self.waiting.lock().expect("not poisoned"),
                        Err(problem.clone()),
                    );
                    waiting
                        .into_iter()
                        .flatten()
                        .for_each(|(_, sender)| drop(sender.send(Err(problem.clone().into()))));
                    return self.peer.closed(&problem);
                }
            }
        }
    }

    fn receive(&mut self, message: &[u8]) {
        let received = Envelope::parse(message);
        let body = || received.body.map(RawValue::to_owned).unwrap_or_default();
        let shown = || String::from_utf8_lossy(&message[..message.len().min(300)]);
        match (received.kind, received.id.as_deref()) {
            (Kind::Response | Kind::Error, Some(id)) => {
                let answer = if received.kind == Kind::Error {
                    Err(Failure::Refused(RpcError(body())))
                } else {
                    Ok(body())
                };
                if !self.settle(id, answer) {
                    self.settle(id.trim_matches('"'), Err(retyped_id().evidence(&shown()).into()));
                }
            }
            // An error that names no request can only be meant for the one that waits.
            (Kind::Error, None) => {
                let waiting = self
                    .waiting
                    .lock()
                    .expect("not poisoned")
                    .iter()
                    .flat_map(HashMap::keys)
                    .cloned()
                    .collect::<Vec<_>>();
                if let [only] = waiting.as_slice() {
                    self.settle(only, Err(Failure::Refused(RpcError(body()))));
                }
            }
            (Kind::Request, Some(id)) => self.ask(id.to_owned(), &received),
            (Kind::Notification, _) => {
                let withdrawn = received
                    .reference("requestId")
                    .filter(|_| received.is("notifications/cancelled"));
                withdrawn.and_then(|id| self.by_id.remove(&id)).inspect(AbortHandle::abort);
                self.peer.notified(&received);
            }
            (Kind::Batch, _) => received
                .parts
                .iter()
                .filter(|part| part.get().starts_with('{'))
                .for_each(|part| self.receive(part.get().as_bytes())),
            // A real client would wait for ever. The cause is known now, so say it now.
            _ => {
                let readable = String::from_utf8_lossy(message);
                if let Some(id) =
                    Envelope::buried_answer(readable.as_bytes()).and_then(|answer| answer.id)
                {
                    let problem =
                        if readable.len() == message.len() { glued() } else { not_utf8() };
                    self.settle(&id, Err(problem.evidence(&shown()).into()));
                }
            }
        }
    }

    fn settle(&self, id: &str, answer: Answer) -> bool {
        let sender = self
            .waiting
            .lock()
            .expect("not poisoned")
            .as_mut()
            .ok()
            .and_then(|waiting| waiting.remove(id));
        sender.is_some_and(|sender| sender.send(answer).is_ok())
    }

    fn ask(&mut self, id: String, request: &Envelope) {
        while self.questions.try_join_next().is_some() {}
        if self.questions.len() >= MAX_UNSENT_ANSWERS {
            return;
        }
        self.by_id.retain(|_, question| !question.is_finished());
        let (link, peer, method) =
            (self.link.clone(), self.peer.clone(), request.method.clone().unwrap_or_default());
        let params =
            request.body.and_then(|params| RawObject::parse(params.get()).ok()).unwrap_or_default();
        let reply = envelope().with("id", &request.member("id"));
        let is_crowded = self.questions.len() >= MAX_OPEN_QUESTIONS;
        let question = self.questions.spawn(async move {
            let reply = match method.as_str() {
                "ping" => reply.with("result", &RawObject::default()),
                _ if is_crowded => {
                    reply.with("error", &RpcError::new(-32603, "Too many open requests").0)
                }
                _ => match peer.answer(method, params).await {
                    Ok(result) => reply.with("result", &result),
                    Err(error) => reply.with("error", &error.0),
                },
            };
            if let Some(link) = link.upgrade() {
                link.send(reply.to_line().into()).await.ok();
            }
        });
        self.by_id.insert(id, question);
    }
}

fn glued() -> Problem {
    Problem::new(
        Code::ReplyGarbled,
        text!(
            "Other output shares a line with the server's answer, so clients never see the answer.",
            "其他输出与服务器的应答挤在同一行，客户端因此永远收不到应答。"
        ),
    )
    .fix(text!(
        "Print logs to stderr, and end each message with a line feed.",
        "请把日志输出到 stderr，并让每条消息以换行结束。"
    ))
}

fn not_utf8() -> Problem {
    Problem::new(
        Code::ReplyNotUtf8,
        text!("The server's answer is not UTF-8.", "服务器的应答不是 UTF-8 编码。"),
    )
    .fix(text!(
        "Make it write UTF-8; for Python, set PYTHONUTF8=1 in the entry's environment.",
        "请让它输出 UTF-8；Python 可在条目的环境变量中设置 PYTHONUTF8=1。"
    ))
}

fn retyped_id() -> Problem {
    Problem::new(
        Code::ReplyIdType,
        text!(
            "The server turned the request's id from a number into a string, so clients cannot match the answer.",
            "服务器把请求的 id 从数字变成了字符串，客户端因此无法匹配应答。"
        ),
    )
    .fix(text!("Send the id back exactly as it came.", "请原样返回 id。"))
}
