use std::process::Stdio as Stream;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use mcplumb_findings::{Code, Problem, Result, text};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::ChildStdin;
use tokio::sync::{Notify, mpsc, watch};
use tokio::time::timeout;

use super::{Inbox, Incoming};
use crate::exit::{exit_frame, exit_message};
use crate::lines::{Line, Lines};
use crate::process::Process;
use crate::{Content, Direction, Frame, Note, Observer, Program};

/// How long a server gets to leave after its input closes, and again after SIGTERM.
const GRACE: Duration = Duration::from_secs(1);
const KEPT_OUTPUT_BYTES: usize = 8 * 1024;
/// How much may wait for a server that does not read its input.
const MAX_UNWRITTEN_BYTES: usize = 64 << 20;
/// What a queued message takes beside its bytes.
const MESSAGE_OVERHEAD: usize = 128;

pub struct Stdio {
    outbox: mpsc::UnboundedSender<Vec<u8>>,
    unwritten_bytes: Arc<AtomicUsize>,
    stop: Arc<Notify>,
    stopped: watch::Receiver<()>,
    output: Output,
    observer: Observer,
}

#[derive(Clone, Default)]
struct Output(Arc<Mutex<Vec<u8>>>);

impl Output {
    fn push(&self, bytes: &[u8]) {
        let mut kept = self.0.lock().expect("not poisoned");
        kept.extend_from_slice(bytes);
        let excess = kept.len().saturating_sub(KEPT_OUTPUT_BYTES);
        kept.drain(..excess);
    }

    fn text(&self) -> String {
        String::from_utf8_lossy(&self.0.lock().expect("not poisoned")).into_owned()
    }
}

impl Stdio {
    pub fn spawn(program: &Program, observer: &Observer, inbox: Inbox) -> Result<Self> {
        let mut process =
            Process::spawn(program, [Stream::piped(), Stream::piped(), Stream::piped()], observer)?;
        let child = &mut process.child;
        let (stdin, stdout, stderr) =
            (child.stdin().take(), child.stdout().take(), child.stderr().take());
        let (outbox, queued) = mpsc::unbounded_channel();
        let (alive, stopped) = watch::channel(());
        let link = Self {
            outbox,
            unwritten_bytes: Arc::default(),
            stop: Arc::default(),
            stopped,
            output: Output::default(),
            observer: observer.clone(),
        };

        let (stop, output, observer) = (link.stop.clone(), link.output.clone(), observer.clone());
        let writer =
            tokio::spawn(write(stdin.expect("piped"), queued, link.unwritten_bytes.clone()));
        let readers = [
            tokio::spawn(read_messages(stdout.expect("piped"), observer.clone(), inbox.clone())),
            tokio::spawn(read_stderr(stderr.expect("piped"), observer.clone(), output.clone())),
        ];
        tokio::spawn(async move {
            let status = tokio::select! {
                status = process.wait() => status,
                () = stop.notified() => match timeout(GRACE, process.wait()).await {
                    Ok(status) => status,
                    Err(_) => {
                        observer(Note::OutlivedInput.frame(Direction::ToServer, ""));
                        process.terminate(GRACE).await
                    }
                },
            };
            writer.abort();
            process.sweep().await;
            timeout(GRACE, futures_util::future::join_all(readers)).await.ok();
            observer(exit_frame(status));
            let problem = Problem::new(Code::Exited, exit_message(status))
                .fix(text!(
                    "Correct what its last output complains of, or run the command in a terminal.",
                    "请根据它最后的输出修正问题，或在终端中运行该命令。"
                ))
                .evidence(&output.text());
            drop(alive);
            inbox.send(Incoming::Closed(problem)).await.ok();
        });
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
        self.outbox.send(message).ok();
        Ok(())
    }

    pub fn output(&self) -> String {
        self.output.text()
    }

    pub async fn close(&self) {
        self.begin_closing();
        self.stopped.clone().changed().await.ok();
    }

    fn begin_closing(&self) {
        self.outbox.send(Vec::new()).ok();
        self.stop.notify_one();
    }
}

impl Drop for Stdio {
    fn drop(&mut self) {
        self.begin_closing();
    }
}

/// An empty message ends the input.
async fn write(
    mut stdin: ChildStdin,
    mut queued: mpsc::UnboundedReceiver<Vec<u8>>,
    unwritten_bytes: Arc<AtomicUsize>,
) {
    while let Some(message) = queued.recv().await.filter(|message| !message.is_empty()) {
        if stdin.write_all(&message).await.is_err() {
            break;
        }
        unwritten_bytes.fetch_sub(message.len() + MESSAGE_OVERHEAD, Ordering::Relaxed);
    }
}

async fn next_lines(
    stream: &mut (impl AsyncRead + Unpin),
    lines: &mut Lines,
    chunk: &mut [u8],
) -> Option<(usize, Vec<Line>)> {
    match stream.read(chunk).await {
        Ok(count @ 1..) => Some((count, lines.push(&chunk[..count]))),
        _ => lines.finish().map(|rest| (0, vec![rest])),
    }
}

async fn read_messages(mut stdout: impl AsyncRead + Unpin, observer: Observer, inbox: Inbox) {
    let (mut lines, mut chunk) = (Lines::default(), vec![0; 64 * 1024]);
    while let Some((_, found)) = next_lines(&mut stdout, &mut lines, &mut chunk).await {
        for Line { bytes, ended } in found {
            let too_large = bytes.len() > crate::MAX_MESSAGE_BYTES;
            observer(Frame::new(
                Direction::ToClient,
                if ended { Content::Message } else { Content::Stray },
                bytes.clone(),
            ));
            if too_large {
                inbox.send(Incoming::Closed(super::http::too_large())).await.ok();
                return;
            } else if ended {
                inbox.send(Incoming::Message(bytes)).await.ok();
            }
        }
    }
}

async fn read_stderr(mut stderr: impl AsyncRead + Unpin, observer: Observer, output: Output) {
    let (mut lines, mut chunk) = (Lines::default(), vec![0; 16 * 1024]);
    while let Some((count, found)) = next_lines(&mut stderr, &mut lines, &mut chunk).await {
        output.push(&chunk[..count]);
        found.into_iter().for_each(|line| {
            observer(Frame::new(Direction::ToClient, Content::Stderr, line.bytes))
        });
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
