//! Reads servers from whatever a README offers, and finds the values that it leaves to the user.

mod add_line;
mod answers;
mod blocks;
mod command_line;
pub(crate) mod config;
mod links;
mod placeholders;
mod questions;
mod refusals;
mod registry;
mod request;
mod settings;
mod shell;
#[cfg(test)]
mod tests;
mod timeouts;
mod variables;

use std::collections::HashMap;

use mcplumb_findings::{Code, Problem, Result, Text, text};
use regex::Regex;
use serde_json::Value;

pub(crate) use placeholders::is_placeholder_key;
use questions::Declared;
pub use questions::{Need, Question, QuestionKind};
pub use request::{FoundServer, ImportOutcome, ImportReading, ImportRequest, ToTry, Way};
pub(crate) use settings::settings_in;

use crate::Server;
use crate::dialect::Object;
use crate::names::telling_name;
use crate::variables::Syntax;

const MAX_PASTE_BYTES: usize = 4 << 20;
/// Later ways of running one server are left out.
const MAX_WAYS: usize = 50;

/// A server on its way into a client's file.
#[derive(Clone, Debug)]
pub struct Imported {
    pub name: String,
    pub server: Server,
    pub enabled: bool,
    /// Where the entry lists the tools that are on, so that all others are off.
    pub(crate) only_tools: Option<Value>,
    pub(crate) variables: Syntax,
    /// A `~` at the start of a path means the home folder.
    pub(crate) has_tildes: bool,
    /// What no field of the server stands for.
    pub(crate) other_keys: Object,
    /// The id of the client whose keys those are, where that is certain.
    pub(crate) written_for: Option<&'static str>,
    /// What the text declares for its `${input:…}` references.
    pub(crate) inputs: Vec<Value>,
    /// The values that the text itself says are to be asked for.
    pub(crate) declared: Vec<Declared>,
    pub(crate) notes: Vec<Text>,
}

impl Imported {
    pub(crate) fn new(name: Option<&str>, server: Server, variables: Syntax) -> Self {
        Self {
            name: name.map_or_else(|| telling_name(&server), str::to_owned),
            server,
            enabled: true,
            only_tools: None,
            variables,
            has_tildes: false,
            other_keys: Object::new(),
            written_for: None,
            inputs: Vec::new(),
            declared: Vec::new(),
            notes: Vec::new(),
        }
    }
}

/// The first way in which the text offers each of its servers.
pub fn import(pasted: &str) -> Result<Vec<Imported>> {
    Ok(ways_of_each_server(pasted)?.into_iter().map(|mut ways| ways.swap_remove(0)).collect())
}

fn check_size(pasted: &str) -> Result<()> {
    if pasted.len() <= MAX_PASTE_BYTES {
        return Ok(());
    }
    let limit = MAX_PASTE_BYTES >> 20;
    let message = text!(
        "The text is longer than the limit of {limit} MiB.",
        "文本超过了 {limit} MiB 的上限。"
    );
    Err(Problem::new(Code::TooLarge, message))
}

/// No list is empty.
fn ways_of_each_server(pasted: &str) -> Result<Vec<Vec<Imported>>> {
    check_size(pasted)?;
    let pasted = pasted.trim_start_matches('\u{FEFF}').replace("\r\n", "\n");
    let mut readings: Vec<_> = blocks::of(&pasted).iter().map(|block| read_block(block)).collect();
    let links = links::read(&pasted);
    // To the other readers, a link is a URL or a command.
    if !links.is_empty() {
        readings.retain(|reading| matches!(reading, Ok(Found::Declared(_))));
    }
    readings.extend(links.into_iter().map(|servers| servers.map(Found::Declared)));

    let (mut declared, mut guessed, mut problems) = (Vec::new(), Vec::new(), Vec::new());
    for reading in readings {
        match reading {
            Ok(Found::Declared(servers)) => declared.extend(servers),
            Ok(Found::Guessed(servers)) => guessed.extend(servers),
            Ok(Found::Nothing) => {}
            Err(problem) => problems.push(problem),
        }
    }
    // A README shows one server several ways, between commands that only install it.
    if !declared.is_empty() {
        return Ok(by_name(declared));
    }
    if let Some(index) = problems.iter().position(|problem| problem.code == Code::Syntax) {
        return Err(problems.swap_remove(index));
    }
    let guessed = by_name(guessed);
    match guessed.len() {
        0 => Err(problems.into_iter().next().unwrap_or_else(refusals::nothing_found)),
        1 => Ok(guessed),
        _ => Err(refusals::several_commands()),
    }
}

/// What one block of the text holds.
enum Found {
    /// The text says that these are servers.
    Declared(Vec<Imported>),
    /// Plain commands or URLs, which may be anything.
    Guessed(Vec<Imported>),
    Nothing,
}

fn read_block(block: &str) -> Result<Found> {
    let variables = Syntax::guess(block);
    match config::read(blocks::without_lead_in(block), variables) {
        Some(servers) => Ok(Found::Declared(servers?)),
        None => command_line::read(block, variables),
    }
}

fn by_name(servers: Vec<Imported>) -> Vec<Vec<Imported>> {
    let mut groups: Vec<Vec<Imported>> = Vec::new();
    let mut index_by_name = HashMap::new();
    for mut imported in servers {
        variables::mark_home(&mut imported);
        let index = *index_by_name.entry(imported.name.clone()).or_insert(groups.len());
        if index == groups.len() {
            groups.push(Vec::new());
        }
        let ways = &mut groups[index];
        if ways.len() < MAX_WAYS && ways.iter().all(|way| way.server != imported.server) {
            ways.push(imported);
        }
    }
    groups
}

fn pattern(fixed: &str) -> Regex {
    Regex::new(fixed).expect("a fixed pattern")
}
