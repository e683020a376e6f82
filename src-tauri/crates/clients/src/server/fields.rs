//! A server as JSON. Stored servers and fingerprints depend on these names and on their order.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{LocalCommand, Pair, RemoteAddress, Server, ServerKind, Transport};

/// The fields of both kinds of server side by side, as a form has them. Those of the kind that
/// `transport` does not name are written empty, and are not read.
#[derive(Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
pub struct ServerFields {
    transport: Transport,
    command: String,
    args: Vec<String>,
    env: Vec<Pair>,
    /// Variables handed on from the client's own environment.
    passed_env: Vec<String>,
    cwd: Option<String>,
    url: String,
    headers: Vec<Pair>,
    /// Headers whose value is read from the named variable.
    env_headers: Vec<Pair>,
    /// The variable that holds a bearer token.
    bearer_env: Option<String>,
    /// Seconds for a tool call.
    timeout: Option<f64>,
    /// Seconds for start-up.
    startup_timeout: Option<f64>,
    auto_approve: Vec<String>,
    disabled_tools: Vec<String>,
}

impl From<Server> for ServerFields {
    fn from(server: Server) -> Self {
        let common = Self {
            transport: server.transport(),
            timeout: server.timeout,
            startup_timeout: server.startup_timeout,
            auto_approve: server.auto_approve,
            disabled_tools: server.disabled_tools,
            ..Self::default()
        };
        match server.kind {
            ServerKind::Local(LocalCommand { command, args, env, passed_env, cwd }) => {
                Self { command, args, env, passed_env, cwd, ..common }
            }
            ServerKind::Remote(RemoteAddress { url, headers, env_headers, bearer_env, .. }) => {
                Self { url, headers, env_headers, bearer_env, ..common }
            }
        }
    }
}

impl From<ServerFields> for Server {
    fn from(fields: ServerFields) -> Self {
        let kind = match fields.transport.as_remote() {
            None => ServerKind::Local(LocalCommand {
                command: fields.command,
                args: fields.args,
                env: fields.env,
                passed_env: fields.passed_env,
                cwd: fields.cwd,
            }),
            Some(transport) => ServerKind::Remote(RemoteAddress {
                transport,
                url: fields.url,
                headers: fields.headers,
                env_headers: fields.env_headers,
                bearer_env: fields.bearer_env,
            }),
        };
        Self {
            kind,
            timeout: fields.timeout,
            startup_timeout: fields.startup_timeout,
            auto_approve: fields.auto_approve,
            disabled_tools: fields.disabled_tools,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_server_is_stored_flat_with_every_field_in_a_fixed_order() {
        let local = concat!(
            r#"{"transport":"stdio","command":"x","args":["a"],"env":[{"name":"K","value":"v"}],"#,
            r#""passedEnv":["P"],"cwd":"/w","url":"","headers":[],"envHeaders":[],"#,
            r#""bearerEnv":null,"timeout":1.5,"startupTimeout":2.0,"autoApprove":["t"],"#,
            r#""disabledTools":["u"]}"#,
        );
        let remote = concat!(
            r#"{"transport":"sse","command":"","args":[],"env":[],"passedEnv":[],"cwd":null,"#,
            r#""url":"http://h","headers":[{"name":"A","value":"b"}],"#,
            r#""envHeaders":[{"name":"C","value":"D"}],"bearerEnv":"T","timeout":null,"#,
            r#""startupTimeout":null,"autoApprove":[],"disabledTools":[]}"#,
        );
        for json in [local, remote] {
            let server: Server = serde_json::from_str(json).unwrap();
            assert_eq!(serde_json::to_string(&server).unwrap(), json);
        }
    }

    #[test]
    fn what_a_form_has_left_of_the_other_kind_is_not_read() {
        let json = r#"{"transport": "http", "url": "http://h", "command": "x"}"#;
        assert_eq!(serde_json::from_str::<Server>(json).unwrap(), Server::remote("http://h"));
    }

    #[test]
    fn typescript_sees_the_flat_fields() {
        let config = ts_rs::Config::default();
        let expected = ServerFields::decl(&config).replacen("ServerFields", "Server", 1);
        assert_eq!(Server::decl(&config), expected);
    }
}
