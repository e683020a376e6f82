//! Asking running taps to restart their server. Each tap holds a file locked, and looks beside it
//! for requests, which it answers with another file.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use mcplumb_clients::Entry;
use mcplumb_database::{create_locked, is_locked, open_private};
use mcplumb_findings::{Code, Problem, Result, ServerId, Text, text};
use mcplumb_mcp::relay::RestartRequest;
use serde::Serialize;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::sync::oneshot;
use tokio::time::{Instant, sleep};
use ts_rs::TS;

use crate::Surroundings;
use crate::client_files::ClientFiles;

const LOCK: &str = "lock";
const REQUEST: &str = "request";
const ANSWER: &str = "answer";
const POLL: Duration = Duration::from_millis(100);
/// More than a tap gives a new process.
const ANSWER_LIMIT: Duration = Duration::from_secs(60);

#[derive(Serialize, TS)]
pub struct Restarted {
    pub summary: Text,
    /// Each of a client's conversations has a server of its own.
    pub sessions: usize,
}

pub struct Restarts {
    surroundings: Arc<Surroundings>,
    files: Arc<ClientFiles>,
}

impl Restarts {
    pub(crate) fn new(surroundings: &Arc<Surroundings>, files: &Arc<ClientFiles>) -> Arc<Self> {
        Arc::new(Self { surroundings: surroundings.clone(), files: files.clone() })
    }

    /// Returns once every new process has had its handshake.
    pub async fn restart(&self, id: String) -> Result<Restarted> {
        let entry = self.files.catalog_for(&id).await.entry(&id)?;
        let identity = entry.wrapper.as_ref().and_then(|tap| tap.identity());
        let folder = folder_of(&self.surroundings.data_dir, &identity.unwrap_or(entry.identity()));
        let taps = living_taps(&folder);
        if taps.is_empty() {
            return Err(nothing_to_restart(&entry));
        }
        let address = &entry.address;
        for answer in join_all(taps.iter().map(|tap| ask(tap))).await {
            if let Some(failure) = answer? {
                let message = text!("{address} did not start again.", "{address} 未能重新启动。");
                let fix = text!(
                    "Its calls get this error until it starts: at the next save if it is watched, or else the next restart.",
                    "在它成功启动之前，对它的调用都会得到此错误；若在监视中，下次保存时会再试，否则请再次重启。"
                );
                return Err(Problem::new(Code::Exited, message).fix(fix).evidence(&failure));
            }
        }
        let summary = match taps.len() {
            1 => text!("Restarted {address}.", "已重启 {address}。"),
            count => text!(
                "Restarted {address} in {count} sessions.",
                "已在 {count} 个会话中重启 {address}。"
            ),
        };
        Ok(Restarted { summary, sessions: taps.len() })
    }
}

fn nothing_to_restart(entry: &Entry) -> Problem {
    let (address, label) = (&entry.address, entry.source.client.label);
    let message = text!(
        "{label} is not running {address} through a tap that can restart it.",
        "{label} 当前没有通过可重启的 tap 运行 {address}。"
    );
    let fix = match entry.reload() {
        Some(_) => text!(
            "Start {label}. If it has been running since before you set this up, restart it once.",
            "请启动 {label}。如果它在你完成此设置之前就已在运行，请重启它一次。"
        ),
        None => text!(
            "Run `mcplumb record on {address} --restartable`, and restart {label} once.",
            "请运行 `mcplumb record on {address} --restartable`，并重启 {label} 一次。"
        ),
    };
    Problem::new(Code::NotRunning, message).fix(fix)
}

fn folder_of(data_dir: &Path, server: &ServerId) -> PathBuf {
    data_dir.join("restarts").join(server.key())
}

/// Their folders. Those that dead ones have left are removed.
fn living_taps(folder: &Path) -> Vec<PathBuf> {
    let taps = fs::read_dir(folder).into_iter().flatten().flatten().map(|tap| tap.path());
    // One without its lock is just being made.
    let (living, dead): (Vec<_>, Vec<_>) =
        taps.filter(|tap| tap.join(LOCK).exists()).partition(|tap| is_alive(tap));
    dead.iter().for_each(|tap| remove_folder(tap));
    living
}

fn is_alive(tap: &Path) -> bool {
    is_locked(&tap.join(LOCK))
}

fn remove_folder(tap: &Path) {
    if let Err(error) = fs::remove_dir_all(tap) {
        tracing::debug!("{} was not removed: {error}", tap.display());
    }
}

/// Gives the tap's words if the server did not start.
async fn ask(tap: &Path) -> Result<Option<String>> {
    let request = tap.join(uuid::Uuid::new_v4().to_string()).with_extension(REQUEST);
    let answer = request.with_extension(ANSWER);
    open_private(&request).map_err(|error| Problem::io(&request, &error))?;
    let deadline = Instant::now() + ANSWER_LIMIT;
    // The tap removes the request once its answer is whole.
    while request.exists() && is_alive(tap) && Instant::now() < deadline {
        sleep(POLL / 4).await;
    }
    let words = fs::read_to_string(&answer);
    for file in [request, answer].iter().filter(|file| file.exists()) {
        fs::remove_file(file).map_err(|error| Problem::io(file, &error))?;
    }
    match words {
        Ok(words) => Ok(Some(words).filter(|words| !words.is_empty())),
        Err(_) => {
            let message = text!(
                "The client has left, or has not finished its first handshake.",
                "客户端已经退出，或尚未完成第一次握手。"
            );
            Err(Problem::new(Code::NotRunning, message))
        }
    }
}

/// A tap's end of it, for as long as this lives.
pub(crate) struct Listening {
    folder: PathBuf,
    _lock: File,
}

impl Drop for Listening {
    fn drop(&mut self) {
        remove_folder(&self.folder);
    }
}

/// A tap that cannot be asked still watches its files.
pub(crate) fn listen(
    data_dir: &Path,
    server: Option<ServerId>,
) -> (UnboundedReceiver<RestartRequest>, Option<Listening>) {
    let (sender, requests) = unbounded_channel();
    let Some(server) = server else { return (requests, None) };
    let folder = folder_of(data_dir, &server).join(uuid::Uuid::new_v4().to_string());
    match create_locked(&folder.join(LOCK)) {
        Ok(lock) => {
            tokio::spawn(answer_requests(folder.clone(), sender));
            (requests, Some(Listening { folder, _lock: lock }))
        }
        Err(error) => {
            tracing::warn!("`mcplumb restart` cannot reach this tap: {error}");
            (requests, None)
        }
    }
}

async fn answer_requests(folder: PathBuf, tap: UnboundedSender<RestartRequest>) {
    loop {
        sleep(POLL).await;
        let files = fs::read_dir(&folder).into_iter().flatten().flatten().map(|file| file.path());
        let requests: Vec<_> =
            files.filter(|file| file.extension().is_some_and(|it| it == REQUEST)).collect();
        if requests.is_empty() {
            continue;
        }
        let (sender, outcome) = oneshot::channel();
        let (Ok(()), Ok(failure)) = (tap.send(sender), outcome.await) else { return };
        for request in requests {
            let written =
                fs::write(request.with_extension(ANSWER), failure.as_deref().unwrap_or(""));
            if let Err(error) = written.and_then(|()| fs::remove_file(request)) {
                return tracing::warn!("`mcplumb restart` gets no more answers: {error}");
            }
        }
    }
}
