//! Reads servers from whatever a README offers.

mod command_line;
pub(crate) mod config;

use mcplumb_findings::{Code, Problem, Result, text};

use crate::Server;
use crate::variables::Syntax;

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
    let blocks = fenced_blocks(&pasted);
    let results: Vec<_> = if blocks.is_empty() {
        vec![read_block(&pasted)]
    } else {
        blocks.iter().map(|block| read_block(block)).collect()
    };

    // A README shows one server several ways, between commands that only install it.
    let best = results.iter().flatten().map(|(certain, _)| *certain).max();
    let mut servers: Vec<Imported> = Vec::new();
    for imported in results
        .iter()
        .flatten()
        .filter(|(certain, _)| Some(*certain) == best)
        .flat_map(|(_, found)| found)
    {
        if !servers.iter().any(|known| known.name == imported.name) {
            servers.push(imported.clone());
        }
    }
    match results.into_iter().find_map(Result::err) {
        Some(problem) if best != Some(true) => Err(problem),
        _ if servers.is_empty() => Err(nothing_found()),
        _ => Ok(servers),
    }
}

/// The servers, and whether the text says that they are servers, which a plain command does not.
fn read_block(block: &str) -> Result<(bool, Vec<Imported>)> {
    let variables = Syntax::guess(block);
    match config::read(without_lead_in(block), variables) {
        Some(servers) => Ok((true, servers?)),
        None => command_line::read(block, variables),
    }
}

/// A selection from a web page often starts with the sentence that introduces the snippet.
fn without_lead_in(block: &str) -> &str {
    let is_prose = |lead: &str| !lead.contains(['"', '\'', '“', '{', '[', '=', '#']);
    let snippet = block
        .split_once([':', '：'])
        .filter(|(lead, _)| is_prose(lead))
        .map(|(_, rest)| rest.trim_start());
    snippet.filter(|snippet| snippet.starts_with(['{', '['])).unwrap_or(block)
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

/// The host, or the package or script that a launcher runs.
pub fn suggest_name(server: &Server) -> String {
    const LAUNCHERS: &str = "npx uvx uv bunx bun pnpm dlx node deno python python3 py php docker podman run exec cmd /c java tool";
    const TAKE_A_VALUE: &str =
        "-e --env -v --volume --mount --with --directory --python --name -p --from";
    let listed = |list: &str, word: &str| list.split(' ').any(|known| known == word);
    let base = |word: &str| {
        word.trim_end_matches('/')
            .rsplit(['/', '\\'])
            .next()
            .unwrap_or(word)
            .split(['@', ':', '.', '='])
            .next()
            .unwrap_or(word)
            .to_owned()
    };
    let name = match server
        .url()
        .and_then(|url| url::Url::parse(url).ok())
        .as_ref()
        .and_then(url::Url::domain)
    {
        Some(domain) => domain.rsplit('.').nth(1).unwrap_or(domain).to_owned(),
        None => {
            let words = server.words();
            let is_subject = |index: &usize| {
                let word = &words[*index];
                let is_value = *index > 0 && listed(TAKE_A_VALUE, &words[index - 1]);
                !word.starts_with('-')
                    && !is_value
                    && !listed(LAUNCHERS, word)
                    && !listed(LAUNCHERS, &base(word))
            };
            (0..words.len()).find(is_subject).map(|index| base(&words[index])).unwrap_or_default()
        }
    };
    let name = name
        .trim_start_matches("mcp-")
        .trim_start_matches("server-")
        .trim_end_matches("-server")
        .trim_end_matches("-mcp");
    if name.is_empty() { "server".into() } else { name.replace(' ', "-") }
}
