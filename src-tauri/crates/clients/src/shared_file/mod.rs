//! A project's shared file is meant to be committed, so no secret is written into one.

mod check;
pub(crate) mod credentials;

use mcplumb_findings::text;
use serde_json::Value;

use crate::dialect::Field;
use crate::document::Document;
use crate::import::config::collect;
use crate::variables::{Reference, Syntax};
use crate::{Draft, Pair, Server, ServerKind, Source};
use credentials::{Credential, Slot, is_distinctive};

impl Draft {
    /// The server with that client's reference to a variable in place of each secret that the file does not hold yet.
    /// Where the client has no way to refer to one, the secret stays, and the finished draft is refused.
    pub(crate) fn with_references(
        &mut self,
        source: &Source,
        name: &str,
        written: &Server,
    ) -> Server {
        let mut server = written.clone();
        let Some(document) = self.catalog.files.document(&source.file).filter(|_| source.shared)
        else {
            return server;
        };
        let held = Held::in_document(document, &self.restored_secrets);
        let mut others = self.catalog.entries_of(source);
        others.retain(|entry| entry.name != name);
        let mut taken: Vec<String> =
            others.iter().flat_map(|entry| variables_read_by(&entry.server)).collect();
        let mut chosen: Vec<Pair> = Vec::new();
        for credential in written.credentials() {
            // No client reads a reference inside another's default value.
            let is_a_default =
                written.value_around(&credential)[..credential.range.start].ends_with(":-");
            if !credential.is_certain || is_a_default || held.contains(&credential.value) {
                continue;
            }
            let variable = match chosen.iter().find(|known| known.value == credential.value) {
                Some(known) => known.name.clone(),
                None => free_variable(written, name, &credential, &taken),
            };
            if refer_to(&mut server, source, &credential, &variable) && !taken.contains(&variable) {
                taken.push(variable.clone());
                chosen.push(Pair::new(variable, credential.value));
            }
        }
        // What has moved to a key of its own is left without a name.
        match &mut server.kind {
            ServerKind::Local(local) => local.env.retain(|pair| !pair.name.is_empty()),
            ServerKind::Remote(remote) => remote.headers.retain(|pair| !pair.name.is_empty()),
        }
        let (file, label) = (source.file.display(), source.client.label);
        for Pair { name: variable, .. } in chosen {
            self.note(text!(
                "{file} is shared with the project, so {name} reads a secret from the variable {variable} and its value \
                 is not written. Set {variable} where {label} is started.",
                "{file} 是项目的共享文件，因此 {name} 会从变量 {variable} 读取密钥，其值不会写入。请在启动 {label} 的环境中设置 {variable}。"
            ));
        }
        server
    }
}

/// The secrets that a file has already, so that writing them again gives nothing away.
struct Held {
    secrets: Vec<String>,
    text: String,
}

impl Held {
    fn in_document(document: &Document, restored: &[String]) -> Self {
        let mut secrets = restored.to_vec();
        let value = document.get(&[]).unwrap_or_default();
        for entry in collect(None, &value, Syntax::None, document.format()) {
            secrets.extend(entry.server.secrets());
        }
        for pair in strings_in("", &value) {
            if Credential::is_certain_under(&pair.name, &pair.value) {
                secrets.push(pair.value);
            }
        }
        // What a file that does not parse holds can only be seen in its text.
        let text =
            if document.error().is_some() { document.text().to_owned() } else { String::new() };
        Self { secrets, text }
    }

    fn contains(&self, secret: &str) -> bool {
        let is_part_of = |held: &String| is_distinctive(secret) && held.contains(secret);
        self.secrets.iter().any(|held| held == secret || is_part_of(held))
            || self.text.contains(secret)
    }
}

/// Each string with the key that it stands under.
fn strings_in(name: &str, value: &Value) -> Vec<Pair> {
    match value {
        Value::String(text) => vec![Pair::new(name, text)],
        Value::Array(items) => items.iter().flat_map(|item| strings_in(name, item)).collect(),
        Value::Object(members) => {
            members.iter().flat_map(|(key, member)| strings_in(key, member)).collect()
        }
        _ => Vec::new(),
    }
}

/// Every word that could be the name of a variable that the server reads.
fn variables_read_by(server: &Server) -> Vec<String> {
    let mut names = server.named_variables();
    for value in server.clone().values_mut().filter(|value| value.contains('$')) {
        names.extend(
            value
                .split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_')
                .map(str::to_owned),
        );
    }
    names
}

/// The entry's own variable if it is the secret, or else a name made from the server's.
/// Never one that another entry reads: the two secrets may differ.
fn free_variable(
    server: &Server,
    server_name: &str,
    credential: &Credential,
    taken: &[String],
) -> String {
    let is_own_variable = matches!(credential.slot, Slot::Variable(_))
        && server.value_around(credential) == credential.value;
    let own = Pair::variable_name(&credential.name);
    if is_own_variable && !taken.contains(&own) {
        return own;
    }
    let name = credential.name.trim_start_matches('-').trim_start_matches("X-");
    let is_unnamed =
        !name.contains(char::is_alphabetic) || name.eq_ignore_ascii_case("authorization");
    let wanted =
        Pair::variable_name(&format!("{server_name}_{}", if is_unnamed { "TOKEN" } else { name }));
    let mut variable = wanted.clone();
    let mut number = 1;
    while taken.contains(&variable) {
        number += 1;
        variable = format!("{wanted}_{number}");
    }
    variable
}

/// False where the client cannot read that variable in that place.
fn refer_to(server: &mut Server, source: &Source, credential: &Credential, variable: &str) -> bool {
    let reference = Reference::Variable { name: variable.to_owned(), default: None };
    if let Some(reference) = source.launch.variables.write(&reference) {
        server.replace_credential(credential, &reference);
        return true;
    }
    if !source.client.dialect.has(Field::PassedEnv) {
        return false;
    }
    // This client names variables in keys of their own, and only for whole values.
    let whole = server.value_around(credential).to_owned();
    match (&mut server.kind, credential.slot) {
        (ServerKind::Local(local), Slot::Variable(index))
            if whole == credential.value && local.env[index].name == variable =>
        {
            local.passed_env.push(std::mem::take(&mut local.env[index].name));
        }
        (ServerKind::Remote(remote), Slot::Header(index)) if whole == credential.value => {
            let name = std::mem::take(&mut remote.headers[index].name);
            remote.env_headers.push(Pair::new(name, variable));
        }
        (ServerKind::Remote(remote), Slot::Header(index))
            if remote.headers[index].name.eq_ignore_ascii_case("authorization")
                && whole == format!("Bearer {}", credential.value) =>
        {
            remote.headers[index].name.clear();
            remote.bearer_env = Some(variable.to_owned());
        }
        _ => return false,
    }
    true
}
