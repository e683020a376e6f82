//! Where exactly a server's credentials stand. Masking may hide too much, but a rewrite must not
//! touch a setting.

use std::cmp::Reverse;
use std::ops::Range;

use mcplumb_findings::mask;

use crate::{LocalCommand, Pair, RemoteAddress, Server, ServerKind};

/// As the last word of a name, each says that its value gives access.
const CREDENTIAL_WORDS: [&str; 13] = [
    "password",
    "passwd",
    "pass",
    "pw",
    "passphrase",
    "secret",
    "token",
    "pat",
    "authorization",
    "cookie",
    "apikey",
    "jwt",
    "bearer",
];
/// These may follow that word, as in `API_KEY_PROD`.
const STAGES: [&str; 8] = ["prod", "production", "dev", "staging", "test", "live", "old", "new"];
const KINDS_OF_KEY: [&str; 4] = ["api", "access", "secret", "private"];

/// One value of a server.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Slot {
    Command,
    Argument(usize),
    Folder,
    Variable(usize),
    Url,
    Header(usize),
}

#[derive(Clone, Debug)]
pub struct Credential {
    pub slot: Slot,
    /// Within the slot's value.
    pub range: Range<usize>,
    /// The variable, header, flag or parameter that it stands under.
    pub name: String,
    pub value: String,
    /// False for a value that only looks like a key, and may as well be the id of a project.
    pub is_certain: bool,
}

impl Server {
    /// Every value in which a client would expand variables, with its place.
    pub(crate) fn slots_mut(&mut self) -> Vec<(Slot, &mut String)> {
        let mut slots = Vec::new();
        match &mut self.kind {
            ServerKind::Local(local) => {
                slots.push((Slot::Command, &mut local.command));
                for (index, argument) in local.args.iter_mut().enumerate() {
                    slots.push((Slot::Argument(index), argument));
                }
                slots.extend(local.cwd.iter_mut().map(|folder| (Slot::Folder, folder)));
                for (index, variable) in local.env.iter_mut().enumerate() {
                    slots.push((Slot::Variable(index), &mut variable.value));
                }
            }
            ServerKind::Remote(remote) => {
                slots.push((Slot::Url, &mut remote.url));
                for (index, header) in remote.headers.iter_mut().enumerate() {
                    slots.push((Slot::Header(index), &mut header.value));
                }
            }
        }
        slots
    }

    /// Within a slot the last comes first, so that replacing them in turn moves none that is still
    /// to come.
    pub fn credentials(&self) -> Vec<Credential> {
        let values = self.slot_values();
        let mut found = Vec::new();
        for value in &values {
            for secret in value.alone.secrets() {
                for range in places_of(&secret, value.text) {
                    found.extend(Credential::judge(value.slot, value.text, range, value.name));
                }
            }
        }
        let mut known = found.clone();
        known.retain(|credential| credential.is_certain && is_distinctive(&credential.value));

        let mut all = Vec::new();
        for SlotValue { slot, text, .. } in values {
            let mut in_slot: Vec<_> =
                found.iter().filter(|credential| credential.slot == slot).cloned().collect();
            // A secret is still one where it is repeated under a harmless name.
            for credential in known.iter().filter(|credential| credential.slot != slot) {
                for range in places_of(&credential.value, text) {
                    in_slot.push(Credential { slot, range, ..credential.clone() });
                }
            }
            in_slot.sort_by_key(|credential| {
                (Reverse(credential.range.start), !credential.is_certain)
            });
            in_slot.dedup_by(|earlier, later| earlier.range.end > later.range.start);
            all.extend(in_slot);
        }
        all
    }

    /// `credential` is one of this server's own.
    pub fn replace_credential(&mut self, credential: &Credential, reference: &str) {
        let value = match (&mut self.kind, credential.slot) {
            (ServerKind::Local(local), Slot::Command) => &mut local.command,
            (ServerKind::Local(local), Slot::Argument(index)) => &mut local.args[index],
            (ServerKind::Local(local), Slot::Variable(index)) => &mut local.env[index].value,
            (ServerKind::Remote(remote), Slot::Url) => &mut remote.url,
            (ServerKind::Remote(remote), Slot::Header(index)) => &mut remote.headers[index].value,
            _ => panic!("the credential is another server's"),
        };
        value.replace_range(credential.range.clone(), reference);
    }

    /// The whole value in which one of this server's own credentials stands.
    pub(crate) fn value_around(&self, credential: &Credential) -> &str {
        match (&self.kind, credential.slot) {
            (ServerKind::Local(local), Slot::Command) => &local.command,
            (ServerKind::Local(local), Slot::Argument(index)) => &local.args[index],
            (ServerKind::Local(local), Slot::Variable(index)) => &local.env[index].value,
            (ServerKind::Remote(remote), Slot::Url) => &remote.url,
            (ServerKind::Remote(remote), Slot::Header(index)) => &remote.headers[index].value,
            _ => panic!("the credential is another server's"),
        }
    }

    pub(crate) fn slot_values(&self) -> Vec<SlotValue<'_>> {
        match &self.kind {
            ServerKind::Local(local) => local_values(local),
            ServerKind::Remote(remote) => remote_values(remote),
        }
    }
}

pub(crate) struct SlotValue<'a> {
    pub slot: Slot,
    pub text: &'a str,
    /// The variable, header or flag that it stands under.
    pub name: &'a str,
    /// A server with just this value, and the arguments before it that may name it.
    pub alone: Server,
}

fn local_values(local: &LocalCommand) -> Vec<SlotValue<'_>> {
    let alone = LocalCommand { command: local.command.clone(), ..LocalCommand::default() }.into();
    let mut values = vec![SlotValue { slot: Slot::Command, text: &local.command, name: "", alone }];
    for (index, variable) in local.env.iter().enumerate() {
        values.push(SlotValue {
            slot: Slot::Variable(index),
            text: &variable.value,
            name: &variable.name,
            alone: LocalCommand { env: vec![variable.clone()], ..LocalCommand::default() }.into(),
        });
    }
    for (index, argument) in local.args.iter().enumerate() {
        let args = local.args[index.saturating_sub(2)..=index].to_vec();
        values.push(SlotValue {
            slot: Slot::Argument(index),
            text: argument,
            name: if index == 0 { "" } else { &local.args[index - 1] },
            alone: LocalCommand { args, ..LocalCommand::default() }.into(),
        });
    }
    values
}

fn remote_values(remote: &RemoteAddress) -> Vec<SlotValue<'_>> {
    let alone = Server::remote(&remote.url);
    let mut values = vec![SlotValue { slot: Slot::Url, text: &remote.url, name: "", alone }];
    for (index, header) in remote.headers.iter().enumerate() {
        let headers = vec![header.clone()];
        values.push(SlotValue {
            slot: Slot::Header(index),
            text: &header.value,
            name: &header.name,
            alone: RemoteAddress { headers, ..RemoteAddress::default() }.into(),
        });
    }
    values
}

impl Credential {
    /// None for what masking hides but is plainly a setting, such as `--session main`.
    pub(crate) fn judge(
        slot: Slot,
        text: &str,
        range: Range<usize>,
        outer_name: &str,
    ) -> Option<Self> {
        let value = &text[range.clone()];
        let before = &text[..range.start];
        let is_login = before.ends_with(':')
            && (text[range.end..].starts_with('@') || ["-u", "--user"].contains(&outer_name));
        let name = if is_login { "password" } else { name_before(before).unwrap_or(outer_name) };
        let has_shape_of_a_key =
            mask::is_secret("", value) || before.ends_with("Bearer ") || before.ends_with("Basic ");
        let is_certain = is_credential_name(name, value) || has_shape_of_a_key;
        let is_doubtful =
            could_be_a_key(value) || (is_distinctive(value) && !value.contains("://"));
        if !is_certain && !is_doubtful {
            return None;
        }
        Some(Self { slot, range, name: name.to_owned(), value: value.to_owned(), is_certain })
    }

    /// For a value of a key that no field of a server stands for.
    pub(super) fn is_certain_under(name: &str, value: &str) -> bool {
        let env = vec![Pair::new(name, value)];
        let server = Server::from(LocalCommand { env, ..LocalCommand::default() });
        server.credentials().iter().any(|credential| credential.is_certain)
    }
}

/// Where a secret stands as itself, and not as a part of another word, a scheme or a user's name.
pub(crate) fn places_of(secret: &str, text: &str) -> Vec<Range<usize>> {
    let all: Vec<_> =
        text.match_indices(secret).map(|(start, _)| start..start + secret.len()).collect();
    let is_password = |range: &Range<usize>| {
        text[..range.start].ends_with(':') && text[range.end..].starts_with('@')
    };
    if let Some(password) = all.iter().find(|range| is_password(range)) {
        return vec![password.clone()];
    }
    let is_whole = |range: &Range<usize>| {
        !text[..range.start].ends_with(char::is_alphanumeric)
            && !text[range.end..].starts_with(char::is_alphanumeric)
    };
    all.into_iter().filter(is_whole).collect()
}

/// The name in `NAME=`, `Name: Bearer ` or `"name": "` at the end of a text.
pub fn name_before(text: &str) -> Option<&str> {
    let text = text.trim_end_matches("Bearer ").trim_end_matches("Basic ");
    let before_value = text.trim_end_matches([' ', '"', '\'', '\\', '[']);
    let name_end = before_value.strip_suffix([':', '='])?.trim_end_matches([' ', '"', '\'', '\\']);
    let name = name_end
        .rsplit(|letter: char| !letter.is_ascii_alphanumeric() && !"_-".contains(letter))
        .next()?;
    if name.is_empty() { None } else { Some(name) }
}

fn is_credential_name(name: &str, value: &str) -> bool {
    let mut spaced = String::new();
    let mut previous = ' ';
    for letter in name.chars() {
        if letter.is_ascii_uppercase() && previous.is_ascii_lowercase() {
            spaced.push(' ');
        }
        spaced.push(if letter.is_ascii_alphanumeric() { letter.to_ascii_lowercase() } else { ' ' });
        previous = letter;
    }
    let mut words: Vec<_> =
        spaced.split_whitespace().map(|word| word.trim_end_matches(char::is_numeric)).collect();
    words.retain(|word| !word.is_empty() && !STAGES.contains(word));
    match words.as_slice() {
        [.., kind, "key"] if KINDS_OF_KEY.contains(kind) => true,
        [.., "key"] => could_be_a_key(value),
        // Alone, it is the working folder.
        [_, .., "pwd"] => true,
        [.., last] => {
            CREDENTIAL_WORDS.contains(last) || last.ends_with("password") || last.ends_with("pass")
        }
        [] => false,
    }
}

/// Settings are words, numbers and dates. A key mixes digits with letters, or is longer than a
/// word.
fn could_be_a_key(value: &str) -> bool {
    let is_mixed = |word: &str| {
        word.len() >= 8
            && word.contains(|letter: char| letter.is_ascii_digit())
            && word.contains(|letter: char| letter.is_ascii_alphabetic())
    };
    value.split(['-', '_', '.', ',', ' ']).any(|word| is_mixed(word) || word.len() >= 20)
}

/// Too unusual to stand anywhere else by chance, unlike `postgres` or `eu-west-1`.
pub(crate) fn is_distinctive(value: &str) -> bool {
    let is_plain = |letter: char| {
        letter.is_ascii_lowercase() || letter.is_ascii_digit() || "-_.,/:* ".contains(letter)
    };
    could_be_a_key(value) || (value.len() >= 8 && !value.chars().all(is_plain))
}
