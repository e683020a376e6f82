//! A running program and its output. No wait is endless, and no program outlives its test.

use std::io::{Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

/// This only keeps a failing test from hanging.
const LIMIT: Duration = Duration::from_secs(90);

/// Retries until `check` holds.
#[track_caller]
pub fn wait_until(what: &str, mut check: impl FnMut() -> bool) {
    let deadline = Instant::now() + LIMIT;
    while !check() {
        assert!(Instant::now() < deadline, "never happened: {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub struct Process {
    child: Child,
    pub stdout: Output,
    pub stderr: Output,
}

pub struct Ended {
    /// None if a signal ended it.
    pub status: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Process {
    pub fn start(command: &mut Command) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let stdout = Output::collect(child.stdout.take().unwrap());
        let stderr = Output::collect(child.stderr.take().unwrap());
        Self { child, stdout, stderr }
    }

    pub fn send(&mut self, bytes: &[u8]) {
        self.child.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    /// Gives it no chance to clean up.
    pub fn kill(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }

    /// Closes its input, and waits for it to end.
    #[track_caller]
    pub fn finish(mut self) -> Ended {
        drop(self.child.stdin.take());
        wait_until("the program ends", || self.child.try_wait().unwrap().is_some());
        Ended {
            status: self.child.wait().unwrap().code(),
            stdout: self.stdout.read_to_end(),
            stderr: String::from_utf8_lossy(&self.stderr.read_to_end()).into_owned(),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

/// A stream that is read all the time, so that its writer never blocks.
pub struct Output {
    chunks: Receiver<Vec<u8>>,
    bytes: Vec<u8>,
}

impl Output {
    fn collect(mut stream: impl Read + Send + 'static) -> Self {
        let (sender, chunks) = mpsc::channel();
        std::thread::spawn(move || {
            let mut chunk = vec![0; 64 * 1024];
            while let Ok(count @ 1..) = stream.read(&mut chunk) {
                if sender.send(chunk[..count].to_vec()).is_err() {
                    break;
                }
            }
        });
        Self { chunks, bytes: Vec::new() }
    }

    #[track_caller]
    pub fn wait_for(&mut self, text: &str) {
        loop {
            let so_far = String::from_utf8_lossy(&self.bytes);
            if so_far.contains(text) {
                return;
            }
            match self.chunks.recv_timeout(LIMIT) {
                Ok(chunk) => self.bytes.extend(chunk),
                Err(error) => panic!("{text:?} never came ({error}), only {so_far:?}"),
            }
        }
    }

    #[track_caller]
    fn read_to_end(&mut self) -> Vec<u8> {
        loop {
            match self.chunks.recv_timeout(LIMIT) {
                Ok(chunk) => self.bytes.extend(chunk),
                Err(RecvTimeoutError::Disconnected) => return std::mem::take(&mut self.bytes),
                Err(RecvTimeoutError::Timeout) => panic!("a process still holds the stream open"),
            }
        }
    }
}
