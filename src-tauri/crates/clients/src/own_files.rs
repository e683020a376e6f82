//! Our two JSON files, which are written together with the clients' own.

use std::path::Path;

use mcplumb_findings::{Code, Problem, Result, text};

use crate::document::{Document, path};

pub(crate) const SET_ASIDE_FILE: &str = "set-aside.json";
pub(crate) const SWITCHES_FILE: &str = "switches.json";
pub(crate) const FORMAT_VERSION: u64 = 1;

/// A file of a format that we do not know is neither read nor written: what it holds would be lost.
pub(crate) fn check_version(file: &Path, document: &Document) -> Result<()> {
    let Some(version) = document.get(&path(["version"])) else { return Ok(()) };
    if version.as_u64().is_some_and(|version| version <= FORMAT_VERSION) {
        return Ok(());
    }
    let file = file.display();
    let message = text!(
        "{file} was written by a newer mcplumb (format {version}). It has not been changed.",
        "{file} 由更新版本的 mcplumb 写入（格式 {version}）。文件未被改动。"
    );
    Err(Problem::new(Code::NewerFormat, message).fix(text!("Upgrade mcplumb.", "请升级 mcplumb。")))
}
