use mcplumb_findings::{Result, Text, text};
use mcplumb_traffic::Exchange;
use mcplumb_workbench::{CallPair, ConnectionComparison};
use serde_json::json;

use crate::context::Context;
use crate::output::json_name;

pub async fn run(Context { workbench, out }: &Context, first: i64, second: i64) -> Result<()> {
    let ConnectionComparison { pairs, notes } =
        workbench.traffic.compare_connections(first, second).await?;
    let heading =
        [text!("call", "调用"), Text::same(&first.to_string()), Text::same(&second.to_string())];
    let (mut rows, mut values) = (vec![out.row(&heading)], Vec::new());
    for CallPair { first, second, requests_differ, answers_differ } in &pairs {
        let Some(Exchange { method, subject, .. }) = first.as_ref().or(second.as_ref()) else {
            continue;
        };
        let name = [method, subject].map(|part| part.clone().unwrap_or_default()).join(" ");
        let [one, other] = [first, second].map(|call| match call {
            Some(call) => Text::same(&format!("id:{} {}", call.id, json_name(&call.status))),
            None => Text::same("-"),
        });
        let verdict = match (requests_differ, answers_differ) {
            (true, true) => text!("requests and answers differ", "请求和应答都不同"),
            (true, false) => text!("requests differ", "请求不同"),
            (false, true) => text!("answers differ", "应答不同"),
            (false, false) => Text::same(""),
        };
        rows.push(out.row(&[Text::same(&name), one, other, verdict]));
        let [first, second] = [first, second]
            .map(|call| call.as_ref().map(|it| json!({ "id": it.id, "status": it.status })));
        values.push(json!({
            "method": method, "subject": subject, "first": first, "second": second,
            "requests_differ": requests_differ, "answers_differ": answers_differ,
        }));
    }
    rows[0].push(String::new());
    out.table(&rows);
    notes.iter().for_each(|note| out.say(note));
    out.value(json!({ "calls": values, "notes": out.texts_json(&notes) }));
    Ok(())
}
