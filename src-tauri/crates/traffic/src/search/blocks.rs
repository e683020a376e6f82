//! Sums up each run of frames in a filter. Writers do it on their storing thread.

use sqlx::SqliteConnection;

use super::bloom;

pub const BLOCK_BYTES: usize = 256 << 10;
/// A frame is not read back if it is larger. Its block is always searched.
const LARGEST_FRAME: i64 = 4 << 20;
/// What a frame costs a search beside its text, so that tiny ones fill a block too.
pub const FRAME_BYTES: usize = 64;

pub const LAST_INDEXED: &str = "SELECT coalesce(max(last_frame), 0) FROM search_blocks";

#[derive(sqlx::FromRow)]
struct Texts {
    id: i64,
    exchange_id: i64,
    raw: Option<Vec<u8>>,
    decoded: Option<Vec<u8>>,
}

/// Inside a write transaction. Returns whether it stopped at `most_blocks`.
pub async fn index(database: &mut SqliteConnection, most_blocks: usize) -> sqlx::Result<bool> {
    let mut after: i64 = sqlx::query_scalar(LAST_INDEXED).fetch_one(&mut *database).await?;
    for _ in 0..most_blocks {
        let Some(last) = end_of_block(database, after).await? else { return Ok(false) };
        let query = "SELECT id, exchange_id, iif(length(raw) > ?1, NULL, raw) AS raw,
            iif(length(raw) > ?1, NULL, CAST(decoded AS BLOB)) AS decoded
            FROM frames WHERE id > ?2 AND id <= ?3 ORDER BY id";
        let query = sqlx::query_as(query).bind(LARGEST_FRAME).bind(after).bind(last);
        let frames: Vec<Texts> = query.fetch_all(&mut *database).await?;
        insert(database, &frames).await?;
        after = last;
    }
    Ok(true)
}

/// None while too few frames follow to fill one.
async fn end_of_block(database: &mut SqliteConnection, after: i64) -> sqlx::Result<Option<i64>> {
    let query = "SELECT id FROM (
            SELECT id, sum(length(raw) + ?) OVER (ORDER BY id) AS bytes FROM frames WHERE id > ?
        ) WHERE bytes >= ? LIMIT 1";
    let query = sqlx::query_scalar(query).bind(FRAME_BYTES as i64).bind(after);
    query.bind(BLOCK_BYTES as i64).fetch_optional(database).await
}

async fn insert(database: &mut SqliteConnection, frames: &[Texts]) -> sqlx::Result<()> {
    let raws = frames.iter().filter_map(|frame| frame.raw.as_deref());
    let decoded = frames.iter().filter_map(|frame| frame.decoded.as_deref());
    let mut bits = Vec::new();
    if frames.iter().all(|frame| frame.raw.is_some()) {
        bits = bloom::of(raws.clone().chain(decoded), raws.map(<[u8]>::len).sum());
    }
    let exchanges = frames.iter().map(|frame| frame.exchange_id);
    sqlx::query("INSERT INTO search_blocks VALUES (?, ?, ?, ?, ?)")
        .bind(frames.last().map(|frame| frame.id))
        .bind(frames.first().map(|frame| frame.id))
        .bind(exchanges.clone().min())
        .bind(exchanges.max())
        .bind(bits)
        .execute(database)
        .await?;
    Ok(())
}

/// After the exchanges up to `last` have been deleted.
pub async fn remove_empty(database: &mut SqliteConnection, last: i64) -> sqlx::Result<()> {
    let query = "DELETE FROM search_blocks WHERE first_exchange <= ?
        AND NOT EXISTS (SELECT 1 FROM frames WHERE id BETWEEN first_frame AND last_frame)";
    sqlx::query(query).bind(last).execute(database).await?;
    Ok(())
}
