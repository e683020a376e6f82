//! Parsers for the values that several commands take.

use clap::builder::PossibleValuesParser;
use mcplumb_clients::{Pair, RemoteTransport, Transport};

pub fn assignment(text: &str) -> Result<Pair, &'static str> {
    Pair::parse(text, '=').ok_or("expected NAME=VALUE")
}

pub fn header(text: &str) -> Result<Pair, &'static str> {
    Pair::parse(text, ':').ok_or("expected 'Name: value'")
}

pub fn transport(text: &str) -> Result<RemoteTransport, &'static str> {
    Transport::meant_by(text).and_then(Transport::as_remote).ok_or("expected http or sse")
}

pub fn seconds(text: &str) -> Result<f64, &'static str> {
    match text.parse() {
        Ok(seconds) if seconds > 0.0 => Ok(seconds),
        _ => Err("expected a positive number of seconds"),
    }
}

pub fn revision() -> PossibleValuesParser {
    mcplumb_mcp::REVISIONS.into()
}
