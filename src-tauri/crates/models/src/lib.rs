//! Profiles, and requests to model endpoints in their three APIs. It knows no client's file and stores nothing.

mod conversation;
mod endpoint;
mod profile;
mod reply;
mod request;
mod verdict;

pub use conversation::{Conversation, Tool, Turn};
pub use endpoint::{Api, Endpoint, KeyHeader};
pub use profile::{ApiSettings, Extra, Profile, clean_key, is_same_origin, presets};
pub use reply::{Reply, ToolCall};
pub use request::list_models;
pub use verdict::{Report, Verdict, test};
