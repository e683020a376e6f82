//! The options with which a tap restarts its server. They stand in users' files.

use std::path::PathBuf;

use clap::Args;
use mcplumb_clients::Reload;

#[derive(Args)]
pub struct ReloadFlags {
    /// Restart the server behind its client when this file, or code in this folder, changes
    ///
    /// 当此文件或此文件夹中的代码变化时，在客户端不知情的情况下重启服务器
    #[arg(long, value_name = "PATH")]
    watch: Vec<PathBuf>,
    /// Restart it when it stops by itself, with growing pauses
    ///
    /// 服务器自行退出时重启它，间隔逐次加长
    #[arg(long)]
    restart_on_crash: bool,
    /// Let `mcplumb restart` restart it. The two options above do that too
    ///
    /// 允许 `mcplumb restart` 重启它；上面两个选项也包含此功能
    #[arg(long)]
    restartable: bool,
}

impl ReloadFlags {
    pub fn into_reload(self) -> Option<Reload> {
        let Self { watch, restart_on_crash: after_crash, restartable } = self;
        (restartable || after_crash || !watch.is_empty()).then_some(Reload { watch, after_crash })
    }
}
