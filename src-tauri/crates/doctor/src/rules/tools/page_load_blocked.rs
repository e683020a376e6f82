//! A tool's page loads something that its own content policy does not allow.

use mcplumb_findings::{Code, Text, text};
use mcplumb_mcp::apps::BlockedLoad;
use url::Url;

use crate::case::Case;
use crate::rule::{Hit, Rule, Weight};

pub const RULE: Rule = Rule { code: Code::PageLoadBlocked, check };

fn check(case: &Case) -> Vec<Hit> {
    let from_the_log = case.setup.into_iter().flat_map(|setup| &setup.trials.blocked_loads);
    let mut hits = Vec::new();
    for seen in case.frames.iter().chain(from_the_log) {
        let Some(load) = BlockedLoad::noted_in(&seen.frame) else { continue };
        let (message, fix) = explain(&load);
        let hit = Hit::new(Weight::Warning, message, fix).frame(seen);
        hits.push(hit.evidence(format!("{} {}", load.directive, load.address)));
    }
    hits
}

fn explain(BlockedLoad { directive, address, page }: &BlockedLoad) -> (Text, Text) {
    if directive == BlockedLoad::NAVIGATION || directive == "form-action" {
        let message = text!(
            "The page {page} tried to go to another address, which a page may not.",
            "页面 {page} 试图跳转到其他地址，而页面不允许这样做。"
        );
        let fix = text!(
            "Open links with ui/open-link, and handle a form's submit event in the page.",
            "请用 ui/open-link 打开链接，并在页面内处理表单的 submit 事件。"
        );
        return (message, fix);
    }
    if address.starts_with(BlockedLoad::BESIDE_THE_PAGE) {
        let message = text!(
            "The page {page} loads a relative address, but a page has no files beside it.",
            "页面 {page} 加载了相对地址，但页面旁边没有任何文件。"
        );
        let fix = text!(
            "Bundle the page into one HTML file, or load from a full address that it declares.",
            "请把页面打包成单个 HTML 文件，或改用已声明的完整地址。"
        );
        return (message, fix);
    }
    let (Some(source), Some(list)) = (source_for(address), list_for(directive)) else {
        // Such as eval, confirm or object-src.
        let what = if address.contains(':') || address.is_empty() { directive } else { address };
        let message = text!(
            "The page {page} needs {what}, which no page is allowed.",
            "页面 {page} 需要 {what}，而任何页面都不允许使用它。"
        );
        let fix = text!(
            "Do without it. If a library only tries whether it can, this does no harm.",
            "请不要使用它。如果只是某个库在试探能否使用，则没有影响。"
        );
        return (message, fix);
    };
    let message = text!(
        "The page {page} was blocked from loading {source}, which is not in its {list}.",
        "页面 {page} 加载 {source} 时被阻止，因为它不在该页面的 {list} 中。"
    );
    let fix = text!(
        "Add \"{source}\" to _meta.ui.csp.{list}, in the server's answer to resources/read.",
        "请在服务器对 resources/read 的应答中，把 \"{source}\" 加入 _meta.ui.csp.{list}。"
    );
    (message, fix)
}

/// What a page would have to declare for this address.
fn source_for(address: &str) -> Option<String> {
    if let scheme @ ("data" | "blob") = address.split(':').next()? {
        return Some(format!("{scheme}:"));
    }
    let origin = Url::parse(address).ok()?.origin();
    origin.is_tuple().then(|| origin.ascii_serialization())
}

fn list_for(directive: &str) -> Option<&'static str> {
    match directive.split('-').next()? {
        "connect" => Some("connectDomains"),
        "script" | "style" | "img" | "font" | "media" | "worker" => Some("resourceDomains"),
        "frame" => Some("frameDomains"),
        "base" => Some("baseUriDomains"),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use super::*;
    use crate::scenario::Scenario;

    fn blocked(directive: &str, address: &str) -> String {
        let (directive, address) = (directive.to_owned(), address.to_owned());
        let load = BlockedLoad { directive, address, page: "ui://map".to_owned() };
        Scenario::recorded("codex").frame(load.note()).report(RULE)
    }

    #[test]
    fn an_origin_that_is_not_declared() {
        assert_snapshot!(blocked("script-src-elem", "https://cdn.test/map.js?v=2"), @r#"
        warning page-load-blocked
        message: The page ui://map was blocked from loading https://cdn.test, which is not in its
          resourceDomains.
        fix: Add "https://cdn.test" to _meta.ui.csp.resourceDomains, in the server's answer to
          resources/read.
        evidence: script-src-elem https://cdn.test/map.js?v=2
        "#);
    }

    #[test]
    fn each_kind_of_load_has_its_own_fix() {
        assert!(blocked("connect-src", "wss://a.test:81").contains("csp.connectDomains"));
        assert!(blocked("frame-src", "https://a.test").contains("csp.frameDomains"));
        assert!(blocked("img-src", "blob").contains(r#"Add "blob:" to"#));
        assert!(blocked("script-src", "eval").contains("needs eval,"));
        assert!(blocked("script-src-elem", "./app.js").contains("into one HTML file"));
        assert!(blocked("navigation", "https://a.test").contains("ui/open-link"));
    }

    #[test]
    fn silent_for_a_server_that_prints_the_same_words() {
        let words = "Blocked by the page's content policy: img-src https://a.test in ui://map";
        Scenario::recorded("codex").stderr(words).assert_silent(RULE);
    }
}
