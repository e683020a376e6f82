//! Puts a change on disk. At every moment each file is whole, either old or new.

use std::fs;
use std::path::PathBuf;

use mcplumb_findings::{Problem, Result};

use super::staged::{INTERIM, NEW, OLD, Staged, create_folder};
use super::{Change, FileChange, Record, changed_meanwhile};
use crate::file::{fingerprint, read_bytes, resolve};

/// One replacement of a file.
struct StagedWrite {
    /// The file's place in the record.
    index: usize,
    staged: Staged,
}

impl Change {
    /// Writes every file or none, and only if each is still as it was read.
    pub fn write(&self) -> Result<()> {
        let mut locks = Vec::new();
        let (mut interim_writes, mut final_writes) = (Vec::new(), Vec::new());
        // All the bytes reach the disk before any file is replaced, so a full disk changes nothing.
        for (index, file) in self.record.files.iter().enumerate() {
            if file.before == file.after {
                continue;
            }
            let (target, content) = (file.create_folders()?, &self.contents[index]);
            locks.push(file.lock.take(&file.path)?);
            let staged = Staged::new(&target, content.bytes.as_deref(), NEW)?;
            final_writes.push(StagedWrite { index, staged });
            if let Some(interim) = &content.interim {
                let staged = Staged::new(&target, Some(interim), INTERIM)?;
                interim_writes.push(StagedWrite { index, staged });
            }
        }
        // This comes last, so that a client without a lock has the least time to write in between.
        let mut originals = Vec::new();
        for file in &self.record.files {
            originals.push(file.read_unchanged()?);
        }
        let writes: Vec<_> = interim_writes.into_iter().chain(final_writes).collect();
        commit_all(&writes, &originals)
    }
}

/// If one fails, the files that were replaced get their original bytes back.
fn commit_all(writes: &[StagedWrite], originals: &[Option<Vec<u8>>]) -> Result<()> {
    for (done, write) in writes.iter().enumerate() {
        if let Err(problem) = write.staged.commit() {
            for StagedWrite { index, staged } in writes[..done].iter().rev() {
                Staged::new(&staged.target, originals[*index].as_deref(), OLD)?.commit()?;
            }
            return Err(problem);
        }
    }
    Ok(())
}

impl Record {
    /// A run that was killed leaves its staged copies beside the files, and they may hold keys.
    pub fn remove_staged_copies(&self) -> Result<()> {
        for file in &self.files {
            for ending in [NEW, INTERIM, OLD] {
                let copy = resolve(&file.path).with_added_extension(ending);
                if copy.exists() {
                    fs::remove_file(&copy).map_err(|error| Problem::io(&copy, &error))?;
                }
            }
        }
        Ok(())
    }
}

impl FileChange {
    /// Returns the file that the path leads to, which may be in another folder.
    fn create_folders(&self) -> Result<PathBuf> {
        let target = resolve(&self.path);
        for file in [&self.path, &target] {
            if let Some(folder) = file.parent() {
                create_folder(folder).map_err(|error| Problem::io(folder, &error))?;
            }
        }
        Ok(target)
    }

    fn read_unchanged(&self) -> Result<Option<Vec<u8>>> {
        let bytes = read_bytes(&self.path)?;
        let unchanged = bytes.as_deref().map(fingerprint).as_ref()
            == self.before.as_ref().map(|version| &version.sha256);
        if unchanged { Ok(bytes) } else { Err(changed_meanwhile(&self.path)) }
    }
}
