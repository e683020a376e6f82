//! Servers on their way to another machine or another person, without secrets or the home's path.

mod arrival;
mod departure;
mod home;
mod stand_ins;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use arrival::{Arrival, Arrivals};
pub use home::{from_home, with_home};
pub use stand_ins::{Answers, StandIns, filled_in, stand_ins_in};

use crate::dialect::Object;
use crate::{LocalCommand, Pair, RemoteAddress, RemoteTransport, Server, ServerKind, Transport};

/// A server in a setup file. A reference to a variable is written as each of its clients reads it.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct SetupServer {
    name: String,
    clients: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    off_in: Vec<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    command: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    args: Vec<String>,
    #[serde(skip_serializing_if = "Object::is_empty")]
    env: Object,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    passed_env: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cwd: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    transport: Option<Transport>,
    #[serde(skip_serializing_if = "Option::is_none")]
    url: Option<String>,
    #[serde(skip_serializing_if = "Object::is_empty")]
    headers: Object,
    #[serde(skip_serializing_if = "Object::is_empty")]
    env_headers: Object,
    #[serde(skip_serializing_if = "Option::is_none")]
    bearer_env: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    timeout: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    startup_timeout: Option<f64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    auto_approve: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    disabled_tools: Vec<String>,
    /// What an editor declares for its `${input:…}` references.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    inputs: Vec<Value>,
    /// Those that only its clients know.
    #[serde(skip_serializing_if = "Object::is_empty")]
    other_keys: Object,
}

impl SetupServer {
    fn of(name: &str, server: Server) -> Self {
        let common = Self {
            name: name.to_owned(),
            timeout: server.timeout,
            startup_timeout: server.startup_timeout,
            auto_approve: server.auto_approve,
            disabled_tools: server.disabled_tools,
            ..Self::default()
        };
        match server.kind {
            ServerKind::Local(LocalCommand { command, args, env, passed_env, cwd }) => {
                Self { command, args, env: as_object(env), passed_env, cwd, ..common }
            }
            ServerKind::Remote(remote) => Self {
                transport: Some(remote.transport.into()),
                url: Some(remote.url),
                headers: as_object(remote.headers),
                env_headers: as_object(remote.env_headers),
                bearer_env: remote.bearer_env,
                ..common
            },
        }
    }

    fn server(&self) -> Server {
        let own = self.clone();
        let kind = match own.url {
            Some(url) => ServerKind::Remote(RemoteAddress {
                transport: own
                    .transport
                    .and_then(Transport::as_remote)
                    .unwrap_or(RemoteTransport::suggested_by(&url)),
                url,
                headers: as_pairs(own.headers),
                env_headers: as_pairs(own.env_headers),
                bearer_env: own.bearer_env,
            }),
            None => ServerKind::Local(LocalCommand {
                command: own.command,
                args: own.args,
                env: as_pairs(own.env),
                passed_env: own.passed_env,
                cwd: own.cwd,
            }),
        };
        Server {
            kind,
            timeout: own.timeout,
            startup_timeout: own.startup_timeout,
            auto_approve: own.auto_approve,
            disabled_tools: own.disabled_tools,
        }
    }
}

fn as_object(pairs: Vec<Pair>) -> Object {
    pairs.into_iter().map(|Pair { name, value }| (name, value.into())).collect()
}

fn as_pairs(object: Object) -> Vec<Pair> {
    let pair = |(name, value): (String, Value)| match value {
        Value::String(text) => Pair::new(name, text),
        other => Pair::new(name, other.to_string()),
    };
    object.into_iter().map(pair).collect()
}
