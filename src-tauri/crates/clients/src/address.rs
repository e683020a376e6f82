//! How entries and their tables are named on the command line and by the window.
//!
//! `CLIENT/NAME` and `CLIENT:SCOPE/NAME` are short forms, which may mean different entries in
//! different folders. `CLIENT:KIND@FULL-PATH/NAME` means the same one everywhere.

use std::path::{Path, PathBuf};

use mcplumb_findings::{Code, Problem, Result, text};

use crate::{Source, fingerprint};

pub(crate) struct Address<'a> {
    /// `CLIENT` or `CLIENT:SCOPE`.
    pub place: &'a str,
    pub name: String,
}

impl<'a> Address<'a> {
    pub fn parse(address: &'a str) -> Result<Self> {
        if let Some((place, name)) = address.rsplit_once('/')
            && full_path_in(place).is_some()
        {
            return Ok(Self { place, name: name.replace("%2F", "/").replace("%25", "%") });
        }
        match address.split_once('/') {
            Some((place, name)) => Ok(Self { place, name: name.to_owned() }),
            None => Err(Problem::new(
                Code::Usage,
                text!(
                    "{address} is not of the form CLIENT/NAME.",
                    "{address} 不符合 CLIENT/NAME 的格式。"
                ),
            )),
        }
    }
}

/// The `CLIENT` of `CLIENT` or `CLIENT:SCOPE`.
pub(crate) fn client_id_in(place: &str) -> &str {
    place.split(':').next().unwrap_or(place)
}

/// The project that an entry's full address names, so that it can be read from any folder.
pub fn project_of_address(address: &str) -> Option<PathBuf> {
    let (kind, path) = full_path_in(Address::parse(address).ok()?.place)?;
    // A second file of a project has a kind such as `project-servers`.
    if kind.starts_with("project") || kind == "local" { Some(real_path(path)) } else { None }
}

/// Projects are known without their links. On Windows the canonical form is one that no client
/// uses.
pub(crate) fn real_path(path: &Path) -> PathBuf {
    match path.canonicalize() {
        Ok(real) if cfg!(unix) => real,
        _ => path.to_owned(),
    }
}

fn full_path_in(place: &str) -> Option<(&str, &Path)> {
    let (client, scope) = place.split_once(':')?;
    let (kind, path) = scope.split_once('@')?;
    let is_full = !client.contains('/') && !kind.contains('/') && Path::new(path).is_absolute();
    if is_full { Some((kind, Path::new(path))) } else { None }
}

impl Source {
    pub(crate) const ADDED_FILE: &str = "file";

    /// `CLIENT:SCOPE`, with the full path where the scope is that of a folder or a file.
    pub fn id(&self) -> String {
        format!("{}:{}", self.client.id, self.full_scope())
    }

    /// `CLIENT:SCOPE`, as short as it can be among the sources that are known.
    pub fn short_id(&self) -> String {
        format!("{}:{}", self.client.id, self.scope)
    }

    /// The full address of an entry of this source.
    pub fn entry_id(&self, name: &str) -> String {
        match self.place() {
            Some(_) => format!("{}/{}", self.id(), name.replace('%', "%25").replace('/', "%2F")),
            None => format!("{}/{name}", self.id()),
        }
    }

    pub(crate) fn full_scope(&self) -> String {
        match self.place() {
            Some(place) => format!("{}@{}", self.kind(), place.display()),
            None => self.scope.clone(),
        }
    }

    /// Whether `CLIENT`, `CLIENT:project`, `CLIENT:project@app` or `CLIENT:project@/srv/app` means
    /// this source.
    pub(crate) fn answers_to(&self, name: &str) -> bool {
        // A script that is run twice must not go on to a project that the user never named.
        if self.is_in_found_project && !name.contains('@') {
            return false;
        }
        let Some((client, scope)) = name.split_once(':') else { return name == self.client.id };
        if client != self.client.id {
            return false;
        }
        if scope == self.scope {
            return true;
        }
        let Some((kind, named)) = scope.split_once('@') else { return scope == self.kind() };
        let Some(place) = self.place() else { return false };
        let last_part = place.file_name().unwrap_or_default().to_string_lossy();
        let path = Path::new(named);
        let is_its_path = path == place || (path.is_absolute() && real_path(path) == place);
        // Stored calls may name a folder by its last part and the start of its hash.
        let with_hash =
            || format!("{last_part}-{}", &fingerprint(place.as_os_str().as_encoded_bytes())[..4]);
        kind == self.kind() && (is_its_path || named == last_part || named == with_hash())
    }

    /// `user`, `project`, `local` and the like.
    pub fn kind(&self) -> &str {
        self.scope.split('@').next().unwrap_or_default()
    }

    /// The folder or file that sets this source apart from others of its kind.
    pub fn place(&self) -> Option<&Path> {
        if !self.scope.contains('@') {
            return None;
        }
        // One project can have several plugins.
        if self.owner.plugin_name().is_some() {
            return Some(&self.file);
        }
        Some(self.project.as_deref().or(self.stranded_from.as_deref()).unwrap_or(&self.file))
    }
}
