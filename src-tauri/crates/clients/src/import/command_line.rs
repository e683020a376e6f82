//! `claude mcp add …` and its cousins, a plain command, or a URL.

use mcplumb_findings::{Code, Problem, Result, text};

use super::{Found, Imported, config, nothing_found};
use crate::document::Format;
use crate::variables::Syntax;
use crate::{LocalCommand, Pair, RemoteAddress, Server, ServerKind, Transport};

pub(super) fn read(block: &str, variables: Syntax) -> Result<Found> {
    let lines = command_lines(block);
    let mut added = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        if line.contains(" mcp add") {
            // Quoted JSON may run over several lines.
            let words = split(line).or_else(|_| split(&lines[index..].join("\n")))?;
            added.extend(mcp_add(&words, variables)?);
        }
    }
    if !added.is_empty() {
        return Ok(Found::Declared(added));
    }
    let [line] = lines.as_slice() else { return Ok(Found::Nothing) };
    Ok(Found::Guessed(Box::new(Imported::new(None, plain(&split(line)?), variables))))
}

/// Continued lines are joined, in any shell's way. Prompts and comments are left out.
fn command_lines(block: &str) -> Vec<String> {
    let joined = block.replace("\\\n", " ").replace("^\n", " ").replace("`\n", " ");
    let lines = joined.lines().map(|line| line.trim().trim_start_matches("$ ").trim_matches('`'));
    lines.filter(|line| !line.is_empty() && !line.starts_with('#')).map(str::to_owned).collect()
}

fn split(line: &str) -> Result<Vec<String>> {
    // In a Windows path a backslash is no escape.
    let is_windows = line.contains(":\\") && !line.contains('\'') && !line.contains("\\\"");
    let line = if is_windows { line.replace('\\', "\\\\") } else { line.to_owned() };
    shell_words::split(&line).map_err(|_| {
        let message = text!("A quote in the command is never closed.", "命令中的引号没有闭合。");
        Problem::new(Code::Syntax, message)
    })
}

fn plain(words: &[String]) -> Server {
    if let [url] = words
        && (url.starts_with("http://") || url.starts_with("https://"))
    {
        return Server::remote(url);
    }
    let env: Vec<_> = words.iter().map_while(|word| assignment(word)).collect();
    let command = LocalCommand::from_words(&words[env.len()..]);
    LocalCommand { env, ..command }.into()
}

fn assignment(word: &str) -> Option<Pair> {
    Pair::parse(word, '=').filter(|pair| {
        pair.name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
    })
}

/// What follows `mcp add`, in any client's flags.
#[derive(Default)]
struct AddArguments {
    /// The server's name, and then its command line, its URL or its JSON.
    positional: Vec<String>,
    env: Vec<Pair>,
    url: String,
    transport: Option<Transport>,
    headers: Vec<Pair>,
    bearer_env: Option<String>,
    /// The flags that no field of a server stands for.
    other_flags: Vec<String>,
}

fn mcp_add(words: &[String], variables: Syntax) -> Result<Vec<Imported>> {
    let is_mcp_add = |pair: &[String]| pair[0] == "mcp" && pair[1].starts_with("add");
    let start = words.windows(2).position(is_mcp_add).ok_or_else(nothing_found)?;
    let arguments = AddArguments::parse(&words[start + 2..]);
    let (name, rest) = arguments.positional.split_first().ok_or_else(nothing_found)?;
    if let [json] = rest
        && json.trim_start().starts_with('{')
    {
        let value = serde_json::from_str(json).map_err(|_| nothing_found())?;
        return Ok(config::collect(Some(name), &value, variables, Format::Json));
    }
    let imported = Imported::new(Some(name), arguments.server(rest), variables);
    Ok(vec![Imported { other_keys: arguments.other_flags, ..imported }])
}

impl AddArguments {
    fn parse(words: &[String]) -> Self {
        let mut parsed = Self::default();
        let mut words = words.iter().peekable();
        while let Some(word) = words.next() {
            let (flag, attached) = match word.split_once('=') {
                Some((flag, value)) if word.starts_with("--") => (flag, Some(value)),
                _ => (word.as_str(), None),
            };
            let mut take_value = || match attached {
                Some(value) => value.to_owned(),
                None => words.next().cloned().unwrap_or_default(),
            };
            // After the name and the command, a flag that we do not know is the server's own.
            let is_before_command = parsed.positional.len() < 2;
            match flag {
                "--" => parsed.positional.extend(words.by_ref().cloned()),
                "-e" | "--env" => {
                    parsed.env.extend(assignment(&take_value()));
                    while let Some(word) = words.next_if(|word| assignment(word).is_some()) {
                        parsed.env.extend(assignment(word));
                    }
                }
                "-H" | "--header" => parsed.headers.extend(Pair::parse(&take_value(), ':')),
                "-t" | "--transport" => parsed.transport = Transport::meant_by(&take_value()),
                "-s" | "--scope" => {
                    take_value();
                }
                "--url" => parsed.url = take_value(),
                "--bearer-token-env-var" => parsed.bearer_env = Some(take_value()),
                "--client-id" | "--callback-port" | "--timeout" | "--description"
                    if is_before_command =>
                {
                    take_value();
                    parsed.other_flags.push(flag.to_owned());
                }
                _ if flag.starts_with('-') && is_before_command => {
                    parsed.other_flags.push(flag.to_owned());
                }
                _ => parsed.positional.push(word.clone()),
            }
        }
        parsed
    }

    /// `words` are the positional ones after the name.
    fn server(&self, words: &[String]) -> Server {
        let found = if self.url.is_empty() { plain(words) } else { Server::remote(&self.url) };
        match found.kind {
            ServerKind::Local(local) => {
                LocalCommand { env: [self.env.clone(), local.env].concat(), ..local }.into()
            }
            ServerKind::Remote(remote) => Server::from(RemoteAddress {
                transport: self
                    .transport
                    .and_then(Transport::as_remote)
                    .unwrap_or(remote.transport),
                headers: self.headers.clone(),
                bearer_env: self.bearer_env.clone(),
                ..remote
            }),
        }
    }
}
