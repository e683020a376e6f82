//! The baseline that the benchmark compares the app's memory with.

fn main() {
    let blank = tauri::WebviewUrl::External("about:blank".parse().expect("a URL"));
    let open = move |app: &mut tauri::App| {
        Ok(tauri::WebviewWindowBuilder::new(app, "empty", blank).inner_size(1280.0, 800.0).build().map(drop)?)
    };
    tauri::Builder::default().setup(open).run(tauri::generate_context!()).expect("the window can be created");
}
