//! What every layer tells the user. This crate does no I/O and knows no client, server or database.

mod code;
mod finding;
mod identity;
pub mod mask;
mod text;

pub use code::Code;
pub use finding::{Finding, Layer, Position, Problem, Result, Severity};
pub use identity::ServerId;
pub use text::{Language, Text};
