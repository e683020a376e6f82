//! JSON with comments and trailing commas.

use jsonc_parser::common::Ranged;
use jsonc_parser::errors::{ParseError, ParseErrorKind};
use jsonc_parser::{CollectOptions, ParseOptions, ast};
use mcplumb_findings::text;
use serde_json::Value;

use super::brackets::{Item, Node, NodeKind, WrittenKey, at};
use super::splice::Replacement;
use super::style::Style;
use super::{MAX_DEPTH, SyntaxError};

const JSONC: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub fn parse(text: &str) -> Result<Option<Node>, SyntaxError> {
    parse_nested(text, 0)
}

/// For a value that stands `depth` levels inside a document.
pub fn parse_nested(text: &str, depth: usize) -> Result<Option<Node>, SyntaxError> {
    let parsed =
        jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &JSONC).map_err(explain)?;
    parsed.value.map(|root| node(root, depth)).transpose()
}

pub fn value(text: &str) -> Option<Value> {
    jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &JSONC)
        .ok()?
        .value
        .map(Value::from)
}

/// Gives a text that is empty, or only comments, its value.
pub fn first_value(text: &str, style: &Style, value: &Value) -> Replacement {
    let break_first = if text.is_empty() || text.ends_with('\n') { "" } else { style.line_end };
    (at(text.len()), format!("{break_first}{}{}", style.value(value, Some("")), style.line_end))
}

fn node(value: ast::Value, depth: usize) -> Result<Node, SyntaxError> {
    let span = value.start()..value.end();
    if depth > MAX_DEPTH {
        return Err(SyntaxError::too_deep(span.start));
    }
    // Collecting reuses the parser's own allocations. Pushing makes a large file slower to read.
    match value {
        ast::Value::Object(object) => {
            let members = object.properties.into_iter().map(|property| member(property, depth));
            Ok(Node { span, kind: NodeKind::Object, items: members.collect::<Result<_, _>>()? })
        }
        ast::Value::Array(array) => {
            let elements = array.elements.into_iter().map(|value| element(value, depth));
            Ok(Node { span, kind: NodeKind::Array, items: elements.collect::<Result<_, _>>()? })
        }
        _ => Ok(Node { span, kind: NodeKind::Scalar, items: Vec::new() }),
    }
}

fn member(property: ast::ObjectProp, depth: usize) -> Result<Item, SyntaxError> {
    let span = property.name.start()..property.name.end();
    let key = WrittenKey { span, name: property.name.into_string() };
    Ok(Item { keys: vec![key], value: node(property.value, depth + 1)? })
}

fn element(value: ast::Value, depth: usize) -> Result<Item, SyntaxError> {
    Ok(Item { keys: Vec::new(), value: node(value, depth + 1)? })
}

fn explain(error: ParseError) -> SyntaxError {
    use ParseErrorKind::*;
    let offset = error.range().start;
    let reason = match error.kind() {
        NestingDepthExceeded => return SyntaxError::too_deep(offset),
        ExpectedComma => text!("A comma is missing.", "缺少逗号。"),
        UnexpectedComma => text!("There is a comma too many.", "多了一个逗号。"),
        ExpectedColonAfterObjectKey => {
            text!("A colon is missing after the key.", "键名后缺少冒号。")
        }
        ExpectedObjectValue => text!("A value is missing.", "缺少值。"),
        MultipleRootJsonValues => {
            text!("More text follows the end of the JSON.", "JSON 结束后还有多余的内容。")
        }
        UnterminatedObject => text!("A {{ is never closed.", "有一个 {{ 没有闭合。"),
        UnterminatedArray => text!("A [ is never closed.", "有一个 [ 没有闭合。"),
        SingleQuotedStringsNotAllowed | ExpectedStringObjectProperty => {
            text!(
                "Keys and strings need straight double quotes.",
                "键名和字符串必须使用英文双引号。"
            )
        }
        String(kind) => text!(
            "A string is malformed ({kind}); a backslash must be written as \\\\.",
            "字符串格式有误（{kind}）；反斜杠须写成 \\\\。"
        ),
        UnexpectedToken | UnexpectedTokenInObject | UnexpectedWord => text!(
            "This character does not belong here; look for curly quotes or full-width punctuation.",
            "此处不应出现该字符；请检查是否用了中文引号或全角标点。"
        ),
        other => return SyntaxError::in_parsers_words(offset, &other.to_string()),
    };
    SyntaxError { offset, reason }
}
