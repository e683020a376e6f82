//! The tray menu, which switches models and sets, and says how the servers are.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use mcplumb_doctor::Status;
use mcplumb_findings::{Language, text};
use mcplumb_workbench::{
    Action, ClientModel, Health, ModelsOverview, SetRow, Standing, Topic, Workbench,
};

use tauri::menu::{CheckMenuItem, Menu, MenuBuilder, MenuEvent, Submenu, SubmenuBuilder};
use tauri::tray::{TrayIcon, TrayIconBuilder};
use tauri::{AppHandle, Manager, Wry};
use tokio::sync::broadcast::Receiver;
use tokio::sync::broadcast::error::TryRecvError;

use crate::window;

const OPEN: &str = "open";
const QUIT: &str = "quit";
const DOCTOR: &str = "doctor";
const MAX_FAILING_SERVERS: usize = 10;
/// Checks end in bursts, and traffic never stops.
const SETTLE: Duration = Duration::from_millis(300);
const LOOK_AT_CALLS_EVERY: Duration = Duration::from_secs(30);

/// The clients that one submenu switches together.
struct Group<'a> {
    label: &'a str,
    /// Empty stands for every client, as it does in an action.
    ids: Vec<String>,
    members: Vec<&'a ClientModel>,
}

#[derive(PartialEq)]
struct ServersInMenu {
    summary: String,
    failing: Vec<String>,
}

pub async fn keep_up_to_date(app: AppHandle, workbench: Arc<Workbench>) {
    let mut topics = workbench.events.subscribe();
    // The window is whole without a tray.
    let Some(tray) = create_on_main_thread(&app).await else { return };
    let (mut shown, mut files_changed) = (None, true);
    loop {
        if let Ok(models) = workbench.models.overview().await {
            let language = workbench.preferences.language().await;
            let servers = ServersInMenu::of(&workbench.health.without_tokens().await, language);
            // Replacing a menu closes it, so it is left alone while nothing in it has changed.
            if files_changed || shown.as_ref() != Some(&servers) {
                let sets = workbench.sets.list().await.unwrap_or_default();
                let menu = menu(&app, &models, &sets, &servers, language);
                if let Err(error) = menu.and_then(|menu| tray.set_menu(Some(menu))) {
                    tracing::warn!("the tray's menu was not updated: {error}");
                }
                shown = Some(servers);
            }
        }
        files_changed = wait_for_news(&mut topics).await == Topic::Files;
    }
}

async fn wait_for_news(topics: &mut Receiver<Topic>) -> Topic {
    let next = async {
        loop {
            match topics.recv().await {
                Ok(Topic::Health) => return Topic::Health,
                // What was missed may have been about files.
                Ok(Topic::Files) | Err(_) => return Topic::Files,
                Ok(Topic::Traffic | Topic::Playground) => {}
            }
        }
    };
    let mut news = tokio::time::timeout(LOOK_AT_CALLS_EVERY, next).await.unwrap_or(Topic::Traffic);
    if news == Topic::Health {
        tokio::time::sleep(SETTLE).await;
    }
    loop {
        match topics.try_recv() {
            Ok(Topic::Files) | Err(TryRecvError::Lagged(_)) => news = Topic::Files,
            Ok(_) => {}
            Err(_) => return news,
        }
    }
}

impl ServersInMenu {
    fn of(healths: &[Health], language: Language) -> Self {
        let (mut working, mut warnings, mut unchecked) = (0, 0, 0);
        let mut failing = Vec::new();
        for health in healths {
            match health.status {
                Status::Working => working += 1,
                Status::Warning => warnings += 1,
                Status::NotChecked | Status::NotAccepted => unchecked += 1,
                Status::Failed | Status::Invalid => failing.push(health.title()),
                Status::Off => {}
            }
        }
        let failed = failing.len();
        let summary = text!(
            "Servers: {failed} failing, {warnings} with warnings, {working} working, {unchecked} \
             not checked",
            "服务器：{failed} 个失败，{warnings} 个有警告，{working} 个正常，{unchecked} 个未检查"
        );
        failing.truncate(MAX_FAILING_SERVERS);
        Self { summary: summary.get(language).to_owned(), failing }
    }
}

async fn create_on_main_thread(app: &AppHandle) -> Option<TrayIcon> {
    let (sender, created) = tokio::sync::oneshot::channel();
    let handle = app.clone();
    let scheduled = app.run_on_main_thread(move || {
        if sender.send(create(&handle)).is_err() {
            tracing::debug!("the tray was created too late");
        }
    });
    if let Err(error) = scheduled {
        tracing::warn!("there is no tray: {error}");
    }
    created.await.ok().flatten()
}

fn create(app: &AppHandle) -> Option<TrayIcon> {
    let icon = app.default_window_icon()?.clone();
    let builder = TrayIconBuilder::new().icon(icon).tooltip("mcplumb").on_menu_event(on_click);
    match catch_unwind(AssertUnwindSafe(|| builder.build(app))) {
        Ok(Ok(tray)) => Some(tray),
        Ok(Err(error)) => {
            tracing::warn!("there is no tray: {error}");
            None
        }
        // On Linux it panics where the system has no tray library. The panic hook has logged that.
        Err(_) => None,
    }
}

fn menu(
    app: &AppHandle,
    models: &ModelsOverview,
    sets: &[SetRow],
    servers: &ServersInMenu,
    language: Language,
) -> tauri::Result<Menu<Wry>> {
    let all_clients = text!("All clients", "所有客户端");
    let mut groups = Vec::new();
    let mut verified = Vec::new();
    for client in models.clients.iter().filter(|client| client.installed) {
        groups.push(Group {
            label: client.label,
            ids: vec![client.client.to_owned()],
            members: vec![client],
        });
        if client.verified {
            verified.push(client);
        }
    }
    if !verified.is_empty() {
        groups.push(Group { label: all_clients.get(language), ids: Vec::new(), members: verified });
    }

    let open = text!("Open mcplumb", "打开 mcplumb");
    let mut menu = MenuBuilder::new(app).text(OPEN, open.get(language)).separator();
    menu = menu.text(DOCTOR, &servers.summary);
    for title in &servers.failing {
        menu = menu.text(DOCTOR, format!("✗ {}", title.replace('&', "&&")));
    }
    if !sets.is_empty() {
        menu = menu.item(&sets_submenu(app, sets, language)?);
    }
    menu = menu.separator();
    for group in &groups {
        menu = menu.item(&submenu(app, group, models, language)?);
    }
    menu.separator().text(QUIT, text!("Quit", "退出").get(language)).build()
}

fn submenu(
    app: &AppHandle,
    group: &Group,
    models: &ModelsOverview,
    language: Language,
) -> tauri::Result<Submenu<Wry>> {
    let reset = Action::ResetModel { clients: group.ids.clone() };
    let on_own_login = group.members.iter().all(|client| client.standing == Standing::OwnLogin);
    let own_login = item(app, &reset, text!("Own login", "官方登录").get(language), on_own_login)?;
    let mut submenu = SubmenuBuilder::new(app, group.label).item(&own_login);
    for row in &models.profiles {
        let name = &row.profile.name;
        let action = Action::UseProfile { profile: name.clone(), clients: group.ids.clone() };
        let in_use = group.members.iter().all(|client| uses_profile(client, name));
        submenu = submenu.item(&item(app, &action, name, in_use)?);
    }
    submenu.build()
}

/// A client that has none of a set's servers is left out, since one click would switch all off.
fn sets_submenu(
    app: &AppHandle,
    sets: &[SetRow],
    language: Language,
) -> tauri::Result<Submenu<Wry>> {
    let mut all = SubmenuBuilder::new(app, text!("Sets", "组合").get(language));
    for SetRow { name, clients, .. } in sets {
        let clients: Vec<_> = clients.iter().filter(|client| !client.has_none).collect();
        let use_in = |clients| Action::UseSet { name: name.clone(), clients, project: None };
        let mut one =
            SubmenuBuilder::new(app, name.replace('&', "&&")).enabled(!clients.is_empty());
        for client in &clients {
            let action = use_in(vec![client.id.to_owned()]);
            one = one.item(&item(app, &action, client.label, client.in_use)?);
        }
        if clients.len() > 1 {
            let action = use_in(clients.iter().map(|client| client.id.to_owned()).collect());
            let label = text!("All of these", "以上全部");
            let in_use = clients.iter().all(|client| client.in_use);
            one = one.item(&item(app, &action, label.get(language), in_use)?);
        }
        all = all.item(&one.build()?);
    }
    all.build()
}

fn uses_profile(client: &ClientModel, name: &str) -> bool {
    client.standing == Standing::Current { profile: name.to_owned() }
}

/// Its id is its action as JSON.
fn item(
    app: &AppHandle,
    action: &Action,
    label: &str,
    checked: bool,
) -> tauri::Result<CheckMenuItem<Wry>> {
    // A single ampersand would mark a shortcut.
    let label = label.replace('&', "&&");
    CheckMenuItem::with_id(app, serde_json::to_string(action)?, label, true, checked, None::<&str>)
}

fn on_click(app: &AppHandle, event: MenuEvent) {
    match event.id().as_ref() {
        OPEN => window::show(app),
        DOCTOR => {
            window::show(app);
            window::emit(app, "open-doctor", ());
        }
        QUIT => app.exit(0),
        action => {
            tauri::async_runtime::spawn(switch(app.clone(), action.to_owned()));
        }
    }
}

/// One click, unless there is something to say: then the window shows the change with its warning
/// or its failure.
async fn switch(app: AppHandle, action: String) {
    let workbench = app.state::<Arc<Workbench>>().inner().clone();
    let Ok(parsed) = serde_json::from_str::<Action>(&action) else { return };
    if workbench.changes.perform(parsed, false).await.is_err() {
        window::show(&app);
        window::emit(&app, "propose", action);
    }
    // The click has toggled a check mark, whatever came of it.
    workbench.events.announce_files_everywhere();
}
