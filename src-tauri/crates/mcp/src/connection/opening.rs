//! Finds the era and the transport that a server speaks, without any fixed wait.

use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::future::join_all;
use mcplumb_findings::{Code, Problem, Result, text};
use serde_json::Value;
use serde_json::value::RawValue;
use tokio::time::{sleep, timeout};

use super::channel::Channel;
use super::{Connection, Failure, Greeting, Options, client_info, modern_meta};
use crate::link::{self, Link};
use crate::revision::{MODERN, NEWEST_LEGACY, REVISIONS, is_legacy};
use crate::{Frame, LinkTarget, RawObject, Wire, no_answer};

/// Silence this long may be a slow start or a server that ignores what it does not know.
const PATIENCE: Duration = Duration::from_secs(2);
const UNSUPPORTED_REVISION: i64 = -32022;

impl Connection {
    pub async fn open(target: &LinkTarget, options: Options) -> Result<Self> {
        let opening = Opening { target, options: &options, links: Mutex::default() };
        let outcome = timeout(options.startup_limit, opening.run()).await;
        let mut links = opening.links.into_inner().expect("not poisoned");
        let problem = match outcome {
            Ok(Ok((channel, greeting))) => {
                links.retain(|link| !Arc::ptr_eq(link, &channel.link));
                join_all(links.iter().map(|link| link.close())).await;
                return Ok(Self {
                    greeting,
                    channel,
                    peer: options.peer,
                    log_level: Mutex::default(),
                });
            }
            Ok(Err(problem)) => problem,
            Err(_) => no_answer(options.startup_limit)
                .fix(text!(
                    "It may still be downloading, be waiting for input, or not be an MCP server.",
                    "它可能仍在下载、在等待输入，或者不是 MCP 服务器。"
                ))
                .evidence(&links.first().map(|link| link.output()).unwrap_or_default()),
        };
        // An exit and an HTTP failure are on the timeline already.
        if problem.code == Code::NoAnswer || links.is_empty() {
            (options.observer)(Frame::failure(&problem));
        }
        join_all(links.iter().map(|link| link.close())).await;
        Err(problem)
    }
}

struct Opening<'a> {
    target: &'a LinkTarget,
    options: &'a Options,
    /// Kept here so that they can be closed when time runs out.
    links: Mutex<Vec<Arc<Link>>>,
}

impl Opening<'_> {
    async fn run(&self) -> Result<(Channel, Greeting)> {
        let wires = if let LinkTarget::Remote(remote) = self.target {
            remote.wires.as_slice()
        } else {
            &[Wire::Stdio]
        };
        let first = self.over(wires[0]).await;
        match (first, wires.get(1)) {
            (Err(problem), Some(wire)) if link::suggests_sse(&problem) => {
                self.over(*wire).await.map_err(|_| problem)
            }
            (outcome, _) => outcome,
        }
    }

    async fn over(&self, wire: Wire) -> Result<(Channel, Greeting)> {
        let channel = self.connect(wire).await?;
        let greeting = match self.options.revision.as_deref() {
            Some(MODERN) => self.discover(&channel).await?,
            None if wire == Wire::Stdio => return self.detect_on_stdio(channel).await,
            None if wire == Wire::Http => {
                match timeout(self.options.startup_limit / 2, self.discover(&channel)).await {
                    Ok(Ok(greeting)) => greeting,
                    Ok(Err(Failure::Broken(problem)))
                        if [Code::Unreachable, Code::Tls, Code::HttpUnauthorized, Code::SignIn]
                            .contains(&problem.code) =>
                    {
                        return Err(problem);
                    }
                    _ => self.initialize(&channel).await?,
                }
            }
            _ => self.initialize(&channel).await?,
        };
        Ok((channel, greeting))
    }

    async fn detect_on_stdio(&self, channel: Channel) -> Result<(Channel, Greeting)> {
        let first_process = async {
            let mut discovery = pin!(self.discover(&channel));
            let discovered = match timeout(PATIENCE, &mut discovery).await {
                Ok(discovered) => discovered,
                // Killing a slow starter could leave its download half done. Instead both openings wait in its input.
                Err(_) => {
                    let mut handshake = pin!(self.initialize(&channel));
                    tokio::select! {
                        biased;
                        discovered = discovery => return if discovered.is_ok() { discovered } else { handshake.await },
                        greeted = &mut handshake => return greeted,
                    }
                }
            };
            if discovered.is_ok() { discovered } else { self.initialize(&channel).await }
        };
        // Some servers exit, hang or sulk after a method that they do not know.
        let second_process = || async {
            let channel = self.connect(Wire::Stdio).await?;
            let greeting = self.initialize(&channel).await?;
            Ok((channel, greeting))
        };
        let outcome = tokio::select! {
            outcome = first_process => outcome,
            second = async { sleep(self.options.startup_limit.mul_f64(0.8)).await; second_process().await } => return second,
        };
        match outcome {
            Ok(greeting) => Ok((channel, greeting)),
            Err(Failure::Broken(problem)) if problem.code != Code::Exited => Err(problem),
            Err(_) => {
                channel.link.close().await;
                second_process().await
            }
        }
    }

    async fn connect(&self, wire: Wire) -> Result<Channel> {
        let (inbox, incoming) = link::inbox();
        let link = match self.target {
            LinkTarget::Stdio(program) => Link::spawn(program, &self.options.observer, inbox)?,
            LinkTarget::Remote(remote) => {
                Link::connect(remote, wire, self.options.listen, &self.options.observer, inbox)
                    .await?
            }
        };
        let channel = Channel::new(link, incoming, self.options.peer.clone());
        self.links.lock().expect("not poisoned").push(channel.link.clone());
        Ok(channel)
    }

    async fn discover(&self, channel: &Channel) -> std::result::Result<Greeting, Failure> {
        let ask = || {
            channel.request(
                "server/discover",
                RawObject::default().with("_meta", &modern_meta(self.options.peer.as_ref())),
            )
        };
        let lists_ours = |revisions: &Value| {
            revisions.as_array().is_some_and(|revisions| revisions.contains(&MODERN.into()))
        };
        let result = match ask().await {
            Err(Failure::Refused(error))
                if error.value()["code"] == UNSUPPORTED_REVISION
                    && lists_ours(&error.value()["data"]["supported"]) =>
            {
                ask().await
            }
            other => other,
        }?;
        let result = parse(&result);
        if !lists_ours(&result["supportedVersions"]) {
            return Err(unknown_revision(&result["supportedVersions"]).into());
        }
        Ok(greeting(MODERN, &result["_meta"]["io.modelcontextprotocol/serverInfo"], &result))
    }

    async fn initialize(&self, channel: &Channel) -> std::result::Result<Greeting, Failure> {
        let params = RawObject::default()
            .with("protocolVersion", self.options.revision.as_deref().unwrap_or(NEWEST_LEGACY))
            .with("capabilities", &self.options.peer.capabilities())
            .with("clientInfo", &client_info());
        let result = parse(&channel.request("initialize", params).await?);
        let known = result["protocolVersion"].as_str().filter(|revision| is_legacy(revision));
        let revision = known.ok_or_else(|| unknown_revision(&result["protocolVersion"]))?;
        channel.notify("notifications/initialized").await?;
        Ok(greeting(revision, &result["serverInfo"], &result))
    }
}

fn parse(result: &RawValue) -> Value {
    serde_json::from_str(result.get()).unwrap_or_default()
}

fn greeting(revision: &str, info: &Value, result: &Value) -> Greeting {
    Greeting {
        revision: revision.to_owned(),
        info: info.clone(),
        capabilities: result["capabilities"].clone(),
        instructions: result["instructions"].as_str().map(str::to_owned),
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

/// Whether a server that ignored our lines answers the `Content-Length` framing of the Language Server Protocol.
pub async fn answers_length_framing(
    program: &crate::Program,
    observer: &crate::Observer,
    limit: Duration,
) -> bool {
    let (inbox, mut incoming) = link::inbox();
    let Ok(link) = Link::spawn(program, observer, inbox) else { return false };
    let params = serde_json::json!({ "protocolVersion": REVISIONS[0], "capabilities": {}, "clientInfo": client_info() });
    let body =
        serde_json::json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params });
    let body = body.to_string();
    link.send(format!("Content-Length: {}\r\n\r\n{body}", body.len()).into()).await.ok();
    let answered = timeout(limit, incoming.recv()).await;
    link.close().await;
    matches!(answered, Ok(Some(link::Incoming::Message(line))) if line.to_ascii_lowercase().starts_with(b"content-length"))
}
