//! Reads servers from whatever a README offers.

mod command_line;
pub(crate) mod config;

use std::collections::HashSet;

use mcplumb_findings::{Code, Problem, Result, text};

use crate::variables::Syntax;
use crate::{Server, suggest_name};

const MAX_PASTE_BYTES: usize = 4 << 20;

/// A server on its way into a client's file.
#[derive(Clone, Debug)]
pub struct Imported {
    pub name: String,
    pub server: Server,
    pub enabled: bool,
    /// Where the entry lists the tools that are on, so that all others are off.
    pub(crate) only_tools: Option<serde_json::Value>,
    pub(crate) variables: Syntax,
    pub(crate) other_keys: Vec<String>,
}

impl Imported {
    fn new(name: Option<&str>, server: Server, variables: Syntax) -> Self {
        Self {
            name: name.map_or_else(|| suggest_name(&server), str::to_owned),
            server,
            enabled: true,
            only_tools: None,
            variables,
            other_keys: Vec::new(),
        }
    }
}

pub fn import(pasted: &str) -> Result<Vec<Imported>> {
    if pasted.len() > MAX_PASTE_BYTES {
        let limit = MAX_PASTE_BYTES >> 20;
        return Err(Problem::new(
            Code::TooLarge,
            text!(
                "The text is longer than the limit of {limit} MiB.",
                "文本超过了 {limit} MiB 的上限。"
            ),
        ));
    }
    let pasted = pasted.trim_start_matches('\u{FEFF}').replace("\r\n", "\n");
    let mut blocks = fenced_blocks(&pasted);
    if blocks.is_empty() {
        blocks.push(pasted);
    }
    let (mut declared, mut guessed, mut problems) = (Vec::new(), Vec::new(), Vec::new());
    for block in &blocks {
        match read_block(block) {
            Ok(Found::Declared(servers)) => declared.extend(servers),
            Ok(Found::Guessed(server)) => guessed.push(*server),
            Ok(Found::Nothing) => {}
            Err(problem) => problems.push(problem),
        }
    }

    // A README shows one server several ways, between commands that only install it.
    if !declared.is_empty() {
        return Ok(first_of_each_name(declared));
    }
    if let Some(problem) = problems.into_iter().next() {
        return Err(problem);
    }
    if guessed.is_empty() {
        return Err(nothing_found());
    }
    Ok(first_of_each_name(guessed))
}

/// What one block of the text holds.
enum Found {
    /// The text says that these are servers.
    Declared(Vec<Imported>),
    /// A plain command or a URL, which may be anything.
    Guessed(Box<Imported>),
    Nothing,
}

fn read_block(block: &str) -> Result<Found> {
    let variables = Syntax::guess(block);
    match config::read(without_lead_in(block), variables) {
        Some(servers) => Ok(Found::Declared(servers?)),
        None => command_line::read(block, variables),
    }
}

fn first_of_each_name(mut servers: Vec<Imported>) -> Vec<Imported> {
    let mut seen = HashSet::new();
    servers.retain(|server| seen.insert(server.name.clone()));
    servers
}

/// A selection from a web page often starts with the sentence that introduces the snippet.
fn without_lead_in(block: &str) -> &str {
    let Some((lead_in, rest)) = block.split_once([':', '：']) else { return block };
    let is_prose = !lead_in.contains(['"', '\'', '“', '{', '[', '=', '#']);
    let snippet = rest.trim_start();
    if is_prose && snippet.starts_with(['{', '[']) { snippet } else { block }
}

fn fenced_blocks(text: &str) -> Vec<String> {
    let is_fence =
        |line: &&str| line.trim_start().starts_with("```") || line.trim_start().starts_with("~~~");
    let lines: Vec<_> = text.lines().collect();
    lines.split(is_fence).skip(1).step_by(2).map(|block| block.join("\n")).collect()
}

fn nothing_found() -> Problem {
    Problem::new(
        Code::NothingToImport,
        text!("No server was found in the text.", "文本中没有找到服务器。"),
    )
    .fix(text!(
        "Paste a client's JSON or TOML, an `mcp add` line, one command or one URL.",
        "请粘贴客户端的 JSON 或 TOML、一行 `mcp add` 命令、一条命令或一个 URL。"
    ))
}
