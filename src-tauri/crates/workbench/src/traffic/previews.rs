//! A few words of what a call was given and what came of it, for a list.

use mcplumb_findings::{Result, mask};
use mcplumb_mcp::Envelope;
use mcplumb_traffic::FrameKind;
use serde::Serialize;
use ts_rs::TS;

use super::TrafficView;
use crate::result_as_text;

/// A larger frame has no preview.
const READ_BYTES: i64 = 32 << 10;
const SHOWN_BYTES: usize = 200;

#[derive(Default, Serialize, TS)]
pub struct CallPreview {
    pub id: i64,
    pub arguments: String,
    pub result: String,
}

impl TrafficView {
    /// Masked.
    pub async fn previews(&self, ids: Vec<i64>) -> Result<Vec<CallPreview>> {
        let log = self.log.reader().await?;
        let mut previews = Vec::new();
        for id in ids {
            let mut preview = CallPreview { id, ..CallPreview::default() };
            for frame in log.frames_of(id, READ_BYTES).await? {
                let message = Envelope::parse(&frame.raw);
                match (frame.kind, message.raw("arguments"), message.body) {
                    (FrameKind::Request, Some(arguments), _) => {
                        preview.arguments = brief(arguments.get())
                    }
                    (FrameKind::Response, _, Some(result)) => {
                        preview.result = brief(&result_as_text(result.get()))
                    }
                    (FrameKind::Error, ..) => {
                        preview.result =
                            brief(&message.get::<String>("message").unwrap_or_default())
                    }
                    _ => {}
                }
            }
            previews.push(preview);
        }
        Ok(previews)
    }
}

fn brief(text: &str) -> String {
    let masked = mask::message(text);
    masked[..masked.floor_char_boundary(SHOWN_BYTES)].to_owned()
}
