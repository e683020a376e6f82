use std::sync::Arc;

use mcplumb_findings::Result;
use mcplumb_workbench::Workbench;

use crate::output::Output;

/// What every command is given.
pub struct Context {
    pub workbench: Arc<Workbench>,
    pub out: Output,
}

/// Whether the job went well. A problem that stops it is an error instead.
pub type Success = Result<bool>;
