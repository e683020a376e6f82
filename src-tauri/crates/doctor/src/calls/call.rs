//! How one recorded call ended.

use std::time::Duration;

use mcplumb_findings::Code;
use mcplumb_mcp::{Content, Direction, Envelope, Exit};
use serde_json::{Value, json};

use super::answer::{
    complaints_in, error_words, is_empty_result, unmarked_error_words, words_of_bytes,
};
use super::arguments::{self, Misfit};
use super::cause::{Blame, Cause};
use super::refusal::Refusal;
use super::run_rules;
use super::session::{LoggedExchange, RecordedSession};
use super::timing::{self, Timeout, Wait};
use crate::{Case, Diagnosis, Seen, rules};

/// How the bridge's own answers begin.
const BRIDGE_PREFIX: &str = "mcplumb: ";

pub(super) struct Call<'a> {
    pub session: &'a RecordedSession,
    pub exchange: &'a LoggedExchange,
    pub tool: &'a str,
    /// Null if the request was not read whole.
    pub arguments: Value,
    pub time: i64,
    pub outcome: Outcome,
    /// What the rules find in it, such as a malformed result.
    pub remarks: Vec<Diagnosis>,
}

pub(super) enum Outcome {
    Worked,
    /// It says nothing about the server. It may still be waiting, or its client went away.
    Undecided,
    Failed(Box<Failure>),
}

pub(super) struct Failure {
    pub way: Way,
    /// What the server answered. It may be empty.
    pub words: String,
    /// What it wrote meanwhile.
    pub stderr: String,
    pub cause: Option<Cause>,
    pub blame: Blame,
    /// Whether the arguments were checked against the tool's schema.
    pub has_schema: bool,
    pub misfit: Option<Misfit>,
    /// A request of the server's that the client refused meanwhile.
    pub refusal: Option<Refusal>,
}

#[derive(Clone, Copy)]
pub(super) enum Way {
    /// A JSON-RPC error, or a result with `isError`.
    Error,
    UnmarkedError,
    HttpStatus(u16),
    ConnectionFailed,
    Timeout(Timeout),
    Cancelled(Duration),
    Exited(Exit),
}

/// The end of an exchange that did not work.
pub(super) struct Ending {
    pub way: Way,
    pub words: String,
    pub time: i64,
}

impl<'a> Call<'a> {
    pub fn all_in(case: &Case, session: &'a RecordedSession) -> Vec<Self> {
        let mut tools = session.tools();
        // A client may call from a list that it has kept.
        if tools.is_empty() {
            tools = case.tools.to_vec();
        }
        let case = Case { tools: &tools, ..*case };
        let switched_off = case.entry().map_or(Vec::new(), |entry| entry.disabled_tools());
        let mut result_rules = rules::all();
        result_rules.retain(|rule| matches!(rule.code, Code::ResultShape | Code::ResultTooLarge));

        let mut calls = Vec::new();
        for exchange in session.exchanges.iter().filter(|exchange| exchange.is("tools/call")) {
            let Some(request) = exchange.request() else { continue };
            let tool = exchange.subject.as_deref().unwrap_or("?");
            if switched_off.iter().any(|name| name == tool) || session.kept_tool_off(tool) {
                continue;
            }
            // It was cut off by a restart, or came while the server was down.
            if exchange
                .answer()
                .is_some_and(|it| it.frame.by_mcplumb && session.crash_behind(it).is_none())
            {
                continue;
            }
            let mut call = Self {
                session,
                exchange,
                tool,
                arguments: arguments_of(request),
                time: request.frame.time,
                outcome: Outcome::Undecided,
                remarks: run_rules(&case, &exchange.frames, &result_rules),
            };
            call.outcome = call.judge(&case);
            if call.has_worked() {
                call.remarks.extend(call.remark_on_arguments(&case));
            }
            calls.push(call);
        }
        calls
    }

    pub fn failure(&self) -> Option<&Failure> {
        match &self.outcome {
            Outcome::Failed(failure) => Some(failure),
            _ => None,
        }
    }

    pub fn has_worked(&self) -> bool {
        matches!(self.outcome, Outcome::Worked)
            && !self.remarks.iter().any(|remark| remark.finding.is_error())
    }

    /// To be cancelled is not to fail, and one result cannot be told from an error by its words.
    pub fn has_failed(&self) -> bool {
        match &self.outcome {
            Outcome::Worked => !self.has_worked(),
            Outcome::Undecided => false,
            Outcome::Failed(failure) => {
                !matches!(failure.way, Way::Cancelled(_) | Way::UnmarkedError)
            }
        }
    }

    fn judge(&self, case: &Case) -> Outcome {
        if self.was_sent_again() {
            return Outcome::Undecided;
        }
        let answer = self.exchange.answer();
        let ending = match timing::judge(case, self) {
            Wait::GivenUp(way, time) => Some(Ending { way, words: late_words(answer), time }),
            Wait::LimitWasRaised => return Outcome::Undecided,
            Wait::Patient => {
                bad_ending_of(self.session, self.exchange).or_else(|| self.swallowed_error())
            }
        };
        let is_content = |ending: &Ending| {
            matches!(ending.way, Way::UnmarkedError)
                && arguments::asks_for_any_text(self.tool, &self.arguments)
        };
        match (ending.filter(|ending| !is_content(ending)), answer) {
            (Some(ending), _) => Outcome::Failed(Box::new(self.failure_from(case, ending))),
            (None, Some(answer)) if is_final(answer) => Outcome::Worked,
            (None, _) => Outcome::Undecided,
        }
    }

    /// Some servers log what went wrong, and answer that they found nothing.
    fn swallowed_error(&self) -> Option<Ending> {
        let answer = self.exchange.answer()?;
        if !is_empty_result(&Envelope::parse(&answer.frame.bytes)) {
            return None;
        }
        let time = answer.frame.time;
        let cause =
            cause_of(Way::UnmarkedError, "", &self.session.stderr_within(self.time..=time))?;
        if cause.blame() == Blame::Arguments {
            return None;
        }
        Some(Ending { way: Way::UnmarkedError, words: String::new(), time })
    }

    /// The bridge repeats a call that was turned away because its session was lost.
    fn was_sent_again(&self) -> bool {
        let Some(request) = self.exchange.request() else { return false };
        if !self.exchange.frames.iter().any(|seen| seen.frame.content == Content::Failure) {
            return false;
        }
        let mut later = self.session.exchanges.iter().filter(|other| other.id > self.exchange.id);
        self.exchange.answer().is_none()
            && later.any(|other| {
                other.request().is_some_and(|again| again.frame.bytes == request.frame.bytes)
            })
    }

    fn failure_from(&self, case: &Case, Ending { way, words, time }: Ending) -> Failure {
        let stderr = self.session.stderr_within(self.time..=time);
        let mut cause = cause_of(way, &words, &stderr);
        if cause == Some(Cause::NotFound) && arguments::is_others_file(&self.arguments, &words) {
            cause = Some(Cause::OwnFileMissing);
        }
        if cause.is_none() && arguments::is_called_invalid(&self.arguments, &words) {
            cause = Some(Cause::BadArguments);
        }
        let definition = case.tool_definition(self.tool);
        let has_schema = definition.get("inputSchema").is_some() && !self.arguments.is_null();

        let mut misfit = None;
        let may_be_arguments = matches!(cause, None | Some(Cause::BadArguments | Cause::Bug));
        if has_schema && may_be_arguments && matches!(way, Way::Error | Way::UnmarkedError) {
            misfit = Misfit::of(definition, &self.arguments);
        }
        if misfit.is_some() {
            cause = Some(Cause::BadArguments);
        }
        let refusal = Refusal::behind_failure(self.session, self.time..=time, way, cause);
        if refusal.is_some() {
            cause = Some(Cause::NeedsCapability);
        }
        let blame = self.blame(way, cause, &words);
        Failure { way, words, stderr, cause, blame, has_schema, misfit, refusal }
    }

    fn blame(&self, way: Way, cause: Option<Cause>, words: &str) -> Blame {
        let is_about_what_it_named = match cause {
            Some(cause) if cause.may_be_a_sites() => {
                arguments::names_host_in(&self.arguments, words)
            }
            _ => cause.is_none_or(Cause::may_be_codes) && arguments::runs_code(&self.arguments),
        };
        if is_about_what_it_named && matches!(way, Way::Error | Way::UnmarkedError) {
            return Blame::Arguments;
        }
        cause.map_or(Blame::Unknown, Cause::blame)
    }

    /// A server may take an object for a string without complaint, and do the wrong thing with it.
    fn remark_on_arguments(&self, case: &Case) -> Vec<Diagnosis> {
        let definition = case.tool_definition(self.tool);
        if arguments::encoded_twice(&self.arguments).is_none()
            || !Misfit::of(definition, &self.arguments).is_some_and(|it| it.is_json_in_a_string)
        {
            return Vec::new();
        }
        let mut rules = rules::all();
        rules.retain(|rule| rule.code == Code::BadArguments);
        run_rules(case, &self.exchange.frames, &rules)
    }
}

impl Failure {
    pub fn is_clients_doing(&self) -> bool {
        self.refusal.is_some() || matches!(self.way, Way::Timeout(_) | Way::Cancelled(_))
    }

    /// A good call with other arguments then does not show that it is over.
    pub fn may_depend_on_arguments(&self) -> bool {
        self.blame == Blame::Arguments || self.cause.is_none_or(Cause::may_depend_on_arguments)
    }

    /// Its answer, and the lines of its stderr that report an error.
    pub fn all_words(&self) -> String {
        format!("{}\n{}", self.words, complaints_in(&self.stderr).join("\n"))
    }
}

fn arguments_of(request: &Seen) -> Value {
    if !request.is_whole() {
        return Value::Null;
    }
    Envelope::parse(&request.frame.bytes).get("arguments").unwrap_or_else(|| json!({}))
}

/// A task, or a request for more input, is only a step towards a result.
fn is_final(answer: &Seen) -> bool {
    let answer = Envelope::parse(&answer.frame.bytes);
    answer.raw("task").is_none()
        && answer.get::<String>("resultType").is_none_or(|kind| kind == "complete")
}

/// An error that came too late may still say what took so long. One that only confirms the
/// cancellation does not.
fn late_words(answer: Option<&Seen>) -> String {
    let words = answer.and_then(|answer| error_words(&Envelope::parse(&answer.frame.bytes)));
    words.filter(|words| !timing::confirms_cancellation(words)).unwrap_or_default()
}

/// For any request of the client's. None if it was answered well, or may yet be.
pub(super) fn bad_ending_of(
    session: &RecordedSession,
    exchange: &LoggedExchange,
) -> Option<Ending> {
    if let Some(ending) = http_ending_of(exchange) {
        return Some(ending);
    }
    let Some(answer) = exchange.answer().filter(|answer| !answer.frame.by_mcplumb) else {
        let seen = match exchange.answer() {
            Some(taps_own) => session.crash_behind(taps_own)?,
            None => session.own_exit()?,
        };
        let Content::Exit(exit) = seen.frame.content else { return None };
        return Some(Ending {
            way: Way::Exited(exit),
            words: String::new(),
            time: seen.frame.time,
        });
    };
    let message = Envelope::parse(&answer.frame.bytes);
    let (way, words) = if let Some(words) = error_words(&message) {
        match words.strip_prefix(BRIDGE_PREFIX) {
            Some(words) => (Way::ConnectionFailed, words.to_owned()),
            None => (Way::Error, words),
        }
    } else if !answer.is_whole() && exchange.is_answered_with_error {
        (Way::Error, words_of_bytes(&answer.frame.bytes))
    } else {
        (Way::UnmarkedError, unmarked_error_words(&message)?)
    };
    Some(Ending { way, words, time: answer.frame.time })
}

/// Only the last response counts: an earlier one may have led to a new token, or to another path.
fn http_ending_of(exchange: &LoggedExchange) -> Option<Ending> {
    let mut received: Vec<&Seen> = exchange.frames.iter().collect();
    received.retain(|seen| seen.frame.direction == Direction::ToClient);
    let is_failure = |seen: &&&Seen| seen.frame.content == Content::Failure;
    if let Some(start) = received.iter().rposition(|seen| seen.frame.head.is_some())
        && let Some(head) = &received[start].frame.head
        && let Some(status) = head.status.filter(|status| *status >= 300)
    {
        // The body may follow its head in a frame of its own. What follows a failure is ours.
        let mut response = received[start..].iter().take_while(|seen| !is_failure(seen));
        let body = response.find(|seen| !seen.frame.bytes.is_empty());
        let mut words = body.map_or(String::new(), |body| words_of_bytes(&body.frame.bytes));
        if let Some(challenge) = head.header("www-authenticate") {
            words = format!("{words}\n{challenge}");
        }
        let time = received[start].frame.time;
        return Some(Ending { way: Way::HttpStatus(status), words, time });
    }
    let failure = received.iter().find(is_failure)?;
    let words = words_of_bytes(&failure.frame.bytes);
    Some(Ending { way: Way::ConnectionFailed, words, time: failure.frame.time })
}

pub(super) fn cause_of(way: Way, words: &str, stderr: &str) -> Option<Cause> {
    let said = match way {
        // These words are our own.
        Way::ConnectionFailed => return None,
        Way::HttpStatus(status) => return Cause::of_response(status, words),
        _ => Cause::of_words(words),
    };
    if said.is_some_and(|cause| !cause.is_vague()) {
        return said;
    }
    Cause::of_words(&complaints_in(stderr).join("\n")).or(said)
}
