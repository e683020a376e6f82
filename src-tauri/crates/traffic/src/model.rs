use mcplumb_findings::ServerId;
use mcplumb_mcp::{Content, Direction, Exit, HttpHead, ModelPart, Note};
use serde::{Deserialize, Serialize};
use sqlx::sqlite::SqliteRow;
use sqlx::{FromRow, Row};
use ts_rs::TS;

use crate::gaps;

/// What made a connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS, sqlx::Type)]
#[serde(rename_all = "kebab-case")]
#[sqlx(rename_all = "kebab-case")]
pub enum Origin {
    Probe,
    Playground,
    /// Between a tool's page and mcplumb as its host. The page is the client.
    Page,
    Tap,
    Proxy,
    /// A client's requests to its model, in one run.
    Trace,
    Import,
    /// A page's messages from an export. They never reached a server either.
    ImportPage,
}

impl Origin {
    pub fn is_page(self) -> bool {
        matches!(self, Self::Page | Self::ImportPage)
    }

    pub fn is_imported(self) -> bool {
        matches!(self, Self::Import | Self::ImportPage)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Label {
    pub origin: Origin,
    pub client: Option<String>,
    pub server: String,
    /// None where only the name is known.
    pub identity: Option<ServerId>,
}

impl FromRow<'_, SqliteRow> for Label {
    fn from_row(row: &SqliteRow) -> sqlx::Result<Self> {
        Ok(Self {
            origin: row.try_get("origin")?,
            client: row.try_get("client")?,
            server: row.try_get("server")?,
            identity: identity_in(row)?,
        })
    }
}

pub fn identity_in(row: &SqliteRow) -> sqlx::Result<Option<ServerId>> {
    let json: Option<&str> = row.try_get("identity")?;
    json.map(serde_json::from_str).transpose().map_err(|error| sqlx::Error::Decode(error.into()))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS, sqlx::Type)]
#[serde(rename_all = "kebab-case")]
#[sqlx(rename_all = "kebab-case")]
pub enum Status {
    Ok,
    /// A result that says `isError`.
    ToolError,
    /// A JSON-RPC error.
    ProtocolError,
    /// The launch or the transport failed.
    Failed,
    Cancelled,
    Pending,
    /// The connection ended first.
    Unanswered,
    /// An answer to no request.
    Unexpected,
    /// A `server/discover` that came to nothing, before a good handshake.
    Negotiation,
    /// Not JSON-RPC.
    Junk,
    Notification,
    Stderr,
    Event,
    /// Frames that could not be stored.
    Gap,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS, sqlx::Type)]
#[serde(rename_all = "kebab-case")]
#[sqlx(rename_all = "kebab-case")]
pub enum FrameKind {
    Request,
    Notification,
    Response,
    Error,
    Batch,
    Junk,
    /// Output that never became a message, such as half a line.
    Fragment,
    Stderr,
    Http,
    Start,
    Exit,
    Failure,
    Note,
    Gap,
    ModelRequest,
    FirstToken,
    ModelReply,
    ModelError,
    ModelAbandoned,
}

impl FrameKind {
    /// Whether it stood where a message belongs, and is JSON-RPC.
    pub fn is_json_rpc(self) -> bool {
        matches!(
            self,
            Self::Request | Self::Notification | Self::Response | Self::Error | Self::Batch
        )
    }

    /// Whether it is the whole body of a gateway's response.
    pub fn is_model_response(self) -> bool {
        matches!(self, Self::ModelReply | Self::ModelError | Self::ModelAbandoned)
    }

    /// Whether it is a line of output, and no message.
    pub fn is_line(self) -> bool {
        matches!(self, Self::Stderr | Self::Junk | Self::Fragment)
    }

    /// What a frame of this kind, stored with these bytes, was when it was observed.
    pub fn content_of(self, raw: &[u8]) -> Content {
        match self {
            Self::Request
            | Self::Notification
            | Self::Response
            | Self::Error
            | Self::Batch
            | Self::Junk => Content::Message,
            Self::Fragment => Content::Stray,
            Self::Stderr => Content::Stderr,
            Self::Http => Content::Http,
            Self::Start => Content::Start,
            Self::Exit => Content::Exit(Exit::from_words(raw)),
            Self::Failure => Content::Failure,
            Self::Gap => Content::Note(Note::Gap),
            Self::Note if gaps::is_oversized(raw) => Content::Note(Note::Gap),
            Self::Note => Content::Note(Note::from_words(raw)),
            Self::ModelRequest => Content::Model(ModelPart::Request),
            Self::FirstToken => Content::Model(ModelPart::FirstToken),
            Self::ModelReply => Content::Model(ModelPart::Reply),
            Self::ModelError => Content::Model(ModelPart::Error),
            Self::ModelAbandoned => Content::Model(ModelPart::Abandoned),
        }
    }
}

/// A request with all that belongs to it, or one frame that stands alone.
#[derive(Clone, Debug, Serialize, TS, FromRow)]
#[serde(rename_all = "camelCase")]
pub struct Exchange {
    pub id: i64,
    pub connection_id: i64,
    #[sqlx(flatten)]
    #[serde(flatten)]
    pub label: Label,
    /// For the filter `server-id:`.
    pub server_id: Option<String>,
    /// What tells its server from a namesake, such as its project's folder.
    #[sqlx(skip)]
    pub place: Option<String>,
    /// Microseconds, as is the duration.
    pub time: i64,
    pub from_server: bool,
    pub method: Option<String>,
    pub subject: Option<String>,
    pub status: Status,
    pub duration: Option<i64>,
    pub size: i64,
    pub pinned: bool,
    /// A relay said one of its frames itself.
    pub by_mcplumb: bool,
}

#[derive(Clone, Debug, Serialize, TS, FromRow)]
pub struct ConnectionRow {
    pub id: i64,
    pub started: i64,
    #[sqlx(flatten)]
    #[serde(flatten)]
    pub label: Label,
    /// What tells its server from a namesake.
    #[sqlx(skip)]
    pub place: Option<String>,
    pub open: bool,
    pub exchanges: i64,
}

#[derive(Clone, Debug)]
pub struct StoredFrame {
    pub id: i64,
    pub exchange_id: i64,
    pub connection_id: i64,
    pub label: Label,
    pub time: i64,
    pub direction: Direction,
    pub kind: FrameKind,
    pub method: Option<String>,
    pub head: Option<HttpHead>,
    /// Only its start, where the reader set a limit.
    pub raw: Vec<u8>,
    pub size: i64,
    pub by_mcplumb: bool,
    /// Set on the note that stands for a frame too large for the log.
    pub unstored: Option<Unstored>,
}

/// What the log knows of an exchange that the missing frame alone would tell.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Unstored {
    pub status: Status,
    pub subject: Option<String>,
}

impl FromRow<'_, SqliteRow> for StoredFrame {
    fn from_row(row: &SqliteRow) -> sqlx::Result<Self> {
        let to_server = row.try_get::<&str, _>("direction")? == direction_name(Direction::ToServer);
        let kind = row.try_get("kind")?;
        let mut unstored = None;
        if kind == FrameKind::Note && gaps::is_oversized(row.try_get("raw")?) {
            unstored =
                Some(Unstored { status: row.try_get("status")?, subject: row.try_get("subject")? });
        }
        Ok(Self {
            id: row.try_get("id")?,
            exchange_id: row.try_get("exchange_id")?,
            connection_id: row.try_get("connection_id")?,
            label: Label::from_row(row)?,
            time: row.try_get("time")?,
            direction: if to_server { Direction::ToServer } else { Direction::ToClient },
            kind,
            method: row.try_get("method")?,
            head: head_in(row)?,
            raw: row.try_get("raw")?,
            size: row.try_get("size")?,
            by_mcplumb: row.try_get("by_mcplumb")?,
            unstored,
        })
    }
}

/// A head that cannot be read does not hide its frame.
fn head_in(row: &SqliteRow) -> sqlx::Result<Option<HttpHead>> {
    let Some(json) = row.try_get::<Option<&str>, _>("head")? else { return Ok(None) };
    let Ok(head) = serde_json::from_str(json) else {
        tracing::warn!("a stored HTTP head cannot be read, and is left out");
        return Ok(None);
    };
    Ok(Some(head))
}

pub fn direction_name(direction: Direction) -> &'static str {
    match direction {
        Direction::ToServer => "to-server",
        Direction::ToClient => "to-client",
    }
}
