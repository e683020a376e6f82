//! Carries what a link receives to whoever reads it.

use mcplumb_findings::Problem;
use tokio::sync::mpsc;

/// Short, since one message may be huge. A flooding server is slowed down instead of filling
/// memory.
const CAPACITY: usize = 4;

pub enum Incoming {
    Message(Vec<u8>),
    /// Nothing more will come.
    Closed(Problem),
}

#[derive(Clone)]
pub struct Inbox(mpsc::Sender<Incoming>);

pub fn inbox() -> (Inbox, mpsc::Receiver<Incoming>) {
    let (sender, receiver) = mpsc::channel(CAPACITY);
    (Inbox(sender), receiver)
}

impl Inbox {
    pub async fn deliver(&self, message: Vec<u8>) {
        if self.0.send(Incoming::Message(message)).await.is_err() {
            tracing::debug!("a message came after its reader had gone");
        }
    }

    pub async fn close(&self, why: Problem) {
        if self.0.send(Incoming::Closed(why)).await.is_err() {
            tracing::debug!("a link closed after its reader had gone");
        }
    }
}
