use super::*;
use mcplumb_clients::Client;

pub const RULE: Rule = Rule { code: Code::ToolNameLength, check };

fn check(case: &Case) -> Option<Vec<Hit>> {
    const LIMIT: usize = 64;
    let (name, _) = case.offered().max_by_key(|(name, _)| name.chars().count())?;
    let full = |client: &Client| (client.protocol.tool_prefix)(case.name) + name;
    let clients = case.clients(|client| {
        !client.protocol.apis.is_empty() && full(client).chars().count() > LIMIT
    })?;
    let longest = case.client.map_or(name.to_owned(), full);
    let message = text!(
        "In {clients} the tool {name} gets a name longer than {LIMIT} \
         characters, which many models and gateways refuse.",
        "在 {clients} 中，工具 {name} 的名称会超过 {LIMIT} 个字符，许多模型和网关会拒绝。"
    );
    let room =
        case.name.chars().count().saturating_sub(longest.chars().count().saturating_sub(LIMIT));
    if room < 2 || case.client.is_none() {
        return Hit::new(
            Weight::Warning,
            message,
            text!("Shorten the tool's name in the server.", "请在服务器中缩短工具名称。"),
        )
        .evidence(longest)
        .only();
    }
    let shorter = case
        .name
        .chars()
        .take(room)
        .collect::<String>()
        .trim_end_matches(['-', '_', ' '])
        .to_owned();
    Hit::new(
        Weight::Warning,
        message,
        text!("Rename the server to {shorter}.", "请把服务器改名为 {shorter}。"),
    )
    .evidence(longest)
    .remedy(Remedy::Rename(shorter))
    .only()
}
