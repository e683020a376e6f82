//! Moving a client's base URL, key and model together, and back to its own login.

pub(crate) mod applied;
mod apply;
pub(crate) mod cc_switch;
pub(crate) mod found;
mod misplaced;
mod setting;
mod snippet;
mod usual_request;

use mcplumb_findings::{Code, Problem, Result, Text, text};
use mcplumb_models::{Api, ClientProxy, Endpoint, KeyHeader, Profile, RequestStyle};
use serde_json::Value;

pub use applied::{AppliedProfile, ProfileMark};
use cc_switch::CcSwitchApp;
pub use cc_switch::CcSwitchProvider;
pub use found::FoundGateway;
use found::Reading;
pub(crate) use misplaced::UnreadSettings;
pub use misplaced::{MisplacedGateway, note_on_key};
pub(crate) use setting::{RoomForExtras, Setting, extra_for, extras_for};
pub use snippet::gateway_in_snippet;
pub(crate) use usual_request::usual_features;

use crate::client::Search;
use crate::document::Format;
use crate::file::Files;
use crate::launch::OwnVariables;
use crate::{Catalog, Client, Draft, Host, Pair};

/// Written where a profile has no key. With none at all, a client would send its login or a key
/// from the shell.
pub const NO_KEY: &str = "mcplumb-no-key";

/// How one client keeps its model settings.
pub struct Switch {
    /// The first is used unless the profile prefers another.
    pub apis: &'static [Api],
    /// Whether this has been checked against the real program.
    pub verified: bool,
    pub restart: fn() -> Text,
    /// It picks a model by itself where its settings name none.
    pub has_default_model: bool,
    /// The name of an extra that is often wanted, for a form to suggest.
    pub example_extra: Option<&'static str>,
    /// The header in which the client will really send the key.
    pub(crate) key_header: fn(Api, KeyHeader) -> KeyHeader,
    /// Empty when the client is on its own login.
    pub(crate) read: fn(&mut Search) -> Vec<InUse>,
    pub(crate) write: fn(&mut Search, &InUse) -> Result<Vec<Setting>>,
    /// What takes a client off a gateway that we did not put it on.
    pub(crate) own_login: fn(&mut Search) -> Vec<Setting>,
    pub(crate) extra: fn(&Host, Api, &Pair) -> Setting,
    /// Whether a table is invalid once our keys are gone, whatever the client has added to it.
    pub(crate) needs_our_keys: fn(&[String]) -> bool,
    pub(crate) overrides: fn(&mut Search) -> Vec<Text>,
    /// Settings made by hand that cannot work, or that leak.
    pub(crate) hazards: fn(&mut Search) -> Vec<Problem>,
    /// What it adds to a request for this endpoint.
    pub(crate) request_style: fn(&mut Search, &Endpoint) -> RequestStyle,
    /// The gateways of `read`, with what the client takes from its shell and its other files. A
    /// switch must not keep that, and a test must send it.
    pub(crate) complete: fn(&mut Search, Vec<InUse>) -> Vec<InUse>,
    /// Where it sends its requests for this URL. None also where that is not known.
    pub(crate) proxy: fn(&Host, &str) -> Option<ClientProxy>,
    /// What in its settings may explain a test that has failed with this code.
    pub(crate) remarks: fn(&mut Search, Code) -> Vec<Text>,
    /// None for a client that CC Switch does not know.
    pub(crate) cc_switch: Option<CcSwitchApp>,
    /// The gateway in pasted settings, if they are in this client's form.
    pub(crate) in_snippet: fn(&Value) -> Option<Reading>,
    /// Where tutorials tell its users to write a gateway.
    pub(crate) unread: fn(&mut Search) -> Vec<UnreadSettings>,
}

/// A gateway that a client's files point at.
#[derive(Clone)]
pub struct InUse {
    /// Which of the client's programs, where it has several.
    pub part: Option<Text>,
    pub endpoint: Endpoint,
    /// Settings that only make sense with this gateway.
    pub extras: Vec<Pair>,
    /// The extra that names the key, where the files only refer to it.
    pub(crate) key_reference: Option<Pair>,
}

impl Switch {
    /// For a client that speaks these APIs as their vendors' libraries do. An adapter adds `read`,
    /// `write`, `own_login` and `extra`.
    pub(crate) const COMMON: Self = Self {
        apis: &[Api::Chat, Api::Anthropic, Api::Responses],
        verified: true,
        restart: || {
            text!("The client uses it from its next start.", "客户端会在下次启动时使用它。")
        },
        has_default_model: false,
        example_extra: None,
        key_header: |api, _| {
            if api == Api::Anthropic { KeyHeader::XApiKey } else { KeyHeader::Bearer }
        },
        read: |_| Vec::new(),
        write: |_, _| Ok(Vec::new()),
        own_login: |_| Vec::new(),
        extra: |host, _, _| Setting::removed(&host.home, &[]),
        needs_our_keys: |_| false,
        overrides: |_| Vec::new(),
        hazards: |_| Vec::new(),
        request_style: |_, endpoint| RequestStyle::with_features(usual_features(endpoint.api)),
        complete: |_, gateways| gateways,
        proxy: |_, _| None,
        remarks: |_, _| Vec::new(),
        cc_switch: None,
        in_snippet: |_| None,
        unread: |_| Vec::new(),
    };
}

impl InUse {
    pub(crate) fn new(endpoint: Endpoint, extras: Vec<Pair>) -> Self {
        Self { part: None, endpoint, extras, key_reference: None }
    }

    pub(crate) fn has_extra(&self, name: &str) -> bool {
        self.extras.iter().any(|extra| extra.name == name)
    }
}

/// The members of a table that are strings.
pub(crate) fn texts_in(table: &Value) -> Vec<(String, String)> {
    let members = table.as_object().into_iter().flatten();
    members.filter_map(|(name, value)| Some((name.clone(), value.as_str()?.to_owned()))).collect()
}

/// A string that is set, and is not our placeholder.
pub(crate) fn given(value: &Value) -> Option<String> {
    value.as_str().filter(|text| !text.is_empty() && *text != NO_KEY).map(str::to_owned)
}

pub(crate) fn login_leak(label: &str) -> Problem {
    Problem::new(
        Code::LoginLeak,
        text!(
            "{label} has a gateway's URL but no key, so it sends your login token there.",
            "{label} 设置了网关地址却没有密钥，因此会把你的登录令牌发送到那里。"
        ),
    )
    .fix(text!(
        "Apply a profile, or reset the client to its own login.",
        "请应用一个配置，或把客户端重置为自己的登录。"
    ))
}

/// For a client that goes by the usual variables, also for this machine.
pub(crate) fn proxy_by_variables(
    host: &Host,
    own: Option<OwnVariables>,
    url: &str,
) -> Option<ClientProxy> {
    let host = own.as_ref().map_or(host.clone(), |own| own.added_to(host));
    let proxy = ClientProxy::for_url(url, |name| host.env.get(name).cloned())?;
    let file = own.filter(|own| own.has(&proxy.variable)).map(|own| own.file);
    Some(ClientProxy { file, ..proxy })
}

pub(crate) fn key_or_placeholder(endpoint: &Endpoint) -> &str {
    endpoint.key.as_deref().unwrap_or(NO_KEY)
}

impl Client {
    /// Why it cannot be switched to this profile, if it cannot.
    pub fn check_can_use(&self, profile: &Profile) -> Result<()> {
        let (switch, name, label) = (self.switch()?, &profile.name, self.label);
        let endpoint = switch.endpoint(profile, None);
        if let Some(only) = profile.only_api().filter(|only| *only != endpoint.api) {
            let (only, own) = (only.label(), endpoint.api.label());
            let message = text!(
                "The gateway of {name} serves only {only}, and {label} speaks {own}.",
                "{name} 的网关只提供 {only}，而 {label} 使用 {own}。"
            );
            let fix = text!(
                "Use it with another client, or edit the profile if the gateway serves both.",
                "请在其他客户端中使用它；如果网关两者都提供，请修改配置。"
            );
            return Err(Problem::new(Code::ApiNotServed, message).fix(fix));
        }
        if endpoint.model.is_empty() && !switch.has_default_model {
            let message = text!(
                "The profile {name} names no model, and {label} has none of its own for a gateway.",
                "配置 {name} 没有指定模型，而 {label} 对网关没有默认模型。"
            );
            let fix = text!("Give the profile a model.", "请为该配置指定模型。");
            return Err(Problem::new(Code::BadInput, message).fix(fix));
        }
        Ok(())
    }

    pub fn switch(&self) -> Result<&Switch> {
        if let Some(switch) = &self.models {
            return Ok(switch);
        }
        let label = self.label;
        let message = text!(
            "mcplumb does not switch the model of {label}.",
            "mcplumb 不支持切换 {label} 的模型。"
        );
        Err(Problem::new(Code::Usage, message))
    }
}

impl Switch {
    pub fn can_send(&self, api: Api, header: KeyHeader) -> bool {
        [header, KeyHeader::Both].contains(&(self.key_header)(api, header))
    }

    /// The profile as this client will use it.
    pub fn endpoint(&self, profile: &Profile, key: Option<String>) -> Endpoint {
        let api =
            profile.preferred_api.filter(|api| self.apis.contains(api)).unwrap_or(self.apis[0]);
        let endpoint = profile.endpoint(api, key);
        Endpoint { key_header: (self.key_header)(api, endpoint.key_header), ..endpoint }
    }
}

impl Catalog {
    /// The gateways that a client uses now, or why its files cannot tell.
    pub fn in_use(&mut self, switch: &Switch) -> Result<Vec<InUse>> {
        // Files of its own show which ones this client's settings are in.
        let mut files = Files::default();
        (switch.read)(&mut Search {
            host: &self.host,
            projects: &self.projects,
            files: &mut files,
        });
        for path in files.paths() {
            self.files.load(path, Format::of_file(path))?.check_syntax(path)?;
        }
        Ok((switch.read)(&mut self.search()))
    }

    /// Those gateways as the client would call them.
    pub fn as_called(&mut self, client: &Client) -> Result<Vec<InUse>> {
        let switch = client.switch()?;
        let mut in_files = self.in_use(switch)?;
        for InUse { endpoint, .. } in &mut in_files {
            endpoint.style = (switch.request_style)(&mut self.search(), endpoint);
        }
        let mut gateways = (switch.complete)(&mut self.search(), in_files);
        for InUse { endpoint, .. } in &mut gateways {
            endpoint.style.proxy = (switch.proxy)(&self.host, &endpoint.base);
        }
        Ok(gateways)
    }

    /// A failed test's problem, with what in the client's settings may explain it.
    pub fn with_remarks(&mut self, switch: &Switch, mut problem: Problem) -> Problem {
        for remark in (switch.remarks)(&mut self.search(), problem.code) {
            problem.message = problem.message.followed_by(&remark);
        }
        problem
    }

    /// The request that the client would send after a switch to this profile.
    pub fn endpoint_with(
        &self,
        client: &'static Client,
        profile: &Profile,
        key: Option<String>,
    ) -> Result<Endpoint> {
        let mut draft = Draft::never_written(self.clone());
        draft.use_profile(client, profile, key.clone(), ProfileMark::default())?;
        let called = draft.catalog.as_called(client)?.into_iter().next();
        let switch = client.switch()?;
        Ok(called.map_or_else(|| switch.endpoint(profile, key), |gateway| gateway.endpoint))
    }

    /// Project files and variables that beat the user's settings.
    pub fn overrides(&mut self, switch: &Switch) -> Vec<Text> {
        (switch.overrides)(&mut self.search())
    }

    pub fn hazards(&mut self, switch: &Switch) -> Vec<Problem> {
        (switch.hazards)(&mut self.search())
    }
}
