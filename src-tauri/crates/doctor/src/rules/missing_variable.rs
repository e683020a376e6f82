use super::*;
use mcplumb_clients::{Field, Pair};

pub const RULE: Rule = Rule {
    code: "missing-variable",
    layer: Layer::Launch,
    about: "The server works with a variable of the login shell that the client does not pass on.",
    check,
};

fn check(case: &Case) -> Option<Vec<Hit>> {
    let setup = case.local().filter(|setup| !setup.trials.needed_variables.is_empty())?;
    let needed = &setup.trials.needed_variables;
    let (label, names) = (case.label(), needed.keys().cloned().collect::<Vec<_>>().join(", "));
    let message = text!(
        "The server works with your shell's {names}, which {label} does not give it.",
        "服务器需要你的 shell 中的 {names}，而 {label} 不会传给它。"
    );
    let hit = |fix| {
        Hit::new(Weight::Cause, message, fix)
            .evidence(case.failure().and_then(|failure| failure.evidence.as_deref()).unwrap_or_default())
    };
    let mut server = setup.server.clone();
    if case.client?.fields().contains(&Field::PassedEnv) && needed.keys().all(|name| setup.host.var(name).is_some()) {
        server.passed_env.extend(needed.keys().cloned());
        return hit(text!("List it in env_vars.", "请把它加入 env_vars。")).server(server, true).only();
    }
    // This copies values into the file, and they may be secret or short-lived.
    server.env.extend(needed.iter().map(|(name, value)| Pair::new(name, value)));
    hit(text!("Set it in the entry's environment.", "请在条目的环境变量中设置它。")).server(server, false).only()
}
