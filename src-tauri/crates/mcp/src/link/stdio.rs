//! The stdio transport: a server as a child process, with a message on each line.

use std::process::ExitStatus;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use mcplumb_findings::{Code, Problem, Result, text};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio::time::timeout;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::stderr_tail::StderrTail;
use super::{Inbox, too_large};
use crate::exit::{exit_frame, exit_message};
use crate::lines::{Line, LineSplitter};
use crate::process::Process;
use crate::{Content, Direction, Frame, MAX_MESSAGE_BYTES, Note, Observer, Program};

/// How long a server gets to leave after its input closes, and again after SIGTERM.
const GRACE: Duration = Duration::from_secs(1);
/// In its place, for a server that has been at work. On a busy machine Python takes seconds to end.
const WIND_DOWN: Duration = Duration::from_secs(5);
/// How much may wait for a server that does not read its input.
const MAX_UNWRITTEN_BYTES: usize = 64 << 20;
/// What a queued message takes beside its bytes.
const MESSAGE_OVERHEAD: usize = 128;

pub struct Stdio {
    input: mpsc::UnboundedSender<ServerInput>,
    unwritten_bytes: Arc<AtomicUsize>,
    /// Cancelled to ask that the server be stopped.
    stop: CancellationToken,
    /// Cancelled once the server and its descendants have gone.
    stopped: CancellationToken,
    stderr: StderrTail,
    observer: Observer,
}

enum ServerInput {
    Line(Vec<u8>),
    End,
}

impl Stdio {
    pub fn spawn(program: &Program, observer: &Observer, inbox: Inbox) -> Result<Self> {
        let piped = std::process::Stdio::piped;
        let mut process = Process::spawn(program, [piped(), piped(), piped()], observer)?;
        let stdin = process.child.stdin().take().expect("piped");
        let stdout = process.child.stdout().take().expect("piped");
        let stderr = process.child.stderr().take().expect("piped");
        let (input, queued) = mpsc::unbounded_channel();
        let link = Self {
            input,
            unwritten_bytes: Arc::default(),
            stop: CancellationToken::new(),
            stopped: CancellationToken::new(),
            stderr: StderrTail::default(),
            observer: observer.clone(),
        };
        let has_spoken = Arc::new(AtomicBool::new(false));
        let supervisor = Supervisor {
            has_spoken: has_spoken.clone(),
            process,
            writer: tokio::spawn(write_input(stdin, queued, link.unwritten_bytes.clone())),
            readers: [
                tokio::spawn(read_messages(stdout, observer.clone(), inbox.clone(), has_spoken)),
                tokio::spawn(read_stderr(stderr, observer.clone(), link.stderr.clone())),
            ],
            stop: link.stop.clone(),
            stopped: link.stopped.clone().drop_guard(),
            stderr: link.stderr.clone(),
            observer: observer.clone(),
            inbox,
        };
        tokio::spawn(supervisor.run());
        Ok(link)
    }

    /// A server that has gone is reported through the inbox, with its exit status.
    pub fn send(&self, mut message: Vec<u8>) -> Result<()> {
        if self.unwritten_bytes.load(Ordering::Relaxed) > MAX_UNWRITTEN_BYTES {
            let message =
                text!("The server has stopped reading its input.", "服务器已停止读取其输入。");
            return Err(Problem::new(Code::InputUnread, message));
        }
        (self.observer)(Frame::new(Direction::ToServer, Content::Message, message.clone()));
        message.push(b'\n');
        self.unwritten_bytes.fetch_add(message.len() + MESSAGE_OVERHEAD, Ordering::Relaxed);
        self.enqueue(ServerInput::Line(message));
        Ok(())
    }

    pub fn output(&self) -> String {
        self.stderr.text()
    }

    pub fn evidence(&self) -> String {
        self.stderr.evidence()
    }

    pub fn discount_complaint(&self) {
        self.stderr.discount_complaint();
    }

    pub async fn close(&self) {
        self.begin_closing();
        self.stopped.cancelled().await;
    }

    fn begin_closing(&self) {
        self.enqueue(ServerInput::End);
        self.stop.cancel();
    }

    fn enqueue(&self, input: ServerInput) {
        if self.input.send(input).is_err() {
            tracing::trace!("a server's input is closed already");
        }
    }
}

impl Drop for Stdio {
    fn drop(&mut self) {
        self.begin_closing();
    }
}

/// Sees a server to its end, and reports that.
struct Supervisor {
    has_spoken: Arc<AtomicBool>,
    process: Process,
    writer: JoinHandle<()>,
    readers: [JoinHandle<()>; 2],
    stop: CancellationToken,
    stopped: DropGuard,
    stderr: StderrTail,
    observer: Observer,
    inbox: Inbox,
}

impl Supervisor {
    async fn run(mut self) {
        let status = tokio::select! {
            status = self.process.wait() => status,
            () = self.stop.cancelled() => self.stop_process().await,
        };
        self.writer.abort();
        self.process.kill_descendants().await;
        // The server's last output comes before its exit on the timeline.
        if timeout(GRACE, futures_util::future::join_all(self.readers)).await.is_err() {
            tracing::debug!("a server's output stayed open after it had stopped");
        }
        (self.observer)(exit_frame(status));
        let fix = text!(
            "Run the command in a terminal, and check the entry against the server's instructions.",
            "请在终端中运行该命令，并对照服务器的说明检查条目。"
        );
        let problem = Problem::new(Code::Exited, exit_message(status))
            .fix(fix)
            .evidence(&self.stderr.evidence());
        // First, because whoever waits in `close` may not be reading the inbox.
        drop(self.stopped);
        self.inbox.close(problem).await;
    }

    /// Its input has been closed, which should be enough.
    async fn stop_process(&mut self) -> Option<ExitStatus> {
        let wait = if self.has_spoken.load(Ordering::Relaxed) { WIND_DOWN } else { GRACE };
        if let Ok(status) = timeout(wait, self.process.wait()).await {
            return status;
        }
        (self.observer)(Note::OutlivedInput.frame(Direction::ToServer, ""));
        self.process.terminate(GRACE).await
    }
}

async fn write_input(
    mut stdin: ChildStdin,
    mut queued: mpsc::UnboundedReceiver<ServerInput>,
    unwritten_bytes: Arc<AtomicUsize>,
) {
    while let Some(ServerInput::Line(line)) = queued.recv().await {
        if let Err(error) = stdin.write_all(&line).await {
            tracing::debug!(%error, "cannot write to a server");
            return;
        }
        unwritten_bytes.fetch_sub(line.len() + MESSAGE_OVERHEAD, Ordering::Relaxed);
    }
}

async fn read_messages(
    mut stdout: ChildStdout,
    observer: Observer,
    inbox: Inbox,
    has_spoken: Arc<AtomicBool>,
) {
    let mut splitter = LineSplitter::default();
    let mut buffer = vec![0; 64 * 1024];
    while let Some(chunk) = read_chunk(&mut stdout, &mut buffer).await {
        has_spoken.store(true, Ordering::Relaxed);
        for Line { bytes, ended } in splitter.push(chunk) {
            let content = if ended { Content::Message } else { Content::Stray };
            observer(Frame::new(Direction::ToClient, content, bytes.clone()));
            // Only a line that is too long comes without its end here.
            if bytes.len() > MAX_MESSAGE_BYTES {
                inbox.close(too_large()).await;
                return;
            }
            inbox.deliver(bytes).await;
        }
    }
    if let Some(rest) = splitter.finish() {
        observer(Frame::new(Direction::ToClient, Content::Stray, rest.bytes));
    }
}

async fn read_stderr(mut stderr: ChildStderr, observer: Observer, tail: StderrTail) {
    let record =
        |line: Line| observer(Frame::new(Direction::ToClient, Content::Stderr, line.bytes));
    let mut splitter = LineSplitter::default();
    let mut buffer = vec![0; 16 * 1024];
    while let Some(chunk) = read_chunk(&mut stderr, &mut buffer).await {
        tail.push(chunk);
        for line in splitter.push(chunk) {
            record(line);
        }
    }
    if let Some(rest) = splitter.finish() {
        record(rest);
    }
}

/// None once the stream has ended or broken.
async fn read_chunk<'b>(
    stream: &mut (impl AsyncRead + Unpin),
    buffer: &'b mut [u8],
) -> Option<&'b [u8]> {
    match stream.read(buffer).await {
        Ok(0) => None,
        Ok(count) => Some(&buffer[..count]),
        Err(error) => {
            tracing::debug!(%error, "cannot read from a server");
            None
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[tokio::test]
    async fn only_so_much_waits_for_a_server_that_does_not_read() {
        let program = Program {
            command: "sleep".into(),
            args: vec!["60".into()],
            env: None,
            cwd: "/".into(),
        };
        let observer: Observer = Arc::new(|_| {});
        let link = Stdio::spawn(&program, &observer, crate::link::inbox().0).unwrap();
        let refusal = (0..100).find_map(|_| link.send(vec![b'x'; 1 << 20]).err());
        assert_eq!(refusal.map(|problem| problem.code), Some(Code::InputUnread));
        link.close().await;
    }
}
