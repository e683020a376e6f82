//! What the workbench and a page's host say to each other. JSON from the server or the page is text.

use mcplumb_findings::{Finding, Language, Problem, Result};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::playground::CallOutcome;
use crate::settings::Theme;

/// In UTF-16 units. The host refuses a longer message of its page.
pub const MAX_PAGE_MESSAGE: usize = 16 << 20;

#[derive(Serialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum ToHost {
    /// Comes first. None follows the system.
    Appearance {
        language: Option<Language>,
        theme: Option<Theme>,
    },
    Showing {
        showing: ShowingView,
    },
    /// Of the call that this showing is for.
    Ending {
        showing: u64,
        ending: CallEnding,
    },
    Status {
        status: PageStatus,
    },
    Progress {
        request: u64,
        params: String,
    },
    Answer {
        request: u64,
        answer: PageAnswer,
    },
    /// The host answers with `Alive`, unless its page has hung their process.
    Ping,
    /// The host tears the page down, and then hangs up.
    Close,
}

#[derive(Deserialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum FromHost {
    /// For the log, as are the next four.
    PageSaid {
        showing: u64,
        message: String,
    },
    HostSaid {
        showing: u64,
        message: String,
    },
    PageThrew {
        showing: u64,
        error: String,
    },
    /// What the sandbox stops without a report of the browser's.
    PageBlocked {
        showing: u64,
        directive: String,
        address: String,
    },
    Unloaded {
        showing: u64,
    },
    Request {
        request: u64,
        method: String,
        params: String,
    },
    Cancel {
        request: u64,
    },
    Decide {
        question: u64,
        decision: Permission,
    },
    /// Answers for the addresses that this showing has named.
    SetNetwork {
        showing: u64,
        network: NetworkAccess,
    },
    Reload,
    Alive,
}

#[derive(Clone, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ShowingView {
    pub id: u64,
    pub server: String,
    pub uri: String,
    pub tool: String,
    pub arguments: String,
    /// Where the page is served. None if it cannot be read, and while the user is asked.
    pub url: Option<String>,
    pub problem: Option<Problem>,
    /// Those that it declares.
    pub addresses: Vec<String>,
    pub network: NetworkAccess,
    /// It asks for these, and gets none.
    pub permissions: Vec<String>,
    /// The label of the client that the session speaks as, if that declares no MCP Apps.
    pub client_without_pages: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum NetworkAccess {
    Undecided,
    Allowed,
    Off,
}

#[derive(Clone, Serialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum CallEnding {
    Result {
        result: String,
    },
    /// There is no result, for whatever reason.
    Cancelled {
        reason: String,
    },
}

#[derive(Clone, Default, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct PageStatus {
    /// The oldest first.
    pub questions: Vec<PageQuestion>,
    pub findings: Vec<Finding>,
    pub script_errors: Vec<String>,
    /// What it has not got, since the user keeps it off the network.
    pub kept_offline: Vec<String>,
    /// The server waits for an answer in the main window.
    pub is_server_asking: bool,
    pub has_server_ended: bool,
    /// Since the page was read.
    pub has_server_restarted: bool,
    /// What is showing is about to be replaced.
    pub is_reading: bool,
}

#[derive(Clone, PartialEq, Serialize, TS)]
pub struct PageQuestion {
    pub id: u64,
    pub wish: PageWish,
}

/// What a page may do only if the user agrees.
#[derive(Clone, PartialEq, Serialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum PageWish {
    Call { tool: String, arguments: String, destructive: bool },
    Link { url: String },
}

#[derive(Clone, Copy, PartialEq, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Permission {
    Once,
    /// For this tool, until the window is closed.
    Always,
    Denied,
}

#[derive(Serialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum PageAnswer {
    Result {
        result: String,
    },
    /// A JSON-RPC error.
    Error {
        error: String,
    },
}

impl CallEnding {
    pub fn of(outcome: &Result<CallOutcome>) -> Self {
        let reason = match outcome {
            Ok(CallOutcome { result: Some(result), .. }) => {
                return Self::Result { result: result.clone() };
            }
            Ok(CallOutcome { error: Some(error), .. }) => format!("The server answered {error}"),
            Ok(_) => "The result is too large to show.".to_owned(),
            Err(problem) => problem.to_string(),
        };
        Self::Cancelled { reason }
    }
}
