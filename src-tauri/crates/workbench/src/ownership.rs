//! Root in another user's home, as under `sudo`. What it made there, that user could not read.

use mcplumb_clients::Host;
use mcplumb_findings::{Code, Problem, Result, text};

/// A change by root would start a tap that the user cannot run, or set an entry aside where they
/// cannot find it.
pub fn check_may_change(host: &Host) -> Result<()> {
    let Some(owner) = other_owner(host) else { return Ok(()) };
    let home = host.home.display();
    let message = text!(
        "mcplumb runs as root, but {home} belongs to user {owner}. Nothing was written.",
        "mcplumb 正以 root 身份运行，而 {home} 属于用户 {owner}。未写入任何内容。"
    );
    let fix = text!(
        "Run it as that user: without sudo, or with `sudo -u '#{owner}'`.",
        "请以该用户身份运行：不要使用 sudo，或使用 `sudo -u '#{owner}'`。"
    );
    Err(Problem::new(Code::OtherUsersHome, message).fix(fix))
}

#[cfg(unix)]
pub fn other_owner(host: &Host) -> Option<u32> {
    let owner = std::os::unix::fs::MetadataExt::uid(&host.home.metadata().ok()?);
    if rustix::process::geteuid().is_root() && owner != 0 { Some(owner) } else { None }
}

#[cfg(not(unix))]
pub fn other_owner(_host: &Host) -> Option<u32> {
    None
}
