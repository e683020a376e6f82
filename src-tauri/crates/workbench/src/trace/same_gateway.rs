//! A client reads its key again while it runs, but keeps our address. After a switch, the relay would
//! carry the new gateway's key to the old one.

use std::sync::Arc;

use mcplumb_clients::{OneRun, RunRequest, Upstream};
use mcplumb_findings::{Code, Problem, Result, text};

use crate::client_files::ClientFiles;

pub struct SameGateway {
    pub files: Arc<ClientFiles>,
    pub way: &'static OneRun,
    pub request: RunRequest,
    pub at_start: Upstream,
}

impl SameGateway {
    pub async fn check(&self) -> Result<()> {
        let mut catalog = self.files.catalog_in(&self.request.folder).await;
        let now = catalog.upstream_in_run(self.way, &self.request);
        if now.is_ok_and(|now| now == self.at_start) {
            return Ok(());
        }
        let message = text!(
            "The client's gateway has been changed during this trace, so the request was not sent.",
            "客户端的网关在本次跟踪期间被更改，因此请求没有发出。"
        );
        let fix = text!("Quit the client, and trace it again.", "请退出客户端，然后重新跟踪。");
        Err(Problem::new(Code::Cancelled, message).fix(fix))
    }
}
