//! The stdio tap: forwards every byte at once, and hands a copy to the observer.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use mcplumb_findings::{Code, Problem, Result, text};
use tokio::sync::oneshot;
use tokio::time::{sleep, timeout};

use super::{Ending, HiddenTools, Signals};
use crate::exit::exit_frame;
use crate::lines::{Line, Lines};
use crate::process::Process;
use crate::{Content, Direction, Frame, Observer, Program};

/// How long a server may take to leave after a signal, or after its client has gone.
const GRACE: Duration = Duration::from_secs(3);

/// Runs the server on this process's own standard streams until it ends.
pub async fn tap(program: &Program, hidden: HiddenTools, observer: Observer) -> Result<Ending> {
    let mut signals = Signals::catch();
    let client = parent();
    let no_pipes = |error| {
        Problem::new(
            Code::SpawnFailed,
            text!("No pipe could be opened: {error}", "无法创建管道：{error}"),
        )
    };
    let [stdin, stdout, stderr] = own_streams().map_err(no_pipes)?;
    let pipe = || io::pipe().map_err(no_pipes);
    let ((server_stdin, to_server), (from_server, server_stdout), (server_log, server_stderr)) =
        (pipe()?, pipe()?, pipe()?);
    let streams = [server_stdin.into(), server_stdout.into(), server_stderr.into()];
    let mut process = Process::spawn(program, streams, &observer)
        .inspect_err(|problem| observer(Frame::failure(problem)))?;

    let stream = |direction, content, handling| Stream {
        direction,
        content,
        handling,
        observer: observer.clone(),
        lines: Mutex::default(),
        writing: AtomicBool::new(false),
    };
    let stdout = SharedOutput(Arc::new(Mutex::new(stdout)));
    let (for_input, for_output) = if hidden.0.is_empty() {
        (Handling::Untouched, Handling::Untouched)
    } else {
        (
            Handling::RefuseCalls { hidden: hidden.clone(), client: stdout.clone() },
            Handling::HideTools(hidden),
        )
    };
    let (input, input_ended) =
        stream(Direction::ToServer, Content::Message, for_input).relay(stdin, to_server);
    let outputs = [
        stream(Direction::ToClient, Content::Message, for_output).relay(from_server, stdout),
        stream(Direction::ToClient, Content::Stderr, Handling::Untouched).relay(server_log, stderr),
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

/// What is done to the bytes on their way. All but the first take whole lines.
enum Handling {
    Untouched,
    RefuseCalls { hidden: HiddenTools, client: SharedOutput },
    HideTools(HiddenTools),
}

/// Writes all that it is given in one turn, so our refusals never land inside a line of the server's.
#[derive(Clone)]
struct SharedOutput(Arc<Mutex<File>>);

impl Write for SharedOutput {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        write_all(&mut *self.0.lock().expect("not poisoned"), bytes)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct Stream {
    direction: Direction,
    content: Content,
    handling: Handling,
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
            let rest = relaying.lines.lock().expect("not poisoned").finish();
            if let Some(rest) = rest {
                relaying.pass_line(rest, &mut to).ok();
            }
            done.send(()).ok();
        });
        (stream, ended)
    }

    /// The copy is queued first, so that an answer is never recorded before its request.
    fn forward(&self, chunk: &[u8], to: &mut impl Write) -> io::Result<()> {
        let lines = self.lines.lock().expect("not poisoned").push(chunk);
        for line in lines {
            self.pass_line(line, to)?;
        }
        match self.handling {
            Handling::Untouched => write_all(to, chunk),
            _ => Ok(()),
        }
    }

    /// Records a line, and writes it unless its bytes pass untouched.
    fn pass_line(&self, line: Line, to: &mut impl Write) -> io::Result<()> {
        let Line { bytes, ended } = line;
        match &self.handling {
            Handling::Untouched => {
                self.record(Line { bytes, ended });
                Ok(())
            }
            Handling::HideTools(hidden) => {
                self.record(Line { bytes: bytes.clone(), ended });
                write_line(to, hidden.filter(bytes, &self.observer), ended)
            }
            Handling::RefuseCalls { hidden, client } => {
                self.record(Line { bytes: bytes.clone(), ended });
                let Some(refused) = hidden.refuse(&bytes) else {
                    return write_line(to, bytes, ended);
                };
                refused.record_answer(&self.observer);
                if let Some(answer) = refused.answer {
                    write_line(&mut client.clone(), answer, true)?;
                }
                match refused.rest {
                    Some(rest) => write_line(to, rest, ended),
                    None => Ok(()),
                }
            }
        }
    }

    fn finish(&self) {
        self.lines
            .lock()
            .expect("not poisoned")
            .finish()
            .into_iter()
            .for_each(|line| self.record(line));
    }

    fn record(&self, line: Line) {
        let content = if !line.ended && self.content == Content::Message {
            Content::Stray
        } else {
            self.content
        };
        (self.observer)(Frame::new(self.direction, content, line.bytes));
    }
}

/// A client may hand us streams in non-blocking mode.
pub(super) fn patiently<T>(mut operation: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    loop {
        match operation() {
            Err(error) if error.kind() == ErrorKind::WouldBlock => {
                std::thread::sleep(Duration::from_millis(1))
            }
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            other => return other,
        }
    }
}

fn write_line(to: &mut impl Write, mut bytes: Vec<u8>, ended: bool) -> io::Result<()> {
    if ended {
        bytes.push(b'\n');
    }
    write_all(to, &bytes)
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
    let unbuffered =
        |stream: &dyn std::os::fd::AsFd| stream.as_fd().try_clone_to_owned().map(File::from);
    #[cfg(windows)]
    let unbuffered = |stream: &dyn std::os::windows::io::AsHandle| {
        stream.as_handle().try_clone_to_owned().map(File::from)
    };
    Ok([unbuffered(&io::stdin())?, unbuffered(&io::stdout())?, unbuffered(&io::stderr())?])
}

/// Changes when the client dies. Windows keeps the number, and its clients stop whole trees.
fn parent() -> u32 {
    #[cfg(unix)]
    return std::os::unix::process::parent_id();
    #[cfg(windows)]
    0
}
