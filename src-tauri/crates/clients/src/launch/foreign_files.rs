//! Files in a project whose text an entry takes in, as with `{file:./arguments.txt}`.

use std::path::{Path, PathBuf};

use super::expansion::{read_text, referenced_file};
use crate::file::resolve;
use crate::source::repository_root;
use crate::variables::Reference;
use crate::{Catalog, Server, Source};

/// Whoever can change it can change what runs. So it is read once, with the entry, and the server
/// gets the very text that the user has accepted.
#[derive(Clone)]
pub struct ForeignFile {
    /// As the entry has it.
    pub reference: String,
    /// None where it cannot be read.
    pub text: Option<String>,
}

impl Source {
    /// Where the relative path in a reference to a file starts.
    pub(crate) fn config_folder(&self) -> Option<&Path> {
        self.file.parent().filter(|parent| parent.is_absolute())
    }
}

impl Catalog {
    /// A file elsewhere is the user's own, so a new key in it needs no accepting.
    pub(crate) fn foreign_files(&self, source: &Source, server: &Server) -> Vec<ForeignFile> {
        let Some(folder) = source.config_folder().filter(|_| source.may_be_foreign()) else {
            return Vec::new();
        };
        let mut files = Vec::new();
        for value in server.clone().values_mut() {
            for (range, reference) in source.launch.variables.references(value) {
                let Reference::File(written) = reference else { continue };
                let path = self.path_of(&written, source, folder);
                let top = repository_root(source.project.as_deref().unwrap_or(folder));
                if path.starts_with(top) || resolve(&path).starts_with(resolve(top)) {
                    let text = read_text(&path).map(|text| text.trim().to_owned());
                    files.push(ForeignFile { reference: value[range].to_owned(), text });
                }
            }
        }
        files
    }

    fn path_of(&self, written: &str, source: &Source, folder: &Path) -> PathBuf {
        let path = source.launch.variables.replace(written, |reference, _| match reference {
            Reference::Variable { name, .. } => Some(self.host.var(&name)?.to_owned()),
            _ => None,
        });
        referenced_file(&path, folder, &self.host)
    }
}
