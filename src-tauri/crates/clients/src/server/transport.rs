use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Transport {
    #[default]
    Stdio,
    /// Streamable HTTP.
    Http,
    /// The legacy HTTP+SSE transport.
    Sse,
}

impl Transport {
    pub fn name(self) -> &'static str {
        match self {
            Self::Stdio => "stdio",
            Self::Http => "http",
            Self::Sse => "sse",
        }
    }

    /// None for stdio.
    pub fn as_remote(self) -> Option<RemoteTransport> {
        match self {
            Self::Stdio => None,
            Self::Http => Some(RemoteTransport::Http),
            Self::Sse => Some(RemoteTransport::Sse),
        }
    }

    /// What any client's or tutorial's spelling means.
    pub fn meant_by(spelling: &str) -> Option<Self> {
        match spelling.to_ascii_lowercase().replace(['-', '_'], "").as_str() {
            "stdio" | "local" => Some(Self::Stdio),
            "http" | "streamablehttp" | "remote" => Some(Self::Http),
            "sse" => Some(Self::Sse),
            _ => None,
        }
    }
}

/// The transports that have a URL.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RemoteTransport {
    #[default]
    Http,
    Sse,
}

impl RemoteTransport {
    /// By convention a legacy endpoint ends in `/sse`.
    pub fn suggested_by(url: &str) -> Self {
        let path = url.split(['?', '#']).next().unwrap_or(url).trim_end_matches('/');
        if path.ends_with("/sse") { Self::Sse } else { Self::Http }
    }
}

impl From<RemoteTransport> for Transport {
    fn from(transport: RemoteTransport) -> Self {
        match transport {
            RemoteTransport::Http => Self::Http,
            RemoteTransport::Sse => Self::Sse,
        }
    }
}
