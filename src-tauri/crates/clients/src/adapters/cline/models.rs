//! The CLI reads `providers.json`. The extension reads its URL from `globalState.json` and its key from `secrets.json`.

use std::path::PathBuf;

use mcplumb_findings::{Code, Problem, Result, text};
use mcplumb_models::{Api, Endpoint, KeyHeader};
use serde_json::Value;

use super::{data_dir, is_migrated};
use crate::Host;
use crate::client::Search;
use crate::switching::{InUse, Setting, Switch, given, key_or_placeholder};

struct Provider {
    api: Api,
    cli_id: &'static str,
    extension_id: &'static str,
    url_key: &'static str,
    model_key: &'static str,
    secret_key: &'static str,
}

const PROVIDERS: [Provider; 2] = [
    Provider {
        api: Api::Chat,
        cli_id: "openai-compatible",
        extension_id: "openai",
        url_key: "openAiBaseUrl",
        model_key: "OpenAiModelId",
        secret_key: "openAiApiKey",
    },
    Provider {
        api: Api::Anthropic,
        cli_id: "anthropic",
        extension_id: "anthropic",
        url_key: "anthropicBaseUrl",
        model_key: "ApiModelId",
        secret_key: "apiKey",
    },
];
const MODES: [&str; 2] = ["actMode", "planMode"];

pub const SWITCH: Switch = Switch {
    apis: &[Api::Chat, Api::Anthropic],
    verified: true,
    restart: || {
        text!(
            "Cline's CLI uses it on its next run. Close the editor before switching: \
             an open Cline extension writes its old settings back.",
            "Cline 命令行在下次运行时生效。切换前请关闭编辑器：打开着的 Cline 扩展会把旧设置写回去。"
        )
    },
    key_header: |api, _| key_header(api),
    read,
    write,
    own_login,
    extra: |host, api, extra| {
        Setting::typed(&cli_file(host), &["providers", provider(api).cli_id, "settings"], extra)
    },
    is_unit: |path| matches!(path, [providers, _] if providers == "providers"),
    overrides: |_| Vec::new(),
    hazards: |_| Vec::new(),
};

fn key_header(api: Api) -> KeyHeader {
    if api == Api::Anthropic { KeyHeader::XApiKey } else { KeyHeader::Bearer }
}

fn provider(api: Api) -> &'static Provider {
    &PROVIDERS[usize::from(api == Api::Anthropic)]
}

fn cli_file(host: &Host) -> PathBuf {
    host.path_var("CLINE_PROVIDER_SETTINGS_PATH")
        .unwrap_or_else(|| data_dir(host).join("settings").join("providers.json"))
}

fn extension_files(host: &Host) -> [PathBuf; 2] {
    ["globalState.json", "secrets.json"].map(|name| data_dir(host).join(name))
}

fn read(search: &mut Search) -> Vec<InUse> {
    let in_use = |part, provider: &Provider, url: &Value, key: &Value, model: &Value| {
        let url = given(url).or_else(|| {
            (provider.api == Api::Anthropic).then(|| "https://api.anthropic.com".into())
        })?;
        let url = url.trim_end_matches('/');
        let base = if provider.api == Api::Anthropic && !url.ends_with("/v1") {
            format!("{url}/v1")
        } else {
            url.to_owned()
        };
        let endpoint = Endpoint {
            api: provider.api,
            base,
            key: given(key),
            key_header: key_header(provider.api),
            model: given(model).unwrap_or_default(),
        };
        Some(InUse { part: Some(part), endpoint, extras: Vec::new() })
    };
    let cli = search.value(&cli_file(search.host), &[]);
    let [state, secrets] = extension_files(search.host).map(|file| search.value(&file, &[]));
    let of_cli = PROVIDERS
        .iter()
        .find(|provider| cli["lastUsedProvider"] == provider.cli_id)
        .and_then(|provider| {
            let settings = &cli["providers"][provider.cli_id]["settings"];
            in_use(
                text!("CLI", "命令行"),
                provider,
                &settings["baseUrl"],
                &settings["apiKey"],
                &settings["model"],
            )
        });
    let of_extension = PROVIDERS
        .iter()
        .find(|provider| state["actModeApiProvider"] == provider.extension_id)
        .and_then(|provider| {
            in_use(
                text!("extension", "扩展"),
                provider,
                &state[provider.url_key],
                &secrets[provider.secret_key],
                &state[format!("actMode{}", provider.model_key)],
            )
        });
    of_cli.into_iter().chain(of_extension).collect()
}

fn write(search: &mut Search, endpoint: &Endpoint) -> Result<Vec<Setting>> {
    let provider = provider(endpoint.api);
    let (cli, [state, secrets]) = (cli_file(search.host), extension_files(search.host));
    let slot = search.value(&cli, &["providers", provider.cli_id]);
    if !slot["settings"]["auth"].is_null() {
        let id = provider.cli_id;
        return Err(Problem::new(
            Code::HoldsLogin,
            text!(
                "Cline's provider {id} holds a login, which it would send to the gateway.",
                "Cline 的提供方 {id} 中保存着登录信息，它会被发送给网关。"
            ),
        )
        .fix(text!(
            "Sign out of that provider in Cline, or have the profile prefer the other API.",
            "请在 Cline 中退出该提供方的登录，或让配置优先使用另一种 API。"
        )));
    }
    let key = key_or_placeholder(endpoint);
    let in_slot = |keys: &[&str], value: Value| {
        Setting::new(&cli, &[&["providers", provider.cli_id], keys].concat(), value)
    };
    // Cline overwrites the file on any schema error, and takes only a time that ends in Z.
    let updated = given(&slot["updatedAt"])
        .filter(|time| time.ends_with('Z'))
        .unwrap_or_else(|| format!("{:.0}", jiff::Timestamp::now()));
    // The older extension adds /v1 itself, and the newer one only to a bare origin.
    let has_path = endpoint.base_without_version().matches('/').count() > 2;
    let extension_url = if endpoint.api == Api::Chat || (has_path && is_migrated(search)) {
        &endpoint.base
    } else {
        endpoint.base_without_version()
    };
    let mut settings = vec![
        Setting::new(&cli, &["version"], 1),
        Setting::new(&cli, &["lastUsedProvider"], provider.cli_id),
        in_slot(&["settings", "provider"], provider.cli_id.into()),
        in_slot(&["settings", "baseUrl"], endpoint.base.as_str().into()),
        in_slot(&["settings", "apiKey"], key.into()),
        in_slot(&["settings", "model"], endpoint.model.as_str().into()),
        in_slot(&["settings", "headers"], Value::Null),
        in_slot(&["updatedAt"], updated.into()),
        in_slot(&["tokenSource"], "manual".into()),
        Setting::new(&state, &[provider.url_key], extension_url),
        Setting::new(&state, &["openAiHeaders"], Value::Null),
        Setting { armed: true, ..Setting::new(&secrets, &[provider.secret_key], key) },
    ];
    for mode in MODES {
        settings.push(Setting::new(
            &state,
            &[&format!("{mode}ApiProvider")],
            provider.extension_id,
        ));
        settings.push(Setting::new(
            &state,
            &[&format!("{mode}{}", provider.model_key)],
            endpoint.model.as_str(),
        ));
    }
    Ok(settings)
}

fn own_login(search: &mut Search) -> Vec<Setting> {
    let (cli, [state, _]) = (cli_file(search.host), extension_files(search.host));
    let selectors = MODES
        .map(|mode| (state.clone(), format!("{mode}ApiProvider")))
        .into_iter()
        .chain([(cli, "lastUsedProvider".into())]);
    let is_gateway = |selected: Value| {
        PROVIDERS
            .iter()
            .any(|provider| selected == provider.cli_id || selected == provider.extension_id)
    };
    selectors
        .filter(|(file, key)| is_gateway(search.value(file, &[key])))
        .map(|(file, key)| Setting::new(&file, &[&key], "cline"))
        .collect()
}
