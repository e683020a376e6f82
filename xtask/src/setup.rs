//! Installs what is missing, and does nothing the second time.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::shell::{Run, command, npm, root, target_dir};

const WINDOW_PACKAGES: &str =
    "build-essential pkg-config libwebkit2gtk-4.1-dev librsvg2-dev libayatana-appindicator3-dev";
const TEST_PACKAGES: &str = "curl webkit2gtk-driver xvfb xauth dbus-x11 gnome-keyring \
    libsecret-tools fonts-dejavu-core fonts-noto-cjk iproute2 strace git openssl sqlite3 php-cli \
    python3-venv";
/// What is looked for where Debian's packages cannot be installed.
const TEST_PROGRAMS: &str = "WebKitWebDriver Xvfb dbus-daemon gnome-keyring-daemon secret-tool ip \
    strace git openssl sqlite3 php python3";

/// A virtual environment.
struct Python {
    name: &'static str,
    packages: &'static [&'static str],
}

const MCP_2: Python =
    Python { name: "mcp-2", packages: &["mcp==2.4.1", "mcp-server-time==2026.10.19"] };

/// One script on these pins is a real server of each revision.
const PYTHONS: [Python; 5] = [
    Python { name: "mcp-1.6", packages: &["mcp==1.6.0", "pydantic<2.12"] },
    Python { name: "mcp-1.9", packages: &["mcp==1.9.4", "pydantic<2.12"] },
    Python { name: "mcp-1.12", packages: &["mcp==1.12.4", "pydantic<2.12"] },
    Python { name: "mcp-1", packages: &["mcp==1.30.0", "mcp-server-sqlite==2025.4.25"] },
    MCP_2,
];

/// The popular Python servers get their dependencies as they were on this day.
const RESOLVED_ON: &str = "2026-12-30";

pub fn tools_dir() -> PathBuf {
    target_dir().join("tools")
}

pub fn window() -> Result<()> {
    ensure!(npm(".", &["--version"]).succeeds(), "Install Node.js 20.19 or later, with npm.");
    if !cfg!(target_os = "linux") {
        return Ok(());
    }
    if is_debian() {
        return debian_packages(WINDOW_PACKAGES);
    }
    ensure!(
        command("pkg-config", &["--exists", "webkit2gtk-4.1"]).succeeds(),
        "Install a C compiler, pkg-config and the development files of WebKitGTK 4.1 and \
         librsvg.\n  \
         Fedora: sudo dnf install gcc pkgconf webkit2gtk4.1-devel librsvg2-devel \
         libappindicator-gtk3-devel\n  \
         Arch:   sudo pacman -S base-devel webkit2gtk-4.1 librsvg libappindicator-gtk3"
    );
    Ok(())
}

pub fn linters() -> Result<()> {
    ensure!(
        command("cargo", &["clippy", "--version"]).succeeds()
            && command("rustfmt", &["--version"]).succeeds(),
        "Run: rustup component add clippy rustfmt"
    );
    npm_packages("ui")?;
    npm_packages("tests")
}

pub fn test_servers() -> Result<()> {
    if is_debian() {
        debian_packages(TEST_PACKAGES)?;
    } else {
        let missing: Vec<_> =
            TEST_PROGRAMS.split(' ').filter(|program| !is_on_path(program)).collect();
        ensure!(
            missing.is_empty(),
            "The tests need these programs: {}. Debian has them in: {TEST_PACKAGES}",
            missing.join(", ")
        );
    }
    npm_packages("tests")?;
    for environment in &PYTHONS {
        python(environment)?;
    }
    Ok(())
}

pub fn real_clients() -> Result<()> {
    npm_packages("tests/interop")?;
    node_22()
}

/// Each Python server has an environment of its own, as under `uvx`: they need different SDKs.
pub fn popular_servers() -> Result<()> {
    npm_packages("tests/healthy")?;
    node_22()?;
    python(&Python { name: "uv", packages: &["uv==0.14.0"] })?;
    let pins = fs::read_to_string(root().join("tests/healthy/python.txt"))?;
    let folder = tools_dir().join("healthy");
    once(&folder, &format!("{RESOLVED_ON}\n{pins}"), || {
        for pin in pins.lines() {
            command(tools_dir().join("uv/bin/uv"), &["tool", "install", "--quiet", "--force", pin])
                .args(["--python", "python3", "--no-python-downloads", "--no-build"])
                .args(["--exclude-newer", RESOLVED_ON])
                .env("UV_TOOL_DIR", folder.join("environments"))
                .env("UV_TOOL_BIN_DIR", folder.join("bin"))
                .env("UV_CACHE_DIR", folder.join("cache"))
                .run()?;
        }
        Ok(())
    })
}

/// The suite's server checks need the example server from the Python SDK's source distribution.
pub fn conformance_server() -> Result<()> {
    python(&MCP_2)?;
    let folder = tools_dir().join("mcp-source");
    once(&folder, "2.4.1", || {
        let pip = tools_dir().join(MCP_2.name).join("bin/pip");
        command(pip, &["download", "--quiet", "--no-deps", "--no-binary", "mcp", "mcp==2.4.1"])
            .arg("--dest")
            .arg(&folder)
            .run()?;
        command("tar", &["--extract", "--strip-components=1", "--file", "mcp-2.4.1.tar.gz"])
            .current_dir(&folder)
            .run()
    })
}

pub fn rivals() -> Result<()> {
    node_22()?;
    python(&Python { name: "mcphawk", packages: &["mcphawk==1.0.0"] })?;
    npm_packages("tests/bench")
}

pub fn tauri_cli() -> Result<PathBuf> {
    let folder = tools_dir().join("tauri-cli");
    once(&folder, "2.13.1", || {
        npm(".", &["install", "--no-audit", "--no-fund", "@tauri-apps/cli@2.13.1", "--prefix"])
            .arg(&folder)
            .run()
    })?;
    Ok(folder.join("node_modules/@tauri-apps/cli/tauri.js"))
}

/// The real clients, some popular servers and the conformance suite do not run on Node 20.
fn node_22() -> Result<()> {
    let is_new_enough = "process.exit(parseInt(process.versions.node) >= 22 ? 0 : 1)";
    if command("node", &["-e", is_new_enough]).succeeds() {
        return Ok(());
    }
    conda_package(&tools_dir().join("node"), &["nodejs=22"])
        .context("This needs Node.js 22 or later on the PATH, or micromamba to fetch it.")
}

/// The Windows builds, whatever system this is.
pub fn windows_clients() -> Result<()> {
    npm_packages_with("tests/windows", &["--os=win32", "--cpu=x64"])
}

pub fn conda_package(folder: &Path, wanted: &[&str]) -> Result<()> {
    once(&folder.with_extension("stamp"), &wanted.join(" "), || {
        command("micromamba", &["create", "--yes", "--quiet", "-c", "conda-forge", "--prefix"])
            .arg(folder)
            .args(wanted)
            // Otherwise it offers no package for Windows on another system.
            .env("CONDA_OVERRIDE_WIN", "10")
            .run()
    })
}

fn is_debian() -> bool {
    command("apt-get", &["--version"]).succeeds()
}

fn is_on_path(program: &str) -> bool {
    command("sh", &["-c", "command -v $0", program]).succeeds()
}

pub fn debian_packages(packages: &str) -> Result<()> {
    let missing: Vec<_> = packages.split(' ').filter(|package| !is_installed(package)).collect();
    if missing.is_empty() {
        return Ok(());
    }
    println!("Installing {}", missing.join(" "));
    apt_get(&["update"])?.run()?;
    apt_get(&["install", "--yes", "--no-install-recommends"])?.args(missing).run()
}

fn is_installed(package: &str) -> bool {
    command("dpkg-query", &["--show", "--showformat=${db:Status-Status}", package])
        .output()
        .is_ok_and(|status| status.stdout.starts_with(b"installed"))
}

fn apt_get(args: &[&str]) -> Result<Command> {
    let is_root = command("id", &["-u"]).output()?.stdout == b"0\n";
    let launcher = if is_root { "env" } else { "sudo" };
    let mut apt_get = command(launcher, &["DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]);
    apt_get.args(args);
    Ok(apt_get)
}

fn npm_packages(folder: &str) -> Result<()> {
    npm_packages_with(folder, &[])
}

fn npm_packages_with(folder: &str, flags: &[&str]) -> Result<()> {
    let lock_file = fs::read_to_string(root().join(folder).join("package-lock.json"))?;
    once(&root().join(folder).join("node_modules"), &lock_file, || {
        npm(folder, &["ci", "--include=dev", "--ignore-scripts"])
            .args(["--no-audit", "--no-fund", "--loglevel=error"])
            .args(flags)
            .run()
    })
}

fn python(environment: &Python) -> Result<()> {
    let folder = tools_dir().join(environment.name);
    once(&folder, &environment.packages.join(" "), || {
        command("python3", &["-m", "venv", "--clear"]).arg(&folder).run()?;
        command(folder.join("bin/pip"), &["install", "--quiet"]).args(environment.packages).run()
    })
}

/// Runs `install` unless it has already filled `folder` for this `version`.
pub fn once(folder: &Path, version: &str, install: impl FnOnce() -> Result<()>) -> Result<()> {
    let stamp = folder.join(".installed");
    if fs::read_to_string(&stamp).is_ok_and(|installed| installed == version) {
        return Ok(());
    }
    println!("Setting up {}", folder.display());
    fs::create_dir_all(folder)?;
    install()?;
    Ok(fs::write(stamp, version)?)
}
