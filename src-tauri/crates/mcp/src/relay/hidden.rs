//! Tools that the user has switched off.

use serde_json::value::RawValue;

use crate::message::{INVALID_PARAMS, batch_of, error_answer};
use crate::{Direction, Envelope, Frame, Kind, Note, Observer, RawObject, RpcError};

#[derive(Clone, Default)]
pub struct HiddenTools(pub Vec<String>);

/// A message from the client that calls a hidden tool.
pub(super) struct Refused {
    /// The calls that the server must not see.
    pub calls: Vec<u8>,
    /// None if they were sent as notifications.
    pub answer: Option<Vec<u8>>,
    /// What else a batch held.
    pub rest: Option<Vec<u8>>,
    tools: Vec<String>,
}

impl Refused {
    pub fn record_answer(&self, observer: &Observer) {
        observer(Note::CallRefused.frame(Direction::ToServer, &self.tools.join(", ")));
        if let Some(answer) = &self.answer {
            observer(Frame::own(Direction::ToClient, answer.clone()));
        }
    }
}

impl HiddenTools {
    /// None if the message may go to the server as it is.
    pub(super) fn refuse(&self, message: &[u8]) -> Option<Refused> {
        if self.0.is_empty() {
            return None;
        }
        // A server may read past bytes that are not UTF-8.
        let text = String::from_utf8_lossy(message);
        let (parts, is_batch) = split(&text);
        let mut tools = Vec::new();
        let mut calls = Vec::new();
        let mut answers = Vec::new();
        let mut rest = Vec::new();
        for part in parts {
            let call = Envelope::parse(part.as_bytes());
            let Some(tool) = self.hidden_tool_called_by(&call) else {
                rest.push(part.to_owned());
                continue;
            };
            if let Some(id) = &call.id {
                let words = format!("mcplumb: The tool {tool} is switched off.");
                answers.push(error_answer(id, &RpcError::new(INVALID_PARAMS, &words).0));
            }
            calls.push(part.to_owned());
            tools.push(tool);
        }
        Some(Refused {
            calls: join(calls, is_batch)?,
            answer: join(answers, is_batch),
            rest: join(rest, is_batch),
            tools,
        })
    }

    fn hidden_tool_called_by(&self, message: &Envelope) -> Option<String> {
        let tool = message.get("name")?;
        if message.is("tools/call") && self.0.contains(&tool) { Some(tool) } else { None }
    }

    /// The server's message as the client should get it. A change is noted on the timeline.
    pub(super) fn filter(&self, message: Vec<u8>, observer: &Observer) -> Vec<u8> {
        if self.0.is_empty() {
            return message;
        }
        let Ok(text) = str::from_utf8(&message) else { return message };
        let (parts, is_batch) = split(text);
        let mut hidden = Vec::new();
        let mut filtered = Vec::new();
        for part in parts {
            match self.without_hidden(part, &mut hidden) {
                Some(list) => filtered.push(list),
                None => filtered.push(part.to_owned()),
            }
        }
        if hidden.is_empty() {
            return message;
        }
        observer(Note::ToolsHidden.frame(Direction::ToClient, &hidden.join(", ")));
        join(filtered, is_batch).unwrap_or(message)
    }

    /// None for anything but a list of tools. The names of those taken out are added to `hidden`.
    fn without_hidden(&self, message: &str, hidden: &mut Vec<String>) -> Option<String> {
        let answer = Envelope::parse(message.as_bytes());
        if answer.kind != Kind::Response {
            return None;
        }
        let mut shown = Vec::new();
        for tool in answer.get::<Vec<Box<RawValue>>>("tools")? {
            match RawObject::members_of(&tool).get::<String>("name") {
                Some(name) if self.0.contains(&name) => hidden.push(name),
                _ => shown.push(tool),
            }
        }
        let result = RawObject::parse(answer.body?.get()).ok()?.with("tools", &shown);
        Some(RawObject::parse(message).ok()?.with("result", &result).to_line())
    }
}

/// The messages in a line, and whether they came as a batch.
fn split(line: &str) -> (Vec<&str>, bool) {
    match serde_json::from_str::<Vec<&RawValue>>(line) {
        Ok(parts) => (parts.into_iter().map(RawValue::get).collect(), true),
        Err(_) => (vec![line], false),
    }
}

/// The reverse of [`split`]. None for no messages.
fn join(mut messages: Vec<String>, is_batch: bool) -> Option<Vec<u8>> {
    if is_batch && !messages.is_empty() {
        return Some(batch_of(&messages).into());
    }
    messages.pop().map(String::into_bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_is_refused_however_it_is_spelled() {
        let hidden = HiddenTools(vec!["rm".into()]);
        for call in [
            &br#"{"id":1,"method":"tools/call","params":{"name":"rm"}}"#[..],
            br#" {"params":{"n\u0061me":"\u0072m"},"method":"tools\/call","id":"a"} "#,
            br#"{"method":"tools/call","params":{"name":"rm"}}"#,
            br#"[{"id":1,"method":"tools/call","params":{"name":"rm"}}]"#,
            b"{\"id\":1,\"method\":\"tools/call\",\
              \"params\":{\"name\":\"rm\",\"arguments\":{\"a\":\"\xC4\"}}}",
        ] {
            let is_refused = hidden.refuse(call).is_some_and(|refused| refused.rest.is_none());
            assert!(is_refused, "{}", call.escape_ascii());
        }
        for other in [r#"{"id":1,"method":"prompts/get","params":{"name":"rm"}}"#, "[]", "rm"] {
            assert!(hidden.refuse(other.as_bytes()).is_none(), "{other}");
        }
    }
}
