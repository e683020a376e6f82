/// Oldest first. All but the last open with `initialize`.
pub const REVISIONS: [&str; 5] = ["2024-11-05", "2025-03-26", "2025-06-18", NEWEST_LEGACY, MODERN];
pub const NEWEST_LEGACY: &str = "2025-11-25";
/// Has no handshake: every request says which revision it speaks.
pub const MODERN: &str = "2026-07-28";

pub const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
