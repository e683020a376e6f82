//! Plays the user for the official conformance suite, through the same workbench calls as the
//! playground.

use std::sync::Arc;
use std::time::Duration;

use mcplumb_clients::Server;
use mcplumb_findings::Result;
use mcplumb_mcp::Identity;
use mcplumb_workbench::{ConnectOptions, Operation, Surroundings, Target, Workbench};
use serde_json::{Value, json};

#[tokio::main]
async fn main() -> Result<()> {
    let surroundings = Surroundings::current(Some(
        std::env::temp_dir().join(format!("driver-{}", std::process::id())),
    ))?;
    let variable = |name| surroundings.host.var(name).map(str::to_owned);
    let context: Value =
        serde_json::from_str(&variable("MCP_CONFORMANCE_CONTEXT").unwrap_or_default())
            .unwrap_or_default();
    let text = |value: &Value| value.as_str().map(str::to_owned);
    let identity = Identity {
        client_id: text(&context["client_id"])
            .or(Some("https://conformance-test.local/client-metadata.json".into())),
        client_secret: text(&context["client_secret"]),
        callback_port: None,
    };
    let options = ConnectOptions {
        revision: variable("MCP_CONFORMANCE_PROTOCOL_VERSION"),
        sign_in: Some(identity),
        ..ConnectOptions::default()
    };
    let target = Target::Direct {
        server: Box::new(Server::remote(&std::env::args().next_back().unwrap_or_default())),
    };

    let workbench = Workbench::new(surroundings);
    let session = workbench.playground.connect(target, options).await?;
    tokio::spawn(answer_questions(workbench.clone()));
    let offerings = workbench.playground.offerings(session).await?;
    let parsed = |items: &[String]| {
        items.iter().filter_map(|item| serde_json::from_str(item).ok()).collect::<Vec<Value>>()
    };
    let scripted = context["toolCalls"].as_array().cloned();
    let calls = scripted.unwrap_or_else(|| {
        parsed(&offerings.tools)
            .iter()
            .map(|tool| json!({ "name": tool["name"], "arguments": example(&tool["inputSchema"]) }))
            .collect()
    });
    let calls = calls.iter().filter_map(|call| {
        Some(Operation::Tool {
            name: text(&call["name"])?,
            arguments: call["arguments"].to_string(),
        })
    });
    let reads = parsed(&offerings.resources)
        .into_iter()
        .filter_map(|resource| Some(Operation::Resource { uri: text(&resource["uri"])? }));
    let gets = parsed(&offerings.prompts).into_iter().filter_map(|prompt| {
        Some(Operation::Prompt { name: text(&prompt["name"])?, arguments: "{}".into() })
    });
    for operation in calls.chain(reads).chain(gets) {
        if let Err(problem) = workbench.pages.call(session, operation).await {
            eprintln!("{problem} {:?}", problem.evidence);
        }
    }
    workbench.shut_down().await;
    Ok(())
}

/// Fills in what a form requires, and nothing else.
fn example(schema: &Value) -> Value {
    let required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let value = |field: &Value| match field["type"].as_str() {
        Some("number" | "integer") => json!(2),
        Some("boolean") => json!(true),
        Some("object") => example(field),
        _ => json!("example"),
    };
    Value::Object(
        required.map(|name| (name.to_owned(), value(&schema["properties"][name]))).collect(),
    )
}

async fn answer_questions(workbench: Arc<Workbench>) -> Result<()> {
    loop {
        for session in workbench.playground.sessions() {
            for question in session.questions {
                let params: Value = serde_json::from_str(&question.params).unwrap_or_default();
                let answer = match question.method.as_str() {
                    "elicitation/create" => {
                        let mut content: serde_json::Map<_, _> =
                            serde_json::from_str(&question.defaults).unwrap_or_default();
                        content.extend(
                            example(&params["requestedSchema"])
                                .as_object()
                                .cloned()
                                .unwrap_or_default(),
                        );
                        json!({ "action": "accept", "content": content })
                    }
                    "roots/list" => json!({ "roots": [] }),
                    _ => {
                        json!({
                            "role": "assistant",
                            "model": "user",
                            "content": { "type": "text", "text": "example" },
                        })
                    }
                };
                workbench.playground.answer(session.id, question.id, Some(answer.to_string()))?;
            }
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
}
