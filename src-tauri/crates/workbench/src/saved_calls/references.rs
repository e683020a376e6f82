//! Swaps the secrets in a saved call for references to variables, and back.

use mcplumb_clients::{Pair, Server, free_name};
use mcplumb_findings::mask;
use serde_json::Value;

use super::SavedCall;
use crate::playground::Operation;
use crate::target::Target;

/// One variable for each different secret, over all the calls of a file.
#[derive(Default)]
pub struct References {
    secrets_by_variable: Vec<Pair>,
    /// The variables that the call at hand reads.
    used: Vec<String>,
}

/// What is sent or what is expected.
struct CallText<'a> {
    text: &'a mut String,
    is_json: bool,
}

impl References {
    /// Replaces each secret where it stands, and nothing else. Returns the variables that the call
    /// then reads.
    pub fn put_into(&mut self, saved: &mut SavedCall) -> Vec<String> {
        if let Target::Direct { server } = &mut saved.call.target {
            self.put_into_server(server);
        }
        // First all of them, so that each is also found where it is repeated under a harmless name.
        for CallText { text, .. } in texts_of(saved) {
            remember_secrets_in(text);
        }
        for text in texts_of(saved) {
            self.put_into_text(text);
        }
        std::mem::take(&mut self.used)
    }

    fn put_into_server(&mut self, server: &mut Server) {
        for credential in server.credentials() {
            let is_unnamed =
                credential.name.is_empty() || credential.name.eq_ignore_ascii_case("authorization");
            let name =
                if is_unnamed { "MCP_TOKEN" } else { credential.name.trim_start_matches('-') };
            mask::remember(&credential.value);
            let reference = self.reference_to(Pair::new(name, &credential.value));
            server.replace_credential(&credential, &reference);
        }
    }

    fn put_into_text(&mut self, CallText { text, is_json }: CallText) {
        let as_message = mask::message(text);
        for range in mask::locate(text, 0..text.len()).into_iter().rev() {
            let Some(mut secret) = Pair::secret_at(text, range.clone()) else { continue };
            // The id in an ordinary link would be a key in a server's address, but is none in a
            // message.
            if secret.value.len() >= 16 && as_message.contains(&secret.value) {
                continue;
            }
            if is_json && let Ok(unescaped) = serde_json::from_str(&format!("\"{}\"", secret.value))
            {
                secret.value = unescaped;
            }
            text.replace_range(range, &self.reference_to(secret));
        }
    }

    fn reference_to(&mut self, secret: Pair) -> String {
        let variable = self.variable_for(secret);
        let reference = format!("${{{variable}}}");
        if !self.used.contains(&variable) {
            self.used.push(variable);
        }
        reference
    }

    /// Named after where the secret first stands.
    fn variable_for(&mut self, secret: Pair) -> String {
        let known = &mut self.secrets_by_variable;
        if let Some(same) = known.iter().find(|pair| pair.value == secret.value) {
            return same.name.clone();
        }
        let is_taken = |name: &str| known.iter().any(|pair| pair.name == name);
        let name = free_name(&Pair::variable_name(&secret.name), '_', is_taken);
        known.push(Pair::new(&name, secret.value));
        name
    }
}

pub fn holds_a_secret(saved: &SavedCall) -> bool {
    if let Target::Direct { server } = &saved.call.target
        && !server.secrets().is_empty()
    {
        return true;
    }
    !References::default().put_into(&mut saved.clone()).is_empty()
}

pub fn refers_to(saved: &SavedCall, variable: &str) -> bool {
    serde_json::to_string(saved).is_ok_and(|json| json.contains(&format!("${{{variable}}}")))
}

pub fn fill_in(saved: &mut SavedCall, variable: &str, secret: &str) {
    let reference = format!("${{{variable}}}");
    if let Target::Direct { server } = &mut saved.call.target {
        for value in server.values_mut() {
            *value = value.replace(&reference, secret);
        }
    }
    let quoted = Value::from(secret).to_string();
    let escaped = &quoted[1..quoted.len() - 1];
    for CallText { text, is_json } in texts_of(saved) {
        *text = text.replace(&reference, if is_json { escaped } else { secret });
    }
}

fn remember_secrets_in(text: &str) {
    for range in mask::locate(text, 0..text.len()) {
        let is_part_of_a_link = text[..range.start].ends_with('/');
        if !is_part_of_a_link {
            mask::remember(&text[range]);
        }
    }
}

fn texts_of(saved: &mut SavedCall) -> Vec<CallText<'_>> {
    let sent = match &mut saved.call.operation {
        Operation::Tool { arguments, .. } | Operation::Prompt { arguments, .. } => {
            CallText { text: arguments, is_json: true }
        }
        Operation::Raw { message } => CallText { text: message, is_json: true },
        Operation::Resource { uri } => CallText { text: uri, is_json: false },
    };
    let mut texts = vec![sent];
    if let Some(expected) = &mut saved.expected {
        texts.push(CallText { text: expected, is_json: true });
    }
    texts
}
