//! Taking a recorded exchange elsewhere: into the clipboard or a comparison. It is taken whole or
//! not at all.

use mcplumb_findings::{Code, Problem, Result, Text, mask, text};
use mcplumb_system::shell;
use mcplumb_traffic::StoredFrame;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{TrafficView, layout};
use crate::blocking;
use crate::playground::{Call, Operation};
use crate::target::Target;

const MAX_EXCHANGE_BYTES: i64 = 64 << 20;
/// curl writes these itself.
const IMPLIED_HEADERS: [&str; 4] = ["host", "content-length", "connection", "accept-encoding"];

#[derive(Clone, Copy, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum CopyAs {
    Json,
    Curl,
    Call,
}

#[derive(Serialize, TS)]
pub struct Copied {
    pub text: String,
    /// How the text differs from what was sent.
    pub notes: Vec<Text>,
}

#[derive(Serialize, TS)]
pub struct Comparison {
    /// Unified, and empty if the messages are the same.
    pub diff: String,
    /// What the diff does not show.
    pub notes: Vec<Text>,
}

impl TrafficView {
    /// Masked. A command is quoted for the system's shell.
    pub async fn copy(&self, id: i64, format: CopyAs) -> Result<Copied> {
        self.secrets.remember_for_traffic().await?;
        let mut frames = self.whole_exchange(id).await?;
        if !matches!(format, CopyAs::Json) {
            frames.truncate(1);
        }
        let mut notes = notes_on(&frames);
        let mut frames = self.masked(frames).await?;
        let text = match format {
            CopyAs::Json => blocking(move || as_json(&frames)).await,
            CopyAs::Curl => as_curl(frames.pop())?,
            CopyAs::Call => as_command(self.replays.recorded_call(id).await?)?,
        };
        if text.contains(mask::MASK) {
            notes.push(text!("Secrets in it are masked.", "其中的密钥已遮盖。"));
        }
        Ok(Copied { text, notes })
    }

    /// The caller has had the mask learn the secrets.
    pub(crate) async fn masked_messages(&self, id: i64) -> Result<String> {
        let frames = self.masked(self.whole_exchange(id).await?).await?;
        Ok(blocking(move || as_json(&frames)).await)
    }

    async fn masked(&self, frames: Vec<StoredFrame>) -> Result<Vec<StoredFrame>> {
        let before = frames.first().map_or(0, |first| first.id - 1);
        let mut masker = self.log.reader().await?.masker_after(before).await?;
        Ok(blocking(move || frames.into_iter().map(|frame| masker.mask(frame)).collect()).await)
    }

    pub async fn compare(&self, first: i64, second: i64) -> Result<Comparison> {
        self.secrets.remember_for_traffic().await?;
        let (first, second) =
            (self.whole_exchange(first).await?, self.whole_exchange(second).await?);
        let mut notes = notes_on(first.iter().chain(&second));
        let (first, second) =
            (self.with_lines_masked(first).await?, self.with_lines_masked(second).await?);
        let has_mask =
            |frame: &StoredFrame| String::from_utf8_lossy(&frame.raw).contains(mask::MASK);
        if first.iter().chain(&second).any(|frame| frame.kind.is_line() && has_mask(frame)) {
            notes.push(text!(
                "Secrets in lines of output are masked, and are not compared.",
                "输出行中的密钥已遮盖，不参与比较。"
            ));
        }
        let laid_out = |frames: &[StoredFrame]| layout::indented(&as_json(frames));
        let diff =
            blocking(move || mcplumb_clients::unified_diff(&laid_out(&first), &laid_out(&second)))
                .await;
        if diff.contains(" B)…") {
            notes.push(text!(
                "A long line is shown from its first difference, with a count of the bytes that \
                 are not shown.",
                "过长的行从第一处差异开始显示，并标出未显示的字节数。"
            ));
        }
        if diff.contains(&format!("{}(", mask::MASK)) {
            notes.push(text!(
                "Secrets are masked. Masks with different numbers stand for different values.",
                "密钥已遮盖。编号不同表示值不同。"
            ));
        }
        Ok(Comparison { diff, notes })
    }

    /// A diff masks messages itself, but does not see a secret that runs over several lines of
    /// output.
    async fn with_lines_masked(&self, frames: Vec<StoredFrame>) -> Result<Vec<StoredFrame>> {
        let Some(first) = frames.first().filter(|first| first.kind.is_line()) else {
            return Ok(frames);
        };
        let mut masker = self.log.reader().await?.masker_after(first.id - 1).await?;
        Ok(blocking(move || frames.into_iter().map(|frame| masker.mask(frame)).collect()).await)
    }

    async fn whole_exchange(&self, id: i64) -> Result<Vec<StoredFrame>> {
        if self.log.exchange(id).await?.size > MAX_EXCHANGE_BYTES {
            let limit = MAX_EXCHANGE_BYTES >> 20;
            let message = text!(
                "Exchange #{id} is larger than {limit} MiB, which is too large to copy or compare.",
                "交互 #{id} 超过 {limit} MiB，太大而无法复制或比较。"
            );
            let fix = text!("Filter by id:{id} and export it.", "请用 id:{id} 筛选后导出。");
            return Err(Problem::new(Code::TooLarge, message).fix(fix));
        }
        self.log.reader().await?.all_frames_of(id).await
    }
}

fn notes_on<'f>(frames: impl IntoIterator<Item = &'f StoredFrame>) -> Vec<Text> {
    let (mut has_other_bytes, mut incomplete) = (false, Vec::new());
    for frame in frames {
        has_other_bytes |= str::from_utf8(&frame.raw).is_err();
        if frame.unstored.is_some() {
            incomplete.push(frame.exchange_id);
        }
    }
    incomplete.dedup();
    let mut notes = Vec::new();
    for id in incomplete {
        notes.push(text!(
            "A frame of exchange #{id} was too large for the log and was never stored. Only a \
             note stands in its place.",
            "交互 #{id} 中有一帧因过大而未存入日志，这里仅以一条说明代替。"
        ));
    }
    if has_other_bytes {
        notes.push(text!(
            "Bytes that are not UTF-8 are written as \\xNN.",
            "非 UTF-8 的字节写作 \\xNN。"
        ));
    }
    notes
}

/// An array of the messages as they were written. What is not JSON goes in as a string.
fn as_json(frames: &[StoredFrame]) -> String {
    let mut messages = Vec::new();
    for frame in frames.iter().filter(|frame| !frame.raw.is_empty()) {
        let text = super::escaped(&frame.raw);
        let is_json = serde_json::from_str::<serde::de::IgnoredAny>(&text).is_ok();
        messages.push(if is_json { text } else { serde_json::Value::from(text).to_string() });
    }
    format!("[\n{}\n]", messages.join(",\n"))
}

/// The request has been masked.
fn as_curl(request: Option<StoredFrame>) -> Result<String> {
    let not_http = || {
        let message = text!(
            "This exchange does not start with an HTTP request.",
            "该交互的开头不是 HTTP 请求。"
        );
        Problem::new(Code::NotReusable, message)
    };
    let request = request.ok_or_else(not_http)?;
    if request.unstored.is_some() {
        let message = text!(
            "The request was too large for the log, and is not stored.",
            "该请求对日志来说太大，没有被保存。"
        );
        return Err(Problem::new(Code::NotReusable, message));
    }
    let body = super::escaped(&request.raw);
    let head = match request.head {
        Some(head) if head.status.is_none() => head,
        _ => return Err(not_http()),
    };
    // In Windows PowerShell, `curl` is another command.
    let curl = if cfg!(windows) { "curl.exe" } else { "curl" };
    let mut words = vec![curl.to_owned(), "-N".to_owned(), "-X".to_owned(), head.method, head.url];
    for (name, value) in head.headers {
        if !IMPLIED_HEADERS.contains(&name.as_str()) {
            words.extend(["-H".to_owned(), format!("{name}: {value}")]);
        }
    }
    if cfg!(windows) && is_json(&body) {
        words.extend(["--data-binary".to_owned(), "@-".to_owned()]);
        return Ok(shell::powershell_pipe(&body, &shell::join(words)));
    }
    if !body.is_empty() {
        words.extend(["--data-raw".to_owned(), body]);
    }
    Ok(shell::join(words))
}

/// Masked word by word, so that a mask never swallows a quote.
fn as_command(Call { target, operation }: Call) -> Result<String> {
    let mut piped = None;
    let mut with_arguments = |name, arguments: &str| {
        let mut value = mask::message(arguments);
        if cfg!(windows) {
            piped = Some(std::mem::replace(&mut value, "-".to_owned()));
        }
        vec![name, "--args".to_owned(), value]
    };
    let (verb, what) = match operation {
        Operation::Tool { name, arguments } => ("call", with_arguments(name, &arguments)),
        Operation::Prompt { name, arguments } => ("prompt", with_arguments(name, &arguments)),
        Operation::Resource { uri } => ("read", vec![mask::message(&uri)]),
        Operation::Raw { .. } => {
            let message =
                text!("This exchange does not start with a call.", "该交互的开头不是调用。");
            return Err(Problem::new(Code::NotReusable, message));
        }
    };
    let mut words = vec!["mcplumb".to_owned(), verb.to_owned()];
    match target {
        Target::Entry { id } => {
            words.push(id);
            words.extend(what);
        }
        Target::Direct { server } if server.is_remote() => {
            server.remember_secrets();
            words.extend(["--url".to_owned(), server.summary()]);
            for header in server.headers() {
                let value = mask::value(&header.name, &header.value);
                words.extend(["--header".to_owned(), format!("{}: {value}", header.name)]);
            }
            words.extend(what);
        }
        Target::Direct { server } => {
            server.remember_secrets();
            words.extend(what);
            for variable in server.env() {
                let value = mask::value(&variable.name, &variable.value);
                words.extend(["--env".to_owned(), format!("{}={value}", variable.name)]);
            }
            words.push("--".to_owned());
            let mut flag = String::new();
            for word in server.words() {
                let is_flag = word.starts_with('-');
                words.push(mask::value(if is_flag { "" } else { &flag }, &word));
                flag = if is_flag && !word.contains('=') { word } else { String::new() };
            }
        }
    }
    let command = shell::join(words);
    Ok(match piped {
        Some(json) => shell::powershell_pipe(&json, &command),
        None => command,
    })
}

fn is_json(text: &str) -> bool {
    serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok()
}
