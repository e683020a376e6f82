//! The commands of the window. Each line reads as the call that it makes on a part of the workbench,
//! with what that returns. The dispatcher and the TypeScript bindings both come from this list.

use std::path::PathBuf;

use mcplumb_clients::{Pair, Server};
use mcplumb_doctor::{Explanation, Violation};
use mcplumb_findings::{Finding, Language};
use mcplumb_models::{Profile, Report};
use mcplumb_traffic::{ConnectionRow, Exchange, ExportFormat, Suggestion, ToolStats};

use super::dispatch::commands;
use crate::changes::{Action, Preview};
use crate::chat::{AskRequest, ChatStep};
use crate::checkup::{Issue, ServerCheckup};
use crate::destination::Candidate;
use crate::journal::HistoryItem;
use crate::models::ModelsOverview;
use crate::playground::{Call, CallOutcome, ConnectOptions, Offerings, Operation, SessionView};
use crate::probe::{ProbeOptions, ProbeReport};
use crate::profiles::ProfileNotes;
use crate::proxies::ProxyRow;
use crate::replay::Replay;
use crate::saved_calls::{SavedCall, SavedRow, SavedRuns};
use crate::seen_tools::ToolCost;
use crate::servers::{EditableFile, EntryDetail, Overview};
use crate::settings::{Settings, Theme};
use crate::target::Target;
use crate::traffic::{
    Comparison, Copied, CopyAs, ExchangeDetail, ExportSummary, ImportSummary, Slice, Storage,
};

commands! {
    overview = servers.overview().await -> Overview;
    entry = servers.entry(id: String).await -> EntryDetail;
    secrets_among = servers.secrets_among(pairs: Vec<Pair>) -> Vec<bool>;
    parse_server = servers.parse(text: String) -> Server;
    file_text = servers.file_text(source: String).await -> EditableFile;
    check_text = servers.check_text(source: String, text: String).await -> Vec<Finding>;
    command_to_accept = acceptance.command_to_accept(id: String).await -> (String, String);
    accept = acceptance.accept(fingerprint: String).await -> ();
    probe = prober.probe(target: Target, options: ProbeOptions).await -> ProbeReport;

    preview = changes.preview(action: Action).await -> Preview;
    apply = changes.apply(preview: i64).await -> i64;
    history = journal.history().await -> Vec<HistoryItem>;

    connect = playground.connect(target: Target, options: ConnectOptions).await -> u64;
    restart = playground.restart(session: u64, options: Option<ConnectOptions>).await -> ();
    disconnect = playground.disconnect(session: u64).await -> ();
    sessions = playground.sessions() -> Vec<SessionView>;
    offerings = playground.offerings(session: u64).await -> Offerings;
    call = playground.call(session: u64, operation: Operation).await -> CallOutcome;
    complete = playground.complete(session: u64, subject: Operation, argument: String, value: String).await -> Vec<String>;
    subscribe = playground.subscribe(session: u64, uris: Vec<String>).await -> ();
    set_log_level = playground.set_log_level(session: u64, level: String).await -> ();
    answer = playground.answer(session: u64, question: u64, result: Option<String>) -> ();
    validate = playground.validate(schema: String, value: String).await -> Vec<Violation>;
    sign_out = logins.sign_out(target: Target).await -> ();
    open_page = logins.open_page(url: String) -> ();
    typed_in_servers = typed_in.list().await -> Vec<Candidate>;
    forget_typed_in = typed_in.forget(key: String).await -> ();
    saved_calls = saved_calls.list().await -> Vec<SavedRow>;
    save_call = saved_calls.save(name: String, call: Call, expected: Option<String>).await -> ();
    remove_saved_call = saved_calls.remove(name: String).await -> ();
    run_saved = saved_calls.run(calls: Vec<SavedCall>, allowed: Vec<String>).await -> SavedRuns;
    ask_model = chat.ask(request: AskRequest).await -> ();
    ask_steps = chat.steps() -> Vec<ChatStep>;
    approve = chat.approve(call: u64, approved: bool) -> ();

    traffic_page = traffic.page(filter: String, before: Option<i64>).await -> Vec<Exchange>;
    exchange = traffic.exchange(id: i64).await -> ExchangeDetail;
    flagged = traffic.flagged(ids: Vec<i64>).await -> Vec<i64>;
    frame_slice = traffic.frame_slice(frame: i64, offset: i64).await -> Slice;
    connections = traffic.connections().await -> Vec<ConnectionRow>;
    tool_stats = traffic.tool_stats(filter: String).await -> Vec<ToolStats>;
    suggest_filter = traffic.suggest_filter(filter: String).await -> Vec<Suggestion>;
    pin = traffic.pin(id: i64, pinned: bool).await -> ();
    replay = replays.of_exchange(id: i64).await -> Replay;
    copy_exchange = traffic.copy(id: i64, format: CopyAs).await -> Copied;
    compare = traffic.compare(first: i64, second: i64).await -> Comparison;
    storage = traffic.storage().await -> Storage;
    set_log_limit = traffic.set_limit(bytes: i64).await -> ();
    clear_log = traffic.clear().await -> ();
    export_log = traffic.export(filter: String, format: ExportFormat, path: PathBuf).await -> ExportSummary;
    import_log = traffic.import(path: PathBuf).await -> ImportSummary;
    proxies = proxies.list() -> Vec<ProxyRow>;
    start_proxy = proxies.start(upstream: String, port: u16).await -> ProxyRow;
    stop_proxy = proxies.stop(url: String) -> ();

    models = models.overview().await -> ModelsOverview;
    save_profile = profiles.save(profile: Profile, key: Option<String>, replaces: Option<String>).await -> ProfileNotes;
    remove_profile = profiles.remove(name: String).await -> ();
    reveal_key = profiles.reveal_key(name: String).await -> Option<String>;
    list_models = models.list(profile: Profile, key: Option<String>, saved: Option<String>).await -> Vec<String>;
    test_model = models.test(profile: Option<String>, client: String).await -> Report;
    import_cc_switch = profiles.import_cc_switch().await -> ProfileNotes;

    check_setup = checkups.check_setup(models: bool).await -> Vec<Issue>;
    check_server = checkups.check_server(target: Target).await -> ServerCheckup;
    doctor_report = checkups.report().await -> String;
    explain_error = checkups.explain_error(error: String) -> Vec<Explanation>;
    tool_costs = seen_tools.costs().await -> Vec<ToolCost>;

    settings = preferences.settings().await -> Settings;
    set_appearance = preferences.set_appearance(language: Option<Language>, theme: Option<Theme>).await -> ();
    add_place = preferences.add_place(path: PathBuf, client: Option<String>).await -> ();
    remove_place = preferences.remove_place(path: PathBuf).await -> ();
    data_dir = preferences.data_dir() -> PathBuf;
}
