//! Wine, and what runs in it, for a Debian machine.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};

use crate::setup::{conda_package, debian_packages, once, tools_dir};
use crate::shell::{Run, command};

/// Paths with a space and another script are where Windows programs go wrong.
const USER: &str = "张 三";
/// Debian 12's Wine 8 runs neither `npx.cmd` nor Claude Code. This release has Wine 10.
const DEBIAN_RELEASE: &str = "trixie";
/// Without `libc-bin`, which has the locale, that user gets no home folder.
const DEBIAN_PACKAGES: &str = "wine,wine64,libc-bin,coreutils,dash,bash";
const NODE: &str = "nodejs=22.22.2";
const PYTHON: &str = "python=3.11";

/// Its arguments are the other Debian's `/usr`, and Wine's. The namespaces end all that it starts.
const IN_NAMESPACES: &str = r#"ip link set lo up && mount --bind "$0" /usr && wine-stable "$@"
status=$?; wineserver-stable --kill; wineserver-stable --wait; exit $status"#;

pub fn folder() -> PathBuf {
    tools_dir().join("wine")
}

pub fn set_up() -> Result<()> {
    debian_packages("mmdebstrap iproute2")?;
    let debian = folder().join("debian");
    once(&debian.with_extension("stamp"), DEBIAN_RELEASE, || unpack_debian(&debian))?;
    once(&folder().join("home"), "1", || run(&["wineboot", "--init"]))?;
    let programs = folder().join("home/.wine/drive_c/Program Files");
    let node = programs.join("nodejs");
    conda_package(&node, &["--platform", "win-64", "--no-deps", NODE])?;
    for shim in ["npm.cmd", "npx.cmd"] {
        drop_comments(&node.join(shim))?;
    }
    conda_package(
        &programs.join("Python"),
        &["--platform", "win-64", "--no-deps", PYTHON, "libzlib"],
    )
}

fn unpack_debian(root: &Path) -> Result<()> {
    if root.exists() {
        fs::remove_dir_all(root)?;
    }
    command("mmdebstrap", &["--quiet", "--variant=extract", "--include", DEBIAN_PACKAGES])
        .arg(DEBIAN_RELEASE)
        .arg(root)
        .run()?;
    // Wine goes by the locale's name alone.
    let locales = root.join("usr/lib/locale");
    command("ln", &["-s", "C.utf8", "zh_CN.utf8"]).current_dir(locales).run()?;
    // Wine takes a library for its own by this mark, which its install script would have set.
    let mut zlib = fs::read(root.join("usr/x86_64-w64-mingw32/lib/zlib1.dll"))?;
    zlib[64..96].fill(0);
    zlib[64..80].copy_from_slice(b"Wine builtin DLL");
    Ok(fs::write(root.join("usr/lib/x86_64-linux-gnu/wine/x86_64-windows/zlib1.dll"), zlib)?)
}

/// Wine's cmd prints a `::` comment to stdout, which the real one does not.
fn drop_comments(batch_file: &Path) -> Result<()> {
    let text = fs::read_to_string(batch_file)?;
    let kept: String = text.split_inclusive('\n').filter(|line| !line.starts_with("::")).collect();
    Ok(fs::write(batch_file, kept)?)
}

/// Runs a Windows program in the current folder, with a scratch home, a cleared environment and
/// loopback only.
pub fn run(words: &[&str]) -> Result<()> {
    // Node cannot write to a Unix pipe under Wine.
    let log = folder().join(format!("{}.log", std::process::id()));
    let output = fs::File::options().append(true).create(true).open(&log)?;
    let status = isolated()
        .args(words)
        .stdin(Stdio::null())
        .stderr(output.try_clone()?)
        .stdout(output)
        .status()?;
    print!("{}", String::from_utf8_lossy(&fs::read(&log)?));
    fs::remove_file(log)?;
    ensure!(status.success(), "{} under Wine: {status}", words.join(" "));
    Ok(())
}

fn isolated() -> Command {
    let mut unshare = Command::new("unshare");
    unshare.args(["--map-root-user", "--net", "--mount", "--pid", "--fork", "--mount-proc"]);
    unshare.args(["--kill-child", "sh", "-c", IN_NAMESPACES]).arg(folder().join("debian/usr"));
    unshare.env_clear().envs([
        ("PATH", "/usr/bin:/bin:/usr/sbin:/sbin"),
        ("USER", USER),
        // This makes it a Chinese Windows, with the code page 936.
        ("LANG", "zh_CN.UTF-8"),
        ("MCPLUMB_TEST_SPARE_MACHINE", "1"),
        ("WINEDEBUG", "-all"),
        ("WINEDLLOVERRIDES", "mscoree,mshtml,winemenubuilder.exe="),
        ("WINEPATH", r"C:\Program Files\nodejs;C:\Program Files\Python"),
    ]);
    unshare.env("HOME", folder().join("home")).env("XDG_RUNTIME_DIR", folder().join("home"));
    unshare.envs(std::env::vars().filter(|(name, _)| is_for_tests(name)));
    unshare
}

fn is_for_tests(variable: &str) -> bool {
    variable.starts_with("MCPLUMB_TEST_") || variable.starts_with("TS_RS_")
}
