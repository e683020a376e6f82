use std::process::ExitStatus;

use crate::Exit;

/// How a relay's process should end, once its log is flushed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    Code(i32),
    Signal(i32),
}

impl Ending {
    pub(super) fn of(status: Option<ExitStatus>) -> Self {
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
                signal_hook::low_level::emulate_default_handler(signal).ok();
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
        let stream = |number: i32| Some((number, tokio::signal::unix::signal(number.into()).ok()?));
        Self {
            streams: [SIGTERM, SIGINT, SIGHUP, SIGQUIT].into_iter().filter_map(stream).collect(),
        }
    }

    #[cfg(unix)]
    pub async fn next(&mut self) -> i32 {
        use std::task::Poll;
        std::future::poll_fn(|context| {
            let caught = self.streams.iter_mut().find_map(|(number, stream)| {
                stream.poll_recv(context).is_ready().then_some(*number)
            });
            caught.map_or(Poll::Pending, Poll::Ready)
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
        if tokio::signal::ctrl_c().await.is_err() {
            std::future::pending::<()>().await;
        }
        SIGINT
    }
}
