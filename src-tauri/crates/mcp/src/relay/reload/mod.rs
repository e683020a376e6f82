//! The tap that restarts its server behind the client's back. Unlike the plain one, it goes by
//! whole lines.

mod conversation;
mod pipes;
mod setup;

use std::collections::VecDeque;
use std::io;
use std::process::ExitStatus;
use std::time::Duration;

use mcplumb_findings::{Result, mask};
use mcplumb_system::code_page;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::sync::oneshot;
use tokio::time::{Instant, sleep, sleep_until, timeout};
use tokio_util::sync::CancellationToken;

use self::conversation::{Conversation, Phase};
use self::pipes::{Writer, read_lines};
use super::tap::parent::Parent;
use super::tap::{CLIENT_POLL, GRACE, no_pipe, own_streams};
use super::{Ending, HiddenTools, Signals};
use crate::exit::{exit_frame, exit_message};
use crate::link::Backoff;
use crate::process::Process;
use crate::{Content, Direction, Envelope, Frame, Kind, Note, Observer, Program, Watched};

/// Below the 60 s after which most clients give up on a call that is held.
const START_LIMIT: Duration = Duration::from_secs(45);
/// Calls wait for a try that is at most this far off, and otherwise get the error.
const WORTH_WAITING: Duration = Duration::from_secs(1);
/// A stream that is idle this long after its server has ended is not waited for.
const DRAIN_IDLE_LIMIT: Duration = Duration::from_millis(300);
const STDERR_LINES: usize = 20;
const STDERR_LINE_BYTES: usize = 300;

/// Is told None once the new process is ready, or else why it is not.
pub type RestartRequest = oneshot::Sender<Option<String>>;

pub struct Reloading {
    pub watched: Watched,
    pub after_crash: bool,
    pub requests: UnboundedReceiver<RestartRequest>,
}

/// Runs the server on this process's own standard streams until the client leaves.
pub async fn reloading_tap(
    program: &Program,
    hidden: HiddenTools,
    reloading: Reloading,
    observer: Observer,
) -> Result<Ending> {
    let mut signals = Signals::catch();
    let [stdin, stdout, stderr] = own_streams().map_err(no_pipe)?;
    let mut tap = Tap {
        server: Some(Server::start(program, &observer)?),
        conversation: Conversation::new(hidden, observer.clone()),
        client: Some(read_lines(stdin, Direction::ToServer)),
        input_closed: CancellationToken::new(),
        stdout: Writer::new(stdout),
        stderr: Writer::new(stderr),
        last_stderr: VecDeque::new(),
        waiting: Vec::new(),
        backoff: Backoff::new(),
        next_try: None,
        last_status: None,
        program,
        reloading,
        observer,
    };
    let abandoned = abandoned_by(Parent::now(), tap.input_closed.clone());
    let signal = tokio::select! {
        () = tap.run() => None,
        () = abandoned => None,
        signal = signals.next() => Some(signal),
    };
    if let (Some(signal), Some(server)) = (signal, &mut tap.server) {
        server.process.signal(signal);
        server.process.wait_or_terminate(GRACE).await;
    }
    let ending = match signal {
        Some(signal) if tap.server.is_none() => Ending::Signal(signal),
        _ => {
            tap.stop_server(None).await;
            Ending::of(tap.last_status)
        }
    };
    tap.conversation.record_held();
    tokio::select! {
        _ = async { tokio::join!(tap.stdout.finish(), tap.stderr.finish()) } => {}
        _ = signals.next() => {}
    }
    Ok(ending)
}

/// Returns once the client has died and the server has had its time to leave. While our input is
/// open, the process that started us may just have handed it on.
async fn abandoned_by(client: Parent, input_closed: CancellationToken) {
    input_closed.cancelled().await;
    while client.is_alive() {
        sleep(CLIENT_POLL).await;
    }
    sleep(GRACE).await;
}

struct Server {
    process: Process,
    started: Instant,
    /// None once it is closed.
    input: Option<Writer>,
    output: UnboundedReceiver<Frame>,
    log: UnboundedReceiver<Frame>,
}

impl Server {
    fn start(program: &Program, observer: &Observer) -> Result<Self> {
        let (stdin, input) = io::pipe().map_err(no_pipe)?;
        let (output, stdout) = io::pipe().map_err(no_pipe)?;
        let (log, stderr) = io::pipe().map_err(no_pipe)?;
        let spawned =
            Process::spawn(program, [stdin.into(), stdout.into(), stderr.into()], observer);
        Ok(Self {
            process: spawned.inspect_err(|problem| observer(Frame::failure(problem)))?,
            started: Instant::now(),
            input: Some(Writer::new(input)),
            output: read_lines(output, Direction::ToClient),
            log: read_lines(log, Direction::ToClient),
        })
    }
}

enum Event {
    Client(Option<Frame>),
    Output(Frame),
    Stderr(Frame),
    Exit(Option<ExitStatus>),
    TooSlow,
    Look,
    Try,
    Request(RestartRequest),
}

struct Tap<'p> {
    program: &'p Program,
    reloading: Reloading,
    observer: Observer,
    conversation: Conversation,
    server: Option<Server>,
    /// None once the client has closed our input.
    client: Option<UnboundedReceiver<Frame>>,
    input_closed: CancellationToken,
    stdout: Writer,
    stderr: Writer,
    last_stderr: VecDeque<String>,
    /// Those who have asked for the restart that is under way.
    waiting: Vec<RestartRequest>,
    backoff: Backoff,
    next_try: Option<Instant>,
    last_status: Option<ExitStatus>,
}

impl Tap<'_> {
    async fn run(&mut self) {
        let mut next_look = Instant::now();
        while self.server.is_some() || (self.client.is_some() && self.conversation.has_begun) {
            match self.next_event(next_look).await {
                Event::Client(Some(frame)) => {
                    // A call right after a save must not run the old code.
                    if Envelope::parse(&frame.bytes).kind == Kind::Request {
                        self.restart_if_changed().await;
                    }
                    self.conversation.hear_client(frame);
                }
                Event::Client(None) => {
                    self.client = None;
                    self.input_closed.cancel();
                    if self.conversation.is_starting_for_nobody() {
                        return;
                    }
                }
                Event::Output(frame) => self.hear_output(frame),
                Event::Stderr(frame) => self.hear_stderr(frame),
                Event::Exit(status) => self.see_exit(status).await,
                Event::TooSlow => {
                    let seconds = START_LIMIT.as_secs();
                    let why = format!("The restarted server did not answer within {seconds} s.");
                    self.stop_server(Some(&why)).await;
                    self.give_up(&why);
                }
                Event::Look => {
                    self.restart_if_changed().await;
                    next_look = Instant::now() + self.reloading.watched.pause();
                }
                Event::Try => {
                    (self.observer)(Note::Reviving.frame(Direction::ToServer, ""));
                    self.start_server();
                }
                Event::Request(request) => {
                    self.waiting.push(request);
                    self.restart("it was asked for").await;
                }
            }
            self.deliver();
        }
    }

    async fn next_event(&mut self, next_look: Instant) -> Event {
        let is_starting = self.conversation.phase == Phase::Starting;
        let from_server = async {
            let server = self.server.as_mut()?;
            Some(tokio::select! {
                Some(frame) = server.output.recv() => Event::Output(frame),
                Some(frame) = server.log.recv() => Event::Stderr(frame),
                status = server.process.wait() => Event::Exit(status),
                () = sleep_until(server.started + START_LIMIT), if is_starting => Event::TooSlow,
            })
        };
        let may_restart = self.conversation.has_begun && self.client.is_some();
        let next_try = self.next_try;
        tokio::select! {
            Some(event) = from_server => event,
            Some(frame) = async { Some(self.client.as_mut()?.recv().await) } => Event::Client(frame),
            () = sleep_until(next_look), if may_restart => Event::Look,
            () = sleep_until(next_try.unwrap_or(next_look)), if next_try.is_some() => Event::Try,
            Some(request) = self.reloading.requests.recv(), if may_restart => Event::Request(request),
        }
    }

    fn deliver(&mut self) {
        for (direction, line) in self.conversation.outbox.drain(..) {
            match (direction, self.server.as_ref().and_then(|server| server.input.as_ref())) {
                (Direction::ToClient, _) => self.stdout.write_line(line),
                (Direction::ToServer, Some(input)) => input.write_line(line),
                (Direction::ToServer, None) => {}
            }
        }
        let failure = match &self.conversation.phase {
            Phase::Starting => return,
            Phase::Ready => None,
            Phase::Down(words) => Some(words.trim_start_matches("mcplumb: ")),
        };
        for request in self.waiting.drain(..) {
            // Whoever asked may have left.
            drop(request.send(failure.map(str::to_owned)));
        }
        if let (None, Some(server)) = (&self.client, &mut self.server) {
            server.input = None;
        }
    }

    /// Half a line would spoil the next process's first one.
    fn hear_output(&mut self, frame: Frame) {
        match frame.content {
            Content::Stray => (self.observer)(frame),
            _ => self.conversation.hear_server(frame),
        }
    }

    fn hear_stderr(&mut self, frame: Frame) {
        let start = &frame.bytes[..frame.bytes.len().min(STDERR_LINE_BYTES * 16)];
        self.last_stderr.push_back(code_page::readable(start));
        if self.last_stderr.len() > STDERR_LINES {
            self.last_stderr.pop_front();
        }
        self.stderr.write_line(frame.bytes.clone());
        (self.observer)(Frame { content: Content::Stderr, ..frame });
    }

    async fn restart_if_changed(&mut self) {
        if self.conversation.has_begun
            && let Some(file) = self.reloading.watched.take_change().await
        {
            self.backoff = Backoff::new();
            self.restart(&format!("{} has changed", file.display())).await;
        }
    }

    async fn restart(&mut self, cause: &str) {
        (self.observer)(Note::Restarting.frame(Direction::ToServer, cause));
        self.conversation.pause();
        self.stop_server(Some(&format!("The server was restarted, because {cause}."))).await;
        self.start_server();
    }

    fn start_server(&mut self) {
        self.next_try = None;
        self.last_stderr.clear();
        match Server::start(self.program, &self.observer) {
            Ok(server) => {
                self.server = Some(server);
                self.conversation.greet();
            }
            Err(problem) => self.give_up(&problem.to_string()),
        }
    }

    /// Open requests get `why` in their error. Without it they stay unanswered.
    async fn stop_server(&mut self, why: Option<&str>) {
        let Some(server) = &mut self.server else { return };
        server.input = None;
        let status = server.process.terminate(GRACE).await;
        self.hear_the_rest().await;
        if let Some(why) = why {
            self.conversation.lose_server(why);
        }
        self.record_exit(status);
    }

    async fn see_exit(&mut self, status: Option<ExitStatus>) {
        let was_starting = self.conversation.phase == Phase::Starting;
        let lifetime = self.server.as_ref().map(|it| it.started.elapsed()).unwrap_or_default();
        self.hear_the_rest().await;
        // The client knows what to do with a server that never worked, or that it has sent away.
        if !self.conversation.has_begun || (self.client.is_none() && !was_starting) {
            return self.record_exit(status);
        }
        self.conversation.pause();
        let stopped = exit_message(status).en;
        self.conversation.lose_server(&self.with_stderr(&stopped));
        if !was_starting {
            (self.observer)(Note::LeftUnasked.frame(Direction::ToClient, ""));
        }
        self.record_exit(status);
        if self.reloading.after_crash && self.client.is_some() {
            self.backoff.stream_lasted(lifetime);
            let pause = self.backoff.next_pause();
            self.next_try = Some(Instant::now() + pause);
            if pause <= WORTH_WAITING && !was_starting {
                return;
            }
        }
        self.give_up(&format!("The server is not running. {stopped}"));
    }

    async fn hear_the_rest(&mut self) {
        let Some(mut server) = self.server.take() else { return };
        server.process.kill_descendants().await;
        // A detached daemon may hold the pipes open, and go on writing.
        let deadline = Instant::now() + GRACE;
        while let Ok(Some(frame)) = timeout(DRAIN_IDLE_LIMIT, server.output.recv()).await {
            self.hear_output(frame);
            if Instant::now() > deadline {
                break;
            }
        }
        while let Ok(Some(frame)) = timeout(DRAIN_IDLE_LIMIT, server.log.recv()).await {
            self.hear_stderr(frame);
            if Instant::now() > deadline {
                break;
            }
        }
    }

    /// What is still to be sent to the server was meant for this process, and is dropped with it.
    fn record_exit(&mut self, status: Option<ExitStatus>) {
        (self.observer)(exit_frame(status));
        self.last_status = status;
        self.deliver();
    }

    fn give_up(&mut self, why: &str) {
        let fix = "Save its code again, or run `mcplumb restart`.";
        self.conversation.give_up(self.with_stderr(&format!("{why} {fix}")));
    }

    fn with_stderr(&self, words: &str) -> String {
        // Masked before it is cut, since half a secret is not known.
        let masked = mask::text(&Vec::from(self.last_stderr.clone()).join("\n"));
        let lines = masked.lines().map(|line| &line[..line.floor_char_boundary(STDERR_LINE_BYTES)]);
        lines.fold(mask::text(words), |all, line| all + "\n" + line)
    }
}
