//! The main window, and what it is told.

use std::collections::HashSet;
use std::time::Duration;

use mcplumb_workbench::Topic;
use serde::Serialize;
use tauri::{
    App, AppHandle, Emitter, Manager, Url, WebviewWindow, WebviewWindowBuilder, WindowEvent,
};
use tokio::sync::broadcast::Receiver;
use tokio::sync::broadcast::error::TryRecvError;

pub const MAIN: &str = "main";

/// However fast things change, the window hears of each topic at most this often.
const ANNOUNCE_EVERY: Duration = Duration::from_millis(40);
const ALL_TOPICS: [Topic; 4] = [Topic::Files, Topic::Health, Topic::Traffic, Topic::Playground];

pub fn open(app: &App) -> tauri::Result<WebviewWindow> {
    let builder = WebviewWindowBuilder::from_config(app, &app.config().app.windows[0])?;
    // No link, from a server or anyone else, takes the window off its own page.
    let window = builder.on_navigation(is_own_page).devtools(cfg!(debug_assertions)).build()?;
    // Pages' windows would keep the program running.
    let app = app.handle().clone();
    window.on_window_event(move |event| {
        if let WindowEvent::Destroyed = event {
            app.exit(0);
        }
    });
    Ok(window)
}

pub fn show(app: &AppHandle) {
    if let Some(window) = app.get_webview_window(MAIN)
        && let Err(error) = bring_to_front(&window)
    {
        tracing::warn!("the window was not brought to the front: {error}");
    }
}

pub fn emit(app: &AppHandle, event: &str, payload: impl Serialize + Clone) {
    if let Err(error) = app.emit(event, payload) {
        tracing::warn!("the window was not sent the event {event}: {error}");
    }
}

pub async fn pass_on_topics(app: AppHandle, mut topics: Receiver<Topic>) {
    loop {
        for topic in next_batch(&mut topics).await {
            emit(&app, "changed", topic);
        }
        tokio::time::sleep(ANNOUNCE_EVERY).await;
    }
}

/// Waits for one topic, and takes all that are there. Where some were missed, any may have changed.
async fn next_batch(topics: &mut Receiver<Topic>) -> HashSet<Topic> {
    let mut batch = match topics.recv().await {
        Ok(topic) => HashSet::from([topic]),
        Err(_) => HashSet::from(ALL_TOPICS),
    };
    loop {
        match topics.try_recv() {
            Ok(topic) => batch.extend([topic]),
            Err(TryRecvError::Lagged(_)) => batch.extend(ALL_TOPICS),
            Err(_) => return batch,
        }
    }
}

fn is_own_page(url: &Url) -> bool {
    url.scheme() == "tauri" || url.host_str() == Some("tauri.localhost") || tauri::is_dev()
}

pub fn bring_to_front(window: &WebviewWindow) -> tauri::Result<()> {
    window.unminimize()?;
    window.show()?;
    window.set_focus()
}
