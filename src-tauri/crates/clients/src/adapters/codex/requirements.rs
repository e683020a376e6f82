//! `requirements.toml`, in which an administrator lists the servers that Codex may start.
//!
//! Tried on 0.177.4. The forms of an identity are from `codex-rs/config/src/mcp_requirements.rs`.

use std::path::{Path, PathBuf};

use mcplumb_findings::text;
use regex::Regex;
use serde_json::Value;

use super::CLIENT;
use super::layers::system_folder;
use crate::client::Search;
use crate::dialect::as_texts;
use crate::file::Files;
use crate::recording::allowed_only_as_it_is;
use crate::{Entry, Host, OffSetting};

pub struct Requirements {
    pub file: PathBuf,
    pub value: Value,
    is_fatal: bool,
}

impl Requirements {
    pub fn read(search: &mut Search) -> Self {
        let file = system_folder(search.host).join("requirements.toml");
        let value = search.value(&file, &[]);
        let mut listed = value[CLIENT.table].as_object().into_iter().flatten();
        let is_fatal = search.files.document(&file).is_some_and(|it| it.error().is_some())
            || listed.any(|(_, server)| !server["identity"].is_object());
        Self { file, value, is_fatal }
    }

    pub fn fatal_file(&self) -> Option<&Path> {
        if self.is_fatal { Some(&self.file) } else { None }
    }

    /// For a server in a config file.
    pub fn refusal(&self, name: &str, entry: &Value) -> Option<OffSetting> {
        let listed = self.value.get(CLIENT.table)?;
        if is_it(&listed[name]["identity"], entry) { None } else { Some(self.lacks(CLIENT.table)) }
    }

    /// Plugins have lists of their own. An empty list of the other servers allows none at all.
    pub fn refusal_in_plugin(&self, id: &str, name: &str, entry: &Value) -> Option<OffSetting> {
        if self.value[CLIENT.table].as_object().is_some_and(|listed| listed.is_empty()) {
            return Some(self.lacks(CLIENT.table));
        }
        let plugins = &self.value["plugins"];
        let has_lists = plugins.as_object()?.values().any(|it| it.get(CLIENT.table).is_some());
        if !has_lists || is_it(&plugins[id][CLIENT.table][name]["identity"], entry) {
            return None;
        }
        Some(self.lacks("plugins"))
    }

    fn lacks(&self, list: &str) -> OffSetting {
        let how = text!(
            "Codex starts only the servers that are listed there, by name and by command or URL. \
             Ask your administrator to add this one.",
            "Codex 只启动按名称以及命令或 URL 列在其中的服务器。请联系管理员添加此服务器。"
        );
        OffSetting::new(&self.file, list, how)
    }
}

fn is_it(identity: &Value, entry: &Value) -> bool {
    if let Some(url) = entry["url"].as_str() {
        return identity["url"] == url || matches(&identity["url"], url);
    }
    let Some(command) = entry["command"].as_str() else { return false };
    let (wanted, args) = (&identity["command"], as_texts(&entry["args"]));
    let Some(matchers) = wanted["args"].as_array() else { return *wanted == command };
    wanted["executable"] == command
        && matchers.len() == args.len()
        && matchers.iter().zip(&args).all(|(matcher, arg)| matches(matcher, arg))
}

fn matches(matcher: &Value, text: &str) -> bool {
    match (matcher["match"].as_str(), matcher["value"].as_str(), matcher["expression"].as_str()) {
        (Some("exact"), Some(value), _) => text == value,
        (Some("prefix"), Some(start), _) => text.starts_with(start),
        (Some("regex"), _, Some(expression)) => {
            Regex::new(&format!(r"\A(?:{expression})\z")).is_ok_and(|whole| whole.is_match(text))
        }
        _ => false,
    }
}

/// A list of servers names each by its command or its URL, and the tap has another.
pub fn check_tap_is_allowed(entry: &Entry, host: &Host) -> mcplumb_findings::Result<()> {
    let requirements =
        Requirements::read(&mut Search { host, projects: &[], files: &mut Files::default() });
    if requirements.value[CLIENT.table].get(&entry.name).is_some() {
        return Err(allowed_only_as_it_is(entry, &requirements.file));
    }
    Ok(())
}
