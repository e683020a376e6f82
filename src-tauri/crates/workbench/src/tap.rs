//! `mcplumb tap`, which clients start in place of a recorded server.

use std::ffi::OsString;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use mcplumb_clients::{Host, LocalCommand, Pair, Reload, RemoteTransport, Server};
use mcplumb_findings::{Code, Problem, Result, ServerId, text};
use mcplumb_mcp::relay::{self, BridgeOptions, Ending, HiddenTools, Reloading};
use mcplumb_mcp::{Frame, Observer, Program, Remote, Route, Watched};
use mcplumb_traffic::{Label, Origin, Recorder};

use crate::Surroundings;
use crate::login_file::LoginFile;
use crate::recorded::SessionSetup;
use crate::restarts;

/// How long an ending tap waits for a log that nobody writes to.
const STALL_LIMIT: Duration = Duration::from_secs(3);
/// How long it waits for one that is busy.
const BUSY_LIMIT: Duration = Duration::from_secs(30);
/// A huge frame is parsed before any of it is written. This is the pace of a slow machine.
const PREPARED_BYTES_PER_SECOND: usize = 2 << 20;

#[derive(Default)]
pub struct TapRequest {
    pub client: Option<String>,
    pub name: Option<String>,
    pub file: Option<String>,
    pub project: Option<String>,
    pub hidden_tools: Vec<String>,
    pub reload: Option<Reload>,
    pub no_log: bool,
    /// Empty for a remote server.
    pub command: Vec<OsString>,
    pub url: Option<String>,
    /// The variable that holds the URL.
    pub url_env: Option<String>,
    /// None tries Streamable HTTP, then legacy SSE.
    pub transport: Option<RemoteTransport>,
    pub headers: Vec<Pair>,
    /// Headers whose value is in the named variable.
    pub env_headers: Vec<Pair>,
    pub bearer_env: Option<String>,
}

/// Relays until the server or the client ends. It reads no config and opens only the traffic log.
pub async fn run_tap(surroundings: &Surroundings, mut request: TapRequest) -> Result<Ending> {
    if let Some(words) = request.words_of_command_line(surroundings.here()) {
        request.command.splice(..1, words.into_iter().map(OsString::from));
    }
    if request.no_log {
        return relay(surroundings, request, Arc::new(|_| {})).await;
    }
    let recorder = Recorder::new(&surroundings.data_dir, |problem| {
        complain(&format!("traffic flows, but is not being stored. {problem}"));
    });
    let setup = request.setup(surroundings);
    let recording = recorder.open_with_setup(request.label(surroundings), Some(setup.to_json()));
    let (record, largest_frame) = (recording.observer(), Arc::new(AtomicUsize::new(0)));
    let observer = {
        let largest_frame = largest_frame.clone();
        move |frame: Frame| {
            largest_frame.fetch_max(frame.bytes.len(), Ordering::Relaxed);
            record(frame);
        }
    };
    let ending = relay(surroundings, request, Arc::new(observer)).await;
    drop(recording);
    wait_for_log(&recorder, &surroundings.data_dir, largest_frame.load(Ordering::Relaxed));
    let lost = recorder.finish(Duration::ZERO);
    if lost > 0 {
        complain(&format!("{lost} frames could not be stored."));
    }
    ending
}

/// The client is waiting for our exit. A log that is being written is worth a wait, and one that is
/// stuck is not.
fn wait_for_log(recorder: &Recorder, data_dir: &Path, largest_frame: usize) {
    let patience =
        STALL_LIMIT + Duration::from_secs((largest_frame / PREPARED_BYTES_PER_SECOND) as u64);
    let last_write = || mcplumb_traffic::last_written(data_dir);
    let deadline = Instant::now() + BUSY_LIMIT;
    while Instant::now() < deadline {
        let (started, written_before) = (Instant::now(), last_write());
        if recorder.flush(patience) {
            return;
        }
        // The recorder gives up early when storing fails.
        let has_failed = started.elapsed() < patience;
        if has_failed || last_write() == written_before {
            return;
        }
    }
}

async fn relay(
    surroundings: &Surroundings,
    request: TapRequest,
    observer: Observer,
) -> Result<Ending> {
    let Surroundings { host, data_dir, current_dir } = surroundings;
    let hidden = HiddenTools(request.hidden_tools.clone());
    if let Some(url) = request.url(host) {
        let remote = Remote {
            headers: request.headers(host),
            wires: crate::target::wires(request.transport.unwrap_or(RemoteTransport::Http), true),
            route: Route::Usual,
            authorizer: Some(LoginFile::of(data_dir, &url).authorizer(&url, &observer, None)),
            url,
        };
        let client_answers = match request.client.as_deref().map(mcplumb_clients::client) {
            Some(Ok(client)) => client.speech(mcplumb_clients::Transport::Stdio).answers,
            _ => true,
        };
        return Ok(relay::bridge(remote, BridgeOptions { hidden, client_answers }, observer).await);
    }
    let Some((command, args)) = request.command.split_first() else {
        return Err(Problem::new(
            Code::Usage,
            text!("The tap has no command and no URL.", "tap 既没有命令也没有 URL。"),
        ));
    };
    let cwd = current_dir.clone().unwrap_or_else(|| ".".into());
    let program = Program { command: command.clone(), args: args.to_vec(), env: None, cwd };
    let Some(Reload { watch, after_crash }) = request.reload.clone() else {
        return relay::tap(&program, hidden, observer).await;
    };
    // Its errors quote the server's stderr, and the client hands them to a model.
    let env = host.env.iter().map(|(name, value)| Pair::new(name, value)).collect();
    Server::from(LocalCommand { env, ..LocalCommand::from_words(&request.words()) })
        .remember_secrets();
    let (requests, _listening) = restarts::listen(data_dir, request.label(surroundings).identity);
    let reloading = Reloading { watched: Watched::new(watch), after_crash, requests };
    relay::reloading_tap(&program, hidden, reloading, observer).await
}

/// A client may show its servers' stderr nowhere, so this is logged too.
fn complain(line: &str) {
    tracing::warn!("{line}");
    if let Err(error) = writeln!(std::io::stderr(), "mcplumb: {line}") {
        tracing::debug!("stderr is closed: {error}");
    }
}

impl TapRequest {
    fn url(&self, host: &Host) -> Option<String> {
        match &self.url_env {
            Some(variable) => host.var(variable).map(str::to_owned),
            None => self.url.clone(),
        }
    }

    /// One whose variable has no value is left out.
    fn headers(&self, host: &Host) -> Vec<(String, String)> {
        let mut headers: Vec<_> =
            self.headers.iter().map(|header| (header.name.clone(), header.value.clone())).collect();
        for header in &self.env_headers {
            if let Some(value) = host.var(&header.value) {
                headers.push((header.name.clone(), value.to_owned()));
            }
        }
        if let Some(token) = self.bearer_env.as_ref().and_then(|variable| host.var(variable)) {
            headers.push(("Authorization".to_owned(), format!("Bearer {token}")));
        }
        headers
    }

    /// Where the command is a whole line, which its client would have split.
    fn words_of_command_line(&self, folder: &Path) -> Option<Vec<String>> {
        let client = mcplumb_clients::client(self.client.as_deref()?).ok()?;
        client.split_command(self.command.first()?.to_str()?, folder)
    }

    fn words(&self) -> Vec<String> {
        self.command.iter().map(|word| word.to_string_lossy().into()).collect()
    }

    fn setup(&self, surroundings: &Surroundings) -> SessionSetup {
        let host = &surroundings.host;
        match self.url(host) {
            Some(url) => SessionSetup::remote(&url, &self.headers(host)),
            None => SessionSetup::local(&self.words(), &host.env, surroundings.here()),
        }
    }

    fn label(&self, surroundings: &Surroundings) -> Label {
        let host = &surroundings.host;
        let server = match self.url(host) {
            Some(url) => Server::remote(&url),
            None => Server::stdio(&self.words()),
        };
        let name = self.name.clone().unwrap_or_else(|| mcplumb_clients::suggest_name(&server));
        let identity = match (self.client.clone(), self.file.clone()) {
            (Some(client), Some(file)) => Some(ServerId::Entry {
                client,
                file,
                project: self.project.clone(),
                name: name.clone(),
            }),
            (Some(_), None) => None,
            (None, _) => Some(server.typed_in_identity(surroundings.here())),
        };
        Label { origin: Origin::Tap, client: self.client.clone(), server: name, identity }
    }
}
