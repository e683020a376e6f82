//! Turns one HTTP exchange into frames.

use std::sync::atomic::{AtomicU64, Ordering};

use mcplumb_findings::{Problem, mask};
use mcplumb_web::Event;

use crate::{Content, Direction, Frame, HttpHead, Observer};

/// Records one HTTP exchange, putting each head on the first frame that follows it.
pub struct Tracer {
    observer: Observer,
    http_exchange: u64,
    pub session: u64,
    head: Option<Box<HttpHead>>,
}

impl Tracer {
    pub fn new(observer: &Observer) -> Self {
        // Zero is for the frames of stdio.
        static NEXT_HTTP_EXCHANGE: AtomicU64 = AtomicU64::new(1);
        Self {
            observer: observer.clone(),
            http_exchange: NEXT_HTTP_EXCHANGE.fetch_add(1, Ordering::Relaxed),
            session: 0,
            head: None,
        }
    }

    pub fn request(&mut self, head: Box<HttpHead>, content: Content, body: &[u8]) {
        self.head = Some(head);
        let content = if body.is_empty() { Content::Http } else { content };
        self.emit(Frame::new(Direction::ToServer, content, body));
    }

    pub fn response(&mut self, head: Box<HttpHead>) {
        self.head = Some(head);
    }

    pub fn received(&mut self, content: Content, bytes: impl Into<Vec<u8>>) {
        self.emit(Frame::new(Direction::ToClient, content, bytes));
    }

    /// Records an event, and returns its data if it is a message.
    pub fn event(&mut self, event: Event) -> Option<Vec<u8>> {
        if !event.stray.is_empty() {
            self.received(Content::Stray, event.stray);
        }
        if event.data.is_empty() {
            return None;
        }
        match event.name.as_deref() {
            None | Some("message" | "") => {
                self.received(Content::Message, event.data.clone());
                Some(event.data)
            }
            Some(name) => {
                let data = mask::text(&String::from_utf8_lossy(&event.data));
                self.received(Content::Http, format!("event: {name}\ndata: {data}"));
                None
            }
        }
    }

    /// Records a failure, and gives it back.
    pub fn failed(&mut self, problem: Problem) -> Problem {
        self.flush();
        self.emit(Frame::failure(&problem));
        problem
    }

    /// Records a head that no frame has carried yet.
    pub fn flush(&mut self) {
        if self.head.is_some() {
            self.received(Content::Http, []);
        }
    }

    fn emit(&mut self, frame: Frame) {
        (self.observer)(Frame {
            head: self.head.take(),
            http_exchange: self.http_exchange,
            session: self.session,
            ..frame
        });
    }
}

impl Drop for Tracer {
    fn drop(&mut self) {
        self.flush();
    }
}
