//! Builds the parts, from the bottom up. A part can use only those that it is handed here.

use std::sync::Arc;

use mcplumb_findings::Problem;

use crate::Surroundings;
use crate::acceptance::Acceptance;
use crate::ask_client::ClientAsker;
use crate::changes::{BridgeCheck, Changes, Imports, OwnThings, Planner, ToolNames};
use crate::chat::ModelChat;
use crate::checkup::Checkups;
use crate::client_files::ClientFiles;
use crate::events::Events;
use crate::explain::Explainer;
use crate::fixer::Fixer;
use crate::health::{Healths, VerdictStore};
use crate::inputs::Inputs;
use crate::investigator::Investigator;
use crate::journal::Journal;
use crate::known_secrets::KnownSecrets;
use crate::launcher::Launcher;
use crate::login_shell::LoginShell;
use crate::logins::Logins;
use crate::models::Models;
use crate::pages::Pages;
use crate::path_setup::PathSetup;
use crate::playground::Playground;
use crate::preferences::Preferences;
use crate::probe::Prober;
use crate::profiles::Profiles;
use crate::proxies::Proxies;
use crate::repairs::Repairs;
use crate::replay::Replays;
use crate::restarts::Restarts;
use crate::saved_calls::SavedCalls;
use crate::secrets::Secrets;
use crate::seen_tools::SeenTools;
use crate::servers::Servers;
use crate::sets::Sets;
use crate::setup::Setups;
use crate::store::UserStore;
use crate::trace::Traces;
use crate::traffic::TrafficView;
use crate::traffic_log::TrafficLog;
use crate::typed_in::TypedInServers;
use crate::upgrade::Upgrade;
use crate::vault::Vault;
use crate::watch::Watcher;

/// The parts that a front may call.
pub struct Workbench {
    pub events: Arc<Events>,
    pub preferences: Arc<Preferences>,
    log: Arc<TrafficLog>,
    pub(crate) known_secrets: Arc<KnownSecrets>,
    pub acceptance: Arc<Acceptance>,
    pub inputs: Arc<Inputs>,
    pub typed_in: Arc<TypedInServers>,
    pub logins: Arc<Logins>,
    pub profiles: Arc<Profiles>,
    pub models: Arc<Models>,
    pub seen_tools: Arc<SeenTools>,
    pub health: Arc<Healths>,
    pub prober: Arc<Prober>,
    pub journal: Arc<Journal>,
    pub changes: Arc<Changes>,
    pub imports: Arc<Imports>,
    pub servers: Arc<Servers>,
    pub sets: Arc<Sets>,
    pub restarts: Arc<Restarts>,
    pub secrets: Arc<Secrets>,
    pub setups: Arc<Setups>,
    pub asker: Arc<ClientAsker>,
    pub checkups: Arc<Checkups>,
    pub fixer: Arc<Fixer>,
    pub explainer: Arc<Explainer>,
    pub playground: Arc<Playground>,
    pub pages: Arc<Pages>,
    pub chat: Arc<ModelChat>,
    pub saved_calls: Arc<SavedCalls>,
    pub replays: Arc<Replays>,
    pub proxies: Arc<Proxies>,
    pub traces: Arc<Traces>,
    pub traffic: Arc<TrafficView>,
    pub path_setup: Arc<PathSetup>,
    pub upgrade: Arc<Upgrade>,
    pub watcher: Arc<Watcher>,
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
        let verdicts = VerdictStore::new(&surroundings, &events);

        let acceptance = Acceptance::new(&store, &files, &events);
        let typed_in = TypedInServers::new(&surroundings, &store, &vault, &events);
        let inputs = Inputs::new(&files, &acceptance, &log, &events);
        let launcher =
            Launcher::new(&surroundings, &files, &acceptance, &inputs, &login_shell, &log);
        let logins = Logins::new(&surroundings, &launcher, &events);
        let profiles = Profiles::new(&surroundings, &store, &vault, &events);
        let models = Models::new(&files, &profiles, &verdicts);
        let journal = Journal::new(&surroundings, &store, &vault, &files);
        let secrets =
            KnownSecrets::new(&surroundings, &files, &typed_in, &profiles, &journal, &log);
        let seen_tools = SeenTools::new(&store, &files, &log);
        let health = Healths::new(
            &surroundings,
            &files,
            &acceptance,
            &launcher,
            &log,
            &seen_tools,
            &verdicts,
        );
        let prober = Prober::new(&surroundings, &launcher, &log, &seen_tools, &health);

        let repairs = Repairs::new(&surroundings);
        let own = OwnThings::new(&store, &profiles);
        let planner = Arc::new(Planner {
            files: files.clone(),
            acceptance: acceptance.clone(),
            bridge_check: BridgeCheck::new(&launcher, &prober),
            tool_names: ToolNames::new(&seen_tools, &launcher, &prober),
            models: models.clone(),
            repairs: repairs.clone(),
            journal: journal.clone(),
            own: own.clone(),
        });
        let changes = Changes::new(
            &surroundings,
            &planner,
            &journal,
            &own,
            &acceptance,
            &preferences,
            &events,
        );
        let imports = Imports::new(&surroundings, &files, &acceptance, &launcher, &prober);
        let servers = Servers::new(&surroundings, &files, &acceptance, &preferences, &health);

        let investigator = Investigator::new(&surroundings, &launcher, &prober, &log, &login_shell);
        let asker = ClientAsker::new(&surroundings, &files, &acceptance, &login_shell, &health);
        let checkups = Checkups::new(
            &surroundings,
            &files,
            &investigator,
            &seen_tools,
            &models,
            &repairs,
            &health,
        );
        let explainer = Explainer::new(&surroundings, &health, &checkups, &models);
        let fixer = Fixer::new(&files, &checkups, &repairs, &changes);

        let playground =
            Playground::new(&surroundings, &launcher, &logins, &prober, &log, &typed_in, &events);
        let pages = Pages::new(&playground, &logins, &preferences, &log, &events);
        let chat = ModelChat::new(&playground, &profiles, &events);
        let saved_calls =
            SavedCalls::new(&surroundings, &store, &vault, &files, &secrets, &playground, &events);
        let replays = Replays::new(&surroundings, &files, &launcher, &typed_in, &log);
        let proxies = Proxies::new(&surroundings, &log);
        let traces = Traces::new(&surroundings, &files, &acceptance, &log, &verdicts);
        let traffic = TrafficView::new(&log, &secrets, &replays);

        let upgrade =
            Upgrade::new(&surroundings, &store, &vault, &secrets, &typed_in, &saved_calls);
        let watcher = Watcher::new(&files, &log, &verdicts, &events);

        Arc::new(Self {
            path_setup: PathSetup::new(&surroundings),
            secrets: Secrets::new(&files, &profiles),
            setups: Setups::new(&surroundings, &files, &own),
            sets: Sets::new(&store, &files),
            restarts: Restarts::new(&surroundings, &files),
            events,
            preferences,
            log,
            known_secrets: secrets,
            acceptance,
            inputs,
            typed_in,
            logins,
            profiles,
            models,
            seen_tools,
            health,
            prober,
            journal,
            changes,
            imports,
            servers,
            asker,
            checkups,
            fixer,
            explainer,
            playground,
            pages,
            chat,
            saved_calls,
            replays,
            proxies,
            traces,
            traffic,
            upgrade,
            watcher,
        })
    }

    /// Stops every server that is still connected, and stores what is left of the traffic.
    /// Returns why some of that could not be stored.
    pub async fn shut_down(&self) -> Option<Problem> {
        self.playground.disconnect_all().await;
        self.log.finish().await
    }
}
