//! Takes frames without ever blocking their sender, and stores them from a thread of its own.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock};
use std::time::{Duration, Instant};

use mcplumb_findings::Problem;
use mcplumb_mcp::{Frame, Observer, now_micros};

use crate::pairing::Pairing;
use crate::store::Store;
use crate::writer::{Batch, Connection};
use crate::{Label, gaps, upkeep};

/// Frames that wait for the database may take this much memory. Beyond it they are counted instead.
const MAX_QUEUED_BYTES: usize = 96 << 20;
const FRAME_OVERHEAD: usize = 256;
/// Gathers a burst into one commit.
const GATHER: Duration = Duration::from_millis(20);
const RETRY: Duration = Duration::from_millis(250);
/// Keeps each turn at the database short, so other writers get theirs.
const FRAMES_PER_COMMIT: usize = 5000;

#[derive(Clone)]
pub struct Recorder(Arc<Shared>);

struct Shared {
    folder: PathBuf,
    on_trouble: Box<dyn Fn(&Problem) + Send + Sync>,
    queue: Mutex<Queue>,
    changed: Condvar,
    /// Of frames that are queued or on their way to the database.
    bytes: AtomicUsize,
    started: OnceLock<()>,
}

#[derive(Default)]
struct Queue {
    items: std::collections::VecDeque<(Arc<Connection>, Item)>,
    /// Frames accepted or dropped, whose fate the log does not hold yet.
    unstored: u64,
    /// Items that are not stored yet, ends of connections included.
    unfinished: usize,
    last_label: Option<Label>,
    trouble: Option<Problem>,
    hurry: bool,
}

enum Item {
    Frame(Frame),
    Gap(u64),
    End,
}

/// One connection. It ends when this is dropped.
pub struct Recording(Arc<Open>);

struct Open {
    shared: Arc<Shared>,
    connection: Arc<Connection>,
    dropped: AtomicU64,
    ended: AtomicBool,
}

impl Recorder {
    /// `on_trouble` hears of each new reason why storing fails.
    pub fn new(folder: &Path, on_trouble: impl Fn(&Problem) + Send + Sync + 'static) -> Self {
        let (queue, changed, bytes, started) = Default::default();
        Self(Arc::new(Shared {
            folder: folder.to_owned(),
            on_trouble: Box::new(on_trouble),
            queue,
            changed,
            bytes,
            started,
        }))
    }

    pub fn open(&self, label: Label) -> Recording {
        self.0.started.get_or_init(|| {
            let shared = self.0.clone();
            std::thread::spawn(move || {
                tokio::runtime::Builder::new_current_thread()
                    .enable_time()
                    .build()
                    .map(|runtime| runtime.block_on(shared.store_for_ever()))
            });
        });
        self.0.queue().last_label = Some(label.clone());
        let connection = Connection::new(label, now_micros());
        Recording(Arc::new(Open {
            shared: self.0.clone(),
            connection,
            dropped: AtomicU64::new(0),
            ended: AtomicBool::new(false),
        }))
    }

    /// Waits until all is stored, for at most `limit`, and only briefly if storing fails. Returns whether it is.
    pub fn flush(&self, limit: Duration) -> bool {
        let started = Instant::now();
        let mut queue = self.0.queue();
        queue.hurry = true;
        self.0.changed.notify_all();
        while queue.unfinished > 0
            && started.elapsed()
                < if queue.trouble.is_some() { limit.min(Duration::from_secs(2)) } else { limit }
        {
            queue = self
                .0
                .changed
                .wait_timeout(queue, Duration::from_millis(50))
                .expect("not poisoned")
                .0;
        }
        queue.hurry = false;
        queue.unfinished == 0
    }

    /// Flushes before the process ends. Returns how many frames are lost, and leaves word of them for the log.
    pub fn finish(&self, limit: Duration) -> u64 {
        self.flush(limit);
        let queue = self.0.queue();
        if let Some(label) = queue.last_label.as_ref().filter(|_| queue.unstored > 0) {
            upkeep::leave_word_of_loss(&self.0.folder, label, queue.unstored);
        }
        queue.unstored
    }
}

impl Recording {
    pub fn observer(&self) -> Observer {
        let open = self.0.clone();
        Arc::new(move |frame| open.record(frame))
    }

    /// The connection's id in the log, once something of it is stored.
    pub fn id(&self) -> Option<i64> {
        self.0.connection.row.latest()
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        self.0.ended.store(true, Relaxed);
        self.0.enqueue(Item::End);
    }
}

impl Open {
    fn record(&self, frame: Frame) {
        if self.shared.bytes.load(Relaxed) > MAX_QUEUED_BYTES {
            self.dropped.fetch_add(1, Relaxed);
            self.shared.queue().unstored += 1;
            return;
        }
        self.shared.bytes.fetch_add(frame.bytes.len() + FRAME_OVERHEAD, Relaxed);
        self.enqueue(Item::Frame(frame));
        // A straggler must not leave its connection looking open.
        if self.ended.load(Relaxed) {
            self.enqueue(Item::End);
        }
    }

    fn enqueue(&self, item: Item) {
        let gap = Some(self.dropped.swap(0, Relaxed)).filter(|dropped| *dropped > 0).map(Item::Gap);
        let mut queue = self.shared.queue();
        let was_idle = queue.unfinished == 0;
        queue.unstored += u64::from(matches!(item, Item::Frame(_)));
        for item in gap.into_iter().chain([item]) {
            queue.unfinished += 1;
            queue.items.push_back((self.connection.clone(), item));
        }
        if was_idle {
            self.shared.changed.notify_all();
        }
    }
}

impl Shared {
    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().expect("not poisoned")
    }

    async fn store_for_ever(&self) {
        let mut pairings: HashMap<*const Connection, (Arc<Connection>, Pairing)> = HashMap::new();
        let mut store = Store::new(&self.folder);
        loop {
            let items = self.next_items();
            let (count, mut frames, mut bytes) = (items.len(), 0, 0);
            let mut batches: Vec<Batch> = Vec::new();
            for (connection, item) in items {
                let key = Arc::as_ptr(&connection);
                let (_, pairing) =
                    pairings.entry(key).or_insert_with(|| (connection.clone(), Pairing::default()));
                let known =
                    batches.iter().rposition(|batch| Arc::ptr_eq(&batch.connection, &connection));
                let index = known.unwrap_or(batches.len());
                batches.extend(known.is_none().then(|| Batch::new(connection)));
                match item {
                    Item::Frame(frame) => {
                        (frames, bytes) = (frames + 1, bytes + frame.bytes.len() + FRAME_OVERHEAD);
                        batches[index].steps.push(pairing.place(frame));
                    }
                    Item::Gap(lost) => {
                        frames += lost;
                        batches[index].steps.push(gaps::unstored(lost));
                    }
                    Item::End => {
                        batches[index].ending.get_or_insert_default().extend(pairing.finish());
                        pairings.remove(&key);
                    }
                }
            }
            while let Err(problem) = store.commit(&mut batches).await {
                let previous = self.queue().trouble.replace(problem.clone());
                if previous.is_none_or(|previous| previous.code != problem.code) {
                    (self.on_trouble)(&problem);
                }
                tokio::time::sleep(RETRY).await;
            }
            self.bytes.fetch_sub(bytes, Relaxed);
            let mut queue = self.queue();
            (queue.unfinished, queue.unstored, queue.trouble) =
                (queue.unfinished - count, queue.unstored - frames, None);
            self.changed.notify_all();
        }
    }

    fn next_items(&self) -> Vec<(Arc<Connection>, Item)> {
        let queue = self
            .changed
            .wait_while(self.queue(), |queue| queue.items.is_empty())
            .expect("not poisoned");
        let is_gathering =
            |queue: &mut Queue| !queue.hurry && queue.items.len() < FRAMES_PER_COMMIT;
        let mut queue =
            self.changed.wait_timeout_while(queue, GATHER, is_gathering).expect("not poisoned").0;
        let count = queue.items.len().min(FRAMES_PER_COMMIT);
        queue.items.drain(..count).collect()
    }
}
