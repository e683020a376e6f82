use super::*;
use mcplumb_clients::variables::Reference;
use mcplumb_clients::{Field, Pair};
use mcplumb_findings::Text;

pub const RULE: Rule = Rule { code: Code::MissingVariable, check };

/// These begin the names of too many variables to point at one server.
const COMMON_WORDS: [&str; 7] = ["api", "bin", "mcp", "node", "npm", "python", "server"];

fn check(case: &Case) -> Option<Vec<Hit>> {
    let setup = case.local()?;
    let evidence = case.failure()?.evidence.as_deref().unwrap_or_default();
    let hit =
        proven(case, setup).or_else(|| asked_for(case, setup)).or_else(|| alike(case, setup))?;
    hit.evidence(evidence).only()
}

fn proven(case: &Case, setup: Setup) -> Option<Hit> {
    let mut needed = setup.trials.needed_variables.clone();
    needed.remove("PATH");
    if needed.is_empty() {
        return None;
    }
    let names: Vec<String> = needed.keys().cloned().collect();
    let (label, list) = (case.label(), names.join(", "));
    let message = text!(
        "The server works with your shell's {list}, which {label} does not give it.",
        "服务器需要你的 shell 中的 {list}，而 {label} 不会传给它。"
    );
    if let Some((fix, server)) = passed_on(setup, &names) {
        return Some(Hit::new(Weight::Cause, message, fix).server(server));
    }
    let mut server = setup.server.clone();
    server.as_local_mut()?.env.extend(needed.iter().map(|(name, value)| Pair::new(name, value)));
    Some(Hit::new(Weight::Cause, message, set_it()).server(server))
}

/// By the server's own words.
fn asked_for(case: &Case, setup: Setup) -> Option<Hit> {
    // A traceback quotes source lines, with whatever names they hold.
    if case.stderr_with(&super::missing_module::PHRASES).is_some() {
        return None;
    }
    let stderr = case.frames.iter().filter(|seen| seen.frame.content == Content::Stderr);
    let mut said: Vec<String> = stderr.map(Seen::excerpt).collect();
    said.extend(case.failure()?.evidence.clone());
    let is_said = |name: &str| {
        let is_part = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
        said.iter().any(|line| line.split(|letter| !is_part(letter)).any(|word| word == name))
    };
    let names = withheld(setup, |name| name.len() > 2 && is_said(name))?;
    let (label, list) = (case.label(), names.join(", "));
    let message = text!(
        "The server speaks of {list}, which your shell has and {label} does not give it.",
        "服务器提到了 {list}；你的 shell 中有它，而 {label} 不会传给服务器。"
    );
    Some(untried(Weight::Cause, message, setup, &names))
}

/// By name alone, as `GITHUB_TOKEN` for `server-github`.
fn alike(case: &Case, setup: Setup) -> Option<Hit> {
    let entry = format!("{} {}", case.name, setup.server.words().join(" ")).to_lowercase();
    let words: Vec<&str> = entry.split(|letter: char| !letter.is_alphanumeric()).collect();
    let names = withheld(setup, |name| {
        let first = name.split('_').next().unwrap_or_default().to_lowercase();
        mask::is_secret_name(name)
            && first.len() > 2
            && !COMMON_WORDS.contains(&&*first)
            && words.contains(&&*first)
    })?;
    let (label, list) = (case.label(), names.join(", "));
    let message = text!(
        "The server may need your shell's {list}, which {label} does not give it.",
        "服务器可能需要你的 shell 中的 {list}，而 {label} 不会传给它。"
    );
    Some(untried(Weight::Warning, message, setup, &names))
}

fn withheld(setup: Setup, fits: impl Fn(&str) -> bool) -> Option<Vec<String>> {
    let names: Vec<String> =
        setup.trials.withheld_variables.iter().filter(|name| fits(name)).cloned().collect();
    if names.is_empty() { None } else { Some(names) }
}

/// The values may be secrets, so they are not copied into the file.
fn untried(weight: Weight, message: Text, setup: Setup, names: &[String]) -> Hit {
    match passed_on(setup, names) {
        Some((fix, server)) => Hit::new(weight, message, fix).server(server),
        None => Hit::new(weight, message, set_it()),
    }
}

/// The entry with the client told to hand these on. None if it cannot be told, or does not have them itself.
fn passed_on(setup: Setup, names: &[String]) -> Option<(Text, Server)> {
    let entry = setup.entry?;
    if names.iter().any(|name| setup.host.var(name).is_none()) {
        return None;
    }
    let mut server = setup.server.clone();
    if entry.source.client.fields().contains(&Field::PassedEnv) {
        server.as_local_mut()?.passed_env.extend_from_slice(names);
        return Some((text!("List it in env_vars.", "请把它加入 env_vars。"), server));
    }
    for name in names {
        let reference = entry
            .variable_syntax()
            .write(&Reference::Variable { name: name.clone(), default: None })?;
        server.as_local_mut()?.env.push(Pair::new(name, reference));
    }
    Some((text!("Refer to it in the entry's environment.", "请在条目的环境变量中引用它。"), server))
}

fn set_it() -> Text {
    text!("Set it in the entry's environment.", "请在条目的环境变量中设置它。")
}
