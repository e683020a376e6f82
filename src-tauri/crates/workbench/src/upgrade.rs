//! What is left to do when a newer mcplumb first meets an older one's data.

use mcplumb_clients::{FileDiff, Record, Server};
use mcplumb_findings::{Result, mask};

use crate::Workbench;
use crate::store::{DATABASE, from_json, to_json};
use crate::vault::is_sealed;

const MARKER: &str = "has-unsealed-secrets";

impl Workbench {
    /// A step that fails loses nothing, and is tried again at the next start.
    pub async fn finish_upgrade(&self) {
        self.refresh_installed_tap();
        if let Ok(true) = self.setting(MARKER).await
            && let Err(problem) = self.seal_old_secrets().await
        {
            self.note_in_own_log(&format!("stored secrets were not sealed: {problem}"));
        }
    }

    async fn seal_old_secrets(&self) -> Result<()> {
        let _turn = DATABASE.take_turn(&self.surroundings.data_dir).await?;
        self.remember_secrets().await;
        self.seal_old_changes().await?;
        for call in self.stored_calls(&[]).await? {
            self.store_call(&call).await?;
        }
        let store = self.store().await?;
        let typed_in = sqlx::query_scalar("SELECT value FROM settings WHERE name LIKE 'direct/%'");
        let typed_in: Vec<String> = store.checked(typed_in.fetch_all(&store.pool).await)?;
        for server in typed_in {
            self.keep_typed_in(&from_json::<Server>(&server)?).await?;
        }
        self.execute("DELETE FROM settings WHERE name LIKE 'direct/%'", &[]).await?;
        // The old bytes would otherwise stay in free pages and in the write-ahead log.
        self.execute("VACUUM", &[]).await?;
        self.execute("PRAGMA wal_checkpoint(TRUNCATE)", &[]).await?;
        self.execute("DELETE FROM settings WHERE name = ?", &[Some(MARKER)]).await
    }

    async fn seal_old_changes(&self) -> Result<()> {
        let store = self.store().await?;
        let rows =
            sqlx::query_as("SELECT id, diffs, record FROM changes").fetch_all(&store.pool).await;
        let mut rows: Vec<(i64, String, String)> = store.checked(rows)?;
        rows.retain(|(_, _, record)| !is_sealed(record));
        for (_, _, record) in &rows {
            from_json::<Record>(record)?.remember_secrets();
        }
        for (id, diffs, record) in rows {
            let mut diffs: Vec<FileDiff> = from_json(&diffs)?;
            for file in &mut diffs {
                file.diff = mask::text(&file.diff);
            }
            let values = [to_json(&diffs)?, self.seal(&record).await?, id.to_string()];
            let values = values.each_ref().map(|value| Some(value.as_str()));
            self.execute("UPDATE changes SET diffs = ?, record = ? WHERE id = ?", &values).await?;
        }
        Ok(())
    }
}
