//! Choosing when an entry's tap restarts its server.

use mcplumb_clients::{Draft, Reload};
use mcplumb_findings::{Result, text};
use mcplumb_mcp::Watched;

use super::planner::Effects;
use crate::target::client_and_project;

pub(super) fn set_reload(
    draft: &mut Draft,
    id: &str,
    mut reload: Option<Reload>,
) -> Result<Effects> {
    let entry = draft.catalog.entry(id)?;
    // A client starts the tap in a folder of its own choosing.
    for path in reload.iter_mut().flat_map(|reload| &mut reload.watch) {
        let host = &draft.catalog.host;
        let whole = host.typed_path(path, draft.catalog.current_folder().unwrap_or(&host.home));
        Watched::check(&whole)?;
        *path = whole.components().collect();
    }
    let (name, place) = (&entry.name, client_and_project(&entry));
    let summary = match reload {
        Some(_) => text!("Reload {name} behind {place}", "在 {place} 运行时重新加载 {name}"),
        None => text!("Stop reloading {name} in {place}", "停止重新加载 {place} 中的 {name}"),
    };
    draft.set_reload(&entry, reload)?;
    Ok(Effects::only(summary))
}
