//! How a server's process ended, and the words in which a frame stores that.

use std::process::ExitStatus;

use mcplumb_findings::{Text, text};

use crate::{Content, Direction, Frame};

const CODE_PREFIX: &str = "exit status ";
/// As the standard library writes it, followed by the number and the signal's name.
const SIGNAL_PREFIX: &str = "signal: ";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Code(i32),
    Signal(i32),
    Unknown,
}

impl Exit {
    /// A signal is no failure: it is how clients stop their servers.
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Code(code) if code != 0)
    }

    /// Reads back a stored frame, which has only its words.
    pub fn from_words(words: &[u8]) -> Self {
        let words = String::from_utf8_lossy(words);
        if let Some(code) = number_after(CODE_PREFIX, &words) {
            Self::Code(code)
        } else if let Some(signal) = number_after(SIGNAL_PREFIX, &words) {
            Self::Signal(signal)
        } else {
            Self::Unknown
        }
    }

    pub(crate) fn of(status: Option<ExitStatus>) -> Self {
        let Some(status) = status else { return Self::Unknown };
        #[cfg(unix)]
        if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
            return Self::Signal(signal);
        }
        match status.code() {
            Some(code) => Self::Code(code),
            None => Self::Unknown,
        }
    }
}

pub fn exit_frame(status: Option<ExitStatus>) -> Frame {
    Frame::new(Direction::ToClient, Content::Exit(Exit::of(status)), words(status))
}

/// What the user is told of a server that has stopped.
pub fn exit_message(status: Option<ExitStatus>) -> Text {
    match Exit::of(status) {
        Exit::Code(code) => {
            text!("The server stopped with exit status {code}.", "服务器已退出（退出码 {code}）。")
        }
        Exit::Signal(_) => {
            let words = words(status);
            let signal = words.trim_start_matches(SIGNAL_PREFIX);
            text!("The server stopped with signal: {signal}.", "服务器已退出（信号 {signal}）。")
        }
        Exit::Unknown => {
            text!("The server stopped with unknown exit status.", "服务器已退出（退出码未知）。")
        }
    }
}

/// Logs and exports hold these words, so [`Exit::from_words`] must go on reading them.
fn words(status: Option<ExitStatus>) -> String {
    let Some(status) = status else { return "unknown exit status".to_owned() };
    match status.code() {
        Some(code) => format!("{CODE_PREFIX}{code}"),
        None => status.to_string(),
    }
}

fn number_after(prefix: &str, words: &str) -> Option<i32> {
    words.strip_prefix(prefix)?.split(' ').next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_words_of_released_logs_are_read() {
        for (words, exit, is_failure) in [
            ("exit status 0", Exit::Code(0), false),
            ("exit status 9", Exit::Code(9), true),
            ("exit status -1073741510", Exit::Code(-1_073_741_510), true),
            ("signal: 11 (SIGSEGV) (core dumped)", Exit::Signal(11), false),
            ("unknown exit status", Exit::Unknown, false),
        ] {
            assert_eq!(Exit::from_words(words.as_bytes()), exit, "{words}");
            assert_eq!(exit.is_failure(), is_failure, "{words}");
        }
    }

    #[cfg(unix)]
    #[test]
    fn a_frames_words_give_its_exit_back() {
        use std::os::unix::process::ExitStatusExt;
        for (status, exit) in [
            (Some(ExitStatus::from_raw(0)), Exit::Code(0)),
            (Some(ExitStatus::from_raw(3 << 8)), Exit::Code(3)),
            (Some(ExitStatus::from_raw(9)), Exit::Signal(9)),
            (None, Exit::Unknown),
        ] {
            let frame = exit_frame(status);
            assert_eq!(frame.content, Content::Exit(exit));
            assert_eq!(Exit::from_words(&frame.bytes), exit);
            let words = String::from_utf8(frame.bytes).unwrap();
            assert_eq!(*exit_message(status).en, format!("The server stopped with {words}."));
        }
    }
}
