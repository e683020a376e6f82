//! Taking a recorded exchange elsewhere: into the clipboard or a comparison.

use mcplumb_findings::{Problem, Result, Text, mask, text};
use mcplumb_traffic::StoredFrame;
use serde::Deserialize;
use ts_rs::TS;

use super::WHOLE_FRAME_BYTES;
use crate::{Call, Operation, Target, Workbench};

#[derive(Clone, Copy, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum CopyAs {
    Json,
    Curl,
    Call,
}

impl Workbench {
    /// Masked, and quoted for a POSIX shell.
    pub async fn copy_exchange(&self, id: i64, format: CopyAs) -> Result<String> {
        self.remember_secrets().await;
        let (_, frames) = self.exchange_with_frames(id, WHOLE_FRAME_BYTES).await?;
        let words = |words: &[&str]| -> Vec<String> { words.iter().map(|word| (*word).to_owned()).collect() };
        let command = match format {
            CopyAs::Json => return Ok(mask::message(&as_json(&frames))),
            CopyAs::Curl => {
                let (request, head) = frames
                    .first()
                    .and_then(|frame| Some((frame, frame.head.as_ref()?)))
                    .ok_or_else(|| not_reusable(text!("an HTTP request.", " HTTP 请求。")))?;
                let headers = head.headers.iter().filter(|(name, _)| {
                    !["host", "content-length", "connection", "accept-encoding"].contains(&name.as_str())
                });
                let headers = headers.flat_map(|(name, value)| ["-H".to_owned(), format!("{name}: {value}")]).collect();
                let body = if request.raw.is_empty() {
                    Vec::new()
                } else {
                    words(&["--data-raw", &String::from_utf8_lossy(&request.raw)])
                };
                [words(&["curl", "-N", "-X", &head.method, &head.url]), headers, body].concat()
            }
            CopyAs::Call => {
                let Call { target, operation } = self.recorded_call(id).await?;
                let (verb, rest) = match &operation {
                    Operation::Tool { name, arguments } => ("call", words(&[name, "--args", arguments])),
                    Operation::Prompt { name, arguments } => ("prompt", words(&[name, "--args", arguments])),
                    Operation::Resource { uri } => ("read", words(&[uri])),
                    Operation::Raw { .. } => return Err(not_reusable(text!("a call.", "调用。"))),
                };
                match target {
                    Target::Entry { id } => [words(&["mcplumb", verb, &id]), rest].concat(),
                    Target::Direct { server } if server.is_remote() => {
                        [words(&["mcplumb", verb, "--url", &server.url]), rest].concat()
                    }
                    Target::Direct { server } => {
                        [words(&["mcplumb", verb]), rest, words(&["--"]), server.words()].concat()
                    }
                }
            }
        };
        // Word by word, so that a mask never swallows a quote.
        let masked = command.iter().enumerate().map(|(index, word)| {
            let follows_flag = index > 0
                && command[index - 1].starts_with("--")
                && mask::is_secret_name(&command[index - 1])
                && !command[index - 1].contains('=');
            if follows_flag { mask::MASK.to_owned() } else { mask::text(word) }
        });
        Ok(shell_words::join(masked))
    }

    /// A unified diff of two exchanges.
    pub async fn compare(&self, first: i64, second: i64) -> Result<String> {
        self.remember_secrets().await;
        let laid_out = async |id| {
            let json = as_json(&self.exchange_with_frames(id, WHOLE_FRAME_BYTES).await?.1);
            Ok::<_, Problem>(
                serde_json::from_str::<serde_json::Value>(&json).map_or(json, |frames| format!("{frames:#}\n")),
            )
        };
        Ok(mcplumb_clients::unified_diff(&laid_out(first).await?, &laid_out(second).await?))
    }
}

/// An array of the messages as they were written. What is not JSON goes in as a string.
fn as_json(frames: &[StoredFrame]) -> String {
    let message = |frame: &StoredFrame| {
        let text = String::from_utf8_lossy(&frame.raw);
        if serde_json::from_str::<serde::de::IgnoredAny>(&text).is_ok() {
            text.into_owned()
        } else {
            serde_json::Value::from(text).to_string()
        }
    };
    format!(
        "[\n{}\n]",
        frames.iter().filter(|frame| !frame.raw.is_empty()).map(message).collect::<Vec<_>>().join(",\n")
    )
}

fn not_reusable(what: Text) -> Problem {
    Problem::new("not-reusable", text!("This exchange does not start with", "该交互的开头不是").then(&what))
}
