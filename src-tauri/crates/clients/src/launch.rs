//! How a client would start a server: its variables, its environment and its working folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::variables::{Reference, Syntax};
use crate::{Entry, Host, Os, Pair, Server, Transport};

#[derive(Clone, Copy)]
pub struct LaunchRules {
    pub variables: Syntax,
    /// Which of the client's own variables a server gets.
    pub inherits: fn(Os, &str) -> bool,
    /// The client is started from the desktop: servers get that PATH, and start in the root folder.
    pub from_desktop: bool,
    pub startup_seconds: u64,
    /// Tries legacy SSE when Streamable HTTP fails.
    pub falls_back_to_sse: bool,
}

impl LaunchRules {
    pub const COMMON: Self = Self {
        variables: Syntax::None,
        inherits: |_, _| true,
        from_desktop: false,
        startup_seconds: 30,
        falls_back_to_sse: false,
    };
}

/// The short list that the official SDKs hand to a server.
pub fn sdk_default(os: Os, name: &str) -> bool {
    let names = match os {
        Os::Windows => {
            "APPDATA HOMEDRIVE HOMEPATH LOCALAPPDATA PATH PATHEXT PROCESSOR_ARCHITECTURE \
             PROGRAMFILES SYSTEMDRIVE SYSTEMROOT TEMP USERNAME USERPROFILE"
        }
        Os::Linux | Os::Mac => "HOME LOGNAME PATH SHELL TERM USER",
    };
    is_listed(names, os, name)
}

pub fn is_listed(names: &str, os: Os, name: &str) -> bool {
    names.split(' ').any(|listed| listed == name || (os == Os::Windows && listed.eq_ignore_ascii_case(name)))
}

/// A server ready to start or to contact.
#[derive(Clone, Debug)]
pub struct Launch {
    /// With variables expanded, and every header among `headers`.
    pub server: Server,
    /// The whole environment.
    pub env: BTreeMap<String, String>,
    pub cwd: PathBuf,
    pub startup_limit: Duration,
    pub falls_back_to_sse: bool,
    /// References that stayed as they were written, or variables that had no value.
    pub unresolved: Vec<String>,
}

impl Launch {
    /// For a server in no client's file.
    pub fn direct(server: &Server, host: &Host, here: &Path) -> Self {
        Self::new(server, &LaunchRules { falls_back_to_sse: true, ..LaunchRules::COMMON }, host, here)
    }

    fn new(server: &Server, rules: &LaunchRules, host: &Host, folder: &Path) -> Self {
        let mut server = server.clone();
        let mut unresolved = Vec::new();
        for value in server.values_mut() {
            *value = rules.variables.replace(value, |reference, written| {
                let expanded = match reference {
                    Reference::Variable { name, default } => host.var(&name).map(str::to_owned).or(default),
                    Reference::Home => Some(host.home.to_string_lossy().into()),
                    Reference::Workspace => Some(folder.to_string_lossy().into()),
                    Reference::Private => None,
                };
                unresolved.extend(expanded.is_none().then(|| written.to_owned()));
                expanded
            });
        }
        let bearer = server.bearer_env.take().map(|variable| (Pair::new("Authorization", variable), "Bearer "));
        for (header, prefix) in
            std::mem::take(&mut server.env_headers).into_iter().map(|header| (header, "")).chain(bearer)
        {
            match host.var(&header.value) {
                Some(value) => server.headers.push(Pair::new(header.name, format!("{prefix}{value}"))),
                None => unresolved.push(header.value),
            }
        }

        let mut env = host.env.clone();
        env.extend(host.desktop_path.clone().filter(|_| rules.from_desktop).map(|path| ("PATH".to_owned(), path)));
        env.retain(|name, _| {
            let replaced = server.env.iter().any(|own| host.is_same_variable(&own.name, name));
            !replaced && ((rules.inherits)(host.os, name) || server.passed_env.contains(name))
        });
        env.extend(server.env.iter().map(|pair| (pair.name.clone(), pair.value.clone())));
        let base = if rules.from_desktop { folder.ancestors().last().unwrap_or(folder) } else { folder };
        let own_limit = server.startup_timeout.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        Self {
            cwd: server.cwd.as_ref().map_or(base.to_owned(), |cwd| base.join(cwd)),
            startup_limit: own_limit.unwrap_or(Duration::from_secs(rules.startup_seconds)),
            falls_back_to_sse: rules.falls_back_to_sse && server.transport == Transport::Http,
            server,
            env,
            unresolved,
        }
    }
}

impl Entry {
    /// `here` is where the client would have been started, for an entry of no project.
    pub fn launch(&self, host: &Host, here: &Path) -> Launch {
        let bridged = self.wrapper.is_some() && !self.is_recorded();
        let rules =
            LaunchRules { falls_back_to_sse: self.source.launch.falls_back_to_sse || bridged, ..self.source.launch };
        Launch::new(&self.server, &rules, host, self.source.project.as_deref().unwrap_or(here))
    }

    pub fn variable_syntax(&self) -> Syntax {
        self.source.launch.variables
    }
}
