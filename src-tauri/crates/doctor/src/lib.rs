//! Rules that name the layer, the cause and the fix. Evidence comes in, diagnoses go out, and nothing here does I/O.

mod case;
mod cost;
pub mod decision;
mod diagnose;
mod diagnosis;
mod files;
mod loss;
mod manual;
mod mend;
mod pasted;
mod reading;

mod rule;
mod rules;
mod schema;
mod shape;

use mcplumb_clients::respell::Reading;
use rule::{Hit, Rule, Weight};

pub use case::{Case, Probed, Seen, Setup, Trials};
pub use cost::{ToolChange, tokens};
pub use diagnose::{diagnose, mends};
pub use diagnosis::{Diagnosis, Mend, Remedy, Suspect};
pub use files::{diagnose_entry, diagnose_files, diagnose_models};
pub use manual::manual;
pub use pasted::{Explanation, explain};
pub use schema::{Violation, violations};
pub use shape::result_faults;
