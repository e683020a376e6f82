use mcplumb_findings::Code;
use serde_json::json;

use super::*;
use crate::import::Need;

fn tide() -> Value {
    let key = json!({
        "name": "TIDE_KEY", "description": "From your account",
        "isRequired": true, "isSecret": true,
    });
    json!({
        "name": "io.github.sea/tide-mcp",
        "repository": { "url": "https://github.com/sea/tide", "source": "github" },
        "packages": [
            {
                "registryType": "npm", "identifier": "@sea/tide", "version": "1.2.0",
                "environmentVariables": [key, { "name": "TIDE_LOG" }],
                "packageArguments": [
                    { "type": "named", "name": "--unit", "default": "m", "choices": ["m", "ft"] },
                    { "type": "named", "name": "--port", "description": "For the status page" },
                    { "type": "named", "name": "--quiet" },
                    { "type": "positional", "valueHint": "harbour" },
                ],
            },
            { "registryType": "pypi", "identifier": "tide", "version": "1.2.0" },
            {
                "registryType": "oci", "identifier": "ghcr.io/sea/tide:1",
                "environmentVariables": [key, { "name": "TIDE_LOG" }],
                "runtimeArguments": [
                    { "type": "positional", "value": "run" },
                    { "type": "named", "name": "-i" },
                    { "type": "positional", "value": "ghcr.io/sea/tide:1" },
                ],
            },
            { "registryType": "nuget", "identifier": "Sea.Tide", "version": "1.2.0" },
            { "registryType": "mcpb", "identifier": "https://h/tide.mcpb" },
        ],
        "remotes": [{
            "type": "sse", "url": "https://{zone}.tide.example/events",
            "variables": { "zone": { "description": "Where your account is" } },
            "headers": [{
                "name": "Authorization", "value": "Bearer {TIDE_KEY}",
                "isSecret": true, "isRequired": true,
            }],
        }],
    })
}

#[test]
fn each_package_and_remote_is_a_way() {
    for (way, expected) in [
        ("npx", "npx|-y|@sea/tide@1.2.0|--unit|m|--quiet|[TIDE_KEY=k-1]"),
        ("uvx", "uvx|tide==1.2.0"),
        ("docker", "docker|run|-i|--rm|-e|TIDE_KEY|ghcr.io/sea/tide:1|[TIDE_KEY=k-1]"),
        ("dnx", "dnx|Sea.Tide@1.2.0|--yes|--"),
        ("sse", "https://eu.tide.example/events|[Authorization=Bearer k-1]"),
    ] {
        let home = Home::new();
        let request = request("cline", tide(), &[("TIDE_KEY", "k-1"), ("zone", "eu")]);
        home.import(&ImportRequest { ways: vec![way.into()], ..request }).unwrap();
        assert_eq!(home.shown("cline/tide"), expected);
        assert!(home.entry("cline/tide").enabled);
    }
}

#[test]
fn its_questions_are_the_files_own() {
    let reading = Home::new().reading(&request("cline", tide(), &[]));
    let [unit, port, _, key, _] = reading.questions.as_slice() else {
        panic!("{:?}", reading.questions)
    };
    assert_eq!(
        (unit.default.as_deref(), &unit.choices),
        (Some("m"), &vec!["m".into(), "ft".into()])
    );
    assert_eq!((port.id.as_str(), port.need, port.secret), ("port", Need::Optional, false));
    assert_eq!(
        (&*key.description.en, key.need, key.secret),
        ("From your account", Need::Required, true)
    );
    assert_eq!(reading.missing, ["TIDE_KEY"]);
}

#[test]
fn an_answer_or_a_way_that_is_not_offered_is_refused() {
    let code = |request| Home::new().import(&request).err().unwrap().code;
    assert_eq!(code(request("cline", tide(), &[("unit", "km")])), Code::BadInput);
    assert_eq!(
        code(ImportRequest { ways: vec!["cargo".into()], ..request("cline", tide(), &[]) }),
        Code::Usage
    );
}

#[test]
fn it_is_read_as_the_api_wraps_it_and_in_its_older_spelling() {
    let version = |number: &str, is_latest: bool| {
        let package = json!({ "registry_type": "pypi", "identifier": "tide", "version": number });
        json!({
            "server": { "name": "com.tide/mcp", "packages": [package] },
            "_meta": { "io.modelcontextprotocol.registry/official": { "isLatest": is_latest } },
        })
    };
    let list = json!({ "servers": [version("1", false), version("2", true)], "metadata": {} });
    assert_reads(&[
        (&version("2", true).to_string(), "tide: uvx|tide==2"),
        (&list.to_string(), "tide: uvx|tide==2"),
    ]);
}

#[test]
fn one_that_no_client_can_start_is_refused_with_the_reason() {
    for (package, reason) in [
        (json!({ "registryType": "mcpb", "identifier": "https://h/t.mcpb" }), "mcpb"),
        (json!({ "registryType": "npm", "identifier": "--eval" }), "not a package"),
        (
            json!({ "registryType": "npm", "identifier": "t", "transport": { "type": "sse" } }),
            "HTTP",
        ),
    ] {
        let problem =
            refusal_of(&json!({ "name": "com.tide/mcp", "packages": [package] }).to_string());
        assert!(problem.message.en.contains(reason), "{problem}");
    }
}

fn with_package(more: Value) -> Value {
    let package = json!({ "registryType": "npm", "identifier": "tide" });
    json!({ "name": "io.github.sea/tide", "packages": [crate::catalog::merge(package, more)] })
}

#[test]
fn an_answer_that_the_client_would_cut_short_is_refused() {
    let password = json!({ "name": "PASSWORD", "isRequired": true, "isSecret": true });
    let text = with_package(json!({ "environmentVariables": [password] }));
    for answer in ["ab$ecret99", "$ecret99!"] {
        let import = |to| Home::new().import(&request(to, &text, &[("PASSWORD", answer)]));
        assert_eq!(import("gemini").err().unwrap().code, Code::UnresolvedVariable);
        assert!(import("cline").is_ok());
    }
}

#[test]
fn a_package_comes_from_the_registry_that_is_named() {
    let from = |kind: &str, url: &str| {
        with_package(json!({ "registryType": kind, "registryBaseUrl": url })).to_string()
    };
    let words = |text: String| only(&text).server.words().join(" ");
    assert_eq!(words(from("npm", "https://n.test")), "npx -y --registry=https://n.test tide");
    assert_eq!(words(from("oci", "https://o.test")), "docker run -i --rm o.test/tide");
    assert_eq!(words(from("pypi", "https://pypi.org")), "uvx tide");
    assert_eq!(refusal_of(&from("pypi", "https://p.test")).code, Code::NothingToImport);
}

#[test]
fn an_optional_flag_is_the_users_choice() {
    let text = with_package(json!({ "packageArguments": [
        { "type": "named", "name": "--write", "isRequired": false },
        { "type": "named", "name": "--quiet", "format": "boolean" },
    ] }));
    let home = Home::new();
    home.import(&request("cline", &text, &[("quiet", "--quiet")])).unwrap();
    assert_eq!(home.entry("cline/tide").server.words(), ["npx", "-y", "tide", "--quiet"]);
}
