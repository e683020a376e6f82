use std::collections::BTreeMap;

use mcplumb_findings::{Code, Problem, Result, Text, text};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::pasted::{clean_url, strip_wrapping};
use crate::{Api, Endpoint, KeyHeader, Report, RequestStyle};

/// A gateway, apart from its key.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
pub struct Profile {
    /// Outlasts a new name. The store gives it.
    #[ts(skip)]
    pub id: String,
    pub name: String,
    /// With or without `/v1`: each client gets it as it needs it.
    pub base_url: String,
    /// Empty leaves the choice to a client that has a default.
    pub model: String,
    /// For a client that speaks several.
    pub preferred_api: Option<Api>,
    /// The gateway is known to serve no other.
    pub serves_only_preferred: bool,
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
            style: RequestStyle::default(),
        }
    }

    pub fn host(&self) -> Option<String> {
        Some(mcplumb_web::parse_url(&self.base_url).ok()?.host_str()?.to_owned())
    }

    pub fn only_api(&self) -> Option<Api> {
        self.preferred_api.filter(|_| self.serves_only_preferred)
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
        let mut own = ApiSettings { key_header: endpoint.key_header, ..ApiSettings::default() };
        if profile.endpoint(endpoint.api, None).base != endpoint.base {
            own.base_url = Some(endpoint.base.clone());
        }
        if own != ApiSettings::default() {
            profile.apis.insert(endpoint.api, own);
        }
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
            settings.clean(notes)?;
        }
        let url = clean_url(&self.base_url, notes)?;
        // A whole request URL shows where its API is, even without a version in it.
        if let Some(api) = url.api
            && api != Api::Anthropic
            && !has_version(&url.base)
        {
            self.apis.entry(api).or_default().base_url.get_or_insert(url.base.clone());
        }
        self.base_url = url.base;
        self.apis.retain(|_, settings| *settings != ApiSettings::default());
        self.extras.retain(|extra| !extra.name.trim().is_empty());
        self.check_one_origin()?;
        Ok(self)
    }

    /// A profile has one key, which was entered for its base URL and goes nowhere else.
    pub fn check_one_origin(&self) -> Result<()> {
        for settings in self.apis.values() {
            if let Some(url) = &settings.base_url
                && !is_same_origin(url, &self.base_url)
            {
                return Err(other_origin(url, &self.base_url));
            }
        }
        Ok(())
    }

    /// Takes the setting that a test saw to work. A path mends the other APIs too, unless the old or
    /// the new one is one vendor's, or this API had its own.
    pub fn adopt(&mut self, report: &Report) {
        let own = self.apis.entry(report.api).or_default();
        if let Some(header) = report.working_header {
            own.key_header = header;
        }
        if let Some(base) = &report.working_base {
            let is_of_vendor = names_vendor(base) || names_vendor(&self.base_url);
            let is_for_all = own.base_url.is_none() && !is_of_vendor;
            if !is_for_all || !has_version(base) {
                own.base_url = Some(base.clone());
            }
            if is_for_all {
                self.base_url = base.clone();
            }
        }
        self.apis.retain(|_, settings| *settings != ApiSettings::default());
    }

    /// Gives the profile another base URL. Addresses for single APIs on another host go, since the
    /// key must not.
    pub fn move_to(&mut self, base_url: String) {
        for settings in self.apis.values_mut() {
            settings.base_url.take_if(|url| !is_same_origin(url, &base_url));
        }
        self.base_url = base_url;
    }
}

impl ApiSettings {
    /// What is blank becomes None.
    fn clean(&mut self, notes: &mut Vec<Text>) -> Result<()> {
        self.base_url = match &self.base_url {
            Some(url) if !url.trim().is_empty() => Some(clean_url(url, notes)?.base),
            _ => None,
        };
        self.model = self.model.as_deref().map(strip_wrapping).filter(|model| !model.is_empty());
        Ok(())
    }
}

fn other_origin(url: &str, base_url: &str) -> Problem {
    let message = text!(
        "One API has the address {url}, which is not on the host of {base_url}, and would be sent \
         its key.",
        "某个 API 的地址是 {url}，与 {base_url} 不在同一主机上，密钥会被发送到那里。"
    );
    let fix = text!(
        "Edit the profile and clear that address under “Per API”, or make a second profile for \
         that host.",
        "请编辑配置，在“按 API 设置”中清除该地址，或为那个主机另建一个配置。"
    );
    Problem::new(Code::OtherOrigin, message).fix(fix)
}

pub fn is_same_origin(first: &str, second: &str) -> bool {
    let origin = |url: &str| mcplumb_web::parse_url(url).ok().map(|url| url.origin());
    origin(first) == origin(second)
}

fn names_vendor(url: &str) -> bool {
    url.split('/').skip(3).any(|segment| ["anthropic", "openai"].contains(&segment))
}

/// Whether its path has a segment such as `v1` or `v1beta`.
fn has_version(url: &str) -> bool {
    let mut path_segments = url.split('/').skip(3);
    path_segments.any(|segment| matches!(segment.as_bytes(), [b'v', b'0'..=b'9', ..]))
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
    fn a_path_that_works_mends_every_api_unless_one_of_the_two_is_a_vendors() {
        let adopted = |old: &str, working: &str| {
            let mut profile = Profile { base_url: old.into(), ..Profile::default() };
            let mut report =
                Report::new(&profile.endpoint(Api::Chat, None), crate::Verdict::WrongPath);
            report.working_base = Some(working.into());
            profile.adopt(&report);
            [Api::Chat, Api::Anthropic].map(|api| profile.endpoint(api, None).base)
        };
        assert_eq!(adopted("https://h/x", "https://h/api/v1"), ["https://h/api/v1"; 2]);
        assert_eq!(
            adopted("https://h", "https://h/openai/v1"),
            ["https://h/openai/v1", "https://h/v1"]
        );
        assert_eq!(
            adopted("https://h/anthropic", "https://h/v1"),
            ["https://h/v1", "https://h/anthropic/v1"]
        );
    }

    #[test]
    fn the_presets_are_clean() {
        for preset in presets() {
            assert_eq!(preset.clone().cleaned(&mut Vec::new()).unwrap(), preset);
        }
    }
}
