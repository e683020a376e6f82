//! Lays JSON out with a value on each line. Parsing it would round long numbers and drop repeated
//! keys.

/// Deeper values are not indented further, or a deeply nested message would grow without bound.
const MAX_INDENT: usize = 40;

/// `json` must be valid.
pub fn indented(json: &str) -> String {
    let mut laid_out = String::with_capacity(json.len());
    let mut depth = 0;
    let mut rest = json.trim_start();
    while let Some(first) = rest.chars().next() {
        let length = if first == '"' { string_length(rest) } else { first.len_utf8() };
        let (token, after) = rest.split_at(length);
        rest = after.trim_start();
        match first {
            '{' | '[' => {
                depth += 1;
                laid_out.push(first);
                if !rest.starts_with(['}', ']']) {
                    new_line(&mut laid_out, depth);
                }
            }
            '}' | ']' => {
                depth -= 1;
                if !laid_out.ends_with(['{', '[']) {
                    new_line(&mut laid_out, depth);
                }
                laid_out.push(first);
            }
            ',' => {
                laid_out.push(',');
                new_line(&mut laid_out, depth);
            }
            ':' => laid_out.push_str(": "),
            '"' => laid_out.push_str(&readable(token)),
            _ => laid_out.push(first),
        }
    }
    laid_out + "\n"
}

fn new_line(laid_out: &mut String, depth: usize) {
    laid_out.push('\n');
    laid_out.push_str(&"  ".repeat(depth.min(MAX_INDENT)));
}

fn string_length(json: &str) -> usize {
    let mut strings = serde_json::Deserializer::from_str(json).into_iter::<serde::de::IgnoredAny>();
    strings.next();
    strings.byte_offset().max(1)
}

/// With letters in place of `\uXXXX`.
fn readable(string: &str) -> String {
    match serde_json::from_str::<serde_json::Value>(string) {
        Ok(decoded) => decoded.to_string(),
        Err(_) => string.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_every_digit_and_every_key() {
        let laid_out =
            indented(r#"{"a":123456789012345678901234567890, "a":[ ],"b":["\u65f6\",{",true]}"#);
        let expected = r#"{
  "a": 123456789012345678901234567890,
  "a": [],
  "b": [
    "时\",{",
    true
  ]
}
"#;
        assert_eq!(laid_out, expected);
    }
}
