//! A project's shared file is meant to be committed, so no secret is written into one.

mod check;
pub(crate) mod credentials;
pub(crate) mod known_secrets;
mod references;

pub(crate) use references::SharedFiles;
