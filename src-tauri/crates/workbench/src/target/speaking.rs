//! Speaking to a server as its client does, or with all of the protocol.

use std::sync::Arc;
use std::time::Duration;

use mcplumb_clients::{Entry, FirstRequest, Patience, Speech};
use mcplumb_findings::{Code, Problem, Result, text};
use mcplumb_mcp::{
    Connection, Failure, LinkTarget, Listing, METHOD_NOT_FOUND, Manner, Observer, Options, Peer,
    RawObject, Silent, Wire,
};
use serde_json::value::RawValue;
use tokio::time::timeout;

use super::ResolvedServer;
use super::stand_in::StandIn;
use crate::time_limit::within;

/// For an answer that the client would not wait for. Some servers never give it.
const BRIEF_WAIT: Duration = Duration::from_secs(1);
/// For the tools of a server that does not declare any.
const UNDECLARED_TOOLS_WAIT: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub(crate) struct Speaking {
    /// None for the full protocol.
    pub speech: Option<Speech>,
    /// Speak only this one.
    pub revision: Option<String>,
}

impl Speaking {
    pub const FULL: Self = Self { speech: None, revision: None };

    /// A server in no client's file gets the full protocol.
    pub fn as_client(resolved: &ResolvedServer) -> Self {
        Self { speech: resolved.entry.as_ref().map(Entry::speech), revision: None }
    }

    /// As the user has asked.
    pub fn chosen(
        resolved: &ResolvedServer,
        full_protocol: bool,
        revision: Option<String>,
    ) -> Self {
        let usual = if full_protocol { Self::FULL } else { Self::as_client(resolved) };
        Self { revision, ..usual }
    }

    /// Without a limit, the client's own holds.
    pub fn options(
        &self,
        resolved: &ResolvedServer,
        observer: Observer,
        limit: Option<Duration>,
    ) -> Options {
        Options {
            revision: self.revision.clone(),
            manner: self.speech.map(|speech| manner_of(speech, resolved)).unwrap_or_default(),
            startup_limit: limit.unwrap_or(resolved.launch.startup_limit),
            listen: self.speech.is_some_and(|speech| speech.opens_stream),
            peer: self.peer(resolved),
            observer,
        }
    }

    pub fn peer(&self, resolved: &ResolvedServer) -> Arc<dyn Peer> {
        let Some(speech) = self.speech else { return Arc::new(Silent) };
        let project = resolved.entry.as_ref().and_then(|entry| entry.source.project.clone());
        let root = project.or(resolved.launch.root.clone());
        Arc::new(StandIn { speech, folder: root.unwrap_or(resolved.launch.cwd.clone()) })
    }

    /// Fails also where the client would refuse what the server says of itself.
    pub async fn open(&self, target: &LinkTarget, options: Options) -> Result<Connection> {
        let connection = Connection::open(target, options).await?;
        if let Some(speech) = self.speech
            && !connection.is_modern()
            && let Some(fix) = speech.greeting_check.correction_of(&connection.greeting.result)
        {
            connection.close().await;
            let message = text!(
                "The client refuses the server's answer to initialize.",
                "客户端拒绝服务器对 initialize 的应答。"
            );
            return Err(Problem::new(Code::BadGreeting, message).fix(fix));
        }
        Ok(connection)
    }

    /// Makes the requests that the client makes of every server, and returns the tools. It stops
    /// at one that would cost the client those tools, so that is the last in the frames.
    pub async fn first_requests(
        &self,
        connection: &Connection,
        limit: Duration,
    ) -> Result<Vec<Box<RawValue>>> {
        let list_tools = |limit| within(limit, connection.list(Listing::Tools));
        let Some(speech) = self.speech else { return Ok(list_tools(limit).await?) };
        let has_stream =
            speech.opens_stream && connection.wire() == Wire::Http && !connection.is_modern();
        if has_stream && timeout(BRIEF_WAIT, connection.stream_is_answered()).await.is_err() {
            tracing::debug!("the server has not yet answered the GET for its stream");
        }

        let mut tools = None;
        for request in speech.first_requests {
            if !request.is_made_of(&connection.greeting.capabilities) {
                continue;
            }
            if request.method == FirstRequest::TOOLS.method {
                tools = Some(list_tools(limit).await?);
            } else {
                make_other_request(connection, request, speech.patience, limit).await?;
            }
        }
        match tools {
            Some(tools) => Ok(tools),
            // The client does not ask, so a failure is none of its own. The doctor has to know
            // whether it misses any.
            None => Ok(list_tools(UNDECLARED_TOOLS_WAIT.min(limit)).await.unwrap_or_default()),
        }
    }
}

async fn make_other_request(
    connection: &Connection,
    request: &FirstRequest,
    patience: Patience,
    limit: Duration,
) -> Result<()> {
    let limit = if patience == Patience::CarriesOn { BRIEF_WAIT } else { limit };
    let params = RawObject::parse(request.params).expect("an adapter's JSON");
    let Err(failure) = within(limit, connection.request(request.method, params)).await else {
        return Ok(());
    };
    let costs_the_tools = match &failure {
        Failure::Refused(error) if error.value()["code"] == METHOD_NOT_FOUND => false,
        Failure::Broken(problem) if problem.code == Code::Exited => true,
        Failure::Broken(problem) if problem.code == Code::NoAnswer => {
            patience != Patience::CarriesOn
        }
        _ => patience == Patience::NeedsSuccess,
    };
    if costs_the_tools { Err(failure.into()) } else { Ok(()) }
}

fn manner_of(speech: Speech, resolved: &ResolvedServer) -> Manner {
    Manner {
        client_info: speech.info_for(&resolved.name),
        discovers: speech.discovers,
        discovery_id: speech.discovery_id.map(str::to_owned),
        revision: speech.revision.to_owned(),
        takes_any_revision: speech.takes_any_revision,
        first_id: speech.first_id,
        sends_empty_params: speech.sends_empty_params,
        offers_tasks: false,
    }
}
