//! WebKit connects to an address, or looks up its name, as soon as a page hints at it, and does not
//! ask the content policy first. Only on Linux can that be switched off.
#![expect(unsafe_code, reason = "the webkit2gtk crate does not wrap WebKit's feature switches")]

use std::ffi::CStr;

use tauri::webview::PlatformWebview;
use webkit2gtk::WebViewExt;
use webkit2gtk::glib::object::ObjectType;
use webkit2gtk_sys as webkit;

const FEATURES: [&CStr; 5] = [
    c"LinkPreconnect",
    c"LinkPreconnectEarlyHints",
    c"LinkDNSPrefetch",
    c"LinkPrefetch",
    c"SpeculationRulesPrefetch",
];

pub fn switch_off(webview: PlatformWebview) {
    let Some(settings) = WebViewExt::settings(&webview.inner()) else { return };
    // SAFETY: Tauri calls this on the main thread. The list is ours until it is released, and owns
    // each feature and its name.
    unsafe {
        let features = webkit::webkit_settings_get_all_features();
        for index in 0..webkit::webkit_feature_list_get_length(features) {
            let feature = webkit::webkit_feature_list_get(features, index);
            if FEATURES.contains(&CStr::from_ptr(webkit::webkit_feature_get_identifier(feature))) {
                webkit::webkit_settings_set_feature_enabled(settings.as_ptr(), feature, 0);
            }
        }
        webkit::webkit_feature_list_unref(features);
    }
}
