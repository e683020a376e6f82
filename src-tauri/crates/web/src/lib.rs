//! HTTP plumbing that MCP and model requests share. It knows neither protocol.

mod client;
mod dns;
mod events;
mod failure;
mod proxy;
mod tls;
mod tls_fault;
mod variables;

pub use client::{
    LimitedBody, Route, client, client_builder, header_map, is_local, is_loopback, parse_url,
    read_limited, relaying_client,
};
pub use dns::{TcpConnector, tcp_connector};
pub use events::{Event, EventParser};
pub use failure::{NetworkFailure, explain, knock, trusted_only_by};
pub use proxy::proxy_variable;
pub use tls::tls_config;
pub use tls_fault::TlsFault;
pub use variables::Variable;

/// The longest message or body that is read into memory.
pub const MAX_MESSAGE_BYTES: usize = 128 << 20;
