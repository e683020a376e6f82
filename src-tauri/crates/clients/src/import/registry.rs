//! The MCP registry's `server.json`, alone or as its API returns it. The commands for each kind of
//! package are those of `mcpManagementService.ts` in microsoft/vscode.

use std::sync::LazyLock;

use mcplumb_findings::{Code, Problem, Result, Text, mask, text};
use regex::Regex;
use serde_json::Value;

use super::questions::{Declared, Need, Question, QuestionKind, id_from};
use super::{Imported, config, pattern};
use crate::dialect::{as_text, as_texts};
use crate::names::telling_part;
use crate::variables::Syntax;
use crate::{LocalCommand, Pair, RemoteAddress, Server, Transport};

static VARIABLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\$?\{([\w.-]+)\}"));
/// Launchers' flags that take no value, though some files describe them as if they did.
const SWITCHES: [&str; 6] = ["-i", "--interactive", "--rm", "--init", "-y", "--yes"];

/// None for any other JSON.
pub(super) fn read(value: &Value) -> Option<Result<Vec<Imported>>> {
    let listed = value["servers"].as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    let mut records: Vec<&Value> =
        listed.iter().filter(|record| is_server(unwrapped(record))).collect();
    if records.is_empty() {
        return None;
    }
    // The API lists every version, the oldest first.
    records.sort_by_key(|record| official(record)["isLatest"] != true);
    let (mut found, mut reasons) = (Vec::new(), Vec::new());
    for record in records {
        let (ways, left_out) = ways_of(record);
        found.extend(ways);
        reasons.extend(left_out);
    }
    if !found.is_empty() {
        return Some(Ok(found));
    }
    let message = text!(
        "This server.json has no package or address that a client can start.",
        "这份 server.json 中没有客户端能够启动的软件包或地址。"
    );
    let message = reasons.iter().fold(message, |message, reason| message.followed_by(reason));
    Some(Err(Problem::new(Code::NothingToImport, message)))
}

fn unwrapped(record: &Value) -> &Value {
    if record["server"].is_object() { &record["server"] } else { record }
}

fn official(record: &Value) -> &Value {
    &record["_meta"]["io.modelcontextprotocol.registry/official"]
}

fn is_server(value: &Value) -> bool {
    let has_schema =
        value["$schema"].as_str().is_some_and(|schema| schema.contains("server.schema"));
    let has_ways = value["packages"].is_array() || value["remotes"].is_array();
    value["name"].as_str().is_some_and(|name| {
        has_schema || has_ways || (is_full_name(name) && !config::is_entry(value))
    })
}

/// A name in the registry has a reversed domain before its slash.
pub(super) fn is_full_name(name: &str) -> bool {
    name.split_once('/').is_some_and(|(owner, _)| owner.contains('.'))
}

/// The ways that a client can run, and the reason for each of the others.
fn ways_of(record: &Value) -> (Vec<Imported>, Vec<Text>) {
    let description = unwrapped(record);
    let name = short_name(&as_text(&description["name"]));
    let (mut ways, mut left_out) = (Vec::new(), Vec::new());
    for package in list(description, "packages") {
        let mut values = Values::default();
        match values.package(package) {
            Ok(server) => {
                let notes = Vec::from_iter(note_on_launcher(package, &server));
                ways.push(Imported { notes, ..values.imported(&name, server) });
            }
            Err(reason) => left_out.push(reason),
        }
    }
    for remote in list(description, "remotes") {
        let mut values = Values::default();
        let server = values.remote(remote);
        ways.push(values.imported(&name, server));
    }
    if let Some(status @ ("deprecated" | "deleted")) = official(record)["status"].as_str() {
        for way in &mut ways {
            way.notes.push(text!(
                "The registry marks {name} as {status}.",
                "注册表把 {name} 标记为 {status}。"
            ));
        }
    }
    (ways, left_out)
}

/// `weather` for `com.example/weather-mcp`, and `example` for `com.example/mcp`.
pub(super) fn short_name(full: &str) -> String {
    let (owner, own) = full.split_once('/').unwrap_or(("", full));
    let path = format!("{}/{}", owner.replace('.', "/"), own.replace('.', "-"));
    telling_part(&path).unwrap_or(own.to_owned())
}

/// Earlier schemas spelled each key with underscores.
fn field<'v>(object: &'v Value, key: &str) -> &'v Value {
    let mut older = String::new();
    for letter in key.chars() {
        if letter.is_ascii_uppercase() {
            older.push('_');
        }
        older.push(letter.to_ascii_lowercase());
    }
    object.get(key).unwrap_or(&object[older])
}

fn text_of(object: &Value, key: &str) -> Option<String> {
    Some(as_text(field(object, key))).filter(|text| !text.is_empty())
}

fn list<'v>(object: &'v Value, key: &str) -> &'v [Value] {
    field(object, key).as_array().map_or(&[], Vec::as_slice)
}

/// Writes a marker for each value that is the user's to give, and keeps the question for it.
#[derive(Default)]
struct Values {
    declared: Vec<Declared>,
}

impl Values {
    fn imported(self, name: &str, server: Server) -> Imported {
        Imported { declared: self.declared, ..Imported::new(Some(name), server, Syntax::Braced) }
    }

    fn remote(&mut self, remote: &Value) -> Server {
        let url = self.template(&as_text(&remote["url"]), remote, Need::Required);
        let type_name = text_of(remote, "type").or(text_of(remote, "transportType"));
        let transport = type_name.and_then(|name| Transport::meant_by(&name)?.as_remote());
        let address = RemoteAddress::new(&url);
        let headers = self.pairs(list(remote, "headers"));
        RemoteAddress { transport: transport.unwrap_or(address.transport), headers, ..address }
            .into()
    }

    fn package(&mut self, package: &Value) -> std::result::Result<Server, Text> {
        let id = text_of(package, "identifier").or(text_of(package, "name")).unwrap_or_default();
        let kind = text_of(package, "registryType").or(text_of(package, "registryName"));
        let kind = kind.unwrap_or_default();
        check_package(package, &id)?;
        let version = text_of(package, "version");
        let pinned = |separator: &str| match &version {
            Some(version) if version != "latest" => format!("{id}{separator}{version}"),
            _ => id.clone(),
        };
        let env = self.pairs(list(package, "environmentVariables"));
        let mut runtime = self.arguments(list(package, "runtimeArguments"));
        let own = self.arguments(list(package, "packageArguments"));
        let own_registry = text_of(package, "registryBaseUrl").filter(|url| !is_public(url));
        if let Some(url) = &own_registry
            && !["npm", "oci", "docker"].contains(&kind.as_str())
        {
            return Err(text!(
                "{id} is in the registry {}, and mcplumb cannot tell how its launcher reaches that.",
                "{id} 位于注册表 {}，mcplumb 无法确定其启动器应如何访问它。",
                mask::text(url)
            ));
        }
        let (mut words, target) = match kind.as_str() {
            "npm" => {
                let registry = own_registry.iter().map(|url| format!("--registry={url}"));
                (vec!["npx", "-y"], registry.chain([pinned("@")]).collect())
            }
            "pypi" => (vec!["uvx"], vec![pinned("==")]),
            "nuget" => (vec!["dnx"], vec![pinned("@"), "--yes".into(), "--".into()]),
            "oci" | "docker" => {
                let has_tag = id.rsplit('/').next().is_some_and(|last| last.contains([':', '@']));
                let image = if has_tag { id.clone() } else { pinned(":") };
                let image = in_registry(image, own_registry.as_deref());
                (
                    vec!["docker", "run", "-i", "--rm"],
                    [passed_on(&env, &runtime), vec![image]].concat(),
                )
            }
            _ => {
                return Err(text!(
                    "mcplumb knows no command that runs a package of the kind {kind}.",
                    "mcplumb 不知道用什么命令运行 {kind} 类型的软件包。"
                ));
            }
        };
        // Real files repeat the launcher's own words, and the package, among its arguments.
        let names_program =
            runtime.first().is_some_and(|first| first == "--from") && runtime.len() > 2;
        if !names_program {
            let is_package = |word: &String| *word == id || target.last() == Some(word);
            let is_source =
                runtime.iter().any(|word| ["--from", "-p", "--package"].contains(&word.as_str()));
            runtime
                .retain(|word| !words.contains(&word.as_str()) && (is_source || !is_package(word)));
        }
        let target = if names_program { Vec::new() } else { target };
        let words: Vec<String> =
            words.drain(..).map(str::to_owned).chain(runtime).chain(target).chain(own).collect();
        Ok(LocalCommand { env, ..LocalCommand::from_words(&words) }.into())
    }

    fn pairs(&mut self, inputs: &[Value]) -> Vec<Pair> {
        let mut pairs: Vec<Pair> = Vec::new();
        for input in inputs {
            if let Some(name) = text_of(input, "name")
                && pairs.iter().all(|pair| pair.name != name)
            {
                pairs.push(Pair::new(&name, self.value(input, &name)));
            }
        }
        pairs
    }

    fn arguments(&mut self, arguments: &[Value]) -> Vec<String> {
        let mut words = Vec::new();
        for argument in arguments {
            let name = text_of(argument, "name");
            let Some(flag) = name.clone().filter(|_| argument["type"] == "named") else {
                let hint = text_of(argument, "valueHint").or(name).unwrap_or("argument".into());
                let first_new = self.declared.len();
                words.push(self.value(argument, &hint));
                for declared in &mut self.declared[first_new..] {
                    declared.follows_flag = false;
                }
                continue;
            };
            let flag = if flag.starts_with('-') { flag } else { format!("--{flag}") };
            let describes_value = [
                "value",
                "default",
                "valueHint",
                "format",
                "choices",
                "placeholder",
                "description",
            ]
            .iter()
            .any(|key| !field(argument, key).is_null());
            if SWITCHES.contains(&flag.as_str()) {
                words.push(flag);
            } else if !describes_value {
                let is_optional = field(argument, "isRequired") == false;
                words.push(if is_optional { self.optional_flag(argument, &flag) } else { flag });
            } else if argument["format"] == "boolean" && argument["value"].is_null() {
                // The flag alone says true.
                if field(argument, "isRequired") == true || as_text(&argument["default"]) == "true"
                {
                    words.push(flag);
                } else {
                    words.push(self.optional_flag(argument, &flag));
                }
            } else {
                let value = self.value(argument, &flag);
                words.extend([flag, value]);
            }
        }
        words
    }

    /// It is written only if the user chooses it.
    fn optional_flag(&mut self, argument: &Value, flag: &str) -> String {
        let id = id_from(flag);
        let written = format!("<{id}>");
        let described = question(&id, argument, Need::Optional);
        let question =
            Question { choices: vec![flag.to_owned()], default: None, secret: false, ..described };
        self.declared.push(Declared { follows_flag: false, ..Declared::new(&written, question) });
        written
    }

    fn value(&mut self, input: &Value, name: &str) -> String {
        let need = need_of(input);
        if let Some(fixed) = text_of(input, "value") {
            return self.template(&fixed, input, need);
        }
        let is_taken = |id: &str| self.declared.iter().any(|known| known.question.id == id);
        let id = crate::free_name(&id_from(name), '-', is_taken);
        let written = format!("<{id}>");
        self.declared.push(Declared::new(&written, question(&id, input, need)));
        written
    }

    /// Declares each `{name}` in a text.
    fn template(&mut self, text: &str, input: &Value, need: Need) -> String {
        for found in VARIABLE.captures_iter(text) {
            let name = &found[1];
            let variable = &input["variables"][name];
            let question = if variable.is_object() {
                let need = if need == Need::Required { need } else { need_of(variable) };
                let mut question = question(name, variable, need);
                question.secret |= field(input, "isSecret") == true;
                question
            } else if field(input, "isSecret") == true && !found[0].starts_with('$') {
                question(name, input, need)
            } else {
                continue;
            };
            self.declared.push(Declared::new(&found[0], question));
        }
        text.to_owned()
    }
}

/// One that the launchers ask by themselves.
fn is_public(registry: &str) -> bool {
    let hosts = ["npmjs.org", "npmjs.com", "pypi.org", "nuget.org", "docker.io"];
    let host = host_of(registry);
    hosts.iter().any(|known| host == *known || host.ends_with(&format!(".{known}")))
}

fn host_of(registry: &str) -> &str {
    let without_scheme = registry.split_once("://").map_or(registry, |(_, rest)| rest);
    without_scheme.split('/').next().unwrap_or_default()
}

/// An image whose name starts with a host says itself where it is.
fn in_registry(image: String, registry: Option<&str>) -> String {
    let has_host = image.split_once('/').is_some_and(|(first, _)| first.contains(['.', ':']));
    match registry {
        Some(registry) if !has_host => format!("{}/{image}", host_of(registry)),
        _ => image,
    }
}

fn note_on_launcher(package: &Value, server: &Server) -> Option<Text> {
    let (hint, used) = (text_of(package, "runtimeHint")?, &server.as_local()?.command);
    if hint == *used {
        return None;
    }
    Some(text!(
        "The server.json suggests {hint} for this package, and {used} is written.",
        "server.json 建议用 {hint} 运行该软件包，而写入的是 {used}。"
    ))
}

fn check_package(package: &Value, id: &str) -> std::result::Result<(), Text> {
    let shown = mask::text(id);
    if id.is_empty() || id.starts_with('-') || id.contains(char::is_whitespace) {
        return Err(text!("“{shown}” is not a package's name.", "“{shown}”不是软件包的名称。"));
    }
    if package["transport"]["type"].as_str().is_some_and(|transport| transport != "stdio") {
        return Err(text!(
            "{shown} serves HTTP, so start it yourself and add its address.",
            "{shown} 提供的是 HTTP 服务，请自行启动它，再添加它的地址。"
        ));
    }
    Ok(())
}

/// A container gets only the variables that its command line names.
fn passed_on(env: &[Pair], runtime: &[String]) -> Vec<String> {
    let mut words = Vec::new();
    for Pair { name, .. } in env {
        if runtime.iter().all(|word| word.split('=').next() != Some(name)) {
            words.extend(["-e".to_owned(), name.clone()]);
        }
    }
    words
}

fn need_of(input: &Value) -> Need {
    if field(input, "isRequired") == true { Need::Required } else { Need::Optional }
}

fn question(id: &str, input: &Value, need: Need) -> Question {
    let plain = Question::named(id);
    Question {
        description: text_of(input, "description")
            .map_or(plain.description.clone(), |own| Text::same(&own)),
        placeholder: text_of(input, "placeholder"),
        default: text_of(input, "default"),
        choices: as_texts(&input["choices"]),
        secret: field(input, "isSecret").as_bool().unwrap_or(plain.secret),
        kind: if input["format"] == "filepath" { QuestionKind::Path } else { QuestionKind::Text },
        need,
        ..plain
    }
}
