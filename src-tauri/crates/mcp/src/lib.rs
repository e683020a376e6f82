//! MCP over raw frames. Bytes are observed first and parsed second, so nothing that a server sends
//! is hidden.
//!
//! This crate knows no client and no database: whatever passes is handed to an [`Observer`].

pub mod apps;
mod clock;
mod connection;
mod exit;
mod frame;
mod json;
mod lines;
mod link;
mod message;
mod note;
mod oauth;
mod process;
mod program;
pub mod relay;
mod revision;
mod run;
mod watched;

pub use connection::{
    Connection, Failure, Greeting, Listing, Manner, Options, Peer, RpcError, Silent,
    answers_length_framing,
};
pub use exit::Exit;
pub use frame::{Content, Direction, Frame, HttpHead, ModelPart, Observer, now_micros};
pub use json::RawObject;
pub use link::{
    Authorizer, LinkTarget, Remote, Tracer, Wire, begins_complaint, invalid_annotation, no_answer,
    rehearse,
};
pub use mcplumb_web::{MAX_MESSAGE_BYTES, NetworkFailure, Route, TlsFault, is_local, is_loopback};
pub use message::{Envelope, INTERNAL_ERROR, INVALID_PARAMS, Kind, METHOD_NOT_FOUND};
pub use note::Note;
pub use oauth::metadata::{Lookup, Miss, MissReason, OAuthMetadata};
pub use oauth::{Browser, Identity, LoginStore, OAuth};
pub use program::Program;
pub use revision::{MODERN, NEWEST_LEGACY, REVISIONS};
pub use run::Printed;
pub use watched::Watched;
