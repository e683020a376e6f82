//! The tray menu, which switches models.

use std::sync::Arc;

use mcplumb_findings::{Language, text};
use mcplumb_workbench::{Action, ModelsOverview, Topic, Workbench};
use tauri::menu::{CheckMenuItem, Menu, MenuBuilder, MenuEvent, SubmenuBuilder};
use tauri::tray::TrayIconBuilder;
use tauri::{AppHandle, Emitter, Manager, Wry};

const OPEN: &str = "open";
const QUIT: &str = "quit";

pub async fn keep_up_to_date(app: AppHandle, workbench: Arc<Workbench>) {
    let mut topics = workbench.events.subscribe();
    let (sender, built) = tokio::sync::oneshot::channel();
    let handle = app.clone();
    // On Linux this panics where the system has no tray library. The window is whole without a tray.
    let build = move || {
        let icon = handle.default_window_icon().cloned()?;
        let tray = TrayIconBuilder::new().icon(icon).tooltip("mcplumb").on_menu_event(chosen);
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| tray.build(&handle).ok())).ok()?
    };
    app.run_on_main_thread(move || drop(sender.send(build()))).ok();
    let Ok(Some(tray)) = built.await else { return };
    loop {
        if let Ok(models) = workbench.models.overview().await {
            tray.set_menu(menu(&app, &models, workbench.preferences.language().await).ok()).ok();
        }
        while topics.recv().await.is_ok_and(|topic| topic != Topic::Files) {}
    }
}

/// An item's id is its action as JSON.
fn menu(app: &AppHandle, models: &ModelsOverview, language: Language) -> tauri::Result<Menu<Wry>> {
    let installed = || models.clients.iter().filter(|client| client.installed);
    let all = text!("All clients", "所有客户端");
    let groups = installed().map(|client| (client.label, vec![client.client], vec![client]));
    let everyone =
        (all.get(language), Vec::new(), installed().filter(|client| client.verified).collect());
    let mut menu = MenuBuilder::new(app)
        .text(OPEN, text!("Open mcplumb", "打开 mcplumb").get(language))
        .separator();
    for (label, ids, members) in
        groups.chain([everyone]).filter(|(.., members)| !members.is_empty())
    {
        let item = |action: serde_json::Value, label: &str, checked| {
            CheckMenuItem::with_id(
                app,
                action.to_string(),
                label.replace('&', "&&"),
                true,
                checked,
                None::<&str>,
            )
        };
        let own_login = members.iter().all(|client| client.uses.is_empty());
        let mut submenu = SubmenuBuilder::new(app, label).item(&item(
            serde_json::json!({ "kind": "resetModel", "clients": ids }),
            text!("Own login", "官方登录").get(language),
            own_login,
        )?);
        for name in models.profiles.iter().map(|row| &row.profile.name) {
            let in_use = members.iter().all(|client| {
                client.uses.first().is_some_and(|gateway| gateway.profile.as_ref() == Some(name))
            });
            submenu = submenu.item(&item(
                serde_json::json!({ "kind": "useProfile", "profile": name, "clients": ids }),
                name,
                in_use,
            )?);
        }
        menu = menu.item(&submenu.build()?);
    }
    menu.separator().text(QUIT, text!("Quit", "退出").get(language)).build()
}

fn chosen(app: &AppHandle, event: MenuEvent) {
    match event.id().as_ref() {
        OPEN => crate::show_window(app),
        QUIT => app.exit(0),
        id => drop(tauri::async_runtime::spawn(switch(app.clone(), id.to_owned()))),
    }
}

/// One click, unless there is something to say: then the window shows the change with its warning or its failure.
async fn switch(app: AppHandle, action: String) {
    let workbench = app.state::<Arc<Workbench>>().inner().clone();
    let Ok(parsed) = serde_json::from_str::<Action>(&action) else { return };
    if workbench.changes.perform(parsed, false).await.is_err() {
        crate::show_window(&app);
        app.emit("propose", action).ok();
    }
    // The click has toggled a check mark, whatever came of it.
    workbench.events.announce_files_everywhere();
}
