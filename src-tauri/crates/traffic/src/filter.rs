//! The one filter language of the window and of `mcplumb log`.

use mcplumb_findings::{Code, Problem, Result, Text, text};
use serde::Serialize;
use sqlx::{QueryBuilder, Sqlite};
use ts_rs::TS;

use crate::Log;

const STATUSES: [&str; 14] = [
    "ok",
    "error",
    "tool-error",
    "protocol-error",
    "failed",
    "cancelled",
    "pending",
    "unanswered",
    "unexpected",
    "junk",
    "notification",
    "stderr",
    "event",
    "gap",
];
/// What `status:error` stands for.
const ERRORS: [&str; 7] =
    ["tool-error", "protocol-error", "failed", "unanswered", "unexpected", "junk", "gap"];

struct Field {
    name: &'static str,
    test: Test,
    help: fn() -> Text,
}

#[derive(Clone, Copy)]
enum Test {
    /// A column of the connection.
    Connection(&'static str),
    /// A column of the exchange.
    Exchange(&'static str),
    ServerKey,
    Status,
    Since,
    Slower,
    Number(&'static str),
    Pinned,
}

const FIELDS: [Field; 12] = [
    Field {
        name: "client",
        test: Test::Connection("client"),
        help: || text!("the client", "客户端"),
    },
    Field {
        name: "server",
        test: Test::Connection("server"),
        help: || text!("the server's name", "服务器名称"),
    },
    Field {
        name: "server-id",
        test: Test::ServerKey,
        help: || {
            text!(
                "one server and not its namesakes, by its id",
                "按 id 指定一个服务器，不含同名服务器"
            )
        },
    },
    Field {
        name: "method",
        test: Test::Exchange("method"),
        help: || text!("the JSON-RPC method; * matches anything", "JSON-RPC 方法；* 匹配任意内容"),
    },
    Field {
        name: "tool",
        test: Test::Exchange("iif(e.method = 'tools/call', e.subject, NULL)"),
        help: || text!("the tool that was called", "被调用的工具"),
    },
    Field { name: "status", test: Test::Status, help: || text!("how it ended", "结束状态") },
    Field {
        name: "since",
        test: Test::Since,
        help: || text!("a span such as 5m, or a date", "时长（如 5m）或日期"),
    },
    Field {
        name: "slower",
        test: Test::Slower,
        help: || text!("a duration such as 500ms", "耗时（如 500ms）"),
    },
    Field {
        name: "via",
        test: Test::Connection("origin"),
        help: || {
            text!(
                "tap, probe, playground, proxy or import",
                "tap、probe、playground、proxy 或 import"
            )
        },
    },
    Field {
        name: "connection",
        test: Test::Number("e.connection_id"),
        help: || text!("one connection, by number", "按编号指定一个连接"),
    },
    Field {
        name: "id",
        test: Test::Number("e.id"),
        help: || text!("one exchange, by number", "按编号指定一次交互"),
    },
    Field {
        name: "is", test: Test::Pinned, help: || text!("is:pinned", "is:pinned（已固定）")
    },
];

#[derive(Clone, Default)]
pub struct Filter {
    /// They must all hold. Each may be negated, and has alternatives.
    terms: Vec<(bool, Vec<Condition>)>,
    typed: String,
}

/// SQL with one value between two fixed parts. What the user typed is only ever the value.
#[derive(Clone)]
enum Condition {
    Text(String, String, &'static str),
    Number(String, i64),
    Search(String),
}

#[derive(Debug, Serialize, TS)]
pub struct Suggestion {
    /// The whole filter with its last word completed.
    pub filter: String,
    pub word: String,
    pub help: Option<Text>,
}

impl Filter {
    pub fn parse(filter: &str) -> Result<Self> {
        let terms = words(filter).iter().map(|word| term(word)).collect::<Result<_>>()?;
        Ok(Self { terms, typed: filter.trim().to_owned() })
    }

    /// None for the filter that lets everything through.
    pub fn as_typed(&self) -> Option<&str> {
        if self.terms.is_empty() { None } else { Some(&self.typed) }
    }

    /// Continues a WHERE clause in which `e` is the exchange.
    pub(crate) fn push_to(&self, query: &mut QueryBuilder<Sqlite>) {
        for (negated, alternatives) in &self.terms {
            query.push(" AND (0");
            for condition in alternatives {
                query.push(" OR ");
                match condition {
                    Condition::Text(before, value, after) => {
                        query.push(before).push_bind(value.clone()).push(after)
                    }
                    Condition::Number(before, value) => query.push(before).push_bind(*value),
                    Condition::Search(text) => push_search(query, text),
                };
            }
            query.push(if *negated { ") IS NOT TRUE" } else { ")" });
        }
    }
}

fn push_search<'q>(
    query: &'q mut QueryBuilder<Sqlite>,
    text: &str,
) -> &'q mut QueryBuilder<Sqlite> {
    query.push("EXISTS (SELECT 1 FROM frames s WHERE s.exchange_id = e.id AND (");
    // LIKE folds only ASCII letters, and without any a search of the bytes is faster.
    if text.contains(|letter: char| letter.is_ascii_alphabetic()) {
        let pattern = format!("%{}%", escape(text));
        query.push("CAST(s.raw AS TEXT) LIKE ").push_bind(pattern.clone());
        query.push(" ESCAPE '\\' OR s.decoded LIKE ").push_bind(pattern).push(" ESCAPE '\\'))")
    } else {
        query.push("instr(s.raw, ").push_bind(text.as_bytes().to_vec());
        query.push(") OR instr(s.decoded, ").push_bind(text.to_owned()).push(")))")
    }
}

/// Splits at spaces outside double quotes. A word that starts with a quote keeps it, as the mark of plain text.
fn words(filter: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut quoted = false;
    for letter in filter.chars() {
        quoted ^= letter == '"';
        match words.last_mut() {
            Some(word) if quoted || !letter.is_whitespace() => word.push(letter),
            _ => words.push(String::new()),
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

fn term(word: &str) -> Result<(bool, Vec<Condition>)> {
    // `-32601` is an error code to search for.
    let is_negation =
        |rest: &&str| !rest.is_empty() && !rest.starts_with(|letter: char| letter.is_ascii_digit());
    let (negated, word) = word
        .strip_prefix(['-', '!'])
        .filter(is_negation)
        .map_or((false, word), |rest| (true, rest));
    let unquoted = |text: &'_ str| {
        text.strip_prefix('"')
            .and_then(|text| text.strip_suffix('"'))
            .filter(|text| !text.contains('"'))
            .map(str::to_owned)
    };
    let named = word
        .split_once([':', '：'])
        .and_then(|(name, value)| Some((FIELDS.iter().find(|field| field.name == name)?, value)));
    let Some((field, value)) = named else {
        return Ok((negated, vec![Condition::Search(unquoted(word).unwrap_or(word.to_owned()))]));
    };
    // A field that is still being typed filters nothing.
    if value.is_empty() {
        return Ok((true, Vec::new()));
    }
    let values = unquoted(value)
        .map_or_else(|| value.split(',').map(str::to_owned).collect(), |value| vec![value]);
    let conditions = values
        .iter()
        .map(|value| conditions(field.test, value).ok_or_else(|| bad_value(field, value)));
    Ok((negated, conditions.collect::<Result<Vec<_>>>()?.concat()))
}

fn conditions(test: Test, value: &str) -> Option<Vec<Condition>> {
    let pattern = escape(value).replace('*', "%");
    let status = |status: &str| Condition::Text("e.status = ".into(), status.into(), "");
    Some(vec![match test {
        Test::Connection(column) => Condition::Text(
            format!("+e.connection_id IN (SELECT id FROM connections WHERE {column} LIKE "),
            pattern,
            " ESCAPE '\\')",
        ),
        Test::ServerKey if value == "*" => Condition::Text(
            "+e.connection_id IN (SELECT id FROM connections WHERE server_key != ".into(),
            String::new(),
            ")",
        ),
        Test::ServerKey => Condition::Text(
            "+e.connection_id IN (SELECT id FROM connections WHERE server_key = ".into(),
            value.to_owned(),
            ")",
        ),
        Test::Exchange("method") => {
            Condition::Text("e.method LIKE ".into(), pattern, " ESCAPE '\\'")
        }
        Test::Exchange(column) => {
            Condition::Text(format!("{column} LIKE "), pattern, " ESCAPE '\\'")
        }
        Test::Status if value == "error" => return Some(ERRORS.map(status).into()),
        Test::Status => status(STATUSES.iter().find(|known| **known == value)?),
        Test::Since => Condition::Number(
            "e.time >= ".into(),
            micros(value).map(|span| mcplumb_mcp::now_micros() - span).or_else(|| moment(value))?,
        ),
        Test::Slower => Condition::Number(
            "e.duration > ".into(),
            micros(value).or_else(|| micros(&format!("{value}ms")))?,
        ),
        Test::Number(column) => Condition::Number(format!("{column} = "), value.parse().ok()?),
        Test::Pinned => Condition::Number("e.pinned = ".into(), (value == "pinned").then_some(1)?),
    }])
}

fn micros(span: &str) -> Option<i64> {
    let span: jiff::Span = span.parse().ok()?;
    span.total((jiff::Unit::Microsecond, jiff::SpanRelativeTo::days_are_24_hours()))
        .ok()
        .map(|micros| micros as i64)
}

fn moment(text: &str) -> Option<i64> {
    let local = || {
        text.parse::<jiff::civil::DateTime>()
            .ok()?
            .to_zoned_datetime(jiff::tz::TimeZone::system())
            .ok()
            .map(|zoned| zoned.timestamp())
    };
    text.parse::<jiff::Timestamp>().ok().or_else(local).map(|time| time.as_microsecond())
}

fn escape(text: &str) -> String {
    text.replace('\\', "\\\\").replace('%', "\\%").replace('_', "\\_")
}

fn bad_value(field: &Field, value: &str) -> Problem {
    let name = field.name;
    let expected = if matches!(field.test, Test::Status) {
        Text::same(&STATUSES.join(", "))
    } else {
        (field.help)()
    };
    Problem::new(Code::Usage, text!("{name}: does not take {value}.", "{name}: 不接受 {value}。"))
        .fix(text!("It takes:", "可用的值：").then(&expected))
}

impl Log {
    /// Completions of a filter's last word: field names, then the values that the log holds.
    pub async fn suggest(&self, filter: &str) -> Result<Vec<Suggestion>> {
        let word = filter.rsplit(' ').next().unwrap_or_default().trim_start_matches(['-', '!']);
        let before = &filter[..filter.len() - word.len()];
        let suggestion = |word: String, end: &str, help| Suggestion {
            filter: format!("{before}{word}{end}"),
            word,
            help,
        };
        let Some((name, typed)) = word.split_once(':') else {
            let fields = FIELDS.iter().filter(|field| field.name.starts_with(word));
            return Ok(fields
                .map(|field| suggestion(format!("{}:", field.name), "", Some((field.help)())))
                .collect());
        };
        let fixed = |values: &[&str]| values.iter().map(|value| (*value).to_owned()).collect();
        let values: Vec<String> =
            match FIELDS.iter().find(|field| field.name == name).map(|field| field.test) {
                Some(Test::Connection(column)) => self.distinct(column, "connections").await?,
                Some(Test::Exchange(column)) => self.distinct(column, "exchanges").await?,
                Some(Test::ServerKey) => self.distinct("server_key", "connections").await?,
                Some(Test::Status) => fixed(&STATUSES),
                Some(Test::Since) => fixed(&["5m", "1h", "1d"]),
                Some(Test::Slower) => fixed(&["100ms", "1s", "10s"]),
                Some(Test::Pinned) => fixed(&["pinned"]),
                Some(Test::Number(_)) | None => Vec::new(),
            };
        let quoted =
            |value: String| if value.contains([' ', ',']) { format!("\"{value}\"") } else { value };
        let matching = values
            .into_iter()
            .filter(|value| {
                value.to_lowercase().starts_with(&typed.to_lowercase()) && value != typed
            })
            .take(20);
        Ok(matching
            .map(|value| suggestion(format!("{name}:{}", quoted(value)), " ", None))
            .collect())
    }

    async fn distinct(&self, column: &'static str, table: &'static str) -> Result<Vec<String>> {
        let recent = format!(
            "SELECT DISTINCT value FROM (SELECT {column} AS value FROM {table} e ORDER BY \
             id DESC LIMIT 20000) WHERE value IS NOT NULL ORDER BY value"
        );
        self.checked(
            sqlx::query_scalar(sqlx::AssertSqlSafe(recent)).fetch_all(&self.pool().await?).await,
        )
    }
}
