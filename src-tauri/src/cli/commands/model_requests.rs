//! `log --models`.

use mcplumb_findings::{Result, Text, text};
use mcplumb_traffic::Exchange;
use mcplumb_workbench::TracedRequest;
use serde_json::{Value, json};

use crate::context::Context;
use crate::output::{Output, json_name, local_time};

pub async fn print(Context { workbench, out }: &Context, filter: &str) -> Result<()> {
    let requests = workbench.traffic.model_requests(filter).await?;
    if requests.is_empty() {
        out.say(&text!(
            "No request to a model matches. `mcplumb trace -- claude` records some.",
            "没有符合条件的模型请求。可用 `mcplumb trace -- claude` 记录。"
        ));
    }
    for (exchange, traced) in &requests {
        print_request(out, exchange, traced);
    }
    let all: Value =
        requests.iter().map(|(exchange, it)| request_json(out, exchange, it)).collect();
    out.value(json!({ "requests": all }));
    Ok(())
}

fn print_request(out: &Output, exchange: &Exchange, traced: &TracedRequest) {
    let said = &traced.said;
    let (time, status) = (local_time(exchange.time, "%T%.3f"), json_name(&exchange.status));
    let client = exchange.label.client.as_deref().unwrap_or_default();
    out.line(format!("#{} {time} {client} {} {status}", exchange.id, said.model));
    let picked = said.picked.iter().map(|call| call.name.clone()).collect::<Vec<_>>();
    let number = |count: Option<u64>| count.map_or("?".to_owned(), |count| count.to_string());
    let (input, output) = (number(said.usage.input), number(said.usage.output));
    let delay = traced.first_token.map(|micros| format!("{} ms", micros / 1000));
    let facts = [
        (text!("offered", "提供"), said.offered.join(", ")),
        (text!("only named", "仅列名称"), said.only_named.join(", ")),
        (text!("picked", "选用"), picked.join(", ")),
        (text!("tokens in, out", "输入、输出 token"), format!("{input}, {output}")),
        (text!("first token", "首个 token"), delay.unwrap_or_default()),
    ];
    for (name, value) in facts.iter().filter(|(_, value)| !value.is_empty()) {
        out.line(format!("  {}: {value}", Text::get(name, out.language)));
    }
    if let Some(problem) = &said.problem {
        out.line(format!("  {}", out.describe(problem)));
    }
}

fn request_json(out: &Output, exchange: &Exchange, traced: &TracedRequest) -> Value {
    let said = &traced.said;
    json!({
        "exchange": exchange.id,
        "client": exchange.label.client,
        "api": said.api,
        "model": said.model,
        "status": exchange.status,
        "http_status": traced.http_status,
        "offered": said.offered,
        "only_named": said.only_named,
        "picked": said.picked,
        "tokens": said.usage,
        "first_token_ms": traced.first_token.map(|micros| micros / 1000),
        "stop_reason": said.stop_reason,
        "problem": said.problem.as_ref().map(|problem| out.problem_json(problem)),
    })
}
