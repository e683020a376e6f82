//! Rules that name the layer, the cause and the fix. Evidence comes in, diagnoses go out, and
//! nothing here does I/O, which `clippy.toml` enforces.

mod calls;
mod case;
mod chain;
mod client_log;
mod cost;
pub mod decision;
mod diagnose;
mod diagnosis;
mod examination;
mod exchange;
mod explain;
mod files;
pub mod leads;
mod manual;
mod models;
mod next_step;
mod output;
mod reading;
mod rule;
mod rules;
#[cfg(test)]
mod scenario;
mod schema;
mod shape;
mod syntax;

pub use calls::*;
pub use case::*;
pub use chain::*;
pub use client_log::{LogCase, LogExcerpt, LogOutcome, LogReview, review_log};
pub use cost::{ToolChange, tokens};
pub use diagnose::{diagnose, mends};
pub use diagnosis::{Diagnosis, Mend, Remedy, Suspect};
pub use examination::*;
pub use exchange::RecordedExchange;
pub use explain::{Explanation, Ground, KnownGateway, KnownServer, UsersSetup, explain};
pub use files::{concerns_server, diagnose_entry, diagnose_files};
pub use manual::manual;
pub use models::{ModelEvidence, diagnose_models};
pub use next_step::{FormField, NextStep};
pub use schema::{Violation, violations, violations_with_formats};
