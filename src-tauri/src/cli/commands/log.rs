use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use mcplumb_findings::{Result, Text, text};
use mcplumb_mcp::{Direction, HttpHead};
use mcplumb_traffic::{ExportFormat, Filter, STANDARD_OUTPUT};
use mcplumb_workbench::{ExportSummary, FrameStreamOptions, ImportSummary, StreamedFrame};
use serde_json::json;

use crate::context::{Context, Success};
use crate::output::{Output, json_name, local_time, merged};
use crate::terminal::reader_is_gone;

/// The flags that print no frames.
const OTHER_JOBS: [&str; 7] =
    ["compare", "models", "stats", "export", "import", "clear", "max_size"];

#[derive(Subcommand)]
pub enum Command {
    /// Print recorded traffic, oldest first
    ///
    /// 按时间先后输出已记录的流量
    Log(LogArguments),
    /// Record a client's own HTTP behaviour through a loopback reverse proxy
    ///
    /// 通过本机反向代理记录客户端自己的 HTTP 行为
    Proxy {
        url: String,
        #[arg(long, default_value_t = 0, hide_default_value = true)]
        port: u16,
    },
}

#[derive(Args)]
#[command(group(clap::ArgGroup::new("job").arg("follow").args(OTHER_JOBS)))]
pub struct LogArguments {
    /// Free text, and client: server: server-id: method: tool: status: since: slower: via:
    /// is:pinned. A leading ! or - negates
    ///
    /// 任意文本，以及 client: server: server-id: method: tool: status: since: slower: via: is:pinned；以 ! 或 - 开头表示排除
    #[arg(allow_hyphen_values = true, value_parser = filter)]
    filter: Option<String>,
    /// Apart from the first word, so that a flag after it is still read as one.
    #[arg(hide = true)]
    more: Vec<String>,
    /// Keep printing new frames
    ///
    /// 持续输出新的帧
    #[arg(long, short)]
    follow: bool,
    /// Only the last N frames
    ///
    /// 只输出最后 N 帧
    #[arg(long, value_name = "N", conflicts_with_all = OTHER_JOBS)]
    limit: Option<u32>,
    /// Calls, errors and latency per tool
    ///
    /// 每个工具的调用次数、错误和延迟
    #[arg(long)]
    stats: bool,
    /// Two connections, call by call. `log --json` has their numbers
    ///
    /// 逐个调用地比较两个连接；它们的编号见 `log --json`
    #[arg(long, value_name = "CONNECTION", num_args = 2, conflicts_with = "filter")]
    compare: Vec<i64>,
    /// The latest 200 traced requests to a model: their tools, tokens, times and errors
    ///
    /// 最近 200 个被追踪的模型请求：工具、token、用时和错误
    #[arg(long)]
    models: bool,
    /// Write the frames, masked, as JSON Lines; as HAR if the name ends in .har; to stdout if it is
    /// -
    ///
    /// 把帧遮盖密钥后写为 JSON Lines；文件名以 .har 结尾则写为 HAR；用 - 则写到标准输出
    #[arg(long, value_name = "FILE")]
    export: Option<PathBuf>,
    /// Read an export back in
    ///
    /// 导入之前导出的文件
    #[arg(long, value_name = "FILE", conflicts_with = "filter")]
    import: Option<PathBuf>,
    /// Delete all but the pinned exchanges
    ///
    /// 删除未固定的所有交互
    #[arg(long, conflicts_with = "filter")]
    clear: bool,
    /// Set the log's size limit
    ///
    /// 设置日志的大小上限
    #[arg(long, value_name = "MIB", conflicts_with = "filter")]
    max_size: Option<u32>,
}

pub async fn run(context @ Context { workbench, out }: &Context, command: Command) -> Success {
    match command {
        Command::Log(log) => self::log(context, log).await,
        Command::Proxy { url, port } => {
            let proxy = workbench.proxies.start(url, port).await?;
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

async fn log(context: &Context, request: LogArguments) -> Success {
    let typed = [request.filter.as_slice(), &request.more].concat().join(" ");
    Filter::parse(&typed)?;
    let traffic = &context.workbench.traffic;
    if let Some(problem) = traffic.settle().await? {
        let message = text!(
            "The log is read as it is, so what a tap could not store may not show as a gap yet.",
            "日志按现状读取，因此 tap 未能保存的内容可能尚未显示为缺口。"
        );
        context.out.aside(&problem.message.followed_by(&message));
    }
    if let Some(path) = request.export {
        export(context, typed, path).await?;
    } else if let Some(path) = request.import {
        import(context, path).await?;
    } else if let Some(mebibytes) = request.max_size {
        traffic.set_limit(i64::from(mebibytes) << 20).await?;
        print_usage(context).await?;
    } else if let [first, second] = request.compare[..] {
        super::comparison::run(context, first, second).await?;
    } else if request.clear {
        traffic.clear().await?;
        print_usage(context).await?;
    } else if request.models {
        super::model_requests::print(context, &typed).await?;
    } else if request.stats {
        print_stats(context, &typed).await?;
    } else {
        print_frames(context, &typed, &request).await?;
    }
    Ok(true)
}

async fn export(Context { workbench, out }: &Context, filter: String, path: PathBuf) -> Result<()> {
    let is_har = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("har"));
    let format = if is_har { ExportFormat::Har } else { ExportFormat::Jsonl };
    let is_to_stdout = path == Path::new(STANDARD_OUTPUT) || path == Path::new("/dev/stdout");
    let path = if is_to_stdout { PathBuf::from(STANDARD_OUTPUT) } else { path };
    let ExportSummary { summary, omissions, report } =
        workbench.traffic.export(filter, format, path).await?;
    if is_to_stdout {
        for line in &omissions {
            out.aside(line);
        }
        return Ok(());
    }
    out.say(&summary);
    for line in &omissions {
        out.say(line);
    }
    let count = if is_har { report.exchanges } else { report.frames };
    out.value(merged(json!({ "exported": count }), json!(report)));
    Ok(())
}

async fn import(Context { workbench, out }: &Context, path: PathBuf) -> Result<()> {
    let ImportSummary { summary, omissions, report } = workbench.traffic.import(path).await?;
    out.say(&summary);
    for line in &omissions {
        out.say(line);
    }
    out.value(merged(json!({ "imported": report.frames }), json!(report)));
    Ok(())
}

async fn print_usage(Context { workbench, out }: &Context) -> Result<()> {
    let usage = workbench.traffic.storage().await?.usage;
    let (used, limit) = (usage.bytes >> 20, usage.limit >> 20);
    out.say(&text!(
        "The log takes {used} of {limit} MiB.",
        "日志占用 {used} MiB，上限 {limit} MiB。"
    ));
    out.value(json!(usage));
    Ok(())
}

async fn print_stats(Context { workbench, out }: &Context, filter: &str) -> Result<()> {
    let stats = workbench.traffic.tool_stats(filter.to_owned()).await?;
    let mut rows = vec![out.row(&[
        text!("server", "服务器"),
        text!("tool", "工具"),
        text!("calls", "调用"),
        text!("errors", "错误"),
        Text::same("p50"),
        Text::same("p95"),
    ])];
    for tool in &stats {
        rows.push(vec![
            server_name(tool.client.as_deref(), &tool.server, tool.place.as_deref()),
            tool.tool.clone(),
            tool.calls.to_string(),
            tool.errors.to_string(),
            milliseconds(tool.p50),
            milliseconds(tool.p95),
        ]);
    }
    out.table(&rows);
    out.value(json!({ "tools": stats }));
    Ok(())
}

async fn print_frames(
    Context { workbench, out }: &Context,
    filter: &str,
    request: &LogArguments,
) -> Result<()> {
    let options =
        FrameStreamOptions { last: request.limit, follow: request.follow, exact: out.json };
    let mut frames = workbench.traffic.frames(filter, options).await?;
    while !reader_is_gone()
        && let Some(frame) = frames.next().await?
    {
        print_frame(out, frame);
    }
    Ok(())
}

fn filter(text: &str) -> std::result::Result<String, &'static str> {
    if text.starts_with("--") {
        Err("no such option; to search for this text, put it in double quotes")
    } else {
        Ok(text.into())
    }
}

fn print_frame(out: &Output, StreamedFrame { line: frame, time, cut_from, place }: StreamedFrame) {
    if out.json {
        return out.value(json!(frame));
    }
    let time = local_time(time, "%T%.3f");
    let shown = &frame.raw;
    let rest = match cut_from {
        Some(size) => format!("… ({size} B)"),
        None => String::new(),
    };
    let who = server_name(frame.client.as_deref(), &frame.server, place.as_deref());
    let http = match &frame.http {
        Some(HttpHead { status: Some(status), .. }) => format!("HTTP {status} "),
        Some(HttpHead { method, url, .. }) => format!("{method} {url} "),
        None => String::new(),
    };
    let arrow = if frame.direction == Direction::ToServer { '→' } else { '←' };
    let kind = json_name(&frame.kind);
    let sayer = if frame.by_mcplumb { "[mcplumb] " } else { "" };
    out.line(format!(
        "{time} {who} {arrow} {kind:<12} {sayer}{http}{}{rest}",
        shown.replace('\n', " ")
    ));
}

/// `claude-code/db (shop)`.
fn server_name(client: Option<&str>, server: &str, place: Option<&str>) -> String {
    let mut name = server.to_owned();
    if let Some(client) = client {
        name = format!("{client}/{name}");
    }
    if let Some(place) = place {
        name = format!("{name} ({place})");
    }
    name
}

fn milliseconds(micros: Option<i64>) -> String {
    match micros {
        Some(micros) => format!("{:.1} ms", micros as f64 / 1000.0),
        None => "-".to_owned(),
    }
}
