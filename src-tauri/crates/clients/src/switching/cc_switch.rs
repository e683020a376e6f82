//! The providers that CC Switch stores (`provider.rs` in farion1231/cc-switch). Each holds the
//! settings that it would write for one client, so that client's adapter reads them.

use mcplumb_findings::{Text, text};
use mcplumb_models::{Api, Endpoint, KeyHeader, Profile};
use serde_json::Value;

use super::found::{FoundGateway, Reading};
use crate::{CLIENTS, Client};

/// How CC Switch stores a client's providers.
pub(crate) struct CcSwitchApp {
    /// Its name for the client.
    pub name: &'static str,
    /// Fails with the reason why there is no gateway.
    pub read: fn(&CcSwitchProvider) -> Result<Reading, Text>,
}

pub struct CcSwitchProvider {
    /// CC Switch's name for the client.
    pub app: String,
    pub name: String,
    /// What it would write into the client's files. Null if that does not parse.
    pub settings: Value,
    /// What it keeps for itself.
    pub meta: Value,
}

impl CcSwitchProvider {
    /// Fails with the reason why it cannot be a profile.
    pub fn gateway(&self) -> Result<FoundGateway, Text> {
        let (client, app) = self.adapter()?;
        self.check_is_plain()?;
        let mut reading = (app.read)(self)?;
        let own_api = reading.gateway.endpoint.api;
        let api = self.api()?.unwrap_or(own_api);
        if self.meta["isFullUrl"] == true {
            cut_to_base(&mut reading.gateway.endpoint, api)?;
        }
        if api != own_api {
            reading = for_other_api(reading, api);
        }
        let mut found = FoundGateway::of(client, reading);
        if let Some(blank) = blank_in(&found.profile.base_url) {
            return Err(text!(
                "Its address still has the blank {blank}.",
                "它的地址中还有未填写的 {blank}。"
            ));
        }
        if api != own_api {
            found.profile.serves_only_preferred = true;
            let (label, api) = (client.label, api.label());
            found.notes.push(text!(
                "Its gateway serves {api}, which CC Switch translates for {label}. mcplumb does \
                 not translate, so the profile is for clients that speak that API.",
                "它的网关提供 {api}，由 CC Switch 为 {label} 转换。mcplumb 不做转换，因此该配置只适用于使用该 API 的客户端。"
            ));
        }
        if ["customUserAgent", "localProxyRequestOverrides"]
            .iter()
            .any(|name| !self.meta[name].is_null())
        {
            found.notes.push(text!(
                "CC Switch's proxy changes its requests, which a profile does not.",
                "CC Switch 的代理会修改它的请求，而配置不会。"
            ));
        }
        if api == own_api {
            found.notes.extend(
                client
                    .check_can_use(&Profile { name: self.name.clone(), ..found.profile.clone() })
                    .err()
                    .map(|it| it.message),
            );
        }
        found.profile.name = self.name.replace(char::is_control, " ");
        found.profile =
            found.profile.cleaned(&mut Vec::new()).map_err(|problem| problem.message)?;
        Ok(found)
    }

    fn adapter(&self) -> Result<(&'static Client, &'static CcSwitchApp), Text> {
        for client in CLIENTS {
            if let Some(app) = client.models.as_ref().and_then(|switch| switch.cc_switch.as_ref())
                && app.name == self.app
            {
                return Ok((client, app));
            }
        }
        Err(text!(
            "mcplumb does not switch the model of that program.",
            "mcplumb 不支持切换该程序的模型。"
        ))
    }

    fn check_is_plain(&self) -> Result<(), Text> {
        if !self.settings.is_object() {
            return Err(unreadable());
        }
        match self.meta["providerType"].as_str() {
            Some(kind) if kind.ends_with("_oauth") || kind == "github_copilot" => Err(text!(
                "It signs in to an account through CC Switch, and has no key.",
                "它通过 CC Switch 登录账号，没有密钥。"
            )),
            _ => Ok(()),
        }
    }

    /// None where it is the client's own.
    fn api(&self) -> Result<Option<Api>, Text> {
        match self.meta["apiFormat"].as_str().or(self.settings["api_format"].as_str()) {
            None | Some("") => Ok(None),
            Some("anthropic") => Ok(Some(Api::Anthropic)),
            Some("openai_chat") => Ok(Some(Api::Chat)),
            Some("openai_responses") => Ok(Some(Api::Responses)),
            Some(other) => Err(other_api(other)),
        }
    }
}

/// The client's own settings are of no use to one that speaks the other API.
fn for_other_api(mut reading: Reading, api: Api) -> Reading {
    let endpoint = &mut reading.gateway.endpoint;
    let is_bare_host = endpoint.base.matches('/').count() == 2;
    if is_bare_host {
        endpoint.base += "/v1";
    }
    (endpoint.api, endpoint.key_header) = (api, KeyHeader::Bearer);
    reading.gateway.extras.clear();
    reading.left_behind.clear();
    reading
}

/// For an address to which CC Switch appends nothing.
fn cut_to_base(endpoint: &mut Endpoint, api: Api) -> Result<(), Text> {
    let (url, path) = (endpoint.base_without_version(), api.path());
    let base = url.strip_suffix(path).filter(|base| api != Api::Anthropic || base.ends_with("/v1"));
    let Some(base) = base else {
        return Err(text!(
            "Its requests go to a path that only CC Switch's proxy can send them to.",
            "它的请求路径只有通过 CC Switch 的代理才能使用。"
        ));
    };
    endpoint.base = base.to_owned();
    Ok(())
}

/// A preset has `${NAME}` where its form asks for a value, or else `YOUR_NAME`.
fn blank_in(url: &str) -> Option<&str> {
    if let Some(word) = url.split(['/', '.']).find(|word| word.starts_with("YOUR_")) {
        return Some(word);
    }
    let rest = &url[url.find("${")?..];
    Some(&rest[..=rest.find('}')?])
}

pub(crate) fn own_login() -> Text {
    text!(
        "It is the client's own login, to which a reset returns.",
        "它就是客户端自己的登录，重置即可回到它。"
    )
}

pub(crate) fn unreadable() -> Text {
    text!("Its settings do not parse.", "它的设置无法解析。")
}

pub(crate) fn other_api(name: &str) -> Text {
    text!(
        "It uses {name}, which is none of the three APIs that a profile has.",
        "它使用 {name}，不属于配置支持的三种 API。"
    )
}

/// A string that has more than blanks. CC Switch stores what was typed into its form.
pub(crate) fn trimmed(value: &Value) -> Option<String> {
    let text = value.as_str()?.trim();
    if text.is_empty() { None } else { Some(text.to_owned()) }
}
