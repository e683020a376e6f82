//! Loopback reverse proxies that record a client's own HTTP requests.

use std::sync::Arc;

use mcplumb_clients::{Server, suggest_name};
use mcplumb_findings::{Result, mask};
use mcplumb_mcp::relay::Proxy;
use mcplumb_traffic::{Label, Origin};
use parking_lot::Mutex;
use serde::Serialize;
use ts_rs::TS;

use crate::Surroundings;
use crate::traffic_log::TrafficLog;

#[derive(Clone, Serialize, TS)]
pub struct ProxyRow {
    /// The address to give to the client.
    pub url: String,
    pub upstream: String,
}

struct RunningProxy {
    row: ProxyRow,
    serving: tokio::task::AbortHandle,
}

pub struct Proxies {
    surroundings: Arc<Surroundings>,
    log: Arc<TrafficLog>,
    running: Mutex<Vec<RunningProxy>>,
}

impl Proxies {
    pub(crate) fn new(surroundings: &Arc<Surroundings>, log: &Arc<TrafficLog>) -> Arc<Self> {
        Arc::new(Self {
            surroundings: surroundings.clone(),
            log: log.clone(),
            running: Mutex::default(),
        })
    }

    /// Port 0 takes any free one.
    pub async fn start(&self, upstream: String, port: u16) -> Result<ProxyRow> {
        let remote = Server::remote(&upstream);
        remote.remember_secrets();
        let recording = self.log.record(Label {
            origin: Origin::Proxy,
            client: None,
            server: suggest_name(&remote),
            identity: Some(remote.typed_in_identity(self.surroundings.here())),
        });
        let proxy = Proxy::bind(&upstream, port, recording.observer()).await?;
        let row = ProxyRow { url: proxy.url.to_string(), upstream: mask::text(&upstream) };
        let serving = tokio::spawn(async move {
            // The connection stays open in the log for as long as this lives.
            let _recording = recording;
            proxy.serve().await;
        });
        self.running
            .lock()
            .push(RunningProxy { row: row.clone(), serving: serving.abort_handle() });
        Ok(row)
    }

    pub fn stop(&self, url: String) {
        for proxy in self.running.lock().extract_if(.., |proxy| proxy.row.url == url) {
            proxy.serving.abort();
        }
    }

    pub fn list(&self) -> Vec<ProxyRow> {
        self.running.lock().iter().map(|proxy| proxy.row.clone()).collect()
    }
}
