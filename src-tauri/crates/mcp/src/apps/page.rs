//! Reading a tool's page from its server.

use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use mcplumb_findings::{Code, Problem, Result, Text, text};
use serde_json::Value;
use sha2::{Digest, Sha256};
use tokio::time::timeout;

use super::{PAGE_TYPE, Policy};
use crate::{
    Connection, Direction, Failure, Frame, INTERNAL_ERROR, Listing, Note, RawObject, no_answer,
};

const READ_LIMIT: Duration = Duration::from_secs(15);
const EVIDENCE_BYTES: usize = 400;

#[derive(Debug)]
pub struct Page {
    pub uri: String,
    pub html: Vec<u8>,
    pub policy: Policy,
    /// The names of the browser's permissions that it asks for, such as `camera`.
    pub permissions: Vec<String>,
}

impl Page {
    /// `tool` is the name of one that has this page.
    pub async fn read(connection: &Connection, uri: &str, tool: &str) -> Result<Self> {
        Self::read_any(connection, uri).await.map_err(|why| {
            let which = text!(
                "The page {uri} of the tool {tool} cannot be shown.",
                "无法显示工具 {tool} 的页面 {uri}。"
            );
            Problem { message: which.followed_by(&why.message), ..why }
        })
    }

    /// Opens the log of one showing. Its words change with the page and with its policy.
    pub fn note(&self) -> Frame {
        let digest = Sha256::new().chain_update(&self.html).chain_update(self.policy.directives());
        let version: String =
            digest.finalize().iter().take(6).map(|byte| format!("{byte:02x}")).collect();
        Note::PageShown.frame(Direction::ToClient, &format!("{}, version {version}", self.uri))
    }

    /// Names what it has declared in vain.
    pub fn policy_problem(&self) -> Option<Problem> {
        if self.policy.left_out.is_empty() {
            return None;
        }
        let uri = &self.uri;
        let message = text!(
            "The content policy of the page {uri} has entries that mcplumb does not apply.",
            "页面 {uri} 的内容策略中有 mcplumb 不予采用的条目。"
        );
        let fix = text!(
            "Give csp only connectDomains, resourceDomains, frameDomains and baseUriDomains, each a \
             list of origins such as https://api.example.com. Keywords, bare wildcards, IPv6 \
             addresses and names under .localhost cannot be used.",
            "csp 中只能有 connectDomains、resourceDomains、frameDomains 和 baseUriDomains，每项都是由 \
             https://api.example.com 这样的源组成的列表。不能使用关键字、单独的通配符、IPv6 地址和 \
             .localhost 下的名称。"
        );
        let entries = self.policy.left_out.join("\n");
        Some(Problem::new(Code::PagePolicy, message).fix(fix).evidence(start_of(&entries)))
    }

    async fn read_any(connection: &Connection, uri: &str) -> Result<Self> {
        if !uri.starts_with("ui://") {
            let why =
                text!("Its address does not begin with ui://.", "它的地址不是以 ui:// 开头。");
            return Err(missing(why));
        }
        let request = connection.complete("resources/read", RawObject::default().with("uri", uri));
        let result = match timeout(READ_LIMIT, request).await {
            Ok(Ok(result)) => result,
            Ok(Err(Failure::Refused(error))) if error.value()["code"] != INTERNAL_ERROR => {
                let Problem { message, evidence, .. } = Failure::Refused(error).into();
                return Err(Problem { evidence, ..missing(message) });
            }
            Ok(Err(failure)) => return Err(unanswered(failure.into())),
            Err(_) => return Err(unanswered(no_answer(READ_LIMIT))),
        };
        let mut content = content_of(uri, result.get())?;
        if content["_meta"]["ui"].is_null() {
            let listed = as_listed(connection, uri).await;
            content["_meta"] = listed["_meta"].clone();
        }
        Self::from_content(uri, &content)
    }

    fn from_content(uri: &str, content: &Value) -> Result<Self> {
        if content["mimeType"] != PAGE_TYPE {
            return Err(wrong_type(&content["mimeType"]));
        }
        let html = match (content["text"].as_str(), content["blob"].as_str()) {
            (Some(text), _) => text.as_bytes().to_vec(),
            (None, Some(blob)) => BASE64_STANDARD.decode(blob).map_err(|_| {
                missing(text!("Its blob is not Base64.", "它的 blob 不是 Base64。"))
            })?,
            (None, None) => Vec::new(),
        };
        if html.trim_ascii().is_empty() {
            let why = text!("Its text or blob is empty.", "它的 text 或 blob 为空。");
            return Err(missing(why));
        }
        let declared = &content["_meta"]["ui"];
        let permissions = declared["permissions"].as_object().into_iter().flat_map(|it| it.keys());
        Ok(Self {
            uri: uri.to_owned(),
            html,
            policy: Policy::declared_in(declared),
            permissions: permissions.cloned().collect(),
        })
    }
}

/// The item of a result's `contents` that is the page. It is an object.
fn content_of(uri: &str, result: &str) -> Result<Value> {
    let parsed: Value = serde_json::from_str(result).unwrap_or_default();
    let contents = parsed["contents"].as_array().map(Vec::as_slice).unwrap_or_default();
    match contents.iter().find(|content| content["uri"] == uri).or(contents.first()) {
        Some(content) if content.is_object() => Ok(content.clone()),
        _ => {
            let why = text!("The server's answer has no contents.", "服务器的应答中没有内容。");
            Err(missing(why).evidence(start_of(result)))
        }
    }
}

/// Null for a page that is not listed, which it need not be.
async fn as_listed(connection: &Connection, uri: &str) -> Value {
    let Ok(Ok(listed)) = timeout(READ_LIMIT, connection.list(Listing::Resources)).await else {
        return Value::Null;
    };
    let mut resources = listed.iter().filter_map(|it| serde_json::from_str::<Value>(it.get()).ok());
    resources.find(|resource| resource["uri"] == uri).unwrap_or_default()
}

fn missing(why: Text) -> Problem {
    let fix = text!(
        "In the server, register the page as a resource with the very ui:// address that the \
         tool's _meta.ui.resourceUri has, and check that its HTML file has been built.",
        "请在服务器中把页面注册为资源，其 ui:// 地址须与工具的 _meta.ui.resourceUri 完全一致，\
         并确认它的 HTML 文件已经构建。"
    );
    Problem::new(Code::PageMissing, why).fix(fix)
}

fn unanswered(problem: Problem) -> Problem {
    let fix = text!(
        "The server has to answer resources/read for it, within 15 s. Look at its stderr in Traffic, \
         and check that the page's HTML file has been built.",
        "服务器必须在 15 秒内应答对它的 resources/read。请在流量页查看服务器的 stderr，\
         并确认页面的 HTML 文件已经构建。"
    );
    Problem { code: Code::PageMissing, ..problem }.fix(fix)
}

fn wrong_type(given: &Value) -> Problem {
    let message = text!("It has the wrong type.", "它的类型不对。");
    let fix = text!(
        "In the server's answer to resources/read, set mimeType to exactly {PAGE_TYPE}.",
        "请在服务器对 resources/read 的应答中，把 mimeType 原样设为 {PAGE_TYPE}。"
    );
    let evidence = format!("\"mimeType\": {given}");
    Problem::new(Code::PageType, message).fix(fix).evidence(start_of(&evidence))
}

fn start_of(text: &str) -> &str {
    &text[..text.floor_char_boundary(EVIDENCE_BYTES)]
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn page_in(contents: Value) -> Result<Page> {
        let result = json!({ "contents": contents }).to_string();
        Page::from_content("ui://a", &content_of("ui://a", &result)?)
    }

    #[test]
    fn a_page_comes_as_text_or_as_a_blob() {
        let other = json!({ "uri": "ui://b", "mimeType": "text/css", "text": "p {}" });
        let text = json!({ "uri": "ui://a", "mimeType": PAGE_TYPE, "text": "<p>你好" });
        let blob = json!({ "mimeType": PAGE_TYPE, "blob": BASE64_STANDARD.encode("<p>你好") });
        assert_eq!(page_in(json!([other, text])).unwrap().html, "<p>你好".as_bytes());
        assert_eq!(page_in(json!([blob])).unwrap().html, "<p>你好".as_bytes());
    }

    #[test]
    fn what_is_no_page_is_named() {
        let code_of = |contents| page_in(contents).unwrap_err().code;
        assert_eq!(code_of(json!([])), Code::PageMissing);
        assert_eq!(code_of(json!(["<p>"])), Code::PageMissing);
        assert_eq!(code_of(json!([{ "mimeType": PAGE_TYPE, "text": " " }])), Code::PageMissing);
        assert_eq!(code_of(json!([{ "mimeType": PAGE_TYPE, "blob": "<p>" }])), Code::PageMissing);
        assert_eq!(code_of(json!([{ "mimeType": "text/html", "text": "<p>" }])), Code::PageType);
        assert_eq!(code_of(json!([{ "text": "<p>" }])), Code::PageType);
    }

    #[test]
    fn its_note_changes_with_the_page_and_with_its_policy() {
        let note_of = |text: &str, domains: &[&str]| {
            let meta = json!({ "ui": { "csp": { "connectDomains": domains } } });
            let page = page_in(json!([{ "mimeType": PAGE_TYPE, "text": text, "_meta": meta }]));
            page.unwrap().note().bytes
        };
        assert_eq!(note_of("<p>", &[]), note_of("<p>", &[]));
        assert_ne!(note_of("<p>", &[]), note_of("<b>", &[]));
        assert_ne!(note_of("<p>", &[]), note_of("<p>", &["a.test"]));
    }
}
