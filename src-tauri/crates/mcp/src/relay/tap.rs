//! The stdio tap: forwards every byte at once, and hands a copy to the observer.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use mcplumb_findings::{Problem, Result, text};
use tokio::sync::oneshot;
use tokio::time::{sleep, timeout};

use super::{Ending, HiddenTools, Signals};
use crate::lines::{Line, Lines};
use crate::process::{Process, exit_frame};
use crate::{Content, Direction, Frame, Observer, Program};

/// How long a server may take to leave after a signal, or after its client has gone.
const GRACE: Duration = Duration::from_secs(3);

/// Runs the server on this process's own standard streams until it ends.
pub async fn tap(program: &Program, hidden: HiddenTools, observer: Observer) -> Result<Ending> {
    let mut signals = Signals::catch();
    let client = parent();
    let no_pipes =
        |error| Problem::new("spawn-failed", text!("No pipe could be opened: {error}", "无法创建管道：{error}"));
    let [stdin, stdout, stderr] = own_streams().map_err(no_pipes)?;
    let pipe = || io::pipe().map_err(no_pipes);
    let ((server_stdin, to_server), (from_server, server_stdout), (server_log, server_stderr)) =
        (pipe()?, pipe()?, pipe()?);
    let streams = [server_stdin.into(), server_stdout.into(), server_stderr.into()];
    let mut process =
        Process::spawn(program, streams, &observer).inspect_err(|problem| observer(Frame::failure(problem)))?;

    let stream = |direction, content, hidden| Stream {
        direction,
        content,
        hidden,
        observer: observer.clone(),
        lines: Mutex::default(),
        writing: AtomicBool::new(false),
    };
    let (input, input_ended) =
        stream(Direction::ToServer, Content::Message, HiddenTools::default()).relay(stdin, to_server);
    let outputs = [
        stream(Direction::ToClient, Content::Message, hidden).relay(from_server, stdout),
        stream(Direction::ToClient, Content::Stderr, HiddenTools::default()).relay(server_log, stderr),
    ];

    let mut abandoned = std::pin::pin!(async {
        input_ended.await.ok();
        while parent() == client {
            sleep(Duration::from_millis(250)).await;
        }
        sleep(GRACE).await;
    });
    let status = tokio::select! {
        status = process.wait() => status,
        () = &mut abandoned => process.terminate(GRACE).await,
        signal = signals.next() => pass_on(signal, &mut process).await,
    };
    process.sweep().await;

    for (output, mut ended) in outputs {
        // A slow client still gets every byte, but a detached daemon that holds the pipe does not keep us.
        let drained = async {
            while timeout(Duration::from_millis(500), &mut ended).await.is_err()
                && output.writing.load(Ordering::Relaxed)
            {}
        };
        tokio::select! {
            () = drained => output.finish(),
            _ = signals.next() => break,
        }
    }
    input.finish();
    observer(exit_frame(status));
    Ok(Ending::of(status))
}

async fn pass_on(signal: i32, process: &mut Process) -> Option<std::process::ExitStatus> {
    #[cfg(unix)]
    process.child.signal(signal).ok();
    #[cfg(windows)]
    let _ = signal;
    match timeout(GRACE, process.wait()).await {
        Ok(status) => status,
        Err(_) => process.terminate(GRACE).await,
    }
}

struct Stream {
    direction: Direction,
    content: Content,
    hidden: HiddenTools,
    observer: Observer,
    lines: Mutex<Lines>,
    writing: AtomicBool,
}

impl Stream {
    /// A plain thread with blocking reads has the lowest latency.
    fn relay(
        self,
        mut from: impl Read + Send + 'static,
        mut to: impl Write + Send + 'static,
    ) -> (Arc<Self>, oneshot::Receiver<()>) {
        let stream = Arc::new(self);
        let (done, ended) = oneshot::channel();
        let relaying = stream.clone();
        std::thread::spawn(move || {
            let mut chunk = vec![0; 64 * 1024];
            while let Ok(count @ 1..) = patiently(|| from.read(&mut chunk)) {
                relaying.writing.store(true, Ordering::Relaxed);
                let forwarded = relaying.forward(&chunk[..count], &mut to);
                relaying.writing.store(false, Ordering::Relaxed);
                if forwarded.is_err() {
                    break;
                }
            }
            relaying.finish();
            done.send(()).ok();
        });
        (stream, ended)
    }

    /// The copy is queued first, so that an answer is never recorded before its request.
    fn forward(&self, chunk: &[u8], to: &mut impl Write) -> io::Result<()> {
        let lines = self.lines.lock().expect("not poisoned").push(chunk);
        if self.hidden.0.is_empty() {
            lines.into_iter().for_each(|line| self.record(line));
            return write_all(to, chunk);
        }
        for Line { bytes, ended } in lines {
            self.record(Line { bytes: bytes.clone(), ended });
            let mut line = self.hidden.filter(bytes, &self.observer);
            line.extend(ended.then_some(b'\n'));
            write_all(to, &line)?;
        }
        Ok(())
    }

    fn finish(&self) {
        self.lines.lock().expect("not poisoned").finish().into_iter().for_each(|line| self.record(line));
    }

    fn record(&self, line: Line) {
        let content = if !line.ended && self.content == Content::Message { Content::Stray } else { self.content };
        (self.observer)(Frame::new(self.direction, content, line.bytes));
    }
}

/// A client may hand us streams in non-blocking mode.
fn patiently<T>(mut operation: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    loop {
        match operation() {
            Err(error) if error.kind() == ErrorKind::WouldBlock => std::thread::sleep(Duration::from_millis(1)),
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            other => return other,
        }
    }
}

fn write_all(to: &mut impl Write, mut bytes: &[u8]) -> io::Result<()> {
    while !bytes.is_empty() {
        bytes = &bytes[patiently(|| to.write(bytes))?..];
    }
    Ok(())
}

/// Without the buffering of `std::io::stdout`, which would hold back half a line.
fn own_streams() -> io::Result<[File; 3]> {
    #[cfg(unix)]
    let unbuffered = |stream: &dyn std::os::fd::AsFd| stream.as_fd().try_clone_to_owned().map(File::from);
    #[cfg(windows)]
    let unbuffered =
        |stream: &dyn std::os::windows::io::AsHandle| stream.as_handle().try_clone_to_owned().map(File::from);
    Ok([unbuffered(&io::stdin())?, unbuffered(&io::stdout())?, unbuffered(&io::stderr())?])
}

/// Changes when the client dies. Windows keeps the number, and its clients stop whole trees.
fn parent() -> u32 {
    #[cfg(unix)]
    return std::os::unix::process::parent_id();
    #[cfg(windows)]
    0
}
