//! Leading one run of a client through mcplumb, by its arguments and its variables alone.

use std::path::{Path, PathBuf};

use mcplumb_findings::{Code, Problem, Result, Text, mask, text};
use serde_json::{Map, Value};

use crate::client::Search;
use crate::{CLIENTS, Catalog, Client, Draft, Entry, Host, Pair, TapSite};

/// How a client is told so.
pub struct OneRun {
    pub program: &'static str,
    /// Its options that name the folder to work in.
    pub(crate) folder_options: &'static [&'static str],
    /// With the variables that its own files set.
    pub(crate) environment: fn(&mut Search, &RunRequest) -> Host,
    /// Where its requests go, or why they cannot be led elsewhere.
    pub(crate) gateway: fn(&mut Search, &RunRequest) -> Result<Upstream, Text>,
    /// Why this server cannot be replaced for the run.
    pub(crate) leaves_alone: fn(&mut Search, &RunRequest, &Entry) -> Option<Text>,
    /// The option with which the user gives it more servers.
    pub more_servers: fn(&RunRequest) -> Option<&'static str>,
    /// Options give this run another model or other tools than its files do.
    pub is_exception: fn(&RunRequest) -> bool,
    pub(crate) invocation: fn(&mut Search, &RunRequest, &Detours) -> Result<Invocation>,
}

#[derive(Clone)]
pub struct RunRequest {
    pub args: Vec<String>,
    /// Where the client will work.
    pub folder: PathBuf,
}

#[derive(Clone, PartialEq)]
pub struct Upstream {
    /// What the client appends its paths to.
    pub base: String,
    /// A request with this header is meant for that base instead.
    pub by_header: Option<(&'static str, &'static str)>,
}

#[derive(Default)]
pub struct Detours {
    /// In place of [`Upstream::base`].
    pub gateway: Option<String>,
    pub servers: Vec<ServerDetour>,
    /// These keep loopback away from a proxy.
    pub variables: Vec<Pair>,
}

pub struct ServerDetour {
    pub entry: Entry,
    /// The entry's value for this run.
    pub(crate) value: Value,
}

#[derive(Default)]
pub struct Invocation {
    /// These come first. Each is an option, and the content of a file whose path follows it.
    pub files: Vec<(&'static str, String)>,
    pub args: Vec<String>,
    pub variables: Vec<Pair>,
}

/// `program` may be a path.
pub fn client_of_program(program: &str) -> Result<(&'static Client, &'static OneRun)> {
    let name = Path::new(program).file_stem().unwrap_or_default().to_ascii_lowercase();
    let able = || CLIENTS.iter().filter_map(|client| Some((*client, client.one_run.as_ref()?)));
    if let Some(found) = able().find(|(_, run)| name == run.program) {
        return Ok(found);
    }
    let known = able().map(|(_, run)| run.program).collect::<Vec<_>>().join(", ");
    let message = text!("mcplumb cannot trace {program}.", "mcplumb 无法跟踪 {program}。");
    let fix = text!(
        "Start the command with one of: {known}. For another client's servers, use `mcplumb record on`.",
        "命令须以其中之一开头：{known}。其他客户端的服务器可用 `mcplumb record on` 记录。"
    );
    Err(Problem::new(Code::Usage, message).fix(fix))
}

impl OneRun {
    pub fn request(&self, args: Vec<String>, here: &Path) -> RunRequest {
        let mut request = RunRequest { args, folder: here.to_owned() };
        if let Some(folder) = request.values_of(self.folder_options).pop() {
            let folder = here.join(folder);
            request.folder =
                if cfg!(unix) { folder.canonicalize().unwrap_or(folder) } else { folder };
        }
        request
    }
}

/// One use of an option.
pub(crate) struct GivenOption<'r> {
    pub value: &'r str,
    /// Among the arguments.
    pub places: std::ops::Range<usize>,
}

impl RunRequest {
    pub(crate) fn options(&self, names: &[&str]) -> Vec<GivenOption<'_>> {
        let mut given = Vec::new();
        for (index, word) in self.args.iter().enumerate().take_while(|(_, word)| *word != "--") {
            for name in names {
                let Some(rest) = word.strip_prefix(name) else { continue };
                let is_short = !name.starts_with("--");
                if rest.is_empty() {
                    let value = self.args.get(index + 1).map_or("", String::as_str);
                    given
                        .push(GivenOption { value, places: index..self.args.len().min(index + 2) });
                } else if rest.starts_with('=') || is_short {
                    let value = rest.strip_prefix('=').unwrap_or(rest);
                    given.push(GivenOption { value, places: index..index + 1 });
                }
            }
        }
        given
    }

    pub(crate) fn values_of(&self, names: &[&str]) -> Vec<&str> {
        self.options(names).into_iter().map(|option| option.value).collect()
    }

    /// The first of these that is given.
    pub(crate) fn any_of(&self, names: &[&'static str]) -> Option<&'static str> {
        names.iter().copied().find(|name| !self.options(&[name]).is_empty())
    }
}

impl Upstream {
    pub(crate) fn at(base: &str) -> Self {
        Self { base: base.trim_end_matches('/').to_owned(), by_header: None }
    }
}

impl ServerDetour {
    /// For a client that merges them over the entry.
    pub(crate) fn changed_members(&self) -> Value {
        let mut members: Map<_, _> = self.value.as_object().cloned().unwrap_or_default();
        members.retain(|key, value| self.entry.value.get(key) != Some(value));
        members.into()
    }
}

impl Catalog {
    pub fn environment_in_run(&mut self, run: &OneRun, request: &RunRequest) -> Host {
        (run.environment)(&mut self.search(), request)
    }

    pub fn upstream_in_run(
        &mut self,
        run: &OneRun,
        request: &RunRequest,
    ) -> Result<Upstream, Text> {
        (run.gateway)(&mut self.search(), request)
    }

    /// The servers that the client starts in the current folder.
    pub fn running_servers(&self, client: &Client) -> Vec<Entry> {
        let mut entries = self.entries();
        entries.retain(|entry| {
            entry.source.client.id == client.id
                && entry.source.applies_in(self.current_folder())
                && entry.source.unread.is_none()
                && entry.enabled
                && entry.overridden_by.is_empty()
        });
        entries
    }

    /// Why a run cannot record this server, if it cannot.
    pub fn obstacle_in_run(
        &mut self,
        run: &OneRun,
        request: &RunRequest,
        entry: &Entry,
    ) -> Option<Text> {
        if let Err(problem) = entry.source.check_writable() {
            return Some(problem.message);
        }
        (run.leaves_alone)(&mut self.search(), request, entry)
    }

    /// For a local server.
    pub fn through_tap(&self, entry: &Entry, tap: &TapSite) -> Result<ServerDetour, Text> {
        let mut draft = Draft::never_written(self.clone()).with_tap(tap.clone());
        // Nothing is written, so it is as good as an entry that is written out in full.
        let recorded = draft
            .set(&entry.location, &entry.value)
            .and_then(|()| draft.start_recording(entry))
            .and_then(|()| draft.get(&entry.location));
        let value = recorded.map_err(|problem| problem.message)?.unwrap_or_default();
        Ok(ServerDetour { entry: entry.clone(), value })
    }

    /// For a remote server, whose headers the client still sends itself.
    pub fn through_address(&self, entry: &Entry, url: &str) -> Result<ServerDetour, Text> {
        let mut value = entry.value.clone();
        value["url"] = url.into();
        let moved = Entry { value: value.clone(), ..entry.clone() };
        if let Some(obstacle) = self.obstacles(&moved).first() {
            let file = obstacle.setting.file.display();
            return Err(text!(
                "{file} allows it only at its own address.",
                "{file} 只允许它使用自己的地址。"
            ));
        }
        Ok(ServerDetour { entry: entry.clone(), value })
    }

    pub fn invocation(
        &mut self,
        run: &OneRun,
        request: &RunRequest,
        detours: &Detours,
    ) -> Result<Invocation> {
        (run.invocation)(&mut self.search(), request, detours)
    }
}

/// For a client that is told in its arguments or its environment, which others can read.
pub(crate) fn secret_in_command(entry: &Entry) -> Option<Text> {
    let line = shell_words::join(entry.server.as_local()?.words());
    if mask::text(&line) == line {
        return None;
    }
    Some(text!(
        "Its command holds a secret, which mcplumb does not pass on in the open.",
        "它的命令中含有密钥，mcplumb 不会公开传递密钥。"
    ))
}

pub(crate) fn because_of_option(option: &str) -> Text {
    text!("The client is started with {option}.", "客户端以 {option} 启动。")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_option_is_found_in_each_spelling_and_not_after_two_dashes() {
        let args = "-c a -cb --config=c --configure x -- -c d".split(' ').map(String::from);
        let request = RunRequest { args: args.collect(), folder: PathBuf::new() };
        assert_eq!(request.values_of(&["-c", "--config"]), ["a", "b", "c"]);
        assert_eq!(request.any_of(&["--conf", "--configure"]), Some("--configure"));
    }
}
