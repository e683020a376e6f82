//! JSON Lines and HAR, with secrets masked.

use std::io::Write;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use mcplumb_findings::{Problem, Result, ServerId, mask};
use mcplumb_mcp::{Direction, HttpHead};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ts_rs::TS;

use crate::{Exchange, Filter, FrameKind, Log, Origin, StoredFrame};

pub const FORMAT_NAME: &str = "mcplumb-traffic";
pub const FORMAT_VERSION: u64 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum ExportFormat {
    Jsonl,
    Har,
}

/// A frame as `mcplumb log --json` prints it and as an export holds it.
#[derive(Debug, Serialize, Deserialize)]
pub struct FrameLine {
    pub time: String,
    pub client: Option<String>,
    pub server: String,
    pub identity: Option<ServerId>,
    pub direction: Direction,
    pub kind: FrameKind,
    pub method: Option<String>,
    pub raw: String,
    /// The exact bytes, where they are not UTF-8.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub raw_base64: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub http: Option<HttpHead>,
    pub via: Origin,
    pub connection: i64,
    pub exchange: i64,
}

impl From<StoredFrame> for FrameLine {
    fn from(frame: StoredFrame) -> Self {
        let (raw, raw_base64) = match String::from_utf8(frame.raw) {
            Ok(raw) => (raw, None),
            Err(error) => {
                (String::from_utf8_lossy(error.as_bytes()).into_owned(), Some(BASE64_STANDARD.encode(error.as_bytes())))
            }
        };
        Self {
            time: timestamp(frame.time),
            client: frame.label.client,
            server: frame.label.server,
            identity: frame.label.identity,
            direction: frame.direction,
            kind: frame.kind,
            method: frame.method,
            raw,
            raw_base64,
            http: frame.head,
            via: frame.label.origin,
            connection: frame.connection_id,
            exchange: frame.exchange_id,
        }
    }
}

impl FrameLine {
    pub fn masked(self) -> Self {
        let raw = mask::message(&self.raw);
        // The exact bytes would give away what was masked.
        let raw_base64 = if raw == self.raw { self.raw_base64 } else { None };
        Self { raw, raw_base64, http: self.http.map(masked_head), ..self }
    }
}

/// It was masked when it was stored, but by a process that may not have known every secret.
pub fn masked_head(head: HttpHead) -> HttpHead {
    let mut headers = head.headers;
    for (name, value) in &mut headers {
        *value = mask::value(name, value);
    }
    HttpHead { url: mask::text(&head.url), headers, ..head }
}

impl Log {
    /// Returns how many frames or, for HAR, exchanges were written.
    pub async fn export(&self, filter: &Filter, format: ExportFormat, path: &Path) -> Result<usize> {
        let failed = |error| Problem::io(path, &error);
        let file = crate::sqlite::open_private(path).and_then(|file| file.set_len(0).map(|()| file)).map_err(failed)?;
        let mut file = std::io::BufWriter::new(file);
        let mut write =
            |text: String| file.write_all(text.as_bytes()).and_then(|()| file.write_all(b"\n")).map_err(failed);
        let mut count = 0;
        if format == ExportFormat::Jsonl {
            write(json!({ "format": FORMAT_NAME, "version": FORMAT_VERSION }).to_string())?;
            let mut cursor = 0;
            while let frames = self.frames_after(filter, &mut cursor).await?
                && !frames.is_empty()
            {
                count += frames.len();
                frames.into_iter().try_for_each(|frame| write(json!(FrameLine::from(frame).masked()).to_string()))?;
            }
        } else {
            let creator = json!({ "name": "mcplumb", "version": env!("CARGO_PKG_VERSION") });
            write(format!(r#"{{"log":{{"version":"1.2","creator":{creator},"entries":["#))?;
            let mut before = None;
            while let exchanges = self.exchanges(filter, before, 500).await?
                && let Some(last) = exchanges.last()
            {
                before = Some(last.id);
                for exchange in &exchanges {
                    let frames = self.frames_of(exchange.id, i32::MAX.into()).await?;
                    let frames: Vec<_> = frames.into_iter().map(|frame| FrameLine::from(frame).masked()).collect();
                    write(format!("{}{}", if count == 0 { "" } else { "," }, har_entry(exchange, &frames)))?;
                    count += 1;
                }
            }
            write("]}}".into())?;
        }
        file.flush().map_err(failed)?;
        Ok(count)
    }
}

/// A stdio exchange has no HTTP side, so it gets a `stdio:` address and status 0.
fn har_entry(exchange: &Exchange, frames: &[FrameLine]) -> Value {
    let (asked, answered): (Vec<_>, Vec<_>) =
        frames.iter().partition(|frame| (frame.direction == Direction::ToClient) == exchange.from_server);
    let side = |frames: &[&FrameLine]| {
        let head = frames.iter().rev().find_map(|frame| frame.http.clone());
        let headers: Vec<_> = head
            .iter()
            .flat_map(|head| &head.headers)
            .map(|(name, value)| json!({ "name": name, "value": value }))
            .collect();
        (
            head,
            headers,
            frames.iter().map(|frame| frame.raw.as_str()).filter(|raw| !raw.is_empty()).collect::<Vec<_>>().join("\n"),
        )
    };
    let ((request, request_headers, request_body), (response, response_headers, response_body)) =
        (side(&asked), side(&answered));
    let milliseconds = exchange.duration.unwrap_or(0) as f64 / 1000.0;
    let stdio_address =
        format!("stdio:///{}/{}", exchange.label.server, exchange.method.as_deref().unwrap_or_default());
    json!({
        "startedDateTime": timestamp(exchange.time),
        "time": milliseconds,
        "request": {
            "method": request.as_ref().map_or("POST", |head| &head.method),
            "url": request.as_ref().map_or(&stdio_address, |head| &head.url),
            "httpVersion": "",
            "cookies": [],
            "queryString": [],
            "headers": request_headers,
            "headersSize": -1,
            "bodySize": request_body.len(),
            "postData": { "mimeType": "application/json", "text": request_body },
        },
        "response": {
            "status": response.and_then(|head| head.status).unwrap_or(0),
            "statusText": exchange.status,
            "httpVersion": "",
            "cookies": [],
            "redirectURL": "",
            "headers": response_headers,
            "headersSize": -1,
            "bodySize": response_body.len(),
            "content": { "size": response_body.len(), "mimeType": "application/json", "text": response_body },
        },
        "cache": {},
        "timings": { "send": 0, "wait": milliseconds, "receive": 0 },
    })
}

fn timestamp(micros: i64) -> String {
    format!("{:.6}", jiff::Timestamp::from_microsecond(micros).unwrap_or_default())
}
