use mcplumb_findings::text;
use mcplumb_workbench::ToolCost;
use serde_json::json;

use crate::context::{Context, Success};
use crate::output::Output;

pub async fn run(Context { workbench, out }: &Context) -> Success {
    let costs = workbench.seen_tools.costs().await?;
    if costs.is_empty() {
        out.say(&text!(
            "No tools have been seen yet. Run `mcplumb probe` first.",
            "还没有见过任何工具。请先运行 `mcplumb probe`。"
        ));
    } else {
        out.table(&rows(out, &costs));
    }
    out.value(json!({ "tools": costs }));
    Ok(true)
}

fn rows(out: &Output, costs: &[ToolCost]) -> Vec<Vec<String>> {
    let header = [
        text!("tool", "工具"),
        text!("tokens (estimate)", "token（估算）"),
        text!("calls", "调用次数"),
        text!("", ""),
    ];
    let mut rows = vec![out.row(&header)];
    for of_client in costs.chunk_by(|a, b| a.client == b.client) {
        rows.push(total_row(of_client[0].client.to_owned(), of_client));
        for of_server in of_client.chunk_by(|a, b| a.id == b.id) {
            let ToolCost { server, project, .. } = &of_server[0];
            let name = match project {
                Some(project) => format!("  {server} ({})", project.display()),
                None => format!("  {server}"),
            };
            rows.push(total_row(name, of_server));
            rows.extend(of_server.iter().map(|tool| tool_row(out, tool)));
        }
    }
    rows
}

fn total_row(name: String, tools: &[ToolCost]) -> Vec<String> {
    let tokens: usize = tools.iter().filter(|tool| tool.enabled).map(|tool| tool.tokens).sum();
    vec![name, tokens.to_string()]
}

fn tool_row(out: &Output, tool: &ToolCost) -> Vec<String> {
    let calls = match tool.calls {
        Some(calls) => calls.to_string(),
        None => "-".to_owned(),
    };
    let mut row = vec![format!("    {}", tool.tool), tool.tokens.to_string(), calls];
    if !tool.enabled {
        row.push(text!("off", "已关闭").get(out.language).to_owned());
    } else if tool.changed.is_some() {
        row.push(text!("changed", "有变化").get(out.language).to_owned());
    }
    row
}
