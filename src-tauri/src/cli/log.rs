use std::path::PathBuf;
use std::sync::atomic::Ordering;

use clap::{Args, Subcommand};
use mcplumb_workbench::findings::{mask, text};
use mcplumb_workbench::log::{ExportFormat, Filter, FrameLine, StoredFrame};
use mcplumb_workbench::mcp::Direction;
use serde_json::json;

use crate::output::{Output, READER_GONE, local_time};
use crate::{Context, Success};

const FOLLOW_FROM: u32 = 20;
const SHOWN_BYTES: usize = 2000;

#[derive(Subcommand)]
pub enum Command {
    /// Print recorded traffic, oldest first
    Log(Log),
    /// Record a client's own HTTP behaviour through a loopback reverse proxy
    Proxy {
        url: String,
        #[arg(long, default_value_t = 0, hide_default_value = true)]
        port: u16,
    },
}

#[derive(Args)]
#[command(group(clap::ArgGroup::new("job").args(["follow", "stats", "export", "import", "clear", "max_size"])))]
pub struct Log {
    /// Free text, and client: server: method: tool: status: since: slower: via: is:pinned. A leading ! or - negates
    #[arg(allow_hyphen_values = true, value_parser = filter)]
    filter: Option<String>,
    /// Apart from the first word, so that a flag after it is still read as one.
    #[arg(hide = true)]
    more: Vec<String>,
    /// Keep printing new frames
    #[arg(long, short)]
    follow: bool,
    /// Only the last N frames
    #[arg(long, value_name = "N")]
    limit: Option<u32>,
    /// Calls, errors and latency per tool
    #[arg(long)]
    stats: bool,
    /// Write the frames, masked, as JSON Lines; as HAR if the name ends in .har
    #[arg(long, value_name = "FILE")]
    export: Option<PathBuf>,
    /// Read an export back in
    #[arg(long, value_name = "FILE", conflicts_with = "filter")]
    import: Option<PathBuf>,
    /// Delete all but the pinned exchanges
    #[arg(long, conflicts_with = "filter")]
    clear: bool,
    /// Set the log's size limit
    #[arg(long, value_name = "MIB", conflicts_with = "filter")]
    max_size: Option<u32>,
}

pub async fn run(context @ Context { workbench, out }: &Context, command: Command) -> Success {
    match command {
        Command::Log(log) => self::log(context, log).await,
        Command::Proxy { url, port } => {
            let proxy = workbench.start_proxy(url, port).await?;
            out.say(&text!(
                "Give the client {} in place of {}. Ctrl-C stops.",
                "请让客户端使用 {} 代替 {}。按 Ctrl-C 停止。",
                proxy.url,
                proxy.upstream
            ));
            out.value(json!(proxy));
            std::future::pending().await
        }
    }
}

async fn log(Context { workbench, out }: &Context, request: Log) -> Success {
    let filter = Filter::parse(&[request.filter.as_slice(), &request.more].concat().join(" "))?;
    let log = workbench.log().await?;
    log.settle().await.ok();
    workbench.remember_secrets().await;
    if let Some(path) = request.export {
        let format = if path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("har")) {
            ExportFormat::Har
        } else {
            ExportFormat::Jsonl
        };
        let count = log.export(&filter, format, &path).await?;
        out.say(&text!("Wrote {count} records to {}.", "已向 {} 写入 {count} 条。", path.display()));
        out.value(json!({ "exported": count }));
    } else if let Some(path) = request.import {
        let count = log.import(&path).await?;
        out.say(&text!("Imported {count} frames.", "已导入 {count} 帧。"));
        out.value(json!({ "imported": count }));
    } else if request.clear || request.max_size.is_some() {
        if let Some(mebibytes) = request.max_size {
            log.set_size_limit(i64::from(mebibytes) << 20).await?
        } else {
            log.clear().await?
        }
        let usage = log.usage().await?;
        out.say(&text!(
            "The log takes {} of {} MiB.",
            "日志占用 {} MiB，上限 {} MiB。",
            usage.bytes >> 20,
            usage.limit >> 20
        ));
        out.value(json!(usage));
    } else if request.stats {
        let stats = log.tool_stats(&filter).await?;
        let milliseconds =
            |micros: Option<i64>| micros.map_or("-".into(), |micros| format!("{:.1} ms", micros as f64 / 1000.0));
        let header = text!("server,tool,calls,errors,p50,p95", "服务器,工具,调用,错误,p50,p95")
            .get(out.language)
            .split(',')
            .map(str::to_owned)
            .collect();
        let rows = stats.iter().map(|tool| {
            vec![
                tool.server.clone(),
                tool.tool.clone(),
                tool.calls.to_string(),
                tool.errors.to_string(),
                milliseconds(tool.p50),
                milliseconds(tool.p95),
            ]
        });
        out.table([header].into_iter().chain(rows).collect());
        out.value(json!({ "tools": stats }));
    } else {
        let last = request.limit.or(request.follow.then_some(FOLLOW_FROM));
        let mut cursor = if let Some(count) = last { log.cursor_before_last(&filter, count).await? } else { 0 };
        let mut changes = log.changes().await?;
        let mut left = request.limit.filter(|_| !request.follow).map_or(usize::MAX, |limit| limit as usize);
        while !READER_GONE.load(Ordering::Relaxed) && left > 0 {
            let frames = log.frames_after(&filter, &mut cursor).await?;
            match frames.len() {
                0 if request.follow => changes.next().await,
                0 => break,
                count => {
                    frames.into_iter().take(left).for_each(|frame| print_frame(out, frame));
                    left = left.saturating_sub(count);
                }
            }
        }
    }
    Ok(true)
}

fn filter(text: &str) -> Result<String, &'static str> {
    if text.starts_with("--") {
        Err("no such option; to search for this text, put it in double quotes")
    } else {
        Ok(text.into())
    }
}

/// JSON has the exact bytes. The lines for people are masked and cut short.
fn print_frame(out: &Output, frame: StoredFrame) {
    if out.json {
        return out.value(json!(FrameLine::from(frame)));
    }
    let text = String::from_utf8_lossy(&frame.raw[..frame.raw.len().min(4 * SHOWN_BYTES)]);
    let shown = mask::excerpt(&text, 0..text.floor_char_boundary(SHOWN_BYTES)).replace('\n', " ");
    let rest = if frame.raw.len() > SHOWN_BYTES { format!("… ({} B)", frame.raw.len()) } else { String::new() };
    let who = frame.label.client.iter().chain([&frame.label.server]).cloned().collect::<Vec<_>>().join("/");
    let http = frame
        .head
        .map(|head| head.status.map_or(format!("{} {} ", head.method, head.url), |status| format!("HTTP {status} ")))
        .unwrap_or_default();
    let arrow = if frame.direction == Direction::ToServer { '→' } else { '←' };
    out.line(format!(
        "{} {who} {arrow} {:<12} {http}{shown}{rest}",
        local_time(frame.time, "%T%.3f"),
        json!(frame.kind).as_str().unwrap_or_default()
    ));
}
