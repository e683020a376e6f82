//! The window's UI is embedded in the program.

#[path = "../../src-tauri/frontend_dist.rs"]
mod setting;

use std::path::Path;

tests![tauri_takes_the_built_ui_for_a_folder_and_not_for_a_url,];

fn tauri_takes_the_built_ui_for_a_folder_and_not_for_a_url() {
    let built = tempfile::tempdir().unwrap();
    std::fs::write(built.path().join("index.html"), "").unwrap();
    let value = setting::frontend_dist(built.path());
    assert!(url::Url::parse(&value).is_err(), "{value} is a URL");
    // Tauri looks for it from the folder of its config.
    assert!(Path::new("elsewhere").join(value).join("index.html").is_file());
}
