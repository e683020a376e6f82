use super::*;

pub const RULE: Rule = Rule { code: Code::WrongAddress, check };

fn check(case: &Case) -> Option<Vec<Hit>> {
    let setup = case.setup?;
    let working = setup.trials.working_address.as_ref()?;
    let (label, address) = (case.label(), working.summary());
    let transport = if working.transport() == mcplumb_clients::Transport::Sse {
        "SSE"
    } else {
        "Streamable HTTP"
    };
    let (message, fix) = match working.url() == setup.server.url() {
        true => (
            text!(
                "The server speaks {transport}, but {label} uses the other transport for this entry.",
                "服务器使用 {transport}，而 {label} 对此条目使用了另一种传输方式。"
            ),
            text!(
                "Set the entry's transport to {transport}.",
                "请把条目的传输方式设为 {transport}。"
            ),
        ),
        false => (
            text!(
                "The server does not answer at this address, but it does at {address}.",
                "服务器在此地址没有应答，但在 {address} 有。"
            ),
            text!("Use that address, with {transport}.", "请改用该地址，传输方式为 {transport}。"),
        ),
    };
    let server = Box::new(working.clone());
    // `/mcp` may be another server than `/team/mcp`.
    let is_same_place = stem(working.url()?) == stem(setup.server.url()?);
    let remedy = if is_same_place { Remedy::Server(server) } else { Remedy::Substitute(server) };
    Hit::new(Weight::Cause, message, fix)
        .evidence(case.failure()?.to_string())
        .remedy(remedy)
        .only()
}

/// The address without its query and the usual endings of its path.
fn stem(url: &str) -> &str {
    let path = url.split(['?', '#']).next().unwrap_or(url).trim_end_matches('/');
    path.strip_suffix("/sse").or(path.strip_suffix("/mcp")).unwrap_or(path)
}
