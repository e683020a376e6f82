//! Calls that their client stopped waiting for.

use std::time::Duration;

use mcplumb_clients::{Field, Server};
use mcplumb_findings::{Text, text};
use mcplumb_mcp::{Content, Direction, Envelope, Kind};
use mcplumb_system::shell;

use super::advice::Advice;
use super::call::{Call, Way};
use super::hang;
use super::session::time_between;
use super::trouble::Trouble;
use crate::{Case, FormField, NextStep, Remedy};

/// A client's clock starts before the tap sees its request, and timers fire late.
const SLACK: Duration = Duration::from_millis(250);
/// Where no limit is known, a call without an answer for this long is worth a word.
const LONG_WAIT: Duration = Duration::from_secs(120);
/// Some clients ignore a shorter limit, and others round it up.
const SHORTEST_LIMIT: Duration = Duration::from_secs(1);
/// Cline takes no more than this.
const LONGEST_LIMIT_SECONDS: f64 = 3600.0;
const TIMEOUT_REASONS: [&str; 5] = ["timed out", "timeout", "time out", "deadline", "-32001"];

pub(super) enum Wait {
    /// The client waited for as long as it took, or is waiting still.
    Patient,
    /// With the time up to which the server was at work on it.
    GivenUp(Way, i64),
    /// It timed out under a shorter limit than the entry has now.
    LimitWasRaised,
}

#[derive(Clone, Copy)]
pub(super) struct Timeout {
    /// When the client gave up. None if it was not seen to, and its limit is not known.
    limit: Option<Duration>,
    /// Until the answer, or for as long as none was seen.
    took: Duration,
    was_answered: bool,
    /// Something came that may have been meant as the answer.
    was_garbled: bool,
}

pub(super) fn judge(case: &Case, call: &Call) -> Wait {
    let Call { session, exchange, .. } = call;
    let answer = exchange.answer().filter(|answer| {
        exchange.cancellation().is_none() || !confirms_cancellation(&answer.excerpt())
    });
    let failure = exchange.frames.iter().find(|seen| seen.frame.content == Content::Failure);
    let end = failure.or(answer).map_or(session.seen_until(), |seen| seen.frame.time);
    let took = time_between(call.time, end);
    let timeout = |limit, until| {
        let was_garbled = answer.is_none() && has_garbled_answer(call, until);
        let was_answered = answer.is_some() && failure.is_none();
        Way::Timeout(Timeout { limit, took, was_answered, was_garbled })
    };
    let limit = limit_of(case);

    if let Some(cancellation) = exchange.cancellation()
        && answer.is_none_or(|answer| answer.frame.time > cancellation.frame.time)
    {
        let waited = time_between(call.time, cancellation.frame.time);
        let until = if answer.is_some() { end } else { cancellation.frame.time };
        let at_limit = limit.filter(|limit| waited.abs_diff(*limit) <= SLACK + *limit / 20);
        let reason = cancellation.excerpt().to_lowercase();
        if at_limit.is_none() && !TIMEOUT_REASONS.iter().any(|words| reason.contains(words)) {
            return Wait::GivenUp(Way::Cancelled(waited), until);
        }
        let is_enough_now = |limit: Duration| limit > waited && (answer.is_none() || limit > took);
        if at_limit.is_none()
            && own_limit_of(case).is_some_and(is_enough_now)
            && !session.began_after_last_edit
        {
            return Wait::LimitWasRaised;
        }
        return Wait::GivenUp(timeout(at_limit.or(Some(waited)), until), until);
    }

    // Some clients say nothing when they give up. Some wait longer after progress, or for the user.
    let patience = limit.unwrap_or(LONG_WAIT);
    // One that gives up may end the session at once.
    let is_overdue =
        if answer.is_some() { took > patience + SLACK } else { took + SLACK >= patience };
    if !is_overdue || exchange.has_progress() {
        return Wait::Patient;
    }
    let has_ended = failure.is_some() || answer.is_some() || session.own_exit().is_some();
    if (limit.is_none() && has_ended) || has_asked_the_user(call, end) {
        return Wait::Patient;
    }
    let until = match (answer, limit) {
        (None, Some(limit)) => call.time + limit.as_micros() as i64,
        _ => end,
    };
    Wait::GivenUp(timeout(limit, until), until)
}

/// As the Python SDK answers a call that has been cancelled.
pub(super) fn confirms_cancellation(words: &str) -> bool {
    let words = words.to_lowercase();
    ["request cancelled", "request canceled", "context canceled", "operation was aborted"]
        .iter()
        .any(|phrase| words.contains(phrase))
}

fn own_limit_of(case: &Case) -> Option<Duration> {
    let limit = Duration::try_from_secs_f64(case.setup?.server.timeout?).ok()?;
    if limit >= SHORTEST_LIMIT { Some(limit) } else { None }
}

/// Without the entry, the client's usual limit may not be the one in force.
fn limit_of(case: &Case) -> Option<Duration> {
    case.setup?;
    own_limit_of(case).or(case.client?.protocol.call_seconds.map(Duration::from_secs))
}

fn has_asked_the_user(call: &Call, until: i64) -> bool {
    for exchange in &call.session.exchanges {
        if exchange.is("elicitation/create")
            && exchange.answer().is_some_and(|it| (call.time..=until).contains(&it.frame.time))
        {
            return true;
        }
    }
    false
}

/// Such as an answer that shares its line with other output, or that has another id.
fn has_garbled_answer(call: &Call, until: i64) -> bool {
    for exchange in call.session.exchanges.iter().filter(|exchange| exchange.method.is_none()) {
        let Some(seen) = exchange.frames.first() else { continue };
        if seen.frame.direction != Direction::ToClient
            || !matches!(seen.frame.content, Content::Message | Content::Stray)
            || !(call.time..=until).contains(&seen.frame.time)
        {
            continue;
        }
        let message = Envelope::parse(&seen.frame.bytes);
        if message.is_answer() || (message.kind == Kind::Junk && seen.mentions(&["\"jsonrpc\""])) {
            return true;
        }
    }
    false
}

/// With a tenth only where that matters.
pub(super) fn seconds(duration: Duration) -> f64 {
    let seconds = duration.as_secs_f64();
    if seconds < 10.0 { (seconds * 10.0).round() / 10.0 } else { seconds.round() }
}

impl Timeout {
    pub fn message(&self, label: &str, tool: &str) -> Text {
        let took = seconds(self.took);
        match (self.limit.map(seconds), self.was_answered) {
            (Some(limit), true) => text!(
                "{label} stopped waiting for {tool} at its limit of {limit} s, and the server \
                 answered after {took} s.",
                "{label} 在 {limit} 秒的时限到达后不再等待 {tool}，而服务器在 {took} 秒后才应答。"
            ),
            (Some(limit), false) => text!(
                "{label} stopped waiting for {tool} at its limit of {limit} s, and no answer came.",
                "{label} 在 {limit} 秒的时限到达后不再等待 {tool}，应答始终没有到来。"
            ),
            (None, _) => text!(
                "A call of {tool} from {label} had no answer after {took} s.",
                "{label} 对 {tool} 的调用在 {took} 秒后仍没有应答。"
            ),
        }
    }

    pub fn advice(&self, case: &Case, trouble: &Trouble) -> Advice {
        if self.was_garbled {
            let meaning = text!(
                "The server did write an answer, but in a form that the client cannot match to the \
                 call.",
                "服务器确实写出了应答，但其形式使客户端无法把它与调用对应起来。"
            );
            let fix = text!(
                "Update the server. It has to write each answer on one line of its own, with the \
                 request's id, and all else to stderr.",
                "请更新服务器。每条应答必须独占一行并带有请求的 id，其他输出都应写到 stderr。"
            );
            return Advice::new(fix, NextStep::ShowFrames).meaning(meaning);
        }
        match self.limit.map(|limit| self.longer_limit(case, limit)) {
            Some(advice) if self.was_answered => advice,
            longer_limit => hang::advice(case, trouble, longer_limit),
        }
    }

    fn longer_limit(&self, case: &Case, limit: Duration) -> Advice {
        let label = case.client_label();
        let less = text!(
            "Ask the tool for less at a time, or have the server return at once with a job to ask \
             about later.",
            "请让该工具每次少做一些，或让服务器立即返回一个任务，稍后再查询结果。"
        );
        let Some(key) = case.client.and_then(|client| client.key_of(Field::Timeout)) else {
            let fixed = text!(
                "An entry of {label} has no setting for a longer limit.",
                "{label} 的条目没有延长该时限的设置。"
            );
            return Advice::new(fixed.followed_by(&less), NextStep::ShowFrames);
        };
        if let Some(own) = own_limit_of(case).filter(|own| *own > limit.max(self.took)) {
            let own = seconds(own);
            let ignored = text!(
                "The entry's {key} allows {own} s. Restart {label} to load it; if it still stops \
                 sooner, this release has a limit of its own.",
                "条目的 {key} 允许 {own} 秒。请重启 {label} 以加载它；若仍提前停止，说明该版本另有时限。"
            );
            return Advice::new(ignored.followed_by(&less), NextStep::CheckAgain);
        }
        let needed = if self.was_answered { self.took.max(limit) * 2 } else { limit * 5 };
        let new = ((needed.as_secs_f64() / 30.0).ceil() * 30.0).min(LONGEST_LIMIT_SECONDS);
        if new <= limit.as_secs_f64() {
            return Advice::new(less, NextStep::ShowFrames);
        }
        let step = NextStep::Edit(FormField::Timeout);
        let Some(entry) = case.entry() else {
            let fix =
                text!("Raise the limit, {key} in the entry.", "请调高时限，即条目中的 {key}。");
            return Advice::new(fix, step);
        };
        // The command takes seconds, whatever the unit of the client's key.
        let address = shell::quote(&entry.address);
        let fix = text!(
            "Raise the limit, {key} in the entry, to {new} seconds: mcplumb edit {address} \
             --timeout {new}.",
            "请把时限（条目中的 {key}）调高到 {new} 秒：mcplumb edit {address} --timeout {new}。"
        );
        let server = Server { timeout: Some(new), ..entry.server.clone() };
        Advice::new(fix, step).remedy(Remedy::Server(Box::new(server)))
    }
}
