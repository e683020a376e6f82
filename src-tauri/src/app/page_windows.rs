//! The windows that show servers' pages. No capability names them, and what they load is remote
//! content to Tauri, so it refuses them every command.

use std::io;
use std::sync::Arc;

use mcplumb_workbench::{Asset, Desktop, PageWindow, Workbench};
use tauri::async_runtime::spawn;
use tauri::webview::{NewWindowResponse, PermissionResponse};
use tauri::{
    AppHandle, Manager, Url, WebviewUrl, WebviewWindow, WebviewWindowBuilder, WindowEvent,
};

use crate::window;

pub struct PageWindows(pub AppHandle);

impl Desktop for PageWindows {
    fn asset(&self, path: &str) -> Option<Asset> {
        let asset = self.0.asset_resolver().get(path.to_owned())?;
        Some(Asset { bytes: asset.bytes, media_type: asset.mime_type })
    }

    fn show(&self, page: &PageWindow) -> io::Result<()> {
        let shown = match self.0.get_webview_window(&page.label) {
            Some(open) => window::bring_to_front(&open),
            None => self.open(page).map(drop),
        };
        shown.map_err(io::Error::other)
    }

    fn close(&self, page: &PageWindow) {
        if let Some(open) = self.0.get_webview_window(&page.label)
            && let Err(error) = open.destroy()
        {
            tracing::warn!("a page's window was not closed: {error}");
        }
    }
}

impl PageWindows {
    fn open(&self, page: &PageWindow) -> tauri::Result<WebviewWindow> {
        let url = Url::parse(&page.url).map_err(tauri::Error::InvalidUrl)?;
        let prelude = self.asset("prelude.js").map(|asset| asset.bytes).unwrap_or_default();
        let prelude = format!("(() => {{{}\n}})();", String::from_utf8_lossy(&prelude));
        let window = WebviewWindowBuilder::new(&self.0, &page.label, WebviewUrl::External(url))
            .title(&page.title)
            .inner_size(820.0, 700.0)
            .min_inner_size(480.0, 480.0)
            .initialization_script_for_all_frames(prelude)
            .devtools(true)
            .disable_drag_drop_handler()
            .on_navigation(is_on_the_web)
            .on_new_window(|_, _| NewWindowResponse::Deny)
            .on_download(|_, _| false)
            .on_permission_request(|_, _| PermissionResponse::Deny)
            .build()?;
        #[cfg(target_os = "linux")]
        window.with_webview(crate::early_connections::switch_off)?;

        let (workbench, session) = (self.0.state::<Arc<Workbench>>().inner().clone(), page.session);
        window.on_window_event(move |event| {
            if let WindowEvent::CloseRequested { api, .. } = event {
                api.prevent_close();
                let workbench = workbench.clone();
                spawn(async move { workbench.pages.close(session).await });
            }
        });
        Ok(window)
    }
}

/// Some systems ask this for frames too, which their content policies hold more tightly. No frame
/// may load the main window's own scheme, or one that starts a program.
fn is_on_the_web(url: &Url) -> bool {
    let is_ours = url.domain().is_some_and(|domain| domain.ends_with(".localhost"));
    matches!(url.scheme(), "http" | "https" | "about" | "data" | "blob") && !is_ours
}
