//! Another program that has one of mcplumb's databases open.

use std::path::Path;

use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{Connection, Executor, SqliteConnection};
use tokio::runtime::{Builder, Runtime};

pub struct Database {
    connection: SqliteConnection,
    runtime: Runtime,
}

impl Database {
    pub fn open(file: &Path) -> Self {
        let runtime = Builder::new_current_thread().enable_all().build().unwrap();
        let options = SqliteConnectOptions::new().filename(file);
        let connection = runtime.block_on(SqliteConnection::connect_with(&options)).unwrap();
        Self { connection, runtime }
    }

    /// Returns how many rows it changed.
    pub fn execute(&mut self, statement: &'static str) -> u64 {
        self.runtime.block_on(self.connection.execute(statement)).unwrap().rows_affected()
    }

    /// Dropping it would release its locks only some time later.
    pub fn close(self) {
        self.runtime.block_on(self.connection.close()).unwrap();
    }
}
