//! OAuth logins. They are owner-only files,
//! because a bridge under a client's reduced environment cannot reach the keychain.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use mcplumb_clients::{create_private_dir, fingerprint, write_private};
use mcplumb_findings::{Problem, Result};
use mcplumb_mcp::{Browser, Identity, LoginStore, OAuth, Observer};

use crate::{Target, Workbench};

pub struct LoginFile(PathBuf);

impl LoginFile {
    /// A login goes only to the address that it was made for.
    pub fn of(data_dir: &Path, url: &str) -> Self {
        Self(data_dir.join("logins").join(fingerprint(url)).with_extension("json"))
    }

    pub fn exists(&self) -> bool {
        self.0.exists()
    }

    pub fn authorizer(
        self,
        url: &str,
        observer: &Observer,
        sign_in: Option<(Browser, Identity)>,
    ) -> Arc<OAuth> {
        let (browser, identity) = sign_in.unzip();
        Arc::new(OAuth {
            url: url.to_owned(),
            store: Arc::new(self),
            observer: observer.clone(),
            browser,
            identity: identity.unwrap_or_default(),
        })
    }
}

impl LoginStore for LoginFile {
    fn load(&self) -> Option<String> {
        std::fs::read_to_string(&self.0).ok()
    }

    fn save(&self, login: &str) -> Result<()> {
        self.0.parent().map_or(Ok(()), create_private_dir)?;
        write_private(&self.0, login.as_bytes())
    }

    fn lock(&self) -> Result<std::fs::File> {
        let path = self.0.with_extension("lock");
        mcplumb_database::open_private(&path)
            .and_then(|file| file.lock().map(|()| file))
            .map_err(|error| Problem::io(&path, &error))
    }
}

impl Workbench {
    pub async fn sign_out(&self, target: Target) -> Result<()> {
        let login = LoginFile::of(
            &self.surroundings.data_dir,
            &self.resolve(&target).await?.launch.server.url,
        );
        if login.exists() {
            std::fs::remove_file(&login.0).map_err(|error| Problem::io(&login.0, &error))?;
        }
        self.events.announce(crate::Topic::Playground);
        Ok(())
    }

    /// Opens a web page, and nothing else, in the user's browser.
    pub async fn open_page(&self, url: String) -> Result<()> {
        self.browser()(&url);
        Ok(())
    }

    /// `BROWSER` names another program than the system's.
    pub fn browser(&self) -> Browser {
        let program = self.surroundings.host.var("BROWSER").map(str::to_owned);
        Arc::new(move |page| {
            if url::Url::parse(page).is_ok_and(|url| ["http", "https"].contains(&url.scheme())) {
                program
                    .as_ref()
                    .map_or_else(
                        || open::that_detached(page),
                        |program| open::with_detached(page, program),
                    )
                    .ok();
            }
        })
    }
}
