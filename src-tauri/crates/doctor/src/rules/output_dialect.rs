use super::*;

pub const RULE: Rule = Rule { code: Code::OutputDialect, check };

fn check(case: &Case) -> Option<Vec<Hit>> {
    let clients = case.clients(|client| client.protocol.wants_2020_output_schemas)?;
    let (name, dialect) = case.offered().find_map(|(name, tool)| {
        Some((
            name,
            tool["outputSchema"]["$schema"]
                .as_str()
                .filter(|dialect| !dialect.contains("2020-12"))?,
        ))
    })?;
    let message = text!(
        "The output schema of {name} is not JSON Schema 2020-12. Some releases of {clients} \
         list such a tool but never send its calls, so no traffic shows.",
        "{name} 的输出 schema 不是 JSON Schema 2020-12。{clients} \
         的某些版本会列出这样的工具却从不发出调用，因此看不到任何流量。"
    );
    Hit::new(
        Weight::Warning,
        message,
        text!(
            "If calls fail, remove $schema from it in the server.",
            "如果调用失败，请在服务器中去掉其中的 $schema。"
        ),
    )
    .evidence(dialect)
    .only()
}
