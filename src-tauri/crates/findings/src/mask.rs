//! Hides keys and tokens, by the name they stand under and by their shape.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{LazyLock, RwLock};

use regex::Regex;

pub const MASK: &str = "••••••";

const SECRET_WORDS: [&str; 11] = [
    "key",
    "token",
    "secret",
    "passw",
    "passphrase",
    "credential",
    "auth",
    "cookie",
    "signature",
    "session",
    "requeststate",
];
const SECRET_ENDINGS: [&str; 8] = ["pat", "pass", "pwd", "sig", "dsn", "jwt", "verifier", "headers"];
/// Names that hold a secret word but point at the secret, or only sound like one.
const HARMLESS_ENDINGS: [&str; 20] = [
    "env_var",
    "-env",
    "file",
    "path",
    "_dir",
    "source",
    "scheme",
    "type",
    "tokens",
    "author",
    "keyword",
    "keywords",
    "progresstoken",
    "www-authenticate",
    "_endpoint",
    "_method",
    "provider",
    "env_key",
    "_uri",
    "error",
];

static KNOWN: RwLock<BTreeSet<String>> = RwLock::new(BTreeSet::new());

/// From now on this process hides the value wherever it turns up.
pub fn remember(secret: &str) {
    // A short value would turn up by chance.
    if secret.len() >= 8 {
        KNOWN.write().expect("not poisoned").insert(secret.to_owned());
    }
}

/// Whether a variable, header, flag or key of this name holds a secret.
pub fn is_secret_name(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let last_word = name.rsplit(['_', '-', '.']).next().unwrap_or_default();
    !HARMLESS_ENDINGS.iter().any(|ending| name.ends_with(ending))
        && (SECRET_WORDS.iter().any(|word| name.contains(word)) || SECRET_ENDINGS.contains(&last_word))
}

/// Whether a value must be hidden, for its name or for what it contains.
pub fn is_secret(name: &str, value: &str) -> bool {
    (is_secret_name(name) && !is_placeholder(value)) || !spans(value).is_empty()
}

/// Masks the secrets in any text: a config file, a command line, a URL, a log.
pub fn text(text: &str) -> String {
    excerpt(text, 0..text.len())
}

/// Masks a part of `text`. It looks around the part too, where the name of a secret may stand.
pub fn excerpt(text: &str, part: Range<usize>) -> String {
    const MARGIN: usize = 4096;
    let start = text.floor_char_boundary(part.start.saturating_sub(MARGIN));
    let secrets = spans(&text[start..text.ceil_char_boundary(part.end + MARGIN)]);
    let mut masked = String::new();
    let mut from = part.start;
    for secret in secrets.iter().map(|secret| start + secret.start..start + secret.end) {
        if secret.start < part.end && secret.end > part.start {
            masked.push_str(&text[from..secret.start.max(from)]);
            masked.push_str(MASK);
            from = secret.end.min(part.end);
        }
    }
    masked + &text[from..part.end]
}

/// Where the secrets are, in order and without overlap.
fn spans(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    for pattern in NAMED.iter() {
        let mut from = 0;
        while let Some(captures) = pattern.captures_at(text, from) {
            let mut groups = captures.iter().skip(1).flatten();
            let (Some(name), Some(value)) = (groups.next(), groups.next()) else { break };
            let secret = is_secret_name(name.as_str()) && !is_placeholder(value.as_str());
            found.extend(secret.then(|| value.range()));
            // A harmless value may itself hold a name and a secret, as in `--env=TOKEN=abc`.
            from = if secret { value.end() } else { name.end() };
        }
    }
    let shapes = SHAPED.iter().flat_map(|pattern| pattern.captures_iter(text)).filter_map(|captures| captures.get(1));
    found.extend(
        shapes
            .filter(|value| !is_placeholder(value.as_str()) && !is_challenge(value.as_str()))
            .map(|value| value.range()),
    );

    for secret in KNOWN.read().expect("not poisoned").iter() {
        found.extend(text.match_indices(secret).map(|(start, _)| start..start + secret.len()));
    }

    found.sort_by_key(|span| span.start);
    found.dedup_by(|next, kept| {
        let overlaps = next.start <= kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    found
}

/// Empty, or a reference to a variable: showing it helps and gives nothing away.
fn is_placeholder(value: &str) -> bool {
    let value = value.strip_prefix("Bearer ").unwrap_or(value);
    let reference = value.strip_prefix("${").and_then(|rest| rest.strip_suffix('}'));
    value.is_empty() || reference.is_some_and(|name| !name.contains(":-") && !name.contains('}'))
}

/// What follows `Bearer` when a server asks for a token.
fn is_challenge(value: &str) -> bool {
    ["resource_metadata=", "realm=", "error=", "scope="].iter().any(|parameter| value.starts_with(parameter))
}

fn compile<const N: usize>(patterns: [&str; N]) -> [Regex; N] {
    patterns.map(|pattern| Regex::new(pattern).expect("a fixed pattern"))
}

/// Each captures a name, then its value.
static NAMED: LazyLock<[Regex; 5]> = LazyLock::new(|| {
    compile([
        r#"([A-Za-z0-9_.-]+)["']?[ \t\r\n]*[:=][ \t\r\n]*(?:"""((?s:.*?))"""|'''((?s:.*?))'''|"((?:\\.|[^"\\\n])*)|'([^'\n]*))"#,
        // JSON inside a JSON string.
        r#"([A-Za-z0-9_.-]+)\\" *: *\\"([^"\\\n]*)"#,
        r#"([A-Za-z0-9_.-]+)=([^ \t\r\n"'&\\]+)"#,
        r#"(?:^|[ "'])--?([A-Za-z0-9_-]+)(?:["'][ \t\r\n]*,[ \t\r\n]*["']([^"'\n-][^"'\n]*)| +(?:'([^'\n]+)|([^ \t\r\n"'-][^ \t\r\n"']*)))"#,
        // A header as one argument or on its own line.
        r#"(?m)(?:^|["'])([A-Za-z]+(?:-[A-Za-z]+)+|(?i-u:authorization|cookie)): ?([^"'\\\r\n]+)"#,
    ])
});

/// Each captures a value that is a secret under any name.
static SHAPED: LazyLock<[Regex; 4]> = LazyLock::new(|| {
    compile([
        r"(?:Bearer|Basic) +([A-Za-z0-9._~+/=-]{8,})",
        r#"://[^/:@ \n"']*:([^/ \n"']+)@"#,
        r"(?-u:\b)((?:sk[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AKIA|AIza|hf_|eyJ)[A-Za-z0-9._-]{12,})",
        // Hosted servers often put the key in the path.
        r#"https?://[^ \n"'?]*/([A-Za-z0-9_=]{32,}|[0-9a-f]{8}-[0-9a-f-]{27})"#,
    ])
});

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hides_secrets_wherever_people_put_them() {
        for sample in [
            r#""GITHUB_TOKEN": "hunter2""#,
            r#"{"env":{"A":"b","DB_PASS":"hunter2"}}"#,
            "\"apiKey\":\n  \"hunter2\"",
            r#""apiKey": "hunter2"#,
            r#""password": "a\"b hunter2""#,
            "experimental_bearer_token = 'hunter2'",
            "token = \"\"\"\nhunter2\"\"\"",
            r#""--config", "{\"apiKey\":\"hunter2\"}""#,
            "[\"--api-key\",\n  \"hunter2\"]",
            "srv --verbose --token hunter2 --port 1",
            "srv --token 'a hunter2'",
            "docker run --env=API_KEY=hunter2",
            "https://example.com/mcp?a=1&api_key=hunter2&b=2",
            "postgres://me:hunter2@localhost/db",
            r#""--header", "X-Api-Key: hunter2""#,
            r#""Other": "Bearer hunter2hunter2""#,
            "failed with sk-hunter2hunter2hunter2",
            "https://example.com/s/hunter2hunter2hunter2hunter2hunter2/mcp",
            r#""TOKEN": "${T:-hunter2}""#,
        ] {
            let masked = text(sample);
            assert!(!masked.contains("hunter2") && masked.contains(MASK), "{sample} became {masked}");
        }
    }

    #[test]
    fn leaves_everything_else_readable() {
        for sample in [
            r#""command": "npx", "args": ["-y", "@scope/server-filesystem", "/home/小明"]"#,
            r#""Authorization": "Bearer ${TOKEN}""#,
            r#"bearer_token_env_var = "MY_TOKEN""#,
            r#""ANTHROPIC_API_KEY": """#,
            r#""PATH": "/usr/bin", "MAX_TOKENS": "100""#,
            r#""auth-server": { "url": "http://127.0.0.1:8000/mcp" }"#,
            "KeyError: 'name'",
            r#"WWW-Authenticate: Bearer resource_metadata="http://127.0.0.1/metadata""#,
        ] {
            assert_eq!(text(sample), sample);
        }
    }

    #[test]
    fn a_part_is_masked_by_a_name_outside_it() {
        let whole = "\"--token\",\n\"hunter2\"";
        assert_eq!(excerpt(whole, 11..whole.len()), format!("\"{MASK}\""));
    }
}
