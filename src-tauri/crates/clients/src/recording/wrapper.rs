//! Writing a server as the tap's command line, and reading it back.

use std::path::Path;

use mcplumb_findings::ServerId;

use super::{Reload, for_cmd, network};
use crate::{LocalCommand, Pair, RemoteAddress, Server, ServerKind, Transport};

const ENV_PROGRAM: &str = "/usr/bin/env";
const URL_VARIABLE: &str = "MCPLUMB_URL";
const HEADER_PREFIX: &str = "MCPLUMB_HEADER_";
/// The options that describe a remote server, and not the tap.
const REMOTE_FLAGS: [&str; 6] =
    ["--transport", "--url", "--url-env", "--bearer-env", "--header", "--header-env"];

/// The tap's own part of an entry.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Wrapper {
    pub program: String,
    /// The program is an argument of `env`, since the client would split its path at a space, such as
    /// that in macOS's `Application Support`.
    pub(crate) is_behind_env: bool,
    /// Its own words are written so that cmd leaves them whole.
    pub(crate) is_for_cmd: bool,
    pub client: Option<String>,
    pub name: Option<String>,
    /// With the client and the name, the server's identity in the log.
    pub file: Option<String>,
    pub project: Option<String>,
    pub data_dir: Option<String>,
    pub hidden_tools: Vec<String>,
    pub(crate) reload: Option<Reload>,
    pub(crate) purpose: Purpose,
    /// Variables for the bridge itself, such as a proxy.
    pub(crate) bridge_env: Vec<Pair>,
    /// How the entry was spelled before, where that cannot be told from what is left.
    pub(crate) was: Vec<Pair>,
}

/// Why the tap is there, which decides when it goes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Purpose {
    #[default]
    Recording,
    /// It came for a switched-off tool, and records while it is there.
    HidingTools,
    /// Recording was stopped, and it stays only for the switched-off tools.
    HidingToolsUnlogged,
}

impl Wrapper {
    pub(crate) fn wrap(&self, real: &Server) -> Server {
        let (mut command, mut args) = (self.program.clone(), self.own_arguments());
        if self.is_behind_env {
            args.insert(0, std::mem::replace(&mut command, ENV_PROGRAM.into()));
        }
        let mut tap = match &real.kind {
            ServerKind::Local(local) => {
                args.push("--".into());
                args.extend(local.words());
                LocalCommand { command, args, ..local.clone() }
            }
            ServerKind::Remote(remote) => {
                let mut tap = LocalCommand { command, args, ..LocalCommand::default() };
                describe_remote(remote, &mut tap);
                for pair in &self.bridge_env {
                    // One that an earlier tap left behind must not replace the address or a header.
                    if tap.env.iter().all(|own| own.name != pair.name) {
                        tap.env.push(pair.clone());
                    }
                }
                tap
            }
        };
        if self.is_for_cmd {
            let end = tap.args.iter().position(|word| word == "--").unwrap_or(tap.args.len());
            let options = for_cmd::escaped(tap.args[1..end].to_vec());
            tap.args.splice(1..end, options);
            tap.command = for_cmd::program_as_one_word(&tap.command);
        }
        real.with_kind(tap)
    }

    /// Whether it starts this program, under whichever of its names.
    pub fn starts(&self, program: &Path) -> bool {
        let program = program.to_string_lossy();
        self.program == program || self.program == for_cmd::program_as_one_word(&program)
    }

    fn own_arguments(&self) -> Vec<String> {
        let mut args = vec!["tap".to_owned()];
        for (flag, value) in [
            ("--client", &self.client),
            ("--name", &self.name),
            ("--file", &self.file),
            ("--project", &self.project),
            ("--data-dir", &self.data_dir),
        ] {
            if let Some(value) = value {
                push_option(&mut args, flag, value);
            }
        }
        for tool in &self.hidden_tools {
            push_option(&mut args, "--hide-tool", tool);
        }
        if let Some(Reload { watch, after_crash }) = &self.reload {
            for path in watch {
                push_option(&mut args, "--watch", &path.to_string_lossy());
            }
            if *after_crash {
                args.push("--restart-on-crash".into());
            } else if watch.is_empty() {
                args.push("--restartable".into());
            }
        }
        match self.purpose {
            Purpose::Recording => {}
            Purpose::HidingTools => args.push("--for-tools".into()),
            Purpose::HidingToolsUnlogged => args.push("--no-log".into()),
        }
        for hint in &self.was {
            push_option(&mut args, "--was", &format!("{}={}", hint.name, hint.value));
        }
        args
    }

    /// The real server behind an entry that starts the tap.
    pub(crate) fn unwrap(written: &Server) -> Option<(Server, Self)> {
        let tap = written.as_local()?;
        let unescaped = for_cmd::unescaped_tap_arguments(&tap.args);
        let mut args = unescaped.as_ref().unwrap_or(&tap.args).iter().map(String::as_str);
        let is_behind_env = tap.command == ENV_PROGRAM;
        let program = if is_behind_env { args.next()? } else { tap.command.trim_matches('"') };
        let file_name = program.rsplit(['/', '\\']).next()?;
        if !["mcplumb", "mcplumb.exe"].contains(&file_name) || args.next()? != "tap" {
            return None;
        }
        let mut wrapper = Self { program: program.into(), is_behind_env, ..Self::default() };
        let mut remote_options = Vec::new();
        while let Some(word) = args.next() {
            match word {
                "--" => {
                    let command = args.next()?.to_owned();
                    let args = args.map(str::to_owned).collect();
                    let real = LocalCommand { command, args, ..tap.clone() };
                    return Some((written.with_kind(real), wrapper));
                }
                "--restartable" => wrapper.reload = Some(wrapper.reload.unwrap_or_default()),
                "--restart-on-crash" => wrapper.reload.get_or_insert_default().after_crash = true,
                "--for-tools" => wrapper.purpose = Purpose::HidingTools,
                "--no-log" => wrapper.purpose = Purpose::HidingToolsUnlogged,
                _ => {
                    let (flag, value) = match word.split_once('=') {
                        Some(joined) => joined,
                        None => (word, args.next()?),
                    };
                    if REMOTE_FLAGS.contains(&flag) {
                        remote_options.push((flag, value));
                    } else {
                        wrapper = wrapper.with_option(flag, value)?;
                    }
                }
            }
        }
        let (real, bridge_env) = read_remote(tap, &remote_options)?;
        Some((written.with_kind(real), Self { bridge_env, ..wrapper }))
    }

    /// None for an option that the tap does not take.
    fn with_option(mut self, flag: &str, value: &str) -> Option<Self> {
        match flag {
            "--client" => self.client = Some(value.into()),
            "--name" => self.name = Some(value.into()),
            "--file" => self.file = Some(value.into()),
            "--project" => self.project = Some(value.into()),
            "--data-dir" => self.data_dir = Some(value.into()),
            "--hide-tool" => self.hidden_tools.push(value.into()),
            "--watch" => self.reload.get_or_insert_default().watch.push(value.into()),
            "--was" => self.was.push(Pair::parse(value, '=')?),
            _ => return None,
        }
        Some(self)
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

    pub(super) fn hint(&self, name: &str) -> Option<&str> {
        self.was.iter().find(|hint| hint.name == name).map(|hint| hint.value.as_str())
    }
}

/// Arguments show in process lists, and any part of a URL may be a key. So all values travel in the
/// environment.
fn describe_remote(real: &RemoteAddress, tap: &mut LocalCommand) {
    let LocalCommand { args, env, passed_env, .. } = tap;
    push_option(args, "--transport", Transport::from(real.transport).name());
    for header in &real.headers {
        let variable = header_variable(&header.name);
        push_option(args, "--header-env", &format!("{}={variable}", header.name));
        env.push(Pair::new(variable, &header.value));
    }
    for header in &real.env_headers {
        push_option(args, "--header-env", &format!("{}={}", header.name, header.value));
        passed_env.push(header.value.clone());
    }
    if let Some(variable) = &real.bearer_env {
        push_option(args, "--bearer-env", variable);
        passed_env.push(variable.clone());
    }
    push_option(args, "--url-env", URL_VARIABLE);
    env.push(Pair::new(URL_VARIABLE, &real.url));
    passed_env.extend(network::variable_names());
}

/// The remote server that the options describe, and the entry's variables that are no part of it.
fn read_remote(tap: &LocalCommand, options: &[(&str, &str)]) -> Option<(RemoteAddress, Vec<Pair>)> {
    let mut remote = RemoteAddress::default();
    let mut other_env = tap.env.clone();
    let mut take_variable = |name: &str| {
        other_env.retain(|pair| pair.name != name);
        tap.env.iter().find(|pair| pair.name == name).map(|pair| pair.value.clone())
    };
    for &(flag, value) in options {
        match flag {
            "--transport" => remote.transport = Transport::meant_by(value)?.as_remote()?,
            "--url" => remote.url = value.into(),
            "--url-env" => remote.url = take_variable(value)?,
            "--bearer-env" => remote.bearer_env = Some(value.into()),
            "--header" => remote.headers.push(Pair::parse(value, ':')?),
            "--header-env" => {
                let header = Pair::parse(value, '=')?;
                match take_variable(&header.value) {
                    Some(value) => remote.headers.push(Pair { value, ..header }),
                    None => remote.env_headers.push(header),
                }
            }
            _ => return None,
        }
    }
    if remote.url.is_empty() { None } else { Some((remote, other_env)) }
}

fn push_option(args: &mut Vec<String>, flag: &str, value: &str) {
    if value.starts_with('-') {
        args.push(format!("{flag}={value}"));
    } else {
        args.extend([flag.to_owned(), value.to_owned()]);
    }
}

pub(super) fn header_variable(header: &str) -> String {
    let name =
        header.to_ascii_uppercase().replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
    format!("{HEADER_PREFIX}{name}")
}

/// One that carries a remote server's URL or header to the bridge.
pub fn is_tap_variable(name: &str) -> bool {
    name == URL_VARIABLE || name.starts_with(HEADER_PREFIX)
}
