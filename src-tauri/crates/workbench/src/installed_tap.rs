//! A copy of the command line in the data folder. It outlives upgrades, rebuilds and a moved app.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use mcplumb_clients::{TapSite, create_private_dir};
use mcplumb_findings::{Problem, Result};

const PROGRAM: &str = if cfg!(windows) { "mcplumb.exe" } else { "mcplumb" };

pub fn site(data_dir: &Path) -> TapSite {
    TapSite { program: data_dir.join("bin").join(PROGRAM), data_dir: data_dir.to_owned() }
}

/// This program or, for the window, the one beside it.
pub fn own_command_line() -> Result<PathBuf> {
    // macOS gives the link that it was started by.
    let ours = std::env::current_exe().and_then(dunce::canonicalize);
    let mut ours = ours.map_err(|error| Problem::io(Path::new(PROGRAM), &error))?;
    if ours.file_stem().is_some_and(|name| name == "mcplumb-app") {
        ours.set_file_name(PROGRAM);
    }
    Ok(ours)
}

pub fn install(data_dir: &Path) -> Result<()> {
    let installed = site(data_dir).program;
    let ours = own_command_line()?;
    if let Some(folder) = installed.parent() {
        create_private_dir(folder)?;
    }
    copy_program(&ours, &installed).map_err(|error| {
        let at_fault = if ours.exists() { &installed } else { &ours };
        Problem::io(at_fault, &error)
    })
}

/// After an upgrade, recorded servers get the new tap.
pub fn refresh(data_dir: &Path) {
    if site(data_dir).program.exists()
        && let Err(problem) = install(data_dir)
    {
        tracing::warn!("the tap was not refreshed: {problem}");
    }
}

fn copy_program(from: &Path, to: &Path) -> io::Result<()> {
    let (size, modified) = size_and_time(from)?;
    remove_replaced_copies(to);
    if size_and_time(to).is_ok_and(|installed| installed == (size, modified)) {
        return Ok(());
    }
    let staged = to.with_extension(format!("{}.new", std::process::id()));
    let copied = copy_to_disk(from, &staged, modified).and_then(|()| replace(&staged, to));
    if copied.is_err()
        && let Err(leftover) = fs::remove_file(&staged)
    {
        tracing::debug!("no partial copy of the tap was removed: {leftover}");
    }
    copied
}

/// Windows lets a running program be renamed, but not replaced. Several older ones may be running.
fn replace(staged: &Path, program: &Path) -> io::Result<()> {
    let outcome = fs::rename(staged, program);
    if outcome.is_ok() || !cfg!(windows) {
        return outcome;
    }
    let aside = program.with_extension(format!("{}.old", uuid::Uuid::new_v4().simple()));
    fs::rename(program, &aside)?;
    if let Err(error) = fs::rename(staged, program) {
        fs::rename(aside, program)?;
        return Err(error);
    }
    Ok(())
}

/// One that still runs stays until the next time.
fn remove_replaced_copies(program: &Path) {
    let Some(Ok(listing)) = program.parent().map(fs::read_dir) else { return };
    for file in listing.flatten().map(|item| item.path()) {
        if file.extension().is_some_and(|ending| ending == "old")
            && let Err(error) = fs::remove_file(&file)
        {
            tracing::debug!("an older tap was not removed: {error}");
        }
    }
}

fn size_and_time(path: &Path) -> io::Result<(u64, SystemTime)> {
    let file = path.metadata()?;
    Ok((file.len(), file.modified()?))
}

fn copy_to_disk(from: &Path, to: &Path, modified: SystemTime) -> io::Result<()> {
    fs::copy(from, to)?;
    let copy = fs::File::options().write(true).open(to)?;
    copy.set_modified(modified)?;
    copy.sync_all()
}
