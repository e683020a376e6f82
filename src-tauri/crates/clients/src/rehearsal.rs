//! A catalog that goes on in memory, without reading again what it has read.

use std::path::Path;

use mcplumb_findings::Result;

use crate::document::Document;
use crate::file::{Version, fingerprint};
use crate::{Catalog, Change};

impl Catalog {
    /// For the catalog of the draft that made `change`: what would be loaded once that is written.
    pub fn as_if_written(mut self, change: &Change) -> Result<Self> {
        for written in &change.record.files {
            let format = self.files.get(&written.path)?.document.format();
            let file = self.files.load(&written.path, format)?;
            let text = file.document.text().to_owned();
            file.version = Some(Version {
                sha256: fingerprint(file.encoding.encode(&text)),
                encoding: file.encoding,
            });
            // A document keeps the layout that it found when it was made.
            file.document = Document::new(text, format);
        }
        Ok(self.rediscover())
    }

    /// With the files of one more project.
    pub fn with_project(mut self, project: &Path) -> Self {
        self.projects.push(project.to_owned());
        self.rediscover()
    }
}
