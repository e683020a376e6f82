//! One check of a server, as it is stored.

use std::path::PathBuf;

use mcplumb_clients::Transport;
use mcplumb_doctor::{Passed, Seen};
use mcplumb_findings::{Code, mask};
use mcplumb_mcp::{Content, Direction, Wire, now_micros};
use mcplumb_system::code_page;
use serde::{Deserialize, Serialize};

use super::{Checked, Issue};
use crate::probe::ProbeRun;
use crate::target::ResolvedServer;

const TRANSCRIPT_FRAMES: usize = 60;
const TRANSCRIPT_FRAME_BYTES: usize = 2000;

#[derive(Clone, Serialize, Deserialize)]
pub struct Check {
    pub summary: Checked,
    pub issues: Vec<Issue>,
    pub passed: Vec<Passed>,
    /// The doctor has made its trials too.
    pub is_thorough: bool,
    /// How the start ended, before any rule explained it.
    pub failure: Option<Code>,
    /// The file that the command stood for.
    pub program: Option<PathBuf>,
    /// The names of the login shell's variables that the client does not pass on.
    pub withheld_variables: Vec<String>,
    /// For a bug report. Empty if nothing was found.
    pub transcript: Vec<String>,
}

impl Check {
    pub fn new(
        started: &ResolvedServer,
        run: &ProbeRun,
        passed: Vec<Passed>,
        issues: Vec<Issue>,
    ) -> Self {
        let has_listed_tools = run.was_started() && run.works();
        let summary = Checked {
            time: now_micros(),
            protocol: run.greeting.as_ref().map(|greeting| greeting.revision.clone()),
            transport: run.wire.map(transport_of),
            identity: run.name_and_version(),
            startup_ms: run.probed.startup.map(|startup| startup.as_millis() as u64),
            tools: if has_listed_tools { Some(run.tool_summaries()) } else { None },
            tokens: None,
        };
        Self {
            summary,
            transcript: if issues.is_empty() { Vec::new() } else { transcript(&run.frames) },
            issues,
            passed,
            program: started.program().resolve(),
            failure: run.probed.failure.as_ref().map(|failure| failure.code),
            withheld_variables: Vec::new(),
            is_thorough: false,
        }
    }

    /// A probe repeats none of the doctor's trials, so it cannot take back what they found.
    pub fn says_more_than(&self, probe: &Self) -> bool {
        let is_known = |code| self.issues.iter().any(|issue| issue.finding.problem.code == code);
        let has_new_error = probe.failure.is_none()
            && probe
                .issues
                .iter()
                .any(|Issue { finding, .. }| finding.is_error() && !is_known(finding.problem.code));
        self.is_thorough
            && !self.issues.is_empty()
            && self.failure == probe.failure
            && !has_new_error
    }
}

fn transport_of(wire: Wire) -> Transport {
    match wire {
        Wire::Stdio => Transport::Stdio,
        Wire::Http => Transport::Http,
        Wire::Sse => Transport::Sse,
    }
}

/// The last frames, masked, a line each.
pub fn transcript(frames: &[Seen]) -> Vec<String> {
    let mut lines = Vec::new();
    for Seen { frame, .. } in &frames[frames.len().saturating_sub(TRANSCRIPT_FRAMES)..] {
        let label = match (&frame.content, frame.direction) {
            (Content::Start, _) => "start",
            (Content::Stderr, _) => "stderr",
            (Content::Exit(_), _) => "exit",
            (Content::Failure, _) => "failure",
            (Content::Note(_), _) => "note",
            (_, Direction::ToServer) => "client →",
            (_, Direction::ToClient) => "server →",
        };
        let mut line = label.to_owned();
        if let Some(status) = frame.head.as_ref().and_then(|head| head.status) {
            line += &format!(" HTTP {status}");
        }
        let text = code_page::readable(&frame.bytes);
        let end = text.floor_char_boundary(TRANSCRIPT_FRAME_BYTES);
        let more = if end < text.len() { "…" } else { "" };
        lines.push(format!("{line} {}{more}", mask::excerpt(&text, 0..end).trim_end()));
    }
    lines
}
