//! Running an entry through `mcplumb tap`, and back. All that is needed to go back is in the entry.

use std::path::PathBuf;

use mcplumb_findings::{Problem, Result, ServerId, mask, text};
use serde_json::Value;

use crate::dialect::Field;
use crate::document::child;
use crate::{Draft, Entry, Pair, Server, Source, Transport};

const URL_VARIABLE: &str = "MCPLUMB_URL";
const HEADER_PREFIX: &str = "MCPLUMB_HEADER_";
/// Marks a key that the client would refuse beside a command.
const PARKED_PREFIX: &str = "mcplumb_";

/// The program that clients start, and the data folder that it cannot work out from their reduced environment.
#[derive(Clone, Debug)]
pub struct TapSite {
    pub program: PathBuf,
    pub data_dir: PathBuf,
}

/// The tap's own part of an entry.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Wrapper {
    pub program: String,
    pub client: Option<String>,
    pub name: Option<String>,
    /// With the client and the name, the server's identity in the log.
    pub file: Option<String>,
    pub project: Option<String>,
    pub data_dir: Option<String>,
    pub hidden_tools: Vec<String>,
    /// How the entry was spelled before, where that cannot be told from what is left.
    pub(crate) was: Vec<Pair>,
}

impl Wrapper {
    pub(crate) fn wrap(&self, real: &Server) -> Server {
        let mut args = vec!["tap".to_owned()];
        let mut option = |flag: &str, value: &str| match value.starts_with('-') {
            true => args.push(format!("{flag}={value}")),
            false => args.extend([flag.to_owned(), value.to_owned()]),
        };
        for (flag, value) in [
            ("--client", &self.client),
            ("--name", &self.name),
            ("--file", &self.file),
            ("--project", &self.project),
            ("--data-dir", &self.data_dir),
        ] {
            value.iter().for_each(|value| option(flag, value));
        }
        self.hidden_tools.iter().for_each(|tool| option("--hide-tool", tool));
        self.was.iter().for_each(|hint| option("--was", &format!("{}={}", hint.name, hint.value)));
        let mut wrapped = Server { transport: Transport::Stdio, command: self.program.clone(), ..real.clone() };
        if !real.is_remote() {
            return Server { args: [args, vec!["--".into()], real.words()].concat(), ..wrapped };
        }

        // Arguments show in process lists, so whatever may be secret travels in the environment.
        option("--transport", real.transport.name());
        for header in &real.headers {
            option("--header-env", &format!("{}={}", header.name, header_variable(&header.name)));
            wrapped.env.push(Pair::new(header_variable(&header.name), &header.value));
        }
        for header in &real.env_headers {
            option("--header-env", &format!("{}={}", header.name, header.value));
            wrapped.passed_env.push(header.value.clone());
        }
        if let Some(variable) = &real.bearer_env {
            option("--bearer-env", variable);
            wrapped.passed_env.push(variable.clone());
        }
        if real.url.contains(['?', '$', '@']) || mask::is_secret("", &real.url) {
            option("--url-env", URL_VARIABLE);
            wrapped.env.push(Pair::new(URL_VARIABLE, &real.url));
        } else {
            option("--url", &real.url);
        }
        Server { args, url: String::new(), headers: Vec::new(), env_headers: Vec::new(), bearer_env: None, ..wrapped }
    }

    /// The real server behind an entry that starts the tap.
    pub(crate) fn unwrap(written: &Server) -> Option<(Server, Self)> {
        let program = written.command.rsplit(['/', '\\']).next()?;
        let mut args = written.args.iter().map(String::as_str);
        if !["mcplumb", "mcplumb.exe"].contains(&program) || args.next()? != "tap" {
            return None;
        }
        let variable = |name: &str| written.env.iter().find(|pair| pair.name == name).map(|pair| pair.value.clone());
        let mut wrapper = Self { program: written.command.clone(), ..Self::default() };
        let local = Server { command: String::new(), args: Vec::new(), ..written.clone() };
        let mut remote =
            Server { transport: Transport::Http, env: Vec::new(), passed_env: Vec::new(), cwd: None, ..local.clone() };
        while let Some(flag) = args.next() {
            if flag == "--" {
                return Some((
                    Server { command: args.next()?.to_owned(), args: args.map(str::to_owned).collect(), ..local },
                    wrapper,
                ));
            }
            let (flag, value) = flag.split_once('=').or_else(|| Some((flag, args.next()?)))?;
            match flag {
                "--client" => wrapper.client = Some(value.into()),
                "--name" => wrapper.name = Some(value.into()),
                "--file" => wrapper.file = Some(value.into()),
                "--project" => wrapper.project = Some(value.into()),
                "--data-dir" => wrapper.data_dir = Some(value.into()),
                "--hide-tool" => wrapper.hidden_tools.push(value.into()),
                "--was" => wrapper.was.push(Pair::parse(value, '=')?),
                "--transport" => remote.transport = Transport::meant_by(value)?,
                "--url" => remote.url = value.into(),
                "--url-env" => remote.url = variable(value)?,
                "--bearer-env" => remote.bearer_env = Some(value.into()),
                "--header" => remote.headers.push(Pair::parse(value, ':')?),
                "--header-env" => {
                    let header = Pair::parse(value, '=')?;
                    match variable(&header.value) {
                        Some(value) => remote.headers.push(Pair { value, ..header }),
                        None => remote.env_headers.push(header),
                    }
                }
                _ => return None,
            }
        }
        (!remote.url.is_empty()).then_some((remote, wrapper))
    }

    /// Whose traffic the tap says it is. None for an entry that was recorded without its file.
    pub fn identity(&self) -> Option<ServerId> {
        Some(ServerId::Entry {
            client: self.client.clone()?,
            file: self.file.clone()?,
            project: self.project.clone(),
            name: self.name.clone()?,
        })
    }

    fn hint(&self, name: &str) -> Option<&str> {
        self.was.iter().find(|hint| hint.name == name).map(|hint| hint.value.as_str())
    }
}

fn header_variable(header: &str) -> String {
    HEADER_PREFIX.to_owned() + &header.to_ascii_uppercase().replace(|letter: char| !letter.is_ascii_alphanumeric(), "_")
}

impl Entry {
    /// Runs through the tap by choice, and not because the client needs the bridge.
    pub fn is_recorded(&self) -> bool {
        self.wrapper.is_some() && self.source.client.speaks(self.server.transport)
    }
}

impl Draft {
    pub fn start_recording(&mut self, entry: &Entry) -> Result<()> {
        let wrapper = self.wrapper_for(&entry.source, &entry.name);
        match &entry.wrapper {
            // Recording again points the entry at this installation.
            Some(old) => self.wrap(entry, Wrapper { hidden_tools: old.hidden_tools.clone(), ..wrapper }),
            None => self.wrap(entry, wrapper),
        }
    }

    pub fn stop_recording(&mut self, entry: &Entry) -> Result<()> {
        let Some(wrapper) = &entry.wrapper else { return Ok(()) };
        if !entry.is_recorded() {
            let label = entry.source.client.label;
            let message =
                text!("{label} reaches this server only through the bridge.", "{label} 只能通过桥接连接此服务器。");
            return Err(Problem::new("needs-bridge", message)
                .fix(text!("Switch the server off, or remove it.", "请关闭或删除该服务器。")));
        }
        let dialect = &entry.source.client.dialect;
        let mut renames = Vec::new();
        if entry.server.is_remote() {
            renames.push((vec!["command".into()], wrapper.hint("url").unwrap_or(dialect.url_keys[0]).to_owned()));
            renames.extend(
                entry
                    .server
                    .headers
                    .iter()
                    .map(|header| (vec!["env".into(), header_variable(&header.name)], header.name.clone())),
            );
            renames.extend(wrapper.hint("env").map(|key| (vec!["env".into()], key.to_owned())));
            renames.extend(wrapper.hint("env_vars").map(|key| (vec!["env_vars".into()], key.to_owned())));
        }
        let entry = self.rename_keys(entry, renames)?;
        let mut value = entry.value.clone();
        let link = link_mut(&entry, &mut value);
        let parked: Vec<_> =
            link.keys().filter_map(|key| Some((key.clone(), key.strip_prefix(PARKED_PREFIX)?.to_owned()))).collect();
        if entry.server.is_remote() {
            link.retain(|key, _| !dialect.transport_keys(false).contains(&key.as_str()));
            link.extend(wrapper.hint("type").map(|name| ("type".to_owned(), name.into())));
        } else if wrapper.hint("args").is_some() && entry.server.args.is_empty() {
            link.shift_remove("args");
        }
        let parked_field =
            |field| dialect.key(field).is_some_and(|key| parked.iter().any(|(_, original)| original == key));
        let env_headers = if parked_field(Field::EnvHeaders) { Vec::new() } else { entry.server.env_headers.clone() };
        self.set_entry(&entry, &dialect.write(&Server { env_headers, ..entry.server.clone() }, &value))?;
        self.note_reload(&entry.source);
        self.rename_keys(&entry, parked.into_iter().map(|(key, original)| (vec![key], original)).collect()).map(drop)
    }

    pub(crate) fn wrapper_for(&mut self, source: &Source, name: &str) -> Wrapper {
        let TapSite { program, data_dir } = self.use_tap(source);
        Wrapper {
            program: program.to_string_lossy().into(),
            client: Some(source.client.id.into()),
            name: Some(name.into()),
            file: Some(source.file.to_string_lossy().into()),
            project: source.project.as_ref().map(|project| project.to_string_lossy().into()),
            data_dir: Some(data_dir.to_string_lossy().into()),
            ..Wrapper::default()
        }
    }

    /// Keys are renamed where they stand, so going back restores their order and the comments among them.
    pub(crate) fn wrap(&mut self, entry: &Entry, mut wrapper: Wrapper) -> Result<()> {
        let dialect = &entry.source.client.dialect;
        self.note_reload(&entry.source);
        if let Some(old) = &entry.wrapper {
            let wrapped = Wrapper { was: old.was.clone(), ..wrapper }.wrap(&entry.server);
            return self.set_entry(entry, &dialect.write(&wrapped, &entry.value));
        }
        self.check_recordable(entry)?;
        let link = dialect.link(&entry.value);
        let present = |field| dialect.key(field).filter(|key| link.get(key).is_some());
        let mut renames = Vec::new();
        wrapper.was.clear();
        if let Some(url_key) = dialect.url_key(link).filter(|_| entry.server.is_remote()) {
            let moved =
                [(Some(url_key), "command"), (present(Field::Headers), "env"), (present(Field::BearerEnv), "env_vars")];
            let in_the_way = [dialect.transport_keys(false), dialect.transport_keys(true)].concat().into_iter();
            let in_the_way =
                in_the_way.filter(|key| link.get(key).is_some() && !moved.iter().any(|(from, _)| *from == Some(*key)));
            renames.extend(in_the_way.map(|key| (vec![key.to_owned()], format!("{PARKED_PREFIX}{key}"))));
            for (from, to) in moved.into_iter().filter_map(|(from, to)| Some((from?, to))) {
                renames.push((vec![from.to_owned()], to.to_owned()));
                if from != dialect.url_keys[0] {
                    wrapper.was.push(Pair::new(if to == "command" { "url" } else { to }, from));
                }
            }
            renames.extend(
                entry
                    .server
                    .headers
                    .iter()
                    .map(|header| (vec!["env".into(), header.name.clone()], header_variable(&header.name))),
            );
            wrapper.was.extend(link["type"].as_str().map(|name| Pair::new("type", name)));
        } else if link.get("args").is_none() {
            wrapper.was.push(Pair::new("args", "absent"));
        }
        let entry = self.rename_keys(entry, renames)?;
        let mut value = entry.value.clone();
        if let Some(name) = link_mut(&entry, &mut value).get_mut("type") {
            *name = "stdio".into();
        }
        self.set_entry(&entry, &dialect.write(&wrapper.wrap(&entry.server), &value))
    }

    /// Returns the entry with its value as it then stands.
    fn rename_keys(&mut self, entry: &Entry, renames: Vec<(Vec<String>, String)>) -> Result<Entry> {
        let nesting = entry.source.client.dialect.nesting(&entry.value);
        let link = nesting.map_or(entry.location.path.clone(), |key| child(&entry.location.path, key));
        for (path, name) in renames {
            self.touch(&entry.location)?.rename(&[link.clone(), path].concat(), &name)?;
        }
        Ok(Entry { value: self.catalog.entry(&entry.id())?.value, ..entry.clone() })
    }

    fn check_recordable(&mut self, entry: &Entry) -> Result<()> {
        let (label, dialect) = (entry.source.client.label, &entry.source.client.dialect);
        if let Some(invalid) = self.catalog.entry_findings(entry).into_iter().find(|finding| finding.is_error()) {
            return Err(invalid.problem);
        }
        // A note of the last failure is no login.
        let holds_login =
            |value: &Value| value.as_object().is_none_or(|login| login.keys().any(|key| !key.starts_with("last")));
        let login = dialect
            .login_keys
            .iter()
            .find(|key| entry.server.is_remote() && entry.value.get(**key).is_some_and(holds_login));
        let mut variables: Vec<_> = entry.server.headers.iter().map(|header| header_variable(&header.name)).collect();
        variables.sort();
        let reason = if let Some(key) = login {
            text!(
                "{label} signs in to it by itself ({key}), and would no longer do so.",
                "{label} 会自行登录该服务器（{key}），记录后将无法再登录。"
            )
        } else if entry.server.url.starts_with("ws") {
            text!("the bridge does not speak WebSocket.", "桥接不支持 WebSocket。")
        } else if variables.windows(2).any(|pair| pair[0] == pair[1]) {
            text!("two of its headers differ only in case or punctuation.", "有两个请求头仅大小写或标点不同。")
        } else if self.get(&entry.location)?.as_ref() != Some(&entry.value) {
            text!(
                "it extends an entry of the user's file. Record that one.",
                "它扩展了用户文件中的条目。请记录那个条目。"
            )
        } else if (entry.source.client.takes_over)(&entry.server) {
            text!(
                "{label} replaces this command with its own connection. Give the entry the URL itself first.",
                "{label} 会用自己的连接替换此命令。请先把条目改为直接使用 URL。"
            )
        } else {
            return Ok(());
        };
        let address = &entry.address;
        Err(Problem::new(
            "not-recordable",
            text!("Recording would break {address}:", "记录会导致 {address} 无法工作：").then(&reason),
        ))
    }
}

fn link_mut<'v>(entry: &Entry, value: &'v mut Value) -> &'v mut serde_json::Map<String, Value> {
    let link = match entry.source.client.dialect.nesting(value) {
        Some(key) => &mut value[key],
        None => value,
    };
    link.as_object_mut().expect("an entry with a command or a URL is an object")
}
