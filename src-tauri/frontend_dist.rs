//! Shared by the build script and its test.

use std::path::Path;

/// Tauri's setting for the folder with the built UI. It takes whatever parses as a URL for one, as
/// `C:\…` does, and then embeds nothing. The canonical path starts with `\\?\` there.
pub fn frontend_dist(folder: &Path) -> String {
    let canonical = folder.canonicalize().expect("the UI has been built");
    canonical.to_str().expect("the path is Unicode").to_owned()
}
