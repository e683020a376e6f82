use super::*;

pub const RULE: Rule = Rule { code: Code::EraMismatch, check };

fn check(case: &Case) -> Option<Vec<Hit>> {
    let refusal = case.setup?.trials.legacy_refusal.as_ref()?;
    let unfit = case.clients(|client| !client.protocol.discovers)?;
    let fitting = Case { client: None, ..*case }.clients(|client| client.protocol.discovers)?;
    let message = text!(
        "The server refuses initialize, with which {unfit} opens. It fits {fitting}.",
        "服务器拒绝 initialize，而 {unfit} 正是以它开始的。它适用于 {fitting}。"
    );
    let weight = if case.client.is_some() { Weight::Error } else { Weight::Warning };
    Hit::new(
        weight,
        message,
        text!(
            "Have the server also serve 2025-11-25, or use a client that fits.",
            "请让服务器同时支持 2025-11-25，或换用适用的客户端。"
        ),
    )
    .evidence(refusal.evidence.as_deref().unwrap_or_default())
    .only()
}
