//! Tells whether a server's code has changed. It looks at the files, and so needs no events, which
//! get lost when a build replaces a folder and never come from some mounts.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use mcplumb_findings::{Code, Problem, Result, text};
use walkdir::{DirEntry, WalkDir};

const MAX_FILES: usize = 50_000;
const SHORTEST_PAUSE: Duration = Duration::from_millis(250);
/// Keeps the looking at a twentieth of one core.
const PAUSE_PER_LOOK: u32 = 20;
/// An editor's save, or a build, is often several writes.
const SETTLE: Duration = Duration::from_millis(150);
const SETTLE_ROUNDS: usize = 60;

const OTHERS_FOLDERS: [&str; 4] = ["node_modules", "__pycache__", "venv", "site-packages"];
/// In a folder, only these count. A server that writes its data there must not restart itself.
const CODE: [&str; 27] = [
    "js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx", "py", "php", "rb", "go", "rs", "java",
    "kt", "cs", "swift", "lua", "ex", "exs", "sh", "ps1", "jar", "dll", "exe", "wasm", "toml",
];

type Stamps = BTreeMap<PathBuf, (Option<SystemTime>, u64)>;

#[derive(Default)]
pub struct Watched {
    paths: Vec<PathBuf>,
    stamps: Stamps,
    pause: Duration,
}

impl Watched {
    /// As the files are now. A path may be missing, as a build's output is for a while.
    pub fn new(paths: Vec<PathBuf>) -> Self {
        Self { stamps: stamps(&paths), paths, pause: Duration::ZERO }
    }

    /// For a path that the user has just typed.
    pub fn check(path: &Path) -> Result<()> {
        path.metadata().map_err(|error| Problem::io(path, &error))?;
        let shown = path.display();
        let message = if !Self::has_at_most(path, MAX_FILES) {
            text!(
                "{shown} has more than {MAX_FILES} files.",
                "{shown} 中的文件超过 {MAX_FILES} 个。"
            )
        } else if stamps(&[path.to_owned()]).is_empty() {
            text!("{shown} has no file that looks like code.", "{shown} 中没有看起来像代码的文件。")
        } else {
            return Ok(());
        };
        let fix = text!(
            "Watch the folder of the server's own code, or name each file.",
            "请监视服务器自身代码所在的文件夹，或逐个指定文件。"
        );
        Err(Problem::new(Code::BadInput, message).fix(fix))
    }

    pub fn has_at_most(folder: &Path, files: usize) -> bool {
        files_under(folder).nth(files).is_none()
    }

    /// By its extension.
    pub fn is_code(file: &Path) -> bool {
        file.extension().is_some_and(|own| CODE.iter().any(|known| own.eq_ignore_ascii_case(known)))
    }

    /// How long to wait before the next look.
    pub fn pause(&self) -> Duration {
        self.pause.max(SHORTEST_PAUSE)
    }

    /// A file that is not as it was.
    pub async fn changed_file(&mut self) -> Option<PathBuf> {
        let now = self.look().await?;
        first_difference(&self.stamps, &now)
    }

    /// The same, but it waits until the files are at rest, and then takes them as they are.
    pub async fn take_change(&mut self) -> Option<PathBuf> {
        let mut now = self.look().await?;
        first_difference(&self.stamps, &now)?;
        for _ in 0..SETTLE_ROUNDS {
            tokio::time::sleep(SETTLE).await;
            let later = self.look().await?;
            if std::mem::replace(&mut now, later) == now {
                break;
            }
        }
        let changed = first_difference(&self.stamps, &now);
        for file in now.keys().filter(|file| self.stamps.get(*file) != now.get(*file)) {
            remove_bytecode(file);
        }
        self.stamps = now;
        changed
    }

    async fn look(&mut self) -> Option<Stamps> {
        if self.paths.is_empty() {
            return None;
        }
        let (paths, started) = (self.paths.clone(), Instant::now());
        let now = tokio::task::spawn_blocking(move || stamps(&paths)).await.ok();
        self.pause = started.elapsed() * PAUSE_PER_LOOK;
        now
    }
}

/// Python goes on using it after a save of the same size within the same second.
fn remove_bytecode(source: &Path) {
    let name = source.file_name().unwrap_or_default().to_string_lossy();
    let Some(stem) = name.strip_suffix(".py") else { return };
    for cached in source.with_file_name("__pycache__").read_dir().into_iter().flatten().flatten() {
        let name = cached.file_name().to_string_lossy().into_owned();
        if name.starts_with(&format!("{stem}."))
            && name.ends_with(".pyc")
            && let Err(error) = std::fs::remove_file(cached.path())
        {
            tracing::debug!(%error, "old bytecode stays");
        }
    }
}

fn first_difference(old: &Stamps, new: &Stamps) -> Option<PathBuf> {
    new.keys().chain(old.keys()).find(|file| old.get(*file) != new.get(*file)).cloned()
}

fn stamps(paths: &[PathBuf]) -> Stamps {
    let mut stamps = Stamps::new();
    for file in paths.iter().flat_map(|path| files_under(path).take(MAX_FILES)) {
        let is_named = file.depth() == 0 || file.file_name() == ".env";
        let is_code = is_named || Watched::is_code(file.path());
        if (is_code || file.path().extension().is_none())
            && let Ok(metadata) = file.path().metadata()
            && metadata.is_file()
            && (is_code || is_program(&metadata))
        {
            stamps.insert(file.into_path(), (metadata.modified().ok(), metadata.len()));
        }
    }
    stamps
}

fn files_under(path: &Path) -> impl Iterator<Item = DirEntry> {
    let is_own = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_hidden = name.starts_with('.') && name != ".env";
        entry.depth() == 0 || !(is_hidden || OTHERS_FOLDERS.contains(&&*name))
    };
    WalkDir::new(path).into_iter().filter_entry(is_own).flatten()
}

#[cfg(unix)]
fn is_program(metadata: &std::fs::Metadata) -> bool {
    std::os::unix::fs::MetadataExt::mode(metadata) & 0o100 != 0
}

/// There a program has an extension.
#[cfg(windows)]
fn is_program(_: &std::fs::Metadata) -> bool {
    false
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[tokio::test]
    async fn in_a_folder_code_counts_and_data_does_not() {
        let folder = tempfile::tempdir().unwrap();
        let write = |name: &str| {
            let file = folder.path().join(name);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(&file, "x").unwrap();
            file
        };
        let mut watched =
            Watched::new(vec![folder.path().into(), folder.path().join("named.json")]);
        for data in ["memory.json", "a.log", ".a.py.swp", "node_modules/a.js", ".git/a.py", "4913"]
        {
            write(data);
            assert_eq!(watched.changed_file().await, None, "{data}");
        }
        for code in ["src/工具.py", ".env", "named.json"] {
            let file = write(code);
            assert_eq!(watched.changed_file().await.as_ref(), Some(&file));
            fs::remove_file(file).unwrap();
        }
    }
}
