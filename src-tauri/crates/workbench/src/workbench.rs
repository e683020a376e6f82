//! Builds the parts, from the bottom up. A part can use only those that it is handed here.

use std::sync::Arc;

use mcplumb_findings::Problem;
use parking_lot::Mutex;
use tokio::sync::Semaphore;

use crate::Surroundings;
use crate::acceptance::Acceptance;
use crate::client_files::ClientFiles;
use crate::events::Events;
use crate::known_secrets::KnownSecrets;
use crate::launcher::Launcher;
use crate::login_shell::LoginShell;
use crate::logins::Logins;
use crate::models::Models;
use crate::preferences::Preferences;
use crate::profiles::Profiles;
use crate::store::UserStore;
use crate::traffic_log::TrafficLog;
use crate::typed_in::TypedInServers;
use crate::vault::Vault;
// part imports

const PARALLEL_STARTS: usize = 32;

pub struct Workbench {
    pub surroundings: Arc<Surroundings>,
    pub(crate) store: Arc<UserStore>,
    pub events: Arc<Events>,
    pub(crate) login_shell: Arc<LoginShell>,
    pub(crate) vault: Arc<Vault>,
    pub preferences: Arc<Preferences>,
    pub(crate) files: Arc<ClientFiles>,
    pub(crate) log: Arc<TrafficLog>,
    pub acceptance: Arc<Acceptance>,
    pub typed_in: Arc<TypedInServers>,
    pub(crate) launcher: Arc<Launcher>,
    pub logins: Arc<Logins>,
    pub profiles: Arc<Profiles>,
    pub models: Arc<Models>,
    pub(crate) secrets: Arc<KnownSecrets>,
    // part fields
    pub(crate) starts: Semaphore,
    pub(crate) previews: Mutex<crate::changes::Previews>,
    pub(crate) repairs: Mutex<crate::checkup::Repairs>,
    pub(crate) playground: crate::playground::Playground,
    pub(crate) proxies: Mutex<Vec<crate::traffic::RunningProxy>>,
    pub(crate) jobs: crate::api::Jobs,
}

impl Workbench {
    /// Opens nothing yet.
    pub fn new(surroundings: Surroundings) -> Arc<Self> {
        let surroundings = Arc::new(surroundings);
        let store = Arc::new(UserStore::new(&surroundings.data_dir));
        let events = Events::new(&surroundings);
        let login_shell = LoginShell::new(&surroundings);
        let vault = Vault::new(&surroundings, &store);
        let preferences = Preferences::new(&surroundings, &store, &events);
        let files = ClientFiles::new(&surroundings, &store);
        let log = TrafficLog::new(&surroundings, &events);
        let acceptance = Acceptance::new(&store, &files, &events);
        let typed_in = TypedInServers::new(&surroundings, &store, &vault, &events);
        let launcher = Launcher::new(&surroundings, &files, &acceptance);
        let logins = Logins::new(&surroundings, &launcher, &events);
        let profiles = Profiles::new(&surroundings, &store, &vault, &events);
        let models = Models::new(&files, &profiles);
        let secrets = KnownSecrets::new(&surroundings, &files, &typed_in, &profiles, &log);
        // parts built
        Arc::new(Self {
            surroundings,
            store,
            events,
            login_shell,
            vault,
            preferences,
            files,
            log,
            acceptance,
            typed_in,
            launcher,
            logins,
            profiles,
            models,
            secrets,
            /* part names */
            starts: Semaphore::new(PARALLEL_STARTS),
            previews: Mutex::default(),
            repairs: Mutex::default(),
            playground: Default::default(),
            proxies: Mutex::default(),
            jobs: Default::default(),
        })
    }

    /// Stops every server that is still connected, and stores what is left of the traffic.
    /// Returns why some of that could not be stored.
    pub async fn shut_down(&self) -> Option<Problem> {
        self.disconnect_all().await;
        self.log.finish().await
    }
}
