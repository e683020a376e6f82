//! The use cases that the window and the command line share. It joins the other crates and knows no front.

mod acceptance;
pub mod api;
mod changes;
pub mod checkup;
mod destination;
mod logins;
mod models;
mod own_log;
mod ownership;
mod playground;
mod probe;
mod reading;
mod replay;
mod servers;
mod settings;
mod shell;
mod store;
mod tap;
mod target;
pub mod traffic;
mod typed_in;
mod upgrade;
mod vault;
mod watch;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};

use mcplumb_clients::Host;
use mcplumb_findings::{Problem, Result};
use mcplumb_traffic::{Log, Recorder};
use serde::Serialize;
use tokio::sync::{OnceCell, Semaphore, broadcast};
use ts_rs::TS;

pub use changes::{Action, HistoryItem, Preview};
pub use models::{ClientModel, ModelsOverview, Saved};
pub use playground::{
    Call, ConnectOptions, Offerings, Operation, Outcome, SavedCall, SavedRun, result_as_text,
};
pub use probe::{ProbeOptions, ProbeReport};
pub use servers::{Overview, ServerRow, SourceRow};
pub use tap::{TapRequest, run_tap};
pub use target::Target;

/// Servers that are started side by side. Starting is mostly waiting, so this is well above the number of cores.
const PARALLEL_STARTS: usize = 32;

/// What has changed. A front reads the new state when it hears of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Topic {
    Files,
    Traffic,
    Playground,
}

/// Where a workbench runs.
#[derive(Clone)]
pub struct Surroundings {
    pub host: Host,
    pub data_dir: PathBuf,
    /// The current folder, for a front that has one. Its project files are read too.
    pub here: Option<PathBuf>,
}

impl Surroundings {
    pub fn current(data_dir: Option<PathBuf>) -> Result<Self> {
        let host = Host::current()?;
        let data_dir = data_dir
            .or_else(|| host.path_var("MCPLUMB_DATA_DIR"))
            .unwrap_or_else(|| ownership::default_data_dir(&host));
        let data_dir =
            std::path::absolute(&data_dir).map_err(|error| Problem::io(&data_dir, &error))?;
        Ok(Self { host, data_dir, here: std::env::current_dir().ok() })
    }

    pub fn has_display(&self) -> bool {
        match self.host.os {
            mcplumb_clients::Os::Linux => {
                self.host.var("DISPLAY").or(self.host.var("WAYLAND_DISPLAY")).is_some()
            }
            _ => self.host.var("SSH_CONNECTION").is_none(),
        }
    }
}

pub struct Workbench {
    pub surroundings: Surroundings,
    recorder: Recorder,
    vault: vault::Vault,
    topics: broadcast::Sender<Topic>,
    starts: Semaphore,
    reading: reading::SharedReading,
    store: Arc<store::UserStore>,
    log: OnceCell<Log>,
    shell: OnceCell<Option<shell::Variables>>,
    storage_trouble: Arc<Mutex<Option<Problem>>>,
    previews: Mutex<changes::Previews>,
    repairs: Mutex<checkup::Repairs>,
    playground: playground::Playground,
    proxies: Mutex<Vec<traffic::RunningProxy>>,
    jobs: api::Jobs,
}

impl Workbench {
    /// Opens nothing yet.
    pub fn new(surroundings: Surroundings) -> Arc<Self> {
        let topics = broadcast::Sender::new(64);
        let storage_trouble = Arc::new(Mutex::new(None));
        let (trouble, told) = (storage_trouble.clone(), topics.clone());
        let recorder = Recorder::new(&surroundings.data_dir, move |problem| {
            *locked(&trouble) = Some(problem.clone());
            told.send(Topic::Traffic).ok();
        });
        Arc::new(Self {
            store: Arc::new(store::UserStore::new(&surroundings.data_dir)),
            vault: vault::Vault::new(&surroundings),
            starts: Semaphore::new(PARALLEL_STARTS),
            reading: reading::SharedReading::default(),
            surroundings,
            recorder,
            topics,
            storage_trouble,

            log: OnceCell::new(),
            shell: OnceCell::new(),
            previews: Mutex::default(),
            repairs: Mutex::default(),
            playground: playground::Playground::default(),
            proxies: Mutex::default(),
            jobs: api::Jobs::default(),
        })
    }

    pub fn topics(&self) -> broadcast::Receiver<Topic> {
        self.topics.subscribe()
    }

    /// Stops every server that is still connected, and stores what is left. Returns why some of it could not be.
    pub async fn shut_down(&self) -> Option<Problem> {
        self.disconnect_all().await;
        let recorder = self.recorder.clone();
        let lost = blocking(move || recorder.finish(std::time::Duration::from_secs(10))).await;
        locked(&self.storage_trouble).clone().filter(|_| lost > 0)
    }

    /// Where a client would have been started.
    fn here(&self) -> PathBuf {
        self.surroundings.here.clone().unwrap_or_else(|| self.surroundings.host.home.clone())
    }

    fn announce(&self, topic: Topic) {
        self.topics.send(topic).ok();
    }
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    tokio::task::spawn_blocking(work)
        .await
        .unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("not poisoned")
}
