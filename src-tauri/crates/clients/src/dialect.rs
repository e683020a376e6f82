//! How a client spells a server entry, as data, with the one reader and writer that follow it.

use std::convert::identity;

use serde::Serialize;
use serde_json::{Map, Value};
use ts_rs::TS;

use crate::{LocalCommand, Pair, RemoteAddress, Server, ServerKind, Transport};

/// The parts of a [`Server`] that only some clients have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Field {
    Env,
    PassedEnv,
    Cwd,
    Headers,
    EnvHeaders,
    BearerEnv,
    Timeout,
    StartupTimeout,
    AutoApprove,
    DisabledTools,
}

impl Field {
    /// Some(true) for a field of remote servers, Some(false) for one of local servers, None for both.
    pub(crate) fn remote(self) -> Option<bool> {
        match self {
            Self::Env | Self::PassedEnv | Self::Cwd => Some(false),
            Self::Headers | Self::EnvHeaders | Self::BearerEnv => Some(true),
            Self::Timeout | Self::StartupTimeout | Self::AutoApprove | Self::DisabledTools => None,
        }
    }
}

pub struct Dialect {
    pub keys: &'static [(Field, &'static str)],
    /// The accepted values of `type`; the first for each transport is the one written.
    pub types: &'static [(&'static str, Transport)],
    /// Whether new stdio entries say so.
    pub types_stdio: bool,
    pub remote: &'static [Transport],
    /// The first is the one written.
    pub url_keys: &'static [&'static str],
    /// What a URL without a type is taken for. None where the entry is refused.
    pub untyped_url: Option<Transport>,
    /// Units of the timeout key in a second.
    pub timeout_scale: f64,
    /// The timeout has to be a whole number above zero.
    pub whole_timeout: bool,
    /// A URL that does not parse makes the entry invalid. Other clients fail only when they connect.
    pub parses_urls: bool,
    /// The key, and its value that means off.
    pub off_flag: Option<(&'static str, bool)>,
    /// A key that may hold the transport's fields as an object of their own.
    pub nested: Option<&'static str>,
    /// Keys beyond `keys` that belong to remote servers alone.
    pub other_remote_keys: &'static [&'static str],
    /// Keys through which the client itself signs in.
    pub login_keys: &'static [&'static str],
    /// Keys in which the client keeps tokens that it renews.
    pub token_keys: &'static [&'static str],
    /// A key of the other transport makes the entry invalid.
    pub exclusive_keys: bool,
    /// Values of `env` may be numbers or null.
    pub loose_env: bool,
}

type Object = Map<String, Value>;

impl Dialect {
    pub const COMMON: Self = Self {
        keys: &[(Field::Env, "env"), (Field::Headers, "headers")],
        types: &[],
        types_stdio: false,
        remote: &[Transport::Http, Transport::Sse],
        url_keys: &["url"],
        untyped_url: Some(Transport::Http),
        timeout_scale: 1.0,
        whole_timeout: false,
        parses_urls: false,
        off_flag: None,
        nested: None,
        other_remote_keys: &[],
        login_keys: &[],
        token_keys: &[],
        exclusive_keys: false,
        loose_env: false,
    };

    pub fn key(&self, field: Field) -> Option<&'static str> {
        self.keys.iter().find(|(known, _)| *known == field).map(|(_, key)| *key)
    }

    pub fn type_name(&self, transport: Transport) -> Option<&'static str> {
        self.types.iter().find(|(_, meaning)| *meaning == transport).map(|(name, _)| *name)
    }

    /// The key under which this entry nests its transport, if it does.
    pub fn nesting(&self, entry: &Value) -> Option<&'static str> {
        self.nested.filter(|key| entry[key].is_object())
    }

    /// The object that holds the command or the URL.
    pub fn link<'v>(&self, entry: &'v Value) -> &'v Value {
        self.nesting(entry).map_or(entry, |key| &entry[key])
    }

    pub fn url_key(&self, link: &Value) -> Option<&'static str> {
        self.url_keys.iter().copied().find(|key| link.get(key).is_some())
    }

    /// The keys that only one kind of server has.
    pub fn transport_keys(&self, remote: bool) -> Vec<&'static str> {
        let fixed = if remote {
            [self.url_keys, self.other_remote_keys].concat()
        } else {
            vec!["command", "args"]
        };
        let fields = self
            .keys
            .iter()
            .filter(|(field, _)| field.remote() == Some(remote))
            .map(|(_, key)| *key);
        fixed.into_iter().chain(fields).collect()
    }

    /// The keys of an entry that no field of [`Server`] stands for.
    pub fn other_keys(&self, entry: &Value) -> Vec<String> {
        let known = |key: &str| {
            ["type", "command", "args"].contains(&key)
                || self.url_keys.contains(&key)
                || self.keys.iter().any(|(_, known)| *known == key)
                || self.off_flag.is_some_and(|(flag, _)| flag == key)
                || self.nesting(entry) == Some(key)
        };
        entry
            .as_object()
            .into_iter()
            .flat_map(Map::keys)
            .filter(|key| !known(key))
            .cloned()
            .collect()
    }

    /// Reads what it can, also from an entry that the client would refuse.
    pub fn read(&self, entry: &Value) -> Server {
        let link = self.link(entry);
        let field = |field: Field| {
            self.key(field).map_or(&Value::Null, |key| {
                if field.remote().is_some() { &link[key] } else { &entry[key] }
            })
        };
        let url = self.url_key(link).map(|key| &link[key]);
        let declared = link["type"].as_str().and_then(Transport::meant_by);
        let transport = match declared {
            _ if url.is_none() => Transport::Stdio,
            Some(transport) if self.remote.contains(&transport) => transport,
            _ if link.get("command").is_some() => Transport::Stdio,
            _ => self.untyped_url.unwrap_or(Transport::Http),
        };
        let kind = match (url, transport.as_remote()) {
            (Some(url), Some(transport)) => ServerKind::Remote(RemoteAddress {
                transport,
                url: string(url),
                headers: pairs(field(Field::Headers)),
                env_headers: pairs(field(Field::EnvHeaders)),
                bearer_env: field(Field::BearerEnv).as_str().map(str::to_owned),
            }),
            _ => ServerKind::Local(LocalCommand {
                command: string(&link["command"]),
                args: strings(&link["args"], identity),
                env: pairs(field(Field::Env)),
                passed_env: strings(field(Field::PassedEnv), variable_name),
                cwd: field(Field::Cwd).as_str().map(str::to_owned),
            }),
        };
        Server {
            kind,
            timeout: field(Field::Timeout).as_f64().map(|timeout| timeout / self.timeout_scale),
            startup_timeout: field(Field::StartupTimeout).as_f64(),
            auto_approve: strings(field(Field::AutoApprove), identity),
            disabled_tools: strings(field(Field::DisabledTools), identity),
        }
    }

    /// The variables in an entry, also where they stand beside a URL.
    pub fn written_env(&self, entry: &Value) -> Vec<Pair> {
        match self.key(Field::Env) {
            Some(key) => pairs(&self.link(entry)[key]),
            None => Vec::new(),
        }
    }

    /// `existing` with the server's values. Its shape and its unknown keys stay.
    pub fn write(&self, server: &Server, existing: &Value) -> Value {
        let mut entry = existing.as_object().cloned().unwrap_or_default();
        match self.nesting(existing).and_then(|key| entry[key].as_object_mut()) {
            Some(link) => self.write_link(server, link, &self.read(existing)),
            None => self.write_link(server, &mut entry, &self.read(existing)),
        }
        self.write_fields(server, &mut entry, None);
        entry.into()
    }

    fn write_link(&self, server: &Server, link: &mut Object, old: &Server) {
        let is_new = link.is_empty();
        if old.is_remote() != server.is_remote() || self.exclusive_keys {
            let other = self.transport_keys(!server.is_remote());
            link.retain(|key, _| !other.contains(&key.as_str()));
        }
        let declared = link.get("type").and_then(Value::as_str);
        let is_right = match declared {
            Some(name) if self.types.is_empty() => {
                Transport::meant_by(name) == Some(server.transport())
            }
            Some(name) => self.types.contains(&(name, server.transport())),
            None if server.is_remote() => {
                !is_new && old.transport() == server.transport() && self.untyped_url.is_some()
            }
            None => !(is_new && self.types_stdio),
        };
        if !is_right {
            put(link, "type", self.type_name(server.transport()).into());
        }
        match &server.kind {
            ServerKind::Local(local) => {
                link.insert("command".into(), local.command.as_str().into());
                put(link, "args", local.args.as_slice().into());
            }
            ServerKind::Remote(remote) => {
                let key = self
                    .url_keys
                    .iter()
                    .find(|key| link.contains_key(**key))
                    .unwrap_or(&self.url_keys[0]);
                link.insert((*key).to_owned(), remote.url.as_str().into());
            }
        }
        self.write_fields(server, link, Some(server.is_remote()));
    }

    fn write_fields(&self, server: &Server, object: &mut Object, remote: Option<bool>) {
        for (field, key) in self.keys.iter().filter(|(field, _)| field.remote() == remote) {
            let mut value = self.value(server, *field);
            if let (true, Some(old), Some(new)) =
                (self.loose_env, object.get(*key), value.as_object_mut())
            {
                for (name, value) in new {
                    if let Some(unchanged) = old.get(name).filter(|old| *value == string(old)) {
                        *value = unchanged.clone();
                    }
                }
            }
            if let (Field::PassedEnv, Some(Value::Array(old)), Some(new)) =
                (field, object.get(*key), value.as_array_mut())
            {
                for name in new {
                    *name =
                        old.iter().find(|old| variable_name(old) == name).unwrap_or(name).clone();
                }
            }
            // A timeout that we cannot read is still the user's.
            if *field == Field::Timeout
                && value.is_null()
                && object.get(*key).is_some_and(Value::is_string)
            {
                continue;
            }
            put(object, key, value);
        }
    }

    /// Null or empty where the server has nothing for the field.
    pub fn value(&self, server: &Server, field: Field) -> Value {
        let object = |pairs: &[Pair]| -> Value {
            pairs.iter().map(|pair| (pair.name.clone(), Value::from(pair.value.as_str()))).collect()
        };
        let (local, remote) = (server.as_local(), server.as_remote());
        match field {
            Field::Env => object(server.env()),
            Field::PassedEnv => local.map(|local| local.passed_env.as_slice()).into(),
            Field::Cwd => local.and_then(|local| local.cwd.clone()).into(),
            Field::Headers => object(server.headers()),
            Field::EnvHeaders => remote.map(|remote| object(&remote.env_headers)).into(),
            Field::BearerEnv => remote.and_then(|remote| remote.bearer_env.clone()).into(),
            Field::Timeout => {
                let rounded =
                    |units: f64| if self.whole_timeout { units.round().max(1.0) } else { units };
                server.timeout.map(|seconds| number(rounded(seconds * self.timeout_scale))).into()
            }
            Field::StartupTimeout => server.startup_timeout.map(number).into(),
            Field::AutoApprove => server.auto_approve.as_slice().into(),
            Field::DisabledTools => server.disabled_tools.as_slice().into(),
        }
    }
}

pub fn is_empty(value: &Value) -> bool {
    value.is_null()
        || value.as_array().is_some_and(Vec::is_empty)
        || value.as_object().is_some_and(Map::is_empty)
}

/// An empty list or table is kept where the file has the key, and never added.
fn put(object: &mut Object, key: &str, value: Value) {
    if value.is_null() {
        object.shift_remove(key);
    } else if !is_empty(&value) || object.contains_key(key) {
        object.insert(key.to_owned(), value);
    }
}

fn number(value: f64) -> Value {
    if (value - value.round()).abs() < 1e-6 { (value.round() as i64).into() } else { value.into() }
}

fn string(value: &Value) -> String {
    match value {
        Value::String(string) => string.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

/// A passed-on variable is a name, or an object that also says where its value comes from.
pub fn variable_name(item: &Value) -> &Value {
    item.get("name").unwrap_or(item)
}

fn strings<'v>(value: &'v Value, part: fn(&'v Value) -> &'v Value) -> Vec<String> {
    match value {
        Value::Array(items) => items.iter().map(part).map(string).collect(),
        Value::String(one) => vec![one.clone()],
        _ => Vec::new(),
    }
}

fn pairs(value: &Value) -> Vec<Pair> {
    value
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, value)| Pair::new(name, string(value)))
        .collect()
}
