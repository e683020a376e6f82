//! What differs on the system that mcplumb runs on.

pub mod code_page;
pub mod shell;
#[cfg(windows)]
pub mod windows;
