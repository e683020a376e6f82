//! The use cases that the window and the command line share. It joins the other crates and
//! knows no front. `workbench.rs` shows its parts, and what each is handed.

mod acceptance;
mod agent;
pub mod api;
mod ask_client;
mod changes;
mod chat;
mod checkup;
mod client_files;
mod client_logs;
mod context_cost;
mod copies;
mod crowding;
mod data_folder;
mod destination;
mod events;
mod explain;
mod fixer;
mod frame_capture;
mod health;
mod inputs;
mod installed_tap;
mod investigator;
mod journal;
mod known_secrets;
mod launcher;
mod login_file;
mod login_shell;
mod logins;
mod model_tests;
mod models;
mod own_log;
mod ownership;
mod pages;
mod path_setup;
mod playground;
mod preferences;
mod probe;
mod profiles;
mod proxies;
mod recorded;
mod repairs;
mod replay;
mod restarts;
mod saved_calls;
mod schema;
mod secrets;
mod seen_tools;
mod servers;
mod sets;
mod settings;
mod setup;
mod snapshot;
mod store;
mod surroundings;
mod tap;
mod target;
mod time_limit;
mod trace;
mod traffic;
mod traffic_log;
mod typed_in;
mod upgrade;
mod vault;
mod watch;
mod workbench;

pub use acceptance::CommandToAccept;
pub use agent::serve_agent;
pub use ask_client::{ClientAnswer, ClientAsker};
pub use changes::{Action, ImportTrial, Job, MadeChange};
pub use checkup::{Checkup, CheckupOptions};
pub use context_cost::{ContextCost, ServerCost, ToolCost, TotalCost};
pub use copies::{DifferingCopies, DifferingCopy};
pub use events::Topic;
pub use fixer::{FixOptions, Fixed};
pub use health::{Health, Issue};
pub use inputs::{Answering, AskUser};
pub use installed_tap::own_command_line;
pub use journal::HistoryItem;
pub use models::{ClientModel, ModelsOverview, ProfileTest, Standing};
pub use own_log::start_own_log;
pub use pages::{Asset, Desktop, PageWindow};
pub use path_setup::{PathStanding, PathStatus};
pub use playground::{
    Call, CallOutcome, CalledOnce, ConnectOptions, Offerings, Operation, result_as_text,
};
pub use probe::{ProbeOptions, ProbeReport};
pub use profiles::{PastedProfile, ProfileNotes};
pub use repairs::Repair;
pub use restarts::Restarted;
pub use saved_calls::{Expectation, SavedCall, SavedRun, junit_report};
pub use secrets::{SecretList, SecretPlace, SecretRow};
pub use servers::{Overview, ProjectRow, ServerRow, SourceRow};
pub use sets::SetRow;
pub use setup::{SetupReading, SetupRequest};
pub use snapshot::{Snapshot, SnapshotChange};
pub use surroundings::Surroundings;
pub use tap::{TapRequest, run_tap};
pub use target::Target;
pub use trace::TraceSummary;
pub use traffic::{
    CallPair, ConnectionComparison, ExportSummary, FrameStreamOptions, ImportSummary,
    StreamedFrame, TracedRequest,
};
pub use workbench::Workbench;

/// For file I/O and long computation, which must not hold up other requests.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    tokio::task::spawn_blocking(work)
        .await
        .unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
}
