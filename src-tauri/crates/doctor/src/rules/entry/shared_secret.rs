//! A key is written out in a project's file, from where it may be committed and pushed.

use mcplumb_clients::{Entry, Server};
use mcplumb_findings::{Code, mask, text};

use crate::case::Case;
use crate::rule::{Hit, Rule, Weight};

pub const RULE: Rule = Rule { code: Code::SharedSecret, check };

fn check(case: &Case) -> Vec<Hit> {
    let Some(setup) = case.setup else { return Vec::new() };
    let Some(entry) = setup.entry else { return Vec::new() };
    if !entry.source.shared {
        return Vec::new();
    }
    let Some(place) = place_of_secret(entry, setup.server) else { return Vec::new() };
    let message = text!(
        "A secret is written out in a file that the project shares.",
        "项目的共享文件中写有明文密钥。"
    );
    let fix = text!(
        "Refer to a variable instead, or move the server to your own scope. If the file was \
         pushed, replace the secret.",
        "请改为引用变量，或把服务器移到你自己的作用域。如果文件已被推送，请更换该密钥。"
    );
    vec![Hit::new(Weight::Warning, message, fix).evidence(place)]
}

/// The name of a variable or a header, or else the masked command line or URL.
fn place_of_secret(entry: &Entry, server: &Server) -> Option<String> {
    for pair in server.env().iter().chain(server.headers()) {
        if mask::is_secret(&pair.name, &pair.value) && !entry.inherits(&pair.value) {
            return Some(pair.name.clone());
        }
    }
    let secrets = server.secrets();
    if !secrets.is_empty() && secrets.iter().all(|secret| entry.inherits(secret)) {
        return None;
    }
    let summary = server.summary();
    if summary.contains(mask::MASK) { Some(summary) } else { None }
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use super::*;
    use crate::scenario::Scenario;

    const SECRET: &str = "fake-0a1b2c3d4e5f6a7b";

    fn with_key(value: &str) -> Scenario {
        Scenario::command("claude-code", &["server"]).env("API_KEY", value)
    }

    #[test]
    fn names_the_variable_and_not_its_value() {
        assert_snapshot!(with_key(SECRET).shared().report(RULE), @r"
        warning shared-secret
        message: A secret is written out in a file that the project shares.
        fix: Refer to a variable instead, or move the server to your own scope. If the file was
          pushed, replace the secret.
        evidence: API_KEY
        ");
    }

    #[test]
    fn masks_a_secret_in_the_url() {
        let url = format!("https://example.test/mcp?token={SECRET}");
        assert_snapshot!(Scenario::remote("claude-code", &url).shared().report(RULE), @r"
        warning shared-secret
        message: A secret is written out in a file that the project shares.
        fix: Refer to a variable instead, or move the server to your own scope. If the file was
          pushed, replace the secret.
        evidence: https://example.test/mcp?token=••••••
        ");
    }

    #[test]
    fn silent_for_a_reference_and_in_the_users_own_file() {
        with_key("${API_KEY}").shared().assert_silent(RULE);
        with_key(SECRET).assert_silent(RULE);
    }
}
