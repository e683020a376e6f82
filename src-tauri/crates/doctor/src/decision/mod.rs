//! The one place that says whether a fix is applied unasked. Rules only propose.
//!
//! A change to an entry is automatic once [`may_experiment`] and, for each of its steps,
//! [`may_try`] have let it through, and [`of_experiment`] has seen it make a failing server work.

mod loss;
mod reason;
#[cfg(test)]
mod tests;

use mcplumb_clients::respell::{Reading, Respelling};
use mcplumb_clients::{Entry, Launch, Source, Stray};
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;
use url::{Origin, Url};

pub use reason::Reason;

use crate::diagnosis::{Mend, Remedy};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
#[serde(tag = "kind", content = "reason", rename_all = "kebab-case")]
pub enum Decision {
    Automatic,
    Offered(Reason),
}

/// For a file that its client cannot read. `old` is its text now.
pub fn of_syntax(source: &Source, old: &str, remedy: &Remedy) -> Decision {
    if source.may_be_foreign() {
        return Decision::Offered(Reason::SharedFile);
    }
    if source.unread.is_some() {
        return Decision::Offered(Reason::NotInUse);
    }
    if let Remedy::Rewrite { text, reading, .. } = remedy {
        if *reading == Reading::Guessed {
            return Decision::Offered(Reason::Guess);
        }
        if !loss::text_survives(old, text) {
            return Decision::Offered(Reason::Loses);
        }
    }
    Decision::Automatic
}

/// Whether an entry may be changed on trial at all.
pub fn may_experiment(entry: &Entry, launch: &Launch) -> Result<(), Reason> {
    if entry.source.may_be_foreign() {
        Err(Reason::SharedFile)
    } else if !entry.enabled || entry.source.unread.is_some() {
        Err(Reason::NotInUse)
    } else if !launch.gaps.is_empty() {
        Err(Reason::NotAsClient)
    } else {
        Ok(())
    }
}

/// Whether a stray may be started where it would be moved to. `moved` is how it stands there.
pub fn may_try_stray(stray: &Stray, moved: &Changed, reading: Reading) -> Result<(), Reason> {
    if stray.shared {
        return Err(Reason::SharedFile);
    }
    may_experiment(moved.entry, moved.launch)?;
    let is_whole =
        moved.entry.name == stray.server.name && loss::stray_survives(stray, &moved.exact_value);
    if !is_whole || !moved.lost_comments.is_empty() {
        Err(Reason::Loses)
    } else if !moved.entry.other_keys.is_empty() {
        Err(Reason::UnknownKey)
    } else if reading == Reading::Guessed {
        Err(Reason::Guess)
    } else if !moved.new_variables.is_empty() {
        Err(Reason::HandsOverVariable)
    } else if stray.is_in_separate_file {
        Err(Reason::SeparateFile)
    } else {
        Ok(())
    }
}

/// An entry after a step that has been made in memory.
pub struct Changed<'a> {
    pub entry: &'a Entry,
    pub launch: &'a Launch,
    /// Its value, with the numbers as they are written.
    pub exact_value: Value,
    pub lost_comments: Vec<String>,
    /// Variables that may be secrets, and that the server did not get in this way before.
    pub new_variables: Vec<String>,
}

/// Whether the server may be started with one more remedy applied. The first three arguments say
/// how it was before that.
pub fn may_try(
    old: &Entry,
    exact_value: &Value,
    launch: &Launch,
    remedy: &Remedy,
    changed: &Changed,
) -> Result<(), Reason> {
    match remedy {
        Remedy::Substitute(_) => return Err(Reason::Substitute),
        // Saved permissions go by the server's name.
        Remedy::Rename(_) | Remedy::DisableTool(_) => return Err(Reason::Loses),
        Remedy::Respell(Respelling::SwitchOff { .. }) => return Err(Reason::NotTried),
        _ => {}
    }
    // The client ignores another client's off switch, so a fix would start a server that may be
    // meant to be off.
    if old.has_any_off_flag() {
        return Err(Reason::NotTried);
    }
    if !changed.new_variables.is_empty() {
        return Err(Reason::HandsOverVariable);
    }
    if leaves_its_origin(launch, changed.launch) {
        return Err(Reason::Substitute);
    }
    if !changed.launch.gaps.is_empty() {
        return Err(Reason::NotAsClient);
    }
    if changed.launch.unresolved.len() > launch.unresolved.len() {
        return Err(Reason::NotTried);
    }
    if !changed.lost_comments.is_empty() || !loss::entry_survives(old, exact_value, remedy, changed)
    {
        return Err(Reason::Loses);
    }
    Ok(())
}

/// A remote server's credentials may go only to the origin that they were entered for.
fn leaves_its_origin(old: &Launch, new: &Launch) -> bool {
    old.server.is_remote() && origin(old) != origin(new)
}

/// None for a local server, and for an address that is no URL.
fn origin(launch: &Launch) -> Option<Origin> {
    let url = Url::parse(launch.server.url()?).ok()?;
    Some(url.origin())
}

/// What trials showed of one remedy.
#[derive(Clone, Copy)]
pub enum Outcome {
    /// It was not tried, for this reason.
    Barred(Reason),
    /// The unchanged server works, at once or on a second start.
    WorksUnchanged,
    StillFails,
    WorksWithout,
    /// The server works with it, perhaps along with others, and fails without it.
    Needed,
    /// As `Needed`, but it or one of the others is a guess. A server that starts does not show that
    /// the guess was right.
    NeededWithGuess,
}

impl Outcome {
    /// For each of the steps that together make a server work.
    pub fn of_proof(steps: &[Mend]) -> Self {
        let has_guess = steps.iter().any(|step| step.remedy.reading() == Reading::Guessed);
        if has_guess { Self::NeededWithGuess } else { Self::Needed }
    }
}

/// It is not started, so no fix for it can be tried.
pub fn of_disabled_entry() -> Decision {
    Decision::Offered(Reason::NotInUse)
}

pub fn of_experiment(outcome: Outcome) -> Decision {
    match outcome {
        Outcome::Needed => Decision::Automatic,
        Outcome::NeededWithGuess => Decision::Offered(Reason::Guess),
        Outcome::Barred(reason) => Decision::Offered(reason),
        Outcome::WorksUnchanged => Decision::Offered(Reason::Works),
        Outcome::StillFails => Decision::Offered(Reason::DidNotHelp),
        Outcome::WorksWithout => Decision::Offered(Reason::NotNeeded),
    }
}
