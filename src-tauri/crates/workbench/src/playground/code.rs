//! Where a local server's code is, as far as its command tells.

use std::path::{Path, PathBuf};

use mcplumb_mcp::Watched;

use crate::target::ResolvedServer;

const FOLDER_OPTIONS: [&str; 3] = ["--directory", "--project", "--prefix"];
/// As in `python -m`, `go run` and `npm start`, which run what is in the working folder.
const RUNS_FROM_FOLDER: [&str; 3] = ["-m", "run", "start"];
/// A larger folder is not one server's.
const MAX_FILES: usize = 3000;

pub fn paths_of(server: &ResolvedServer, home: &Path) -> Vec<PathBuf> {
    let chosen = server.entry.as_ref().and_then(|entry| entry.reload());
    if let Some(reload) = chosen.filter(|reload| !reload.watch.is_empty()) {
        return reload.watch.clone();
    }
    let Some(local) = server.launch.server.as_local() else { return Vec::new() };
    let whole = |word: &String| -> PathBuf { server.launch.cwd.join(word).components().collect() };
    let is_own =
        |folder: &Path| !home.starts_with(folder) && Watched::has_at_most(folder, MAX_FILES);
    let named = local.args.windows(2).find(|two| FOLDER_OPTIONS.contains(&two[0].as_str()));
    // The first file is the script. Later ones may be data that the server writes.
    let script = local.args.iter().map(whole).find(|file| Watched::is_code(file) && file.is_file());
    let folder = match (named, &script) {
        (Some(two), _) => Some(whole(&two[1])),
        (None, Some(script)) => script.parent().map(Path::to_owned),
        (None, None) => {
            let runs_from_folder =
                local.args.iter().any(|word| RUNS_FROM_FOLDER.contains(&word.as_str()));
            runs_from_folder.then(|| server.launch.cwd.clone())
        }
    };
    let program = Some(whole(&local.command)).filter(|file| file.is_file());
    Vec::from_iter(folder.filter(|folder| is_own(folder)).or(script).or(program))
}
