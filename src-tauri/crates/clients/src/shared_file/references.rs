//! Writing a reference to a variable in place of each secret.

use std::collections::{HashMap, HashSet};

use mcplumb_findings::text;

use super::credentials::{Credential, Slot};
use super::known_secrets::KnownSecrets;
use crate::dialect::Field;
use crate::variables::Syntax;
use crate::{Catalog, Draft, Pair, Server, ServerKind, Source, free_name};

/// What a draft has learned of the shared files that it writes to, by their source's id.
/// Without it, an import would read the whole file again for each of its servers.
#[derive(Default)]
pub(crate) struct SharedFiles(HashMap<String, SharedFile>);

struct SharedFile {
    /// From before the draft wrote its first server. No later write may add one.
    secrets: KnownSecrets,
    variables_by_entry: HashMap<String, Vec<String>>,
}

impl SharedFiles {
    /// For an edit that may change any entry.
    pub fn forget(&mut self) {
        self.0.clear();
    }

    /// An entry that is written may read other variables afterwards.
    fn forget_entry(&mut self, source: &Source, name: &str) {
        if let Some(file) = self.0.get_mut(&source.id()) {
            file.variables_by_entry.remove(name);
        }
    }

    /// None for a file that cannot be read.
    fn of(&mut self, catalog: &Catalog, source: &Source) -> Option<&mut SharedFile> {
        let document = catalog.files.document(&source.file)?;
        Some(self.0.entry(source.id()).or_insert_with(|| SharedFile {
            secrets: KnownSecrets::in_document(document),
            variables_by_entry: HashMap::new(),
        }))
    }
}

impl SharedFile {
    /// The variables that the entries other than `name` read. Each entry is read only once.
    fn variables_of_others(
        &mut self,
        catalog: &Catalog,
        source: &Source,
        name: &str,
    ) -> HashSet<&str> {
        let mut others = catalog.entry_names(source);
        others.retain(|other| other != name);
        for other in &others {
            if !self.variables_by_entry.contains_key(other)
                && let Some(entry) = catalog.entry_named(source, other)
            {
                let variables = variables_read_by(&entry.server, source.launch.variables);
                self.variables_by_entry.insert(other.clone(), variables);
            }
        }
        let variables = others.iter().filter_map(|other| self.variables_by_entry.get(other));
        variables.flatten().map(String::as_str).collect()
    }
}

impl Draft {
    /// The server with that client's reference to a variable in place of each secret that the file
    /// does not hold yet. Where the client has no way to refer to one, the secret stays, and the
    /// finished draft is refused.
    pub(crate) fn with_references(
        &mut self,
        source: &Source,
        name: &str,
        written: &Server,
        before: &Server,
    ) -> Server {
        if !source.shared {
            return written.clone();
        }
        self.shared_files.forget_entry(source, name);
        let Some(file) = self.shared_files.of(&self.catalog, source) else {
            return written.clone();
        };
        // Those of an entry that it extends stay where they are, and a reference would hide them.
        let inherited = before.credentials();
        let mut credentials = written.credentials();
        credentials.retain(|credential| {
            credential.is_certain
                && !inherited
                    .iter()
                    .any(|old| old.name == credential.name && old.value == credential.value)
                && !is_a_default_value(written, credential)
                && !file.secrets.contains(&credential.value, &self.restored_secrets)
        });
        if credentials.is_empty() {
            return written.clone();
        }
        let taken = file.variables_of_others(&self.catalog, source, name);
        let (server, variables) = replace_credentials(written, source, name, credentials, &taken);
        for variable in variables {
            self.note_variable_to_set(source, name, &variable);
        }
        server
    }

    fn note_variable_to_set(&mut self, source: &Source, name: &str, variable: &str) {
        let (file, label) = (source.file.display(), source.client.label);
        self.has_replaced_secret = true;
        self.note(text!(
            "{file} is shared with the project, so {name} reads a secret from the variable \
             {variable} and its value is not written. Set {variable} where {label} is started.",
            "{file} 是项目的共享文件，因此 {name} 会从变量 {variable} 读取密钥，其值不会写入。请在启动 {label} 的环境中设置 {variable}。"
        ));
    }
}

/// No client reads a reference inside another's default value.
fn is_a_default_value(server: &Server, credential: &Credential) -> bool {
    server.value_around(credential)[..credential.range.start].ends_with(":-")
}

/// Returns the server, and the variables that it now reads. One secret gets one variable.
fn replace_credentials(
    written: &Server,
    source: &Source,
    name: &str,
    credentials: Vec<Credential>,
    taken: &HashSet<&str>,
) -> (Server, Vec<String>) {
    let mut server = written.clone();
    let mut chosen: Vec<Pair> = Vec::new();
    for credential in credentials {
        if let Some(known) = chosen.iter().find(|known| known.value == credential.value) {
            refer_to(&mut server, source, &credential, &known.name);
            continue;
        }
        let is_taken = |variable: &str| {
            taken.contains(variable) || chosen.iter().any(|known| known.name == variable)
        };
        let variable = free_variable(written, name, &credential, is_taken);
        if refer_to(&mut server, source, &credential, &variable) {
            chosen.push(Pair::new(variable, credential.value));
        }
    }
    // What has moved to a field was left without a name, so that the slots after it kept their
    // numbers.
    match &mut server.kind {
        ServerKind::Local(local) => local.env.retain(|pair| !pair.name.is_empty()),
        ServerKind::Remote(remote) => remote.headers.retain(|pair| !pair.name.is_empty()),
    }
    (server, chosen.into_iter().map(|variable| variable.name).collect())
}

/// Every word that could be the name of a variable that the server reads.
fn variables_read_by(server: &Server, syntax: Syntax) -> Vec<String> {
    let mut names = server.named_variables();
    for value in server.clone().values_mut() {
        // A shell that the server is started through reads variables too.
        if value.contains('$') || syntax.may_expand(value) {
            let words =
                value.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
            names.extend(words.map(str::to_owned));
        }
    }
    names
}

/// The entry's own variable if it is the secret, or else a name made from the server's.
/// Never one that another entry reads: the two secrets may differ.
fn free_variable(
    server: &Server,
    server_name: &str,
    credential: &Credential,
    is_taken: impl Fn(&str) -> bool,
) -> String {
    let is_own_variable = matches!(credential.slot, Slot::Variable(_))
        && server.value_around(credential) == credential.value;
    let own = Pair::variable_name(&credential.name);
    if is_own_variable && !is_taken(&own) {
        return own;
    }
    let name = credential.name.trim_start_matches('-').trim_start_matches("X-");
    let is_unnamed =
        !name.contains(char::is_alphabetic) || name.eq_ignore_ascii_case("authorization");
    let name = if is_unnamed { "TOKEN" } else { name };
    free_name(&Pair::variable_name(&format!("{server_name}_{name}")), '_', is_taken)
}

/// False where the client cannot read that variable in that place.
fn refer_to(server: &mut Server, source: &Source, credential: &Credential, variable: &str) -> bool {
    if let Some(reference) = source.launch.variables.reference_to(variable) {
        server.replace_credential(credential, &reference);
        return true;
    }
    source.client.dialect.has(Field::PassedEnv) && move_to_field(server, credential, variable)
}

/// For a client that names variables in keys of their own, and only for whole values.
fn move_to_field(server: &mut Server, credential: &Credential, variable: &str) -> bool {
    match (&mut server.kind, credential.slot) {
        (ServerKind::Local(local), Slot::Variable(index)) => {
            let own = &mut local.env[index];
            if own.value != credential.value || own.name != variable {
                return false;
            }
            local.passed_env.push(std::mem::take(&mut own.name));
            true
        }
        (ServerKind::Remote(remote), Slot::Header(index)) => {
            let header = &mut remote.headers[index];
            if header.value == credential.value {
                remote.env_headers.push(Pair::new(&header.name, variable));
            } else if header.bearer_token() == Some(&credential.value) {
                remote.bearer_env = Some(variable.to_owned());
            } else {
                return false;
            }
            header.name.clear();
            true
        }
        _ => false,
    }
}
