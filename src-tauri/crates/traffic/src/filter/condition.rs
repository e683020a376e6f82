//! The SQL for one condition. What the user typed is only ever a bound value.

use sqlx::{QueryBuilder, Sqlite};

/// In each, `e` is the exchange.
#[derive(Clone)]
pub enum Condition {
    /// A column of the connection matches a pattern for LIKE.
    ConnectionLike {
        column: &'static str,
        pattern: String,
    },
    /// The same for an expression over the exchange.
    ExchangeLike {
        expression: &'static str,
        pattern: String,
    },
    HasServerKey,
    ServerKey(String),
    Status(&'static str),
    Number {
        column: &'static str,
        operator: &'static str,
        value: i64,
    },
    /// One of the exchange's frames holds this text.
    Search(String),
}

/// The `+` keeps SQLite from using the index by connection, which would make it sort the page.
const CONNECTION_WHERE: &str = "+e.connection_id IN (SELECT id FROM connections WHERE ";
const ESCAPE: &str = " ESCAPE '\\'";

impl Condition {
    pub fn push_to(&self, query: &mut QueryBuilder<Sqlite>) {
        match self {
            Self::ConnectionLike { column, pattern } => {
                query.push(CONNECTION_WHERE).push(column);
                query.push(" LIKE ").push_bind(pattern).push(ESCAPE).push(")");
            }
            Self::ExchangeLike { expression, pattern } => {
                query.push(expression).push(" LIKE ").push_bind(pattern).push(ESCAPE);
            }
            Self::HasServerKey => {
                query.push(CONNECTION_WHERE).push("server_key != '')");
            }
            Self::ServerKey(key) => {
                query.push(CONNECTION_WHERE).push("server_key = ").push_bind(key).push(")");
            }
            Self::Status(status) => {
                query.push("e.status = ").push_bind(*status);
            }
            Self::Number { column, operator, value } => {
                query.push(column).push(" ").push(operator).push(" ").push_bind(*value);
            }
            Self::Search(text) => push_search(query, text),
        }
    }
}

/// A pattern for LIKE, from text in which only `*` is special.
pub fn like_pattern(typed: &str) -> String {
    escaped(typed).replace('*', "%")
}

fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\").replace('%', "\\%").replace('_', "\\_")
}

fn push_search(query: &mut QueryBuilder<Sqlite>, text: &str) {
    query.push("EXISTS (SELECT 1 FROM frames s WHERE s.exchange_id = e.id AND (");
    // LIKE folds only ASCII letters, and without any a search of the bytes is faster.
    if text.contains(|letter: char| letter.is_ascii_alphabetic()) {
        let pattern = format!("%{}%", escaped(text));
        query.push("CAST(s.raw AS TEXT) LIKE ").push_bind(pattern.clone()).push(ESCAPE);
        query.push(" OR s.decoded LIKE ").push_bind(pattern).push(ESCAPE);
    } else {
        query.push("instr(s.raw, ").push_bind(text.as_bytes()).push(")");
        query.push(" OR instr(s.decoded, ").push_bind(text).push(")");
    }
    query.push("))");
}
