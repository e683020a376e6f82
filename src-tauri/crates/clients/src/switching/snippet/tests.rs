use super::*;

const KEY: &str = "sk-4f9a1c77d2e84b60";

/// The request's address, its key and its model.
fn triple(pasted: &str, api: Api) -> (String, Option<String>, String) {
    let FoundGateway { profile, key, .. } = gateway_in_snippet(pasted).unwrap();
    let endpoint = profile.cleaned(&mut Vec::new()).unwrap().endpoint(api, key);
    (endpoint.url(), endpoint.key, endpoint.model)
}

#[test]
fn each_shells_way_of_setting_the_variables_gives_the_same_profile() {
    let lines: [fn(&str, &str) -> String; 9] = [
        |name, value| format!("export {name}={value}\n"),
        |name, value| format!("$ export {name}=\"{value}\" # 注释\r\n"),
        |name, value| format!("{name}='{value}'\n"),
        |name, value| format!("$env:{name} = \"{value}\"\r\n"),
        |name, value| format!("set {name}={value}\r\n"),
        |name, value| format!("setx {name} “{value}”\n"),
        |name, value| format!("set -gx {name} {value}\n"),
        |name, value| {
            format!("[Environment]::SetEnvironmentVariable('{name}', '{value}', 'User')\n")
        },
        |name, value| format!("echo 'export {name}={value}' >> ~/.zshrc\n"),
    ];
    for line in lines {
        let pasted = line("ANTHROPIC_BASE_URL", "https://h.test/anthropic")
            + &line("ANTHROPIC_AUTH_TOKEN", KEY)
            + &line("ANTHROPIC_MODEL", "m");
        let expected =
            ("https://h.test/anthropic/v1/messages".into(), Some(KEY.into()), "m".into());
        assert_eq!(triple(&pasted, Api::Anthropic), expected, "{pasted}");
    }
}

#[test]
fn a_clients_settings_are_read_whole_or_in_part() {
    let env = format!(r#""ANTHROPIC_BASE_URL": "https://h.test", "ANTHROPIC_API_KEY": "{KEY}""#);
    let codex = "model_provider = 'g'\n[model_providers.g]\nbase_url = 'https://h.test/v1'";
    let cases = [
        (format!("\u{FEFF}{{ // mine\n \"env\": {{ {env} }} }}"), Api::Anthropic),
        (format!("\"env\": {{ {env} }},"), Api::Anthropic),
        (env.clone(), Api::Anthropic),
        (format!("cat > settings.json << 'EOF'\n{{ \"env\": {{ {env} }} }}\nEOF"), Api::Anthropic),
        (
            format!("```toml\n{codex}\n```\nThen:\n```\n{{\"OPENAI_API_KEY\": \"{KEY}\"}}\n```"),
            Api::Responses,
        ),
        (
            format!("```\n{codex}\nenv_key = 'MINE'\n```\n```\nexport MINE={KEY}\n```"),
            Api::Responses,
        ),
        (
            format!(
                r#"{{"cline.openAiBaseUrl": "https://h.test/v1", "cline.openAiApiKey": "{KEY}"}}"#
            ),
            Api::Chat,
        ),
        (format!("OPENAI_API_BASE=https://h.test/v1\nOPENAI_API_KEY={KEY}"), Api::Chat),
    ];
    for (pasted, api) in cases {
        let expected = (format!("https://h.test/v1{}", api.path()), Some(KEY.into()), "".into());
        assert_eq!(triple(&pasted, api), expected, "{pasted}");
    }
}

#[test]
fn only_variables_of_the_client_come_along() {
    let pasted = "export ANTHROPIC_BASE_URL=https://h.test API_TIMEOUT_MS=5 NODE_OPTIONS=--inspect";
    let FoundGateway { profile, notes, .. } = gateway_in_snippet(pasted).unwrap();
    let names: Vec<_> = profile.extras.iter().map(|extra| extra.name.as_str()).collect();
    assert_eq!((profile.name.as_str(), names), ("h.test", vec!["API_TIMEOUT_MS"]));
    assert!(notes[0].en.contains("NODE_OPTIONS"));
}

#[test]
fn what_stands_in_for_a_key_is_not_taken() {
    for key in ["YOUR_API_KEY", "sk-xxxxxxxx", "'<your key>'", "$MY_KEY", "你的密钥", "sk-..."]
    {
        let pasted = format!("ANTHROPIC_BASE_URL=https://h.test\nANTHROPIC_AUTH_TOKEN={key}");
        let found = gateway_in_snippet(&pasted).unwrap();
        assert_eq!(found.key, None, "{key}");
        assert!(found.notes[0].en.contains("placeholder"), "{key}");
    }
}

#[test]
fn a_key_goes_only_with_the_address_that_it_is_named_after() {
    let pasted = format!("A_BASE_URL=https://a.test\nB_BASE_URL=https://b.test\nB_API_KEY={KEY}");
    let found = gateway_in_snippet(&pasted).unwrap();
    assert_eq!((found.profile.base_url.as_str(), found.key), ("https://b.test", Some(KEY.into())));
    assert!(found.notes[0].en.contains("A_BASE_URL"));
}

#[test]
fn text_without_an_address_is_refused() {
    for pasted in ["", "it's nothing", "export OPENAI_API_KEY=k", "[1]"] {
        assert_eq!(gateway_in_snippet(pasted).err().unwrap().code, Code::BadInput, "{pasted}");
    }
}

#[test]
fn a_key_never_comes_to_another_services_address() {
    let two = format!(
        "export ANTHROPIC_BASE_URL=https://a.test\nexport ANTHROPIC_AUTH_TOKEN={KEY}\n\
         export ANTHROPIC_BASE_URL=https://b.test\n"
    );
    assert!(gateway_in_snippet(&two).is_err_and(|it| it.message.en.contains("two hosts")));
    for name in ["ANTHROPIC_API_KEY", "TAVILY_API_KEY"] {
        let pasted = format!("export {name}={KEY}\nexport OPENAI_BASE_URL=https://h.test/v1");
        let FoundGateway { key, notes, .. } = gateway_in_snippet(&pasted).unwrap();
        assert!(key.is_none() && notes[0].en.contains(name), "{name}");
    }
}

#[test]
fn more_of_what_tutorials_give() {
    let codex = "model = \"m\"\nmodel_provider = \"p\"\n[model_providers.p]\nbase_url = \"URL\"\n";
    let three = "ANTHROPIC_BASE_URL=URL ANTHROPIC_AUTH_TOKEN=KEY! ANTHROPIC_MODEL=m";
    for pasted in [
        format!("{codex}\n{{\"OPENAI_API_KEY\": \"KEY!\"}}"),
        format!("{codex}env_key = \"P\"\nexport P=KEY!"),
        format!("{codex}env_key = \"KEY!\""),
        format!("alias kimi='{three} claude'"),
        format!(r"echo -e '\n export {three}' >> ~/.bash_profile"),
        r#"{"claudeCode.environmentVariables": [{"name": "ANTHROPIC_BASE_URL", "value": "URL"},
            {"name": "ANTHROPIC_AUTH_TOKEN", "value": "KEY!"}, {"name": "ANTHROPIC_MODEL", "value": "m"}]}"#.into(),
        r#"{"modelProviders": {"openai": [{"id": "m", "baseUrl": "URL", "envKey": "K"}]}, "env": {"K": "KEY!"}}"#.into(),
        "default_model = \"x\"\n[providers.p]\nbase_url = \"URL\"\napi_key = \"KEY!\"\n[models.x]\nmodel = \"m\"".into(),
    ] {
        let pasted = pasted.replace("=URL", "=https://h.test").replace("\"URL", "\"https://h.test");
        let (url, key, model) = triple(&pasted.replace("KEY!", KEY), Api::Chat);
        assert_eq!((url.starts_with("https://h.test/"), key.as_deref(), &*model), (true, Some(KEY), "m"), "{pasted}");
    }
}
