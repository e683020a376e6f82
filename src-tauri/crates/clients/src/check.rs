//! What a client would refuse or ignore. Listing reports these, and no change may add an error.

use mcplumb_findings::{Code, Finding, Layer, Position, Problem, Text, text};
use serde_json::Value;

use crate::dialect::{Field, variable_name};
use crate::document::{Format, path};
use crate::file::{Encoding, File};
use crate::launch::Quirk;
use crate::respell::Respelling;
use crate::variables::Syntax;
use crate::{Client, Entry, RemoteTransport, Server, Source, Transport};

pub fn file(source: &Source, file: &File) -> Vec<Finding> {
    let (label, tolerates, document) =
        (source.client.label, source.client.tolerates, &file.document);
    let mut findings = Vec::new();
    let mut found = |position, finding: Finding| findings.push(Finding { position, ..finding });
    let at = |offset| Some(Position::of(document.text(), offset));

    let plain = text!("Save it as UTF-8 without a byte order mark.", "请另存为不带 BOM 的 UTF-8。");
    let encoding = match file.encoding {
        Encoding::Utf8Bom if !tolerates.bom => Some(Problem::new(
            Code::Bom,
            text!(
                "The file starts with an invisible byte order mark (EF BB BF), which {label} cannot read.",
                "文件以不可见的 BOM（EF BB BF）开头，{label} 无法读取。"
            ),
        )),
        Encoding::Utf16Le | Encoding::Utf16Be => Some(Problem::new(
            Code::Utf16,
            text!(
                "The file is UTF-16, as Windows PowerShell saves it, which {label} cannot read.",
                "文件是 UTF-16 编码（Windows PowerShell 的默认格式），{label} 无法读取。"
            ),
        )),
        _ => None,
    };
    if let Some(problem) = encoding {
        found(at(0), problem.fix(plain).error(Layer::File));
    }
    if let Some((position, problem)) = file.syntax_problem(&source.file) {
        found(Some(position), problem.error(Layer::File));
        return findings;
    }

    let (comment, comma) = document.json_extensions();
    if let Some(offset) = comment.filter(|_| !tolerates.comments) {
        let message =
            text!("{label} cannot read a file with comments.", "{label} 无法读取带注释的文件。");
        found(
            at(offset),
            Problem::new(Code::Comment, message)
                .fix(text!("Remove the comments.", "请删除注释。"))
                .error(Layer::File),
        );
    }
    if let Some(offset) = comma.filter(|_| !tolerates.trailing_commas) {
        let message = text!(
            "{label} cannot read a file with a trailing comma.",
            "{label} 无法读取带尾随逗号的文件。"
        );
        found(
            at(offset),
            Problem::new(Code::TrailingComma, message)
                .fix(text!("Remove the comma.", "请删除该逗号。"))
                .error(Layer::File),
        );
    }
    if file.version.is_some()
        && document.format() == Format::Json
        && !tolerates.comments
        && document.text().trim().is_empty()
    {
        let message = text!(
            "The file is empty, and an empty file is not JSON.",
            "文件为空，而空文件不是有效的 JSON。"
        );
        found(
            at(0),
            Problem::new(Code::EmptyFile, message)
                .fix(text!("Add a server, or write {{}}.", "请添加服务器，或写入 {{}}。"))
                .warning(Layer::File),
        );
    }

    let mut tables = (0..=source.table.len()).map(|depth| &source.table[..depth]);
    if let Some(table) =
        tables.find(|table| document.contains(table) && document.keys(table).is_none())
    {
        let name = table.last().map_or("The file", String::as_str);
        let message = text!(
            "{name} must be an object with a key for each server.",
            "{name} 必须是对象，每个服务器占一个键。"
        );
        found(document.position(table), Problem::new(Code::NotATable, message).error(Layer::File));
    }
    let keys =
        [document.keys(&path([])), document.keys(&source.table)].map(Option::unwrap_or_default);
    for (keys, parent) in keys.iter().zip([&[][..], &source.table]) {
        let mut seen = std::collections::HashSet::new();
        for key in keys.iter().filter(|key| !seen.insert(*key)) {
            let message = text!(
                "{key} appears twice; only the last one counts.",
                "{key} 出现了两次；只有最后一个生效。"
            );
            let problem = Problem::new(Code::DuplicateKey, message)
                .fix(text!("Merge or rename them.", "请合并或重命名。"));
            found(
                document.position(&crate::document::child(parent, key)),
                problem.warning(Layer::File),
            );
        }
    }
    for (path, problem) in (source.client.check_file)(document) {
        found(document.position(&path), problem.error(Layer::File));
    }
    findings
}

/// A finding about an entry, with the spelling that would end it.
pub struct Fault {
    pub finding: Finding,
    pub respelling: Option<Respelling>,
}

impl Fault {
    fn error(problem: Problem, respelling: Option<Respelling>) -> Self {
        Self { finding: problem.error(Layer::Entry), respelling }
    }
}

pub fn entry(entry: &Entry) -> Vec<Finding> {
    faults(entry).into_iter().map(|fault| fault.finding).collect()
}

pub fn faults(entry: &Entry) -> Vec<Fault> {
    let client = entry.source.client;
    let mut faults = refusals(&entry.source, &entry.value);
    let mut address = bad_url(entry).map(|problem| Fault::error(problem, None));
    if client.dialect.parses_urls {
        faults.extend(address.take());
    }
    for fault in faults.iter_mut().filter(|fault| fault.finding.is_error()) {
        let problem = &mut fault.finding.problem;
        problem.message = problem.message.then(&(client.on_bad_entry)());
    }
    faults.extend(address);
    faults.extend(bad_name(entry).map(|problem| Fault::error(problem, None)));
    for key in client.dialect.other_keys(&entry.value) {
        faults.extend(ignored_key(client, &entry.value, &key));
    }
    faults
}

fn bad_name(entry: &Entry) -> Option<Problem> {
    let (name, label) = (&entry.name, entry.source.client.label);
    let better = entry.source.client.better_name(name, &entry.server)?;
    let message = text!(
        "{label} does not start a server named {name}: it refuses some of those characters.",
        "{label} 不会启动名为 {name} 的服务器：它不接受其中的某些字符。"
    );
    Some(
        Problem::new(Code::BadName, message)
            .fix(text!("Name it {better}, for example.", "例如可改名为 {better}。")),
    )
}

fn bad_url(entry: &Entry) -> Option<Problem> {
    let dialect = &entry.source.client.dialect;
    if dialect.remote.is_empty() {
        return None;
    }
    let written = dialect.read(&entry.value);
    let server = written.as_remote()?;
    // One with a variable in it cannot be judged before it is expanded.
    let is_expanded = entry.variable_syntax() != Syntax::None && server.url.contains('$');
    let is_reachable = url::Url::parse(&server.url).is_ok_and(|url| match url.scheme() {
        "http" | "https" | "ws" | "wss" => true,
        "unix" | "pipe" => entry.source.launch.has(Quirk::ReachesSockets),
        _ => false,
    });
    if is_expanded || is_reachable {
        return None;
    }
    let problem =
        Problem::new(Code::BadUrl, text!("The URL is not a web address.", "URL 不是有效的网址。"));
    Some(
        problem
            .fix(text!("Start it with http:// or https://.", "请以 http:// 或 https:// 开头。"))
            .evidence(&server.url),
    )
}

fn refusals(source: &Source, entry: &Value) -> Vec<Fault> {
    let client = source.client;
    let (label, dialect) = (client.label, &client.dialect);
    if !entry.is_object() {
        let problem = Problem::new(
            Code::EntryShape,
            text!("The entry is not an object.", "该条目不是对象。"),
        );
        return vec![Fault::error(problem, None)];
    }
    let link = dialect.link(entry);
    let server = dialect.read(entry);
    let mut faults = wrong_values(source, entry);

    let spelling = dialect.type_name(server.transport()).unwrap_or_default();
    let write_type = text!("Write \"type\": \"{spelling}\".", "请写成 \"type\": \"{spelling}\"。");
    match link.get("type") {
        _ if source.launch.has(Quirk::InfersType) => {}
        Some(name)
            if !dialect.types.is_empty()
                && !dialect
                    .types
                    .iter()
                    .any(|(known, meaning)| name == known && *meaning == server.transport()) =>
        {
            let message = text!(
                "{label} does not take the type {name} here.",
                "{label} 不接受此处的类型 {name}。"
            );
            let respelling = Respelling::Type(meant_transport(&server, link));
            faults.push(Fault::error(
                Problem::new(Code::TypeSpelling, message).fix(write_type),
                Some(respelling),
            ));
        }
        None if dialect.nesting(entry).is_some()
            || (server.is_remote()
                && dialect.untyped_url.is_none()
                && !dialect.types.is_empty()) =>
        {
            let problem = Problem::new(
                Code::TypeMissing,
                text!("The entry has no type.", "该条目缺少 type。"),
            );
            faults.push(Fault::error(
                problem.fix(write_type),
                Some(Respelling::Type(meant_transport(&server, link))),
            ));
        }
        _ => {}
    }

    if server.is_remote() && dialect.remote.is_empty() {
        let message = text!(
            "{label} takes only local commands in this file.",
            "{label} 的这个文件只接受本地命令。"
        );
        let fix = text!(
            "Save the entry again here, and it runs through mcplumb's bridge.",
            "在此重新保存该条目，即可通过 mcplumb 的桥接运行。"
        );
        faults.push(Fault::error(
            Problem::new(Code::RemoteUnsupported, message).fix(fix),
            Some(Respelling::Bridge),
        ));
    } else if server.as_local().is_some_and(|local| local.command.trim().is_empty()) {
        faults.push(no_command(client, link));
    }
    for key in dialect.transport_keys(!server.is_remote()) {
        if dialect.exclusive_keys && link.get(key).is_some() {
            let message =
                text!("{key} belongs to the other transport.", "{key} 属于另一种传输方式。");
            let fix = text!(
                "Remove {key}, or rename it to unused_{key}.",
                "请删除 {key}，或把它改名为 unused_{key}。"
            );
            let respelling = Respelling::Key { from: key.into(), to: format!("unused_{key}") };
            faults.push(Fault::error(
                Problem::new(Code::MixedTransports, message).fix(fix),
                Some(respelling),
            ));
        }
    }
    faults
}

/// By the entry's own word where it has one, or else by its address.
fn meant_transport(server: &Server, link: &Value) -> Transport {
    let Some(url) = server.url() else { return Transport::Stdio };
    let named = ["type", "transport", "transportType"]
        .iter()
        .find_map(|key| Transport::meant_by(link[key].as_str()?));
    match named {
        Some(Transport::Stdio) | None => RemoteTransport::suggested_by(url).into(),
        Some(transport) => transport,
    }
}

fn no_command(client: &Client, link: &Value) -> Fault {
    let message =
        text!("The entry has neither a command nor a URL.", "该条目既没有命令也没有 URL。");
    let problem = Problem::new(Code::NoCommand, message);
    let own = client.dialect.url_keys[0];
    match ["serverUrl", "httpUrl"].into_iter().find(|key| link[key].is_string()) {
        Some(key) => Fault::error(
            problem.fix(text!("Rename {key} to {own}.", "请把 {key} 改名为 {own}。")),
            Some(Respelling::Key { from: key.into(), to: own.into() }),
        ),
        None => Fault::error(
            problem.fix(text!("Give it one, or remove it.", "请填写其一，或删除该条目。")),
            None,
        ),
    }
}

fn wrong_values(source: &Source, entry: &Value) -> Vec<Fault> {
    type Expectation = (fn(&Value) -> bool, Text);
    let dialect = &source.client.dialect;
    let string = || -> Expectation { (Value::is_string, text!("a string", "字符串")) };
    let strings = || -> Expectation {
        (
            |value| value.as_array().is_some_and(|items| items.iter().all(Value::is_string)),
            text!("a list of strings", "字符串数组"),
        )
    };
    let expected = |field: Field| -> Expectation {
        match field {
            Field::Env if dialect.loose_env => (Value::is_object, text!("an object", "对象")),
            Field::Env | Field::Headers | Field::EnvHeaders => (
                |value| value.as_object().is_some_and(|pairs| pairs.values().all(Value::is_string)),
                text!("an object whose values are all in quotes", "所有值都带引号的对象"),
            ),
            Field::Cwd | Field::BearerEnv => string(),
            Field::Timeout if source.launch.has(Quirk::ReadsAnyTimeout) => {
                (|_| true, text!("a number", "数字"))
            }
            Field::Timeout if dialect.whole_timeout => (
                |value| value.as_f64().is_some_and(|number| number >= 1.0 && number.fract() == 0.0),
                text!("a whole number above zero", "大于零的整数"),
            ),
            Field::Timeout | Field::StartupTimeout => (
                |value| value.as_f64().is_some_and(|number| number >= 0.0),
                text!("a positive number", "正数"),
            ),
            Field::PassedEnv => (
                |value| {
                    value.as_array().is_some_and(|items| {
                        items.iter().all(|item| variable_name(item).is_string())
                    })
                },
                text!("a list of names", "名称数组"),
            ),
            Field::AutoApprove | Field::DisabledTools => strings(),
        }
    };
    let link = dialect.link(entry);
    let mut args = strings();
    if source.launch.has(Quirk::StartsDespiteOddValues) {
        // Node turns each into text when it starts the server.
        args.0 = |value| {
            let is_taken = |item: &Value| item.is_string() || item.is_number() || item.is_boolean();
            value.as_array().is_some_and(|items| items.iter().all(is_taken))
        };
    }
    let mut expectations = vec![(link, "command", string()), (link, "args", args)];
    expectations.extend(dialect.url_keys.iter().map(|key| (link, *key, string())));
    expectations.extend(dialect.keys.iter().map(|(field, key)| {
        (if field.remote().is_some() { link } else { entry }, *key, expected(*field))
    }));
    expectations.extend(dialect.off_flag.map(|(key, _)| {
        (entry, key, (Value::is_boolean as _, text!("true or false", " true 或 false")))
    }));

    let mut faults = Vec::new();
    for (object, key, (fits, kind)) in expectations {
        let Some(value) = object.get(key).filter(|value| !fits(value)) else { continue };
        let message = Text {
            en: format!("{key} must be {}.", kind.en).into(),
            zh: format!("{key} 必须是{}。", kind.zh).into(),
        };
        let problem =
            Problem::new(Code::ValueType, message).evidence(&format!("\"{key}\": {value}"));
        let is_survived =
            source.launch.has(Quirk::StartsDespiteOddValues) && starts_despite(key, value);
        let finding =
            if is_survived { problem.warning(Layer::Entry) } else { problem.error(Layer::Entry) };
        faults.push(Fault { finding, respelling: Respelling::of_value(key, object, fits) });
    }
    faults
}

/// Gemini CLI complains of these values and starts the server all the same, though not always as it was meant.
fn starts_despite(key: &str, value: &Value) -> bool {
    let is_text = |item: &Value| item.is_string() || item.is_null();
    match (key, value) {
        ("args", Value::Array(_)) | ("excludeTools", Value::String(_)) => true,
        ("env", Value::Array(items)) => items.iter().all(is_text),
        ("env", Value::Object(members)) => members.values().all(is_text),
        _ => false,
    }
}

/// A key that works in another client, and that this one passes over in silence.
fn ignored_key(client: &Client, entry: &Value, key: &str) -> Option<Fault> {
    let (label, dialect) = (client.label, &client.dialect);
    let server = dialect.read(entry);
    let rename = |own: &str| {
        let respelling = Respelling::Key { from: key.into(), to: own.into() };
        if entry.get(own).is_some() {
            (text!("Move its values to {own}.", "请把其中的值移到 {own}。"), None)
        } else {
            (text!("Rename it to {own}.", "请改名为 {own}。"), Some(respelling))
        }
    };
    let (fix, respelling) = match (key, &entry[key]) {
        ("disabled", Value::Bool(true)) | ("enabled", Value::Bool(false)) => (
            text!("Switch the server off here instead.", "请改为在此处关闭该服务器。"),
            Some(Respelling::SwitchOff { key: key.into() }),
        ),
        ("cwd", _) => (
            text!(
                "Use absolute paths in the command and its arguments.",
                "请在命令和参数中使用绝对路径。"
            ),
            None,
        ),
        ("headers" | "http_headers", _) if server.is_remote() => {
            rename(dialect.key(Field::Headers)?)
        }
        ("environment", _) if !server.is_remote() => rename(dialect.key(Field::Env)?),
        ("disabledTools" | "disabled_tools" | "excludeTools", _) => {
            rename(dialect.key(Field::DisabledTools)?)
        }
        ("transport" | "transportType", Value::String(spelling)) => {
            let meant =
                Transport::meant_by(spelling).filter(|meant| *meant != server.transport())?;
            let fix = text!(
                "Write \"type\": \"{}\".",
                "请写成 \"type\": \"{}\"。",
                dialect.type_name(meant)?
            );
            (fix, Some(Respelling::Type(meant)))
        }
        _ => return None,
    };
    let problem = Problem::new(
        Code::IgnoredKey,
        text!("{label} ignores the key {key}.", "{label} 会忽略 {key} 这个键。"),
    );
    Some(Fault { finding: problem.fix(fix).evidence(key).warning(Layer::Entry), respelling })
}
