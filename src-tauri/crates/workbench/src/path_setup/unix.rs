//! A link in a folder that is on the PATH.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::Command;

use mcplumb_clients::{Host, Os};
use mcplumb_findings::{Code, Problem, Result, Text, text};
use mcplumb_system::shell;

/// On every Mac's PATH, but the administrator's.
const MAC_FOLDER: &str = "/usr/local/bin";
/// macOS runs an app from these until it has been moved to Applications.
const PASSING_PLACES: [&str; 2] = ["/Volumes/", "/AppTranslocation/"];

fn is_on_path(host: &Host, folder: &Path) -> bool {
    std::env::split_paths(host.var("PATH").unwrap_or_default()).any(|listed| listed == folder)
}

fn link(host: &Host) -> PathBuf {
    let own = host.home.join(".local/bin");
    let folder =
        if host.os == Os::Mac && !is_on_path(host, &own) { MAC_FOLDER.into() } else { own };
    folder.join("mcplumb")
}

pub fn way(host: &Host, _: &Path) -> Text {
    let link = link(host);
    let way = text!("It takes a link at {}.", "需要在 {} 创建一个链接。", link.display());
    if link.parent().is_some_and(|folder| is_on_path(host, folder)) {
        return way;
    }
    way.followed_by(&text!(
        "That folder is not on your PATH yet: log in again, or add it in your shell's profile.",
        "该文件夹尚不在 PATH 中：请重新登录，或在 shell 的配置文件中添加它。"
    ))
}

pub fn is_added(host: &Host, program: &Path) -> Result<bool> {
    Ok(link(host).read_link().is_ok_and(|target| target == program))
}

pub fn is_present(host: &Host, program: &Path) -> Result<bool> {
    let mut folders = std::env::split_paths(host.var("PATH").unwrap_or_default());
    Ok(folders.any(|folder| program.parent() == Some(&folder)))
}

pub fn add(host: &Host, program: &Path) -> Result<()> {
    let (link, target) = (link(host), program.to_string_lossy());
    if host.os == Os::Mac && PASSING_PLACES.iter().any(|place| target.contains(place)) {
        let message = text!("mcplumb runs from its disk image.", "mcplumb 正在磁盘映像中运行。");
        let fix = text!("Move it to Applications first.", "请先把它移到“应用程序”。");
        return Err(Problem::new(Code::BadInput, message).fix(fix));
    }
    // A link that leads nowhere is replaced.
    if link.exists() {
        let message = text!("{} is there already.", "{} 已存在。", link.display());
        let fix = text!("Remove it first, if it is an older one.", "如果它是旧版本，请先删除。");
        return Err(Problem::new(Code::NameTaken, message).fix(fix));
    }
    let folder = link.parent().unwrap_or(&link);
    let outcome = std::fs::create_dir_all(folder).and_then(|()| {
        if link.is_symlink() {
            std::fs::remove_file(&link)?;
        }
        std::os::unix::fs::symlink(program, &link)
    });
    let linking = shell::join(["ln", "-sf", &target, &link.to_string_lossy()]);
    or_as_administrator(&link, outcome, &format!("mkdir -p {MAC_FOLDER} && {linking}"))
}

pub fn remove(host: &Host, _: &Path) -> Result<()> {
    let link = link(host);
    let removal = shell::join(["rm", &link.to_string_lossy()]);
    or_as_administrator(&link, std::fs::remove_file(&link), &removal)
}

/// macOS then asks for the password in a dialog of its own.
fn or_as_administrator(link: &Path, outcome: io::Result<()>, script: &str) -> Result<()> {
    let Err(error) = outcome else { return Ok(()) };
    if error.kind() == ErrorKind::PermissionDenied && link.starts_with(MAC_FOLDER) {
        let asking = "do shell script (item 1 of argv) with administrator privileges";
        let lines = ["-e", "on run argv", "-e", asking, "-e", "end run", script];
        if Command::new("/usr/bin/osascript").args(lines).status().is_ok_and(|it| it.success()) {
            return Ok(());
        }
    }
    Err(Problem::io(link, &error))
}
