//! The commands of the window. Each line reads as the call that it makes on a part of the
//! workbench, with what that returns. The dispatcher and the TypeScript bindings both come from
//! this list.

use std::path::PathBuf;

use mcplumb_clients::import::{ImportReading, ImportRequest};
use mcplumb_clients::{Pair, Server};
use mcplumb_doctor::{Explanation, Violation};
use mcplumb_findings::{Finding, Language};
use mcplumb_models::{Profile, Report};
use mcplumb_traffic::{ConnectionRow, Exchange, ExportFormat, Suggestion, ToolStats};

use super::dispatch::commands;
use crate::acceptance::CommandToAccept;
use crate::ask_client::AskedClient;
use crate::changes::{Action, ImportTrial, Preview};
use crate::chat::{AskRequest, ChatStep};
use crate::context_cost::ContextCost;
use crate::copies::DifferingCopies;
use crate::destination::Candidate;
use crate::health::{Health, Issue};
use crate::inputs::InputRequest;
use crate::journal::HistoryItem;
use crate::model_tests::Tested;
use crate::models::{ModelsOverview, ProfileTest};
use crate::path_setup::PathStatus;
use crate::playground::{Call, CallOutcome, ConnectOptions, Offerings, Operation, SessionView};
use crate::profiles::{PastedProfile, ProfileNotes};
use crate::proxies::ProxyRow;
use crate::replay::Replay;
use crate::restarts::Restarted;
use crate::saved_calls::{SavedCall, SavedRow, SavedRuns};
use crate::secrets::SecretList;
use crate::servers::{EditableFile, EntryDetail, Overview, ServerRow};
use crate::sets::SetRow;
use crate::settings::{Settings, Theme};
use crate::setup::{ExportedSetup, SetupReading, SetupRequest};
use crate::target::Target;
use crate::traffic::{
    CallPreview, Comparison, ConnectionComparison, Copied, CopyAs, ExchangeDetail, ExportSummary,
    ImportSummary, Slice, Storage,
};

commands! {
    servers.overview().await -> Overview;
    servers.in_project(folder: PathBuf).await -> Vec<ServerRow>;
    servers.entry(id: String).await -> EntryDetail;
    servers.differences(id: Option<String>).await -> DifferingCopies;
    servers.secrets_among(pairs: Vec<Pair>) -> Vec<bool>;
    servers.parse(text: String) -> Server;
    servers.file_text(source: String).await -> EditableFile;
    servers.check_text(source: String, text: String, utf8: bool).await -> Vec<Finding>;
    restarts.restart(id: String).await -> Restarted;
    sets.list().await -> Vec<SetRow>;
    secrets.list().await -> SecretList;
    acceptance.command_to_accept(id: String).await -> CommandToAccept;
    acceptance.accept(fingerprint: String).await -> ();
    inputs.of_server(id: String).await -> InputRequest;
    inputs.answer(id: String, fingerprint: String, answers: Vec<Pair>).await -> ();
    inputs.forget(id: String).await -> ();

    imports.read(request: ImportRequest).await -> ImportReading;
    imports.try_out(request: ImportRequest, server: String).await -> ImportTrial;
    imports.try_form(source: String, edited: Option<String>, server: Server).await -> ImportTrial;
    setups.export(path: Option<PathBuf>).await -> ExportedSetup;
    setups.text_of(path: PathBuf).await -> String;
    setups.read(request: SetupRequest).await -> SetupReading;
    changes.preview(action: Action).await -> Preview;
    changes.apply(preview: i64).await -> Option<i64>;
    journal.history().await -> Vec<HistoryItem>;

    playground.connect(target: Target, options: ConnectOptions).await -> u64;
    playground.restart(session: u64, options: Option<ConnectOptions>).await -> ();
    playground.set_watching(session: u64, on: bool).await -> ();
    playground.disconnect(session: u64).await -> ();
    playground.sessions() -> Vec<SessionView>;
    playground.offerings(session: u64).await -> Offerings;
    playground.complete(session: u64, subject: Operation, argument: String, value: String).await
        -> Vec<String>;
    playground.subscribe(session: u64, uris: Vec<String>).await -> ();
    playground.set_log_level(session: u64, level: String).await -> ();
    playground.answer(session: u64, question: u64, result: Option<String>) -> ();
    playground.validate(schema: String, value: String).await -> Vec<Violation>;
    pages.call(session: u64, operation: Operation).await -> CallOutcome;
    pages.show(session: u64).await -> ();
    logins.sign_out(target: Target).await -> ();
    logins.open_page(url: String) -> ();
    typed_in.list().await -> Vec<Candidate>;
    typed_in.forget(key: String).await -> ();
    saved_calls.list().await -> Vec<SavedRow>;
    saved_calls.save(name: String, call: Call, expected: Option<String>).await -> ();
    saved_calls.remove(name: String).await -> ();
    saved_calls.run(calls: Vec<SavedCall>, allowed: Vec<String>).await -> SavedRuns;
    chat.ask(request: AskRequest).await -> ();
    chat.steps() -> Vec<ChatStep>;
    chat.approve(call: u64, approved: bool) -> ();

    traffic.page(filter: String, before: Option<i64>).await -> Vec<Exchange>;
    traffic.exchange(id: i64).await -> ExchangeDetail;
    traffic.flagged(ids: Vec<i64>).await -> Vec<i64>;
    traffic.previews(ids: Vec<i64>).await -> Vec<CallPreview>;
    traffic.frame_slice(frame: i64, offset: i64).await -> Slice;
    traffic.connections().await -> Vec<ConnectionRow>;
    traffic.tool_stats(filter: String).await -> Vec<ToolStats>;
    traffic.suggest_filter(filter: String).await -> Vec<Suggestion>;
    traffic.pin(id: i64, pinned: bool).await -> ();
    replays.of_exchange(id: i64).await -> Replay;
    traffic.copy(id: i64, format: CopyAs).await -> Copied;
    traffic.compare(first: i64, second: i64).await -> Comparison;
    traffic.compare_connections(first: i64, second: i64).await -> ConnectionComparison;
    traffic.storage().await -> Storage;
    traffic.set_limit(bytes: i64).await -> ();
    traffic.clear().await -> ();
    traffic.export(filter: String, format: ExportFormat, path: PathBuf).await -> ExportSummary;
    traffic.import(path: PathBuf).await -> ImportSummary;
    proxies.list() -> Vec<ProxyRow>;
    proxies.start(upstream: String, port: u16).await -> ProxyRow;
    proxies.stop(url: String) -> ();

    models.overview().await -> ModelsOverview;
    profiles.save(profile: Profile, key: Option<String>, replaces: Option<String>).await
        -> ProfileNotes;
    models.clients_behind(profile: String).await -> Vec<&'static str>;
    profiles.remove(name: String).await -> ();
    profiles.reveal_key(name: String).await -> Option<String>;
    models.list(profile: Profile, key: Option<String>, saved: Option<String>).await -> Vec<String>;
    models.test(profile: Option<String>, client: String).await -> Report;
    models.latest_test(profile: String, client: String).await -> Option<Tested>;
    models.test_all(client: Option<String>).await -> Vec<ProfileTest>;
    models.adopt(profile: String, client: String).await -> ();
    models.keep_misplaced(client: String, file: PathBuf).await -> String;
    profiles.read_pasted(text: String).await -> PastedProfile;
    profiles.import_cc_switch(folder: Option<PathBuf>).await -> ProfileNotes;

    health.all().await -> Vec<Health>;
    checkups.check_setup(models: bool).await -> Vec<Issue>;
    checkups.check_server(target: Target).await -> Health;
    checkups.report(id: Option<String>).await -> String;
    explainer.explain(error: String).await -> Vec<Explanation>;
    asker.ask_all().await -> Vec<AskedClient>;
    seen_tools.context().await -> ContextCost;

    preferences.settings().await -> Settings;
    preferences.set_appearance(language: Option<Language>, theme: Option<Theme>).await -> ();
    preferences.add_place(path: PathBuf, client: Option<String>).await -> ();
    preferences.remove_place(path: PathBuf).await -> ();
    preferences.set_hidden(path: PathBuf, hidden: bool).await -> ();
    preferences.data_dir() -> PathBuf;
    path_setup.status() -> PathStatus;
    path_setup.set(is_wanted: bool).await -> PathStatus;
}
