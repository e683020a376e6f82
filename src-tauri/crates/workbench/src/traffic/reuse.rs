//! Taking a recorded exchange elsewhere: into the playground, the clipboard or a comparison.

use mcplumb_findings::{Problem, Result, Text, mask, text};
use mcplumb_mcp::Envelope;
use mcplumb_traffic::{Exchange, FrameKind, StoredFrame};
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
    /// The call that would repeat an exchange.
    pub async fn replay(&self, id: i64) -> Result<Call> {
        let (exchange, frames) = self.exchange_with_frames(id, WHOLE_FRAME_BYTES).await?;
        let request = frames.first().ok_or_else(|| not_reusable(text!("a request.", "请求。")))?;
        let message = Envelope::parse(&request.raw);
        let (name, arguments) = (
            message.subject().unwrap_or_default(),
            message.raw("arguments").map_or("{}", |arguments| arguments.get()).to_owned(),
        );
        let operation = match message.method.as_deref() {
            Some("tools/call") => Operation::Tool { name, arguments },
            Some("prompts/get") => Operation::Prompt { name, arguments },
            Some("resources/read") => Operation::Resource { uri: name },
            _ => Operation::Raw { message: String::from_utf8_lossy(&request.raw).into() },
        };
        Ok(Call { target: self.origin_of(&exchange, request).await?, operation })
    }

    /// Masked, and quoted for a POSIX shell.
    pub async fn copy_exchange(&self, id: i64, format: CopyAs) -> Result<String> {
        let (_, frames) = self.exchange_with_frames(id, WHOLE_FRAME_BYTES).await?;
        let words = |words: &[&str]| -> Vec<String> { words.iter().map(|word| (*word).to_owned()).collect() };
        let command = match format {
            CopyAs::Json => return Ok(mask::text(&as_json(&frames))),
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
                let Call { target, operation } = self.replay(id).await?;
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
        let laid_out = async |id| {
            let json = as_json(&self.exchange_with_frames(id, WHOLE_FRAME_BYTES).await?.1);
            Ok::<_, Problem>(
                serde_json::from_str::<serde_json::Value>(&json).map_or(json, |frames| format!("{frames:#}\n")),
            )
        };
        Ok(mcplumb_clients::unified_diff(&laid_out(first).await?, &laid_out(second).await?))
    }

    async fn origin_of(&self, exchange: &Exchange, request: &StoredFrame) -> Result<Target> {
        let (client, name) = (exchange.label.client.as_deref(), &exchange.label.server);
        let entries = self.catalog().await.entries();
        if let Some(entry) = entries.iter().rfind(|entry| {
            Some(entry.source.client.id) == client && entry.name == *name && entry.source.unread.is_none()
        }) {
            return Ok(Target::Entry { id: entry.address.clone() });
        }
        let typed_in: Option<mcplumb_clients::Server> = self.setting(&format!("direct/{name}")).await?;
        // An imported log is someone else's word, so no command or address is taken from it.
        let is_ours = exchange.label.origin != mcplumb_traffic::Origin::Import;
        let contacted =
            request.head.as_ref().filter(|_| is_ours).map(|head| mcplumb_clients::Server::remote(&head.url));
        let started = self
            .log()
            .await?
            .sample(exchange.connection_id, 64 << 10)
            .await?
            .into_iter()
            .find(|frame| is_ours && frame.kind == FrameKind::Start);
        let started = started.and_then(|frame| {
            let start: mcplumb_mcp::RawObject = serde_json::from_slice(&frame.raw).ok()?;
            Some(mcplumb_clients::Server {
                cwd: start.get("cwd"),
                ..mcplumb_clients::Server::stdio(&start.get::<Vec<String>>("command")?)
            })
        });
        let seen = started.or(contacted);
        let typed_in = typed_in.filter(|typed| {
            seen.as_ref().is_some_and(|seen| {
                seen.summary() == typed.summary() || typed.transport == mcplumb_clients::Transport::Sse
            })
        });
        typed_in.or(seen).map(|server| Target::Direct { server: Box::new(server) }).ok_or_else(|| {
            Problem::new(
                "no-such-server",
                text!("{name} is in no client's file any more.", "{name} 已不在任何客户端的文件中。"),
            )
            .fix(text!("Connect to it in the playground.", "请在调试台中连接它。"))
        })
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
