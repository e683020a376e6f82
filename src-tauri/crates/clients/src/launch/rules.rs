//! What an adapter says about the way its client starts servers.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Launch, OwnPath, OwnVariables};
use crate::file::Files;
use crate::logs::Logs;
use crate::variables::Syntax;
use crate::{Entry, Host, Input, Os, Pair, Source};

#[derive(Clone, Copy)]
pub struct LaunchRules {
    pub variables: Syntax,
    /// Files from which the client takes variables too, given the folder that it runs in.
    pub variable_files: fn(&Host, &Path) -> Vec<PathBuf>,
    /// What we load of those. That is a project's only if the user has told the client to trust it.
    pub own_variables: fn(&Host, &Path) -> Option<OwnVariables>,
    /// Values that only this entry's references see, such as an extension's settings.
    pub entry_variables: fn(&Entry, &Host, &Path) -> Vec<Pair>,
    /// The key with which an entry names a file of variables for its server.
    pub env_file_key: Option<&'static str>,
    /// The values of an entry that only the user can give.
    pub(crate) inputs: fn(&Files, &Source, &Value) -> Vec<Input>,
    /// Which of the client's own variables a reference can read.
    pub expands: fn(Os, &str) -> bool,
    /// Which of the client's own variables a server gets.
    pub inherits: fn(Os, &str) -> bool,
    /// Whether a variable, given its name and value, reads as empty in a remote server's URL and
    /// headers.
    pub blanks_for_remote: fn(&str, &str) -> bool,
    /// The client is started from the desktop, and starts its servers in the root folder.
    pub from_desktop: bool,
    pub own_path: fn(&mut Logs, &Entry) -> Option<OwnPath>,
    pub startup_seconds: u64,
    /// The seconds that an entry allows for start-up, in a key that is no field of ours.
    pub own_wait: fn(&Value) -> Option<f64>,
    /// Tries legacy SSE when Streamable HTTP fails.
    pub falls_back_to_sse: bool,
    pub quirks: &'static [Quirk],
    /// The last word on a launch. It gets the machine as the client has it, and the client's folder.
    pub adjust: fn(&mut Launch, &Entry, &Host, &Path),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quirk {
    /// A leading `~` in the command, an argument or the folder is the home folder.
    ExpandsTilde,
    /// An entry's PATH goes after the client's, and not in its place.
    AppendsPath,
    /// A reference to a variable that is not set becomes empty.
    UnsetIsEmpty,
    /// The command may be a whole command line.
    SplitsCommand,
    /// On Windows, the words are joined with spaces and no quotes, and cmd runs that line.
    JoinsForCmd,
    /// On Windows, a script as the command does not start, whatever its first line says.
    StartsOnlyPrograms,
    /// The client asks the login shell for its environment when it starts.
    ReadsLoginShell,
    /// A server from a file above the folder that the client is started in runs in that folder.
    RunsWhereStarted,
    /// An entry's file of variables is opened as its path is written, and the server does not start
    /// without it.
    StrictEnvFile,
    /// A timeout that is not a number does no harm.
    ReadsAnyTimeout,
    /// The timeout for a call is the one for start-up too.
    TimeoutCoversStartup,
    /// `startup_seconds` is only our own patience.
    WaitIsUnknown,
}

impl LaunchRules {
    pub const COMMON: Self = Self {
        variables: Syntax::None,
        variable_files: |_, _| Vec::new(),
        own_variables: |_, _| None,
        entry_variables: |_, _, _| Vec::new(),
        env_file_key: None,
        inputs: |_, _, _| Vec::new(),
        expands: |_, _| true,
        inherits: |_, _| true,
        blanks_for_remote: |_, _| false,
        from_desktop: false,
        own_path: |_, _| None,
        startup_seconds: 30,
        own_wait: |_| None,
        falls_back_to_sse: false,
        quirks: &[],
        adjust: |_, _, _, _| {},
    };

    pub fn has(&self, quirk: Quirk) -> bool {
        self.quirks.contains(&quirk)
    }
}

/// The short list that the official SDKs hand to a server.
pub fn sdk_default(os: Os, name: &str) -> bool {
    let names = match os {
        Os::Windows => {
            "APPDATA HOMEDRIVE HOMEPATH LOCALAPPDATA PATH PROCESSOR_ARCHITECTURE \
             PROGRAMFILES SYSTEMDRIVE SYSTEMROOT TEMP USERNAME USERPROFILE"
        }
        Os::Linux | Os::Mac => "HOME LOGNAME PATH SHELL TERM USER",
    };
    is_listed(names, os, name)
}

pub fn is_listed(names: &str, os: Os, name: &str) -> bool {
    names
        .split(' ')
        .any(|listed| listed == name || (os == Os::Windows && listed.eq_ignore_ascii_case(name)))
}
