//! A `server/discover` that an older server refuses is no error once a handshake has followed.

use sqlx::SqliteConnection;

use crate::Status;
use crate::pairing::ExchangeStart;

/// Some clients ask in a process of its own, so the two may be in different connections, and either
/// may be stored first.
const MARK: &str = "WITH opening AS MATERIALIZED (
        SELECT e.id, e.time, e.method, e.status
        FROM exchanges e CROSS JOIN connections c ON c.id = e.connection_id
        CROSS JOIN connections own ON own.id = ?
        WHERE e.id > (SELECT max(id) - 2000 FROM exchanges)
            AND e.method IN ('server/discover', 'initialize')
            AND (c.origin, c.client, c.server, c.server_key)
                IS (own.origin, own.client, own.server, own.server_key)
            AND (c.id = own.id OR c.origin IN ('tap', 'import'))
    )
    UPDATE exchanges SET status = 'negotiation' WHERE id IN (
        SELECT asked.id FROM opening asked JOIN opening greeted
            ON greeted.time BETWEEN asked.time AND asked.time + 60000000
        WHERE asked.method = 'server/discover' AND asked.status != 'ok'
            AND greeted.method = 'initialize' AND greeted.status = 'ok'
    )";

pub fn may_settle(exchange: &ExchangeStart, status: Status) -> bool {
    match exchange.method.as_deref() {
        Some("initialize") => status == Status::Ok,
        Some("server/discover") => !matches!(status, Status::Ok | Status::Pending),
        _ => false,
    }
}

/// Among the newest exchanges of this connection's server.
pub async fn mark(database: &mut SqliteConnection, connection: i64) -> sqlx::Result<()> {
    sqlx::query(MARK).bind(connection).execute(database).await?;
    Ok(())
}
