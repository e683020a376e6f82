//! Where an export goes. A file appears whole or not at all, and only its owner can read it.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use mcplumb_findings::{Code, Problem, Result, text};
use serde::Serialize;
use tempfile::{NamedTempFile, TempPath};

/// In the place of a file's name.
pub const STANDARD_OUTPUT: &str = "-";

pub struct ExportFile<'p> {
    path: &'p Path,
    writer: BufWriter<Box<dyn Write + Send>>,
    /// None where the bytes go straight to a stream.
    staged: Option<StagedFile>,
}

/// The file that is being written, and the one that it is to replace.
struct StagedFile {
    temporary: TempPath,
    target: PathBuf,
}

impl<'p> ExportFile<'p> {
    pub fn create(path: &'p Path, data_folder: &Path) -> Result<Self> {
        let failed = |error| Problem::io(path, &error);
        if path == Path::new(STANDARD_OUTPUT) {
            return Ok(Self::new(path, io::stdout(), None));
        }
        // A pipe or a device cannot be replaced.
        if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
            let stream = File::options().write(true).open(path).map_err(failed)?;
            return Ok(Self::new(path, stream, None));
        }
        let target = real_path(path).map_err(failed)?;
        if target.starts_with(data_folder.canonicalize().map_err(failed)?) {
            return Err(in_data_folder(path));
        }
        let folder = target.parent().unwrap_or(&target);
        let (file, temporary) =
            NamedTempFile::with_prefix_in(".mcplumb-export-", folder).map_err(failed)?.into_parts();
        Ok(Self::new(path, file, Some(StagedFile { temporary, target })))
    }

    fn new(path: &'p Path, to: impl Write + Send + 'static, staged: Option<StagedFile>) -> Self {
        Self { path, writer: BufWriter::new(Box::new(to)), staged }
    }

    pub fn text(&mut self, text: &str) -> Result<()> {
        self.writer.write_all(text.as_bytes()).map_err(|error| Problem::io(self.path, &error))
    }

    pub fn line(&mut self, value: &impl Serialize) -> Result<()> {
        serde_json::to_writer(&mut self.writer, value)
            .map_err(|error| Problem::io(self.path, &error.into()))?;
        self.text("\n")
    }

    pub fn finish(mut self) -> Result<()> {
        self.writer.flush().map_err(|error| Problem::io(self.path, &error))?;
        drop(self.writer);
        if let Some(StagedFile { temporary, target }) = self.staged {
            temporary.persist(target).map_err(|failure| Problem::io(self.path, &failure.error))?;
        }
        Ok(())
    }
}

/// With every link followed. The folder is made if it is missing.
fn real_path(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
        return Err(io::ErrorKind::IsADirectory.into());
    };
    fs::create_dir_all(folder)?;
    if path.exists() { path.canonicalize() } else { Ok(folder.canonicalize()?.join(name)) }
}

fn in_data_folder(path: &Path) -> Problem {
    let path = path.display();
    let message = text!(
        "{path} is in mcplumb's data folder, where an export could replace the log or your \
         settings. Nothing was written.",
        "{path} 位于 mcplumb 的数据文件夹中，导出到这里可能会覆盖日志或你的设置。未写入任何内容。"
    );
    Problem::new(Code::InDataFolder, message)
        .fix(text!("Choose another folder.", "请选择其他文件夹。"))
}
