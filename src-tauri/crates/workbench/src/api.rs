//! The commands of the window, declared once. The dispatcher and the TypeScript bindings both come from this list.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use futures_util::future::{AbortHandle, abortable};
use mcplumb_clients::{Pair, Server};
use mcplumb_doctor::{Explanation, Violation};
use mcplumb_findings::{Code, Finding, Language, Problem, Result, text};
use mcplumb_models::{Profile, Report};
use mcplumb_traffic::{ConnectionRow, Exchange, ExportFormat, Suggestion, ToolStats};
use parking_lot::Mutex;
use ts_rs::{Config, TS, TypeVisitor};

use crate::Workbench;
use crate::changes::{Action, Preview};
use crate::chat::{AskRequest, ChatStep};
use crate::checkup::{Issue, ServerCheckup};
use crate::destination::Candidate;
use crate::events::Topic;
use crate::journal::HistoryItem;
use crate::models::ModelsOverview;
use crate::playground::{Call, CallOutcome, ConnectOptions, Offerings, Operation, SessionView};
use crate::probe::{ProbeOptions, ProbeReport};
use crate::profiles::ProfileNotes;
use crate::proxies::ProxyRow;
use crate::replay::Replay;
use crate::saved_calls::{SavedCall, SavedRow, SavedRuns};
use crate::seen_tools::ToolCost;
use crate::servers::{EntryDetail, FileText, Overview};
use crate::settings::{Settings, Theme};
use crate::target::Target;
use crate::traffic::{
    Comparison, Copied, CopyAs, ExchangeDetail, ExportSummary, ImportSummary, Slice, Storage,
};

macro_rules! commands {
    ($($wire:ident = $($path:ident).+ ($($argument:ident: $type:ty),*) $(.$await:ident)? -> $output:ty;)*) => {
        async fn dispatch(workbench: &Workbench, name: &str, arguments: &str) -> Result<String> {
            match name {
                $(stringify!($wire) => Box::pin(async {
                    #[derive(serde::Deserialize)]
                    struct Arguments { $($argument: $type),* }
                    let Arguments { $($argument),* } =
                        serde_json::from_str(arguments).map_err(|error| bad_request(name, &error))?;
                    let answer = workbench.$($path).+($($argument),*)$(.$await)?;
                    crate::store::to_json(&Answer::<$output>::into_result(answer)?)
                }).await,)*
                _ => Err(bad_request(name, &"no such command")),
            }
        }

        fn describe_commands(types: &mut Declarations) -> String {
            [$(format!(
                "  {}: {{ input: {{ {} }}; output: {} }};\n",
                stringify!($wire),
                <[String]>::join(&[$(format!("{}: {}", stringify!($argument), types.name_of::<$type>())),*], "; "),
                types.name_of::<$output>(),
            )),*].concat()
        }
    };
}

/// Lets a command that cannot fail return its value as it is.
trait Answer<T> {
    fn into_result(self) -> Result<T>;
}

impl<T> Answer<T> for T {
    fn into_result(self) -> Result<T> {
        Ok(self)
    }
}

impl<T> Answer<T> for Result<T> {
    fn into_result(self) -> Result<T> {
        self
    }
}

commands! {
    overview = servers.overview().await -> Overview;
    entry = servers.entry(id: String).await -> EntryDetail;
    secrets_among = servers.secrets_among(pairs: Vec<Pair>) -> Vec<bool>;
    parse_server = servers.parse(text: String) -> Server;
    file_text = servers.file_text(source: String).await -> FileText;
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

/// The commands that are running, so that any of them can be cancelled.
#[derive(Default)]
pub(crate) struct Jobs(Mutex<HashMap<u64, AbortHandle>>);

impl Workbench {
    /// Runs a command. Its arguments and its answer are JSON text.
    pub async fn run(&self, job: u64, name: &str, arguments: &str) -> Result<String> {
        let (command, handle) = abortable(dispatch(self, name, arguments));
        self.jobs.0.lock().insert(job, handle);
        let outcome = command.await;
        self.jobs.0.lock().remove(&job);
        if let Ok(Err(problem)) = &outcome {
            tracing::warn!("{name}: {}: {problem}", problem.code);
        }
        outcome
            .unwrap_or_else(|_| Err(Problem::new(Code::Cancelled, text!("Cancelled.", "已取消。"))))
    }

    pub fn cancel(&self, job: u64) {
        self.jobs.0.lock().get(&job).inspect(|handle| handle.abort());
    }
}

fn bad_request(name: &str, error: &dyn std::fmt::Display) -> Problem {
    Problem::new(
        Code::BadInput,
        text!(
            "The window sent a bad {name} command: {error}",
            "窗口发送了错误的 {name} 命令：{error}"
        ),
    )
}

/// The contents of `ui/src/api/bindings.ts`.
pub fn typescript() -> String {
    let mut types = Declarations { config: Config::from_env(), by_name: BTreeMap::new() };
    let commands = describe_commands(&mut types);
    types.visit::<Topic>();
    let declarations: String =
        types.by_name.values().map(|declaration| format!("export {declaration}\n\n")).collect();
    format!(
        "// Generated from the workbench's api.rs by `UPDATE=1 cargo test --workspace \
         generated`.\n\n{declarations}export interface Commands {{\n{commands}}}\n"
    )
}

struct Declarations {
    config: Config,
    by_name: BTreeMap<String, String>,
}

impl Declarations {
    fn name_of<T: TS + 'static>(&mut self) -> String {
        self.visit::<T>();
        T::name(&self.config)
    }
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        let is_named = T::output_path().is_some();
        if !is_named || self.by_name.insert(T::ident(&self.config), T::decl(&self.config)).is_none()
        {
            T::visit_generics(self);
            T::visit_dependencies(self);
        }
    }
}
