//! Runs a client's own listing command, on request, and compares its answer with ours.

mod answers;
mod comparison;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use mcplumb_clients::{CLIENTS, Catalog, Client, Entry, ListingCommand, Reach};
use mcplumb_doctor::Diagnosis;
use mcplumb_findings::{Code, Problem, Result, Text, text};
use mcplumb_mcp::Program;
use mcplumb_system::shell;

pub use answers::AskedClient;

use self::comparison::Comparison;
use crate::acceptance::Acceptance;
use crate::client_files::ClientFiles;
use crate::health::{Healths, Issue};
use crate::login_shell::LoginShell;
use crate::{Checkup, Surroundings, Target, blocking};

/// Some start their servers one after another.
const TIME_LIMIT: Duration = Duration::from_secs(120);

#[derive(Default)]
pub struct ClientAnswer {
    /// Where it disagrees.
    pub diagnoses: Vec<Diagnosis>,
    /// None if the client has none.
    pub command: Option<String>,
    /// The addresses of the entries of which it says what we do.
    pub agrees_on: Vec<String>,
    /// Also where it was run, and gave no listing.
    pub why_not_asked: Option<Problem>,
    /// Which entries could not be compared, and why.
    pub remarks: Vec<Text>,
}

pub struct ClientAsker {
    surroundings: Arc<Surroundings>,
    files: Arc<ClientFiles>,
    acceptance: Arc<Acceptance>,
    login_shell: Arc<LoginShell>,
    health: Arc<Healths>,
}

impl ClientAsker {
    pub(crate) fn new(
        surroundings: &Arc<Surroundings>,
        files: &Arc<ClientFiles>,
        acceptance: &Arc<Acceptance>,
        login_shell: &Arc<LoginShell>,
        health: &Arc<Healths>,
    ) -> Arc<Self> {
        Arc::new(Self {
            surroundings: surroundings.clone(),
            files: files.clone(),
            acceptance: acceptance.clone(),
            login_shell: login_shell.clone(),
            health: health.clone(),
        })
    }

    /// Asks the target's client, or else each that has a file, about the servers of a checkup.
    /// Where they disagree is added to it.
    pub async fn ask_about(
        &self,
        checkup: &mut Checkup,
        target: Option<&Target>,
    ) -> Result<Vec<(&'static Client, ClientAnswer)>> {
        let (catalog, entries, clients) = match target {
            Some(Target::Direct { .. }) => {
                let message = text!(
                    "This server is in no client's file, so there is no client to ask.",
                    "此服务器不在任何客户端的文件中，因此没有可询问的客户端。"
                );
                return Err(Problem::new(Code::Usage, message));
            }
            Some(Target::Entry { id }) => {
                let catalog = self.files.catalog_for(id).await;
                // Its file may be unreadable, which the checkup has said.
                let Ok(entry) = catalog.entry(id) else { return Ok(Vec::new()) };
                let client = entry.source.client;
                (catalog, vec![entry], vec![client])
            }
            None => {
                let catalog = self.files.catalog().await;
                let has_file = |client: &&Client| {
                    catalog.sources.iter().any(|it| it.client.id == client.id && catalog.exists(it))
                };
                let clients = CLIENTS.iter().copied().filter(has_file).collect();
                let entries = catalog.entries();
                (catalog, entries, clients)
            }
        };
        let ours: Vec<_> = entries.iter().map(|entry| (entry, works(checkup, entry))).collect();
        let mut answers =
            join_all(clients.iter().map(|client| self.ask(&catalog, client, &ours))).await;
        for answer in &mut answers {
            if target.is_some() {
                // The rest are about other servers, which we lack.
                answer.diagnoses.retain(|it| it.finding.server.is_some() || it.finding.is_error());
            }
            checkup.general.extend(answer.diagnoses.iter().map(|it| Issue::new(it.clone(), None)));
        }
        Ok(clients.into_iter().zip(answers).collect())
    }

    /// `ours` are the entries to compare, each with whether it works for us, if it was tried.
    async fn ask(
        &self,
        catalog: &Catalog,
        client: &'static Client,
        ours: &[(&Entry, Option<bool>)],
    ) -> ClientAnswer {
        let Some(command) = &client.listing else {
            let label = client.label;
            let message = text!(
                "{label} has no command that lists its servers.",
                "{label} 没有可以列出服务器的命令。"
            );
            let why_not_asked = Some(Problem::new(Code::Usage, message));
            return ClientAnswer { why_not_asked, ..ClientAnswer::default() };
        };
        let answer = match self.run_and_compare(catalog, client, command, ours).await {
            Ok(answer) => answer,
            Err(problem) => {
                ClientAnswer { why_not_asked: Some(problem), ..ClientAnswer::default() }
            }
        };
        ClientAnswer { command: Some(command.line()), ..answer }
    }

    async fn run_and_compare(
        &self,
        catalog: &Catalog,
        client: &'static Client,
        command: &'static ListingCommand,
        ours: &[(&Entry, Option<bool>)],
    ) -> Result<ClientAnswer> {
        let program = self.find(client, command).await?;
        let here = self.surroundings.here();
        // The client reads this folder's files, whether or not the user has added it.
        let (catalog, folder) = (catalog.clone(), here.to_owned());
        let catalog = blocking(move || catalog.with_project(&folder).seen_from(&folder)).await;
        let comparison = Comparison::new(&catalog, client, command, here);
        self.check_nothing_starts_unasked(&comparison, here).await?;
        comparison.with(&program.run_to_end(TIME_LIMIT).await?, ours)
    }

    /// It gets our own variables, so that it reads the files that we have read.
    async fn find(&self, client: &Client, command: &ListingCommand) -> Result<Program> {
        let mut env = self.surroundings.host.env.clone();
        env.remove("FORCE_COLOR");
        for (name, value) in command.variables.iter().chain(&[("NO_COLOR", "1")]) {
            env.insert((*name).to_owned(), (*value).to_owned());
        }
        let mut program = Program {
            command: command.program.into(),
            args: command.args.iter().map(Into::into).collect(),
            env: Some(env.clone()),
            cwd: self.surroundings.here().to_owned(),
        };
        if program.resolve().is_none()
            && let Some(path) = self.login_shell.variables().await.get("PATH")
        {
            env.insert("PATH".to_owned(), path.clone());
            program.env = Some(env);
        }
        if program.resolve().is_some() {
            return Ok(program);
        }
        let (label, name) = (client.label, command.program);
        let message = text!(
            "{label}'s command line is not installed: {name} is neither on the PATH nor on your \
             login shell's.",
            "未安装 {label} 的命令行：PATH 和登录 shell 的 PATH 中都没有 {name}。"
        );
        Err(Problem::new(Code::CommandNotFound, message))
    }

    /// A server that we take to be off counts too, since the point is that we may be wrong.
    async fn check_nothing_starts_unasked(
        &self,
        comparison: &Comparison<'_>,
        here: &Path,
    ) -> Result<()> {
        let Comparison { command, entries, our_errors, catalog, .. } = comparison;
        if command.reach == Reach::None {
            return Ok(());
        }
        let (line, here) = (command.line(), here.display());
        let from_elsewhere = text!(
            "To ask about your own servers only, run this in a folder that is no project.",
            "如果只想询问你自己的服务器，请在不属于任何项目的文件夹中运行。"
        );
        let unreadable = our_errors.iter().filter(|error| error.server.is_none()).find(|error| {
            catalog.sources.iter().any(|it| it.shared && error.file.as_ref() == Some(&it.file))
        });
        if let Some(file) = unreadable.and_then(|error| error.file.as_ref()) {
            let file = file.display();
            let message = text!(
                "`{line}` was not run, because mcplumb cannot tell what it would start from {file}.",
                "没有运行 `{line}`，因为 mcplumb 无法判断它会从 {file} 启动什么。"
            );
            return Err(Problem::new(Code::NotAccepted, message).fix(from_elsewhere));
        }

        let mut unaccepted = Vec::new();
        for entry in entries.iter().filter(|entry| entry.source.may_be_foreign()) {
            let address = &entry.address;
            if let Some(key) = command.helper_keys.iter().find(|key| !entry.value[key].is_null()) {
                let message = text!(
                    "`{line}` was not run, because it may run the {key} of {address}, which \
                     accepting a server does not cover.",
                    "没有运行 `{line}`，因为它可能会运行 {address} 的 {key}，而接受服务器并不包含这一项。"
                );
                return Err(Problem::new(Code::NotAccepted, message).fix(from_elsewhere));
            }
            let is_reached = command.reach != Reach::Remote || entry.server.is_remote();
            if is_reached && !self.acceptance.is_accepted(entry).await? {
                unaccepted.push(address.as_str());
            }
        }
        let Some(first) = unaccepted.first().map(|address| shell::quote(address)) else {
            return Ok(());
        };
        let all = unaccepted.join(", ");
        let message = text!(
            "`{line}` was not run, because in {here} it may start servers that you have not \
             accepted: {all}.",
            "没有运行 `{line}`，因为它在 {here} 中可能会启动你尚未接受的服务器：{all}。"
        );
        let fix = text!(
            "Read each command and accept it, as with `mcplumb accept {first}`.",
            "请查看并接受各个命令，例如运行 `mcplumb accept {first}`。"
        );
        Err(Problem::new(Code::NotAccepted, message).fix(fix.followed_by(&from_elsewhere)))
    }
}

/// None if it was not started.
fn works(checkup: &Checkup, entry: &Entry) -> Option<bool> {
    let health = checkup.servers.iter().find(|health| health.id == Some(entry.id()))?;
    Some(health.checked.as_ref()?.tools.is_some())
}
