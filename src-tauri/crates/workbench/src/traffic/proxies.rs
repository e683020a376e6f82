use mcplumb_findings::{Result, mask};
use mcplumb_mcp::relay::Proxy;
use mcplumb_traffic::{Label, Origin};
use serde::Serialize;
use ts_rs::TS;

use crate::Workbench;

#[derive(Clone, Serialize, TS)]
pub struct ProxyRow {
    /// The address to give to the client.
    pub url: String,
    pub upstream: String,
}

pub(crate) struct RunningProxy {
    row: ProxyRow,
    serving: tokio::task::AbortHandle,
}

impl Workbench {
    /// Port 0 takes any free one.
    pub async fn start_proxy(&self, upstream: String, port: u16) -> Result<ProxyRow> {
        let remote = mcplumb_clients::Server::remote(&upstream);
        remote.remember_secrets();
        let (server, identity) = (
            mcplumb_clients::suggest_name(&remote),
            Some(remote.typed_in_identity(self.surroundings.here())),
        );
        let recording =
            self.log.record(Label { origin: Origin::Proxy, client: None, server, identity });
        let proxy = Proxy::bind(&upstream, port, recording.observer()).await?;
        let row = ProxyRow { url: proxy.url.to_string(), upstream: mask::text(&upstream) };
        let serving = tokio::spawn(async move {
            let _open = recording;
            proxy.serve().await;
        });
        self.proxies
            .lock()
            .push(RunningProxy { row: row.clone(), serving: serving.abort_handle() });
        Ok(row)
    }

    pub async fn stop_proxy(&self, url: String) -> Result<()> {
        self.proxies
            .lock()
            .extract_if(.., |proxy| proxy.row.url == url)
            .for_each(|proxy| proxy.serving.abort());
        Ok(())
    }

    pub async fn proxies(&self) -> Result<Vec<ProxyRow>> {
        Ok(self.proxies.lock().iter().map(|proxy| proxy.row.clone()).collect())
    }
}
