//! The fields of the filter language, and the values that each takes.

use mcplumb_findings::{Code, Problem, Result, Text, text};

use super::condition::{Condition, like_pattern};

pub const STATUSES: [&str; 15] = [
    "ok",
    "error",
    "tool-error",
    "protocol-error",
    "failed",
    "cancelled",
    "pending",
    "unanswered",
    "unexpected",
    "negotiation",
    "junk",
    "notification",
    "stderr",
    "event",
    "gap",
];
/// What `status:error` stands for.
const ERRORS: [&str; 7] =
    ["tool-error", "protocol-error", "failed", "unanswered", "unexpected", "junk", "gap"];

pub struct FilterField {
    pub name: &'static str,
    pub kind: FieldKind,
    pub help: fn() -> Text,
}

/// What a field's value is compared with.
#[derive(Clone, Copy)]
pub enum FieldKind {
    /// A column of the connection.
    Connection(&'static str),
    /// An expression over the exchange `e`.
    Exchange(&'static str),
    ServerKey,
    Status,
    Since,
    Slower,
    /// A column of the exchange `e`.
    Number(&'static str),
    Pinned,
}

pub static FIELDS: [FilterField; 12] = [
    FilterField {
        name: "client",
        kind: FieldKind::Connection("client"),
        help: || text!("the client", "客户端"),
    },
    FilterField {
        name: "server",
        kind: FieldKind::Connection("server"),
        help: || text!("the server's name", "服务器名称"),
    },
    FilterField {
        name: "server-id",
        kind: FieldKind::ServerKey,
        help: || {
            text!(
                "one server and not its namesakes, by its id",
                "按 id 指定一个服务器，不含同名服务器"
            )
        },
    },
    FilterField {
        name: "method",
        kind: FieldKind::Exchange("e.method"),
        help: || text!("the JSON-RPC method; * matches anything", "JSON-RPC 方法；* 匹配任意内容"),
    },
    FilterField {
        name: "tool",
        kind: FieldKind::Exchange("iif(e.method = 'tools/call', e.subject, NULL)"),
        help: || text!("the tool that was called", "被调用的工具"),
    },
    FilterField {
        name: "status",
        kind: FieldKind::Status,
        help: || text!("how it ended", "结束状态"),
    },
    FilterField {
        name: "since",
        kind: FieldKind::Since,
        help: || text!("a span such as 5m, or a date", "时长（如 5m）或日期"),
    },
    FilterField {
        name: "slower",
        kind: FieldKind::Slower,
        help: || text!("a duration such as 500ms", "耗时（如 500ms）"),
    },
    FilterField {
        name: "via",
        kind: FieldKind::Connection("origin"),
        help: || {
            text!(
                "tap, probe, playground, page, proxy, trace, import or import-page",
                "tap、probe、playground、page、proxy、trace、import 或 import-page"
            )
        },
    },
    FilterField {
        name: "connection",
        kind: FieldKind::Number("e.connection_id"),
        help: || text!("one connection, by number", "按编号指定一个连接"),
    },
    FilterField {
        name: "id",
        kind: FieldKind::Number("e.id"),
        help: || text!("one exchange, by number", "按编号指定一次交互"),
    },
    FilterField {
        name: "is",
        kind: FieldKind::Pinned,
        help: || text!("is:pinned", "is:pinned（已固定）"),
    },
];

impl FilterField {
    pub fn named(name: &str) -> Option<&'static Self> {
        FIELDS.iter().find(|field| field.name == name)
    }

    /// One of them must hold.
    pub fn conditions(&self, value: &str) -> Result<Vec<Condition>> {
        if matches!(self.kind, FieldKind::Status) && value == "error" {
            return Ok(ERRORS.map(Condition::Status).into());
        }
        match self.kind.condition(value) {
            Some(condition) => Ok(vec![condition]),
            None => Err(self.bad_value(value)),
        }
    }

    fn bad_value(&self, value: &str) -> Problem {
        let name = self.name;
        let expected = match self.kind {
            FieldKind::Status => Text::same(&STATUSES.join(", ")),
            _ => (self.help)(),
        };
        let message = text!("{name}: does not take {value}.", "{name}: 不接受 {value}。");
        // A label and the list that it introduces.
        Problem::new(Code::Usage, message)
            .fix(text!("It takes:", "可用的值：").followed_by(&expected))
    }
}

impl FieldKind {
    /// None for a value that the field does not take.
    fn condition(self, value: &str) -> Option<Condition> {
        let condition = match self {
            Self::Connection(column) => {
                Condition::ConnectionLike { column, pattern: like_pattern(value) }
            }
            Self::Exchange(expression) => {
                Condition::ExchangeLike { expression, pattern: like_pattern(value) }
            }
            Self::ServerKey if value == "*" => Condition::HasServerKey,
            Self::ServerKey => Condition::ServerKey(value.to_owned()),
            Self::Status => Condition::Status(STATUSES.into_iter().find(|known| *known == value)?),
            Self::Since => {
                Condition::Number { column: "e.time", operator: ">=", value: start_time(value)? }
            }
            Self::Slower => {
                Condition::Number { column: "e.duration", operator: ">", value: duration(value)? }
            }
            Self::Number(column) => {
                Condition::Number { column, operator: "=", value: value.parse().ok()? }
            }
            Self::Pinned if value == "pinned" => {
                Condition::Number { column: "e.pinned", operator: "=", value: 1 }
            }
            Self::Pinned => return None,
        };
        Some(condition)
    }
}

/// Microseconds since 1970, from a span before now, a timestamp or a local date.
fn start_time(value: &str) -> Option<i64> {
    if let Some(span) = span_micros(value) {
        return Some(mcplumb_mcp::now_micros() - span);
    }
    if let Ok(time) = value.parse::<jiff::Timestamp>() {
        return Some(time.as_microsecond());
    }
    let local: jiff::civil::DateTime = value.parse().ok()?;
    let zoned = local.to_zoned_datetime(jiff::tz::TimeZone::system()).ok()?;
    Some(zoned.timestamp().as_microsecond())
}

/// Microseconds. A bare number is of milliseconds.
fn duration(value: &str) -> Option<i64> {
    span_micros(value).or_else(|| span_micros(&format!("{value}ms")))
}

fn span_micros(value: &str) -> Option<i64> {
    let span: jiff::Span = value.parse().ok()?;
    let in_micros = (jiff::Unit::Microsecond, jiff::SpanRelativeTo::days_are_24_hours());
    Some(span.total(in_micros).ok()? as i64)
}
