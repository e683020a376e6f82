/// Oldest first. All but the last open with `initialize`.
pub const REVISIONS: [&str; 5] = ["2024-11-05", "2025-03-26", "2025-06-18", NEWEST_LEGACY, MODERN];
/// The last revision that opens with `initialize`.
pub const NEWEST_LEGACY: &str = "2025-11-25";
/// Has no handshake: every request says which revision it speaks.
pub const MODERN: &str = "2026-07-28";
/// The official SDK still accepts it.
const PRE_RELEASE: &str = "2024-10-07";

pub const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";

/// Whether a server may name this revision in its answer to `initialize`.
pub fn is_legacy(revision: &str) -> bool {
    revision == PRE_RELEASE || (revision != MODERN && REVISIONS.contains(&revision))
}
