//! The config files of AI clients: finding them, reading their servers, and changing them without
//! damage.
//!
//! A [`Catalog`] is what the files say now. A [`Draft`] edits it in memory and ends as a
//! [`Change`], the only thing that is ever written. This crate starts no process and opens no
//! connection.

mod adapters;
mod address;
mod catalog;
mod change;
mod check;
mod client;
mod copy;
mod dialect;
pub mod document;
mod edit;
mod elsewhere;
mod entry;
mod file;
mod host;
mod http_behavior;
pub mod import;
mod in_project;
mod inputs;
pub mod launch;
mod location;
pub mod logs;
mod names;
mod off_switch;
mod one_run;
mod other_readers;
mod own_files;
mod own_listing;
mod owner;
mod parsed;
mod recording;
pub mod respell;
mod restriction;
mod rotation;
mod secrets;
mod server;
mod set_aside;
pub mod setup;
mod shared_file;
mod source;
mod speech;
mod spelling;
mod stranded;
mod strays;
mod switch_layer;
mod switch_setting;
mod switching;
#[cfg(test)]
mod testing;
mod tool_offer;
mod tool_rules;
mod tool_settings;
mod tool_switch;
mod typed;
mod users_values;
pub mod variables;

pub use adapters::{CLIENTS, client};
pub use address::project_of_address;
pub use catalog::{Catalog, FileText, FoundProject};
pub use change::{
    Change, Draft, FileChange, FileDiff, Record, create_private_dir, unified_diff, write_private,
};
pub use client::{Client, ProtocolBehavior};
pub use copy::Difference;
pub use dialect::Field;
pub use entry::Entry;
pub use file::{Encoding, MAX_FILE_BYTES, fingerprint, read_bytes};
pub use host::{Host, Os};
pub use http_behavior::{ClientIdKey, HttpBehavior};
pub use import::{Imported, import};
pub use inputs::{Input, InputChoice};
pub use launch::Launch;
pub use mcplumb_models::Api;
pub use names::{free_name, matches_pattern, suggest_name};
pub use off_switch::{OffCause, OffSetting};
pub use one_run::{
    Detours, Invocation, OneRun, RunRequest, ServerDetour, Upstream, client_of_program,
};
pub use own_listing::{
    ListedServer, ListedState, ListingCommand, ListingOutput, OwnListing, Reach,
};
pub use owner::Owner;
pub use recording::{Reload, TapSite, Wrapper, unescaped_tap_arguments};
pub use rotation::{FoundSecret, Secret, Spot, SpotKind};
pub use server::{
    LocalCommand, Pair, RemoteAddress, RemoteTransport, Server, ServerEdit, ServerKind, Transport,
};
pub use source::{ExtraFile, Places, Source};
pub use speech::{FirstRequest, GreetingCheck, Patience, Speech};
pub use strays::Stray;
pub use switching::{
    AppliedProfile, CcSwitchProvider, FoundGateway, InUse, MisplacedGateway, NO_KEY, ProfileMark,
    Switch, gateway_in_snippet, note_on_key,
};
pub use tool_offer::{
    LeftOut, Listing, ModelName, OfferedServer, OfferedTool, ToolOffer, is_api_character,
};
pub use tool_settings::ToolSettings;
pub use users_values::users_values;
