use super::*;
use mcplumb_clients::launch::Quirk;

pub const RULE: Rule = Rule { code: Code::SlowStart, check };

fn check(case: &Case) -> Option<Vec<Hit>> {
    let setup = case.setup?;
    let cold = case.probed?.startup.filter(|cold| *cold > setup.launch.startup_limit)?;
    let (label, seconds, limit) =
        (case.label(), cold.as_secs_f64(), setup.launch.startup_limit.as_secs_f64());
    let install = text!(
        "Install the server beforehand, so that it downloads nothing at start.",
        "请预先安装服务器，避免它在启动时下载。"
    );
    if setup.launch.quirks.contains(&Quirk::WaitIsUnknown) {
        let message = text!(
            "The server took {seconds:.1} s to start, which is longer than many clients wait.",
            "服务器启动用了 {seconds:.1} 秒，超过了许多客户端的等待时间。"
        );
        return Hit::new(Weight::Warning, message, install).only();
    }
    let warm = setup.trials.warm_startup.unwrap_or(cold);
    let message = text!(
        "The server took {seconds:.1} s to start, and {label} waits {limit} s. A second start took {:.1} s.",
        "服务器启动用了 {seconds:.1} 秒，而 {label} 只等 {limit} 秒。第二次启动用了 {:.1} 秒。",
        warm.as_secs_f64()
    );
    let weight = if warm > setup.launch.startup_limit { Weight::Error } else { Weight::Warning };
    if case.client?.fields().contains(&mcplumb_clients::Field::StartupTimeout) {
        let server = Server {
            startup_timeout: Some((seconds * 2.0).ceil().max(10.0)),
            ..setup.server.clone()
        };
        return Hit::new(weight, message, text!("Raise the start-up timeout.", "请调大启动超时。"))
            .server(server)
            .only();
    }
    Hit::new(weight, message, install).only()
}
