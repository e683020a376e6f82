//! Streams as queues of lines. No queue is bounded, so a side that does not read holds up nothing.

use std::io::{Read, Write};
use std::thread::JoinHandle;

use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use crate::lines::{Line, LineSplitter};
use crate::relay::blocking_io::{CHUNK_BYTES, read_chunk, write_all};
use crate::{Content, Direction, Frame};

/// Each line is a frame with the time at which it came. One that has no end is `Stray`.
pub fn read_lines(
    mut from: impl Read + Send + 'static,
    direction: Direction,
) -> UnboundedReceiver<Frame> {
    let (sender, receiver) = unbounded_channel();
    std::thread::spawn(move || {
        let send = |Line { bytes, ended }| {
            let content = if ended { Content::Message } else { Content::Stray };
            sender.send(Frame::new(direction, content, bytes)).is_ok()
        };
        let (mut buffer, mut splitter) = (vec![0; CHUNK_BYTES], LineSplitter::default());
        while let Some(chunk) = read_chunk(&mut from, &mut buffer) {
            if !splitter.push(chunk).into_iter().all(send) {
                return;
            }
        }
        splitter.finish().map(send);
    });
    receiver
}

/// Its stream is closed once this is dropped and all is written.
pub struct Writer {
    sender: UnboundedSender<Vec<u8>>,
    thread: JoinHandle<()>,
}

impl Writer {
    pub fn new(mut to: impl Write + Send + 'static) -> Self {
        let (sender, mut receiver) = unbounded_channel::<Vec<u8>>();
        let thread = std::thread::spawn(move || {
            while receiver.blocking_recv().is_some_and(|bytes| write_all(&mut to, &bytes).is_ok()) {
            }
        });
        Self { sender, thread }
    }

    pub fn write_line(&self, mut bytes: Vec<u8>) {
        bytes.push(b'\n');
        if self.sender.send(bytes).is_err() {
            tracing::debug!("a stream's reader has gone");
        }
    }

    pub async fn finish(self) {
        drop(self.sender);
        while !self.thread.is_finished() {
            tokio::time::sleep(std::time::Duration::from_millis(2)).await;
        }
    }
}
