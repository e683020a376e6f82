//! A change to some of a server's values. What it does not name stays.

use mcplumb_findings::{Code, Problem, Result, text};

use super::{Pair, RemoteAddress, RemoteTransport, Server};

#[derive(Clone, Default)]
pub struct ServerEdit {
    /// Unless it is empty, the server becomes a local one.
    pub command: Vec<String>,
    pub env: Vec<Pair>,
    pub url: Option<String>,
    pub transport: Option<RemoteTransport>,
    pub headers: Vec<Pair>,
    /// Variables and headers to remove.
    pub unset: Vec<String>,
    pub timeout: Option<f64>,
}

impl ServerEdit {
    /// A remote server does not get `env`, which is for its bridge.
    pub fn applied_to(&self, old: &Server) -> Result<Server> {
        let names_an_address = self.url.is_some() || self.transport.is_some();
        let is_remote = self.command.is_empty() && (names_an_address || old.is_remote());
        let mut server = if is_remote { self.as_remote(old) } else { self.as_local(old)? };
        server.timeout = self.timeout.or(old.timeout);
        Ok(server)
    }

    fn as_remote(&self, old: &Server) -> Server {
        let mut remote = match (old.as_remote(), &self.url) {
            (Some(remote), Some(url)) => RemoteAddress { url: url.clone(), ..remote.clone() },
            (Some(remote), None) => remote.clone(),
            (None, Some(url)) => RemoteAddress::new(url),
            (None, None) => RemoteAddress::default(),
        };
        remote.transport = self.transport.unwrap_or(remote.transport);
        // A header may also be read from a variable, and goes by either name.
        remote.headers.retain(|header| !self.replaces_header(&header.name));
        remote.env_headers.retain(|header| {
            !self.replaces_header(&header.name) && !self.unset.contains(&header.value)
        });
        remote.bearer_env.take_if(|variable| {
            self.replaces_header("Authorization") || self.unset.contains(variable)
        });
        remote.headers.extend_from_slice(&self.headers);
        old.with_kind(remote)
    }

    fn as_local(&self, old: &Server) -> Result<Server> {
        if !self.headers.is_empty() {
            let message = text!("A local server has no headers.", "本地服务器没有请求头。");
            let fix = text!("Give it a variable instead.", "请改为给它设置变量。");
            return Err(Problem::new(Code::Usage, message).fix(fix));
        }
        let mut local = old.as_local().cloned().unwrap_or_default();
        if !self.command.is_empty() {
            local = local.with_words(&self.command);
        }
        local.env = self.updated_env(&local.env);
        local.passed_env.retain(|name| !self.replaces_variable(name));
        Ok(old.with_kind(local))
    }

    pub(crate) fn updated_env(&self, old: &[Pair]) -> Vec<Pair> {
        let mut env = old.to_vec();
        env.retain(|variable| !self.replaces_variable(&variable.name));
        env.extend_from_slice(&self.env);
        env
    }

    /// Whether it sets or unsets this one.
    fn replaces_variable(&self, name: &str) -> bool {
        self.env.iter().any(|new| new.name == name) || self.unset.iter().any(|unset| unset == name)
    }

    fn replaces_header(&self, name: &str) -> bool {
        let is_it = |other: &str| other.eq_ignore_ascii_case(name);
        self.headers.iter().any(|new| is_it(&new.name))
            || self.unset.iter().any(|unset| is_it(unset))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::LocalCommand;

    #[test]
    fn a_header_for_a_local_server_is_refused_and_not_dropped() {
        let pairs = vec![Pair::new("A", "1")];
        let (local, remote) = (Server::stdio(&["x".into()]), Server::remote("http://h"));
        let variable = ServerEdit { env: pairs.clone(), ..ServerEdit::default() };
        let header = ServerEdit { headers: pairs.clone(), ..ServerEdit::default() };

        assert_eq!(variable.applied_to(&local).unwrap().env(), pairs);
        assert_eq!(header.applied_to(&remote).unwrap().headers(), pairs);

        assert_eq!(header.applied_to(&local).unwrap_err().code, Code::Usage);
    }

    #[test]
    fn a_header_is_replaced_whatever_its_case_and_wherever_its_value_came_from() {
        let old = Server::from(RemoteAddress {
            headers: vec![Pair::new("X-A", "1")],
            env_headers: vec![Pair::new("X-B", "B"), Pair::new("X-C", "C")],
            bearer_env: Some("TOKEN".into()),
            ..RemoteAddress::new("http://h")
        });
        let headers = vec![Pair::new("x-a", "2"), Pair::new("x-b", "3")];
        let unset = vec!["C".into(), "authorization".into()];
        let edit = ServerEdit { headers: headers.clone(), unset, ..ServerEdit::default() };

        let expected = RemoteAddress { headers, ..RemoteAddress::new("http://h") };
        assert_eq!(edit.applied_to(&old).unwrap(), expected.into());
    }

    #[test]
    fn a_variable_that_is_passed_on_is_unset_too() {
        let passed_env = vec!["A".into(), "B".into()];
        let old = Server::from(LocalCommand { passed_env, ..LocalCommand::default() });
        let edit = ServerEdit { unset: vec!["A".into()], ..ServerEdit::default() };
        assert_eq!(edit.applied_to(&old).unwrap().named_variables(), ["B"]);
    }

    #[test]
    fn a_new_url_keeps_the_transport_that_the_server_had() {
        let edit = ServerEdit { url: Some("http://h/sse".into()), ..ServerEdit::default() };
        let transport = |old| edit.applied_to(&old).unwrap().as_remote().unwrap().transport;
        assert_eq!(transport(Server::remote("http://h/mcp")), RemoteTransport::Http);
        assert_eq!(transport(Server::stdio(&["x".into()])), RemoteTransport::Sse);
    }
}
