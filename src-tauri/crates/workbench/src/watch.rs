//! Turns changes on disk into topics, for a front that stays open.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use notify::{EventKind, RecursiveMode, Watcher};

use crate::{Topic, Workbench};

/// An editor's save is often several events.
const SETTLE: Duration = Duration::from_millis(60);

impl Workbench {
    pub fn start_watching(self: &Arc<Self>) {
        tokio::spawn(self.clone().watch_files());
        tokio::spawn(self.clone().watch_traffic());
        let workbench = self.clone();
        tokio::spawn(async move { workbench.finish_upgrade().await });
    }

    /// Watches folders and not files, so a file that is replaced by rename or does not exist yet is seen too.
    async fn watch_files(self: Arc<Self>) {
        let (sender, mut changed) = tokio::sync::mpsc::unbounded_channel();
        let mut topics = self.events.subscribe();
        let mut folders = HashSet::new();
        loop {
            let mut catalog = self.files.catalog().await;
            for switch in
                mcplumb_clients::CLIENTS.iter().filter_map(|client| client.models.as_ref())
            {
                catalog.in_use(switch).ok();
            }
            let mut paths = catalog.watched_paths();
            drop(catalog);
            paths.insert(self.events.stamp_file());
            let nearest = |paths: &HashSet<PathBuf>| -> HashSet<PathBuf> {
                paths
                    .iter()
                    .filter_map(|path| {
                        path.ancestors().skip(1).find(|folder| folder.is_dir()).map(PathBuf::from)
                    })
                    .collect()
            };
            let before = std::mem::replace(&mut folders, nearest(&paths));

            let (sender, concerned) = (sender.clone(), paths.clone());
            let watcher =
                notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
                    let concerns_us = |event: notify::Event| {
                        let leads_to_ours = |changed: &PathBuf| {
                            concerned.iter().any(|path| path.starts_with(changed))
                        };
                        event.need_rescan()
                            || (!matches!(event.kind, EventKind::Access(_))
                                && event.paths.iter().any(leads_to_ours))
                    };
                    if event.is_ok_and(concerns_us) {
                        sender.send(()).ok();
                    }
                });
            let Ok(mut watcher) =
                watcher.inspect_err(|error| tracing::warn!("files are not watched: {error}"))
            else {
                return;
            };
            folders
                .iter()
                .for_each(|folder| drop(watcher.watch(folder, RecursiveMode::NonRecursive)));
            // A folder that appeared meanwhile has to be watched from inside.
            if nearest(&paths) != folders {
                continue;
            }
            // Told only now, so that whatever changed while nothing was watching is read as well.
            if !before.is_empty() {
                self.events.announce(Topic::Files);
            }
            topics = topics.resubscribe();
            let places_changed =
                async { while !matches!(topics.recv().await, Ok(Topic::Files)) {} };
            tokio::select! {
                _ = changed.recv() => {}
                () = places_changed => {}
            }
            tokio::time::sleep(SETTLE).await;
            while changed.try_recv().is_ok() {}
        }
    }

    async fn watch_traffic(self: Arc<Self>) {
        let mut upkeep = tokio::time::interval(Duration::from_secs(2));
        let (log, mut changes) = loop {
            upkeep.tick().await;
            if let Ok(log) = self.log.reader().await
                && let Ok(changes) = log.changes().await
            {
                break (log, changes);
            }
        };
        loop {
            tokio::select! {
                () = changes.next() => {
                    self.log.clear_trouble();
                    self.events.announce(Topic::Traffic);
                }
                _ = upkeep.tick() => drop(log.settle().await),
            }
        }
    }
}
