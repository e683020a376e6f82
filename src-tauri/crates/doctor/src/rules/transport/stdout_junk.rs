//! The server writes something other than whole messages where only those belong.

use mcplumb_findings::{Code, text};
use mcplumb_mcp::{Content, Envelope, Kind};

use crate::case::{Case, Received};
use crate::rule::{Hit, Rule, Weight};
use crate::rules::transport::length_framing::is_length_header;

pub const RULE: Rule = Rule { code: Code::StdoutJunk, check };

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

fn check(case: &Case) -> Vec<Hit> {
    let Some(junk) = case.received().into_iter().find(is_junk) else { return Vec::new() };
    if is_length_header(junk.seen) {
        return Vec::new();
    }
    let bytes = &junk.seen.frame.bytes;
    // Several messages without line feeds run together, and are then no valid JSON.
    let is_unended = junk.message.kind != Kind::Junk
        || (junk.seen.frame.content == Content::Stray
            && bytes.starts_with(b"{")
            && Envelope::buried_answer(bytes).is_some());
    let hit = if bytes.trim_ascii() == b"{" {
        indented_json()
    } else if is_unended {
        unended_message()
    } else if bytes.starts_with(BYTE_ORDER_MARK) {
        byte_order_mark()
    } else if Envelope::buried_answer(bytes).is_some() {
        // A probe that ran into this has said so already.
        if case.has_failed() {
            return Vec::new();
        }
        buried_answer()
    } else if !case.has_started() && case.cause_of_failure().is_some() {
        // The line is a banner or an error that follows from that cause.
        return Vec::new();
    } else {
        log_line(case)
    };
    vec![hit.frame(junk.seen)]
}

fn is_junk(received: &Received) -> bool {
    let frame = &received.seen.frame;
    let is_blank = frame.bytes.trim_ascii().is_empty();
    !is_blank && (received.message.kind == Kind::Junk || frame.content == Content::Stray)
}

fn indented_json() -> Hit {
    let message =
        text!("The server spreads its JSON over several lines.", "服务器把 JSON 分成了多行输出。");
    let fix = text!(
        "Write each message on one line, without indentation.",
        "请把每条消息写在一行内，不要缩进。"
    );
    Hit::new(Weight::Cause, message, fix)
}

fn unended_message() -> Hit {
    let message = text!(
        "A message was never ended, so no client reads it.",
        "有一条消息没有结束符，因此客户端读不到它。"
    );
    let fix = text!(
        "End a stdio message with a line feed and an event with an empty line, then flush.",
        "stdio 消息请以换行结束，事件请以空行结束，然后刷新缓冲。"
    );
    Hit::new(Weight::Cause, message, fix)
}

fn byte_order_mark() -> Hit {
    let message =
        text!("The server's output starts with a byte order mark.", "服务器的输出以 BOM 开头。");
    let fix = text!("Write UTF-8 without one.", "请输出不带 BOM 的 UTF-8。");
    Hit::new(Weight::Cause, message, fix)
}

fn buried_answer() -> Hit {
    let message = text!(
        "Other output shares a line with an answer, so the client never saw the answer.",
        "其他输出与应答挤在同一行，客户端因此没有收到应答。"
    );
    let fix = text!("Print logs to stderr.", "请把日志输出到 stderr。");
    Hit::new(Weight::Error, message, fix)
}

fn log_line(case: &Case) -> Hit {
    let fix = text!("Print logs and banners to stderr.", "请把日志和欢迎信息输出到 stderr。");
    if let Some(client) = case.client
        && !client.protocol.tolerates_junk
    {
        let label = client.label;
        let message = text!(
            "The server prints other text than messages on stdout, and {label} fails on that.",
            "服务器向 stdout 输出了不是消息的内容，{label} 会因此出错。"
        );
        return Hit::new(Weight::Error, message, fix);
    }
    let message = text!(
        "The server prints other text than messages on stdout. Some clients stop a server for that.",
        "服务器向 stdout 输出了不是消息的内容。有些客户端会因此终止服务器。"
    );
    Hit::new(Weight::Warning, message, fix)
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;
    use mcplumb_mcp::{Direction, Frame};

    use super::*;
    use crate::scenario::Scenario;

    const ANSWER: &str = r#"{"jsonrpc":"2.0","id":1,"result":{}}"#;

    fn unanswered() -> Scenario {
        Scenario::command("codex", &["server"]).fails(Code::NoAnswer)
    }

    #[test]
    fn a_banner_that_the_client_passes_over() {
        assert_snapshot!(Scenario::recorded("codex").server_sends("Ready").report(RULE), @r"
        warning stdout-junk
        message: The server prints other text than messages on stdout. Some clients stop a server
          for that.
        fix: Print logs and banners to stderr.
        evidence: Ready
        ");
    }

    #[test]
    fn a_banner_that_the_client_fails_on() {
        assert_snapshot!(Scenario::recorded("cline").server_sends("Ready").report(RULE), @r"
        error stdout-junk
        message: The server prints other text than messages on stdout, and Cline fails on that.
        fix: Print logs and banners to stderr.
        evidence: Ready
        ");
    }

    #[test]
    fn json_over_several_lines() {
        assert_snapshot!(unanswered().server_sends("{").report(RULE), @r"
        error stdout-junk
        message: The server spreads its JSON over several lines.
        fix: Write each message on one line, without indentation.
        evidence: {
        ");
    }

    #[test]
    fn a_message_without_its_line_feed() {
        let scenario = unanswered().frame(Frame::new(Direction::ToClient, Content::Stray, ANSWER));
        assert_snapshot!(scenario.report(RULE), @r#"
        error stdout-junk
        message: A message was never ended, so no client reads it.
        fix: End a stdio message with a line feed and an event with an empty line, then flush.
        evidence: {"jsonrpc":"2.0","id":1,"result":{}}
        "#);
    }

    #[test]
    fn two_messages_without_their_line_feeds() {
        let both = Frame::new(Direction::ToClient, Content::Stray, ANSWER.repeat(2));
        assert!(unanswered().frame(both).report(RULE).contains("was never ended"));
    }

    #[test]
    fn a_byte_order_mark_before_a_message() {
        let report = unanswered().server_sends(&format!("\u{FEFF}{ANSWER}")).report(RULE);
        assert_snapshot!(report.replace('\u{FEFF}', "<BOM>"), @r#"
        error stdout-junk
        message: The server's output starts with a byte order mark.
        fix: Write UTF-8 without one.
        evidence: <BOM>{"jsonrpc":"2.0","id":1,"result":{}}
        "#);
    }

    #[test]
    fn a_print_that_ran_into_an_answer() {
        let scenario = Scenario::recorded("codex").server_sends(&format!("loading{ANSWER}"));
        assert_snapshot!(scenario.report(RULE), @r#"
        error stdout-junk
        message: Other output shares a line with an answer, so the client never saw the answer.
        fix: Print logs to stderr.
        evidence: loading{"jsonrpc":"2.0","id":1,"result":{}}
        "#);
    }

    #[test]
    fn silent_for_a_blank_line_stderr_and_a_message_that_was_read_in_part() {
        let scenario = Scenario::recorded("cline").server_sends(" ").stderr("Ready");
        scenario.server_sends(ANSWER).cut_to(10).assert_silent(RULE);
    }

    #[test]
    fn silent_for_what_is_reported_elsewhere() {
        unanswered().server_sends("Content-Length: 52").assert_silent(RULE);
        unanswered().server_sends(&format!("loading{ANSWER}")).assert_silent(RULE);
    }
}
