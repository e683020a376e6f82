use super::*;
use mcplumb_clients::variables::{Reference, Syntax};

pub const RULE: Rule = Rule { code: Code::UnresolvedVariable, check };

fn check(case: &Case) -> Option<Vec<Hit>> {
    let setup = case.setup?;
    let label = case.label();
    let mut hits = Vec::new();
    for written in &setup.launch.unresolved {
        let message = text!(
            "{written} has no value here, so the server does not get one.",
            "{written} 在此处没有值，因此服务器收不到它。"
        );
        let fix = text!(
            "Set it where {label} is started, or write the value.",
            "请在启动 {label} 的环境中设置它，或直接填入值。"
        );
        hits.push(Hit::new(Weight::Cause, message, fix).evidence(written));
    }
    if let Some(entry) = setup.entry {
        for value in setup.values().iter().filter(|value| !setup.is_for_a_shell(value)) {
            for (reference, written) in foreign_references(setup, entry.variable_syntax(), value) {
                hits.push(foreign(label, setup, entry.variable_syntax(), &reference, &written));
            }
        }
    }
    Some(hits)
}

/// The references in a value that some other client would expand.
fn foreign_references(setup: Setup, own: Syntax, value: &str) -> Vec<(Reference, String)> {
    let mut found = Vec::new();
    let mut rest = own.replace(value, |_, _| Some(String::new()));
    for syntax in [Syntax::Editor, Syntax::Shell] {
        rest = syntax.replace(&rest, |reference, written| {
            if is_meant_as_reference(setup, value, &reference, written) {
                found.push((reference, written.to_owned()));
            }
            Some(String::new())
        });
    }
    found
}

fn is_meant_as_reference(setup: Setup, value: &str, reference: &Reference, written: &str) -> bool {
    let Reference::Variable { name, .. } = reference else { return true };
    let own = setup.server.env().iter().find(|pair| pair.name == *name);
    // Programs such as mcp-remote fill in the entry's own variables themselves.
    if own.is_some_and(|pair| pair.value != value) {
        return false;
    }
    if written.starts_with("${") {
        return true;
    }
    // A dollar sign in a password is no variable.
    let is_known = own.is_some() || setup.host.var(name).is_some();
    value == format!("Bearer {written}") || (is_known && value.starts_with(written))
}

fn foreign(label: &str, setup: Setup, own: Syntax, reference: &Reference, written: &str) -> Hit {
    let spelled = spelling(setup, own, reference);
    let shown = without_default(written);
    let message = text!(
        "{label} does not expand {shown}; the server gets those very characters.",
        "{label} 不会展开 {shown}；服务器收到的就是这些字符。"
    );
    let fix = match spelled.as_deref().map(without_default) {
        Some(spelled) => text!("Write {spelled}.", "请写成 {spelled}。"),
        None => text!(
            "Write the value itself, or use the client's own setting for variables.",
            "请直接填入值，或使用客户端自己的变量设置。"
        ),
    };
    let hit = Hit::new(Weight::Cause, message, fix).evidence(shown).subject(written);
    let Some(spelled) = spelled else { return hit };
    let mut server = setup.server.clone();
    for value in server.values_mut().filter(|value| !setup.is_for_a_shell(value)) {
        for syntax in [Syntax::Editor, Syntax::Shell] {
            *value =
                syntax.replace(
                    value,
                    |_, found| if found == written { Some(spelled.clone()) } else { None },
                );
        }
    }
    hit.server(server)
}

/// None where the client has no way to say the same.
fn spelling(setup: Setup, own: Syntax, reference: &Reference) -> Option<String> {
    let home = || setup.host.home.to_string_lossy().into_owned();
    match (reference, own.write(reference)) {
        (Reference::Variable { default: Some(_), .. }, Some(spelled))
            if !spelled.contains(":-") =>
        {
            None
        }
        (Reference::Home, None) => Some(home()),
        (Reference::Variable { name, default: None }, None) if name == "HOME" => Some(home()),
        (_, spelled) => spelled,
    }
}

/// A default may be a secret.
fn without_default(written: &str) -> String {
    match written.split_once(":-") {
        Some((name, _)) => format!("{name}:-…}}"),
        None => written.to_owned(),
    }
}
