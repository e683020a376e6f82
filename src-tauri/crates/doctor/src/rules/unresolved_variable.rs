use super::*;
use mcplumb_clients::variables::{Reference, Syntax};

pub const RULE: Rule = Rule {
    code: "unresolved-variable",
    layer: Layer::Entry,
    about: "A variable is not set, or is written in a syntax that this client does not expand.",
    check,
};

fn check(case: &Case) -> Option<Vec<Hit>> {
    let setup = case.setup?;
    let label = case.label();
    if let Some(written) =
        setup.launch.unresolved.iter().find(|written| !written.contains("input:") && !written.contains("file:"))
    {
        let message = text!(
            "{written} has no value here, so the server does not get one.",
            "{written} 在此处没有值，因此服务器收不到它。"
        );
        return Hit::new(
            Weight::Cause,
            message,
            text!(
                "Set it where {label} is started, or write the value.",
                "请在启动 {label} 的环境中设置它，或直接填入值。"
            ),
        )
        .evidence(written)
        .only();
    }
    // A shell expands its own script.
    let own = Some(setup.entry?.variable_syntax())
        .filter(|_| !["sh", "bash", "zsh", "cmd", "powershell", "pwsh"].contains(&setup.program().as_str()))?;
    let mut foreign = None;
    for value in setup.server.clone().values_mut() {
        let rest = own.replace(value, |_, _| Some(String::new()));
        for syntax in [Syntax::Editor, Syntax::Braced, Syntax::Shell] {
            syntax.replace(&rest, |reference, written| {
                // A dollar sign in a password is no variable.
                if written.starts_with("${")
                    || rest.trim_start_matches("Bearer ").starts_with(written) && written == written.to_uppercase()
                {
                    foreign.get_or_insert((reference, written.to_owned()));
                }
                None
            });
        }
    }
    let (reference, written) = foreign?;
    let hit = |fix| {
        Hit::new(
            Weight::Cause,
            text!(
                "{label} does not expand {written}; the server gets those very characters.",
                "{label} 不会展开 {written}；服务器收到的就是这些字符。"
            ),
            fix,
        )
        .evidence(&written)
    };
    let is_home = matches!(&reference, Reference::Home)
        || matches!(&reference, Reference::Variable { name, .. } if name == "HOME");
    match own.write(&reference).or_else(|| is_home.then(|| setup.host.home.to_string_lossy().into())) {
        Some(spelled) => hit(text!("Write {spelled}.", "请写成 {spelled}。"))
            .server(setup.rewritten(|value| Some(value.replace(&written, &spelled)))?.0, true)
            .only(),
        None => hit(text!(
            "Write the value itself, or use the client's own setting for variables.",
            "请直接填入值，或使用客户端自己的变量设置。"
        ))
        .only(),
    }
}
