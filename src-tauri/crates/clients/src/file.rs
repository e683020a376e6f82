//! Files as they were read: their encoding, their text and a fingerprint of their bytes.

use std::collections::HashMap;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use mcplumb_findings::{Code, Position, Problem, Result, mask, text};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};
use ts_rs::TS;

use crate::document::{Document, Format, check_size, slips};

pub const MAX_FILE_BYTES: u64 = 64 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Encoding {
    Utf8,
    Utf8Bom,
    Utf16Le,
    Utf16Be,
}

impl Encoding {
    /// Bytes that are not text in their encoding are refused: decoding them would change them.
    pub fn decode(bytes: &[u8]) -> Result<(Self, String)> {
        let (text, used, damaged) = encoding_rs::UTF_8.decode(bytes);
        if damaged {
            let Position { line, column } = Position::of(&text, text.find('\u{FFFD}').unwrap_or(0));
            return Err(Problem::new(
                Code::NotUnicode,
                text!(
                    "The text is not UTF-8 at line {line}, column {column}; it may have been \
                     saved as GBK or ANSI.",
                    "第 {line} 行第 {column} 列不是 UTF-8 文本；文件可能被保存为 GBK 或 ANSI 编码。"
                ),
            )
            .fix(text!("Save it as UTF-8 in your editor.", "请在编辑器中另存为 UTF-8。")));
        }
        let encoding = match used.name() {
            "UTF-16LE" => Self::Utf16Le,
            "UTF-16BE" => Self::Utf16Be,
            _ if text.len() < bytes.len() => Self::Utf8Bom,
            _ => Self::Utf8,
        };
        Ok((encoding, text.into_owned()))
    }

    pub(crate) fn encode(self, text: &str) -> Vec<u8> {
        let units = || "\u{FEFF}".encode_utf16().chain(text.encode_utf16());
        match self {
            Self::Utf8 => text.into(),
            Self::Utf8Bom => format!("\u{FEFF}{text}").into(),
            Self::Utf16Le => units().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Be => units().flat_map(u16::to_be_bytes).collect(),
        }
    }
}

/// What a file's bytes were at one moment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Version {
    pub sha256: String,
    pub encoding: Encoding,
}

impl Version {
    pub fn of(bytes: &[u8], encoding: Encoding) -> Self {
        Self { sha256: fingerprint(bytes), encoding }
    }
}

#[derive(Clone)]
pub struct File {
    /// None if there is no such file.
    pub version: Option<Version>,
    pub encoding: Encoding,
    pub document: Document,
}

impl File {
    fn read(path: &Path, format: Format) -> Result<Self> {
        let Some(bytes) = read_bytes(path)? else {
            return Ok(Self {
                version: None,
                encoding: Encoding::Utf8,
                document: Document::new(String::new(), format),
            });
        };
        let (encoding, text) = Encoding::decode(&bytes)?;
        check_size(&text, format)?;
        Ok(Self {
            version: Some(Version::of(&bytes, encoding)),
            encoding,
            document: Document::new(text, format),
        })
    }

    /// Refuses a file that does not parse.
    pub fn check_syntax(&self, path: &Path) -> Result<()> {
        match self.syntax_problem(path) {
            Some((_, problem)) => Err(problem),
            None => Ok(()),
        }
    }

    pub fn syntax_problem(&self, path: &Path) -> Option<(Position, Problem)> {
        let error = self.document.error()?;
        let source = self.document.text();
        let position @ Position { line, column } = Position::of(source, error.offset);
        let path = path.display();
        let message = text!(
            "{path} does not parse at line {line}, column {column}.",
            "{path} 第 {line} 行第 {column} 列无法解析。"
        );
        let slip = slips::explain(source, error.offset, self.document.format());
        let reason = slip.as_ref().unwrap_or(&error.reason);
        let problem = Problem::new(Code::Syntax, message.followed_by(reason)).fix(text!(
            "Correct it in the file editor. Nothing else is written to this file until it parses.",
            "请在文件编辑器中修正。在文件能被解析之前，不会向其写入其他内容。"
        ));
        Some((position, problem.evidence(line_around(source, error.offset).trim_start())))
    }
}

/// The part of a line that is near an offset, with secrets masked.
fn line_around(text: &str, offset: usize) -> String {
    const REACH: usize = 80;
    let offset = text.floor_char_boundary(offset);
    let line_start = text[..offset].rfind('\n').map_or(0, |newline| newline + 1);
    let line_end = text[offset..].find(['\r', '\n']).map_or(text.len(), |index| offset + index);
    let start = text.floor_char_boundary(line_start.max(offset.saturating_sub(REACH)));
    let end = text.floor_char_boundary(line_end.min(offset + REACH));
    mask::excerpt(text, start..end)
}

/// Each file is read once, however many paths lead to it.
#[derive(Clone, Default)]
pub struct Files {
    targets: HashMap<PathBuf, PathBuf>,
    by_target: HashMap<PathBuf, Result<File>>,
}

impl Files {
    pub fn load(&mut self, path: &Path, format: Format) -> Result<&mut File> {
        if !self.targets.contains_key(path) {
            let resolved = resolve(path);
            let target = self.other_name_of(&resolved).unwrap_or(resolved);
            self.targets.insert(path.to_owned(), target);
        }
        let target = &self.targets[path];
        let file = self.by_target.entry(target.clone()).or_insert_with(|| File::read(path, format));
        file.as_mut().map_err(|problem| problem.clone())
    }

    /// Loads a file for later. If it cannot be read, [`Self::get`] says why.
    pub fn preload(&mut self, path: &Path, format: Format) {
        if let Err(problem) = self.load(path, format) {
            tracing::debug!(file = %path.display(), code = ?problem.code, "a file cannot be read");
        }
    }

    /// Takes a text that is in no file, as if it were at `path`.
    pub fn hold(&mut self, path: &Path, text: &str, format: Format) {
        let encoding = Encoding::Utf8;
        let file = check_size(text, format).map(|()| File {
            version: Some(Version::of(text.as_bytes(), encoding)),
            encoding,
            document: Document::new(text.to_owned(), format),
        });
        self.targets.insert(path.to_owned(), path.to_owned());
        self.by_target.insert(path.to_owned(), file);
    }

    /// A loaded file that this one is a hard link to.
    #[cfg(unix)]
    fn other_name_of(&self, file: &Path) -> Option<PathBuf> {
        use std::os::unix::fs::MetadataExt;
        let linked = file.metadata().ok().filter(|metadata| metadata.nlink() > 1)?;
        let is_it =
            |other: std::fs::Metadata| other.dev() == linked.dev() && other.ino() == linked.ino();
        self.by_target.keys().find(|known| known.metadata().is_ok_and(is_it)).cloned()
    }

    #[cfg(not(unix))]
    fn other_name_of(&self, _file: &Path) -> Option<PathBuf> {
        None
    }

    pub fn is_loaded(&self, path: &Path) -> bool {
        self.targets.contains_key(path)
    }

    /// For a file that was loaded.
    pub fn get(&self, path: &Path) -> Result<&File> {
        self.by_target[self.target(path)].as_ref().map_err(Clone::clone)
    }

    pub fn document(&self, path: &Path) -> Option<&Document> {
        self.get(path).ok().map(|file| &file.document)
    }

    /// None also where the file cannot be read.
    pub fn value(&self, file: &Path, path: &[String]) -> Option<Value> {
        self.document(file)?.get(path)
    }

    /// The keys of an object in a file. Empty where there is none.
    pub fn keys(&self, file: &Path, path: &[String]) -> Vec<String> {
        self.document(file).and_then(|document| document.keys(path)).unwrap_or_default()
    }

    /// For files that were loaded. Links are followed.
    pub fn is_same_file(&self, one: &Path, other: &Path) -> bool {
        self.target(one) == self.target(other)
    }

    pub fn target(&self, path: &Path) -> &Path {
        &self.targets[path]
    }

    /// A file that cannot be read is there.
    pub fn exists(&self, path: &Path) -> bool {
        match self.get(path) {
            Ok(file) => file.version.is_some(),
            Err(_) => true,
        }
    }

    /// Every path that was consulted, and every file that they lead to.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.targets.keys().chain(self.by_target.keys())
    }
}

pub fn read_bytes(path: &Path) -> Result<Option<Vec<u8>>> {
    let shown = path.display();
    let metadata = match std::fs::metadata(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        other => other.map_err(|error| Problem::io(path, &error))?,
    };
    if !metadata.is_file() {
        return Err(Problem::new(
            Code::NotAFile,
            text!("{shown} is not a regular file.", "{shown} 不是普通文件。"),
        ));
    }
    if metadata.len() > MAX_FILE_BYTES {
        let limit = MAX_FILE_BYTES >> 20;
        let message = text!(
            "{shown} is larger than the limit of {limit} MiB.",
            "{shown} 超过了 {limit} MiB 的大小上限。"
        );
        return Err(Problem::new(Code::TooLarge, message));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    std::fs::File::open(path)
        .and_then(|mut file| file.read_to_end(&mut bytes))
        .map_err(|error| Problem::io(path, &error))?;
    Ok(Some(bytes))
}

pub fn fingerprint(bytes: impl AsRef<[u8]>) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Follows links, also to a file that does not exist yet.
pub fn resolve(path: &Path) -> PathBuf {
    const MAX_LINKS: usize = 40;
    let mut end = path.to_owned();
    for _ in 1..MAX_LINKS {
        let (Some(folder), Ok(target)) = (end.parent(), end.read_link()) else { break };
        end = folder.join(target);
    }
    // The folders on the way may be links too, as far as they exist.
    for ancestor in end.ancestors() {
        if let (Ok(real), Ok(rest)) = (dunce::canonicalize(ancestor), end.strip_prefix(ancestor)) {
            return real.components().chain(rest.components()).collect();
        }
    }
    end
}
