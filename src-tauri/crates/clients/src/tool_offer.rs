//! How a client offers its servers' tools to its model: which ones, under which names, and as what
//! text.

use std::collections::HashMap;
use std::fmt;

use mcplumb_findings::{Text, text};
use serde_json::{Value, json};

use crate::Entry;
use crate::tool_settings::{Delivery, ToolSettingRules};

/// An adapter names only how it differs from [`ToolOffer::COMMON`].
pub struct ToolOffer {
    /// The name that the model sees, unless another tool would get the same.
    pub name: fn(server: &str, tool: &str) -> ModelName,
    pub(crate) on_clash: Clash,
    /// Why the client never offers this tool, if it does not.
    pub(crate) drops: fn(&Tool) -> Option<Text>,
    pub(crate) settings: ToolSettingRules,
    /// The tool as the model's API gets it.
    pub(crate) definition: fn(&Tool) -> Value,
    /// Where definitions are loaded on demand: what stands for one until then. None for a tool that
    /// is sent whole even so.
    pub(crate) mention: fn(&Tool) -> Option<String>,
    /// What each request holds for the server itself, given the tools that are offered.
    pub(crate) wrapping: fn(&Listing, &[&Tool]) -> String,
}

impl ToolOffer {
    /// An assumption, for a client whose requests have not been seen.
    pub(crate) const COMMON: Self = Self {
        name: |_, tool| cleaned(tool).into(),
        on_clash: Clash::KeepsFirst,
        drops: only_for_apps,
        settings: ToolSettingRules::COMMON,
        definition: |tool| tool.for_anthropic(tool.description()),
        mention: |_| None,
        wrapping: |_, _| String::new(),
    };
}

/// What a client does where two tools would get one name.
#[derive(Clone, Copy)]
pub(crate) enum Clash {
    KeepsFirst,
    KeepsLast,
    /// Names all tools together, to keep them apart. Of those that still clash, it keeps the first.
    Renames(fn(&[OwnName]) -> Vec<ModelName>),
}

/// A tool by the names that its server and it have of their own.
#[derive(Clone, Copy)]
pub(crate) struct OwnName<'a> {
    pub server: &'a str,
    pub tool: &'a str,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ModelName {
    /// In an API that groups tools.
    pub namespace: Option<String>,
    pub name: String,
}

impl From<String> for ModelName {
    fn from(name: String) -> Self {
        Self { namespace: None, name }
    }
}

impl fmt::Display for ModelName {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match &self.namespace {
            Some(namespace) => write!(formatter, "{namespace}.{}", self.name),
            None => formatter.write_str(&self.name),
        }
    }
}

/// What a server has said of itself.
pub struct Listing<'a> {
    pub entry: &'a Entry,
    /// In the server's order.
    pub tools: &'a [Value],
    pub instructions: Option<&'a str>,
}

/// A tool on its way to the model.
pub(crate) struct Tool<'a> {
    pub(crate) entry: &'a Entry,
    pub(crate) listed: &'a Value,
    pub(crate) model_name: ModelName,
    left_out: Option<LeftOut>,
}

/// Why the model does not get a tool.
#[derive(Clone)]
pub struct LeftOut {
    pub reason: Text,
    pub can_switch_on: bool,
}

pub struct OfferedServer {
    pub tools: Vec<OfferedTool>,
    /// What each request holds for the server besides its tools.
    pub wrapping: String,
}

/// For a tool that is left out, the texts are what it would add.
pub struct OfferedTool {
    pub name: String,
    pub model_name: ModelName,
    pub left_out: Option<LeftOut>,
    /// What each request holds for it.
    pub always_sent: String,
    /// What is added once the model has asked for it. None if it is sent whole from the start.
    pub once_loaded: Option<String>,
}

impl ToolOffer {
    /// What becomes of each of the servers that the client runs side by side.
    pub fn of(&self, listings: &[Listing]) -> Vec<OfferedServer> {
        let mut servers: Vec<Vec<Tool>> = Vec::new();
        for Listing { entry, tools, .. } in listings {
            servers.push(tools.iter().map(|listed| self.admit(entry, listed)).collect());
        }
        let admitted = servers.iter_mut().flatten().filter(|tool| tool.left_out.is_none());
        self.settle_clashes(admitted.collect());

        let mut offered = Vec::new();
        for (listing, tools) in listings.iter().zip(&servers) {
            let on: Vec<&Tool> = tools.iter().filter(|tool| tool.left_out.is_none()).collect();
            offered.push(OfferedServer {
                wrapping: (self.wrapping)(listing, &on),
                tools: tools.iter().map(|tool| self.as_sent(tool)).collect(),
            });
        }
        offered
    }

    /// What the model would call these tools, if the client had no others.
    pub fn names(&self, server: &str, tools: &[&str]) -> Vec<ModelName> {
        if let Clash::Renames(rename) = self.on_clash {
            return rename(&tools.iter().map(|tool| OwnName { server, tool }).collect::<Vec<_>>());
        }
        tools.iter().map(|tool| (self.name)(server, tool)).collect()
    }

    fn admit<'a>(&self, entry: &'a Entry, listed: &'a Value) -> Tool<'a> {
        let name = listed["name"].as_str().unwrap_or_default();
        let model_name = (self.name)(&entry.name, name);
        let tool = Tool { entry, listed, model_name, left_out: None };
        let left_out = match (self.drops)(&tool) {
            Some(reason) => Some(LeftOut { reason, can_switch_on: false }),
            None => entry.tool_obstacle(name).map(|obstacle| obstacle.explain(entry, name)),
        };
        Tool { left_out, ..tool }
    }

    fn settle_clashes(&self, mut tools: Vec<&mut Tool>) {
        match self.on_clash {
            Clash::KeepsFirst => {}
            Clash::KeepsLast => tools.reverse(),
            Clash::Renames(rename) => {
                let own = tools.iter().map(|it| OwnName { server: it.server(), tool: it.name() });
                let names = rename(&own.collect::<Vec<_>>());
                for (tool, name) in tools.iter_mut().zip(names) {
                    tool.model_name = name;
                }
            }
        }
        let mut holders = HashMap::new();
        for tool in tools {
            let Some((server, other)) = holders.get(&tool.model_name) else {
                holders.insert(tool.model_name.clone(), (tool.server(), tool.name()));
                continue;
            };
            let reason = text!(
                "The tool {other} of {server} gets the same name, and takes its place.",
                "{server} 的工具 {other} 得到了相同的名称，并取代了它。"
            );
            tool.left_out = Some(LeftOut { reason, can_switch_on: false });
        }
    }

    fn as_sent(&self, tool: &Tool) -> OfferedTool {
        let definition = (self.definition)(tool).to_string();
        let (always_sent, once_loaded) = match (tool.delivery(), (self.mention)(tool)) {
            (Delivery::OnDemand, Some(mention)) => (mention, Some(definition)),
            _ => (definition, None),
        };
        OfferedTool {
            name: tool.name().to_owned(),
            model_name: tool.model_name.clone(),
            left_out: tool.left_out.clone(),
            always_sent,
            once_loaded,
        }
    }
}

impl<'a> Tool<'a> {
    pub(crate) fn server(&self) -> &'a str {
        &self.entry.name
    }

    pub(crate) fn name(&self) -> &'a str {
        self.listed["name"].as_str().unwrap_or_default()
    }

    pub(crate) fn description(&self) -> &'a str {
        self.listed["description"].as_str().unwrap_or_default()
    }

    pub(crate) fn schema(&self) -> Value {
        self.listed["inputSchema"].clone()
    }

    /// Its schema with `properties`, which some APIs insist on.
    pub(crate) fn schema_with_properties(&self) -> Value {
        let mut schema = self.listed["inputSchema"].as_object().cloned().unwrap_or_default();
        if !schema.get("properties").is_some_and(Value::is_object) {
            schema.insert("properties".to_owned(), json!({}));
        }
        schema.into()
    }

    pub(crate) fn delivery(&self) -> Delivery {
        self.entry.tool_settings.delivery
    }

    pub(crate) fn for_anthropic(&self, description: &str) -> Value {
        let (name, schema) = (&self.model_name.name, self.schema());
        json!({ "name": name, "description": description, "input_schema": schema })
    }

    pub(crate) fn for_chat(&self, description: &str, schema: Value) -> Value {
        let name = &self.model_name.name;
        let function = json!({ "name": name, "description": description, "parameters": schema });
        json!({ "type": "function", "function": function })
    }

    pub(crate) fn for_gemini(&self, schema: Value) -> Value {
        let (name, description) = (&self.model_name.name, self.description());
        json!({ "name": name, "description": description, "parametersJsonSchema": schema })
    }
}

/// For a client that honours the `visibility` of MCP Apps.
pub(crate) fn only_for_apps(tool: &Tool) -> Option<Text> {
    let visible_to = tool.listed["_meta"]["ui"]["visibility"].as_array()?;
    if visible_to.iter().any(|party| party == "model") {
        return None;
    }
    Some(text!(
        "The server keeps it for its own page, and hides it from models.",
        "服务器只把它提供给自己的页面，不向模型公开。"
    ))
}

/// Whether every model API takes this in a tool's name.
pub fn is_api_character(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_' || letter == '-'
}

/// With `_` for each character that some API refuses.
pub(crate) fn cleaned(name: &str) -> String {
    with_underscores(name, is_api_character)
}

/// As JavaScript replaces characters: an emoji counts as two.
pub(crate) fn with_underscores(name: &str, is_kept: impl Fn(char) -> bool) -> String {
    let mut replaced = String::new();
    for letter in name.chars() {
        if is_kept(letter) {
            replaced.push(letter);
        } else {
            replaced += &"_".repeat(letter.len_utf16());
        }
    }
    replaced
}

/// Its first characters.
pub(crate) fn start_of(text: &str, count: usize) -> &str {
    text.char_indices().nth(count).map_or(text, |(end, _)| &text[..end])
}

/// At most `limit` characters, the last three of which are dots where it was longer.
pub(crate) fn abridged(text: &str, limit: usize) -> String {
    if text.chars().count() <= limit {
        return text.to_owned();
    }
    format!("{}...", start_of(text, limit - 3))
}

/// The first digits of its SHA-1, with which some clients keep changed names apart.
pub(crate) fn sha1_digits(text: &str, count: usize) -> String {
    start_of(&sha1_smol::Sha1::from(text).digest().to_string(), count).to_owned()
}

/// FNV-1a over its UTF-16, which other clients use for the same.
pub(crate) fn fnv_hash(text: &str) -> u32 {
    let mix = |hash: u32, unit: u16| (hash ^ u32::from(unit)).wrapping_mul(0x0100_0193);
    text.encode_utf16().fold(0x811c_9dc5, mix)
}

/// Calls `change` on the schema, and then on each schema that is left within it.
pub(crate) fn change_schemas(schema: &mut Value, change: fn(&mut serde_json::Map<String, Value>)) {
    let Some(members) = schema.as_object_mut() else { return };
    change(members);
    for (keyword, value) in members {
        match (keyword.as_str(), value) {
            ("properties" | "$defs" | "definitions", Value::Object(by_name)) => {
                by_name.values_mut().for_each(|inner| change_schemas(inner, change));
            }
            ("anyOf" | "oneOf" | "allOf" | "prefixItems", Value::Array(list)) => {
                list.iter_mut().for_each(|inner| change_schemas(inner, change));
            }
            ("items" | "additionalProperties", inner) => change_schemas(inner, change),
            _ => {}
        }
    }
}
