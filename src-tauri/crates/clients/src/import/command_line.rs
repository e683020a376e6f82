//! `claude mcp add …` and its cousins, a plain command, or a URL.

use mcplumb_findings::{Code, Problem, Result, text};

use super::{Imported, config, nothing_found};
use crate::document::Format;
use crate::variables::Syntax;
use crate::{LocalCommand, Pair, RemoteAddress, Server, ServerKind, Transport};

pub fn read(block: &str, variables: Syntax) -> Result<(bool, Vec<Imported>)> {
    let joined = ["\\\n", "^\n", "`\n"]
        .iter()
        .fold(block.to_owned(), |text, continuation| text.replace(continuation, " "));
    let lines: Vec<_> =
        joined.lines().map(|line| line.trim().trim_start_matches("$ ").trim_matches('`')).collect();
    let lines: Vec<_> =
        lines.into_iter().filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    let mut added = Vec::new();
    for (index, line) in lines.iter().enumerate().filter(|(_, line)| line.contains(" mcp add")) {
        // Quoted JSON may run over several lines.
        let words = split(line).or_else(|_| split(&lines[index..].join("\n")))?;
        added.extend(mcp_add(&words, variables)?);
    }
    match lines.as_slice() {
        _ if !added.is_empty() => Ok((true, added)),
        [line] => Ok((false, vec![Imported::new(None, plain(&split(line)?), variables)])),
        _ => Ok((false, Vec::new())),
    }
}

fn split(line: &str) -> Result<Vec<String>> {
    // In a Windows path a backslash is no escape.
    let is_windows = line.contains(":\\") && !line.contains('\'') && !line.contains("\\\"");
    shell_words::split(&if is_windows { line.replace('\\', "\\\\") } else { line.to_owned() })
        .map_err(|_| {
            Problem::new(
                Code::Syntax,
                text!("A quote in the command is never closed.", "命令中的引号没有闭合。"),
            )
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

fn mcp_add(words: &[String], variables: Syntax) -> Result<Vec<Imported>> {
    let verb = words
        .windows(2)
        .position(|pair| pair[0] == "mcp" && pair[1].starts_with("add"))
        .ok_or_else(nothing_found)?
        + 1;
    let mut words = words[verb + 1..].iter().peekable();
    let (mut env, mut options) = (Vec::new(), RemoteAddress::default());
    let (mut transport, mut positional, mut other_keys) = (None, Vec::new(), Vec::new());
    while let Some(word) = words.next() {
        let (flag, attached) = word
            .split_once('=')
            .filter(|_| word.starts_with("--"))
            .map_or((word.as_str(), None), |(flag, value)| (flag, Some(value)));
        let mut value =
            || attached.map(str::to_owned).or_else(|| words.next().cloned()).unwrap_or_default();
        match flag {
            "--" => positional.extend(words.by_ref().cloned()),
            "-e" | "--env" => {
                env.extend(assignment(&value()));
                env.extend(std::iter::from_fn(|| {
                    words
                        .next_if(|word| assignment(word).is_some())
                        .and_then(|word| assignment(word))
                }));
            }
            "-H" | "--header" => options.headers.extend(Pair::parse(&value(), ':')),
            "-t" | "--transport" => transport = Transport::meant_by(&value()),
            "-s" | "--scope" => drop(value()),
            "--url" => options.url = value(),
            "--bearer-token-env-var" => options.bearer_env = Some(value()),
            "--client-id" | "--callback-port" | "--timeout" | "--description"
                if positional.len() < 2 =>
            {
                value();
                other_keys.push(flag.to_owned());
            }
            _ if flag.starts_with('-') && positional.len() < 2 => other_keys.push(flag.to_owned()),
            _ => positional.push(word.clone()),
        }
    }
    let (name, rest) = positional.split_first().ok_or_else(nothing_found)?;
    if let [json] = rest
        && json.trim_start().starts_with('{')
    {
        let value = serde_json::from_str(json).map_err(|_| nothing_found())?;
        return Ok(config::collect(Some(name), &value, variables, Format::Json));
    }
    let found = if options.url.is_empty() { plain(rest) } else { Server::remote(&options.url) };
    let server = match found.kind {
        ServerKind::Local(local) => {
            env.extend(local.env);
            LocalCommand { env, ..local }.into()
        }
        ServerKind::Remote(remote) => {
            let transport = transport.and_then(Transport::as_remote).unwrap_or(remote.transport);
            RemoteAddress { transport, url: remote.url, ..options }.into()
        }
    };
    Ok(vec![Imported { other_keys, ..Imported::new(Some(name), server, variables) }])
}
