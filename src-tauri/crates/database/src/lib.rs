//! Opens one of our databases: owner-only, at a known format version, and never overwriting what it
//! cannot read.

mod read_only;
mod sign_of_life;
mod write_lock;

use std::fs::{DirBuilder, File, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use mcplumb_findings::{Code, Problem, Result, text};
use sqlx::sqlite::{SqliteConnectOptions, SqliteSynchronous};
use sqlx::{AssertSqlSafe, Connection, Executor, SqliteConnection, SqlitePool};

pub use sign_of_life::{create_locked, is_locked};

/// How long a write waits for another.
pub const WRITE_TIMEOUT: Duration = Duration::from_secs(15);

// SQLite's primary result codes, which are the low byte of its extended ones.
const SQLITE_BUSY: u32 = 5;
const SQLITE_LOCKED: u32 = 6;
const SQLITE_READONLY: u32 = 8;
const SQLITE_IOERR: u32 = 10;
const SQLITE_CORRUPT: u32 = 11;
const SQLITE_FULL: u32 = 13;
const SQLITE_NOTADB: u32 = 26;

/// Tells a database's file from one that has taken its place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FileId(u64);

pub struct Database {
    pub file_name: &'static str,
    /// The format version is how many of these have run.
    pub migrations: &'static [&'static str],
    /// Whether each commit waits for the disk.
    pub durable: bool,
}

impl Database {
    pub fn path(&self, folder: &Path) -> PathBuf {
        folder.join(self.file_name)
    }

    pub async fn connect(&self, folder: &Path, timeout: Duration) -> Result<SqliteConnection> {
        if !self.path(folder).exists() {
            self.create(folder).await?;
        }
        self.check_header(folder).await?;
        let explain = |error| self.explain(folder, error);
        // Every tap holds one of these, and it only appends.
        let options = self.options(folder, timeout).pragma("cache_size", "-256");
        let mut connection = SqliteConnection::connect_with(&options).await.map_err(explain)?;
        if self.check_version(folder, &mut connection).await? < self.migrations.len() {
            let _write_lock = self.lock_for_writing(folder).await?;
            let version = self.check_version(folder, &mut connection).await?;
            self.migrate(&mut connection, version).await.map_err(explain)?;
        }
        Ok(connection)
    }

    pub async fn pool(&self, folder: &Path) -> Result<SqlitePool> {
        if self.is_read_only(folder) {
            return self.pool_for_reading(folder).await;
        }
        // The pool connects lazily, so this is what creates and migrates the database.
        let connection = self.connect(folder, WRITE_TIMEOUT).await?;
        if let Err(error) = connection.close().await {
            tracing::debug!(%error, file = self.file_name, "cannot close a connection");
        }
        Ok(sqlx::pool::PoolOptions::new()
            .max_connections(4)
            .test_before_acquire(false)
            .connect_lazy_with(self.options(folder, WRITE_TIMEOUT)))
    }

    /// Waits for our other writers, but not without end. The lock is held until the file is
    /// dropped.
    pub async fn lock_for_writing(&self, folder: &Path) -> Result<File> {
        self.lock_for_writing_within(folder, WRITE_TIMEOUT).await
    }

    pub async fn lock_for_writing_within(&self, folder: &Path, timeout: Duration) -> Result<File> {
        match write_lock::acquire(&self.lock_file(folder), timeout).await {
            Err(_) if self.is_read_only(folder) => Err(read_only::refusal(folder)),
            outcome => outcome,
        }
    }

    fn lock_file(&self, folder: &Path) -> PathBuf {
        self.path(folder).with_extension("lock")
    }

    /// None if there is no such file.
    pub fn file_id(&self, folder: &Path) -> Option<FileId> {
        let metadata = self.path(folder).metadata().ok()?;
        #[cfg(unix)]
        let number = std::os::unix::fs::MetadataExt::ino(&metadata);
        // Windows does not let a database be deleted while it is open.
        #[cfg(not(unix))]
        let number = u64::from(metadata.is_file());
        Some(FileId(number))
    }

    pub async fn check_version(
        &self,
        folder: &Path,
        connection: &mut SqliteConnection,
    ) -> Result<usize> {
        let version: u32 = sqlx::query_scalar("PRAGMA user_version")
            .fetch_one(connection)
            .await
            .map_err(|error| self.explain(folder, error))?;
        if version as usize <= self.migrations.len() {
            return Ok(version as usize);
        }
        let path = self.path(folder);
        let path = path.display();
        Err(Problem::new(
            Code::NewerFormat,
            text!(
                "{path} was written by a newer mcplumb (format {version}). It has not been \
                 changed.",
                "{path} 由更新版本的 mcplumb 写入（格式 {version}）。文件未被改动。"
            ),
        )
        .fix(text!("Upgrade mcplumb.", "请升级 mcplumb。")))
    }

    pub fn explain(&self, folder: &Path, error: sqlx::Error) -> Problem {
        let path = self.path(folder);
        let path = path.display();
        let problem = match primary_code(&error) {
            Some(SQLITE_BUSY | SQLITE_LOCKED) => self.locked(folder),
            Some(SQLITE_READONLY) => read_only::refusal(folder),
            Some(SQLITE_CORRUPT | SQLITE_NOTADB) => Problem::new(
                Code::DatabaseDamaged,
                text!(
                    "{path} is damaged. It has not been changed.",
                    "{path} 已损坏。文件未被改动。"
                ),
            )
            .fix(text!(
                "Move it away, with the -wal and -shm files beside it, and a new one is started.",
                "请把它连同旁边的 -wal 和 -shm 文件移走，之后会新建一个。"
            )),
            Some(SQLITE_IOERR | SQLITE_FULL) => Problem::new(
                Code::DiskFull,
                text!(
                    "{path} cannot be written; the disk may be full.",
                    "无法写入 {path}；磁盘可能已满。"
                ),
            )
            .fix(text!("Free some disk space.", "请释放磁盘空间。")),
            _ => Problem::new(Code::Database, text!("{path} cannot be used.", "无法使用 {path}。")),
        };
        problem.evidence(&error.to_string())
    }

    pub fn locked(&self, folder: &Path) -> Problem {
        let path = self.path(folder);
        let path = path.display();
        Problem::new(
            Code::DatabaseLocked,
            text!("Another program keeps {path} locked.", "另一个程序一直锁定着 {path}。"),
        )
        .fix(text!("Close that program.", "请关闭该程序。"))
    }

    /// Refuses a file that is no database although a write-ahead log lies beside it. SQLite would
    /// take the header from that log, and on closing copy the log into the file.
    async fn check_header(&self, folder: &Path) -> Result<()> {
        let log = folder.join(format!("{}-wal", self.file_name));
        if !log.metadata().is_ok_and(|log| log.len() > 0) {
            return Ok(());
        }
        match read_header_alone(&self.path(folder)).await {
            Ok(()) => Ok(()),
            Err(error) if primary_code(&error) == Some(SQLITE_NOTADB) => {
                Err(self.explain(folder, error))
            }
            // Without its log, a sound database may well look damaged in other ways.
            Err(error) => {
                tracing::debug!(%error, file = self.file_name, "cannot check a database's header");
                Ok(())
            }
        }
    }

    /// Made here because SQLite would let others read it.
    async fn create(&self, folder: &Path) -> Result<()> {
        let path = self.path(folder);
        let _write_lock = self.lock_for_writing(folder).await?;
        if path.exists() {
            return Ok(());
        }
        // These belong to a database that was deleted, and a process that still has it open goes on
        // using them.
        for ending in ["-wal", "-shm"] {
            let leftover = folder.join(format!("{}{ending}", self.file_name));
            if let Err(error) = std::fs::remove_file(&leftover)
                && error.kind() != io::ErrorKind::NotFound
            {
                tracing::warn!(%error, file = %leftover.display(), "cannot remove a leftover");
            }
        }
        open_private(&path).map_err(|error| Problem::io(&path, &error))?;
        Ok(())
    }

    fn options(&self, folder: &Path, timeout: Duration) -> SqliteConnectOptions {
        let synchronous =
            if self.durable { SqliteSynchronous::Full } else { SqliteSynchronous::Normal };
        SqliteConnectOptions::new()
            .filename(self.path(folder))
            .busy_timeout(timeout)
            .synchronous(synchronous)
            .pragma("journal_size_limit", "8388608")
    }

    async fn migrate(&self, connection: &mut SqliteConnection, from: usize) -> sqlx::Result<()> {
        connection.execute("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL").await?;
        let mut transaction = connection.begin_with("BEGIN IMMEDIATE").await?;
        for (index, migration) in self.migrations.iter().enumerate().skip(from) {
            let version = index + 1;
            let script = format!("{migration}; PRAGMA user_version = {version}");
            transaction.execute(AssertSqlSafe(script)).await?;
        }
        transaction.commit().await
    }
}

/// Through SQLite, because to close a handle of our own on the file would release the locks of
/// every connection in this process.
async fn read_header_alone(path: &Path) -> sqlx::Result<()> {
    let options = SqliteConnectOptions::new().filename(path).read_only(true).immutable(true);
    let mut connection = SqliteConnection::connect_with(&options).await?;
    connection.execute("PRAGMA user_version").await?;
    connection.close().await
}

fn primary_code(error: &sqlx::Error) -> Option<u32> {
    let extended: u32 = error.as_database_error()?.code()?.parse().ok()?;
    Some(extended & 0xff)
}

/// Opens a file for writing, making it and its folder for the owner alone.
pub fn open_private(path: &Path) -> io::Result<File> {
    let (mut folder, mut file) = (DirBuilder::new(), OpenOptions::new());
    #[cfg(unix)]
    {
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        std::os::unix::fs::OpenOptionsExt::mode(&mut file, 0o600);
    }
    if let Some(parent) = path.parent() {
        folder.recursive(true).create(parent)?;
    }
    file.write(true).create(true).truncate(false).open(path)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    const DATABASE: Database =
        Database { file_name: "a.sqlite", migrations: &["CREATE TABLE a (b)"], durable: false };

    /// A folder as a process leaves it that ends without closing the database.
    async fn left_with_its_log() -> tempfile::TempDir {
        let (original, copy) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let mut connection = DATABASE.connect(original.path(), WRITE_TIMEOUT).await.unwrap();
        connection.execute("INSERT INTO a VALUES (7)").await.unwrap();
        for name in ["a.sqlite", "a.sqlite-wal"] {
            fs::copy(original.path().join(name), copy.path().join(name)).unwrap();
        }
        connection.close().await.unwrap();
        copy
    }

    #[tokio::test]
    async fn what_is_only_in_the_write_ahead_log_is_read() {
        let folder = left_with_its_log().await;
        let mut connection = DATABASE.connect(folder.path(), WRITE_TIMEOUT).await.unwrap();
        let query = sqlx::query_scalar::<_, i64>("SELECT b FROM a");
        assert_eq!(query.fetch_one(&mut connection).await.unwrap(), 7);
    }

    #[tokio::test]
    async fn a_write_ahead_log_is_not_copied_into_a_file_that_is_no_database() {
        let folder = left_with_its_log().await;
        let (path, damaged) = (DATABASE.path(folder.path()), "damaged ".repeat(1000));
        fs::write(&path, &damaged).unwrap();
        let problem = DATABASE.pool(folder.path()).await.unwrap_err();
        assert_eq!(problem.code, Code::DatabaseDamaged);
        assert!(fs::read(&path).unwrap() == damaged.as_bytes());
    }
}
