//! Where clients differ over HTTP and OAuth.

use mcplumb_findings::{Text, text};
use serde_json::Value;

/// How a client treats a remote server.
pub struct HttpBehavior {
    /// How its user signs in to the server of this name.
    pub sign_in: fn(&str) -> Text,
    /// None if no way to give it an OAuth client id is known.
    pub client_id: Option<ClientIdKey>,
    /// Is registered with some providers already, and asks for an id where it is not.
    pub asks_for_client_id: bool,
    /// The OAuth `resource` must be the server's URL, and not only a start of it.
    pub wants_exact_resource: bool,
    /// Refuses an authorization server whose metadata names another issuer.
    pub checks_issuer: bool,
    /// Reads the response to a notification. It takes 202, 204 or a JSON-RPC error, and no more.
    pub reads_notification_responses: bool,
    /// Reports an error if the GET for the event stream is refused with any status but 405.
    pub minds_refused_stream: bool,
    /// Follows a 307 or 308 to another origin.
    pub follows_foreign_redirects: bool,
    /// Names a file of further certificate authorities.
    pub certificate_variable: &'static str,
}

/// Where an entry names an OAuth client that was registered by hand.
pub struct ClientIdKey {
    pub table: &'static str,
    pub key: &'static str,
}

impl HttpBehavior {
    /// What the official TypeScript SDK does.
    pub const COMMON: Self = Self {
        sign_in: |name| {
            text!(
                "Sign in to {name} in the client's list of MCP servers.",
                "请在客户端的 MCP 服务器列表中登录 {name}。"
            )
        },
        client_id: None,
        asks_for_client_id: false,
        wants_exact_resource: false,
        checks_issuer: false,
        reads_notification_responses: false,
        minds_refused_stream: false,
        follows_foreign_redirects: false,
        certificate_variable: "NODE_EXTRA_CA_CERTS",
    };
}

impl ClientIdKey {
    pub fn is_set_in(&self, entry: &Value) -> bool {
        self.id_in(entry).is_some()
    }

    pub fn id_in<'e>(&self, entry: &'e Value) -> Option<&'e str> {
        entry[self.table][self.key].as_str()
    }

    /// Each client spells this as it spells the id.
    pub fn secret_in<'e>(&self, entry: &'e Value) -> Option<&'e str> {
        ["clientSecret", "client_secret", "CLIENT_SECRET"]
            .iter()
            .find_map(|key| entry[self.table][key].as_str())
    }

    pub fn callback_port_in(&self, entry: &Value) -> Option<u16> {
        let port = ["callbackPort", "callback_port"]
            .iter()
            .find_map(|key| entry[self.table][key].as_u64());
        port?.try_into().ok()
    }
}
