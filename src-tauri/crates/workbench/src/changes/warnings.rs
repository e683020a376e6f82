//! What the user must hear before a change is written.

use std::ffi::OsString;
use std::path::PathBuf;

use mcplumb_clients::Change;
use mcplumb_findings::{Code, Problem, text};
use sysinfo::{ProcessRefreshKind, RefreshKind, System, UpdateKind};

use crate::{Workbench, blocking};

impl Workbench {
    pub(crate) async fn warnings(&self, change: &Change) -> Vec<Problem> {
        let mut warnings = Vec::new();
        for (label, is_it) in change
            .clients
            .iter()
            .filter_map(|client| Some((client.label, client.overwrites_while_running?)))
        {
            let host = self.surroundings.host.clone();
            if blocking(move || {
                running_programs(host.home).iter().any(|program| is_it(host.os, program))
            })
            .await
            {
                let message = text!(
                    "{label} is running, and may write its old settings back over this change.",
                    "{label} 正在运行，可能会用旧设置覆盖这次更改。"
                );
                warnings.push(Problem::new(Code::ClientRunning, message).fix(text!(
                    "Quit it fully first, from the tray too.",
                    "请先完全退出它（包括托盘图标）。"
                )));
            }
        }
        warnings.extend(change.shared_files_with_local_paths.iter().filter(|_| !change.is_empty()).map(|file| {
            let file = file.display();
            Problem::new(
                Code::SharedFile,
                text!(
                    "{file} is shared with the project, and would hold paths that exist only on this machine.",
                    "{file} 是项目的共享文件，写入后会包含只存在于本机的路径。"
                ),
            )
            .fix(text!("Do not commit it like that.", "请不要就这样提交它。"))
        }));
        warnings.dedup();
        warnings
    }
}

/// One that is known to run with another home has other files.
fn running_programs(home: PathBuf) -> Vec<PathBuf> {
    let always = UpdateKind::Always;
    let wanted = ProcessRefreshKind::nothing()
        .without_tasks()
        .with_exe(always)
        .with_cmd(always)
        .with_environ(always);
    let Ok(system) = System::new_with_specifics(RefreshKind::nothing().with_processes(wanted))
    else {
        return Vec::new();
    };
    let ours: OsString = ["HOME=".as_ref(), home.as_os_str()].into_iter().collect();
    let is_foreign = |variable: &OsString| {
        variable.as_encoded_bytes().starts_with(b"HOME=") && *variable != ours
    };
    let processes =
        system.processes().values().filter(|process| !process.environ().iter().any(is_foreign));
    // A launcher script shows only in the name, and an Electron app only in the command.
    processes
        .flat_map(|process| {
            process
                .exe()
                .map(PathBuf::from)
                .into_iter()
                .chain([process.name().into()])
                .chain(process.cmd().first().map(PathBuf::from))
        })
        .collect()
}
