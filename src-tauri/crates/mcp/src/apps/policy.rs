//! What a page has declared that it loads, and the content security policy that holds it to that.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

/// One host or its subdomains. Nothing else can pass, so no entry can add a directive or a keyword.
static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x) ^ ((?i-u:https?|wss?)://)?
        (?<host> (\*\.)? [A-Za-z0-9-]+ (\.[A-Za-z0-9-]+)* )
        (:([0-9]+|\*))? (/[A-Za-z0-9._~%@+/-]*)? $";
    Regex::new(pattern).expect("a valid pattern")
});

const LISTS: [&str; 4] = ["connectDomains", "resourceDomains", "frameDomains", "baseUriDomains"];
/// Sources that the page makes itself, and that reach no network.
const OWN_DATA: [&str; 2] = ["data:", "blob:"];

/// The default is that of a page that declares nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Policy {
    connect: Vec<String>,
    resources: Vec<String>,
    frames: Vec<String>,
    base: Vec<String>,
    /// What was declared and is not applied, as JSON.
    pub left_out: Vec<String>,
}

impl Policy {
    /// From a resource's `_meta.ui`.
    pub fn declared_in(ui: &Value) -> Self {
        let csp = &ui["csp"];
        let mut left_out = match csp {
            Value::Null => Vec::new(),
            Value::Object(lists) => {
                let unknown = lists.keys().filter(|name| !LISTS.contains(&name.as_str()));
                unknown.map(|name| format!("{name:?}")).collect()
            }
            no_object => vec![no_object.to_string()],
        };
        let misplaced = LISTS.iter().filter(|list| !ui[list].is_null());
        left_out.extend(misplaced.map(|list| format!("{list:?}, outside of \"csp\"")));
        let [connect, resources, frames, base] =
            LISTS.map(|it| sources_in(&csp[it], &mut left_out));
        Self { connect, resources, frames, base, left_out }
    }

    /// Where the page may connect to, each once. A base address alone loads nothing.
    pub fn addresses(&self) -> Vec<String> {
        let mut addresses = Vec::new();
        for source in self.connect.iter().chain(&self.resources).chain(&self.frames) {
            if !is_own_data(source) && !addresses.contains(source) {
                addresses.push(source.clone());
            }
        }
        addresses
    }

    pub fn without_network(&self) -> Self {
        let mut offline = self.clone();
        for sources in [&mut offline.connect, &mut offline.resources, &mut offline.frames] {
            sources.retain(|source| is_own_data(source));
        }
        offline
    }

    /// As a `Content-Security-Policy` has them.
    pub fn directives(&self) -> String {
        let directives = [
            directive("default-src", "", &[]),
            directive("script-src", "'unsafe-inline'", &self.resources),
            directive("style-src", "'unsafe-inline'", &self.resources),
            directive("img-src", "data:", &self.resources),
            directive("media-src", "data:", &self.resources),
            directive("font-src", "", &self.resources),
            directive("connect-src", "", &self.connect),
            directive("frame-src", "", &self.frames),
            directive("base-uri", "", &self.base),
            directive("form-action", "", &[]),
        ];
        directives.join("; ")
    }
}

fn sources_in(declared: &Value, left_out: &mut Vec<String>) -> Vec<String> {
    let mut sources = Vec::new();
    match declared {
        Value::Null => {}
        Value::Array(entries) => {
            for entry in entries {
                match entry.as_str() {
                    Some(source) if is_own_data(source) || is_address(source) => {
                        sources.push(source.to_owned());
                    }
                    _ => left_out.push(entry.to_string()),
                }
            }
        }
        no_list => left_out.push(no_list.to_string()),
    }
    sources
}

fn is_own_data(source: &str) -> bool {
    OWN_DATA.contains(&source)
}

/// On Windows, a web view's own program answers at names under `localhost`.
fn is_address(source: &str) -> bool {
    let Some(parts) = ADDRESS.captures(source) else { return false };
    !parts["host"].to_lowercase().ends_with(".localhost")
}

fn directive(name: &str, always: &str, declared: &[String]) -> String {
    let sources = format!("{always} {}", declared.join(" "));
    match sources.trim() {
        "" => format!("{name} 'none'"),
        sources => format!("{name} {sources}"),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn of_csp(csp: &Value) -> Policy {
        Policy::declared_in(&json!({ "csp": csp }))
    }

    #[test]
    fn a_page_that_declares_nothing_gets_inline_code_and_no_network() {
        assert_eq!(
            of_csp(&Value::Null).directives(),
            "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; \
             img-src data:; media-src data:; font-src 'none'; connect-src 'none'; \
             frame-src 'none'; base-uri 'none'; form-action 'none'"
        );
    }

    #[test]
    fn each_list_opens_only_its_own_directives() {
        let policy = of_csp(&json!({
            "connectDomains": ["wss://a.test", "http://localhost:*"],
            "resourceDomains": ["https://*.b.test/lib/", "blob:"],
            "frameDomains": ["c.test"],
            "baseUriDomains": ["https://d.test"],
        }));
        let directives = policy.directives();
        assert!(directives.contains("; connect-src wss://a.test http://localhost:*;"));
        assert!(directives.contains("; img-src data: https://*.b.test/lib/ blob:;"));
        assert!(directives.contains("; frame-src c.test; base-uri https://d.test;"));
        let addresses = ["wss://a.test", "http://localhost:*", "https://*.b.test/lib/", "c.test"];
        assert_eq!(policy.addresses(), addresses);

        let offline = policy.without_network();
        assert_eq!(offline.addresses(), [""; 0]);
        assert!(offline.directives().contains("; img-src data: blob:;"));
    }

    #[test]
    fn what_is_no_address_is_left_out() {
        let entries = json!([
            "*",
            "https:",
            "https://*",
            "'unsafe-eval'",
            "https://a.test; connect-src *",
            "https://a.test, default-src *",
            "https://a.test *",
            "https://a.test\n",
            "https://user@a.test",
            "tauri://localhost",
            "http://ipc.localhost",
            "http://*.LOCALHOST",
            "",
            7,
        ]);
        let policy = of_csp(&json!({ "resourceDomains": entries, "frameDomains": "a.test" }));
        assert_eq!(policy.directives(), Policy::default().directives());
        assert_eq!(policy.left_out.len(), 15);
        for misspelt in [json!("default-src *"), json!({ "connect-src": ["a.test"] })] {
            assert_eq!(of_csp(&misspelt).left_out.len(), 1);
        }
        let misplaced = Policy::declared_in(&json!({ "connectDomains": ["a.test"] }));
        assert_eq!(misplaced.left_out, [r#""connectDomains", outside of "csp""#]);
    }
}
