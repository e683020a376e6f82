//! What a README writes where the reader's own value belongs. A real value that is taken for one
//! would keep a working server off, so each form needs a sign that no real value has.

use std::ops::Range;
use std::sync::LazyLock;

use mcplumb_findings::mask;
use regex::Regex;

use super::pattern;

/// What people are asked to put in.
const THINGS: &str = "key|token|secret|password|pass|pat|credentials?|id|name|username|user|email\
    |domain|subdomain|host|hostname|instance|url|uri|endpoint|path|dir|directory|folder|project\
    |org|organization|company|account|workspace|tenant|region|database|db|bucket|site|server\
    |value|here";
const CHINESE_THINGS: &str =
    "(?:密钥|秘钥|密码|令牌|路径|目录|地址|用户名|账号|域名|key|token|secret|id)";

/// A path runs to the next mark that lists or mounts use.
static PATH: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)(?:^|[=,;]|://)(?<it>(?:[a-z]:)?(?:[/\\]?(?:\w+[-_ ])?path[-_ ]to[-_ ]",
        r"|(?:[^=,;:]*[/\\])?(?:(?:\w+[-_ ])?path[/\\]to[/\\]|(?:absolute|full)[-_/\\]path\b",
        r"|(?:Users|home)[/\\](?:user_?name|you|your[-_]?(?:user|name|username))(?:[/\\]|$)))",
        r"[^,;:]*)",
    ))
});
/// Such as `<token>`, and not `List<T>` or `(?<name>`.
static ANGLED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:^|[^[:alnum:]?<])(?<it><+[\w/][^<>\n]{0,100}>+)"));
static MARKUP: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"</\w+>|/>|<(?:html|br|p|div|think)>|\w <\S+@\S+>"));
/// Templates have such brackets too, so the words in them have to ask for something.
static BRACKETED: LazyLock<Regex> = LazyLock::new(|| {
    let words =
        r"(?:[\w -]*[-_ ])?(?:your[\w -]*|(?:api)?key|token|secret|password)(?:[-_ ][\w -]*)?";
    pattern(&format!(r"(?i)(?:^|[^[:alnum:]${{])(?<it>\{{\{{? ?{words} ?\}}\}}?|\[{words}\])"))
});
static WORDS: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        // YOUR_API_KEY, yourUsername
        format!(r"your[-_]?(?:[a-z0-9]+[-_])*(?:api|access)?(?:{THINGS})(?:[-_][a-z0-9]+)*"),
        // sk-your-key-here
        r"(?:[a-z0-9]{1,7}[-_]){1,2}your[-_](?:[a-z0-9]+[-_])*(?:key|token|secret|here)".to_owned(),
        "(?-i:YOUR(?:[-_][A-Z0-9]+)+)".to_owned(),
        format!("(?:[a-z0-9]+[-_])*(?:{THINGS})[-_](?:goes[-_])?here"),
        "(?:replace|insert|paste|enter)[-_](?:me|this|(?:[a-z]+[-_])*(?:key|token|secret|here))"
            .to_owned(),
        r"(?:[a-z0-9]{1,7}[-_]){1,2}x{3,}(?:[-_]x+)*|x{5,}(?:[-_]x+)*".to_owned(),
    ];
    pattern(&format!(r"(?i)(?:^|[^\w-])(?<it>{})(?:$|[^\w-])", forms.join("|")))
});
/// These count only as a whole value, or as all that follows `Bearer` or `=`.
static WHOLE: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        format!(
            r"(?:(?:enter|insert|paste|put|add|replace with) )?your (?:[\w-]+ ){{0,4}}(?:{THINGS})"
        ),
        r"your[\w.-]*@[\w.-]+".to_owned(),
        r"(?:[a-z0-9]{1,7}[-_]){0,2}(?:\.\.\.|…|\*{3,})".to_owned(),
        r"[^\s/\\=]{0,12}(?:[你您]的|填[写入]|在此|此处|替换[为成])[^/\\，。]{0,20}".to_owned()
            + CHINESE_THINGS,
    ];
    pattern(&format!(
        r"(?i)(?:^|^(?:[\w-]+: ?)?(?:Bearer|Basic|Token) |^[\w-]+=)(?<it>{})$",
        forms.join("|")
    ))
});
/// These count only where a secret belongs.
static FOR_SECRET: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^(?:(?:Bearer|Basic|Token) )?",
        r"(?<it>(?:[A-Z]+_)*(?:KEY|TOKEN|PAT)|(?i:xxx+|todo|(?:[a-z]+[-_])?your[-_ ][a-z_ -]+))$",
    ))
});
/// As a name's last word, these say that its value names a secret and is none.
static NAMES_A_NAME: LazyLock<Regex> =
    LazyLock::new(|| pattern("(?i)(?:env|var|variable|name|header|type)$"));
/// A database's address with a sample login. One on this machine may well have that login.
static SAMPLE_LOGIN: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^[a-z+]+://user(?:name)?:pass(?:word)?@(?<host>[^/:]*)"));

static ASKS: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("(?i)your|{THINGS}")));
static NAMES_A_PATH: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)(?:^|[^a-z])(?:path|dir|directory|folder)(?:$|[^a-z])|(?:Users|home)[/\\]|路径|目录",
    )
});
/// A value with as many words is a sentence, and may have tags of its own.
const WORDS_OF_SENTENCE: usize = 4;

pub(super) struct Placeholder {
    pub range: Range<usize>,
    pub is_path: bool,
    /// False where it may as well be a real value.
    pub is_certain: bool,
}

/// In order. `name` is the variable, header or flag that the value stands under.
pub(super) fn find(name: &str, value: &str) -> Vec<Placeholder> {
    let wants_secret = mask::is_secret_name(name) && !NAMES_A_NAME.is_match(name);
    let mut forms = vec![&*WHOLE];
    if !MARKUP.is_match(value) {
        forms.push(&ANGLED);
    }
    forms.extend([&*BRACKETED, &*PATH, &*WORDS]);
    if wants_secret {
        forms.push(&FOR_SECRET);
    }
    let is_sentence = value.split(' ').count() >= WORDS_OF_SENTENCE;
    let mut found: Vec<Placeholder> = Vec::new();
    for form in forms {
        for range in ranges(form, value) {
            let overlaps = |other: &Placeholder| {
                other.range.start < range.end && range.start < other.range.end
            };
            let (before, written) = (&value[..range.start], &value[range.clone()]);
            let is_tag = is_sentence
                && written.starts_with('<')
                && written != value
                && !ASKS.is_match(written);
            let is_in_container = ["dst=", "target="].iter().any(|key| before.ends_with(key));
            if !is_tag && !is_in_container && !found.iter().any(overlaps) {
                let is_path = NAMES_A_PATH.is_match(written);
                found.push(Placeholder { range, is_path, is_certain: true });
            }
        }
    }
    let whole = |is_certain| Placeholder { range: 0..value.len(), is_path: false, is_certain };
    if let Some(login) = SAMPLE_LOGIN.captures(value) {
        let host = &login["host"];
        let is_local = ["localhost", "127.0.0.1", "host.docker.internal"].contains(&host);
        return vec![whole(!is_local || !found.is_empty())];
    }
    if value.is_empty() && !name.is_empty() {
        return vec![whole(false)];
    }
    found.sort_by_key(|placeholder| placeholder.range.start);
    found
}

/// Whether the whole word is one.
pub(super) fn is_placeholder(word: &str) -> bool {
    find("", word).iter().any(|found| found.is_certain && found.range == (0..word.len()))
}

pub(crate) fn is_placeholder_key(key: &str) -> bool {
    find("API_KEY", key).iter().any(|found| found.is_certain)
}

fn ranges(form: &Regex, value: &str) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    let mut start = 0;
    // The mark after one may be the mark before the next.
    while let Some(found) = form.captures_at(value, start).and_then(|found| found.name("it")) {
        ranges.push(found.range());
        start = found.end();
    }
    ranges
}
