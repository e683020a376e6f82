use mcplumb_findings::Result;

use super::UserStore;

impl UserStore {
    /// Sealed, and newest first.
    pub async fn typed_in_servers(&self) -> Result<Vec<String>> {
        let selection = sqlx::query_as("SELECT server FROM typed_in_servers ORDER BY rowid DESC");
        let rows: Vec<(String,)> = self.rows_if_any(selection).await?;
        Ok(rows.into_iter().map(|(sealed,)| sealed).collect())
    }

    pub async fn put_typed_in_server(&self, fingerprint: &str, sealed: &str) -> Result<()> {
        let statement = sqlx::query("REPLACE INTO typed_in_servers VALUES (?, ?)");
        self.execute(statement.bind(fingerprint).bind(sealed)).await
    }

    pub async fn delete_typed_in_server(&self, fingerprint: &str) -> Result<()> {
        let statement = sqlx::query("DELETE FROM typed_in_servers WHERE fingerprint = ?");
        self.execute(statement.bind(fingerprint)).await
    }
}
