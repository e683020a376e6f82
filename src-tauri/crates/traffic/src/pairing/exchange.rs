//! How an exchange starts and how it ends.

use std::sync::Arc;

use mcplumb_mcp::{Content, Direction, Envelope, Frame};
use mcplumb_system::code_page;
use serde::Deserialize;
use serde_json::Value;

use crate::Status;
use crate::row_id::RowId;

const SUBJECT_BYTES: usize = 200;

/// The frames of an exchange share this, and the writer notes the exchange's row here.
#[derive(Debug)]
pub struct ExchangeStart {
    pub time: i64,
    pub direction: Direction,
    pub method: Option<String>,
    pub subject: Option<String>,
    /// Until something ends it.
    pub status: Status,
    pub row: RowId,
}

#[derive(Clone)]
pub struct ExchangeEnd {
    pub exchange: Arc<ExchangeStart>,
    pub status: Status,
}

impl ExchangeStart {
    pub(super) fn new(
        frame: &Frame,
        status: Status,
        method: Option<String>,
        subject: Option<String>,
    ) -> Arc<Self> {
        let (time, direction) = (frame.time, frame.direction);
        Arc::new(Self { time, direction, method, subject, status, row: RowId::default() })
    }

    /// Named by the message's method, and by the tool, prompt or resource that it is about.
    pub(super) fn of_message(frame: &Frame, message: &Envelope, status: Status) -> Arc<Self> {
        let subject = message.subject().as_deref().map(shorten);
        Self::new(frame, status, message.method.clone(), subject)
    }

    /// Named by the last word of its path, and by the model.
    pub(super) fn of_model_request(frame: &Frame) -> Arc<Self> {
        #[derive(Deserialize)]
        struct Body {
            model: String,
        }
        let url = frame.head.as_ref().map_or("", |head| &head.url);
        let word = url.split('?').next().and_then(|path| path.rsplit('/').next());
        let method = format!("model/{}", word.unwrap_or_default());
        let model = serde_json::from_slice(&frame.bytes).ok().map(|Body { model }| shorten(&model));
        Self::new(frame, Status::Pending, Some(method), model)
    }

    /// An exchange of one frame, named by the start of its text.
    pub(super) fn of_lone_frame(frame: &Frame, status: Status) -> Arc<Self> {
        let subject = match (frame.content, &frame.head) {
            (Content::Http, Some(head)) => format!("{} {}", head.method, head.url),
            (Content::Start, _) => command_line(&frame.bytes),
            _ => {
                let start = &frame.bytes[..frame.bytes.len().min(2 * SUBJECT_BYTES)];
                code_page::readable(start)
            }
        };
        Self::new(frame, status, None, Some(shorten(&subject)))
    }
}

impl ExchangeEnd {
    pub(super) fn new(exchange: &Arc<ExchangeStart>, status: Status) -> Self {
        Self { exchange: exchange.clone(), status }
    }
}

/// Empty for a start frame that names no command, as an imported one may not.
fn command_line(start_frame: &[u8]) -> String {
    let start: Value = serde_json::from_slice(start_frame).unwrap_or_default();
    let Some(words) = start["command"].as_array() else { return String::new() };
    words.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(" ")
}

pub fn may_be_shortened(subject: &str) -> bool {
    // A character takes up to four bytes.
    subject.len() + 4 > SUBJECT_BYTES
}

fn shorten(text: &str) -> String {
    text[..text.floor_char_boundary(SUBJECT_BYTES)].to_owned()
}
