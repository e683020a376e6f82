//! The bridge's own standard streams.

use std::io;

use tokio::io::AsyncWriteExt;
use tokio::sync::mpsc;

use crate::lines::{Line, LineSplitter};
use crate::relay::blocking_io::{CHUNK_BYTES, read_chunk};

pub fn read_lines() -> mpsc::Receiver<Line> {
    let (sender, receiver) = mpsc::channel(4);
    std::thread::spawn(move || {
        let send = |line| {
            if sender.blocking_send(line).is_err() {
                tracing::debug!("a line came after the bridge had stopped");
            }
        };
        let mut splitter = LineSplitter::default();
        let mut buffer = vec![0; CHUNK_BYTES];
        while let Some(chunk) = read_chunk(&mut io::stdin(), &mut buffer) {
            for line in splitter.push(chunk) {
                send(line);
            }
        }
        if let Some(rest) = splitter.finish() {
            send(rest);
        }
    });
    receiver
}

/// An HTTP body may be spread over lines, which stdio cannot carry. In JSON they are only white
/// space.
pub async fn write_line(mut message: Vec<u8>) {
    message.truncate(message.trim_ascii_end().len());
    for byte in &mut message {
        if matches!(byte, b'\r' | b'\n') {
            *byte = b' ';
        }
    }
    message.push(b'\n');
    if let Err(error) = write_and_flush(&message).await {
        tracing::debug!(%error, "cannot write to the client");
    }
}

async fn write_and_flush(bytes: &[u8]) -> io::Result<()> {
    let mut stdout = tokio::io::stdout();
    stdout.write_all(bytes).await?;
    stdout.flush().await
}
