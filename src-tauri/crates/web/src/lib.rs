//! HTTP plumbing that MCP and model requests share. It knows neither protocol.

mod client;
mod events;
mod network;
mod tls;

pub use client::{
    Route, client, client_builder, explain, header_map, is_loopback, parse_url, read_limited,
};
pub use events::{Event, EventParser};
pub use tls::tls_config;

/// The longest message or body that is read into memory.
pub const MAX_MESSAGE_BYTES: usize = 128 << 20;
