//! Arguments that are typed as `name=value`.

use mcplumb_clients::Pair;
use mcplumb_findings::{Code, Problem, Result, text};
use mcplumb_mcp::RawObject;
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

use crate::schema::{choices, takes_type, type_name, type_names, type_of};

/// `arguments` with those, each of the type that the schema asks for. Without a schema, as for a
/// prompt, all are strings.
pub fn with_assignments(
    arguments: &str,
    assignments: &[Pair],
    schema: Option<&Value>,
) -> Result<String> {
    let mut all = RawObject::parse(arguments).map_err(|_| {
        let message = text!(
            "name=value can only be added to a JSON object.",
            "name=value 只能添加到 JSON 对象中。"
        );
        Problem::new(Code::Usage, message)
    })?;
    for pair in assignments {
        let value = match schema {
            Some(schema) => typed(pair, schema)?,
            None => as_string(pair),
        };
        all = all.with(&pair.name, &value);
    }
    Ok(all.to_line())
}

fn as_string(pair: &Pair) -> Box<RawValue> {
    to_raw_value(&pair.value).expect("plain data")
}

fn typed(pair @ Pair { name, value }: &Pair, root: &Value) -> Result<Box<RawValue>> {
    let whole = Value::from(choices(root, root).pop().unwrap_or_default());
    let others = &whole["additionalProperties"];
    let schema = match (whole["properties"].get(name), whole["properties"].as_object()) {
        (Some(schema), _) => schema,
        (None, Some(known)) if !known.is_empty() && !others.is_object() && *others != true => {
            let names = nearest(name, known.keys().map(String::as_str)).join(", ");
            let message = text!("The tool has no argument {name}.", "该工具没有参数 {name}。");
            let fix = text!(
                "The nearest names are: {names}. --args sends any JSON.",
                "最接近的名称有：{names}。用 --args 可发送任意 JSON。"
            );
            return Err(Problem::new(Code::Usage, message).fix(fix));
        }
        (None, _) => others,
    };
    let choices = choices(schema, root);
    let takes = |name: &str| choices.iter().any(|choice| takes_type(choice, name));
    // Where a string is asked for by name, a postal code stays one.
    let is_string = choices.iter().any(|choice| type_of(choice) == Some("string"))
        && choices.iter().all(|choice| matches!(type_of(choice), Some("string" | "null")));
    if let Ok(parsed) = serde_json::from_str::<Value>(value)
        && (!is_string || parsed.is_null())
        && !parsed.is_string()
        && takes(type_name(&parsed))
    {
        return Ok(serde_json::from_str(value).expect("it has been parsed"));
    }
    if takes("string") {
        return Ok(as_string(pair));
    }
    let types = type_names(&choices);
    let message =
        text!("The value of {name} is not of the type {types}.", "{name} 的值不是 {types} 类型。");
    let fix = text!(
        "Write it as JSON, such as 3, true or '[\"a\"]'. --args sends any JSON unchecked.",
        "请写成 JSON，例如 3、true 或 '[\"a\"]'。用 --args 可不经检查地发送任意 JSON。"
    );
    Err(Problem::new(Code::Usage, message).fix(fix))
}

pub fn nearest<'n>(typed: &str, names: impl Iterator<Item = &'n str>) -> Vec<&'n str> {
    let typed = typed.to_lowercase();
    let mut names: Vec<_> = names.collect();
    names.sort_by_cached_key(|name| {
        let name = name.to_lowercase();
        (!name.contains(&typed), strsim::damerau_levenshtein(&name, &typed))
    });
    names.truncate(3);
    names
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_value_gets_the_type_that_its_schema_asks_for() {
        let optional = |name: &str| json!({ "anyOf": [{ "type": name }, { "type": "null" }] });
        for (property, typed, sent) in [
            (json!({ "type": "string" }), "007", Some(r#""007""#)),
            (optional("string"), "12", Some(r#""12""#)),
            (optional("integer"), "9007199254740993123456", Some("9007199254740993123456")),
            (optional("string"), "null", Some("null")),
            (json!({ "$ref": "#/$defs/Level" }), "2", Some("2")),
            (json!({ "type": ["number", "string"] }), "a=b", Some(r#""a=b""#)),
            (json!({ "type": "array" }), "[1.50]", Some("[1.50]")),
            (json!({}), "true", Some("true")),
            (json!({ "type": "integer" }), "1.5", None),
            (json!({ "type": "boolean" }), "yes", None),
        ] {
            let schema = json!({ "properties": { "a": property }, "$defs": { "Level": { "enum": [1, 2] } } });
            let outcome = with_assignments("{}", &[Pair::new("a", typed)], Some(&schema));
            assert_eq!(outcome.ok(), sent.map(|sent| format!(r#"{{"a":{sent}}}"#)), "{typed}");
        }
    }
}
