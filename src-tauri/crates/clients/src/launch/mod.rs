//! How a client would start a server: its variables, its environment and its working folder.

mod desktop;
mod env_file;
mod expansion;
mod foreign_files;
mod gap;
mod own_variables;
mod rules;
mod through_cmd;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use mcplumb_findings::Problem;

pub use desktop::{OwnPath, system_path};
pub use env_file::{EnvFile, ForeignEnvFile};
use expansion::Expansion;
pub(crate) use expansion::{referenced_file, text_of_reference};
pub use foreign_files::ForeignFile;
pub use gap::Gap;
pub use own_variables::OwnVariables;
pub use rules::{LaunchRules, Quirk, is_listed, sdk_default};
pub use through_cmd::{in_quotes_for_cmd, is_changed_by_cmd, is_script_for_cmd, redirects_stderr};

use crate::{Client, Entry, Field, Host, Input, LocalCommand, Os, Pair, Server, Transport};

/// A server ready to start or to contact.
#[derive(Clone, Debug)]
pub struct Launch {
    /// With variables expanded, and every header among `headers`.
    pub server: Server,
    /// The whole environment.
    pub env: BTreeMap<String, String>,
    pub cwd: PathBuf,
    /// The folder that the client names as its root, where that is neither a project nor `cwd`.
    pub root: Option<PathBuf>,
    /// The entry's, whose variables are among the server's.
    pub env_file: Option<EnvFile>,
    pub startup_limit: Duration,
    pub falls_back_to_sse: bool,
    /// References that stayed as they were written, or variables that had no value.
    pub unresolved: Vec<String>,
    /// While there is one, the server must not be started.
    pub unanswered: Vec<Input>,
    /// Why the client gives up before it reaches the server, if it does.
    pub refusal: Option<Problem>,
    /// Credentials that the client reads as empty, so that no remote server gets them.
    pub blanked: BTreeSet<String>,
    /// The variables of ours whose values reach the server, by any way.
    pub handed_over: BTreeSet<String>,
    /// Where this launch is known to differ from the client's.
    pub gaps: Vec<Gap>,
    /// The client may have the login shell's PATH and variables, though this launch lacks them.
    pub may_have_login_shell: bool,
    /// Folders on this PATH that the client has not been seen to search.
    pub assumed_folders: Vec<PathBuf>,
    /// What the client adds to the environment that it is started in.
    pub own_variables: Option<OwnVariables>,
    pub quirks: &'static [Quirk],
}

impl Launch {
    /// For a server in no client's file.
    pub fn direct(server: &Server, host: &Host, here: &Path) -> Self {
        let rules = LaunchRules { falls_back_to_sse: true, ..LaunchRules::COMMON };
        Self::new(server.clone(), Expansion::new(&rules, host, here))
    }

    fn new(server: Server, mut expansion: Expansion) -> Self {
        let Expansion { rules, host, folder, .. } = expansion;
        let mut server = expansion.server(server);
        let mut env = inherited_env(rules, host, &server);
        let root = folder.ancestors().last().unwrap_or(folder);
        let mut cwd = if rules.from_desktop { root.to_owned() } else { folder.to_owned() };
        let mut handed_over = expansion.read;
        if let Some(local) = server.as_local_mut() {
            if rules.has(Quirk::AppendsPath) {
                append_own_path(local, host);
            }
            // An entry's own variable replaces ours, which on Windows may differ from it in case.
            env.retain(|name, _| {
                !local.env.iter().any(|own| host.is_same_variable(&own.name, name))
            });
            handed_over.extend(env.keys().cloned());
            env.extend(local.env.iter().map(|pair| (pair.name.clone(), pair.value.clone())));
            if let Some(own) = &local.cwd {
                cwd = cwd.join(own);
            }
        }
        let own_limit =
            server.startup_timeout.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        Self {
            cwd,
            root: None,
            env_file: None,
            startup_limit: own_limit.unwrap_or(Duration::from_secs(rules.startup_seconds)),
            falls_back_to_sse: rules.falls_back_to_sse && server.transport() == Transport::Http,
            server,
            env,
            unresolved: expansion.unresolved,
            unanswered: Vec::new(),
            refusal: None,
            blanked: expansion.blanked,
            handed_over,
            gaps: expansion.gaps,
            may_have_login_shell: rules.has(Quirk::ReadsLoginShell),
            assumed_folders: Vec::new(),
            own_variables: None,
            quirks: rules.quirks,
        }
    }

    fn note_inputs(&mut self, inputs: &[Input], answers: &[Pair]) {
        for input in inputs {
            if input.answer_among(answers).is_none() {
                self.gaps.push(Gap::OwnValue(input.reference.clone()));
                self.unanswered.push(input.clone());
            } else if !self.gaps.contains(&Gap::Answers) {
                self.gaps.push(Gap::Answers);
            }
        }
    }

    /// The entry's own variables win over these.
    fn add_missing_variables(&mut self, variables: Vec<Pair>) {
        let Some(local) = self.server.as_local_mut() else { return };
        for variable in variables {
            if local.env.iter().all(|own| own.name != variable.name) {
                self.env.insert(variable.name.clone(), variable.value.clone());
                local.env.push(variable);
            }
        }
    }
}

impl Entry {
    /// `here` is where the client would have been started, for an entry of no project.
    pub fn launch(&self, host: &Host, here: &Path) -> Launch {
        self.launch_with(host, here, &[])
    }

    /// With the user's answers, by the ids of its inputs.
    pub fn launch_with(&self, host: &Host, here: &Path, answers: &[Pair]) -> Launch {
        let bridged = self.is_bridged();
        let rules = LaunchRules {
            falls_back_to_sse: self.source.launch.falls_back_to_sse || bridged,
            ..self.source.launch
        };
        let folder = match &self.source.project {
            Some(project) if rules.has(Quirk::RunsWhereStarted) && here.starts_with(project) => {
                here
            }
            project => project.as_deref().unwrap_or(here),
        };
        let mut host = rules.host_of_client(host);
        let own_variables = (rules.own_variables)(&host, folder);
        if let Some(own) = &own_variables {
            host = Cow::Owned(own.added_to(&host));
            self.server.remember_secret_variables_in(rules.variables, &host);
        }
        let mut expansion = Expansion::new(&rules, &host, folder);
        expansion.config_folder = self.source.config_folder().unwrap_or(folder);
        expansion.foreign_files = &self.foreign_files;
        expansion.literal_texts = &self.source.literal_texts;
        expansion.entry_variables = (rules.entry_variables)(self, &host, folder);
        (expansion.inputs, expansion.answers) = (&self.inputs, answers);
        let mut server = self.server.clone();
        server.startup_timeout = server.startup_timeout.or((rules.own_wait)(&self.value));
        let env_file = self.env_file(&mut expansion);
        let from_file = env_file.as_ref().and_then(|file| file.variables.clone());

        let mut launch = Launch { own_variables, env_file, ..Launch::new(server, expansion) };
        launch.add_missing_variables(from_file.unwrap_or_default());
        for name in self.variables_set_to_null() {
            launch.env.remove(name);
        }
        if rules.has(Quirk::SplitsCommand) {
            split_command(&mut launch);
        }
        if rules.has(Quirk::JoinsForCmd) && host.os == Os::Windows {
            through_cmd::apply(&mut launch);
        }
        launch.note_inputs(&self.inputs, answers);
        launch.gaps.extend(Gap::of_entry(self));
        (rules.adjust)(&mut launch, self, &host, folder);
        launch
    }

    /// Otherwise its client is started in a terminal, and hands on what it finds there.
    pub fn is_started_by_desktop(&self) -> bool {
        self.source.launch.from_desktop || self.source.launch.has(Quirk::ReadsLoginShell)
    }

    pub fn variable_syntax(&self) -> crate::variables::Syntax {
        self.source.launch.variables
    }

    fn variables_set_to_null(&self) -> Vec<&String> {
        let Some(key) = self.source.client.key_of(Field::Env) else { return Vec::new() };
        let Some(variables) = self.value[key].as_object() else { return Vec::new() };
        variables.iter().filter(|(_, value)| value.is_null()).map(|(name, _)| name).collect()
    }
}

/// A line of a client's own file of variables. Unlike a shell, it substitutes nothing.
fn assignment(line: &str) -> Option<Pair> {
    let line = line.trim();
    if line.starts_with('#') {
        return None;
    }
    let Pair { name, value } = Pair::parse(line.strip_prefix("export ").unwrap_or(line), '=')?;
    let value = value.trim();
    for quote in ['"', '\'', '`'] {
        if let Some((quoted, _)) = value.strip_prefix(quote).and_then(|rest| rest.split_once(quote))
        {
            return Some(Pair::new(name, quoted));
        }
    }
    let before_comment = value.split('#').next().unwrap_or_default();
    Some(Pair::new(name, before_comment.trim_end()))
}

/// The variables of ours that the client would have, and would hand on.
fn inherited_env(rules: &LaunchRules, host: &Host, server: &Server) -> BTreeMap<String, String> {
    let mut env = host.env.clone();
    let is_passed =
        |name: &String| server.as_local().is_some_and(|local| local.passed_env.contains(name));
    env.retain(|name, _| (rules.inherits)(host.os, name) || is_passed(name));
    env
}

fn append_own_path(server: &mut LocalCommand, host: &Host) {
    let separator = if host.os == Os::Windows { ';' } else { ':' };
    for own in &mut server.env {
        if let Some(inherited) = host.var("PATH")
            && host.is_same_variable(&own.name, "PATH")
        {
            own.value = format!("{inherited}{separator}{}", own.value);
        }
    }
}

fn split_command(launch: &mut Launch) {
    let Some(server) = launch.server.as_local_mut() else { return };
    if let Some(words) = words_of_line(&server.command, &launch.cwd)
        && let Some((program, args)) = words.split_first()
    {
        server.command = program.clone();
        server.args.splice(..0, args.iter().cloned());
        launch.gaps.push(Gap::CommandLine);
    }
}

/// None for a command that is one word, as a file's path with spaces is.
fn words_of_line(command: &str, cwd: &Path) -> Option<Vec<String>> {
    if !command.contains(' ') || cwd.join(command).exists() {
        return None;
    }
    // Backslashes belong to Windows paths here. With a quote that is never closed, it is one word.
    shell_words::split(&command.replace('\\', "\\\\")).ok()
}

impl Client {
    /// The words of a command that this client would take for a whole line. Behind the tap the
    /// command is only an argument, so the tap has to split it in the client's place.
    pub fn split_command(&self, command: &str, cwd: &Path) -> Option<Vec<String>> {
        if self.launch.has(Quirk::SplitsCommand) { words_of_line(command, cwd) } else { None }
    }
}
