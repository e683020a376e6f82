//! The baseline that the benchmark compares the app's memory with.

use tauri::{WebviewUrl, WebviewWindowBuilder, http};

fn main() {
    // For `about:blank` WebKit would start no process to render it.
    let page = WebviewUrl::CustomProtocol("empty://localhost".parse().expect("a URL"));
    let html =
        || http::Response::builder().header("content-type", "text/html").body(b"<p>Empty".to_vec());
    tauri::Builder::default()
        .register_uri_scheme_protocol("empty", move |_, _| html().expect("a response"))
        .setup(|app| {
            Ok(WebviewWindowBuilder::new(app, "empty", page)
                .inner_size(1280.0, 800.0)
                .build()
                .map(drop)?)
        })
        .run(tauri::generate_context!())
        .expect("the window can be created");
}
