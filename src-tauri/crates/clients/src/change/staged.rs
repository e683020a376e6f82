//! Replacing one file so that it is whole at every moment, and keeps its owner, mode and links.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use mcplumb_findings::{Code, Problem, Result, text};

// The endings of staged copies are fixed, so what a killed run left behind is cleared by the next.
pub(super) const NEW: &str = "mcplumb-new";
pub(super) const INTERIM: &str = "mcplumb-first";
pub(super) const OLD: &str = "mcplumb-old";

/// Replaces a file of our own, atomically and readable only by its owner.
pub fn write_private(path: &Path, bytes: &[u8]) -> Result<()> {
    Staged::new(path, Some(bytes), NEW)?.commit()
}

pub fn create_private_dir(path: &Path) -> Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path).map_err(|error| Problem::io(path, &error))
}

/// New content beside its target, waiting for the rename. Without content, the target is to be
/// deleted.
pub(super) struct Staged {
    pub target: PathBuf,
    temporary: Option<PathBuf>,
}

impl Staged {
    pub fn new(target: &Path, content: Option<&[u8]>, ending: &str) -> Result<Self> {
        let existing = target.metadata().ok();
        if existing.as_ref().is_some_and(|existing| existing.permissions().readonly()) {
            let target = target.display();
            return Err(Problem::new(
                Code::ReadOnly,
                text!("{target} is read-only.", "{target} 是只读文件。"),
            )
            .fix(text!(
                "Make it writable, or change it where it is managed.",
                "请将其设为可写，或到管理它的地方修改。"
            )));
        }
        let mut staged = Self { target: target.to_owned(), temporary: None };
        if let Some(content) = content {
            // It is named before it is filled, so that a half-written copy is removed too.
            let temporary = staged.temporary.insert(target.with_added_extension(ending));
            fill(temporary, content, existing).map_err(|error| Problem::io(target, &error))?;
        }
        Ok(staged)
    }

    pub fn commit(&self) -> Result<()> {
        // On Windows a virus scanner or an indexer holds a fresh file open for a moment.
        let mut retries = if cfg!(windows) { 20 } else { 0 };
        while let Err(error) = self.replace() {
            if retries == 0 {
                return Err(Problem::io(&self.target, &error));
            }
            retries -= 1;
            std::thread::sleep(std::time::Duration::from_millis(50));
        }
        if let Some(folder) = self.target.parent() {
            sync_folder(folder);
        }
        Ok(())
    }

    fn replace(&self) -> io::Result<()> {
        let Some(temporary) = &self.temporary else { return fs::remove_file(&self.target) };
        // A rename would leave the file's other names with the old content.
        if has_other_names(&self.target) {
            return overwrite(&self.target, &fs::read(temporary)?);
        }
        match fs::rename(temporary, &self.target) {
            // The file is a mount point, as in a container.
            Err(error) if error.kind() == ErrorKind::ResourceBusy => {
                overwrite(&self.target, &fs::read(temporary)?)
            }
            renamed => renamed,
        }
    }
}

/// Makes a rename durable. Not every system can sync a folder.
fn sync_folder(folder: &Path) {
    if let Err(error) = File::open(folder).and_then(|opened| opened.sync_all()) {
        tracing::debug!(folder = %folder.display(), %error, "a folder was not synced");
    }
}

#[cfg(unix)]
fn has_other_names(file: &Path) -> bool {
    file.metadata().is_ok_and(|metadata| std::os::unix::fs::MetadataExt::nlink(&metadata) > 1)
}

#[cfg(not(unix))]
fn has_other_names(_file: &Path) -> bool {
    false
}

/// Writes into the file itself. If that fails, as on a full disk, the old bytes are put back.
fn overwrite(path: &Path, content: &[u8]) -> io::Result<()> {
    let old = fs::read(path)?;
    let write = |content: &[u8]| {
        let mut file = OpenOptions::new().write(true).open(path)?;
        // Blanks cover the old ending, so the file also parses in the moment before it is
        // shortened.
        let mut padded = content.to_vec();
        padded.resize(content.len().max(old.len()), b' ');
        file.write_all(&padded)?;
        file.set_len(content.len() as u64)?;
        file.sync_all()
    };
    if let Err(error) = write(content) {
        write(&old)?;
        return Err(error);
    }
    Ok(())
}

/// Makes the folders that are missing, for the owner of the one that they are in.
pub(super) fn create_folder(folder: &Path) -> io::Result<()> {
    let Some(parent) = folder.parent() else { return Ok(()) };
    if folder.is_dir() {
        return Ok(());
    }
    create_folder(parent)?;
    fs::create_dir_all(folder)?;
    #[cfg(unix)]
    give_to_owner_of(&File::open(folder)?, &parent.metadata()?);
    Ok(())
}

/// Only root may give a file away, and only root would otherwise take it from its owner.
#[cfg(unix)]
fn give_to_owner_of(file: &File, like: &fs::Metadata) {
    use std::os::unix::fs::MetadataExt;
    if let Err(error) = std::os::unix::fs::fchown(file, Some(like.uid()), Some(like.gid())) {
        tracing::debug!(%error, "a new file stays with the user who wrote it");
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        if let Some(temporary) = &self.temporary {
            remove_copy(temporary);
        }
    }
}

/// Mostly there is none, since it has been renamed.
fn remove_copy(copy: &Path) {
    if let Err(error) = fs::remove_file(copy)
        && error.kind() != ErrorKind::NotFound
    {
        tracing::warn!(file = %copy.display(), %error, "a staged copy cannot be removed");
    }
}

fn fill(path: &Path, content: &[u8], like: Option<fs::Metadata>) -> io::Result<()> {
    remove_copy(path);
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = options.write(true).create_new(true).open(path)?;
    file.write_all(content)?;
    #[cfg(unix)]
    match &like {
        Some(like) => give_to_owner_of(&file, like),
        None => give_to_owner_of(&file, &path.parent().unwrap_or(path).metadata()?),
    }
    if let Some(like) = like {
        file.set_permissions(like.permissions())?;
    }
    file.sync_all()
}
