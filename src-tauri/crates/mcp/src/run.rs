//! Runs a program that is no server to its end, for what it prints.

use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use mcplumb_findings::{Code, Problem, Result, text};
use mcplumb_system::code_page;
use tokio::io::{AsyncRead, AsyncReadExt};

use crate::process::Process;
use crate::{Observer, Program};

/// For each of its two streams.
const MAX_PRINTED_BYTES: u64 = 4 << 20;

/// Not masked.
pub struct Printed {
    pub succeeded: bool,
    pub stdout: String,
    pub stderr: String,
}

impl Program {
    /// However it ends, nothing that it started is left running.
    pub async fn run_to_end(&self, limit: Duration) -> Result<Printed> {
        let unobserved: Observer = Arc::new(|_| {});
        let streams = [Stdio::null(), Stdio::piped(), Stdio::piped()];
        let mut process = Process::spawn(self, streams, &unobserved)?;
        let stdout = process.child.stdout().take().expect("piped");
        let stderr = process.child.stderr().take().expect("piped");
        let ending = async {
            let status = process.wait().await;
            // A descendant would keep the streams open.
            process.kill_descendants().await;
            Ok(status.is_some_and(|status| status.success()))
        };
        let all = async { tokio::try_join!(ending, self.read(stdout), self.read(stderr)) };
        let outcome = tokio::time::timeout(limit, all).await;
        process.kill_descendants().await;
        let Ok(outcome) = outcome else {
            let (command, seconds) = (self.command.display(), limit.as_secs());
            let message = text!(
                "{command} did not finish within {seconds} s, and was stopped.",
                "{command} 未在 {seconds} 秒内结束，已被停止。"
            );
            return Err(Problem::new(Code::NoAnswer, message));
        };
        let (succeeded, stdout, stderr) = outcome?;
        Ok(Printed { succeeded, stdout, stderr })
    }

    async fn read(&self, stream: impl AsyncRead + Unpin) -> Result<String> {
        let mut bytes = Vec::new();
        if let Err(error) = stream.take(MAX_PRINTED_BYTES + 1).read_to_end(&mut bytes).await {
            return Err(Problem::io(self.command.as_ref(), &error));
        }
        if bytes.len() as u64 > MAX_PRINTED_BYTES {
            let (command, limit) = (self.command.display(), MAX_PRINTED_BYTES >> 20);
            let message = text!(
                "{command} printed more than {limit} MiB, and was stopped.",
                "{command} 的输出超过了 {limit} MiB，已被停止。"
            );
            return Err(Problem::new(Code::TooLarge, message));
        }
        Ok(code_page::readable(&bytes))
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    const PATIENT: Duration = Duration::from_secs(120);

    fn shell(script: &str) -> Program {
        Program {
            command: "/bin/sh".into(),
            args: vec!["-c".into(), script.into()],
            env: Some([("PATH".into(), "/usr/bin:/bin".into())].into()),
            cwd: "/".into(),
        }
    }

    #[tokio::test]
    async fn a_child_that_is_left_behind_does_not_hold_up_the_result() {
        let program = shell("sleep 600 & echo out; echo err >&2; exit 3");
        let Printed { succeeded, stdout, stderr } = program.run_to_end(PATIENT).await.unwrap();
        assert_eq!((succeeded, &*stdout, &*stderr), (false, "out\n", "err\n"));
    }

    #[tokio::test]
    async fn time_and_output_are_bounded() {
        let code = |outcome: Result<Printed>| outcome.err().unwrap().code;
        assert_eq!(code(shell("sleep 600").run_to_end(Duration::ZERO).await), Code::NoAnswer);
        assert_eq!(code(shell("yes").run_to_end(PATIENT).await), Code::TooLarge);
    }
}
