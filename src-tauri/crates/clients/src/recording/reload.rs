//! When the tap of an entry restarts its server.

use std::path::PathBuf;

use mcplumb_findings::{Code, Problem, Result, text};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Purpose, Wrapper};
use crate::{Draft, Entry};

/// It always restarts on request.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Reload {
    pub watch: Vec<PathBuf>,
    pub after_crash: bool,
}

impl Entry {
    pub fn reload(&self) -> Option<&Reload> {
        self.wrapper.as_ref()?.reload.as_ref()
    }
}

impl Draft {
    /// Records the entry too. None leaves it with the plain tap.
    pub fn set_reload(&mut self, entry: &Entry, reload: Option<Reload>) -> Result<()> {
        if reload.is_some() && entry.server.as_local().is_none() {
            let address = &entry.address;
            let message = text!(
                "{address} is a remote server, which mcplumb does not start.",
                "{address} 是远程服务器，不由 mcplumb 启动。"
            );
            let fix = text!(
                "Record it, and restart it yourself. The bridge then repeats the handshake.",
                "请记录它，并自行重启；桥接随后会重新握手。"
            );
            return Err(Problem::new(Code::NotRecordable, message).fix(fix));
        }
        let wrapper =
            Wrapper { purpose: Purpose::Recording, reload, ..self.renewed_wrapper(entry) };
        self.wrap(entry, wrapper)
    }
}
