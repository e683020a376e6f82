use std::ops::Range;
use std::path::{Path, PathBuf};

use mcplumb_findings::{Code, Problem, Result, ServerId, mask, text};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::shared_file::credentials::name_before;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Transport {
    #[default]
    Stdio,
    /// Streamable HTTP.
    Http,
    /// The legacy HTTP+SSE transport.
    Sse,
}

impl Transport {
    pub fn name(self) -> &'static str {
        match self {
            Self::Stdio => "stdio",
            Self::Http => "http",
            Self::Sse => "sse",
        }
    }

    /// What any client's or tutorial's spelling means.
    pub fn meant_by(spelling: &str) -> Option<Self> {
        match spelling.to_ascii_lowercase().replace(['-', '_'], "").as_str() {
            "stdio" | "local" => Some(Self::Stdio),
            "http" | "streamablehttp" | "remote" => Some(Self::Http),
            "sse" => Some(Self::Sse),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
pub struct Pair {
    pub name: String,
    pub value: String,
}

impl Pair {
    /// The name and the value of the secret at `range` of a text, unless it is too plain to be a credential.
    pub fn secret_at(text: &str, range: Range<usize>) -> Option<Self> {
        let (name, value) = (name_before(&text[..range.start]).unwrap_or("secret"), &text[range]);
        let is_plain = value.len() < 6 && !name.to_ascii_lowercase().contains("pass");
        if is_plain { None } else { Some(Self::new(name, value)) }
    }

    pub fn new(name: impl Into<String>, value: impl Into<String>) -> Self {
        Self { name: name.into(), value: value.into() }
    }

    /// Letters, digits and underscores, as every shell takes them for a variable.
    pub fn variable_name(words: &str) -> String {
        let name =
            words.to_ascii_uppercase().replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        if name.starts_with(|letter: char| letter.is_ascii_alphabetic()) {
            name
        } else {
            format!("MCP_{}", name.trim_start_matches('_'))
        }
    }

    /// Reads `NAME=value` or `Name: value`.
    pub fn parse(text: &str, separator: char) -> Option<Self> {
        let (name, value) =
            text.split_once(separator).filter(|(name, _)| !name.trim().is_empty())?;
        Some(Self::new(name.trim(), if separator == ':' { value.trim() } else { value }))
    }
}

/// A server in no client's spelling. Variables stay in the syntax of the client that it was read from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
pub struct Server {
    pub transport: Transport,
    pub command: String,
    pub args: Vec<String>,
    pub env: Vec<Pair>,
    /// Variables handed on from the client's own environment.
    pub passed_env: Vec<String>,
    pub cwd: Option<String>,
    pub url: String,
    pub headers: Vec<Pair>,
    /// Headers whose value is read from the named variable.
    pub env_headers: Vec<Pair>,
    /// The variable that holds a bearer token.
    pub bearer_env: Option<String>,
    /// Seconds for a tool call.
    pub timeout: Option<f64>,
    /// Seconds for start-up.
    pub startup_timeout: Option<f64>,
    pub auto_approve: Vec<String>,
    pub disabled_tools: Vec<String>,
}

impl Server {
    /// The program is the first word.
    pub fn stdio(words: &[String]) -> Self {
        let command = words.first().cloned().unwrap_or_default();
        Self { command, args: words.iter().skip(1).cloned().collect(), ..Self::default() }
    }

    /// By convention a legacy endpoint ends in `/sse`.
    pub fn remote(url: &str) -> Self {
        let path = url.split(['?', '#']).next().unwrap_or(url).trim_end_matches('/');
        let transport = if path.ends_with("/sse") { Transport::Sse } else { Transport::Http };
        Self { transport, url: url.to_owned(), ..Self::default() }
    }

    pub fn is_remote(&self) -> bool {
        self.transport != Transport::Stdio
    }

    pub fn words(&self) -> Vec<String> {
        [&self.command].into_iter().chain(&self.args).cloned().collect()
    }

    /// The URL or the command line, with secrets masked.
    pub fn summary(&self) -> String {
        mask::text(&if self.is_remote() {
            self.url.clone()
        } else {
            shell_words::join(self.words())
        })
    }

    /// For a server in no file. `folder` is where a local one starts, unless it names its own.
    pub fn typed_in_identity(&self, folder: &Path) -> ServerId {
        let Self { transport, command, args, env, cwd, url, headers, .. } = self;
        let what_counts = if self.is_remote() {
            serde_json::json!([transport, url, headers])
        } else {
            let folder: PathBuf =
                folder.join(cwd.as_deref().unwrap_or_default()).components().collect();
            serde_json::json!([command, args, env, folder.to_string_lossy()])
        };
        ServerId::TypedIn {
            fingerprint: crate::fingerprint(what_counts.to_string())[..16].to_owned(),
        }
    }

    /// Every value in which a client would expand variables.
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let pairs = self.env.iter_mut().chain(&mut self.headers).map(|pair| &mut pair.value);
        [&mut self.command, &mut self.url]
            .into_iter()
            .chain(&mut self.args)
            .chain(&mut self.cwd)
            .chain(pairs)
    }

    /// Refuses what no file could hold as it was typed.
    pub(crate) fn check_input(&self) -> Result<()> {
        for pairs in [&self.env, &self.headers, &self.env_headers] {
            for (index, Pair { name, .. }) in pairs.iter().enumerate() {
                let message = if name.trim().is_empty() {
                    text!("A variable or header has no name.", "有一个变量或请求头没有名称。")
                } else if pairs[..index].iter().any(|earlier| earlier.name == *name) {
                    text!("{name} is given twice.", "{name} 重复出现。")
                } else {
                    continue;
                };
                return Err(Problem::new(Code::BadInput, message));
            }
        }
        if let Some(Pair { name, .. }) = self.headers.iter().find(|header| {
            header.value.contains(['\r', '\n'])
                || header.name.contains(|letter: char| !letter.is_ascii_graphic() || letter == ':')
        }) {
            return Err(Problem::new(
                Code::BadInput,
                text!("{name} is not a valid HTTP header.", "{name} 不是有效的 HTTP 请求头。"),
            ));
        }
        if [self.timeout, self.startup_timeout]
            .into_iter()
            .flatten()
            .any(|seconds| !(0.0..1e9).contains(&seconds))
        {
            return Err(Problem::new(
                Code::BadInput,
                text!("A timeout must be a positive number of seconds.", "超时必须是正的秒数。"),
            ));
        }
        Ok(())
    }
}
