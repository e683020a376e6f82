//! The rules on one recorded exchange.

use mcplumb_clients::Client;
use mcplumb_findings::Finding;
use mcplumb_mcp::Envelope;
use serde_json::Value;

use crate::{Case, Seen, diagnose};

pub struct RecordedExchange<'a> {
    pub client: Option<&'static Client>,
    pub server: &'a str,
    pub frames: &'a [Seen],
}

impl RecordedExchange<'_> {
    /// For any exchange but a tool's call.
    pub fn findings(&self) -> Vec<Finding> {
        let tools = tools_listed_in(self.frames);
        let case = Case::of_traffic(self.client, self.server, &tools, self.frames);
        diagnose(&case).into_iter().map(|diagnosis| diagnosis.finding).collect()
    }

    /// `listing` is the exchange in which its connection listed the tools.
    pub fn findings_as_call(&self, tool: Option<&str>, listing: &[Seen]) -> Vec<Finding> {
        let mut tools = tools_listed_in(listing);
        tools.retain(|listed| listed["name"].as_str() == tool);
        let mut diagnoses =
            diagnose(&Case::of_traffic(self.client, self.server, &tools, self.frames));
        // What is wrong with a tool is flagged where it was listed, not at each call.
        diagnoses.retain(|diagnosis| diagnosis.exchange.is_some());
        diagnoses.into_iter().map(|diagnosis| diagnosis.finding).collect()
    }
}

fn tools_listed_in(frames: &[Seen]) -> Vec<Value> {
    let mut tools = Vec::new();
    for seen in frames {
        if let Some(listed) = Envelope::parse(&seen.frame.bytes).get::<Vec<Value>>("tools") {
            tools.extend(listed);
        }
    }
    tools
}
