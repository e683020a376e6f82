//! The bridge's own standard streams.

use std::io::Read;

use tokio::io::AsyncWriteExt;
use tokio::sync::mpsc;

use crate::lines::{Line, Lines};
use crate::relay::tap::patiently;

pub fn read_lines() -> mpsc::Receiver<Line> {
    let (sender, receiver) = mpsc::channel(4);
    std::thread::spawn(move || {
        let (mut lines, mut chunk) = (Lines::default(), vec![0; 64 * 1024]);
        while let Ok(count @ 1..) = patiently(|| std::io::stdin().read(&mut chunk)) {
            for line in lines.push(&chunk[..count]) {
                sender.blocking_send(line).ok();
            }
        }
        if let Some(rest) = lines.finish() {
            sender.blocking_send(rest).ok();
        }
    });
    receiver
}

/// An HTTP body may be spread over lines, which stdio cannot carry. In JSON they are only white space.
pub async fn write_line(mut message: Vec<u8>) {
    message.truncate(message.trim_ascii_end().len());
    for byte in &mut message {
        if matches!(byte, b'\r' | b'\n') {
            *byte = b' ';
        }
    }
    message.push(b'\n');
    let mut stdout = tokio::io::stdout();
    stdout.write_all(&message).await.ok();
    stdout.flush().await.ok();
}
