//! What is set up where.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use mcplumb_clients::document::Format;
use mcplumb_clients::{
    CLIENTS, Catalog, Client, Encoding, Entry, Field, FileText, FoundProject, OffSetting, Owner,
    Pair, Reload, Server, Source, Transport, create_private_dir, write_private,
};
use mcplumb_findings::{Code, Finding, Layer, Problem, Result, Text, mask, text};
use mcplumb_mcp::Program;
use serde::Serialize;
use ts_rs::TS;

use crate::acceptance::Acceptance;
use crate::client_files::ClientFiles;
use crate::health::{Health, Healths};
use crate::preferences::Preferences;
use crate::{Surroundings, blocking};

const DEFAULT_EDITOR: &str = if cfg!(windows) { "notepad" } else { "vi" };

#[derive(Serialize, TS)]
pub struct Overview {
    pub home: PathBuf,
    pub clients: Vec<ClientRow>,
    pub projects: Vec<ProjectRow>,
    pub sources: Vec<SourceRow>,
    pub servers: Vec<ServerRow>,
    pub findings: Vec<Finding>,
}

impl Overview {
    /// A fault in a project that was merely found is shown, but fails no script.
    pub fn has_error_in_sight(&self) -> bool {
        let is_far_off = |finding: &Finding| {
            let is_its = |source: &&SourceRow| finding.file.as_ref() == Some(&source.file);
            let mut sources = self.sources.iter().filter(is_its).peekable();
            sources.peek().is_some() && sources.all(|source| source.in_found_project)
        };
        self.findings.iter().any(|finding| finding.is_error() && !is_far_off(finding))
    }
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ClientRow {
    pub id: &'static str,
    pub label: &'static str,
    /// Its own files are there, or a project has one for it.
    pub installed: bool,
    pub fields: Vec<Field>,
    /// The others go through the bridge.
    pub transports: Vec<Transport>,
    pub default_source: String,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ProjectRow {
    pub folder: PathBuf,
    /// By the user.
    pub added: bool,
    /// The ids of the clients that remember it.
    pub known_by: Vec<&'static str>,
    /// The user does not want to see it, so its files are not read.
    pub hidden: bool,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SourceRow {
    pub id: String,
    pub client: &'static str,
    pub scope: String,
    /// The scope in words, without its client or project. None where `scope` says it well enough.
    pub label: Option<Text>,
    pub file: PathBuf,
    pub project: Option<PathBuf>,
    /// Only the user's own can be written to.
    pub owner: Owner,
    pub in_found_project: bool,
    /// It only lists what was set aside from a file that is no longer looked at.
    pub stranded: bool,
    pub exists: bool,
    pub unread: Option<Text>,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ServerRow {
    pub id: String,
    pub address: String,
    /// Stands for its identity in a filter of the log.
    pub key: String,
    pub client: &'static str,
    pub name: String,
    pub source: String,
    pub scope: String,
    pub file: PathBuf,
    pub project: Option<PathBuf>,
    /// Only the user's own can be edited, removed and recorded.
    pub owner: Owner,
    pub in_found_project: bool,
    pub can_switch_off: bool,
    /// For an entry that is only a project's switch, the id of the server that it switches.
    pub switch_of: Option<String>,
    pub transport: Transport,
    /// The command line or the URL, masked.
    pub summary: String,
    pub enabled: bool,
    /// What keeps it off.
    pub off_by: Option<OffSetting>,
    /// For one that is on: the folders in which its client does not start it.
    pub off_in_projects: Vec<OffSetting>,
    pub recording: bool,
    pub reload: Option<Reload>,
    /// Runs through the bridge because the client lacks its transport.
    pub bridged: bool,
    /// From a file that others may have written, or sandboxed by its client, and not yet accepted.
    pub needs_acceptance: bool,
    pub sandboxed: bool,
    /// It takes values that only the user can give.
    pub asks_for_input: bool,
    pub overridden_by: Vec<String>,
    /// Entries of one name and project that would do the same have the same number, from zero.
    pub variant: usize,
    /// Changes when the entry would start something else.
    pub fingerprint: String,
    pub disabled_tools: Vec<String>,
}

/// An entry with its secrets, for the form and for a user who is asked to accept it.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct EntryDetail {
    pub name: String,
    pub server: Server,
    pub other_keys: Vec<String>,
}

#[derive(Serialize, TS)]
pub struct EditableFile {
    pub text: String,
    pub format: Format,
    pub encoding: Encoding,
}

pub struct Servers {
    surroundings: Arc<Surroundings>,
    pub(crate) files: Arc<ClientFiles>,
    acceptance: Arc<Acceptance>,
    preferences: Arc<Preferences>,
    health: Arc<Healths>,
}

impl Servers {
    pub(crate) fn new(
        surroundings: &Arc<Surroundings>,
        files: &Arc<ClientFiles>,
        acceptance: &Arc<Acceptance>,
        preferences: &Arc<Preferences>,
        health: &Arc<Healths>,
    ) -> Arc<Self> {
        Arc::new(Self {
            surroundings: surroundings.clone(),
            files: files.clone(),
            acceptance: acceptance.clone(),
            preferences: preferences.clone(),
            health: health.clone(),
        })
    }

    /// Starts no process and opens no connection.
    pub async fn overview(&self) -> Result<Overview> {
        let catalog = self.files.catalog().await;
        self.overview_of(&catalog, &catalog.entries()).await
    }

    /// The healths are in the order of the servers. Starts no process and opens no connection.
    pub async fn overview_with_health(&self) -> Result<(Overview, Vec<Health>)> {
        self.with_health(self.files.catalog().await).await
    }

    /// The same with only what each client goes by when it is started in this folder.
    pub async fn project_with_health(&self, folder: &Path) -> Result<(Overview, Vec<Health>)> {
        let mut catalog = self.files.catalog_of_project(folder).await?;
        let entries = catalog.entries_in_force();
        let overview = self.overview_of(&catalog, &entries).await?;
        Ok((overview, self.health.of_entries(&mut catalog, &entries).await))
    }

    /// The servers alone.
    pub async fn in_project(&self, folder: PathBuf) -> Result<Vec<ServerRow>> {
        let catalog = self.files.catalog_of_project(&folder).await?;
        Ok(self.overview_of(&catalog, &catalog.entries_in_force()).await?.servers)
    }

    /// The same for a job that checks every server, with a note of the projects that it passes over.
    pub async fn overview_to_check(&self) -> Result<(Overview, Vec<Health>)> {
        let catalog = self.files.catalog_to_check().await;
        let note = catalog.note_of_projects_passed_over();
        let (mut overview, healths) = self.with_health(catalog).await?;
        overview.findings.extend(note);
        Ok((overview, healths))
    }

    async fn with_health(&self, mut catalog: Catalog) -> Result<(Overview, Vec<Health>)> {
        let entries = catalog.entries();
        let overview = self.overview_of(&catalog, &entries).await?;
        Ok((overview, self.health.of_entries(&mut catalog, &entries).await))
    }

    async fn overview_of(&self, catalog: &Catalog, entries: &[Entry]) -> Result<Overview> {
        let accepted = self.acceptance.accepted_fingerprints().await;
        let mut findings = catalog.findings_with(entries);
        let added = match self.preferences.settings().await {
            Ok(settings) => settings.places.projects,
            // The places that the user added are then missing from the catalog.
            Err(problem) => {
                findings.push(problem.error(Layer::File));
                Vec::new()
            }
        };
        Ok(Overview {
            home: catalog.host.home.clone(),
            clients: CLIENTS
                .iter()
                .map(|client| client_row(catalog, client))
                .collect::<Result<_>>()?,
            projects: project_rows(catalog, added),
            sources: catalog.listed_sources().map(|source| source_row(catalog, source)).collect(),
            servers: entries
                .iter()
                .zip(variants(entries))
                .map(|(entry, variant)| server_row(catalog, entry, variant, &accepted))
                .collect(),
            findings,
        })
    }

    pub async fn entry(&self, id: String) -> Result<EntryDetail> {
        let Entry { name, server, other_keys, .. } = self.files.find_entry(&id).await?;
        Ok(EntryDetail { name, server, other_keys })
    }

    /// Which of these names and values the form should hide.
    pub fn secrets_among(&self, pairs: Vec<Pair>) -> Vec<bool> {
        pairs.iter().map(|pair| mask::is_secret(&pair.name, &pair.value)).collect()
    }

    /// Reads a command line or a URL, as typed into one field.
    pub fn parse(&self, text: String) -> Result<Server> {
        Ok(mcplumb_clients::import(&text)?.swap_remove(0).server)
    }

    pub async fn file_text(&self, source: String) -> Result<EditableFile> {
        let catalog = self.files.catalog().await;
        let FileText { text, format, encoding, .. } =
            catalog.file_text(catalog.source(&source)?)?;
        Ok(EditableFile { text: text.to_owned(), format, encoding })
    }

    /// Lets the user's editor change a private copy of a file, and returns where that is.
    pub async fn edit_copy(&self, file: &EditableFile) -> Result<PathBuf> {
        let Surroundings { host, data_dir, .. } = &*self.surroundings;
        let copy =
            data_dir.join(if file.format == Format::Toml { "draft.toml" } else { "draft.json" });
        create_private_dir(data_dir)?;
        write_private(&copy, file.text.as_bytes())?;
        let editor = host.var("VISUAL").or(host.var("EDITOR")).unwrap_or(DEFAULT_EDITOR);
        let mut args: Vec<OsString> = words_of_editor(editor).into_iter().map(Into::into).collect();
        args.push(copy.clone().into());
        let cwd = self.surroundings.here().to_owned();
        let program = Program { command: args.remove(0), args, env: None, cwd };
        let status = program.to_command().status().await;
        if !status.map_err(|error| Problem::io(editor.as_ref(), &error))?.success() {
            let message = text!(
                "The editor gave up, so nothing was written.",
                "编辑器异常退出，因此未写入任何内容。"
            );
            return Err(Problem::new(Code::Cancelled, message));
        }
        Ok(copy)
    }

    /// What the client would say of this text, were it saved.
    pub async fn check_text(
        &self,
        source: String,
        text: String,
        plain_utf8: bool,
    ) -> Result<Vec<Finding>> {
        let mut draft = self.files.draft().await;
        blocking(move || {
            let source = draft.catalog.source(&source)?.clone();
            let fingerprint = draft.catalog.file_text(&source)?.fingerprint;
            draft.replace_file(&source, &text, fingerprint.as_deref())?;
            if plain_utf8 {
                draft.save_as_plain_utf8(&source)?;
            }
            let mut findings = draft.catalog.findings();
            findings.retain(|finding| finding.file.as_ref() == Some(&source.file));
            Ok(findings)
        })
        .await
    }
}

/// There is at least one.
fn words_of_editor(setting: &str) -> Vec<String> {
    let line = if cfg!(windows) { setting.replace('\\', r"\\") } else { setting.to_owned() };
    match shell_words::split(&line) {
        Ok(words) if !words.is_empty() && !Path::new(setting).is_file() => words,
        _ => vec![setting.to_owned()],
    }
}

fn client_row(catalog: &Catalog, client: &Client) -> Result<ClientRow> {
    let mut transports = vec![Transport::Stdio, Transport::Http, Transport::Sse];
    transports.retain(|transport| client.speaks(*transport));
    Ok(ClientRow {
        id: client.id,
        label: client.label,
        installed: catalog.is_present(client),
        fields: client.fields(),
        transports,
        default_source: catalog.source(client.id)?.id(),
    })
}

/// The added ones first.
fn project_rows(catalog: &Catalog, added: Vec<PathBuf>) -> Vec<ProjectRow> {
    let mut rows: Vec<_> = added
        .into_iter()
        .map(|folder| ProjectRow { folder, added: true, known_by: Vec::new(), hidden: false })
        .collect();
    for FoundProject { folder, known_by, hidden } in catalog.found_projects.clone() {
        match rows.iter_mut().find(|row| row.folder == folder) {
            Some(row) => row.known_by = known_by,
            None => rows.push(ProjectRow { folder, added: false, known_by, hidden }),
        }
    }
    rows
}

fn source_row(catalog: &Catalog, source: &Source) -> SourceRow {
    SourceRow {
        project: source.project.clone(),
        label: source.label.clone(),
        owner: source.owner.clone(),
        in_found_project: source.is_in_found_project,
        stranded: source.stranded_from.is_some(),
        id: source.id(),
        client: source.client.id,
        scope: source.scope.clone(),
        file: source.file.clone(),
        exists: catalog.exists(source),
        unread: source.unread.clone(),
    }
}

fn server_row(
    catalog: &Catalog,
    entry: &Entry,
    variant: usize,
    accepted: &HashSet<String>,
) -> ServerRow {
    let fingerprint = entry.command_fingerprint();
    ServerRow {
        id: entry.id(),
        key: entry.identity().key(),
        project: entry.source.project.clone(),
        address: entry.address.clone(),
        client: entry.source.client.id,
        name: entry.name.clone(),
        source: entry.source.id(),
        scope: entry.source.scope.clone(),
        file: entry.source.file.clone(),
        owner: entry.source.owner.clone(),
        in_found_project: entry.source.is_in_found_project,
        can_switch_off: entry.has_off_switch(),
        switch_of: catalog.server_switched_by(entry).map(|server| server.id()),
        transport: entry.server.transport(),
        summary: entry.server.summary(),
        enabled: entry.enabled,
        off_by: entry.off_by.clone(),
        off_in_projects: entry.off_in_projects.clone(),
        recording: entry.is_logged(),
        reload: entry.reload().cloned(),
        bridged: entry.is_bridged(),
        needs_acceptance: entry.needs_acceptance() && !accepted.contains(&fingerprint),
        sandboxed: entry.is_sandboxed(),
        asks_for_input: !entry.inputs.is_empty(),
        overridden_by: entry.overridden_by.clone(),
        variant,
        disabled_tools: entry.disabled_tools(),
        fingerprint,
    }
}

/// In the order of the entries.
fn variants(entries: &[Entry]) -> Vec<usize> {
    let mut forms_of_name: HashMap<_, Vec<Server>> = HashMap::new();
    let mut variants = Vec::new();
    for entry in entries {
        let forms = forms_of_name.entry((&entry.name, &entry.source.project)).or_default();
        let form = entry.in_comparable_form();
        let known = forms.iter().position(|other| *other == form);
        variants.push(known.unwrap_or(forms.len()));
        if known.is_none() {
            forms.push(form);
        }
    }
    variants
}
