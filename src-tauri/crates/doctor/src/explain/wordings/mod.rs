//! What clients say. What servers say is in [`crate::output`].

mod connections;
mod models;
mod sessions;
mod starts;
mod tools;

use mcplumb_findings::{Code, Finding, Layer, Text, text};
use mcplumb_system::shell;
use regex::Regex;

/// Words that show on which side a message arose.
const OF_A_SERVER: [&str; 5] =
    ["mcp", "sse error", "posting to endpoint", "tool call", "calling tool"];
const OF_A_MODEL: [&str; 6] = [
    "api error",
    "/v1/messages",
    "/responses",
    "/chat/completions",
    "/login",
    "invalid_request_error",
];

pub struct Wording {
    /// A regular expression for the message in lower case, on one line.
    pattern: &'static str,
    pub layer: Layer,
    pub certainty: Certainty,
    pub check: Check,
    /// For words such as "401", which mean one thing from a model and another from a server.
    side: Option<Side>,
    pub meaning: Text,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Certainty {
    Cause,
    /// It narrows the cause down to a few.
    Unsure,
    /// Nearly any fault ends in these words.
    Symptom,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Model,
    Server,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Check {
    Server,
    Files,
    Gateways,
    Record,
    Tools,
}

/// The first that fits. Where the message does not show its side, the first for each.
pub fn found_in(message: &str, side: Option<Side>) -> Vec<Wording> {
    // Terminals wrap a long message.
    let message = message.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ");
    let has = |words: &[&str]| words.iter().any(|word| message.contains(word));
    let side = match side {
        None if has(&OF_A_MODEL) => Some(Side::Model),
        None if has(&OF_A_SERVER) => Some(Side::Server),
        _ => side,
    };
    let all = [tools::all(), models::all(), starts::all(), connections::all(), sessions::all()];
    let mut found: Vec<Wording> = Vec::new();
    for wording in all.into_iter().flatten() {
        let is_of_other_side = side.is_some() && wording.side.is_some() && wording.side != side;
        let adds_nothing =
            found.first().is_some_and(|first| wording.side.is_none() || wording.side == first.side);
        if is_of_other_side || adds_nothing {
            continue;
        }
        if Regex::new(wording.pattern).expect("a fixed pattern").is_match(&message) {
            let is_settled = side.is_some() || wording.side.is_none() || !found.is_empty();
            found.push(wording);
            if is_settled {
                break;
            }
        }
    }
    found
}

impl Wording {
    pub fn could_come_from(&self, finding: &Finding) -> bool {
        match self.certainty {
            _ if self.check == Check::Files => {
                matches!(
                    finding.problem.code,
                    Code::SwitchedOff
                        | Code::Shadowed
                        | Code::NotApproved
                        | Code::SetUpElsewhere
                        | Code::NeverRead
                ) || (finding.is_error() && finding.layer <= Layer::Entry)
            }
            Certainty::Symptom => {
                ends_or_stalls(finding) || (finding.is_error() && finding.layer == self.layer)
            }
            Certainty::Cause | Certainty::Unsure => finding.layer == self.layer,
        }
    }
}

/// Whether it can close a connection, or leave a request without an answer.
fn ends_or_stalls(finding: &Finding) -> bool {
    match finding.problem.code {
        Code::CallTimeout | Code::Exited | Code::ExitedInCall | Code::NoAnswer => true,
        Code::OutlivesInput | Code::ReportsError | Code::SharedSecret => false,
        _ if finding.is_error() => finding.layer <= Layer::Handshake,
        _ => matches!(finding.layer, Layer::Entry | Layer::Launch),
    }
}

impl Check {
    pub fn in_the_window(self) -> Text {
        match self {
            Self::Server => text!("Check the server.", "请检查该服务器。"),
            Self::Files => text!("Look at the files in the check-up.", "请在检查中查看配置文件。"),
            Self::Gateways => text!("Test the gateways in the check-up.", "请在检查中测试网关。"),
            Self::Record => text!(
                "Switch on Record, repeat the call, and examine the server.",
                "请开启记录，重现该调用，然后诊断服务器。"
            ),
            Self::Tools => text!("See what each tool costs.", "请查看每个工具的开销。"),
        }
    }

    pub fn command(self, address: Option<&str>) -> String {
        let words = match (self, address) {
            (Self::Server, Some(address)) => vec!["mcplumb", "doctor", address],
            (Self::Server | Self::Files, _) => vec!["mcplumb", "doctor"],
            (Self::Gateways, _) => vec!["mcplumb", "doctor", "--models"],
            (Self::Record, _) => vec!["mcplumb", "record", "on", address.unwrap_or("CLIENT/NAME")],
            (Self::Tools, _) => vec!["mcplumb", "tools"],
        };
        shell::join(words)
    }
}
