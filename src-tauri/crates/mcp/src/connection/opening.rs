//! Finds the era and the transport that a server speaks, without any fixed wait.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use mcplumb_findings::{Code, Problem, Result, text};
use parking_lot::Mutex;
use serde_json::Value;
use serde_json::value::RawValue;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::channel::Channel;
use super::{Connection, Failure, Greeting, Options};
use crate::link::{self, Link, Listening};
use crate::message::HEADER_MISMATCH;
use crate::revision::{MODERN, REVISIONS, is_legacy};
use crate::{Frame, LinkTarget, Observer, RawObject, Wire, no_answer};

/// Silence this long may be a slow start or a server that ignores what it does not know.
const DISCOVERY_WAIT: Duration = Duration::from_secs(2);
/// After this share of the time limit without an answer, a second process is tried.
const SECOND_PROCESS_SHARE: f64 = 0.8;
const MISSING_CAPABILITY: i64 = -32021;
const UNSUPPORTED_REVISION: i64 = -32022;

type Greeted = std::result::Result<Greeting, Failure>;

impl Connection {
    pub async fn open(target: &LinkTarget, mut options: Options) -> Result<Self> {
        let stream_answered = CancellationToken::new();
        options.observer = noting_answer_to_get(options.observer, stream_answered.clone());
        let connector = Connector { target, options: &options, links: Mutex::default() };
        let outcome = timeout(options.startup_limit, connector.run()).await;
        let mut links = connector.links.into_inner();
        let problem = match outcome {
            Ok(Ok((channel, greeting))) => {
                links.retain(|link| !Arc::ptr_eq(link, &channel.link));
                join_all(links.iter().map(|link| link.close())).await;
                let has_negotiated = options.manner.discovers
                    && options.revision.is_none()
                    && greeting.revision != MODERN;
                if let (true, Link::Stdio(stdio)) = (has_negotiated, &*channel.link) {
                    stdio.discount_complaint();
                }
                return Ok(Self {
                    has_negotiated,
                    greeting,
                    channel,
                    peer: options.peer,
                    manner: options.manner,
                    stream_answered,
                    log_level: Mutex::default(),
                });
            }
            Ok(Err(problem)) => problem,
            Err(_) => no_start(options.startup_limit, &links),
        };
        // An exit and an HTTP failure are on the timeline already.
        if problem.code == Code::NoAnswer || links.is_empty() {
            (options.observer)(Frame::failure(&problem));
        }
        join_all(links.iter().map(|link| link.close())).await;
        Err(problem)
    }
}

fn noting_answer_to_get(observer: Observer, answered: CancellationToken) -> Observer {
    Arc::new(move |frame| {
        let is_it =
            frame.head.as_ref().is_some_and(|head| head.method == "GET" && head.status.is_some());
        observer(frame);
        if is_it {
            answered.cancel();
        }
    })
}

/// Tries transports and eras until one is answered.
struct Connector<'a> {
    target: &'a LinkTarget,
    options: &'a Options,
    /// Kept here so that they can be closed when time runs out.
    links: Mutex<Vec<Arc<Link>>>,
}

impl Connector<'_> {
    async fn run(&self) -> Result<(Channel, Greeting)> {
        let wires = match self.target {
            LinkTarget::Stdio(_) => &[Wire::Stdio],
            LinkTarget::Remote(remote) => remote.wires.as_slice(),
        };
        let outcome = self.open_over(wires[0]).await;
        if let Err(problem) = &outcome
            && link::suggests_sse(problem)
            // That transport is older than the revision which the user has asked for.
            && self.options.revision.as_deref() != Some(MODERN)
            && let Some(fallback) = wires.get(1)
        {
            match self.open_over(*fallback).await {
                Ok(opened) => return Ok(opened),
                // The first failure says more about what the server is.
                Err(problem) => tracing::debug!(code = %problem.code, "the fallback failed too"),
            }
        }
        outcome
    }

    async fn open_over(&self, wire: Wire) -> Result<(Channel, Greeting)> {
        let channel = self.connect(wire).await?;
        let greeting = match (self.options.revision.as_deref(), wire) {
            (Some(MODERN), _) => self.discover(&channel).await?,
            (Some(_), _) | (None, Wire::Sse) => self.initialize(&channel).await?,
            (None, _) if !self.options.manner.discovers => self.initialize(&channel).await?,
            (None, Wire::Http) => self.detect_on_http(&channel).await?,
            (None, Wire::Stdio) => return self.detect_on_stdio(channel).await,
        };
        Ok((channel, greeting))
    }

    async fn detect_on_http(&self, channel: &Channel) -> Greeted {
        match timeout(self.options.startup_limit / 2, self.discover(channel)).await {
            Ok(Ok(greeting)) => Ok(greeting),
            Ok(Err(Failure::Broken(problem))) if fails_in_any_era(&problem) => Err(problem.into()),
            Ok(Err(Failure::Refused(error))) if is_only_modern(&error.value()) => {
                Err(Failure::Refused(error))
            }
            _ => self.initialize(channel).await,
        }
    }

    /// Some servers exit or hang after a method that they do not know. They get a second process,
    /// which is sent only `initialize`.
    async fn detect_on_stdio(&self, channel: Channel) -> Result<(Channel, Greeting)> {
        let after_silence = async {
            sleep(self.options.startup_limit.mul_f64(SECOND_PROCESS_SHARE)).await;
            self.initialize_new_process().await
        };
        let outcome = tokio::select! {
            outcome = self.discover_or_initialize(&channel) => outcome,
            second = after_silence => return second,
        };
        match outcome {
            Ok(greeting) => Ok((channel, greeting)),
            Err(Failure::Broken(problem)) if problem.code != Code::Exited => Err(problem),
            Err(_) => {
                channel.link.close().await;
                self.initialize_new_process().await
            }
        }
    }

    async fn discover_or_initialize(&self, channel: &Channel) -> Greeted {
        let mut discovery = pin!(self.discover(channel));
        let mut handshake = pin!(self.initialize(channel));
        let discovered = match timeout(DISCOVERY_WAIT, &mut discovery).await {
            Ok(discovered) => discovered,
            // Killing a slow starter could leave its download half done. Instead both requests
            // wait in its input.
            Err(_) => tokio::select! {
                biased;
                discovered = discovery => discovered,
                greeted = &mut handshake => return greeted,
            },
        };
        match discovered {
            Ok(greeting) => Ok(greeting),
            Err(_) => handshake.await,
        }
    }

    async fn initialize_new_process(&self) -> Result<(Channel, Greeting)> {
        let channel = self.connect(Wire::Stdio).await?;
        let greeting = self.initialize(&channel).await?;
        Ok((channel, greeting))
    }

    async fn connect(&self, wire: Wire) -> Result<Channel> {
        let (inbox, incoming) = link::inbox();
        let observer = &self.options.observer;
        let link = match self.target {
            LinkTarget::Stdio(program) => Link::spawn(program, observer, inbox)?,
            LinkTarget::Remote(remote) => {
                let listening = if self.options.listen { Listening::On } else { Listening::Off };
                Link::connect(remote, wire, listening, observer, inbox).await?
            }
        };
        let channel = Channel::new(link, incoming, self.options);
        self.links.lock().push(channel.link.clone());
        Ok(channel)
    }

    async fn discover(&self, channel: &Channel) -> Greeted {
        const METHOD: &str = "server/discover";
        let Options { manner, peer, .. } = self.options;
        let params = RawObject::default().with("_meta", &manner.modern_meta(peer.as_ref()));
        let mut answer = match manner.discovery_id.as_deref() {
            Some(id) => channel.request_with_id(id.into(), METHOD, params.clone()).await,
            None => channel.request(METHOD, params.clone()).await,
        };
        if let Err(Failure::Refused(error)) = &answer
            && asks_for_modern(&error.value())
        {
            answer = channel.request(METHOD, params).await;
        }
        let result = parse(&answer?);
        if !lists_modern(&result["supportedVersions"]) {
            return Err(unknown_revision(&result["supportedVersions"]).into());
        }
        Ok(greeting(MODERN, &result["_meta"]["io.modelcontextprotocol/serverInfo"], &result))
    }

    async fn initialize(&self, channel: &Channel) -> Greeted {
        let manner = &self.options.manner;
        let offered = self.options.revision.as_deref().unwrap_or(&manner.revision);
        let params = RawObject::default()
            .with("protocolVersion", offered)
            .with("capabilities", &self.options.peer.capabilities())
            .with("clientInfo", &manner.client_info);
        let result = parse(&channel.request("initialize", params).await?);
        let revision = match result["protocolVersion"].as_str() {
            Some(revision) if is_legacy(revision) => revision,
            _ if manner.takes_any_revision => offered,
            _ => return Err(unknown_revision(&result["protocolVersion"]).into()),
        };
        channel.notify("notifications/initialized").await?;
        Ok(greeting(revision, &result["serverInfo"], &result))
    }
}

fn fails_in_any_era(problem: &Problem) -> bool {
    matches!(problem.code, Code::Unreachable | Code::Tls | Code::HttpUnauthorized | Code::SignIn)
}

/// Only a modern server gives such an error, and `initialize` would hide what it has said.
fn is_only_modern(error: &Value) -> bool {
    let offers_legacy = error["data"]["supported"]
        .as_array()
        .is_none_or(|revisions| revisions.iter().filter_map(Value::as_str).any(is_legacy));
    error["code"] == HEADER_MISMATCH
        || error["code"] == MISSING_CAPABILITY
        || (error["code"] == UNSUPPORTED_REVISION && !offers_legacy)
}

/// Whether an error refuses a revision, and names the modern one as the one to try.
fn asks_for_modern(error: &Value) -> bool {
    error["code"] == UNSUPPORTED_REVISION && lists_modern(&error["data"]["supported"])
}

fn lists_modern(revisions: &Value) -> bool {
    revisions.as_array().is_some_and(|revisions| revisions.contains(&MODERN.into()))
}

/// Null if it is nested too deeply to be read, and so names no revision.
fn parse(result: &RawValue) -> Value {
    serde_json::from_str(result.get()).unwrap_or_default()
}

fn greeting(revision: &str, info: &Value, result: &Value) -> Greeting {
    Greeting {
        revision: revision.to_owned(),
        info: info.clone(),
        capabilities: result["capabilities"].clone(),
        instructions: result["instructions"].as_str().map(str::to_owned),
        result: result.clone(),
    }
}

fn unknown_revision(offered: &Value) -> Problem {
    let known = REVISIONS.join(", ");
    Problem::new(
        Code::UnknownRevision,
        text!(
            "The server names no protocol revision that fits its handshake.",
            "服务器给出的协议版本与其握手方式不符。"
        ),
    )
    .fix(text!(
        "The revisions are {known}; all but the last open with initialize.",
        "可用的版本有 {known}；除最后一个外都以 initialize 开始。"
    ))
    .evidence(&offered.to_string())
}

fn no_start(limit: Duration, links: &[Arc<Link>]) -> Problem {
    let problem = no_answer(limit).fix(text!(
        "It may still be downloading, be waiting for input, or not be an MCP server.",
        "它可能仍在下载、在等待输入，或者不是 MCP 服务器。"
    ));
    match links.first() {
        Some(link) => problem.evidence(&link.output()),
        None => problem,
    }
}
