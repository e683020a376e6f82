//! Where the data is. On Windows that was once under AppData, where Claude Desktop's package sends
//! the new files of all that it starts to a private copy.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use mcplumb_clients::{Host, Os};

use crate::ownership;

/// What is moved. The installer's files may lie beside these, and recorded entries start `bin`. The
/// databases come first, since they cannot be moved while they are open.
const ITEMS: [&str; 13] = [
    "traffic.sqlite",
    "user.sqlite",
    "traffic.sqlite-wal",
    "user.sqlite-wal",
    "traffic.sqlite-shm",
    "user.sqlite-shm",
    "set-aside.json",
    "switches.json",
    "entry-ages.json",
    "secrets",
    "logins",
    "health",
    "mcplumb.log",
];

/// It stays in the former folder.
const MOVE_LOCK: &str = "move.lock";

/// Recorded entries still name the former folder, which stands for the usual one once that exists.
pub fn choose(host: &Host, named: Option<PathBuf>) -> PathBuf {
    let usual = usual(host);
    let Some(former) = former(host) else { return named.unwrap_or(usual) };
    match named {
        Some(named) if named != former && !was_emptied(&named) => named,
        _ if is_unused(&usual) && (has_data(&former) || on_the_way(&usual).exists()) => former,
        _ => usual,
    }
}

pub fn usual(host: &Host) -> PathBuf {
    if host.os == Os::Windows {
        host.home.join(".mcplumb")
    } else if ownership::other_owner(host).is_some() {
        // Root keeps its log and settings apart from the user's.
        host.home.join(".mcplumb-root")
    } else {
        host.local_data_dir().join("mcplumb")
    }
}

pub fn former(host: &Host) -> Option<PathBuf> {
    if host.os == Os::Windows { Some(host.local_data_dir().join("mcplumb")) } else { None }
}

/// Moves all of the former folder's data or, while a tap or the window has it open, none.
pub fn move_from_former(host: &Host) -> io::Result<()> {
    let (Some(former), usual) = (former(host), usual(host)) else { return Ok(()) };
    let lock = fs::File::create(former.join(MOVE_LOCK))?;
    lock.lock()?;
    if !is_unused(&usual) {
        return Ok(());
    }
    if usual.exists() {
        fs::remove_dir(&usual)?;
    }
    // What a crash has left there is moved on with the rest.
    let staged = on_the_way(&usual);
    fs::create_dir_all(&staged)?;
    let moved = move_items(&former, &staged).and_then(|()| fs::rename(&staged, &usual));
    if moved.is_err() {
        move_items(&staged, &former)?;
        fs::remove_dir(staged)?;
    }
    moved
}

fn is_unused(folder: &Path) -> bool {
    !folder.exists() || fs::read_dir(folder).is_ok_and(|mut items| items.next().is_none())
}

/// A client may start the tap with another LOCALAPPDATA than the one that made this the former folder.
fn was_emptied(folder: &Path) -> bool {
    folder.join(MOVE_LOCK).exists() && !has_data(folder)
}

fn on_the_way(usual: &Path) -> PathBuf {
    usual.with_added_extension("moving")
}

fn has_data(folder: &Path) -> bool {
    ITEMS.iter().any(|item| folder.join(item).exists())
}

fn move_items(from: &Path, to: &Path) -> io::Result<()> {
    for item in ITEMS {
        if from.join(item).exists() && !to.join(item).exists() {
            fs::rename(from.join(item), to.join(item))?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_former_data(home: &Path) -> (Host, PathBuf) {
        let host = Host { os: Os::Windows, home: home.into(), env: [].into(), desktop_path: None };
        let former = former(&host).unwrap();
        fs::create_dir_all(former.join("bin")).unwrap();
        for file in ["user.sqlite", "user.sqlite-wal", "uninstall.exe"] {
            fs::write(former.join(file), file).unwrap();
        }
        (host, former)
    }

    #[test]
    fn the_former_folder_stands_for_the_usual_one_once_its_data_has_moved() {
        let home = tempfile::tempdir().unwrap();
        let (host, former) = with_former_data(home.path());
        assert_eq!(choose(&host, None), former);
        move_from_former(&host).unwrap();
        for named in [None, Some(former.clone())] {
            assert_eq!(choose(&host, named), home.path().join(".mcplumb"));
        }
        assert!(former.join("bin").exists() && former.join("uninstall.exe").exists());
        assert_eq!(choose(&host, Some("other".into())), Path::new("other"));
    }

    #[test]
    fn an_empty_folder_does_not_stop_the_move_nor_does_another_variable_undo_it() {
        let home = tempfile::tempdir().unwrap();
        let (mut host, former) = with_former_data(home.path());
        fs::create_dir(usual(&host)).unwrap();
        assert_eq!(choose(&host, None), former);
        move_from_former(&host).unwrap();
        assert!(usual(&host).join("user.sqlite").exists());
        host.env.insert("LOCALAPPDATA".into(), home.path().join("other").display().to_string());
        assert_eq!(choose(&host, Some(former)), usual(&host));
    }

    #[test]
    fn a_move_that_was_cut_off_is_finished() {
        let home = tempfile::tempdir().unwrap();
        let (host, former) = with_former_data(home.path());
        let staged = on_the_way(&usual(&host));
        fs::create_dir(&staged).unwrap();
        fs::rename(former.join("user.sqlite"), staged.join("user.sqlite")).unwrap();
        move_from_former(&host).unwrap();
        for file in ["user.sqlite", "user.sqlite-wal"] {
            assert_eq!(fs::read_to_string(usual(&host).join(file)).unwrap(), file);
        }
    }
}
