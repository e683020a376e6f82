//! The commands of the window, declared once. The dispatcher and the TypeScript bindings both come from this list.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Mutex;

use futures_util::future::{AbortHandle, abortable};
use mcplumb_clients::{Pair, Server};
use mcplumb_doctor::{Explanation, Violation};
use mcplumb_findings::{Code, Finding, Language, Problem, Result, text};
use mcplumb_models::{Profile, Report};
use mcplumb_traffic::{ConnectionRow, Exchange, ExportFormat, Suggestion, ToolStats};
use ts_rs::{Config, TS, TypeVisitor};

use crate::checkup::{Issue, ServerCheckup, ToolCost};
use crate::destination::Candidate;
use crate::playground::{AskRequest, SavedRow, SavedRuns, SessionView, Step};
use crate::replay::Replay;
use crate::servers::{EntryDetail, FileText};
use crate::settings::{Settings, Theme};
use crate::traffic::{
    Comparison, Copied, CopyAs, ExchangeDetail, Exported, Imported, ProxyRow, Slice, Storage,
};
use crate::*;

macro_rules! commands {
    ($($name:ident($($argument:ident: $type:ty),*) -> $output:ty;)*) => {
        async fn dispatch(workbench: &Workbench, name: &str, arguments: &str) -> Result<String> {
            match name {
                $(stringify!($name) => {
                    #[derive(serde::Deserialize)]
                    struct Arguments { $($argument: $type),* }
                    let Arguments { $($argument),* } = serde_json::from_str(arguments).map_err(|error| bad_request(name, &error))?;
                    let output: $output = Box::pin(workbench.$name($($argument),*)).await?;
                    crate::store::to_json(&output)
                })*
                _ => Err(bad_request(name, &"no such command")),
            }
        }

        fn describe_commands(types: &mut Declarations) -> String {
            [$(format!(
                "  {}: {{ input: {{ {} }}; output: {} }};\n",
                stringify!($name),
                <[String]>::join(&[$(format!("{}: {}", stringify!($argument), types.name_of::<$type>())),*], "; "),
                types.name_of::<$output>(),
            )),*].concat()
        }
    };
}

commands! {
    overview() -> Overview;
    entry(id: String) -> EntryDetail;
    secrets_among(pairs: Vec<Pair>) -> Vec<bool>;
    parse_server(text: String) -> Server;
    file_text(source: String) -> FileText;
    check_text(source: String, text: String) -> Vec<Finding>;
    command_to_accept(id: String) -> (String, String);
    accept(fingerprint: String) -> ();
    probe(target: Target, options: ProbeOptions) -> ProbeReport;

    preview(action: Action) -> Preview;
    apply(preview: i64) -> i64;
    history() -> Vec<HistoryItem>;

    connect(target: Target, options: ConnectOptions) -> u64;
    restart(session: u64, options: Option<ConnectOptions>) -> ();
    disconnect(session: u64) -> ();
    sessions() -> Vec<SessionView>;
    offerings(session: u64) -> Offerings;
    call(session: u64, operation: Operation) -> Outcome;
    complete(session: u64, subject: Operation, argument: String, value: String) -> Vec<String>;
    subscribe(session: u64, uris: Vec<String>) -> ();
    set_log_level(session: u64, level: String) -> ();
    answer(session: u64, question: u64, result: Option<String>) -> ();
    validate(schema: String, value: String) -> Vec<Violation>;
    sign_out(target: Target) -> ();
    open_page(url: String) -> ();
    typed_in_servers() -> Vec<Candidate>;
    forget_typed_in(key: String) -> ();
    saved_calls() -> Vec<SavedRow>;
    save_call(name: String, call: Call, expected: Option<String>) -> ();
    remove_saved_call(name: String) -> ();
    run_saved(calls: Vec<SavedCall>, allowed: Vec<String>) -> SavedRuns;
    ask_model(request: AskRequest) -> ();
    ask_steps() -> Vec<Step>;
    approve(call: u64, approved: bool) -> ();

    traffic_page(filter: String, before: Option<i64>) -> Vec<Exchange>;
    exchange(id: i64) -> ExchangeDetail;
    flagged(ids: Vec<i64>) -> Vec<i64>;
    frame_slice(frame: i64, offset: i64) -> Slice;
    connections() -> Vec<ConnectionRow>;
    tool_stats(filter: String) -> Vec<ToolStats>;
    suggest_filter(filter: String) -> Vec<Suggestion>;
    pin(id: i64, pinned: bool) -> ();
    replay(id: i64) -> Replay;
    copy_exchange(id: i64, format: CopyAs) -> Copied;
    compare(first: i64, second: i64) -> Comparison;
    storage() -> Storage;
    set_log_limit(bytes: i64) -> ();
    clear_log() -> ();
    export_log(filter: String, format: ExportFormat, path: PathBuf) -> Exported;
    import_log(path: PathBuf) -> Imported;
    proxies() -> Vec<ProxyRow>;
    start_proxy(upstream: String, port: u16) -> ProxyRow;
    stop_proxy(url: String) -> ();

    models() -> ModelsOverview;
    save_profile(profile: Profile, key: Option<String>, replaces: Option<String>) -> Saved;
    remove_profile(name: String) -> ();
    reveal_key(name: String) -> Option<String>;
    list_models(profile: Profile, key: Option<String>, saved: Option<String>) -> Vec<String>;
    test_model(profile: Option<String>, client: String) -> Report;
    import_cc_switch() -> Saved;

    check_setup(models: bool) -> Vec<Issue>;
    check_server(target: Target) -> ServerCheckup;
    doctor_report() -> String;
    explain_error(error: String) -> Vec<Explanation>;
    tool_costs() -> Vec<ToolCost>;

    settings() -> Settings;
    set_appearance(language: Option<Language>, theme: Option<Theme>) -> ();
    add_place(path: PathBuf, client: Option<String>) -> ();
    remove_place(path: PathBuf) -> ();
    data_dir() -> PathBuf;
}

/// The commands that are running, so that any of them can be cancelled.
#[derive(Default)]
pub(crate) struct Jobs(Mutex<HashMap<u64, AbortHandle>>);

impl Workbench {
    /// Runs a command. Its arguments and its answer are JSON text.
    pub async fn run(&self, job: u64, name: &str, arguments: &str) -> Result<String> {
        let (command, handle) = abortable(dispatch(self, name, arguments));
        locked(&self.jobs.0).insert(job, handle);
        let outcome = command.await;
        locked(&self.jobs.0).remove(&job);
        if let Ok(Err(problem)) = &outcome {
            self.note_in_own_log(&format!("{name}: {}: {problem}", problem.code));
        }
        outcome
            .unwrap_or_else(|_| Err(Problem::new(Code::Cancelled, text!("Cancelled.", "已取消。"))))
    }

    pub fn cancel(&self, job: u64) {
        locked(&self.jobs.0).get(&job).inspect(|handle| handle.abort());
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
