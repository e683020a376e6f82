//! How a secret is written inside a URL, JSON or a script.

use mcplumb_findings::{Code, Problem, Result, mask, text};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::Value;

use crate::copy::paths::runs_elsewhere;
use crate::copy::values::check_arrives;
use crate::{Entry, Host};

/// What could end a part of a URL, or change it.
const IN_URL: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// A secret as it has to be written after this text. The mask then knows it.
pub fn written_after(before: &str, secret: &str) -> String {
    let secret =
        if before.ends_with("Bearer ") { secret.trim_start_matches("Bearer ") } else { secret };
    let written = if is_in_url(before) {
        percent_encoded(secret)
    } else if is_in_json(before) {
        let quoted = Value::from(secret).to_string();
        quoted[1..quoted.len() - 1].to_owned()
    } else {
        secret.to_owned()
    };
    mask::remember(&written);
    written
}

/// The reverse.
pub fn as_typed(before: &str, written: &str) -> String {
    if is_in_url(before) {
        percent_decode_str(written).decode_utf8_lossy().into_owned()
    } else if is_in_json(before) {
        serde_json::from_str(&format!("\"{written}\"")).unwrap_or_else(|_| written.to_owned())
    } else {
        written.to_owned()
    }
}

pub fn percent_encoded(secret: &str) -> String {
    utf8_percent_encode(secret, IN_URL).to_string()
}

/// Refuses an entry whose client or shell would make something else of a secret that it has got.
pub fn check_stays_whole(secret: &str, entry: &Entry, host: &Host) -> Result<()> {
    if secret.contains('$') && entry.server.clone().values_mut().any(|value| value.contains(secret))
    {
        check_arrives(secret, entry, host)?;
    }
    let Some(local) = entry.server.as_local() else { return Ok(()) };
    let is_plain = |letter: char| letter.is_alphanumeric() || "-_.+/=:@,%".contains(letter);
    let is_script = |word: &String| word != secret && word.contains(secret) && word.contains(' ');
    if secret.chars().all(is_plain) || !runs_elsewhere(local) || !local.args.iter().any(is_script) {
        return Ok(());
    }
    let address = &entry.address;
    let message = text!(
        "In {address} the secret stands in a script, and the shell would read some of its \
         characters. Nothing was written.",
        "在 {address} 中，密钥位于一段脚本里，shell 会解释其中的某些字符。未写入任何内容。"
    );
    let fix = text!("Give it to that server in a variable.", "请改用变量把它传给该服务器。");
    Err(Problem::new(Code::BadInput, message).fix(fix))
}

/// A connection string may go on after its URL, with `;password=`.
fn is_in_url(before: &str) -> bool {
    before.rsplit([' ', '"', '\'', ';']).next().is_some_and(|word| word.contains("://"))
}

fn is_in_json(before: &str) -> bool {
    let value =
        before.split_once('=').filter(|(flag, _)| flag.starts_with('-')).map_or(before, |it| it.1);
    value.trim_start().starts_with(['{', '[']) && value.contains('"')
}
