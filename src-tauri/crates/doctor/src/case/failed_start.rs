//! What a local server said as it failed, and what that shows.

use mcplumb_clients::launch::Quirk;
use mcplumb_findings::{Code, Problem, Text, text};
use mcplumb_mcp::{Content, Direction, Exit};
use mcplumb_system::code_page;
use serde_json::Value;

use crate::case::{Case, Seen};
use crate::output::{self, Cause};

impl Case<'_> {
    /// Its stderr, and what it printed on stdout in place of messages.
    pub(crate) fn output(&self) -> String {
        let evidence =
            self.failure().and_then(|failure| failure.evidence.clone()).unwrap_or_default();
        // The error that it answered with says more than its logging.
        if self.has_failed_with(Code::RpcError) {
            let error: Value = serde_json::from_str(&evidence).unwrap_or_default();
            return error["message"].as_str().map_or(evidence, str::to_owned);
        }
        let output = printed(self.frames);
        if output.is_empty() { evidence } else { output }
    }

    /// None where the words show nothing, and where a trial has shown that they are beside the
    /// point.
    pub(crate) fn cause_of_failure(&self) -> Option<Cause> {
        let setup = self.local_setup()?;
        let code = self.failure()?.code;
        let trials = setup.trials;
        if !matches!(code, Code::Exited | Code::NoAnswer | Code::RpcError)
            || trials.answers_length_framing
            || trials.works_with.is_some()
        {
            return None;
        }
        let output = self.output();
        let cause = if code == Code::NoAnswer {
            output::cause_of_silence(&output, setup)?
        } else {
            let cause = output::cause_in(&output, Some(setup));
            cause.or_else(|| output::cause_of_exit(&output, setup, self.exit()?))?
        };
        // A trial of the address behind a bridge tells more than the bridge's words.
        let far_end_fails = trials.remote.bridged.as_ref().is_some_and(|it| it.failure.is_some());
        let is_the_bridges_own = cause.precedes_the_server()
            || matches!(cause.code, Code::WrongArguments | Code::DownloadFailed | Code::PortInUse);
        if far_end_fails && !is_the_bridges_own { None } else { Some(cause) }
    }

    /// The failure's message. Our own time limit is not the client's, so a timeout names both.
    pub(crate) fn with_clients_wait(&self, failure: &Problem) -> Text {
        let (Some(client), Some(setup)) = (self.client, self.setup) else {
            return failure.message.clone();
        };
        if failure.code != Code::NoAnswer
            || self.has_started()
            || setup.launch.quirks.contains(&Quirk::WaitIsUnknown)
        {
            return failure.message.clone();
        }
        let (label, limit) = (client.label, setup.launch.startup_limit.as_secs_f64());
        failure.message.followed_by(&text!("{label} waits {limit} s.", "{label} 只等 {limit} 秒。"))
    }

    /// The failure came before the server read its settings, and this value has no part in it.
    pub(crate) fn fails_regardless_of(&self, value: &str) -> bool {
        let Some(cause) = self.cause_of_failure() else { return false };
        cause.precedes_the_server() && !self.output().contains(value)
    }

    /// How a server ended that never answered.
    fn exit(&self) -> Option<Exit> {
        if self.has_started() || !self.has_failed_with(Code::Exited) {
            return None;
        }
        self.frames.iter().rev().find_map(|seen| match seen.frame.content {
            Content::Exit(exit) => Some(exit),
            _ => None,
        })
    }
}

/// All in these frames that a server wrote for a person to read.
fn printed(frames: &[Seen]) -> String {
    let mut lines = Vec::new();
    for Seen { frame, .. } in
        frames.iter().filter(|seen| seen.frame.direction == Direction::ToClient)
    {
        let line = code_page::readable(&frame.bytes);
        match frame.content {
            Content::Stderr => lines.push(line),
            Content::Message | Content::Stray if !line.contains("\"jsonrpc\"") => lines.push(line),
            _ => {}
        }
    }
    lines.join("\n")
}
