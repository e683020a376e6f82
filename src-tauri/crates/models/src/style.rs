//! What a client adds to the API's plain request, and which parts of that its user can switch off.

use serde_json::{Value, json};

use crate::conversation::tool_definition;
use crate::{Api, ClientProxy, Tool};

/// The default is the plain request. A test never takes a client's `User-Agent`: a gateway that
/// admits only certain programs has not admitted this one.
#[derive(Clone, Default, PartialEq, Hash)]
pub struct RequestStyle {
    /// Any value may be a credential.
    pub query: Vec<(String, String)>,
    /// Of the user's own. Any may be a credential.
    pub headers: Vec<(String, String)>,
    /// What the client sends for the model in its settings, where that is an alias.
    pub model: Option<String>,
    /// Those that are on. Each may rest on those before it.
    pub features: Vec<Feature>,
    pub proxy: Option<ClientProxy>,
}

/// Something that a client sends, and that a gateway may not know. To add one, list it in that
/// client's adapter.
#[derive(Clone, Default, PartialEq, Hash)]
pub struct Feature {
    /// As someone would find it in a request.
    pub name: String,
    /// Its values in the `anthropic-beta` header.
    pub betas: Vec<&'static str>,
    pub header: Option<(&'static str, &'static str)>,
    /// Its members of the request's body. A list goes before what is there.
    pub members: Value,
    /// What the client sends in their place once it is switched off.
    pub members_when_off: Value,
    pub off: Option<FeatureSwitch>,
    /// After a refusal that names it, the client tries again without it.
    pub is_dropped_by_client: bool,
}

/// How the client's user switches a feature off.
#[derive(Clone, PartialEq, Hash)]
pub enum FeatureSwitch {
    /// Such as `NAME=1`.
    Variable(String),
    /// At the top of the client's config file.
    Line(&'static str),
    /// Such as `NAME=1`, for a setting that a profile can hold.
    Extra(String),
    /// A value in a file of the client's.
    InFile { setting: &'static str, file: &'static str },
}

impl Feature {
    pub fn new(name: &str, members: Value) -> Self {
        Self { name: name.to_owned(), members, ..Self::default() }
    }

    pub fn of_betas(betas: &[&'static str]) -> Self {
        Self { name: betas.join(", "), betas: betas.into(), ..Self::default() }
    }

    /// One ordinary tool.
    pub fn tools(api: Api) -> Self {
        let tool = Tool {
            name: "nothing".into(),
            description: "Does nothing. Not to be used.".into(),
            schema: json!({ "type": "object", "properties": {} }),
        };
        Self::new("tools", json!({ "tools": [tool_definition(api, &tool)] }))
    }

    pub fn plain_prompt() -> Self {
        Self::new("system", json!({ "system": [{ "type": "text", "text": "Use no tool." }] }))
    }

    pub fn cached_prompt() -> Self {
        let plain = Self::plain_prompt().members;
        let mut cached = plain.clone();
        cached["system"][0]["cache_control"] = json!({ "type": "ephemeral" });
        Self { members_when_off: plain, ..Self::new("cache_control", cached) }
    }

    pub fn metadata() -> Self {
        Self::member("metadata", json!({ "user_id": "test" }))
    }

    pub fn instructions() -> Self {
        Self::member("instructions", "Use no tool.".into())
    }

    pub fn cache_key() -> Self {
        Self::member("prompt_cache_key", "test".into())
    }

    pub fn tool_choice(api: Api) -> Self {
        let auto = if api == Api::Anthropic { json!({ "type": "auto" }) } else { "auto".into() };
        Self::member("tool_choice", auto)
    }

    /// One member of the body, under its own name.
    pub fn member(name: &str, value: Value) -> Self {
        Self::new(name, json!({ name: value }))
    }

    pub fn sealed_reasoning() -> Self {
        let members = json!({ "include": ["reasoning.encrypted_content"] });
        Self::new("include = reasoning.encrypted_content", members)
    }

    /// The longest reply that the client allows for. `setting` gives the way to a lower limit.
    pub fn output_limit(api: Api, tokens: u64, setting: impl Fn(u64) -> FeatureSwitch) -> Self {
        // Nearly every model takes one of these.
        let lower = [8192, 4096].into_iter().find(|lower| *lower < tokens);
        let member = if api == Api::Responses { "max_output_tokens" } else { "max_tokens" };
        Self {
            members_when_off: lower.map_or(Value::Null, |lower| json!({ member: lower })),
            off: lower.map(setting),
            ..Self::new(&format!("{member} = {tokens}"), json!({ member: tokens }))
        }
    }

    pub fn switched_off_by(self, switch: FeatureSwitch) -> Self {
        Self { off: Some(switch), ..self }
    }

    fn left_out(&self) -> Self {
        Self::new(&self.name, self.members_when_off.clone())
    }
}

impl RequestStyle {
    pub fn with_features(features: Vec<Feature>) -> Self {
        Self { features, ..Self::default() }
    }

    pub(crate) fn without(&self, features: &[Feature]) -> Self {
        let mut style = self.clone();
        for feature in style.features.iter_mut().filter(|feature| features.contains(feature)) {
            *feature = feature.left_out();
        }
        style
    }

    pub(crate) fn beta_header(&self) -> Option<String> {
        let betas: Vec<&str> =
            self.features.iter().flat_map(|feature| &feature.betas).copied().collect();
        if betas.is_empty() { None } else { Some(betas.join(",")) }
    }

    pub(crate) fn add_members(&self, body: &mut Value) {
        for feature in self.features.iter().filter(|feature| !feature.members.is_null()) {
            merge(body, feature.members.clone());
        }
    }
}

fn merge(target: &mut Value, added: Value) {
    match (target, added) {
        (Value::Object(members), Value::Object(added)) => {
            for (name, value) in added {
                merge(members.entry(name).or_insert(Value::Null), value);
            }
        }
        (Value::Array(items), Value::Array(added)) => {
            *items = [added, std::mem::take(items)].concat()
        }
        (target, added) => *target = added,
    }
}
