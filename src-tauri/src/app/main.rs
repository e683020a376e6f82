//! The window. This is the only code that knows Tauri.
#![recursion_limit = "256"]
#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

#[cfg(target_os = "linux")]
mod early_connections;
mod page_windows;
mod tray;
mod window;

use std::process::ExitCode;
use std::sync::{Arc, Once};

use mcplumb_findings::Problem;
use mcplumb_workbench::api::Jobs;
use mcplumb_workbench::{Surroundings, Workbench};
use tauri::async_runtime::{block_on, spawn};
use tauri::ipc::{Invoke, Response};
use tauri::{AppHandle, Manager, RunEvent, State};

use crate::page_windows::PageWindows;

#[tauri::command]
async fn run(
    jobs: State<'_, Jobs>,
    job: u64,
    name: String,
    input: String,
) -> Result<Response, Problem> {
    static FIRST_COMMAND: Once = Once::new();
    FIRST_COMMAND.call_once(|| tracing::info!("the window's page is running"));
    jobs.run(job, &name, &input).await.map(Response::new)
}

#[tauri::command]
fn cancel(jobs: State<'_, Jobs>, job: u64) {
    jobs.cancel(job);
}

/// Tauri lets any window run a program's own commands, if it takes the content for local.
fn handle_command(invoke: Invoke) -> bool {
    let handler: fn(Invoke) -> bool = tauri::generate_handler![run, cancel];
    invoke.message.webview_ref().label() == window::MAIN && handler(invoke)
}

fn main() -> ExitCode {
    let surroundings = match Surroundings::current(None) {
        Ok(surroundings) if surroundings.has_display() => surroundings,
        Ok(_) => {
            eprintln!("There is no display. Use the command line: mcplumb --help");
            return ExitCode::FAILURE;
        }
        Err(problem) => {
            eprintln!("{problem}");
            return ExitCode::FAILURE;
        }
    };
    let mut surroundings = block_on(surroundings.for_desktop());
    let moved = surroundings.move_former_data();
    start_logging(&surroundings);
    if let Err(problem) = moved {
        tracing::info!("the data stays where it is until the next start: {problem}");
    }
    let workbench = Workbench::new(surroundings);

    let app = tauri::Builder::default()
        .plugin(tauri_plugin_single_instance::init(|app, _, _| window::show(app)))
        .plugin(
            tauri_plugin_window_state::Builder::default()
                .with_filter(|label| label == window::MAIN)
                .build(),
        )
        .plugin(tauri_plugin_dialog::init())
        .manage(workbench.clone())
        .manage(Jobs::new(&workbench))
        .invoke_handler(handle_command)
        .setup(|app| {
            window::open(app)?;
            start_background_work(app.handle());
            Ok(())
        })
        .build(tauri::generate_context!())
        .expect("the window can be created");
    app.run(move |_, event| {
        if let RunEvent::Exit = event {
            block_on(workbench.shut_down());
        }
    });
    ExitCode::SUCCESS
}

fn start_logging(surroundings: &Surroundings) {
    // The log creates no folder, and the window will need this one anyway.
    if let Err(problem) = mcplumb_clients::create_private_dir(&surroundings.data_dir) {
        eprintln!("{problem}");
    }
    mcplumb_workbench::start_own_log(surroundings);
    let print_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        tracing::error!("{panic}");
        print_panic(panic);
    }));
    tracing::info!("mcplumb {} started", env!("CARGO_PKG_VERSION"));
}

fn start_background_work(app: &AppHandle) {
    let workbench = app.state::<Arc<Workbench>>().inner().clone();
    workbench.pages.show_on(Arc::new(PageWindows(app.clone())));
    spawn(window::pass_on_topics(app.clone(), workbench.events.subscribe()));
    spawn(tray::keep_up_to_date(app.clone(), workbench.clone()));
    spawn(async move {
        workbench.watcher.start();
        workbench.upgrade.finish().await;
    });
}
