//! What a name says about the value under it.

use std::sync::LazyLock;

use regex::Regex;

use super::{is_listed, pattern, values};

#[derive(Clone, Copy, PartialEq)]
pub enum Secrecy {
    Harmless,
    /// Such as `PAGE_TOKEN` or `AUTH_MODE`: it speaks of a secret, and holds one only if the value
    /// could be a key.
    Unlikely,
    /// Such as `key` or `session`: a secret in a server's settings, but mostly an ordinary word in
    /// a message.
    Possible,
    Certain,
}

#[derive(Clone, Copy, PartialEq)]
pub enum NameKind {
    /// A variable, a header, a flag or a query parameter.
    Setting,
    /// A key in a message, or a name in source code.
    Field,
}

impl NameKind {
    /// Judges by how variables, flags and headers are spelled.
    pub fn of(name: &str) -> Self {
        let is_variable = !name.contains(|letter: char| letter.is_ascii_lowercase());
        if is_variable || name.contains('-') { Self::Setting } else { Self::Field }
    }
}

/// A name with one of these endings points at a secret, or says something about one.
const DESCRIBING_ENDINGS: &str = "env var vars variable file files filename path dir directory \
    folder source scheme type kind endpoint method methods provider uri url error name names \
    timeout ttl limit count length size mode enabled disabled required supported port host domain \
    server region user username email expiry expires expiration at in ms seconds prefix format \
    version store storage helper command scope scopes audience issuer location algorithm strategy \
    policy budget usage description title label hint status arn metadata schema";
const SWITCH_BEGINNINGS: &str = "no use skip enable disable allow require requires has is";
const SECRET_STEMS: [&str; 12] = [
    "passw",
    "passphrase",
    "credential",
    "apikey",
    "accesskey",
    "secretkey",
    "privatekey",
    "requeststate",
    "密码",
    "密钥",
    "口令",
    "令牌",
];
const SECRET_WORDS: &str = "secret secrets authorization cookie cookies";
const SECRET_ENDINGS: &str = "pat pass pwd pw dsn jwt verifier bearer auth mnemonic creds";
const POSSIBLE_WORDS: &str = "auth oauth authentication session sessionid signature";
const POSSIBLE_ENDINGS: &str = "sig headers ak sk";
/// Before `key` or `tokens`, these leave no doubt.
const CREDENTIAL_KINDS: &str = "api access private secret license signing encryption master auth \
    client app subscription account service admin ssh session refresh bearer consumer";
/// A token that is counted or that marks a place, and a key that is meant to be seen or to look
/// something up.
const OTHER_KINDS: &str = "max min num input output total prompt completion cached cache thinking \
    reasoning context progress page next continuation pagination cursor public publishable project \
    space issue sort partition idempotency object routing";
const NOT_PASSWORDS: &str = "bypass compass overpass lowpass highpass";
const NOT_KEYS: &str = "monkey hotkey turkey hockey donkey";

/// Headers and query parameters that choose how a server behaves.
const HARMLESS_PARAMETERS: &str = "accept encoding language lang locale charset type agent origin \
    referer host connection control version beta transport protocol format mode region timezone \
    timeout limit debug level tools toolsets features categories readonly only model name title \
    env environment";
/// Keys of a schema or of a server's entry, which are not secret even inside something that is.
const STRUCTURE_KEYS: &str =
    "id args cwd enum pattern items properties anyOf oneOf allOf $ref autoApprove";
/// The keys of these objects are names that someone chose, so `secrets` may well be a server or a
/// parameter.
const COLLECTIONS: &str = "properties patternProperties $defs definitions mcpServers servers \
    mcp_servers projects providers capabilities experimental extensions";

/// Rules most names out quickly.
static ANY_HINT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        "(?i-u:key|token|secret|pass|cred|auth|cookie|session|sig|state|pat|pw|dsn|jwt|verifier|\
         bearer|mnemonic|headers|ak|sk)|密|令",
    )
});

static SPEAKS_OF_SECRET: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        "(?i-u:key|token|secret|pass|pwd|credential|auth|cookie|signature|session|\
         [_.-](?:pat|sig|dsn|jwt)$)",
    )
});
/// They only sound like it, or are the protocol's own.
static SOUNDS_SECRET: LazyLock<Regex> =
    LazyLock::new(|| pattern("(?i-u:author|keywords?|progresstoken)$"));

static PASSWORD: LazyLock<Regex> = LazyLock::new(|| pattern("(?i-u:pass|pw|secret)|密码|口令"));
static HEADER: LazyLock<Regex> =
    LazyLock::new(|| pattern("^[A-Za-z][A-Za-z0-9]*(?:[-_][A-Za-z0-9]+)*$"));

pub fn secrecy(name: &str) -> Secrecy {
    if !ANY_HINT.is_match(name) {
        return Secrecy::Harmless;
    }
    match secrecy_of_words(name) {
        Secrecy::Harmless if SPEAKS_OF_SECRET.is_match(name) && !SOUNDS_SECRET.is_match(name) => {
            Secrecy::Unlikely
        }
        secrecy => secrecy,
    }
}

fn secrecy_of_words(name: &str) -> Secrecy {
    let words = words(name);
    let (Some(first), Some(last)) = (words.first(), words.last()) else { return Secrecy::Harmless };
    let has = |list: &str| words.iter().any(|word| is_listed(list, word));
    let joined = words.concat();

    let is_switch = words.len() > 1 && is_listed(SWITCH_BEGINNINGS, first);
    if is_switch || is_listed(DESCRIBING_ENDINGS, last) || joined == "envkey" {
        return Secrecy::Harmless;
    }
    if last == "id" {
        return if has("session secret key token") { Secrecy::Possible } else { Secrecy::Harmless };
    }
    if SECRET_STEMS.iter().any(|stem| joined.contains(stem))
        || has(SECRET_WORDS)
        || joined.ends_with("secret")
        || is_listed(SECRET_ENDINGS, last)
        || (last.ends_with("pass") && !is_listed(NOT_PASSWORDS, last))
    {
        return Secrecy::Certain;
    }
    for (index, word) in words.iter().enumerate() {
        let kind = words[..index].last().map_or("", String::as_str);
        let is_key = (word.ends_with("key") || word == "keys") && !is_listed(NOT_KEYS, word);
        let is_token = word.ends_with("token");
        if !(is_key || is_token || word == "tokens") || is_listed(OTHER_KINDS, kind) {
            continue;
        }
        // The last word says what a thing is: `tokenPrice` is a price.
        let is_the_token = is_token && (word == last || last == "value");
        return if is_the_token || is_listed(CREDENTIAL_KINDS, kind) {
            Secrecy::Certain
        } else {
            Secrecy::Possible
        };
    }
    if has(POSSIBLE_WORDS) || is_listed(POSSIBLE_ENDINGS, last) {
        Secrecy::Possible
    } else {
        Secrecy::Harmless
    }
}

pub fn is_password(name: &str) -> bool {
    name.to_ascii_lowercase().contains("passw")
}

/// Whether a person may have made up the value, which can then look like anything.
pub fn is_chosen_freely(name: &str) -> bool {
    PASSWORD.is_match(name)
}

/// Whether a word could be the name of an HTTP header.
pub fn is_header_name(word: &str) -> bool {
    HEADER.is_match(word) && !values::could_be_a_key(word)
}

/// After it, `mcp-proxy` takes a header's name and its value as two arguments.
pub const HEADER_PAIR_FLAG: &str = "--headers";

pub fn is_harmless_parameter(name: &str) -> bool {
    words(name).last().is_some_and(|last| is_listed(HARMLESS_PARAMETERS, last))
}

/// Whether a key inside a secret object, such as `type` in `credentials`, only describes it.
pub fn describes(key: &str) -> bool {
    is_listed(STRUCTURE_KEYS, key)
        || words(key).last().is_some_and(|last| is_listed(DESCRIBING_ENDINGS, last))
}

pub fn is_collection(key: &str) -> bool {
    is_listed(COLLECTIONS, key)
}

/// Under these, each header is given the name of the variable that holds its value.
pub const HEADER_VARIABLE_LISTS: [&str; 2] = ["env_http_headers", "--header-env"];

/// `X-Api-Key`, `xApiKey` and `X_API_KEY_2` all give `x`, `api`, `key`.
fn words(name: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut word = String::new();
    let mut follows_lower_case = false;
    for letter in name.chars() {
        let starts_word = follows_lower_case && letter.is_ascii_uppercase();
        if (starts_word || !letter.is_alphabetic()) && !word.is_empty() {
            words.push(std::mem::take(&mut word));
        }
        if letter.is_alphabetic() {
            word.push(letter.to_ascii_lowercase());
        }
        follows_lower_case = letter.is_ascii_lowercase();
    }
    if !word.is_empty() {
        words.push(word);
    }
    words
}
