//! The sending side of JSON-RPC over a link: ids, waiting for answers, and cancelling.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use mcplumb_findings::{Code, Problem, Result, text};
use serde_json::Value;
use serde_json::value::RawValue;
use tokio::sync::mpsc;

use super::pending::{Answer, PendingRequests};
use super::receiver::MessageReceiver;
use super::{Failure, Options};
use crate::link::{Incoming, Link};
use crate::message::new_message;
use crate::{Envelope, Kind, RawObject, Wire};

#[derive(Clone)]
pub struct Channel {
    pub link: Arc<Link>,
    pending: Arc<PendingRequests>,
    next_id: Arc<AtomicU64>,
    sends_empty_params: bool,
}

impl Channel {
    pub fn new(link: Link, incoming: mpsc::Receiver<Incoming>, options: &Options) -> Self {
        let Options { peer, manner, .. } = options;
        let link = Arc::new(link);
        let pending = Arc::new(PendingRequests::default());
        tokio::spawn(MessageReceiver::new(&link, pending.clone(), peer.clone()).run(incoming));
        let next_id = Arc::new(AtomicU64::new(manner.first_id));
        Self { link, pending, next_id, sends_empty_params: manner.sends_empty_params }
    }

    pub async fn request(&self, method: &str, params: RawObject) -> Answer {
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        self.request_with_id(id.into(), method, params).await
    }

    pub async fn request_with_id(&self, id: Value, method: &str, params: RawObject) -> Answer {
        let mut message = new_message().with("id", &id).with("method", method);
        if self.sends_empty_params || !params.0.is_empty() {
            message = message.with("params", &params);
        }
        self.exchange(id.to_string(), message.to_line().into()).await
    }

    pub fn has_closed(&self) -> bool {
        self.pending.is_closed()
    }

    pub async fn notify(&self, method: &str) -> Result<()> {
        self.link.send(new_message().with("method", method).to_line().into()).await
    }

    /// None for anything but a request.
    pub async fn send_raw(
        &self,
        message: &str,
    ) -> std::result::Result<Option<Box<RawValue>>, Failure> {
        let sent = Envelope::parse(message.as_bytes());
        // In JSON a line break is only white space. Junk goes exactly as it is.
        let line = match sent.kind {
            Kind::Junk => message.to_owned(),
            _ => message.replace(['\r', '\n'], " "),
        };
        if let (Kind::Request, Some(id)) = (sent.kind, sent.id) {
            return Ok(Some(self.exchange(id, line.into()).await?));
        }
        self.link.send(line.into()).await?;
        Ok(None)
    }

    async fn exchange(&self, id: String, message: Vec<u8>) -> Answer {
        let mut answer = self.pending.add(id.clone())?;
        let notifies = self.is_cancelled_by_notification(&Envelope::parse(&message));
        let mut cancel = CancelOnDrop { channel: self, id, notifies };
        // Over HTTP the answer can come while the sending still lasts.
        let outcome = tokio::select! {
            biased;
            sending = self.link.send(message) => match sending {
                Ok(()) => (&mut answer).await,
                Err(problem) => Ok(Err(problem.into())),
            },
            answered = &mut answer => answered,
        };
        cancel.notifies = false;
        match outcome {
            Ok(answer) => answer,
            Err(_) => {
                let message = text!("The connection was closed.", "连接已关闭。");
                Err(Problem::new(Code::Closed, message).into())
            }
        }
    }

    /// The opening may not be cancelled, and modern HTTP cancels by closing the stream.
    fn is_cancelled_by_notification(&self, request: &Envelope) -> bool {
        let is_opening = request.is("initialize") || request.is("server/discover");
        let is_modern_http = self.link.wire() == Wire::Http && request.is_modern();
        !is_opening && !is_modern_http
    }
}

/// Forgets a request, and tells the server if it was given up.
struct CancelOnDrop<'c> {
    channel: &'c Channel,
    /// As JSON.
    id: String,
    notifies: bool,
}

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        let was_waiting = self.channel.pending.remove(&self.id);
        if was_waiting && self.notifies {
            tokio::spawn(send_cancellation(self.channel.link.clone(), self.id.clone()));
        }
    }
}

async fn send_cancellation(link: Arc<Link>, id: String) {
    let message = format!(
        r#"{{"jsonrpc":"2.0","method":"notifications/cancelled","params":{{"requestId":{id}}}}}"#
    );
    if let Err(problem) = link.send(message.into()).await {
        tracing::debug!(code = %problem.code, "cannot tell the server of a cancellation");
    }
}
