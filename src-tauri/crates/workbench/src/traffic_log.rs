//! This process's way into the traffic log: one recorder to write, and one pool to read.

use std::sync::Arc;
use std::time::Duration;

use mcplumb_doctor::Seen;
use mcplumb_findings::{Code, Problem, Result, text};
use mcplumb_mcp::Frame;
use mcplumb_traffic::{Exchange, Filter, Label, Log, Recorder, Recording, StoredFrame};
use parking_lot::Mutex;
use tokio::sync::OnceCell;

use crate::events::{Events, Topic};
use crate::recorded::KeptReviews;
use crate::{Surroundings, blocking};

/// Enough of a frame for the doctor's rules.
pub const JUDGED_BYTES: i64 = 256 << 10;
const SHUTDOWN_LIMIT: Duration = Duration::from_secs(10);

pub struct TrafficLog {
    surroundings: Arc<Surroundings>,
    recorder: Recorder,
    reader: OnceCell<Log>,
    /// Why this process cannot store frames at present.
    trouble: Arc<Mutex<Option<Problem>>>,
    pub(crate) reviews: KeptReviews,
}

impl TrafficLog {
    pub fn new(surroundings: &Arc<Surroundings>, events: &Arc<Events>) -> Arc<Self> {
        let trouble = Arc::new(Mutex::new(None));
        let on_trouble = {
            let (trouble, events) = (trouble.clone(), events.clone());
            move |problem: &Problem| {
                *trouble.lock() = Some(problem.clone());
                events.announce(Topic::Traffic);
            }
        };
        let recorder = Recorder::new(&surroundings.data_dir, on_trouble);
        let surroundings = surroundings.clone();
        Arc::new(Self {
            surroundings,
            recorder,
            reader: OnceCell::new(),
            trouble,
            reviews: KeptReviews::default(),
        })
    }

    pub fn record(&self, label: Label) -> Recording {
        self.recorder.open(label)
    }

    pub fn never_store(&self, secret: &str) {
        self.recorder.never_store(secret);
    }

    /// Waits until what has been recorded can be read, for at most `limit`.
    pub async fn flush(&self, limit: Duration) {
        let recorder = self.recorder.clone();
        blocking(move || recorder.flush(limit)).await;
    }

    /// Stores what is left. Returns why some of it could not be stored.
    pub async fn finish(&self) -> Option<Problem> {
        let recorder = self.recorder.clone();
        let lost_frames = blocking(move || recorder.finish(SHUTDOWN_LIMIT)).await;
        if lost_frames > 0 { self.trouble() } else { None }
    }

    pub fn trouble(&self) -> Option<Problem> {
        self.trouble.lock().clone()
    }

    pub fn clear_trouble(&self) {
        *self.trouble.lock() = None;
    }

    pub fn exists(&self) -> bool {
        mcplumb_traffic::exists(&self.surroundings.data_dir)
    }

    pub async fn reader(&self) -> Result<&Log> {
        self.reader.get_or_try_init(|| Log::open(&self.surroundings.data_dir)).await
    }

    pub async fn exchange(&self, id: i64) -> Result<Exchange> {
        let filter = Filter::parse(&format!("id:{id}"))?;
        let Some(exchange) = self.reader().await?.exchanges(&filter, None, 1).await?.pop() else {
            let message = text!("This exchange is no longer in the log.", "该交互已不在日志中。");
            return Err(Problem::new(Code::NoSuchExchange, message));
        };
        Ok(exchange)
    }

    /// Each frame is cut at `byte_limit`.
    pub async fn exchange_with_frames(
        &self,
        id: i64,
        byte_limit: i64,
    ) -> Result<(Exchange, Vec<StoredFrame>)> {
        let exchange = self.exchange(id).await?;
        let frames = self.reader().await?.frames_of(id, byte_limit).await?;
        Ok((exchange, frames))
    }

    /// A log that cannot be read has none: the doctor then goes by its other evidence.
    pub async fn newest_connection_frames(&self, label: &Label) -> Vec<Seen> {
        match self.sample_newest_connection(label).await {
            Ok(frames) => frames.iter().map(as_evidence).collect(),
            Err(problem) => {
                tracing::debug!("recorded traffic is left out: {problem}");
                Vec::new()
            }
        }
    }

    async fn sample_newest_connection(&self, label: &Label) -> Result<Vec<StoredFrame>> {
        let log = self.reader().await?;
        match log.connections(Some(label), 1).await?.first() {
            Some(connection) => log.sample(connection.id, JUDGED_BYTES).await,
            None => Ok(Vec::new()),
        }
    }
}

pub fn as_evidence(stored: &StoredFrame) -> Seen {
    let frame = Frame {
        by_mcplumb: stored.by_mcplumb,
        time: stored.time,
        head: stored.head.clone().map(Box::new),
        ..Frame::new(stored.direction, stored.kind.content_of(&stored.raw), stored.raw.clone())
    };
    Seen { frame, exchange: Some(stored.exchange_id), size: stored.size as usize }
}
