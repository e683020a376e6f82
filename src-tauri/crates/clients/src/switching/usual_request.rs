//! What the vendors' libraries add to a request, in the clients that are built on them.

use mcplumb_models::{Api, Feature};
use serde_json::json;

pub(crate) fn usual_features(api: Api) -> Vec<Feature> {
    let mut features = vec![Feature::tools(api)];
    if api == Api::Chat {
        let members = json!({ "stream_options": { "include_usage": true } });
        features.push(Feature::new("stream_options", members));
    }
    features
}
