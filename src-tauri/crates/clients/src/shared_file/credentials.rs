//! Where exactly a server's credentials stand. Masking may hide too much, but a rewrite must not touch a setting.

use std::cmp::Reverse;
use std::ops::Range;

use mcplumb_findings::mask;

use crate::{Pair, Server};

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
    /// Within a slot the last comes first, so that replacing them in turn moves none that is still to come.
    pub fn credentials(&self) -> Vec<Credential> {
        let mut slots = vec![Slot::Command, Slot::Url];
        slots.extend((0..self.env.len()).map(Slot::Variable));
        slots.extend((0..self.headers.len()).map(Slot::Header));
        slots.extend((0..self.args.len()).map(Slot::Argument));
        let mut found = Vec::new();
        for slot in &slots {
            let (text, outer_name) = (self.slot(*slot), self.name_of(*slot));
            for secret in self.only(*slot).secrets() {
                for range in places_of(&secret, text) {
                    found.extend(Credential::judge(*slot, text, range, outer_name));
                }
            }
        }
        let mut known = found.clone();
        known.retain(|credential| credential.is_certain && is_distinctive(&credential.value));

        let mut all = Vec::new();
        for slot in slots {
            let mut in_slot: Vec<_> =
                found.iter().filter(|credential| credential.slot == slot).cloned().collect();
            // A secret is still one where it is repeated under a harmless name.
            for credential in known.iter().filter(|credential| credential.slot != slot) {
                for range in places_of(&credential.value, self.slot(slot)) {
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

    pub fn replace_credential(&mut self, credential: &Credential, reference: &str) {
        let value = match credential.slot {
            Slot::Command => &mut self.command,
            Slot::Argument(index) => &mut self.args[index],
            Slot::Variable(index) => &mut self.env[index].value,
            Slot::Url => &mut self.url,
            Slot::Header(index) => &mut self.headers[index].value,
        };
        value.replace_range(credential.range.clone(), reference);
    }

    pub(crate) fn slot(&self, slot: Slot) -> &str {
        match slot {
            Slot::Command => &self.command,
            Slot::Argument(index) => &self.args[index],
            Slot::Variable(index) => &self.env[index].value,
            Slot::Url => &self.url,
            Slot::Header(index) => &self.headers[index].value,
        }
    }

    fn name_of(&self, slot: Slot) -> &str {
        match slot {
            Slot::Command | Slot::Url | Slot::Argument(0) => "",
            Slot::Argument(index) => &self.args[index - 1],
            Slot::Variable(index) => &self.env[index].name,
            Slot::Header(index) => &self.headers[index].name,
        }
    }

    /// A server with just that value, and the arguments before it that may name it.
    fn only(&self, slot: Slot) -> Self {
        let mut only = Self::default();
        match slot {
            Slot::Command => only.command = self.command.clone(),
            Slot::Argument(index) => {
                only.args = self.args[index.saturating_sub(2)..=index].to_vec()
            }
            Slot::Variable(index) => only.env = vec![self.env[index].clone()],
            Slot::Url => only.url = self.url.clone(),
            Slot::Header(index) => only.headers = vec![self.headers[index].clone()],
        }
        only
    }
}

impl Credential {
    /// None for what masking hides but is plainly a setting, such as `--session main`.
    fn judge(slot: Slot, text: &str, range: Range<usize>, outer_name: &str) -> Option<Self> {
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
        let server = Server { env: vec![Pair::new(name, value)], ..Server::default() };
        server.credentials().iter().any(|credential| credential.is_certain)
    }
}

/// Where a secret stands as itself, and not as a part of another word, a scheme or a user's name.
fn places_of(secret: &str, text: &str) -> Vec<Range<usize>> {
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

/// Settings are words, numbers and dates. A key mixes digits with letters, or is longer than a word.
fn could_be_a_key(value: &str) -> bool {
    let is_mixed = |word: &str| {
        word.len() >= 8
            && word.contains(|letter: char| letter.is_ascii_digit())
            && word.contains(|letter: char| letter.is_ascii_alphabetic())
    };
    value.split(['-', '_', '.', ',', ' ']).any(|word| is_mixed(word) || word.len() >= 20)
}

/// Too unusual to stand anywhere else by chance, unlike `postgres` or `eu-west-1`.
pub(super) fn is_distinctive(value: &str) -> bool {
    let is_plain = |letter: char| {
        letter.is_ascii_lowercase() || letter.is_ascii_digit() || "-_.,/:* ".contains(letter)
    };
    could_be_a_key(value) || (value.len() >= 8 && !value.chars().all(is_plain))
}
