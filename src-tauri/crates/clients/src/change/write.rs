//! Puts a change on disk. At every moment each file is whole, either old or new.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use mcplumb_findings::{Code, Problem, Result, text};

use super::{Change, FileChange, Record, changed_meanwhile};
use crate::file::{fingerprint, read_bytes, resolve};

const NEW: &str = "mcplumb-new";
const FIRST: &str = "mcplumb-first";
const OLD: &str = "mcplumb-old";

impl Change {
    /// Writes every file or none, and only if each is still as it was read.
    pub fn write(&self) -> Result<()> {
        let mut locks = Vec::new();
        let (mut first, mut rest) = (Vec::new(), Vec::new());
        for (index, (file, content)) in self
            .record
            .files
            .iter()
            .zip(&self.contents)
            .enumerate()
            .filter(|(_, (file, _))| file.before != file.after)
        {
            let target = resolve(&file.path);
            for folder in [file.path.parent(), target.parent()].into_iter().flatten() {
                create_folder(folder).map_err(|error| Problem::io(folder, &error))?;
            }
            locks.push(file.lock.take(&file.path)?);
            // All the bytes reach the disk before any file is replaced, so a full disk changes nothing.
            rest.push((index, Staged::new(&target, content.bytes.as_deref(), NEW)?));
            if let Some(disarmed) = &content.disarmed {
                first.push((index, Staged::new(&target, Some(disarmed), FIRST)?));
            }
        }
        let originals =
            self.record.files.iter().map(FileChange::read_unchanged).collect::<Result<Vec<_>>>()?;
        let steps: Vec<_> = first.iter().chain(&rest).collect();
        for (count, (_, step)) in steps.iter().enumerate() {
            if let Err(problem) = step.commit() {
                for (index, done) in steps[..count].iter().rev() {
                    Staged::new(&done.target, originals[*index].as_deref(), OLD)?.commit()?;
                }
                return Err(problem);
            }
        }
        Ok(())
    }
}

impl Record {
    /// A run that was killed leaves its staged copies beside the files, and they may hold keys.
    pub fn remove_staged_copies(&self) -> Result<()> {
        for file in &self.files {
            for ending in [NEW, FIRST, OLD] {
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
    fn read_unchanged(&self) -> Result<Option<Vec<u8>>> {
        let bytes = read_bytes(&self.path)?;
        let unchanged = bytes.as_deref().map(fingerprint).as_ref()
            == self.before.as_ref().map(|version| &version.sha256);
        if unchanged { Ok(bytes) } else { Err(changed_meanwhile(&self.path)) }
    }
}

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

/// New content beside its target, waiting for the rename. Without content, the target is to be deleted.
struct Staged {
    target: PathBuf,
    temporary: Option<PathBuf>,
}

impl Staged {
    fn new(target: &Path, content: Option<&[u8]>, ending: &str) -> Result<Self> {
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
        // A fixed name, so what a killed run left behind is cleared by the next.
        let staged = Self {
            target: target.to_owned(),
            temporary: content.map(|_| target.with_added_extension(ending)),
        };
        if let Some((temporary, content)) = staged.temporary.as_ref().zip(content) {
            fill(temporary, content, existing).map_err(|error| Problem::io(target, &error))?;
        }
        Ok(staged)
    }

    fn commit(&self) -> Result<()> {
        // On Windows a virus scanner or an indexer holds a fresh file open for a moment.
        let mut retries = if cfg!(windows) { 20 } else { 0 };
        while let Err(error) = self.replace() {
            if retries == 0 {
                return Err(Problem::io(&self.target, &error));
            }
            retries -= 1;
            std::thread::sleep(std::time::Duration::from_millis(50));
        }
        // Makes the rename durable where a folder can be synced.
        self.target.parent().map(|folder| File::open(folder).and_then(|folder| folder.sync_all()));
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
            Err(error) if error.kind() == io::ErrorKind::ResourceBusy => {
                overwrite(&self.target, &fs::read(temporary)?)
            }
            renamed => renamed,
        }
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
        // Blanks cover the old ending, so the file also parses in the moment before it is shortened.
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
fn create_folder(folder: &Path) -> io::Result<()> {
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
    std::os::unix::fs::fchown(file, Some(like.uid()), Some(like.gid())).ok();
}

impl Drop for Staged {
    fn drop(&mut self) {
        self.temporary.as_ref().map(fs::remove_file);
    }
}

fn fill(path: &Path, content: &[u8], like: Option<fs::Metadata>) -> io::Result<()> {
    fs::remove_file(path).ok();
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
