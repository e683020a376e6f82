//! Reading a database in a folder that cannot be written, as in a coding agent's sandbox.

use std::io::ErrorKind;
use std::path::Path;

use mcplumb_findings::{Code, Problem, Result, text};
use sqlx::pool::PoolOptions;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{Executor, SqlitePool};

use crate::{Database, WRITE_TIMEOUT, open_private};

impl Database {
    /// A sandbox does not show in the folder's mode, so this tries.
    pub fn is_read_only(&self, folder: &Path) -> bool {
        open_private(&self.lock_file(folder)).is_err_and(|error| {
            matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem)
        })
    }

    pub(crate) async fn pool_for_reading(&self, folder: &Path) -> Result<SqlitePool> {
        let (path, explain) = (self.path(folder), |error| self.explain(folder, error));
        if !path.try_exists().map_err(|error| Problem::io(&path, &error))? {
            return self.empty_pool().await.map_err(explain);
        }
        // Without a write-ahead log the file is all there is, and SQLite would try to make one.
        let has_log = folder.join(format!("{}-wal", self.file_name)).exists();
        let options = SqliteConnectOptions::new().filename(path).busy_timeout(WRITE_TIMEOUT);
        let options = options.read_only(true).immutable(!has_log);
        let pool = SqlitePool::connect_with(options).await.map_err(explain)?;
        let mut connection = pool.acquire().await.map_err(explain)?;
        if self.check_version(folder, &mut connection).await? < self.migrations.len() {
            return Err(refusal(folder));
        }
        Ok(pool)
    }

    /// It lives as long as its one connection, and takes no write, which would be lost.
    async fn empty_pool(&self) -> sqlx::Result<SqlitePool> {
        let one = PoolOptions::new().max_connections(1).idle_timeout(None).max_lifetime(None);
        let pool: SqlitePool =
            one.connect_with(SqliteConnectOptions::new().in_memory(true)).await?;
        let mut connection = pool.acquire().await?;
        self.migrate(&mut connection, 0).await?;
        connection.execute("PRAGMA query_only = ON").await?;
        Ok(pool)
    }
}

pub(crate) fn refusal(folder: &Path) -> Problem {
    let folder = folder.display();
    let message = text!(
        "This needs to write to {folder}, which is read-only here.",
        "此操作需要写入 {folder}，但它在这里是只读的。"
    );
    let fix = text!(
        "Run it outside the sandbox, or make that folder writable.",
        "请在沙箱之外运行，或让该文件夹可写。"
    );
    Problem::new(Code::ReadOnly, message).fix(fix)
}
