//! The user's logins to remote servers, and the browser in which they are made.

use std::sync::Arc;

use mcplumb_findings::Result;
use mcplumb_mcp::{Browser, Identity};

use crate::Surroundings;
use crate::events::{Events, Topic};
use crate::launcher::Launcher;
use crate::login_file::LoginFile;
use crate::target::{ResolvedServer, Target};

pub struct Logins {
    surroundings: Arc<Surroundings>,
    launcher: Arc<Launcher>,
    events: Arc<Events>,
}

impl Logins {
    pub(crate) fn new(
        surroundings: &Arc<Surroundings>,
        launcher: &Arc<Launcher>,
        events: &Arc<Events>,
    ) -> Arc<Self> {
        Arc::new(Self {
            surroundings: surroundings.clone(),
            launcher: launcher.clone(),
            events: events.clone(),
        })
    }

    pub(crate) fn is_signed_in(&self, server: &ResolvedServer) -> bool {
        self.file_of(server).is_some_and(|file| file.exists())
    }

    pub async fn sign_out(&self, target: Target) -> Result<()> {
        if let Some(file) = self.file_of(&self.launcher.resolve(&target).await?) {
            file.remove()?;
        }
        self.events.announce(Topic::Playground);
        Ok(())
    }

    /// Opens a web page, and nothing else, in the user's browser.
    pub fn open_page(&self, url: String) {
        self.browser()(&url);
    }

    /// `BROWSER` names another program than the system's.
    pub fn browser(&self) -> Browser {
        let program = self.surroundings.host.var("BROWSER").map(str::to_owned);
        Arc::new(move |page| open_web_page(page, program.as_deref()))
    }

    fn file_of(&self, server: &ResolvedServer) -> Option<LoginFile> {
        Some(LoginFile::of(&self.surroundings.data_dir, server.launch.server.url()?))
    }
}

/// Where the user names no client, the one that the entry names.
pub(crate) fn or_entrys_own(given: Identity, server: &ResolvedServer) -> Identity {
    let Some(entry) = server.entry.as_ref().filter(|_| given.client_id.is_none()) else {
        return given;
    };
    let Some(key) = &entry.source.client.http.client_id else { return given };
    // A reference is for the client to fill in.
    let literal =
        |value: Option<&str>| value.filter(|it| !it.contains(['$', '{'])).map(str::to_owned);
    let Some(client_id) = literal(key.id_in(&entry.value)) else { return given };
    Identity {
        client_id: Some(client_id),
        client_secret: given.client_secret.or(literal(key.secret_in(&entry.value))),
        callback_port: given.callback_port.or(key.callback_port_in(&entry.value)),
    }
}

fn open_web_page(page: &str, program: Option<&str>) {
    if !url::Url::parse(page).is_ok_and(|url| ["http", "https"].contains(&url.scheme())) {
        return;
    }
    let opened = match program {
        Some(program) => open::with_detached(page, program),
        None => open::that_detached(page),
    };
    // The error's own words would repeat the address, which may hold a code.
    if let Err(error) = opened {
        tracing::warn!("the browser was not opened: {}", error.kind());
    }
}
