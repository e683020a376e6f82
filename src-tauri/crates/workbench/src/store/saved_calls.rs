use mcplumb_findings::Result;

use super::UserStore;

#[derive(sqlx::FromRow)]
pub struct StoredCall {
    pub name: String,
    /// JSON, sealed if it holds a secret.
    pub call: String,
}

impl UserStore {
    /// By name.
    pub async fn saved_calls(&self) -> Result<Vec<StoredCall>> {
        self.rows_if_any(sqlx::query_as("SELECT name, call FROM saved_calls ORDER BY name")).await
    }

    pub async fn put_saved_call(&self, name: &str, call: &str) -> Result<()> {
        let statement = sqlx::query("REPLACE INTO saved_calls VALUES (?, ?)");
        self.execute(statement.bind(name).bind(call)).await
    }

    pub async fn delete_saved_call(&self, name: &str) -> Result<()> {
        self.execute(sqlx::query("DELETE FROM saved_calls WHERE name = ?").bind(name)).await
    }
}
