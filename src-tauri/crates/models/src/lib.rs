//! Profiles, and requests to model endpoints in their three APIs. It knows no client's file and
//! stores nothing.

mod conversation;
mod endpoint;
mod exchange;
mod pasted;
mod profile;
mod proxy;
mod refusal;
mod reply;
mod report;
mod request;
mod style;
mod verdict;

pub use conversation::{Conversation, Tool, ToolResult, Turn};
pub use endpoint::{Api, Endpoint, KeyHeader};
pub use exchange::{ModelExchange, SentRequest};
pub use pasted::clean_key;
pub use profile::{ApiSettings, Extra, Profile, is_same_origin, presets};
pub use proxy::ClientProxy;
pub use reply::{Reply, TokenUsage, ToolCall};
pub use report::{Report, test};
pub use request::list_models;
pub use style::{Feature, FeatureSwitch, RequestStyle};
pub use verdict::Verdict;
