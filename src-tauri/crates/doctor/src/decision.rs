//! The one place that says whether a fix is applied unasked. Rules only propose.
//!
//! A change to an entry is automatic once [`may_experiment`] and, for each of its steps, [`may_try`] have let it
//! through, and [`of_experiment`] has seen it turn a failure into a success.

use mcplumb_clients::respell::Respelling;
use mcplumb_clients::{Entry, Launch, Source, Stray};
use mcplumb_findings::{Text, text};
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

use crate::{Mend, Reading, Remedy, loss};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
#[serde(tag = "kind", content = "reason", rename_all = "kebab-case")]
pub enum Decision {
    Automatic,
    Offered(Reason),
}

/// Why a fix is only offered.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
#[ts(rename = "OfferReason")]
pub enum Reason {
    SharedFile,
    /// A stray's file may be in use in a way that we cannot see.
    SeparateFile,
    /// A stray has a key whose effect may not move with it.
    UnknownKey,
    /// The server is off, or its client does not read the file.
    NotInUse,
    Works,
    NotAsClient,
    /// A stray is started only when fixes are asked for.
    NotTriedYet,
    /// Too weak a guess for a trial, or no cause of a failure at all.
    NotTried,
    DidNotHelp,
    NotNeeded,
    Loses,
    Guess,
    Substitute,
    HandsOverVariable,
}

impl Reason {
    pub fn explanation(self) -> Text {
        match self {
            Self::SharedFile => {
                text!("Other people may use this file too.", "其他人可能也在使用这个文件。")
            }
            Self::SeparateFile => text!(
                "A command line may name this file, or another program may use it.",
                "命令行可能指定了这个文件，其他程序也可能在使用它。"
            ),
            Self::UnknownKey => text!(
                "The client may ignore one of the server's keys. If that key restricts the server, the restriction would end.",
                "客户端可能会忽略该服务器的某个键。如果该键用于限制服务器，这项限制将会失效。"
            ),
            Self::NotInUse => {
                text!("The client does not use this at present.", "客户端目前没有使用它。")
            }
            Self::Works => text!("The server starts as it is.", "服务器现在就能启动。"),
            Self::NotAsClient => text!(
                "mcplumb cannot launch this server just as its client does, so a trial proves nothing.",
                "mcplumb 无法完全按客户端的方式启动该服务器，因此试验不能说明问题。"
            ),
            Self::NotTriedYet => text!(
                "The server has not been started. `mcplumb doctor --fix` tries it, and moves it if it works.",
                "该服务器尚未启动过。`mcplumb doctor --fix` 会先试运行，成功后再移动。"
            ),
            Self::NotTried => text!("It was not tried.", "它没有经过试验。"),
            Self::DidNotHelp => {
                text!("It did not make the server work.", "它未能让服务器正常工作。")
            }
            Self::NotNeeded => {
                text!(
                    "Another fix makes the server work without it.",
                    "另一项修复无需它就能让服务器正常工作。"
                )
            }
            Self::Loses => {
                text!("It would lose a name, a value or a comment.", "它会丢失某个名称、值或注释。")
            }
            Self::Guess => text!(
                "What is written could have meant something else.",
                "所写的内容也可能另有含义。"
            ),
            Self::Substitute => text!(
                "It would use another file or address than the entry names.",
                "它会改用条目所指之外的文件或地址。"
            ),
            Self::HandsOverVariable => text!(
                "It would give the server a variable that may be a secret, so it was not tried.",
                "它会把可能是密钥的变量交给服务器，因此没有试验。"
            ),
        }
    }
}

/// For a file that its client cannot read. `old` is its text now.
pub fn of_syntax(source: &Source, old: &str, remedy: &Remedy) -> Decision {
    let reason = match remedy {
        _ if source.may_be_foreign() => Reason::SharedFile,
        _ if source.unread.is_some() => Reason::NotInUse,
        Remedy::Rewrite { reading: Reading::Guessed, .. } => Reason::Guess,
        Remedy::Rewrite { text, .. } if !loss::text_survives(old, text) => Reason::Loses,
        _ => return Decision::Automatic,
    };
    Decision::Offered(reason)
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

/// Whether the server may be started with one more remedy applied. The first three say how it was before that.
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
    // The client ignores another client's off switch, so a fix would start a server that may be meant to be off.
    if old.value["disabled"] == true || old.value["enabled"] == false {
        Err(Reason::NotTried)
    } else if !changed.new_variables.is_empty() {
        Err(Reason::HandsOverVariable)
    } else if let Some(url) = launch.server.url()
        && origin(url) != origin(changed.launch.server.url().unwrap_or_default())
    {
        Err(Reason::Substitute)
    } else if !changed.launch.gaps.is_empty() {
        Err(Reason::NotAsClient)
    } else if changed.launch.unresolved.len() > launch.unresolved.len() {
        Err(Reason::NotTried)
    } else if !changed.lost_comments.is_empty()
        || !loss::entry_survives(old, exact_value, remedy, changed)
    {
        Err(Reason::Loses)
    } else {
        Ok(())
    }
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
    /// As `Needed`, but it or one of the others is a guess. A server that starts does not show that it was right.
    NeededWithGuess,
}

impl Outcome {
    /// For each of the steps that together make a server work.
    pub fn of_proof(steps: &[Mend]) -> Self {
        let has_guess = steps.iter().any(|step| step.remedy.reading() == Reading::Guessed);
        if has_guess { Self::NeededWithGuess } else { Self::Needed }
    }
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

fn origin(url: &str) -> Option<url::Origin> {
    url::Url::parse(url).ok().map(|url| url.origin())
}
