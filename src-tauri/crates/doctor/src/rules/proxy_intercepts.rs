use super::*;

pub const RULE: Rule = Rule { code: Code::ProxyIntercepts, check };

fn check(case: &Case) -> Option<Vec<Hit>> {
    let (variable, failure) = case.setup?.trials.proxy_failure.as_ref()?;
    let message = text!(
        "The server answers directly, but not through the proxy in {variable}, which a client may use.",
        "直连时服务器有应答，但经过 {variable} 指定的代理时没有，而客户端可能会使用该代理。"
    );
    let fix = text!(
        "Add the server's host to NO_PROXY where the client is started.",
        "请在启动客户端的环境中把服务器的主机加入 NO_PROXY。"
    );
    Hit::new(Weight::Cause, message, fix).evidence(failure.to_string()).only()
}
