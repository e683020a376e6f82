//! On Windows, many programs write to a pipe in the system's code page, such as GBK.

use encoding_rs::Encoding;

/// What a program printed, for reading. Each line is in UTF-8, or else in the code page.
pub fn readable(printed: &[u8]) -> String {
    readable_in(printed, of_system())
}

/// None for a line in UTF-8, and on a system that has no code page.
pub fn decode(line: &[u8]) -> Option<String> {
    decode_in(line, of_system())
}

/// For input that will be kept. None unless cmd and other programs write in the same code page, as
/// they do in China, so that the reading is no guess.
pub fn decode_exactly(piped: &[u8]) -> Option<String> {
    #[cfg(windows)]
    if crate::windows::console_code_page() != crate::windows::ansi_code_page() {
        return None;
    }
    Some(of_system()?.decode_without_bom_handling_and_without_replacement(piped)?.into_owned())
}

#[cfg(windows)]
fn of_system() -> Option<&'static Encoding> {
    let encoding = codepage::to_encoding(crate::windows::ansi_code_page().try_into().ok()?);
    encoding.filter(|encoding| *encoding != encoding_rs::UTF_8)
}

#[cfg(not(windows))]
fn of_system() -> Option<&'static Encoding> {
    None
}

fn readable_in(printed: &[u8], code_page: Option<&'static Encoding>) -> String {
    let mut text = String::new();
    for line in printed.split_inclusive(|byte| *byte == b'\n') {
        match decode_in(line, code_page) {
            Some(decoded) => text += &decoded,
            None => text += &String::from_utf8_lossy(line),
        }
    }
    text
}

fn decode_in(line: &[u8], code_page: Option<&'static Encoding>) -> Option<String> {
    let code_page = code_page?;
    // An error without a length is UTF-8 that was cut within its last letter.
    str::from_utf8(line).err()?.error_len()?;
    if has_word_after_wide_letter(line) {
        return None;
    }
    Some(code_page.decode_without_bom_handling(line).0.into_owned())
}

/// As in `密钥：sk-…` in UTF-8. Read in pairs of bytes, the word could lose its first letter, and a
/// secret would then no longer be known for one.
fn has_word_after_wide_letter(line: &[u8]) -> bool {
    line.utf8_chunks().any(|chunk| {
        let mut pairs = chunk.valid().chars().zip(chunk.valid().chars().skip(1));
        pairs.any(|(letter, next)| letter.len_utf8() > 2 && next.is_ascii_alphanumeric())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_line_is_read_in_its_own_encoding() {
        let printed =
            [b"\xb4\xed\xce\xf3\r\n", "好\n".as_bytes(), &"配置".as_bytes()[..4]].concat();
        assert_eq!(readable_in(&printed, Some(encoding_rs::GBK)), "错误\r\n好\n配\u{FFFD}");
        assert!(readable_in(&printed, None).starts_with('\u{FFFD}'));
    }

    #[test]
    fn a_word_stays_whole_in_a_line_of_both_encodings() {
        let (utf8, gbk) = ("密钥：sk-ant-key ".as_bytes(), &b"\xb4\xed\xce\xf3 "[..]);
        for line in [[utf8, gbk].concat(), [gbk, utf8].concat()] {
            assert!(readable_in(&line, Some(encoding_rs::GBK)).contains("密钥：sk-ant-key"));
        }
    }
}
