//! Secrets in valid JSON. They lie inside one string or are one number, so masking them leaves the
//! JSON valid.

use serde::de::IgnoredAny;

use super::decode::Decoded;
use super::names::{self, HEADER_VARIABLE_LISTS, NameKind, Secrecy};
use super::scan::{Scan, Secret};

/// What makes a message the message that it is.
const ENVELOPE: [&str; 3] = ["jsonrpc", "id", "method"];
/// Longer text is neither a name nor a flag.
const LONGEST_NAME: usize = 200;

/// An object or an array that has begun and not yet ended.
#[derive(Default)]
struct Container {
    is_object: bool,
    /// The name that it stands under.
    name: String,
    /// Its members are secret because it is.
    is_secret: bool,
    /// How many objects hold it, counting itself.
    objects: usize,
    /// The key of the member that is being read.
    key: Option<String>,
    /// An earlier string that names a later one: a flag in a list, or `name` beside `value`.
    label: Option<String>,
}

pub fn is_container(text: &str) -> bool {
    text.trim_start().starts_with(['{', '[']) && serde_json::from_str::<IgnoredAny>(text).is_ok()
}

/// The length of the object or array that a text starts with.
pub fn container_length(text: &str) -> Option<usize> {
    if !text.starts_with(['{', '[']) {
        return None;
    }
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    values.next()?.ok()?;
    Some(values.byte_offset())
}

/// `json` must be valid. `name` is what it stands under.
pub fn secrets(scan: Scan, name: &str, json: &str) -> Vec<Secret> {
    let mut found = Vec::new();
    let mut current = Container { name: name.to_owned(), ..Container::default() };
    let mut outer = Vec::new();
    let mut at = 0;
    while at < json.len() {
        let token = &json[at..at + token_length(&json[at..])];
        match token.as_bytes()[0] {
            bracket @ (b'{' | b'[') => {
                let inner = current.open(bracket == b'{');
                outer.push(std::mem::replace(&mut current, inner));
            }
            b'}' | b']' => current = outer.pop().unwrap_or_default(),
            b',' => current.key = None,
            b'"' => {
                let secrets = current.read_string(scan, &token[1..token.len() - 1]);
                found.extend(secrets.into_iter().map(|secret| secret.shifted(at + 1)));
            }
            b'-' | b'0'..=b'9' if current.is_secret_number(scan, token) => {
                found.push(Secret { range: at..at + token.len(), quote: "\"".to_owned() });
            }
            _ => {}
        }
        at += token.len();
    }
    found
}

/// A string, a number, or else one byte.
fn token_length(json: &str) -> usize {
    let bytes = json.as_bytes();
    match bytes[0] {
        b'"' => {
            let mut end = 1;
            while bytes[end] != b'"' {
                end += if bytes[end] == b'\\' { 2 } else { 1 };
            }
            end + 1
        }
        b'-' | b'0'..=b'9' => {
            bytes.iter().take_while(|byte| byte.is_ascii_digit() || b"+-.eE".contains(byte)).count()
        }
        _ => 1,
    }
}

impl Container {
    fn open(&mut self, is_object: bool) -> Self {
        // A parameter or a server that is called `token` holds no token.
        let name = if names::is_collection(&self.name) {
            String::new()
        } else {
            self.member_name().to_owned()
        };
        self.label = None;
        Self {
            is_object,
            is_secret: names::secrecy(&name) == Secrecy::Certain,
            name,
            objects: if is_object { self.objects + 1 } else { self.objects },
            ..Self::default()
        }
    }

    /// The name that decides whether the current member is secret.
    fn member_name(&self) -> &str {
        let Some(key) = &self.key else { return self.label.as_ref().unwrap_or(&self.name) };
        if self.is_secret && !names::describes(key) {
            return &self.name;
        }
        match &self.label {
            Some(label) if key == "value" => label,
            _ => key,
        }
    }

    fn is_in_envelope(&self) -> bool {
        self.objects == 1 && self.key.as_deref().is_some_and(|key| ENVELOPE.contains(&key))
    }

    fn is_secret_number(&self, scan: Scan, number: &str) -> bool {
        let name = self.member_name();
        // A test report counts what passed.
        if name == "pass" && number.len() < 6 {
            return false;
        }
        let is_known =
            scan.known_values(number).iter().any(|secret| secret.range.len() == number.len());
        !self.is_in_envelope()
            && (is_known || !scan.by_name(name, NameKind::of(name), number).is_empty())
    }

    fn read_string(&mut self, scan: Scan, written: &str) -> Vec<Secret> {
        let decoded = Decoded::of_json_string(written);
        let text = decoded.text.as_str();
        let as_name = if text.len() <= LONGEST_NAME { text } else { "" };
        let secrets = if self.is_object && self.key.is_none() {
            self.key = Some(as_name.to_owned());
            scan.long_known_values(text)
        } else {
            let secrets = self.secrets_in_value(scan, text);
            self.note_label(as_name);
            secrets
        };
        let as_written = |secret: Secret| Secret {
            range: decoded.source_range(secret.range),
            quote: secret.quote.replace('\\', "\\\\").replace('"', "\\\""),
        };
        secrets.into_iter().map(as_written).collect()
    }

    fn secrets_in_value(&self, scan: Scan, text: &str) -> Vec<Secret> {
        let name = self.member_name();
        let names_a_variable =
            HEADER_VARIABLE_LISTS.iter().any(|list| *list == name || *list == self.name);
        if names_a_variable || self.is_in_envelope() {
            return scan.long_known_values(text);
        }
        if self.label.is_some() && is_flag(text) {
            return scan.value("", NameKind::Field, text);
        }
        scan.value(name, NameKind::of(name), text)
    }

    fn note_label(&mut self, text: &str) {
        if let Some(key) = self.key.as_deref() {
            if matches!(key, "name" | "key" | "Name" | "Key") {
                self.label = Some(text.to_owned());
            }
            return;
        }
        // In a list, a string names only the next one.
        let is_bare_flag = is_flag(text) && !text.contains(['=', ' ']);
        let is_header_after_flag =
            self.label.as_deref() == Some(names::HEADER_PAIR_FLAG) && names::is_header_name(text);
        self.label =
            if is_bare_flag || is_header_after_flag { Some(text.to_owned()) } else { None };
    }
}

fn is_flag(text: &str) -> bool {
    text.starts_with('-')
}
