use std::process::ExitStatus;

use crate::Exit;

/// How a relay's process should end, once its log is flushed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    Code(i32),
    Signal(i32),
}

impl Ending {
    pub fn of(status: Option<ExitStatus>) -> Self {
        match Exit::of(status) {
            Exit::Code(code) => Self::Code(code),
            Exit::Signal(signal) => Self::Signal(signal),
            Exit::Unknown => Self::Code(1),
        }
    }

    /// Ends this process as the server's ended, so the client sees the same status.
    pub fn exit(self) -> ! {
        match self {
            Self::Code(code) => std::process::exit(code),
            Self::Signal(signal) => {
                #[cfg(unix)]
                if let Err(error) = signal_hook::low_level::emulate_default_handler(signal) {
                    tracing::debug!(%error, signal, "cannot end by the server's signal");
                }
                std::process::exit(128 + signal)
            }
        }
    }
}

/// The signals that ask a process to stop. They are caught from the moment this is made.
pub struct Signals {
    #[cfg(unix)]
    streams: Vec<(i32, tokio::signal::unix::Signal)>,
}

impl Signals {
    #[cfg(unix)]
    pub fn catch() -> Self {
        use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
        let mut streams = Vec::new();
        for number in [SIGTERM, SIGINT, SIGHUP, SIGQUIT] {
            match tokio::signal::unix::signal(number.into()) {
                Ok(stream) => streams.push((number, stream)),
                Err(error) => tracing::warn!(%error, signal = number, "cannot catch a signal"),
            }
        }
        Self { streams }
    }

    #[cfg(unix)]
    pub async fn next(&mut self) -> i32 {
        use std::task::Poll;
        std::future::poll_fn(|context| {
            for (number, stream) in &mut self.streams {
                if stream.poll_recv(context).is_ready() {
                    return Poll::Ready(*number);
                }
            }
            Poll::Pending
        })
        .await
    }

    #[cfg(windows)]
    pub fn catch() -> Self {
        Self {}
    }

    #[cfg(windows)]
    pub async fn next(&mut self) -> i32 {
        const SIGINT: i32 = 2;
        if let Err(error) = tokio::signal::ctrl_c().await {
            tracing::warn!(%error, "cannot catch Ctrl-C");
            std::future::pending::<()>().await;
        }
        SIGINT
    }
}
