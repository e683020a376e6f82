//! The log as a stream of frames, oldest first, for a terminal.

use std::collections::VecDeque;
use std::sync::Arc;

use mcplumb_findings::Result;
use mcplumb_traffic::{Filter, FrameLine, Log, LogChanges, Masker, ServerPlaces, StoredFrame};

use super::TrafficView;

/// How far back following starts, unless it is told.
const FOLLOW_FROM: u32 = 20;
const SHOWN_BYTES: usize = 2000;
/// More than is shown, so that a secret at the edge is still recognised.
const MASKED_BYTES: usize = 8 * SHOWN_BYTES;

#[derive(Clone, Copy)]
pub struct FrameStreamOptions {
    /// Start this many frames before the end.
    pub last: Option<u32>,
    /// Wait for new frames at the end.
    pub follow: bool,
    /// Whole and unmasked, for a program. For people they are masked and cut short.
    pub exact: bool,
}

pub struct StreamedFrame {
    pub line: FrameLine,
    /// Microseconds.
    pub time: i64,
    /// Its whole size, if the line has only its start.
    pub cut_from: Option<i64>,
    /// What sets its server apart from others of that name.
    pub place: Option<String>,
}

pub struct FrameStream<'a> {
    log: &'a Log,
    filter: Filter,
    options: FrameStreamOptions,
    /// None unless it follows the log.
    changes: Option<LogChanges>,
    cursor: i64,
    page: VecDeque<StoredFrame>,
    places: Arc<ServerPlaces>,
    masker: Masker,
    /// None has no end.
    frames_left: Option<u32>,
}

impl TrafficView {
    pub async fn frames(
        &self,
        filter: &str,
        options: FrameStreamOptions,
    ) -> Result<FrameStream<'_>> {
        let filter = Filter::parse(filter)?;
        let log = self.log.reader().await?;
        // Before the cursor is placed, so that no frame slips in between.
        let changes = if options.follow { Some(log.changes().await?) } else { None };
        let cursor = match options.last {
            Some(last) => log.cursor_before_last(&filter, last).await?,
            None if options.follow => log.cursor_before_last(&filter, FOLLOW_FROM).await?,
            None => 0,
        };
        if !options.exact {
            self.secrets.remember_for_traffic().await?;
        }
        Ok(FrameStream {
            log,
            filter,
            options,
            changes,
            cursor,
            page: VecDeque::new(),
            places: Arc::default(),
            masker: log.masker_after(cursor).await?,
            frames_left: if options.follow { None } else { options.last },
        })
    }
}

impl FrameStream<'_> {
    pub async fn next(&mut self) -> Result<Option<StreamedFrame>> {
        match &mut self.frames_left {
            Some(0) => return Ok(None),
            Some(left) => *left -= 1,
            None => {}
        }
        loop {
            if let Some(frame) = self.page.pop_front() {
                return Ok(Some(self.prepare(frame)));
            }
            let read = self.read_page().await;
            if self.changes.as_ref().is_some_and(LogChanges::is_gone) {
                // The cursor means nothing in the log that takes its place.
                self.page.clear();
            } else {
                read?;
            }
            if self.page.is_empty() {
                if !self.options.follow {
                    return Ok(None);
                }
                self.wait_for_more().await;
            }
        }
    }

    async fn read_page(&mut self) -> Result<()> {
        self.page = self.log.frames_after(&self.filter, &mut self.cursor).await?.into();
        self.places = self.log.places().await?;
        Ok(())
    }

    async fn wait_for_more(&mut self) {
        let Some(changes) = &mut self.changes else { return };
        changes.next().await;
        if changes.is_new_log() {
            self.cursor = 0;
            self.masker = Masker::default();
        }
    }

    fn prepare(&mut self, mut frame: StoredFrame) -> StreamedFrame {
        let (time, size) = (frame.time, frame.size);
        if self.options.exact {
            return StreamedFrame { line: frame.into(), time, cut_from: None, place: None };
        }
        frame.raw.truncate(MASKED_BYTES);
        let mut line = FrameLine::from(self.masker.mask(frame));
        let is_cut = line.raw.len() > SHOWN_BYTES || size as usize > MASKED_BYTES;
        line.raw.truncate(line.raw.floor_char_boundary(SHOWN_BYTES));
        let place = self.places.of(line.server_id.as_deref());
        StreamedFrame { line, time, cut_from: if is_cut { Some(size) } else { None }, place }
    }
}
