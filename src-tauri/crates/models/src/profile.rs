use std::collections::BTreeMap;

use mcplumb_findings::{Code, Problem, Result, Text, text};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Api, Endpoint, KeyHeader};

/// A gateway, apart from its key.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
pub struct Profile {
    pub name: String,
    /// With or without `/v1`: each client gets it as it needs it.
    pub base_url: String,
    pub model: String,
    /// For a client that speaks several.
    pub preferred_api: Option<Api>,
    pub apis: BTreeMap<Api, ApiSettings>,
    pub extras: Vec<Extra>,
}

/// What differs for one API.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
pub struct ApiSettings {
    /// For the OpenAI APIs this is used as it is, with no `/v1` added.
    pub base_url: Option<String>,
    pub model: Option<String>,
    pub key_header: KeyHeader,
}

/// A client's setting that comes with the profile and goes with it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Extra {
    pub client: String,
    pub name: String,
    pub value: String,
}

pub fn presets() -> Vec<Profile> {
    serde_json::from_str(include_str!("../presets.json")).expect("the presets parse")
}

impl Profile {
    pub fn endpoint(&self, api: Api, key: Option<String>) -> Endpoint {
        let own = self.apis.get(&api).cloned().unwrap_or_default();
        let base = own.base_url.as_ref().unwrap_or(&self.base_url);
        let is_complete = if api == Api::Anthropic {
            base.ends_with("/v1")
        } else {
            own.base_url.is_some() || has_version(base)
        };
        let base = if is_complete { base.clone() } else { format!("{base}/v1") };
        Endpoint {
            api,
            base,
            key,
            key_header: own.key_header,
            model: own.model.unwrap_or_else(|| self.model.clone()),
        }
    }

    /// The profile that gives back exactly this endpoint.
    pub fn of(name: String, endpoint: &Endpoint) -> Self {
        let mut profile = Self {
            name,
            base_url: endpoint.base.clone(),
            model: endpoint.model.clone(),
            preferred_api: Some(endpoint.api),
            ..Self::default()
        };
        let base_url = Some(endpoint.base.clone())
            .filter(|base| *base != profile.endpoint(endpoint.api, None).base);
        profile.apis.insert(
            endpoint.api,
            ApiSettings { base_url, model: None, key_header: endpoint.key_header },
        );
        profile.apis.retain(|_, settings| *settings != ApiSettings::default());
        profile
    }

    /// Undoes what pasting does, and says what that was.
    pub fn cleaned(mut self, notes: &mut Vec<Text>) -> Result<Self> {
        self.name = self.name.trim().to_owned();
        self.model = strip_wrapping(&self.model);
        if self.name.is_empty() || self.name.contains(char::is_control) {
            return Err(Problem::new(
                Code::BadInput,
                text!("A profile needs a name.", "配置需要一个名称。"),
            ));
        }
        for settings in self.apis.values_mut() {
            let typed = settings.base_url.take().filter(|url| !url.trim().is_empty());
            settings.base_url =
                typed.map(|url| clean_url(&url, notes)).transpose()?.map(|(url, _)| url);
            settings.model =
                settings.model.as_deref().map(strip_wrapping).filter(|model| !model.is_empty());
        }
        let (base_url, pasted_api) = clean_url(&self.base_url, notes)?;
        // A whole request URL shows where its API is, even without a version in it.
        if let Some(api) =
            pasted_api.filter(|api| *api != Api::Anthropic && !has_version(&base_url))
        {
            self.apis.entry(api).or_default().base_url.get_or_insert(base_url.clone());
        }
        self.apis.retain(|_, settings| *settings != ApiSettings::default());
        self.extras.retain(|extra| !extra.name.trim().is_empty());
        let profile = Self { base_url, ..self };
        profile.check_one_origin()?;
        Ok(profile)
    }

    /// A profile has one key, which was entered for its base URL and goes nowhere else.
    pub fn check_one_origin(&self) -> Result<()> {
        for settings in self.apis.values() {
            let Some(url) =
                settings.base_url.as_ref().filter(|url| !is_same_origin(url, &self.base_url))
            else {
                continue;
            };
            let base_url = &self.base_url;
            let message = text!(
                "One API has the address {url}, which is not on the host of {base_url}, and would be sent its key.",
                "某个 API 的地址是 {url}，与 {base_url} 不在同一主机上，密钥会被发送到那里。"
            );
            let fix = text!(
                "Edit the profile and clear that address under “Per API”, or make a second profile for that host.",
                "请编辑配置，在“按 API 设置”中清除该地址，或为那个主机另建一个配置。"
            );
            return Err(Problem::new(Code::OtherOrigin, message).fix(fix));
        }
        Ok(())
    }

    /// Gives the profile another base URL. Addresses for single APIs on another host go, since the key must not.
    pub fn move_to(&mut self, base_url: String) {
        for settings in self.apis.values_mut() {
            settings.base_url.take_if(|url| !is_same_origin(url, &base_url));
        }
        self.base_url = base_url;
    }
}

pub fn is_same_origin(first: &str, second: &str) -> bool {
    let origin = |url: &str| mcplumb_web::parse_url(url).ok().map(|url| url.origin());
    origin(first) == origin(second)
}

fn has_version(url: &str) -> bool {
    url.split('/').skip(3).any(|segment| {
        segment
            .strip_prefix('v')
            .is_some_and(|rest| rest.starts_with(|letter: char| letter.is_ascii_digit()))
    })
}

fn strip_wrapping(pasted: &str) -> String {
    let visible =
        pasted.replace(['\u{200B}', '\u{200C}', '\u{200D}', '\u{2060}', '\u{FEFF}', '\u{AD}'], "");
    visible
        .trim_matches(|letter: char| {
            letter.is_whitespace() || "\"'`“”‘’<>，,。；;".contains(letter)
        })
        .to_owned()
}

/// Also returns the API whose path was cut off its end.
fn clean_url(pasted: &str, notes: &mut Vec<Text>) -> Result<(String, Option<Api>)> {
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
    let whole = url.as_str().trim_end_matches('/');
    let api = Api::ALL.into_iter().find(|api| whole.ends_with(api.path()));
    let mut base = api.and_then(|api| whole.strip_suffix(api.path())).unwrap_or(whole);
    while base.ends_with("/v1/v1") {
        base = &base[..base.len() - "/v1".len()];
    }
    if base != pasted.trim().trim_end_matches('/') {
        notes.push(text!("The base URL was tidied to {base}.", "Base URL 已整理为 {base}。"));
    }
    Ok((base.to_owned(), api))
}

/// None for no key. What cannot be part of a key is removed where that is certain, and named otherwise.
pub fn clean_key(pasted: &str, notes: &mut Vec<Text>) -> Result<Option<String>> {
    let unwrapped = strip_wrapping(pasted);
    let is_variable = |name: &str| ["_KEY", "_TOKEN"].iter().any(|ending| name.ends_with(ending));
    let assigned = unwrapped
        .split_once('=')
        .filter(|(name, _)| is_variable(name))
        .map_or(unwrapped.as_str(), |(_, value)| value);
    let key = ["Authorization:", "x-api-key:", "Bearer "]
        .iter()
        .fold(assigned, |key, prefix| key.strip_prefix(prefix).unwrap_or(key).trim_start());
    let key = strip_wrapping(key);
    if key != pasted.trim() {
        notes.push(text!(
            "Quotes, a prefix or invisible characters were removed from the key.",
            "已去除密钥中的引号、前缀或不可见字符。"
        ));
    }
    let copy_again =
        text!("Copy the key again from where it was issued.", "请从签发处重新复制密钥。");
    if key.contains("***") || key.contains("...") || key.contains(['…', '•']) {
        let message = text!(
            "This is the shortened form that a dashboard shows, not the key itself.",
            "这是控制台显示的缩略形式，不是密钥本身。"
        );
        return Err(Problem::new(Code::BadKey, message).fix(copy_again));
    }
    if let Some((index, letter)) =
        key.chars().enumerate().find(|(_, letter)| !letter.is_ascii_graphic())
    {
        let message = text!(
            "Character {} of the key is U+{:04X}, which no key holds.",
            "密钥的第 {} 个字符是 U+{:04X}，密钥中不会有这种字符。",
            index + 1,
            letter as u32
        );
        return Err(Problem::new(Code::BadKey, message).fix(copy_again));
    }
    Ok(Some(key).filter(|key| !key.is_empty()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn urls(pasted: &str) -> [String; 3] {
        let profile = Profile { name: "p".into(), base_url: pasted.into(), ..Profile::default() }
            .cleaned(&mut Vec::new())
            .unwrap();
        Api::ALL.map(|api| profile.endpoint(api, None).url())
    }

    #[test]
    fn any_spelling_of_a_base_url_gives_the_same_requests() {
        for pasted in [
            "https://h/api",
            " \"https://h/api/v1/\"\n",
            "https：//h/api/v1/v1",
            "https://h/api/v1/messages",
            "https://h/api/v1/chat/completions\u{200B}",
        ] {
            assert_eq!(
                urls(pasted),
                [
                    "https://h/api/v1/messages",
                    "https://h/api/v1/chat/completions",
                    "https://h/api/v1/responses"
                ],
                "{pasted}"
            );
        }
        assert_eq!(urls("https://h/paas/v4")[1], "https://h/paas/v4/chat/completions");
        assert_eq!(
            urls("https://h/openai/chat/completions")[1],
            "https://h/openai/chat/completions"
        );
    }

    #[test]
    fn a_pasted_key_is_cleaned_or_its_fault_is_named() {
        for pasted in [
            "sk-a=\r\n",
            "“sk-a=”",
            "Bearer sk-a=",
            "\u{FEFF}sk-\u{200B}a=",
            "export OPENAI_API_KEY=\"sk-a=\"",
        ] {
            assert_eq!(
                clean_key(pasted, &mut Vec::new()).unwrap().as_deref(),
                Some("sk-a="),
                "{pasted}"
            );
        }
        for pasted in ["sk-a b", "sk-ａ", "sk-ab****cd", "sk-a\nb"] {
            assert_eq!(
                clean_key(pasted, &mut Vec::new()).unwrap_err().code,
                Code::BadKey,
                "{pasted}"
            );
        }
    }

    #[test]
    fn the_presets_are_clean() {
        for preset in presets() {
            assert_eq!(preset.clone().cleaned(&mut Vec::new()).unwrap(), preset);
        }
    }
}
