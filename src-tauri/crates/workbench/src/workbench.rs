//! Builds the parts, from the bottom up. A part can use only those that it is handed here.

use std::sync::Arc;

use mcplumb_findings::Problem;
use parking_lot::Mutex;

use crate::Surroundings;
use crate::acceptance::Acceptance;
use crate::changes::BridgeCheck;
use crate::changes::Changes;
use crate::changes::Planner;
use crate::checkup::Checkups;
use crate::client_files::ClientFiles;
use crate::events::Events;
use crate::fixer::Fixer;
use crate::investigator::Investigator;
use crate::journal::Journal;
use crate::known_secrets::KnownSecrets;
use crate::launcher::Launcher;
use crate::login_shell::LoginShell;
use crate::logins::Logins;
use crate::models::Models;
use crate::preferences::Preferences;
use crate::probe::Prober;
use crate::profiles::Profiles;
use crate::repairs::Repairs;
use crate::seen_tools::SeenTools;
use crate::servers::Servers;
use crate::store::UserStore;
use crate::traffic_log::TrafficLog;
use crate::typed_in::TypedInServers;
use crate::vault::Vault;
// part imports

pub struct Workbench {
    pub surroundings: Arc<Surroundings>,
    pub(crate) store: Arc<UserStore>,
    pub events: Arc<Events>,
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
    pub seen_tools: Arc<SeenTools>,
    pub prober: Arc<Prober>,
    pub journal: Arc<Journal>,
    pub changes: Arc<Changes>,
    pub servers: Arc<Servers>,
    pub checkups: Arc<Checkups>,
    pub fixer: Arc<Fixer>,
    // part fields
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
        let seen_tools = SeenTools::new(&store, &files, &log);
        let prober = Prober::new(&surroundings, &launcher, &log, &seen_tools);
        let repairs = Repairs::new(&surroundings);
        let journal = Journal::new(&store, &vault, &files);
        let bridge_check = BridgeCheck::new(&launcher, &prober);
        let planner = Planner::new(&files, &acceptance, &bridge_check, &models, &repairs, &journal);
        let changes =
            Changes::new(&surroundings, &planner, &journal, &profiles, &acceptance, &events);
        let servers = Servers::new(&surroundings, &files, &acceptance, &preferences);
        let investigator = Investigator::new(&surroundings, &launcher, &prober, &log, &login_shell);
        let checkups = Checkups::new(
            &surroundings,
            &files,
            &launcher,
            &investigator,
            &seen_tools,
            &models,
            &repairs,
        );
        let fixer = Fixer::new(&files, &checkups, &repairs, &changes);
        // parts built
        Arc::new(Self {
            surroundings,
            store,
            events,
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
            seen_tools,
            prober,
            journal,
            changes,
            servers,
            checkups,
            fixer,
            /* part names */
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
