use std::path::Path;

use mcplumb_findings::{Problem, Text, text};

use mcplumb_models::Api;

use crate::dialect::{Dialect, Field};
use crate::document::{Document, Format};
use crate::file::Files;
use crate::launch::LaunchRules;
use crate::{Host, Os, Server, Source, Switch, Transport};

/// Everything that is particular to one client. Nothing outside `adapters` asks which client it has.
pub struct Client {
    pub id: &'static str,
    pub label: &'static str,
    /// When an edit of its servers takes effect.
    pub reload: fn() -> Text,
    /// Recognises the running program, for a client that writes its file back from memory.
    pub overwrites_while_running: Option<fn(Os, &Path) -> bool>,
    pub models: Option<Switch>,
    pub protocol: ProtocolBehavior,
    /// Files that tutorials name and the client never reads.
    pub(crate) decoys: fn(&Search) -> Vec<std::path::PathBuf>,
    pub(crate) sources: fn(&mut Search) -> Vec<Source>,
    pub(crate) format: Format,
    /// The key that holds the servers.
    pub(crate) table: &'static str,
    pub(crate) tolerates: Tolerance,
    pub(crate) dialect: Dialect,
    pub(crate) launch: LaunchRules,
    /// Whether a server's name may hold this character.
    pub(crate) allows_in_name: fn(char) -> bool,
    /// What the client does about an invalid entry.
    pub(crate) on_bad_entry: fn() -> Text,
    /// Whether the client handles this command itself instead of running it.
    pub(crate) takes_over: fn(&Server) -> bool,
    /// Whether the client would run this entry in a sandbox.
    pub(crate) sandboxes: fn(&serde_json::Value) -> bool,
    /// Rules about the rest of the file.
    pub(crate) check_file: fn(&Document) -> Vec<Misplaced>,
}

/// How a client treats a server once it runs.
pub struct ProtocolBehavior {
    /// Tries the modern opening. The others begin with `initialize`.
    pub discovers: bool,
    /// Passes over a line on stdout that is not a message.
    pub tolerates_junk: bool,
    /// Answers a server's own requests, such as `ping`, over stdio as it does over HTTP.
    pub answers_over_stdio: bool,
    /// On Windows, cannot start a `.cmd` shim such as `npx` by itself.
    pub needs_cmd_wrapper: bool,
    /// The model APIs that its tools are offered to.
    pub apis: &'static [Api],
    /// What it puts before a tool's name, given the server's.
    pub tool_prefix: fn(&str) -> String,
    /// Replaces characters that model APIs refuse in a tool's name.
    pub cleans_tool_names: bool,
    /// Has been seen to refuse an output schema of any dialect but 2020-12.
    pub wants_2020_output_schemas: bool,
}

impl ProtocolBehavior {
    pub(crate) const COMMON: Self = Self {
        discovers: false,
        tolerates_junk: true,
        answers_over_stdio: true,
        needs_cmd_wrapper: false,
        apis: &[],
        tool_prefix: |_| String::new(),
        cleans_tool_names: true,
        wants_2020_output_schemas: false,
    };
}

/// A problem with the path that it concerns.
pub(crate) type Misplaced = (Vec<String>, Problem);

/// What the client's parser lets through.
#[derive(Clone, Copy)]
pub(crate) struct Tolerance {
    pub comments: bool,
    pub trailing_commas: bool,
    pub bom: bool,
}

impl Tolerance {
    pub const STRICT: Self = Self { comments: false, trailing_commas: false, bom: false };
    pub const LENIENT: Self = Self { comments: true, trailing_commas: true, bom: true };
}

/// What an adapter may consult to find its files.
pub(crate) struct Search<'a> {
    pub host: &'a Host,
    pub projects: &'a [std::path::PathBuf],
    pub files: &'a mut Files,
}

impl Client {
    /// What most clients do. An adapter names only its differences.
    pub(crate) const COMMON: Self = Self {
        id: "",
        label: "",
        reload: || text!("Restart the client to load the change.", "请重启客户端以加载更改。"),
        overwrites_while_running: None,
        models: None,
        protocol: ProtocolBehavior::COMMON,
        decoys: |_| Vec::new(),
        sources: |_| Vec::new(),
        format: Format::Json,
        table: "mcpServers",
        tolerates: Tolerance::STRICT,
        dialect: Dialect::COMMON,
        launch: LaunchRules::COMMON,
        on_bad_entry: || text!("The client cannot start this server.", "客户端无法启动此服务器。"),
        allows_in_name: |_| true,
        takes_over: |_| false,
        sandboxes: |_| false,
        check_file: |_| Vec::new(),
    };

    /// The optional fields that this client understands.
    pub fn fields(&self) -> Vec<Field> {
        self.dialect.keys.iter().map(|(field, _)| *field).collect()
    }

    /// A name that this client takes, if it does not take `name`.
    pub fn better_name(&self, name: &str, server: &Server) -> Option<String> {
        let usable = |name: &str| {
            let parts: Vec<_> = name
                .split(|letter| !(self.allows_in_name)(letter))
                .filter(|part| !part.is_empty())
                .collect();
            Some(parts.join("-")).filter(|usable| usable.contains(char::is_alphanumeric))
        };
        let is_refused = !name.chars().all(self.allows_in_name);
        is_refused.then(|| {
            usable(name).or_else(|| usable(&crate::suggest_name(server))).unwrap_or("server".into())
        })
    }

    /// Any other transport goes through the bridge.
    pub fn speaks(&self, transport: Transport) -> bool {
        transport == Transport::Stdio || self.dialect.remote.contains(&transport)
    }
}
