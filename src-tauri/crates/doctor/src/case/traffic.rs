//! The frames of a case, read as messages, log lines and tool calls.

use std::collections::HashMap;

use mcplumb_mcp::{Content, Direction, Envelope, Frame, Kind};
use mcplumb_system::code_page;
use serde_json::{Value, json};

use crate::case::Case;

const EXCERPT_BYTES: usize = 400;

/// A frame from a probe or from the log.
#[derive(Clone)]
pub struct Seen {
    pub frame: Frame,
    /// For a frame from the log.
    pub exchange: Option<i64>,
    /// Its whole size, where only its start was read.
    pub size: usize,
}

impl Seen {
    pub(crate) fn excerpt(&self) -> String {
        let end = self.frame.bytes.len().min(EXCERPT_BYTES);
        code_page::readable(&self.frame.bytes[..end])
    }

    /// Whether its excerpt holds one of these phrases.
    pub(crate) fn mentions(&self, phrases: &[&str]) -> bool {
        let excerpt = self.excerpt();
        phrases.iter().any(|phrase| excerpt.contains(phrase))
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.size == self.frame.bytes.len()
    }
}

/// Something that the server sent where a message belongs. It need not be one.
pub(crate) struct Received<'a> {
    pub seen: &'a Seen,
    pub message: Envelope<'a>,
}

/// A `tools/call` request with its answer.
pub(crate) struct ToolCall<'a> {
    pub tool: String,
    pub arguments: Value,
    pub request: &'a Seen,
    /// Only its start may have been read.
    pub answer: Option<Received<'a>>,
}

impl Received<'_> {
    /// None for an error, and for anything else that is not a whole answer.
    pub fn result(&self) -> Option<Value> {
        if self.message.kind != Kind::Response {
            return None;
        }
        serde_json::from_str(self.message.body?.get()).ok()
    }
}

impl<'a> Case<'a> {
    /// Leaves out frames of which only the start was read, because those would look like junk.
    pub(crate) fn received(&self) -> Vec<Received<'a>> {
        let mut received = Vec::new();
        for seen in self.frames {
            if seen.frame.direction == Direction::ToClient
                && matches!(seen.frame.content, Content::Message | Content::Stray)
                && seen.is_whole()
            {
                received.push(Received { seen, message: Envelope::parse(&seen.frame.bytes) });
            }
        }
        received
    }

    pub(crate) fn stderr(&self) -> Vec<&'a Seen> {
        self.frames.iter().filter(|seen| seen.frame.content == Content::Stderr).collect()
    }

    /// The last line on stderr that holds one of these phrases.
    pub(crate) fn stderr_with(&self, phrases: &[&str]) -> Option<&'a Seen> {
        self.stderr().into_iter().rfind(|line| line.mentions(phrases))
    }

    pub(crate) fn tool_calls(&self) -> Vec<ToolCall<'a>> {
        let mut calls: Vec<ToolCall> = Vec::new();
        let mut unanswered_by_id = HashMap::new();
        for seen in self.frames {
            if seen.frame.content != Content::Message {
                continue;
            }
            let message = Envelope::parse(&seen.frame.bytes);
            match seen.frame.direction {
                Direction::ToServer if message.is("tools/call") => {
                    unanswered_by_id.insert(message.id.clone(), calls.len());
                    calls.push(ToolCall {
                        tool: message.subject().unwrap_or_default(),
                        arguments: message.get("arguments").unwrap_or_else(|| json!({})),
                        request: seen,
                        answer: None,
                    });
                }
                Direction::ToServer => {}
                Direction::ToClient => {
                    let mut index = None;
                    if !seen.is_whole() {
                        // Its id cannot be read, but the log has paired it already.
                        index =
                            calls.iter().rposition(|call| call.request.exchange == seen.exchange);
                    }
                    if index.is_none() && message.is_answer() {
                        index = unanswered_by_id.remove(&message.id);
                    }
                    if let Some(index) = index {
                        calls[index].answer = Some(Received { seen, message });
                    }
                }
            }
        }
        calls
    }
}
