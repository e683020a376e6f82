//! What is left to do when a newer mcplumb first meets an older one's data.

use mcplumb_clients::Record;
use mcplumb_findings::{Result, mask};

use crate::Workbench;
use crate::store::from_json;
use crate::vault::is_sealed;

impl Workbench {
    /// A step that fails loses nothing, and is tried again at the next start.
    pub async fn finish_upgrade(&self) {
        crate::installed_tap::refresh(&self.surroundings.data_dir);
        if let Ok(true) = self.store.has_unsealed_secrets().await
            && let Err(problem) = self.seal_old_secrets().await
        {
            tracing::warn!("stored secrets were not sealed: {problem}");
        }
    }

    async fn seal_old_secrets(&self) -> Result<()> {
        let _turn = self.store.lock().await?;
        self.secrets.remember_all().await;
        self.seal_old_changes().await?;
        for call in self.stored_calls(&[]).await? {
            self.store_call(&call).await?;
        }
        for server in self.store.unsealed_typed_in_servers().await? {
            self.typed_in.keep(&server).await?;
        }
        self.store.delete_unsealed_typed_in_servers().await?;
        self.store.erase_deleted_bytes().await?;
        self.store.mark_secrets_sealed().await
    }

    async fn seal_old_changes(&self) -> Result<()> {
        let mut changes = self.store.changes().await?;
        changes.retain(|change| !is_sealed(&change.record));
        // All first, because one change's diff may show a secret that only another's record names.
        for change in &changes {
            from_json::<Record>(&change.record)?.remember_secrets();
        }
        for change in changes {
            let mut diffs = change.diffs()?;
            for file in &mut diffs {
                file.diff = mask::text(&file.diff);
            }
            let sealed = self.vault.seal(&change.record).await?;
            self.store.replace_change_contents(change.id, &diffs, &sealed).await?;
        }
        Ok(())
    }
}
