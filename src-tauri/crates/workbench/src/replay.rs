//! From a recorded exchange back to the call, and to the server that it went to.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use mcplumb_clients::{Entry, LocalCommand, Server};
use mcplumb_findings::{Code, Problem, Result, ServerId, mask, text};
use mcplumb_mcp::{Envelope, RawObject};
use mcplumb_traffic::{Exchange, FrameKind, Label, Origin, StoredFrame};
use serde::Serialize;
use ts_rs::TS;

use crate::Surroundings;
use crate::client_files::ClientFiles;
use crate::destination::{Candidate, Destination};
use crate::launcher::Launcher;
use crate::playground::{Call, Operation};
use crate::target::{own_folder, typed_in_name};
use crate::traffic_log::TrafficLog;
use crate::typed_in::TypedInServers;

const START_FRAME_BYTES: i64 = 64 << 10;

#[derive(Serialize, TS)]
pub struct Replay {
    pub operation: Operation,
    pub destination: Destination,
    /// It comes from an export, and a mask stands where a secret was.
    pub masked: bool,
}

pub struct Replays {
    surroundings: Arc<Surroundings>,
    files: Arc<ClientFiles>,
    launcher: Arc<Launcher>,
    typed_in: Arc<TypedInServers>,
    log: Arc<TrafficLog>,
}

impl Replays {
    pub(crate) fn new(
        surroundings: &Arc<Surroundings>,
        files: &Arc<ClientFiles>,
        launcher: &Arc<Launcher>,
        typed_in: &Arc<TypedInServers>,
        log: &Arc<TrafficLog>,
    ) -> Arc<Self> {
        Arc::new(Self {
            surroundings: surroundings.clone(),
            files: files.clone(),
            launcher: launcher.clone(),
            typed_in: typed_in.clone(),
            log: log.clone(),
        })
    }

    /// The call that would repeat an exchange.
    pub async fn of_exchange(&self, id: i64) -> Result<Replay> {
        let (exchange, frames) = self.log.exchange_with_frames(id, i32::MAX.into()).await?;
        let Some(request) = frames.first() else {
            let message =
                text!("This exchange does not start with a request.", "该交互的开头不是请求。");
            return Err(Problem::new(Code::NotReusable, message));
        };
        let seen = self.server_as_seen(&exchange, request).await?;
        let destination = match &exchange.label.client {
            Some(client) => self.entry_destination(client, &exchange.label, seen).await,
            None => self.typed_in_destination(&exchange.label, seen).await?,
        };
        let masked = String::from_utf8_lossy(&request.raw).contains(mask::MASK);
        Ok(Replay { operation: operation_of(request), destination, masked })
    }

    /// Refuses where the server is not certain.
    pub(crate) async fn recorded_call(&self, id: i64) -> Result<Call> {
        let Replay { operation, destination, .. } = self.of_exchange(id).await?;
        Ok(Call { target: destination.certain()?, operation })
    }

    async fn entry_destination(
        &self,
        client: &str,
        label: &Label,
        seen: Option<Server>,
    ) -> Destination {
        let name = &label.server;
        let mut projects = Vec::new();
        if let Some(project) = label.identity.as_ref().and_then(ServerId::project) {
            projects.push(PathBuf::from(project));
        }
        if let Some(folder) = seen.as_ref().and_then(own_folder) {
            projects.push(PathBuf::from(folder));
        }
        let namesakes = self.files.catalog_with(projects).await.namesakes(client, name);

        let Some(identity) = &label.identity else {
            if let ([only], Some(seen)) = (namesakes.as_slice(), &seen)
                && self.is_surely_the_same(only, seen)
            {
                return Destination::Certain {
                    server: Candidate::of_entry(only, &self.surroundings),
                };
            }
            let reason = text!(
                "The log has only the name {name} for this call, and not the server's file or \
                 project.",
                "日志中只记有此调用的服务器名称 {name}，没有它的文件或项目。"
            );
            return Destination::among(reason, &namesakes, &self.surroundings);
        };
        if label.origin == Origin::Tap && namesakes.iter().any(|entry| is_copy_of(entry, identity))
        {
            let reason = text!(
                "The entry {name} was copied or moved while it was recorded, so the log cannot \
                 tell which one this was.",
                "条目 {name} 在记录期间被复制或移动过，因此无法从日志判断这是哪一个。"
            );
            return Destination::among(reason, &namesakes, &self.surroundings);
        }
        if let Some(entry) = namesakes.iter().find(|entry| entry.identity() == *identity) {
            return Destination::Certain { server: Candidate::of_entry(entry, &self.surroundings) };
        }
        let reason = text!(
            "The server {name} that this call went to is no longer in its file.",
            "此调用所发往的服务器 {name} 已不在它的文件中。"
        );
        Destination::among(reason, &namesakes, &self.surroundings)
    }

    /// Being the only one of its name in sight is not enough: the call may have gone to a project
    /// that is not.
    fn is_surely_the_same(&self, entry: &Entry, seen: &Server) -> bool {
        let is_in_its_project = match (&entry.source.project, own_folder(seen)) {
            (None, _) => true,
            (Some(project), Some(folder)) => Path::new(folder).starts_with(project),
            (Some(_), None) => false,
        };
        is_in_its_project
            && self.launcher.resolve_entry(entry.clone()).launch.server.summary() == seen.summary()
    }

    async fn typed_in_destination(
        &self,
        label: &Label,
        seen: Option<Server>,
    ) -> Result<Destination> {
        let mut servers = self.typed_in.servers().await?;
        let usable = seen.filter(|seen| !has_mask(seen));
        let is_like_it = |server: &Server| match &usable {
            Some(seen) => seen.summary() == server.summary(),
            None => typed_in_name(server) == label.server,
        };
        let is_it = |server: &Server| {
            Some(server.typed_in_identity(self.surroundings.here())) == label.identity
        };
        if let Some(server) = servers.iter().chain(&usable).find(|server| is_it(server)) {
            return Ok(Destination::Certain {
                server: Candidate::of_typed_in(server.clone(), &self.surroundings),
            });
        }
        servers.retain(is_like_it);
        servers.extend(usable);
        let name = &label.server;
        let reason = text!(
            "The log does not hold the variables and headers that {name} was given for this call.",
            "日志中没有保存此次调用时传给 {name} 的变量和请求头。"
        );
        let candidates = servers
            .into_iter()
            .map(|server| Candidate::of_typed_in(server, &self.surroundings))
            .collect();
        Ok(Destination::Unclear { reason, candidates })
    }

    /// The command or address in the frames. An imported log is someone else's word, so none is
    /// taken from it.
    async fn server_as_seen(
        &self,
        exchange: &Exchange,
        request: &StoredFrame,
    ) -> Result<Option<Server>> {
        if exchange.label.origin.is_imported() {
            return Ok(None);
        }
        for frame in
            self.log.reader().await?.sample(exchange.connection_id, START_FRAME_BYTES).await?
        {
            if frame.kind == FrameKind::Start
                && let Ok(start) = serde_json::from_slice::<RawObject>(&frame.raw)
                && let Some(words) = start.get::<Vec<String>>("command")
            {
                return Ok(Some(
                    LocalCommand { cwd: start.get("cwd"), ..LocalCommand::from_words(&words) }
                        .into(),
                ));
            }
        }
        Ok(request.head.as_ref().map(|head| Server::remote(&head.url)))
    }
}

/// A recorded entry that was copied with its project still gives the tap the first one's identity.
fn is_copy_of(entry: &Entry, identity: &ServerId) -> bool {
    let Some(wrapper) = &entry.wrapper else { return false };
    wrapper.identity().as_ref() == Some(identity) && entry.identity() != *identity
}

fn has_mask(server: &Server) -> bool {
    server.url().is_some_and(|url| url.contains(mask::MASK))
        || server.words().iter().any(|word| word.contains(mask::MASK))
}

fn operation_of(request: &StoredFrame) -> Operation {
    let message = Envelope::parse(&request.raw);
    let name = message.subject().unwrap_or_default();
    let arguments = message.raw("arguments").map_or("{}", |arguments| arguments.get()).to_owned();
    match message.method.as_deref() {
        Some("tools/call") => Operation::Tool { name, arguments },
        Some("prompts/get") => Operation::Prompt { name, arguments },
        Some("resources/read") => Operation::Resource { uri: name },
        _ => Operation::Raw { message: String::from_utf8_lossy(&request.raw).into() },
    }
}
