use std::path::PathBuf;

use mcplumb_findings::{Code, Problem, Result, Text, text};
use mcplumb_models::{Api, Endpoint, KeyHeader};
use serde_json::Value;

use crate::client::Search;
use crate::switching::{InUse, Setting, Switch, given, key_or_placeholder, login_leak};
use crate::{Host, Pair};

const TRIPLE: [&str; 4] =
    ["ANTHROPIC_BASE_URL", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY", "ANTHROPIC_MODEL"];
/// These name a gateway's models or carry its headers, so they leave with it.
const COMPANIONS: [&str; 7] = [
    "ANTHROPIC_DEFAULT_HAIKU_MODEL",
    "ANTHROPIC_DEFAULT_SONNET_MODEL",
    "ANTHROPIC_DEFAULT_OPUS_MODEL",
    "ANTHROPIC_DEFAULT_FABLE_MODEL",
    "ANTHROPIC_SMALL_FAST_MODEL",
    "CLAUDE_CODE_SUBAGENT_MODEL",
    "ANTHROPIC_CUSTOM_HEADERS",
];
const OTHER_PROVIDERS: [&str; 3] =
    ["CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY"];

pub const SWITCH: Switch = Switch {
    apis: &[Api::Anthropic],
    verified: true,
    restart: || {
        text!(
            "Restart Claude Code: a running one takes the new URL and key but keeps its old model.",
            "请重启 Claude Code：正在运行的实例会使用新的 URL 和密钥，但仍沿用旧模型。"
        )
    },
    // Claude Code asks before it uses ANTHROPIC_API_KEY, and after a no it would send the login.
    // So the bearer is always set.
    key_header: |_, header| if header == KeyHeader::Bearer { header } else { KeyHeader::Both },
    read,
    write,
    own_login,
    is_unit: |_| false,
    extra: |host, _, extra| match extra.name.contains(char::is_lowercase) {
        true => Setting::typed(&settings_file(host), &[], extra),
        false => Setting::new(&settings_file(host), &["env", &extra.name], extra.value.as_str()),
    },
    overrides,
    hazards,
};

pub fn settings_file(host: &Host) -> PathBuf {
    host.path_var("CLAUDE_CONFIG_DIR")
        .unwrap_or_else(|| host.home.join(".claude"))
        .join("settings.json")
}

fn read(search: &mut Search) -> Vec<InUse> {
    let settings = search.value(&settings_file(search.host), &[]);
    let [base, token, key, model] = TRIPLE.map(|name| given(&settings["env"][name]));
    if base.is_none() && token.is_none() && key.is_none() {
        return Vec::new();
    }
    let endpoint = Endpoint {
        api: Api::Anthropic,
        base: format!(
            "{}/v1",
            base.as_deref().unwrap_or("https://api.anthropic.com").trim_end_matches('/')
        ),
        key_header: if key.is_some() { KeyHeader::Both } else { KeyHeader::Bearer },
        key: token.or(key),
        model: model.or_else(|| given(&settings["model"])).unwrap_or_default(),
    };
    let companions =
        COMPANIONS.iter().filter_map(|name| Some(Pair::new(*name, given(&settings["env"][name])?)));
    let helper = given(&settings["apiKeyHelper"]).map(|command| Pair::new("apiKeyHelper", command));
    vec![InUse { part: None, endpoint, extras: companions.chain(helper).collect() }]
}

fn write(search: &mut Search, endpoint: &Endpoint) -> Result<Vec<Setting>> {
    let file = settings_file(search.host);
    let key = key_or_placeholder(endpoint);
    // An empty value shuts out the shell's own.
    let values = [
        endpoint.base_without_version(),
        key,
        if endpoint.key_header == KeyHeader::Bearer { "" } else { key },
        &endpoint.model,
    ];
    let variables = TRIPLE.into_iter().zip(values).chain([("ANTHROPIC_CUSTOM_HEADERS", "")]);
    let helper = Setting::new(&file, &["apiKeyHelper"], Value::Null);
    Ok(variables
        .map(|(name, value)| Setting::new(&file, &["env", name], value))
        .chain([helper])
        .collect())
}

fn own_login(search: &mut Search) -> Vec<Setting> {
    let file = settings_file(search.host);
    let helper = Setting::new(&file, &["apiKeyHelper"], Value::Null);
    TRIPLE
        .iter()
        .chain(&COMPANIONS)
        .map(|name| Setting::new(&file, &["env", name], Value::Null))
        .chain([helper])
        .collect()
}

fn overrides(search: &mut Search) -> Vec<Text> {
    let own = settings_file(search.host);
    let mut found = Vec::new();
    for file in search.projects.iter().flat_map(|project| {
        ["settings.json", "settings.local.json"].map(|name| project.join(".claude").join(name))
    }) {
        let settings = search.value(&file, &[]);
        let names: Vec<_> = TRIPLE
            .iter()
            .chain(&OTHER_PROVIDERS)
            .filter(|name| settings["env"].get(name).is_some())
            .copied()
            .collect();
        if !names.is_empty() && file != own {
            let (file, names) = (file.display(), names.join(", "));
            found.push(text!(
                "In its project, {file} overrides {names}. A URL set there gets your key.",
                "在其项目中，{file} 会覆盖 {names}。那里设置的 URL 会收到你的密钥。"
            ));
        }
    }
    let env = search.value(&own, &["env"]);
    for name in OTHER_PROVIDERS
        .iter()
        .filter(|name| given(&env[name]).is_some() || search.host.var(name).is_some())
    {
        found.push(text!(
            "{name} is set, so Claude Code uses that provider instead.",
            "已设置 {name}，因此 Claude Code 会改用该提供方。"
        ));
    }
    for name in
        TRIPLE.iter().filter(|name| search.host.var(name).is_some() && env.get(name).is_none())
    {
        found.push(text!(
            "The environment sets {name}, which Claude Code uses until a profile is applied.",
            "环境变量中设置了 {name}，在应用配置之前 Claude Code 会使用它。"
        ));
    }
    found
}

fn hazards(search: &mut Search) -> Vec<Problem> {
    let settings = search.value(&settings_file(search.host), &[]);
    let effective = |name: &str| {
        settings["env"][name]
            .as_str()
            .or_else(|| search.host.var(name))
            .filter(|value| !value.is_empty())
    };
    let [Some(base), token, key, _] = TRIPLE.map(effective) else { return Vec::new() };
    let leak = (token.or(key).is_none()
        && settings.get("apiKeyHelper").is_none()
        && !base.starts_with("https://api.anthropic.com"))
    .then(|| login_leak("Claude Code"));
    let doubled = base.trim_end_matches('/').strip_suffix("/v1").map(|trimmed| {
        Problem::new(
            Code::DoubledV1,
            text!(
                "Claude Code adds /v1 itself, so its requests go to {trimmed}/v1/v1/messages.",
                "Claude Code 会自行追加 /v1，因此请求会发往 {trimmed}/v1/v1/messages。"
            ),
        )
        .fix(text!(
            "Use {trimmed} as the base URL. A profile does this for you.",
            "请把 Base URL 改为 {trimmed}。使用配置时会自动处理。"
        ))
    });
    leak.into_iter().chain(doubled).collect()
}
