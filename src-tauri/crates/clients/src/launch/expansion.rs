//! Fills in an entry's variables as its client would, and notes what could not be filled in.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use mcplumb_findings::{Result, mask};

use super::{ForeignFile, Gap, LaunchRules, Quirk};
use crate::file::{Encoding, read_bytes};
use crate::inputs::fill_in;
use crate::variables::{Reference, Syntax};
use crate::{Host, Input, LocalCommand, Os, Pair, RemoteAddress, Server, ServerKind};

pub struct Expansion<'a> {
    pub rules: &'a LaunchRules,
    pub host: &'a Host,
    pub folder: &'a Path,
    /// Where the relative path in a reference to a file starts.
    pub config_folder: &'a Path,
    pub foreign_files: &'a [ForeignFile],
    pub literal_texts: &'a [String],
    /// These beat the host's.
    pub entry_variables: Vec<Pair>,
    pub inputs: &'a [Input],
    pub answers: &'a [Pair],
    /// The variables whose values were used.
    pub read: BTreeSet<String>,
    pub unresolved: Vec<String>,
    pub blanked: BTreeSet<String>,
    pub gaps: Vec<Gap>,
    is_for_remote: bool,
}

impl<'a> Expansion<'a> {
    pub fn new(rules: &'a LaunchRules, host: &'a Host, folder: &'a Path) -> Self {
        Self {
            rules,
            host,
            folder,
            config_folder: folder,
            foreign_files: &[],
            literal_texts: &[],
            entry_variables: Vec::new(),
            inputs: &[],
            answers: &[],
            read: BTreeSet::new(),
            unresolved: Vec::new(),
            blanked: BTreeSet::new(),
            gaps: Vec::new(),
            is_for_remote: false,
        }
    }

    pub fn server(&mut self, mut server: Server) -> Server {
        self.is_for_remote = server.is_remote();
        match &mut server.kind {
            ServerKind::Local(local) => self.local(local),
            ServerKind::Remote(remote) => self.remote(remote),
        }
        server
    }

    fn local(&mut self, local: &mut LocalCommand) {
        local.command = self.path(&local.command);
        for value in local.args.iter_mut().chain(&mut local.cwd) {
            *value = self.path(value);
        }
        for variable in &mut local.env {
            variable.value = self.text(&variable.value);
        }
    }

    fn remote(&mut self, remote: &mut RemoteAddress) {
        for header in &mut remote.headers {
            header.value = self.text(&header.value);
        }
        remote.url = self.text(&remote.url);
        for header in std::mem::take(&mut remote.env_headers) {
            remote.headers.extend(self.header(&header.name, "", &header.value));
        }
        if let Some(variable) = remote.bearer_env.take() {
            remote.headers.extend(self.header("Authorization", "Bearer ", &variable));
        }
    }

    pub fn path(&mut self, written: &str) -> String {
        let path = self.text(written);
        match path.strip_prefix('~') {
            Some(rest)
                if self.rules.has(Quirk::ExpandsTilde)
                    && (rest.is_empty() || rest.starts_with(['/', '\\'])) =>
            {
                format!("{}{rest}", self.host.home.display())
            }
            _ => path,
        }
    }

    fn text(&mut self, written: &str) -> String {
        if self.literal_texts.iter().any(|literal| literal == written) {
            return written.to_owned();
        }
        let syntax = self.rules.variables;
        let text = syntax.replace(written, |reference, written| self.reference(reference, written));
        fill_in(&text, self.inputs, self.answers)
    }

    fn reference(&mut self, reference: Reference, written: &str) -> Option<String> {
        match reference {
            Reference::Variable { name, .. } if self.is_blanked(&name) => {
                self.blanked.insert(name);
                Some(String::new())
            }
            Reference::Variable { name, default } => {
                self.variable(&name).or(default).or_else(|| self.unset(&name, written))
            }
            Reference::Home => Some(self.host.home.to_string_lossy().into()),
            Reference::Workspace => Some(self.folder.to_string_lossy().into()),
            Reference::WorkspaceName => {
                Some(self.folder.file_name().unwrap_or_default().to_string_lossy().into())
            }
            Reference::PathSeparator => {
                Some(if self.host.os == Os::Windows { "\\" } else { "/" }.into())
            }
            Reference::File(path) => self.file(&path, written),
            Reference::Private if self.inputs.iter().any(|it| it.reference == written) => None,
            Reference::Private => self.own_value(written),
        }
    }

    /// What we can tell of a value that is the client's own.
    fn own_value(&mut self, written: &str) -> Option<String> {
        let inside = written.trim_start_matches("${").trim_end_matches('}');
        let folder = self.folder.to_string_lossy().into_owned();
        match inside.split_once(':') {
            Some(("workspaceFolder", name)) if self.folder.ends_with(name) => Some(folder),
            _ => {
                self.gaps.push(Gap::OwnValue(written.to_owned()));
                // It is the folder for a project's server, and likely to be for any other.
                if inside == "cwd" { Some(folder) } else { None }
            }
        }
    }

    fn file(&mut self, path: &str, written: &str) -> Option<String> {
        let path = self.text(path);
        let text = match self.foreign_files.iter().find(|file| file.reference == written) {
            Some(accepted) => accepted.text.clone(),
            None => read_text(&referenced_file(&path, self.config_folder, self.host)),
        };
        let Some(text) = text else {
            self.unresolved.push(written.to_owned());
            return None;
        };
        // People keep keys in such files, and little else.
        mask::remember(text.trim());
        Some(text.trim().to_owned())
    }

    fn is_blanked(&self, name: &str) -> bool {
        self.is_for_remote
            && (self.rules.blanks_for_remote)(name, self.host.var(name).unwrap_or_default())
    }

    fn header(&mut self, name: &str, prefix: &str, variable: &str) -> Option<Pair> {
        let Some(value) = self.variable(variable) else {
            self.unresolved.push(variable.to_owned());
            return None;
        };
        Some(Pair::new(name, format!("{prefix}{value}")))
    }

    fn variable(&mut self, name: &str) -> Option<String> {
        if let Some(own) = self.entry_variables.iter().find(|own| own.name == name) {
            return Some(own.value.clone());
        }
        let value = self.host.var(name).filter(|_| (self.rules.expands)(self.host.os, name))?;
        self.read.insert(name.to_owned());
        Some(value.to_owned())
    }

    /// What stands for a variable that we do not have. None leaves the reference as it is written.
    fn unset(&mut self, name: &str, written: &str) -> Option<String> {
        if self.host.env.contains_key(name) && (self.rules.expands)(self.host.os, name) {
            // It is set, to nothing.
            return Some(String::new());
        }
        let files = (self.rules.variable_files)(self.host, self.folder);
        match files
            .into_iter()
            .find(|file| read_text(file).is_some_and(|text| has_word(&text, name)))
        {
            Some(file) => self.gaps.push(Gap::VariableFile(file)),
            None => self.unresolved.push(written.to_owned()),
        }
        if self.rules.has(Quirk::UnsetIsEmpty) { Some(String::new()) } else { None }
    }
}

/// A setting's value with its references filled in. None if one of them has no value.
pub(crate) fn text_of_reference(
    written: &str,
    variables: Syntax,
    folder: &Path,
    host: &Host,
) -> Option<String> {
    let rules = LaunchRules { variables, ..LaunchRules::COMMON };
    let mut expansion = Expansion::new(&rules, host, folder);
    let text = expansion.text(written);
    if expansion.unresolved.is_empty() { Some(text) } else { None }
}

pub(crate) fn referenced_file(path: &str, config_folder: &Path, host: &Host) -> PathBuf {
    match path.strip_prefix("~/") {
        Some(rest) => host.home.join(rest),
        None => config_folder.join(path),
    }
}

/// None where there is no such file, or it cannot be read.
pub fn read_text(file: &Path) -> Option<String> {
    match read_decoded(file) {
        Ok(text) => text,
        Err(problem) => {
            let (file, code) = (file.display(), problem.code);
            tracing::debug!(%file, ?code, "a file of variables cannot be read");
            None
        }
    }
}

fn read_decoded(file: &Path) -> Result<Option<String>> {
    let Some(bytes) = read_bytes(file)? else { return Ok(None) };
    let (_, text) = Encoding::decode(&bytes)?;
    Ok(Some(text))
}

fn has_word(text: &str, word: &str) -> bool {
    text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_')
        .any(|found| found == word)
}
