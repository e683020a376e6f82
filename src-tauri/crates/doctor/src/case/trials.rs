//! What the workbench looked up or tried in order to tell causes apart.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use mcplumb_clients::Server;
use mcplumb_findings::Problem;

use crate::case::{Installation, RemoteTrials, Seen};
use crate::diagnosis::Suspect;

/// The default says that nothing was tried.
#[derive(Clone, Default)]
pub struct Trials {
    pub tap_is_missing: bool,
    /// Where the login shell finds the command that the client does not.
    pub command_in_shell: Option<PathBuf>,
    /// Where the command is, if that is only in a folder that the client may not search.
    pub command_by_assumption: Option<PathBuf>,
    /// The fewest of the login shell's harmless variables with which the server works.
    pub needed_variables: BTreeMap<String, String>,
    /// The names of the shell's other variables that the client withholds. Any may be a secret, so
    /// none was tried.
    pub withheld_variables: Vec<String>,
    /// Interpreters that the client's PATH and the shell's resolve differently.
    pub interpreters: Vec<Interpreter>,
    /// Relative paths that lead nowhere from the working folder.
    pub misplaced: Vec<MisplacedPath>,
    pub installation: Installation,
    /// What the server prints for `--help`.
    pub help: Option<String>,
    /// The first of [`leads::candidates`](crate::leads::candidates) with which the server works.
    pub working_candidate: Option<Server>,
    pub warm_startup: Option<Duration>,
    pub answers_length_framing: bool,
    /// Why a modern server refused `initialize`.
    pub legacy_refusal: Option<Problem>,
    /// The one change to its client's way of speaking with which a failing server works.
    pub works_with: Option<OtherSpeech>,
    pub remote: RemoteTrials,
    /// What came of reading the pages that its tools name.
    pub page_problems: Vec<Problem>,
    /// What the policies of those pages, as they are now, blocked when they were shown.
    pub blocked_loads: Vec<Seen>,
    /// With these mended, the server works.
    pub proven: Vec<Suspect>,
    /// With one of these mended, the server fails just as it did.
    pub cleared: Vec<Suspect>,
}

/// One difference from what a client sends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OtherSpeech {
    Revision(&'static str),
    NoCapabilities,
    AllCapabilities,
    /// No request has the id 0.
    IdsFromOne,
    /// A request without parameters has `"params": {}`.
    EmptyParams,
    /// The GET stream is not opened.
    NoStream,
}

#[derive(Clone)]
pub struct Interpreter {
    pub of_client: PathBuf,
    pub of_shell: PathBuf,
}

#[derive(Clone)]
pub struct MisplacedPath {
    pub written: String,
    /// Where it does exist, of the folders that the user may have meant.
    pub found_at: Option<PathBuf>,
}

impl Trials {
    pub(crate) fn rules_out(&self, suspect: &Suspect) -> bool {
        if self.proven.is_empty() {
            self.cleared.contains(suspect)
        } else {
            !self.proven.contains(suspect)
        }
    }
}
