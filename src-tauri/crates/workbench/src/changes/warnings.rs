//! What the user must hear before a change is written.

use std::path::{Path, PathBuf};

use mcplumb_clients::{Change, Host};
use mcplumb_findings::{Code, Problem, Text, text};
use sysinfo::{Process, ProcessRefreshKind, RefreshKind, System, UpdateKind};

use crate::blocking;

/// About this machine. The change has its own, about the files.
pub async fn about_machine(host: &Host, change: &Change) -> Vec<Problem> {
    let mut warnings = Vec::new();
    for client in &change.clients {
        let Some(is_its_program) = client.overwrites_while_running else { continue };
        let home = host.home.clone();
        let programs = blocking(move || running_programs(&home)).await;
        if programs.iter().any(|program| is_its_program(host.os, program)) {
            warnings.push(client_is_running(client.label));
        }
    }
    if !change.is_empty() {
        for file in &change.shared_files_with_local_paths {
            warnings.push(local_paths_in_shared_file(file));
        }
    }
    warnings.dedup();
    warnings
}

/// The warning as a refusal, with `advice` after its own fix.
pub fn refusal(warning: &Problem, advice: Text) -> Problem {
    let fix = match &warning.fix {
        Some(own) => own.followed_by(&advice),
        None => advice,
    };
    warning.clone().fix(fix)
}

fn client_is_running(label: &str) -> Problem {
    let message = text!(
        "{label} is running, and may write its old settings back over this change.",
        "{label} 正在运行，可能会用旧设置覆盖这次更改。"
    );
    let fix = text!("Quit it fully first, from the tray too.", "请先完全退出它（包括托盘图标）。");
    Problem::new(Code::ClientRunning, message).fix(fix)
}

fn local_paths_in_shared_file(file: &Path) -> Problem {
    let file = file.display();
    let message = text!(
        "{file} is shared with the project, and would hold paths that exist only on this machine.",
        "{file} 是项目的共享文件，写入后会包含只存在于本机的路径。"
    );
    let fix = text!("Do not commit it like that.", "请不要就这样提交它。");
    Problem::new(Code::SharedFile, message).fix(fix)
}

fn running_programs(home: &Path) -> Vec<PathBuf> {
    let wanted = ProcessRefreshKind::nothing()
        .without_tasks()
        .with_exe(UpdateKind::Always)
        .with_cmd(UpdateKind::Always)
        .with_environ(UpdateKind::Always);
    let system = match System::new_with_specifics(RefreshKind::nothing().with_processes(wanted)) {
        Ok(system) => system,
        Err(error) => {
            tracing::warn!("running clients cannot be seen: {error}");
            return Vec::new();
        }
    };
    let mut programs = Vec::new();
    for process in system.processes().values() {
        // It has other files.
        if has_other_home(process, home) {
            continue;
        }
        // A launcher script shows only in the name, and an Electron app only in the command.
        programs.extend(process.exe().map(PathBuf::from));
        programs.push(process.name().into());
        programs.extend(process.cmd().first().map(PathBuf::from));
    }
    programs
}

fn has_other_home(process: &Process, home: &Path) -> bool {
    let name = if cfg!(windows) { "USERPROFILE=" } else { "HOME=" };
    let mut homes = process.environ().iter().filter_map(|it| it.to_str()?.strip_prefix(name));
    homes.any(|theirs| Path::new(theirs) != home)
}
