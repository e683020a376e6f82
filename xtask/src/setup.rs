//! Installs what is missing, and does nothing the second time.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use crate::shell::{Run, command, root, target_dir};

const WINDOW: &str =
    "build-essential pkg-config libwebkit2gtk-4.1-dev librsvg2-dev libayatana-appindicator3-dev";
const TESTS: &str = "curl webkit2gtk-driver xvfb xauth dbus-x11 gnome-keyring libsecret-tools \
    fonts-dejavu-core fonts-noto-cjk iproute2 strace git openssl sqlite3 php-cli \
    python3-venv";

/// One script on these pins is a real server of each revision.
const PYTHONS: [(&str, &[&str]); 5] = [
    ("mcp-1.6", &["mcp==1.6.0", "pydantic<2.12"]),
    ("mcp-1.9", &["mcp==1.9.4", "pydantic<2.12"]),
    ("mcp-1.12", &["mcp==1.12.4", "pydantic<2.12"]),
    ("mcp-1", &["mcp==1.30.0", "mcp-server-sqlite==2025.4.25"]),
    ("mcp-2", &["mcp==2.4.1", "mcp-server-time==2026.10.19"]),
];

pub fn tools_dir() -> PathBuf {
    target_dir().join("tools")
}

pub fn window() -> Result<()> {
    ensure!(command("npm", &["--version"]).succeeds(), "Install Node.js 20.19 or later, with npm.");
    let has_webkit = || command("pkg-config", &["--exists", "webkit2gtk-4.1"]).succeeds();
    match cfg!(target_os = "linux") {
        true if is_debian() => debian_packages(WINDOW),
        true if !has_webkit() => bail!(
            "Install a C compiler, pkg-config and the development files of WebKitGTK 4.1 and librsvg.\n  \
             Fedora: sudo dnf install gcc pkgconf webkit2gtk4.1-devel librsvg2-devel libappindicator-gtk3-devel\n  \
             Arch:   sudo pacman -S base-devel webkit2gtk-4.1 librsvg libappindicator-gtk3"
        ),
        _ => Ok(()),
    }
}

pub fn linters() -> Result<()> {
    ensure!(
        command("cargo", &["clippy", "--version"]).succeeds()
            && command("rustfmt", &["--version"]).succeeds(),
        "Run: rustup component add clippy rustfmt"
    );
    npm_packages("ui").and_then(|()| npm_packages("tests"))
}

pub fn test_servers() -> Result<()> {
    if is_debian() {
        debian_packages(TESTS)?;
    } else {
        let programs = [
            "WebKitWebDriver",
            "Xvfb",
            "dbus-daemon",
            "gnome-keyring-daemon",
            "secret-tool",
            "ip",
            "strace",
            "git",
            "openssl",
            "sqlite3",
            "php",
            "python3",
        ];
        let missing: Vec<_> = programs
            .into_iter()
            .filter(|program| !command("sh", &["-c", "command -v $0", program]).succeeds())
            .collect();
        ensure!(
            missing.is_empty(),
            "The tests need these programs: {}. Debian has them in: {TESTS}",
            missing.join(", ")
        );
    }
    npm_packages("tests")?;
    PYTHONS.iter().try_for_each(|(name, packages)| python(name, packages))
}

pub fn real_clients() -> Result<()> {
    npm_packages("tests/interop")?;
    node_22()
}

/// The conformance suite's server checks need the example server from the Python SDK's source distribution.
pub fn conformance_server() -> Result<()> {
    python("mcp-2", PYTHONS[4].1)?;
    let folder = tools_dir().join("mcp-source");
    once(&folder, "2.4.1", || {
        let pip = tools_dir().join("mcp-2/bin/pip");
        command(
            pip,
            &["download", "--quiet", "--no-deps", "--no-binary", "mcp", "mcp==2.4.1", "--dest"],
        )
        .arg(&folder)
        .run()?;
        command("tar", &["--extract", "--strip-components=1", "--file", "mcp-2.4.1.tar.gz"])
            .current_dir(&folder)
            .run()
    })
}

pub fn rivals() -> Result<()> {
    node_22()?;
    python("mcphawk", &["mcphawk==1.0.0"])?;
    npm_packages("tests/bench")
}

pub fn tauri_cli() -> Result<PathBuf> {
    let folder = tools_dir().join("tauri-cli");
    once(&folder, "2.13.1", || {
        command(
            "npm",
            &["install", "--no-audit", "--no-fund", "@tauri-apps/cli@2.13.1", "--prefix"],
        )
        .arg(&folder)
        .run()
    })?;
    Ok(folder.join("node_modules/@tauri-apps/cli/tauri.js"))
}

/// The real clients and the conformance suite do not run on Node 20.
fn node_22() -> Result<()> {
    let folder = tools_dir().join("node");
    if command("node", &["-e", "process.exit(+(parseInt(process.versions.node) < 22))"]).succeeds()
    {
        return Ok(());
    }
    ensure!(
        command("micromamba", &["--version"]).succeeds(),
        "This needs Node.js 22 or later on the PATH, or micromamba to fetch it."
    );
    once(&folder.with_extension("stamp"), "22", || {
        command(
            "micromamba",
            &["create", "--yes", "--quiet", "-c", "conda-forge", "nodejs=22", "--prefix"],
        )
        .arg(&folder)
        .run()
    })
}

fn is_debian() -> bool {
    command("apt-get", &["--version"]).succeeds()
}

fn debian_packages(packages: &str) -> Result<()> {
    let is_installed = |package: &&str| {
        command("dpkg-query", &["--show", "--showformat=${db:Status-Status}", package])
            .output()
            .is_ok_and(|status| status.stdout.starts_with(b"installed"))
    };
    let missing: Vec<_> = packages.split(' ').filter(|package| !is_installed(package)).collect();
    if missing.is_empty() {
        return Ok(());
    }
    println!("Installing {}", missing.join(" "));
    let is_root = command("id", &["-u"]).output()?.stdout == b"0\n";
    let apt = |args: &[&str]| {
        command(
            if is_root { "env" } else { "sudo" },
            &[&["DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"], args].concat(),
        )
    };
    apt(&["update"]).run()?;
    apt(&["install", "--yes", "--no-install-recommends"]).args(missing).run()
}

fn npm_packages(folder: &str) -> Result<()> {
    let folder = root().join(folder);
    let install = || {
        command(
            "npm",
            &[
                "ci",
                "--include=dev",
                "--ignore-scripts",
                "--no-audit",
                "--no-fund",
                "--loglevel=error",
            ],
        )
        .current_dir(&folder)
        .run()
    };
    once(
        &folder.join("node_modules"),
        &fs::read_to_string(folder.join("package-lock.json"))?,
        install,
    )
}

fn python(name: &str, packages: &[&str]) -> Result<()> {
    let folder = tools_dir().join(name);
    once(&folder, &packages.join(" "), || {
        command("python3", &["-m", "venv", "--clear"]).arg(&folder).run()?;
        command(folder.join("bin/pip"), &["install", "--quiet"]).args(packages).run()
    })
}

/// Runs `install` unless it has already filled `folder` for this `version`.
fn once(folder: &Path, version: &str, install: impl FnOnce() -> Result<()>) -> Result<()> {
    let stamp = folder.join(".installed");
    if fs::read_to_string(&stamp).is_ok_and(|installed| installed == version) {
        return Ok(());
    }
    println!("Setting up {}", folder.display());
    fs::create_dir_all(folder)?;
    install()?;
    Ok(fs::write(stamp, version)?)
}
