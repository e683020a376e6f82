use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use ts_rs::TS;

/// Which server something is about. It is the same in the files, the log, saved calls and the
/// doctor, and does not depend on the current folder.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum ServerId {
    /// An entry in a client's file. Both paths are full ones.
    Entry { client: String, file: String, project: Option<String>, name: String },
    /// A server in no file. The fingerprint covers all that decides what runs or what is sent.
    TypedIn { fingerprint: String },
}

impl ServerId {
    /// A short word that stands for it, in a filter for example.
    pub fn key(&self) -> String {
        match self {
            Self::TypedIn { fingerprint } => fingerprint.clone(),
            Self::Entry { client, file, project, name } => {
                let parts = [client.as_str(), file, project.as_deref().unwrap_or_default(), name];
                let digest = Sha256::digest(parts.join("\0"));
                digest[..8].iter().map(|byte| format!("{byte:02x}")).collect()
            }
        }
    }

    pub fn project(&self) -> Option<&str> {
        match self {
            Self::Entry { project, .. } => project.as_deref(),
            Self::TypedIn { .. } => None,
        }
    }
}
