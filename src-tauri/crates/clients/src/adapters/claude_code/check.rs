//! What else makes 2.1.358 skip an entry, or fail to connect.

use mcplumb_findings::{Code, Problem, text};

use super::CLIENT;
use crate::check::{Fault, wrong_value};
use crate::dialect::{Expected, Object};
use crate::{Entry, Server};

/// Its own servers have these names.
const RESERVED_NAMES: [&str; 3] = ["claude-in-chrome", "computer-use", "workspace"];

pub fn faults(entry: &Entry) -> Vec<Fault> {
    let value = &entry.value;
    let mut faults = Vec::from_iter(wrong_value(&CLIENT, value, "alwaysLoad", Expected::BOOLEAN));
    if CLIENT.dialect.read(value).is_remote() {
        faults.extend(wrong_value(&CLIENT, value, "headersHelper", Expected::STRING));
        faults.extend(wrong_value(&CLIENT, value, "oauth", Expected::OBJECT));
        let client_id = wrong_value(&CLIENT, &value["oauth"], "clientId", Expected::STRING);
        // A respelling would look for the key in the entry itself.
        faults.extend(client_id.map(|fault| Fault { respelling: None, ..fault }));
    }
    let name = entry.name.as_str();
    if RESERVED_NAMES.contains(&name) {
        let message = text!(
            "Claude Code keeps the name {name} for a server of its own.",
            "Claude Code 把 {name} 这个名称保留给自己的服务器。"
        );
        let fix = text!("Name it my-{name}, for example.", "例如可改名为 my-{name}。");
        faults.push(Fault::error(Problem::new(Code::BadName, message).fix(fix), None));
    }
    faults
}

/// Its `fetch` takes only Latin-1 in a header. `server` has its variables filled in.
pub fn unsendable_header(server: &Server, entry: &Entry) -> Option<Problem> {
    // The bridge sends them by itself.
    if entry.wrapper.is_some() {
        return None;
    }
    let mut headers = server.headers().iter();
    let name = &headers.find(|header| header.value.contains(|letter| letter > '\u{FF}'))?.name;
    let message = text!(
        "Claude Code cannot send the header {name}, whose value has characters beyond Latin-1.",
        "请求头 {name} 的值含有 Latin-1 以外的字符，Claude Code 无法发送它。"
    );
    let fix = text!(
        "Take those characters out, or encode the value in the way that the server expects.",
        "请去掉这些字符，或按服务器要求的方式对该值编码。"
    );
    Some(Problem::new(Code::BadHeader, message).fix(fix).evidence(name))
}

/// It opens a WebSocket only for an entry of that type, and for no other address.
pub fn name_web_socket(server: &Server, entry: &mut Object) {
    let Some(url) = server.url() else { return };
    if url.starts_with("ws://") || url.starts_with("wss://") {
        entry.insert("type".into(), "ws".into());
    } else if url.starts_with("http") && entry.get("type").is_some_and(|name| name == "ws") {
        entry.insert("type".into(), "http".into());
    }
}
