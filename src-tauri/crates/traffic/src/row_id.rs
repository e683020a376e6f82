//! Where a connection or an exchange is stored, once it is.

use parking_lot::Mutex;

#[derive(Debug, Default)]
pub struct RowId(Mutex<Option<StoredAt>>);

#[derive(Clone, Copy, Debug)]
struct StoredAt {
    /// Counts the logs that were deleted. An id means nothing in the next one.
    generation: u32,
    id: i64,
}

impl RowId {
    pub fn latest(&self) -> Option<i64> {
        self.0.lock().map(|stored| stored.id)
    }

    pub fn in_generation(&self, generation: u32) -> Option<i64> {
        match *self.0.lock() {
            Some(stored) if stored.generation == generation => Some(stored.id),
            _ => None,
        }
    }

    pub fn set(&self, generation: u32, id: i64) {
        *self.0.lock() = Some(StoredAt { generation, id });
    }

    /// Forgets a row of an earlier generation, and says whether there was one.
    pub fn forget_if_before(&self, generation: u32) -> bool {
        self.0.lock().take_if(|stored| stored.generation < generation).is_some()
    }
}
