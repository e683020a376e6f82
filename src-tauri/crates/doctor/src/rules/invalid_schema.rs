use super::*;
use crate::schema::{self, Violation};

pub const RULE: Rule = Rule { code: Code::InvalidSchema, check };

fn check(case: &Case) -> Option<Vec<Hit>> {
    let fault = |(name, tool): (&str, &Value)| {
        let input = &tool["inputSchema"];
        let (key, fault) = match ["inputSchema", "outputSchema"].iter().find_map(|key| {
            Some((*key, schema::fault(tool.get(key).filter(|schema| schema.is_object())?)?))
        }) {
            _ if !tool["name"].is_string() => {
                ("name", Violation { path: String::new(), message: "must be a string".into() })
            }
            Some(found) => found,
            None if input["type"] != "object" => (
                "inputSchema",
                Violation { path: "/type".into(), message: "must be \"object\"".into() },
            ),
            None => return None,
        };
        let path = &fault.path;
        let fix = match tool[key].pointer(path) == Some(&Value::Array(Vec::new()))
            || tool[key] == Value::Array(Vec::new())
        {
            true => text!(
                "PHP writes an empty array as []. Use new stdClass() or (object) [].",
                "PHP 会把空数组写成 []。请改用 new stdClass() 或 (object) []。"
            ),
            false => text!("Correct it in the server.", "请在服务器中修正。"),
        };
        let message = text!(
            "{key}{path} of the tool {name} is invalid. Some clients then drop all of this server's tools.",
            "工具 {name} 的 {key}{path} 无效。有些客户端会因此丢弃该服务器的全部工具。"
        );
        Some(
            Hit::new(Weight::Error, message, fix)
                .evidence(format!("{key}{path}: {}", fault.message)),
        )
    };
    Some(case.offered().filter_map(fault).collect())
}
