//! A project's shared file is meant to be committed, so no secret is written into one.

use mcplumb_findings::{Problem, Result, mask, text};

use crate::dialect::Field;
use crate::variables::{Reference, Syntax};
use crate::{Catalog, Draft, Pair, Server, Source};

impl Server {
    /// The secrets that give access. Masking also hides plain settings such as `X-Team: platform`,
    /// which a variable must not replace.
    pub fn credentials(&self) -> Vec<String> {
        let mut parameters = self.headers.clone();
        if let Some((_, query)) = self.url.split_once('?') {
            parameters.extend(query.split('&').filter_map(|parameter| Pair::parse(parameter, '=')));
        }
        parameters.retain(|parameter| {
            !could_be_a_key(&parameter.value) && !mask::is_secret(&parameter.name, &parameter.value)
        });
        let mut secrets = self.secrets();
        secrets.retain(|secret| parameters.iter().all(|setting| setting.value != *secret));
        secrets
    }
}

/// Settings are words, numbers and dates. A key mixes digits with letters, or is long.
fn could_be_a_key(value: &str) -> bool {
    let is_mixed = |word: &str| {
        word.len() >= 6
            && word.contains(|letter: char| letter.is_ascii_digit())
            && word.contains(|letter: char| letter.is_ascii_alphabetic())
    };
    value.split(['-', '_', '.', ',', ' ']).any(|word| is_mixed(word) || word.len() >= 16)
}

impl Draft {
    /// The server with that client's reference to a variable in place of each secret that the file does not hold yet.
    /// Where the client has no way to refer to one, the secret stays, and the finished draft is refused.
    pub(crate) fn with_references(&mut self, source: &Source, name: &str, server: &Server) -> Server {
        let mut server = server.clone();
        if !source.shared {
            return server;
        }
        let mut secrets = server.credentials();
        secrets.retain(|secret| !holds(self.catalog.text(source).map_or("", |file| file.0), secret));
        let mut variables: Vec<String> = Vec::new();
        for secret in &secrets {
            let taken = |variable: &str| variables.iter().any(|known| known == variable);
            let mut variable = variable_for(&server, name, secret);
            while taken(&variable) {
                variable.push('_');
            }
            if refer_to(&mut server, source, secret, &variable) {
                variables.push(variable);
            }
        }
        let (file, label) = (source.file.display(), source.client.label);
        for variable in variables {
            self.note(text!(
                "{file} is shared with the project, so {name} reads a secret from the variable {variable} and its value \
                 is not written. Set {variable} where {label} is started.",
                "{file} 是项目的共享文件，因此 {name} 会从变量 {variable} 读取密钥，其值不会写入。请在启动 {label} 的环境中设置 {variable}。"
            ));
        }
        server
    }
}

/// The variable that holds the secret already, or else a name made from the server's.
fn variable_for(server: &Server, name: &str, secret: &str) -> String {
    if let Some(pair) = server.env.iter().find(|pair| pair.value.contains(secret)) {
        return Pair::variable_name(&pair.name);
    }
    match server.headers.iter().find(|header| header.value.contains(secret)) {
        Some(header) if !header.name.eq_ignore_ascii_case("authorization") => {
            Pair::variable_name(&format!("{name}_{}", header.name.trim_start_matches("X-")))
        }
        _ => Pair::variable_name(&format!("{name}_TOKEN")),
    }
}

/// Whether the secret was replaced anywhere.
fn refer_to(server: &mut Server, source: &Source, secret: &str, variable: &str) -> bool {
    let before = server.clone();
    let reference = source.launch.variables.write(&Reference::Variable { name: variable.to_owned(), default: None });
    if let Some(reference) = reference {
        replace_in_values(server, source.launch.variables, secret, &reference);
    } else if source.client.dialect.key(Field::PassedEnv).is_some() {
        move_to_fields(server, secret, variable);
    }
    *server != before
}

fn replace_in_values(server: &mut Server, syntax: Syntax, secret: &str, reference: &str) {
    // A variable that the entry sets is handed on whole, so that it has the same value in the user's environment.
    for pair in server.env.iter_mut().filter(|pair| pair.value.contains(secret)) {
        let own = Reference::Variable { name: Pair::variable_name(&pair.name), default: None };
        pair.value = syntax.write(&own).unwrap_or_default();
    }
    for value in server.values_mut() {
        // A short one would also be found inside other words.
        if value == secret || secret.len() >= 8 {
            *value = value.replace(secret, reference);
        }
    }
}

/// For a client that names variables in keys of their own.
fn move_to_fields(server: &mut Server, secret: &str, variable: &str) {
    for pair in server.env.extract_if(.., |pair| pair.value.contains(secret)) {
        server.passed_env.push(pair.name);
    }
    for header in std::mem::take(&mut server.headers) {
        if header.value == secret {
            server.env_headers.push(Pair::new(header.name, variable));
        } else if header.name.eq_ignore_ascii_case("authorization") && header.value == format!("Bearer {secret}") {
            server.bearer_env = Some(variable.to_owned());
        } else {
            server.headers.push(header);
        }
    }
}

/// As it is, or as a quoted string has it.
fn holds(text: &str, secret: &str) -> bool {
    let quoted = serde_json::Value::from(secret).to_string();
    text.contains(secret) || text.contains(&quoted[1..quoted.len() - 1])
}

impl Catalog {
    /// Refuses a shared file that has gained a secret since it read `before`, whichever way the secret got there.
    pub(crate) fn check_gained_no_secret(&self, source: &Source, before: &str, restored: &[String]) -> Result<()> {
        let now = self.text(source)?.0;
        for entry in self.entries_of(source) {
            let secrets = entry.server.credentials();
            let is_gained =
                |secret: &String| holds(now, secret) && !holds(before, secret) && !restored.contains(secret);
            if entry.set_aside || !secrets.iter().any(is_gained) {
                continue;
            }
            let (file, name, label) = (source.file.display(), &entry.name, source.client.label);
            let message = text!(
                "{file} is shared with the project, and {name} would put a secret into it. Nothing was written.",
                "{file} 是项目的共享文件，而 {name} 会把密钥写入其中。未写入任何内容。"
            );
            let example = source.launch.variables.write(&Reference::Variable { name: "NAME".into(), default: None });
            let fix = match example {
                Some(example) => text!(
                    "Write {example} in its place, or put the server in your own file of {label}.",
                    "请改写为 {example}，或把该服务器放进你自己的 {label} 文件。"
                ),
                None => text!(
                    "{label} cannot read a variable in that place. Put the server in your own file of {label}.",
                    "{label} 无法在该位置读取变量。请把该服务器放进你自己的 {label} 文件。"
                ),
            };
            return Err(Problem::new("shared-secret", message).fix(fix).evidence(&entry.server.summary()));
        }
        Ok(())
    }
}
