//! The window. This is the only code that knows Tauri.
#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod tray;

use std::collections::HashSet;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use mcplumb_findings::Problem;
use mcplumb_workbench::{Surroundings, Topic, Workbench};
use tauri::async_runtime::{block_on, spawn};
use tauri::{AppHandle, Emitter, Manager, RunEvent, State, WebviewWindowBuilder};
use tokio::sync::broadcast::error::TryRecvError;

/// However fast things change, the window hears of each topic at most this often.
const ANNOUNCE_EVERY: Duration = Duration::from_millis(40);

#[tauri::command]
async fn run(
    workbench: State<'_, Arc<Workbench>>,
    job: u64,
    name: String,
    input: String,
) -> Result<tauri::ipc::Response, Problem> {
    workbench.run(job, &name, &input).await.map(tauri::ipc::Response::new)
}

#[tauri::command]
fn cancel(workbench: State<'_, Arc<Workbench>>, job: u64) {
    workbench.cancel(job);
}

fn main() -> ExitCode {
    let surroundings = match Surroundings::current(None) {
        Ok(surroundings) if surroundings.has_display() => surroundings,
        outcome => {
            eprintln!(
                "{}",
                outcome.err().map_or(
                    "There is no display. Use the command line: mcplumb --help".into(),
                    |problem| problem.to_string()
                )
            );
            return ExitCode::FAILURE;
        }
    };
    let surroundings = block_on(surroundings.for_desktop());
    start_logging(&surroundings);
    let workbench = Workbench::new(surroundings);

    let app = tauri::Builder::default()
        .plugin(tauri_plugin_single_instance::init(|app, _, _| show_window(app)))
        .plugin(tauri_plugin_window_state::Builder::default().build())
        .plugin(tauri_plugin_dialog::init())
        .manage(workbench.clone())
        .invoke_handler(tauri::generate_handler![run, cancel])
        .setup(|app| {
            // No link, from a server or anyone else, takes the window off its own page.
            let is_own_page = |url: &tauri::Url| {
                url.scheme() == "tauri"
                    || url.host_str() == Some("tauri.localhost")
                    || tauri::is_dev()
            };
            WebviewWindowBuilder::from_config(app, &app.config().app.windows[0])?
                .on_navigation(is_own_page)
                .build()?;
            spawn(announce_changes(app.handle().clone()));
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

async fn announce_changes(app: AppHandle) {
    let workbench = app.state::<Arc<Workbench>>().inner().clone();
    let mut topics = workbench.events.subscribe();
    workbench.watcher.start();
    let upgrade = workbench.upgrade.clone();
    spawn(async move { upgrade.finish().await });
    spawn(tray::keep_up_to_date(app.clone(), workbench));
    const ALL: [Topic; 3] = [Topic::Files, Topic::Traffic, Topic::Playground];
    loop {
        let mut changed: HashSet<Topic> =
            topics.recv().await.map_or(ALL.into(), |topic| [topic].into());
        loop {
            match topics.try_recv() {
                Ok(topic) => changed.extend([topic]),
                Err(TryRecvError::Lagged(_)) => changed.extend(ALL),
                Err(_) => break,
            }
        }
        changed.into_iter().for_each(|topic| drop(app.emit("changed", topic)));
        tokio::time::sleep(ANNOUNCE_EVERY).await;
    }
}

fn show_window(app: &AppHandle) {
    if let Some(window) = app.get_webview_window("main") {
        window.unminimize().and_then(|()| window.show()).and_then(|()| window.set_focus()).ok();
    }
}
