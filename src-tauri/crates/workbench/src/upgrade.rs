//! What is left to do when a newer mcplumb first meets an older one's data.

use std::sync::Arc;

use mcplumb_clients::Record;
use mcplumb_findings::{Result, mask};

use crate::known_secrets::KnownSecrets;
use crate::saved_calls::SavedCalls;
use crate::store::{UserStore, from_json};
use crate::typed_in::TypedInServers;
use crate::vault::{Vault, is_sealed};
use crate::{Surroundings, installed_tap};

pub struct Upgrade {
    surroundings: Arc<Surroundings>,
    store: Arc<UserStore>,
    vault: Arc<Vault>,
    secrets: Arc<KnownSecrets>,
    typed_in: Arc<TypedInServers>,
    saved_calls: Arc<SavedCalls>,
}

impl Upgrade {
    pub(crate) fn new(
        surroundings: &Arc<Surroundings>,
        store: &Arc<UserStore>,
        vault: &Arc<Vault>,
        secrets: &Arc<KnownSecrets>,
        typed_in: &Arc<TypedInServers>,
        saved_calls: &Arc<SavedCalls>,
    ) -> Arc<Self> {
        Arc::new(Self {
            surroundings: surroundings.clone(),
            store: store.clone(),
            vault: vault.clone(),
            secrets: secrets.clone(),
            typed_in: typed_in.clone(),
            saved_calls: saved_calls.clone(),
        })
    }

    /// A step that fails loses nothing, and is tried again at the next start.
    pub async fn finish(&self) {
        installed_tap::refresh(&self.surroundings.data_dir);
        if let Some(former) = self.surroundings.former_data_dir() {
            installed_tap::refresh(&former);
        }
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
        for call in self.saved_calls.stored_calls(&[]).await? {
            self.saved_calls.store_call(&call).await?;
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
