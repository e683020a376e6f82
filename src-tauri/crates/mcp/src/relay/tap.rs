//! The stdio tap: forwards every byte at once, and hands a copy to the observer.

pub(super) mod parent;
mod stream;

use std::fs::File;
use std::io;
use std::process::ExitStatus;
use std::time::Duration;

use mcplumb_findings::{Code, Problem, Result, text};
use tokio::time::sleep;

use self::parent::Parent;
use self::stream::{Handling, SharedStdout, TappedStream};
use super::{Ending, HiddenTools, Signals};
use crate::exit::exit_frame;
use crate::process::Process;
use crate::{Content, Direction, Frame, Note, Observer, Program};

/// How long a server may take to leave after a signal, or after its client has gone.
pub(super) const GRACE: Duration = Duration::from_secs(3);
pub(super) const CLIENT_POLL: Duration = Duration::from_millis(250);

/// Runs the server on this process's own standard streams until it ends.
pub async fn tap(program: &Program, hidden: HiddenTools, observer: Observer) -> Result<Ending> {
    let mut signals = Signals::catch();
    let client = Parent::now();
    let [stdin, stdout, stderr] = own_streams().map_err(no_pipe)?;
    let (server_stdin, to_server) = io::pipe().map_err(no_pipe)?;
    let (from_server, server_stdout) = io::pipe().map_err(no_pipe)?;
    let (server_log, server_stderr) = io::pipe().map_err(no_pipe)?;
    let streams = [server_stdin.into(), server_stdout.into(), server_stderr.into()];
    let mut process = match Process::spawn(program, streams, &observer) {
        Ok(process) => process,
        Err(problem) => {
            observer(Frame::failure(&problem));
            return Err(problem);
        }
    };

    let stdout = SharedStdout::new(stdout);
    let (for_input, for_output) = if hidden.0.is_empty() {
        (Handling::Untouched, Handling::Untouched)
    } else {
        let refusing = Handling::RefuseCalls { hidden: hidden.clone(), client: stdout.clone() };
        (refusing, Handling::HideTools(hidden))
    };
    let input = TappedStream::new(Direction::ToServer, Content::Message, for_input, &observer)
        .start(stdin, to_server);
    let output = TappedStream::new(Direction::ToClient, Content::Message, for_output, &observer)
        .start(from_server, stdout);
    let log =
        TappedStream::new(Direction::ToClient, Content::Stderr, Handling::Untouched, &observer)
            .start(server_log, stderr);

    let mut has_left_unasked = false;
    let status = tokio::select! {
        status = process.wait() => {
            has_left_unasked = !input.was_closed_by_sender();
            process.spare_daemons();
            status
        }
        () = abandoned_by(client, &input) => process.terminate(GRACE).await,
        signal = signals.next() => pass_on(signal, &mut process).await,
    };
    process.kill_descendants().await;

    for stream in [&output, &log] {
        tokio::select! {
            () = stream.drained() => stream.record_rest(),
            _ = signals.next() => break,
        }
    }
    input.record_rest();
    // Once the two have talked, the exit status alone does not tell which of them ended it.
    if has_left_unasked && input.has_carried_json() && output.has_carried_json() {
        observer(Note::LeftUnasked.frame(Direction::ToClient, ""));
    }
    observer(exit_frame(status));
    Ok(Ending::of(status))
}

/// Returns once the client has died and the server has had its time to leave. A client that only
/// closes our input may still be waiting for the server's last answers.
async fn abandoned_by(client: Parent, input: &TappedStream) {
    input.ended().await;
    while client.is_alive() {
        sleep(CLIENT_POLL).await;
    }
    sleep(GRACE).await;
}

async fn pass_on(signal: i32, process: &mut Process) -> Option<ExitStatus> {
    process.signal(signal);
    process.wait_or_terminate(GRACE).await
}

pub(super) fn no_pipe(error: io::Error) -> Problem {
    Problem::new(
        Code::SpawnFailed,
        text!("No pipe could be opened: {error}", "无法创建管道：{error}"),
    )
}

/// Without the buffering of `std::io::stdout`, which would hold back half a line.
pub(super) fn own_streams() -> io::Result<[File; 3]> {
    #[cfg(unix)]
    let unbuffered =
        |stream: &dyn std::os::fd::AsFd| stream.as_fd().try_clone_to_owned().map(File::from);
    #[cfg(windows)]
    let unbuffered = |stream: &dyn std::os::windows::io::AsHandle| {
        stream.as_handle().try_clone_to_owned().map(File::from)
    };
    Ok([unbuffered(&io::stdin())?, unbuffered(&io::stdout())?, unbuffered(&io::stderr())?])
}
