//! Values that are secret under any name: well-known kinds of key, and the keys in a URL.

use std::ops::Range;
use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use regex::Regex;

use super::scan::TextKind;
use super::{is_listed, pattern, values};

/// Each captures the secret.
static KEYS: LazyLock<[Regex; 8]> = LazyLock::new(|| {
    [
        "(?:^|[^A-Za-z0-9_-])((?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|\
         xox[a-z]-|tvly-|pplx-|lin_api_|ya29\\.)[A-Za-z0-9._-]{11,}[A-Za-z0-9_-])",
        "(?:^|[^A-Za-z0-9_-])((?:sk|hf|npm|ntn|gsk|sbp)_[A-Za-z0-9]{16,})",
        // These could be a stretch of base64, so they must not continue one.
        "(?:^|[^A-Za-z0-9_+/-])(AKIA[A-Z0-9]{12,}|AIza[A-Za-z0-9_-]{12,})",
        r"(?-u:\b)(eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9._-]*[A-Za-z0-9_-])",
        concat!(
            r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----[ \r\n]*",
            r"((?:[A-Za-z0-9+/=:, \r\n]|-[A-Za-z0-9])*[A-Za-z0-9+/=])",
        ),
        // A password in SQL.
        r"(?i-u:password|identified (?:with [a-z0-9_]+ )?by) +'([^' ,)\r\n][^'\r\n]*)'",
        // A key in the place of a URL's user.
        r#"https?://([^/:@ \r\n"'?]+)(?::|:x-oauth-basic)?@"#,
        r"https://hooks\.slack\.com/services/[A-Z0-9]+/[A-Z0-9]+/([A-Za-z0-9]+)",
    ]
    .map(pattern)
});

static AUTHORIZATION: LazyLock<Regex> =
    LazyLock::new(|| pattern("(Bearer|Basic) +([A-Za-z0-9._~+/=_-]{8,})"));

/// Captures the host, the path and the query.
static URL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?:https?|wss?)://([^/?# \r\n"'<>\\]*)([^?# \r\n"'<>\\)]*)\??([^# \r\n"'<>\\)]*)"#)
});

/// Addresses that are known to carry their key.
static KEYED_URL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"[/.](?:mcp|sse|(?:web)?hooks?)(?-u:\b)|/bot[0-9]"));

pub fn secrets(text: &str, kind: TextKind) -> Vec<Range<usize>> {
    let mut candidates = Vec::new();
    for shape in KEYS.iter() {
        for captures in shape.captures_iter(text) {
            if let Some(key) = captures.get(1) {
                candidates.push(key.range());
            }
        }
    }
    for captures in AUTHORIZATION.captures_iter(text) {
        if let Some(word) = captures.get(2)
            && is_credential(&captures[1], word.as_str())
        {
            candidates.push(word.range());
        }
    }
    for url in URL.captures_iter(text) {
        if let (Some(path), Some(query)) = (url.get(2), url.get(3))
            && (kind == TextKind::Setup || KEYED_URL.is_match(&url[0]))
        {
            candidates.extend(keys_in_path(&url[1], path));
            candidates.extend(keys_in_query(query));
        }
    }

    let mut found = Vec::new();
    for candidate in candidates {
        for part in values::literal_parts(&text[candidate.clone()]) {
            found.push(candidate.start + part.start..candidate.start + part.end);
        }
    }
    found
}

/// Not the next word of a sentence, nor what a server sends to ask for a token.
fn is_credential(scheme: &str, word: &str) -> bool {
    if scheme == "Basic" {
        let decoded = BASE64_STANDARD_NO_PAD.decode(word.trim_end_matches(['=', '.']));
        return decoded.is_ok_and(|login| login.contains(&b':')) || values::could_be_a_key(word);
    }
    let first_word = word.split(['=', '.']).next().unwrap_or(word);
    !is_listed(
        "resource_metadata realm error scope authentication authorization credentials tokens",
        first_word,
    )
}

/// Hosted servers often put the key in the path.
fn keys_in_path(host: &str, path: regex::Match) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut start = path.start();
    for segment in path.as_str().split(['/', '.']) {
        let is_commit = host.contains("git") && segment.len() == 40;
        if values::looks_random(segment) && !is_commit {
            found.push(start..start + segment.len());
        }
        start += segment.len() + 1;
    }
    found
}

fn keys_in_query(query: regex::Match) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut start = query.start();
    for parameter in query.as_str().split('&') {
        let (name, value) = parameter.split_once('=').unwrap_or(("", parameter));
        let end = start + parameter.len();
        if values::looks_random(value) && name != "client_id" {
            found.push(end - value.len()..end);
        }
        start = end + 1;
    }
    found
}
