use std::path::{Path, PathBuf};

use mcplumb_findings::{Problem, Text, text};
use mcplumb_models::Api;
use serde_json::Value;

use crate::check::Fault;
use crate::dialect::{Dialect, Field};
use crate::document::{Document, Format};
use crate::elsewhere::Elsewhere;
use crate::file::Files;
use crate::http_behavior::HttpBehavior;
use crate::in_project::ProjectSwitch;
use crate::launch::LaunchRules;
use crate::logs::LogRules;
use crate::recording::RecordingRules;
use crate::strays::MistakenFile;
use crate::{
    Entry, Host, ListingCommand, Os, Server, Source, Speech, Switch, ToolOffer, Transport,
    suggest_name,
};

/// Everything that is particular to one client. Nothing outside `adapters` asks which client it
/// has.
pub struct Client {
    pub id: &'static str,
    pub label: &'static str,
    /// When an edit of its servers takes effect.
    pub reload: fn() -> Text,
    /// Recognises the running program, for a client that writes its file back from memory.
    pub overwrites_while_running: Option<fn(Os, &Path) -> bool>,
    pub models: Option<Switch>,
    pub protocol: ProtocolBehavior,
    pub tools: ToolOffer,
    pub http: HttpBehavior,
    /// One invalid entry makes it load none of the file's servers.
    pub bad_entry_spoils_file: bool,
    pub listing: Option<ListingCommand>,
    /// None for a client that cannot be traced.
    pub one_run: Option<crate::OneRun>,
    pub(crate) mistaken_files: fn(&Search) -> Vec<MistakenFile>,
    pub(crate) elsewhere: Elsewhere,
    pub(crate) sources: fn(&mut Search) -> Vec<Source>,
    /// The folders in which it remembers having been used. They need not exist.
    pub(crate) known_projects: fn(&mut Search) -> Vec<PathBuf>,
    pub(crate) project_switch: ProjectSwitch,
    pub(crate) format: Format,
    /// The key that holds the servers.
    pub(crate) table: &'static str,
    pub(crate) tolerates: Tolerance,
    /// Some of its releases may read the comments that others do not.
    pub(crate) may_read_comments: bool,
    pub(crate) dialect: Dialect,
    pub(crate) login: LoginKeys,
    pub(crate) launch: LaunchRules,
    pub(crate) log: LogRules,
    pub(crate) recording: RecordingRules,
    /// Whether a server's name may hold this character.
    pub(crate) allows_in_name: fn(char) -> bool,
    /// What the client does about an invalid entry.
    pub(crate) on_bad_entry: fn() -> Text,
    /// For a client that does not treat every invalid entry alike.
    pub(crate) loading_of: Option<fn(&Entry) -> Loading>,
    /// Whether the client starts a server though this key's value is not what it expects.
    pub(crate) starts_despite: fn(&str, &Value) -> bool,
    /// Whether this entry has no command because an extension works one out when it starts.
    pub(crate) leaves_command_to_extension: fn(&Value) -> bool,
    /// Whether the client would run this entry in a sandbox.
    pub(crate) sandboxes: fn(&Value) -> bool,
    /// What else makes an entry invalid, beyond what its dialect says.
    pub(crate) check_entry: fn(&Entry) -> Vec<Fault>,
    /// Rules about the rest of the file.
    pub(crate) check_file: fn(&Document) -> Vec<BadSetting>,
}

/// How a client treats a server once it runs.
pub struct ProtocolBehavior {
    pub(crate) speech: fn(Transport) -> Speech,
    /// Passes over a line on stdout that is not a message.
    pub tolerates_junk: bool,
    /// How long it waits for a tool call where the entry does not say. None if that is not known.
    pub call_seconds: Option<u64>,
    /// The model APIs that its tools are offered to.
    pub apis: &'static [Api],
    /// Has been seen to refuse an output schema of any dialect but 2020-12.
    pub wants_2020_output_schemas: bool,
    /// How many tools it passes on to a model, from all servers together.
    pub max_tools: Option<usize>,
    /// Rewrites a union at the root of a tool's schema.
    pub flattens_root_unions: bool,
    /// Refuses a tool with an array parameter that has no `items`.
    pub needs_array_items: bool,
    /// Some releases leave out a tool with a parameter that has no type.
    pub needs_parameter_types: bool,
}

impl ProtocolBehavior {
    pub(crate) const COMMON: Self = Self {
        speech: |_| Speech::COMMON,
        tolerates_junk: true,
        call_seconds: None,
        apis: &[],
        wants_2020_output_schemas: false,
        max_tools: None,
        flattens_root_unions: false,
        needs_array_items: false,
        needs_parameter_types: false,
    };
}

/// What a client does with an entry when it loads the file.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Loading {
    /// It keeps it, though the server may not start.
    Kept,
    /// It goes on as if the entry were not there.
    Skipped,
    SpoilsFile,
}

/// A setting that the client refuses.
pub(crate) struct BadSetting {
    pub path: Vec<String>,
    pub problem: Problem,
}

/// How an entry says that the client itself signs in to the server.
pub(crate) struct LoginKeys {
    pub keys: &'static [&'static str],
    /// Whether the value of one of those keys amounts to a login.
    pub is_in_use: fn(&Value) -> bool,
    /// Whether the client keeps tokens that it renews under this key.
    pub is_renewed: fn(&str) -> bool,
}

impl LoginKeys {
    pub const NONE: Self = Self {
        keys: &[],
        is_in_use: |value| value.as_object().is_none_or(|members| !members.is_empty()),
        is_renewed: |_| false,
    };
}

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
    pub projects: &'a [PathBuf],
    pub files: &'a mut Files,
}

impl Search<'_> {
    /// The home folder and the projects.
    pub fn top_folders(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.host.home].into_iter().chain(self.projects)
    }

    /// Null where the file or the value is missing.
    pub fn value(&mut self, file: &Path, keys: &[&str]) -> Value {
        let path: Vec<_> = keys.iter().map(|key| (*key).to_owned()).collect();
        self.files.preload(file, Format::of_file(file));
        self.files.value(file, &path).unwrap_or_default()
    }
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
        tools: ToolOffer::COMMON,
        http: HttpBehavior::COMMON,
        bad_entry_spoils_file: false,
        listing: None,
        one_run: None,
        mistaken_files: |_| Vec::new(),
        elsewhere: Elsewhere::NOWHERE,
        sources: |_| Vec::new(),
        known_projects: |_| Vec::new(),
        project_switch: ProjectSwitch::None,
        format: Format::Json,
        table: "mcpServers",
        tolerates: Tolerance::STRICT,
        may_read_comments: false,
        dialect: Dialect::COMMON,
        login: LoginKeys::NONE,
        launch: LaunchRules::COMMON,
        log: LogRules::NONE,
        recording: RecordingRules::COMMON,
        on_bad_entry: || text!("The client cannot start this server.", "客户端无法启动此服务器。"),
        allows_in_name: |_| true,
        loading_of: None,
        starts_despite: |_, _| false,
        leaves_command_to_extension: |_| false,
        sandboxes: |_| false,
        check_entry: |_| Vec::new(),
        check_file: |_| Vec::new(),
    };

    /// The optional fields that this client understands.
    pub fn fields(&self) -> Vec<Field> {
        self.dialect.keys.iter().map(|key| key.field).collect()
    }

    /// What the client calls a field in its file, if it has it.
    pub fn key_of(&self, field: Field) -> Option<&'static str> {
        self.dialect.key_name(field)
    }

    /// A name that this client takes, if it does not take `name`.
    pub fn better_name(&self, name: &str, server: &Server) -> Option<String> {
        if name.chars().all(self.allows_in_name) {
            return None;
        }
        let better =
            self.usable_part_of(name).or_else(|| self.usable_part_of(&suggest_name(server)));
        Some(better.unwrap_or("server".into()))
    }

    /// The name with a hyphen for each run of refused characters. None if no word is left.
    fn usable_part_of(&self, name: &str) -> Option<String> {
        let parts = name.split(|letter| !(self.allows_in_name)(letter));
        let usable = parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("-");
        if usable.contains(char::is_alphanumeric) { Some(usable) } else { None }
    }

    /// Any other transport goes through the bridge.
    pub fn speaks(&self, transport: Transport) -> bool {
        transport == Transport::Stdio || self.dialect.remote.contains(&transport)
    }
}
