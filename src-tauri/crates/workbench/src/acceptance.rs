//! A command that someone else may have written starts only after the user has seen it.

use std::collections::HashSet;
use std::sync::Arc;

use mcplumb_clients::launch::{EnvFile, ForeignFile};
use mcplumb_clients::{Entry, Pair, Server, ServerKind};
use mcplumb_findings::{Code, Problem, Result, Text, mask, text};
use mcplumb_system::shell;
use serde::Serialize;
use ts_rs::TS;

use crate::client_files::ClientFiles;
use crate::events::Events;
use crate::store::UserStore;

#[derive(Serialize, TS)]
pub struct CommandToAccept {
    /// All that decides what the entry runs or sends.
    pub command: String,
    pub fingerprint: String,
}

pub struct Acceptance {
    store: Arc<UserStore>,
    files: Arc<ClientFiles>,
    events: Arc<Events>,
}

impl Acceptance {
    pub(crate) fn new(
        store: &Arc<UserStore>,
        files: &Arc<ClientFiles>,
        events: &Arc<Events>,
    ) -> Arc<Self> {
        Arc::new(Self { store: store.clone(), files: files.clone(), events: events.clone() })
    }

    /// If they cannot be read, no command counts as accepted.
    pub(crate) async fn accepted_fingerprints(&self) -> HashSet<String> {
        self.store.accepted_commands_or_none().await
    }

    pub(crate) async fn is_accepted(&self, entry: &Entry) -> Result<bool> {
        if !entry.needs_acceptance() {
            return Ok(true);
        }
        Ok(self.store.accepted_commands().await?.contains(&entry.command_fingerprint()))
    }

    /// Lets the user's own entry have the variables of a project's file, once they are accepted.
    pub(crate) async fn admit_variables(&self, entry: &mut Entry) {
        let fingerprint = entry.command_fingerprint();
        if let Some(foreign) = &mut entry.foreign_env_file
            && foreign.awaits_acceptance
        {
            foreign.awaits_acceptance = !self.accepted_fingerprints().await.contains(&fingerprint);
        }
    }

    pub(crate) async fn check_accepted(&self, entry: &Entry) -> Result<()> {
        if self.is_accepted(entry).await? {
            return Ok(());
        }
        let (address, file) = (&entry.address, entry.source.file.display());
        let label = entry.source.client.label;
        let message = if entry.is_sandboxed() {
            text!(
                "{label} runs {address} in a sandbox. mcplumb cannot, so it was not started.",
                "{label} 会在沙箱中运行 {address}。mcplumb 做不到这一点，因此没有启动它。"
            )
        } else {
            text!(
                "{address} comes from {file}, which others may have written, and was not started.",
                "{address} 来自 {file}，该文件可能是他人编写的，因此没有启动。"
            )
        };
        Err(not_accepted(entry, message))
    }

    /// In the user's own file it would start with no question, in mcplumb and in the client.
    pub(crate) async fn check_accepted_for_copying(&self, entry: &Entry) -> Result<()> {
        if self.is_accepted(entry).await? {
            return Ok(());
        }
        let (address, file) = (&entry.address, entry.source.file.display());
        let message = text!(
            "{address} in {file} has not been accepted, and a copy of it would start unasked. \
             Nothing was written.",
            "{file} 中的 {address} 尚未被接受，而它的副本会未经询问就启动。未写入任何内容。"
        );
        Err(not_accepted(entry, message))
    }

    /// Accepts the command that the user saw. One that has changed since stays unaccepted.
    pub async fn accept(&self, fingerprint: String) -> Result<()> {
        self.store.add_accepted_command(&fingerprint).await?;
        self.events.announce_files_everywhere();
        Ok(())
    }

    pub async fn command_to_accept(&self, id: String) -> Result<CommandToAccept> {
        let entry = self.files.find_entry(&id).await?;
        Ok(CommandToAccept { command: what_runs(&entry), fingerprint: entry.command_fingerprint() })
    }
}

fn not_accepted(entry: &Entry, message: Text) -> Problem {
    let address = shell::quote(&entry.address);
    let fix = text!(
        "Read its command. If you trust it, accept it in Servers or with `mcplumb accept \
         {address}`.",
        "请先查看它的命令。如果信任，请在服务器页接受它，或运行 `mcplumb accept {address}`。"
    );
    Problem::new(Code::NotAccepted, message).fix(fix).evidence(&what_runs(entry))
}

/// The command line is not masked: a mask could hide the very part that does harm.
fn what_runs(entry: &Entry) -> String {
    let server = &entry.server;
    let mut lines = Vec::new();
    match &server.kind {
        ServerKind::Remote(remote) => lines.push(remote.url.clone()),
        ServerKind::Local(local) => {
            lines.push(shell::join(local.words()));
            if let Some(cwd) = &local.cwd {
                lines.push(format!("cwd={cwd}"));
            }
        }
    }
    for pair in server.env().iter().chain(server.headers()) {
        let is_all_secret = mask::secrets_in(&pair.name, &pair.value) == [pair.value.as_str()];
        let is_hidden =
            (mask::is_secret_name(&pair.name) || is_all_secret) && !pair.value.contains('$');
        lines.push(format!("{}={}", pair.name, if is_hidden { mask::MASK } else { &pair.value }));
    }
    for name in server.named_variables() {
        lines.push(format!("${name}"));
    }
    if let Some(foreign) = &entry.foreign_env_file {
        lines.extend(variables_of(&foreign.file));
    }
    lines.extend(entry.foreign_files.iter().map(|file| text_of(file, server)));
    lines.join("\n")
}

/// It is masked where it only fills in a secret variable or header.
fn text_of(ForeignFile { reference, text }: &ForeignFile, server: &Server) -> String {
    let pairs = server.env().iter().chain(server.headers());
    let as_secret =
        pairs.filter(|pair| mask::is_secret_name(&pair.name) && pair.value.contains(reference));
    let uses = server.clone().values_mut().filter(|value| value.contains(reference)).count();
    let text = text.as_deref().unwrap_or_default();
    let shown = if as_secret.count() == uses { mask::MASK.into() } else { mask::value("", text) };
    format!("{reference}={}", shown.replace('\n', "\\n"))
}

/// Only secrets are masked, since a variable such as NODE_OPTIONS can run code.
fn variables_of(file: &EnvFile) -> Vec<String> {
    let mut lines = vec![format!("envFile={}", file.path.display())];
    for Pair { name, value } in file.variables.iter().flatten() {
        let shown =
            if mask::is_secret_name(name) { mask::MASK.into() } else { mask::value(name, value) };
        lines.push(format!("  {name}={}", shown.replace('\n', "\\n")));
    }
    lines
}
