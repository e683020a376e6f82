use super::*;

pub const RULE: Rule = Rule { code: Code::PythonSdk2, check };

fn check(case: &Case) -> Option<Vec<Hit>> {
    let line = case.stderr_with(&[
        "mcp.server.fastmcp",
        "has no attribute 'list_tools'",
        "has no attribute 'list_resources'",
        "has no attribute 'list_prompts'",
        "has no attribute 'call_tool'",
    ])?;
    let message = text!(
        "The server was written for version 1 of the Python SDK, and version 2 is installed.",
        "该服务器是为 Python SDK 1.x 编写的，而安装的是 2.x。"
    );
    let setup = case.local().filter(|_| case.failure().is_some());
    let index = setup.and_then(|setup| match setup.program().as_str() {
        "uvx" => Some(0),
        "uv" => {
            setup.server.as_local()?.args.iter().position(|arg| arg == "run").map(|run| run + 1)
        }
        _ => None,
    });
    let Some((mut server, index)) =
        setup.map(|setup| setup.server.clone()).zip(index).filter(|(server, _)| {
            server.as_local().is_some_and(|local| !local.args.contains(&"mcp<2".into()))
        })
    else {
        return Hit::new(
            Weight::Cause,
            message,
            text!(
                "In its environment, run: pip install \"mcp<2\"",
                "请在它的环境中运行：pip install \"mcp<2\""
            ),
        )
        .seen(line)
        .only();
    };
    server.as_local_mut()?.args.splice(index..index, ["--with".into(), "mcp<2".into()]);
    Hit::new(Weight::Cause, message, text!("Add --with \"mcp<2\".", "请加上 --with \"mcp<2\"。"))
        .seen(line)
        .server(server)
        .only()
}
