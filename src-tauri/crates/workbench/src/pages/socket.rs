//! The conversation with a page's host. A socket keeps the log in order, and any number of requests
//! can wait on it, where a browser would run out of connections.

use std::collections::HashMap;
use std::sync::Arc;

use axum::extract::ws::{Message, WebSocket};
use mcplumb_mcp::apps::BlockedLoad;
use mcplumb_mcp::{Content, Direction, Frame, RawObject};
use tokio::sync::{mpsc, watch};
use tokio::task::{AbortHandle, JoinSet};

use super::messages::{CallEnding, FromHost, PageAnswer, PageStatus, ToHost};
use super::viewer::Viewer;

struct Conversation {
    viewer: Arc<Viewer>,
    socket: WebSocket,
    /// What the host has been told.
    showing: u64,
    status: PageStatus,
    is_closing: bool,
    ending: watch::Receiver<Option<CallEnding>>,
    /// These end with the conversation.
    answers: JoinSet<(u64, PageAnswer)>,
    reloads: JoinSet<()>,
    progress: mpsc::UnboundedSender<ToHost>,
    waiting: HashMap<u64, AbortHandle>,
}

/// Until the host hangs up.
pub async fn talk(viewer: Arc<Viewer>, socket: WebSocket) {
    let (progress, reports) = mpsc::unbounded_channel();
    let mut conversation = Conversation {
        viewer,
        socket,
        showing: 0,
        status: PageStatus::default(),
        is_closing: false,
        ending: watch::channel(None).1,
        answers: JoinSet::new(),
        reloads: JoinSet::new(),
        progress,
        waiting: HashMap::new(),
    };
    if let Err(error) = conversation.run(reports).await {
        tracing::debug!("a page's host is gone: {error}");
    }
}

impl Conversation {
    async fn run(
        &mut self,
        mut reports: mpsc::UnboundedReceiver<ToHost>,
    ) -> Result<(), axum::Error> {
        let mut changes = self.viewer.changes.subscribe();
        changes.mark_changed();
        let mut pings = self.viewer.pings.subscribe();
        pings.mark_changed();
        let settings = self.viewer.preferences.settings().await.unwrap_or_default();
        self.send(ToHost::Appearance { language: settings.language, theme: settings.theme })
            .await?;
        loop {
            tokio::select! {
                message = self.socket.recv() => match message.transpose()? {
                    Some(Message::Text(text)) => self.take(&text),
                    Some(Message::Close(_)) | None => return Ok(()),
                    Some(_) => {}
                },
                Ok(()) = changes.changed() => self.send_changes().await?,
                Ok(()) = self.ending.changed() => self.send_ending().await?,
                Ok(()) = pings.changed() => self.send(ToHost::Ping).await?,
                Some(report) = reports.recv() => self.send(report).await?,
                Some(finished) = self.answers.join_next() => {
                    while let Ok(report) = reports.try_recv() {
                        self.send(report).await?;
                    }
                    // The others were cancelled.
                    if let Ok((request, answer)) = finished {
                        self.waiting.remove(&request);
                        self.send(ToHost::Answer { request, answer }).await?;
                    }
                }
            }
        }
    }

    fn take(&mut self, text: &str) {
        let viewer = self.viewer.clone();
        let message = match serde_json::from_str(text) {
            Ok(message) => message,
            Err(error) => return tracing::warn!("a page's host sent a bad message: {error}"),
        };
        match message {
            FromHost::PageSaid { showing, message } => {
                viewer.record(showing, Frame::new(Direction::ToServer, Content::Message, message));
            }
            FromHost::HostSaid { showing, message } => {
                viewer.record(showing, Frame::new(Direction::ToClient, Content::Message, message));
            }
            FromHost::PageThrew { showing, error } => viewer.note_script_error(showing, &error),
            FromHost::PageBlocked { showing, directive, address } => {
                viewer.note_blocked(showing, |page| {
                    Some(BlockedLoad::new(&directive, &address, page))
                });
            }
            FromHost::Alive => viewer.alive.notify_waiters(),
            FromHost::Unloaded { showing } => viewer.end_recording(showing),
            FromHost::Request { request, method, params } => {
                let progress = self.progress.clone();
                let on_progress = move |report: RawObject| {
                    if progress
                        .send(ToHost::Progress { request, params: report.to_line() })
                        .is_err()
                    {
                        tracing::debug!("progress came after a page's host had gone");
                    }
                };
                let answering =
                    async move { (request, viewer.answer(&method, &params, on_progress).await) };
                self.waiting.insert(request, self.answers.spawn(answering));
            }
            FromHost::Cancel { request } => {
                if let Some(answering) = self.waiting.remove(&request) {
                    answering.abort();
                }
            }
            FromHost::Decide { question, decision } => viewer.approvals.decide(question, decision),
            FromHost::SetNetwork { showing, network } => viewer.set_network(showing, network),
            FromHost::Reload => {
                while self.reloads.try_join_next().is_some() {}
                self.reloads.spawn(async move { viewer.reload().await });
            }
        }
    }

    async fn send_changes(&mut self) -> Result<(), axum::Error> {
        if let Some((showing, call)) = self.viewer.showing_after(self.showing) {
            self.showing = showing.id;
            self.ending = call.ending.subscribe();
            self.ending.mark_changed();
            self.send(ToHost::Showing { showing }).await?;
        }
        let status = self.viewer.status();
        if status != self.status {
            self.status = status.clone();
            self.send(ToHost::Status { status }).await?;
        }
        if self.viewer.is_closing() && !self.is_closing {
            self.is_closing = true;
            self.send(ToHost::Close).await?;
        }
        Ok(())
    }

    async fn send_ending(&mut self) -> Result<(), axum::Error> {
        let Some(ending) = self.ending.borrow_and_update().clone() else { return Ok(()) };
        self.send(ToHost::Ending { showing: self.showing, ending }).await
    }

    async fn send(&mut self, message: ToHost) -> Result<(), axum::Error> {
        let json = serde_json::to_string(&message).expect("plain data");
        self.socket.send(Message::text(json)).await
    }
}
