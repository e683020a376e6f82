//! The CLI reads `providers.json`. The extension reads its URL from `globalState.json` and its key
//! from `secrets.json`.

use std::path::PathBuf;

use mcplumb_findings::{Code, Problem, Result, Text, text};
use mcplumb_models::{Api, Endpoint, Feature, FeatureSwitch, KeyHeader, RequestStyle};
use serde_json::{Value, json};

use super::{data_dir, editor_folders, extension_folder, is_migrated};
use crate::client::Search;
use crate::switching::{
    InUse, RoomForExtras, Setting, Switch, UnreadSettings, extra_for, given, key_or_placeholder,
    texts_in, usual_features,
};
use crate::{Host, Pair};

struct Provider {
    api: Api,
    cli_id: &'static str,
    extension_id: &'static str,
    url_key: &'static str,
    model_key: &'static str,
    secret_key: &'static str,
}

const OPENAI: Provider = Provider {
    api: Api::Chat,
    cli_id: "openai-compatible",
    extension_id: "openai",
    url_key: "openAiBaseUrl",
    model_key: "OpenAiModelId",
    secret_key: "openAiApiKey",
};
const ANTHROPIC: Provider = Provider {
    api: Api::Anthropic,
    cli_id: "anthropic",
    extension_id: "anthropic",
    url_key: "anthropicBaseUrl",
    model_key: "ApiModelId",
    secret_key: "apiKey",
};
const PROVIDERS: [Provider; 2] = [OPENAI, ANTHROPIC];
const MODES: [&str; 2] = ["actMode", "planMode"];
/// An extra whose name starts so goes to the extension's state, and any other to the CLI's provider.
const OF_EXTENSION: &str = "extension.";
const CLI_HEADERS: &str = "headers";
const EXTENSION_HEADERS: &str = "openAiHeaders";

pub const SWITCH: Switch = Switch {
    apis: &[Api::Chat, Api::Anthropic],
    restart: || {
        text!(
            "Cline's CLI uses it on its next run. Close the editor before switching: \
             an open Cline extension writes its old settings back.",
            "Cline 命令行在下次运行时生效。切换前请关闭编辑器：打开着的 Cline 扩展会把旧设置写回去。"
        )
    },
    read,
    write,
    own_login,
    extra: |host, api, extra| match extra.name.strip_prefix(OF_EXTENSION) {
        Some(name) => Setting::typed(&state_file(host), &[], &Pair::new(name, &extra.value)),
        None => {
            Setting::typed(&cli_file(host), &["providers", provider(api).cli_id, "settings"], extra)
        }
    },
    needs_our_keys: |path| matches!(path, [providers, _] if providers == "providers"),
    complete,
    unread,
    request_style,
    ..Switch::COMMON
};

/// That of the CLI, as of 3.0.76.
fn request_style(search: &mut Search, endpoint: &Endpoint) -> RequestStyle {
    const FILE: &str = "global-settings.json";
    let mut features = usual_features(endpoint.api);
    features.push(Feature::tool_choice(endpoint.api));
    if endpoint.api == Api::Anthropic {
        features.push(Feature::plain_prompt());
        let file = data_dir(search.host).join("settings").join(FILE);
        if search.value(&file, &["tools", "web_search", "enabled"]) != false {
            let tool = json!({ "type": "web_search_20250305", "name": "web_search" });
            let setting = r#""tools": {"web_search": {"enabled": false}}"#;
            let feature =
                Feature::new("tools[].type = web_search_20250305", json!({ "tools": [tool] }));
            features.push(feature.switched_off_by(FeatureSwitch::InFile { setting, file: FILE }));
        }
    }
    RequestStyle::with_features(features)
}

fn provider(api: Api) -> &'static Provider {
    if api == Api::Anthropic { &ANTHROPIC } else { &OPENAI }
}

fn cli_file(host: &Host) -> PathBuf {
    host.path_var("CLINE_PROVIDER_SETTINGS_PATH")
        .unwrap_or_else(|| data_dir(host).join("settings").join("providers.json"))
}

fn state_file(host: &Host) -> PathBuf {
    data_dir(host).join("globalState.json")
}

fn secrets_file(host: &Host) -> PathBuf {
    data_dir(host).join("secrets.json")
}

fn read(search: &mut Search) -> Vec<InUse> {
    let mut both: Vec<InUse> =
        [read_cli(search), read_extension(search)].into_iter().flatten().collect();
    // One profile then holds what each has for that gateway.
    if let [cli, extension] = both.as_mut_slice()
        && cli.endpoint == extension.endpoint
    {
        cli.extras.append(&mut extension.extras);
        extension.extras = cli.extras.clone();
    }
    both
}

fn read_cli(search: &mut Search) -> Option<InUse> {
    let cli = search.value(&cli_file(search.host), &[]);
    let provider = PROVIDERS.iter().find(|provider| cli["lastUsedProvider"] == provider.cli_id)?;
    let settings = &cli["providers"][provider.cli_id]["settings"];
    let endpoint =
        provider.endpoint(&settings["baseUrl"], &settings["apiKey"], &settings["model"])?;
    let extras = Vec::from_iter(headers_as_extra(CLI_HEADERS, &settings[CLI_HEADERS]));
    Some(InUse { part: Some(cli_part()), ..InUse::new(endpoint, extras) })
}

fn read_extension(search: &mut Search) -> Option<InUse> {
    let state = search.value(&state_file(search.host), &[]);
    let secrets = search.value(&secrets_file(search.host), &[]);
    let provider =
        PROVIDERS.iter().find(|provider| state["actModeApiProvider"] == provider.extension_id)?;
    let model = &state[format!("actMode{}", provider.model_key)];
    let endpoint =
        provider.endpoint(&state[provider.url_key], &secrets[provider.secret_key], model)?;
    let name = format!("{OF_EXTENSION}{EXTENSION_HEADERS}");
    let mut extras = Vec::from_iter(headers_as_extra(&name, &state[EXTENSION_HEADERS]));
    for key in ["ApiProvider", provider.model_key] {
        let (for_acting, for_planning) = (format!("actMode{key}"), format!("planMode{key}"));
        if given(&state[&for_planning]).is_some() && state[&for_planning] != state[for_acting] {
            extras.push(extra_for(&format!("{OF_EXTENSION}{for_planning}"), &state[for_planning]));
        }
    }
    Some(InUse { part: Some(text!("extension", "扩展")), ..InUse::new(endpoint, extras) })
}

/// Tutorials name a `settings.json` of its own, which it has not, or keys in the editor's.
fn unread(search: &mut Search) -> Vec<UnreadSettings> {
    const NAME: &str = "settings.json";
    let (host, data) = (search.host, data_dir(search.host));
    let mut own = vec![host.home.join(".cline"), data.join("settings"), data];
    own.push(host.home.join(".config").join("cline"));
    let mut of_editors = Vec::new();
    for (_, editor) in editor_folders(host) {
        own.push(extension_folder(&editor));
        of_editors.push(editor.join("User"));
    }
    for folder in search.top_folders() {
        own.push(folder.join(".cline"));
        of_editors.push(folder.join(".vscode"));
    }
    let mut found: Vec<UnreadSettings> = Vec::new();
    for folder in own.iter().chain(&of_editors) {
        let file = folder.join(NAME);
        if !file.is_file() || found.iter().any(|known| known.file == file) {
            continue;
        }
        let mut settings = search.value(&file, &[]);
        if let Some(members) = settings.as_object_mut()
            && of_editors.contains(folder)
        {
            members.retain(|name, _| name.starts_with("cline") || name.starts_with("claude-dev"));
        }
        found.push(UnreadSettings { file, settings });
    }
    found
}

fn cli_part() -> Text {
    text!("CLI", "命令行")
}

fn headers_as_extra(name: &str, headers: &Value) -> Option<Pair> {
    if texts_in(headers).is_empty() { None } else { Some(extra_for(name, headers)) }
}

/// With each program's own headers.
fn complete(_: &mut Search, mut gateways: Vec<InUse>) -> Vec<InUse> {
    for InUse { part, endpoint, extras, .. } in &mut gateways {
        let is_cli = *part == Some(cli_part());
        let name =
            if is_cli { CLI_HEADERS.into() } else { format!("{OF_EXTENSION}{EXTENSION_HEADERS}") };
        if let Some(extra) = extras.iter().find(|extra| extra.name == name) {
            endpoint.style.headers =
                texts_in(&serde_json::from_str(&extra.value).unwrap_or_default());
        }
    }
    gateways
}

impl Provider {
    /// None where the provider has no address.
    fn endpoint(&self, url: &Value, key: &Value, model: &Value) -> Option<Endpoint> {
        let url = match given(url) {
            Some(url) => url,
            None if self.api == Api::Anthropic => "https://api.anthropic.com".into(),
            None => return None,
        };
        let mut base = url.trim_end_matches('/').to_owned();
        if self.api == Api::Anthropic && !base.ends_with("/v1") {
            base.push_str("/v1");
        }
        Some(Endpoint {
            api: self.api,
            base,
            key: given(key),
            key_header: (SWITCH.key_header)(self.api, KeyHeader::Bearer),
            model: given(model).unwrap_or_default(),
            style: RequestStyle::default(),
        })
    }
}

fn write(search: &mut Search, InUse { endpoint, .. }: &InUse) -> Result<Vec<Setting>> {
    let mut settings = cli_settings(search, endpoint)?;
    settings.extend(extension_settings(search, endpoint));
    Ok(settings)
}

fn cli_settings(search: &mut Search, endpoint: &Endpoint) -> Result<Vec<Setting>> {
    let (file, id) = (cli_file(search.host), provider(endpoint.api).cli_id);
    let old = search.value(&file, &["providers", id]);
    if !old["settings"]["auth"].is_null() {
        let message = text!(
            "Cline's provider {id} holds a login, which it would send to the gateway.",
            "Cline 的提供方 {id} 中保存着登录信息，它会被发送给网关。"
        );
        let fix = text!(
            "Sign out of that provider in Cline, or have the profile prefer the other API.",
            "请在 Cline 中退出该提供方的登录，或让配置优先使用另一种 API。"
        );
        return Err(Problem::new(Code::HoldsLogin, message).fix(fix));
    }
    // Cline overwrites the file on any schema error, and takes only a time that ends in Z.
    let updated = match given(&old["updatedAt"]) {
        Some(time) if time.ends_with('Z') => time,
        _ => format!("{:.0}", jiff::Timestamp::now()),
    };
    let in_settings = |key| ["providers", id, "settings", key];
    Ok(vec![
        Setting::new(&file, &["version"], 1),
        Setting::new(&file, &["lastUsedProvider"], id),
        Setting::new(&file, &in_settings("provider"), id),
        Setting::new(&file, &in_settings("baseUrl"), endpoint.base.as_str()),
        Setting::new(&file, &in_settings("apiKey"), key_or_placeholder(endpoint)),
        Setting::new(&file, &in_settings("model"), endpoint.model.as_str()),
        Setting::removed(&file, &in_settings(CLI_HEADERS)),
        Setting::new(&file, &["providers", id, "updatedAt"], updated),
        Setting::new(&file, &["providers", id, "tokenSource"], "manual"),
    ])
}

fn extension_settings(search: &mut Search, endpoint: &Endpoint) -> Vec<Setting> {
    let (state, secrets) = (state_file(search.host), secrets_file(search.host));
    let provider = provider(endpoint.api);
    // The older extension adds /v1 itself, and the newer one only to a bare origin.
    let has_path = endpoint.base_without_version().matches('/').count() > 2;
    let url = if endpoint.api == Api::Chat || (has_path && is_migrated(search)) {
        &endpoint.base
    } else {
        endpoint.base_without_version()
    };
    let key = Setting::new(&secrets, &[provider.secret_key], key_or_placeholder(endpoint));
    let mut settings = vec![
        Setting::new(&state, &[provider.url_key], url),
        Setting::removed(&state, &[EXTENSION_HEADERS]),
        Setting { is_apart_from_url: true, ..key },
    ];
    for mode in MODES {
        let provider_key = format!("{mode}ApiProvider");
        let model_key = format!("{mode}{}", provider.model_key);
        let room = if mode == "planMode" { RoomForExtras::Replace } else { RoomForExtras::None };
        settings
            .push(Setting::new(&state, &[&provider_key], provider.extension_id).with_room(room));
        settings.push(Setting::new(&state, &[&model_key], endpoint.model.as_str()).with_room(room));
    }
    settings
}

/// Selects Cline's own provider wherever one of ours is selected.
fn own_login(search: &mut Search) -> Vec<Setting> {
    let mut selectors = Vec::new();
    for mode in MODES {
        selectors.push((state_file(search.host), format!("{mode}ApiProvider")));
    }
    selectors.push((cli_file(search.host), "lastUsedProvider".to_owned()));

    let mut settings = Vec::new();
    for (file, key) in selectors {
        let selected = search.value(&file, &[&key]);
        if PROVIDERS.iter().any(|ours| selected == ours.cli_id || selected == ours.extension_id) {
            settings.push(Setting::new(&file, &[&key], "cline"));
        }
    }
    settings
}
