//! Undoes what copying and pasting does to a URL, a key or a model's name.

use mcplumb_findings::{Code, Problem, Result, Text, text};

use crate::Api;

const INVISIBLE: [char; 6] = ['\u{200B}', '\u{200C}', '\u{200D}', '\u{2060}', '\u{FEFF}', '\u{AD}'];
const WRAPPING: &str = "\"'`“”‘’<>，,。；;";

pub struct CleanUrl {
    pub base: String,
    /// The API whose path was cut off its end.
    pub api: Option<Api>,
}

/// Without invisible characters, and without the quotes and punctuation around it.
pub fn strip_wrapping(pasted: &str) -> String {
    let is_wrapping = |letter: char| letter.is_whitespace() || WRAPPING.contains(letter);
    pasted.replace(INVISIBLE, "").trim_matches(is_wrapping).to_owned()
}

pub fn clean_url(pasted: &str, notes: &mut Vec<Text>) -> Result<CleanUrl> {
    let typed = strip_wrapping(pasted).replace('：', ":").replace('／', "/");
    let url = mcplumb_web::parse_url(&typed)?;
    if url.query().is_some()
        || url.fragment().is_some()
        || !url.username().is_empty()
        || typed.contains(char::is_whitespace)
    {
        let message = text!(
            "A base URL cannot hold a space, a query, a fragment or a login: clients append to it.",
            "Base URL 不能包含空格、查询参数、片段或登录信息：客户端会在其后追加路径。"
        );
        return Err(Problem::new(Code::BadUrl, message).fix(text!(
            "Keep only the part before it, and enter the key as the key.",
            "请只保留其前面的部分，密钥请填在密钥一栏。"
        )));
    }
    let mut base = url.as_str().trim_end_matches('/');
    let api = Api::ALL.into_iter().find(|api| base.ends_with(api.path()));
    if let Some(api) = api {
        base = &base[..base.len() - api.path().len()];
    }
    while base.ends_with("/v1/v1") {
        base = &base[..base.len() - "/v1".len()];
    }
    if base != pasted.trim().trim_end_matches('/') {
        notes.push(text!("The base URL was tidied to {base}.", "Base URL 已整理为 {base}。"));
    }
    Ok(CleanUrl { base: base.to_owned(), api })
}

/// None for no key. What cannot be part of a key is removed where that is certain, and named
/// otherwise.
pub fn clean_key(pasted: &str, notes: &mut Vec<Text>) -> Result<Option<String>> {
    let key = strip_wrapping(without_prefixes(&strip_wrapping(pasted)));
    if key != pasted.trim() {
        notes.push(text!(
            "Quotes, a prefix or invisible characters were removed from the key.",
            "已去除密钥中的引号、前缀或不可见字符。"
        ));
    }
    if let Some(fault) = fault_in_key(&key) {
        let fix = text!("Copy the key again from where it was issued.", "请从签发处重新复制密钥。");
        return Err(Problem::new(Code::BadKey, fault).fix(fix));
    }
    Ok(if key.is_empty() { None } else { Some(key) })
}

/// A key is often copied with the variable or the header that it stood in.
fn without_prefixes(mut key: &str) -> &str {
    if let Some((name, value)) = key.split_once('=')
        && (name.ends_with("_KEY") || name.ends_with("_TOKEN"))
    {
        key = value;
    }
    for prefix in ["Authorization:", "x-api-key:", "Bearer "] {
        key = key.strip_prefix(prefix).unwrap_or(key).trim_start();
    }
    key
}

fn fault_in_key(key: &str) -> Option<Text> {
    if key.contains("***") || key.contains("...") || key.contains(['…', '•']) {
        return Some(text!(
            "This is the shortened form that a dashboard shows, not the key itself.",
            "这是控制台显示的缩略形式，不是密钥本身。"
        ));
    }
    let (index, letter) = key.chars().enumerate().find(|(_, letter)| !letter.is_ascii_graphic())?;
    let (position, code_point) = (index + 1, u32::from(letter));
    Some(text!(
        "Character {position} of the key is U+{code_point:04X}, which no key holds.",
        "密钥的第 {position} 个字符是 U+{code_point:04X}，密钥中不会有这种字符。"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pasted_key_is_cleaned_or_its_fault_is_named() {
        for pasted in [
            "sk-a=\r\n",
            "“sk-a=”",
            "Bearer sk-a=",
            "\u{FEFF}sk-\u{200B}a=",
            "export OPENAI_API_KEY=\"sk-a=\"",
        ] {
            let key = clean_key(pasted, &mut Vec::new()).unwrap();
            assert_eq!(key.as_deref(), Some("sk-a="), "{pasted}");
        }
        for pasted in ["sk-a b", "sk-ａ", "sk-ab****cd", "sk-a\nb"] {
            let problem = clean_key(pasted, &mut Vec::new()).unwrap_err();
            assert_eq!(problem.code, Code::BadKey, "{pasted}");
        }
    }
}
