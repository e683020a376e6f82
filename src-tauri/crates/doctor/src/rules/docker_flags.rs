use super::*;

pub const RULE: Rule = Rule { code: Code::DockerFlags, check };

/// Docker's own flags end at the image, so those with a value have to be told from those without.
const WITHOUT_VALUE: [&str; 12] = [
    "--detach",
    "--disable-content-trust",
    "--init",
    "--interactive",
    "--no-healthcheck",
    "--oom-kill-disable",
    "--privileged",
    "--publish-all",
    "--quiet",
    "--read-only",
    "--rm",
    "--tty",
];

fn check(case: &Case) -> Option<Vec<Hit>> {
    let setup = case.local()?;
    let local = setup.server.as_local()?;
    let args = &local.args;
    if !["docker", "podman"].contains(&setup.program().as_str())
        || args.iter().any(|arg| arg == "compose")
    {
        return None;
    }
    let (head, flags) =
        args.split_at(args.iter().position(|arg| arg == "run" || arg == "exec")? + 1);
    let mut rest = flags.iter().peekable();
    let mut kept = Vec::new();
    let mut is_interactive = false;
    while let Some(flag) = rest.next_if(|arg| arg.starts_with('-')) {
        is_interactive |= flag.starts_with("--interactive")
            || flag == "-i=true"
            || (is_cluster(flag) && flag.contains('i'));
        let mended = if is_cluster(flag) { flag.replace(['t', 'd'], "") } else { flag.clone() };
        if !["-", "--tty", "--detach"].contains(&mended.as_str()) {
            kept.push(mended);
        }
        if takes_next_word(flag) {
            kept.extend(rest.next().cloned());
        }
    }
    if !is_interactive {
        kept.insert(0, "-i".into());
    }
    let mended = [head.to_vec(), kept, rest.cloned().collect()].concat();
    if mended == *args {
        return None;
    }
    let message = text!(
        "A container that speaks over stdio needs -i, and neither -t nor -d.",
        "通过 stdio 通信的容器需要 -i，且不能带 -t 或 -d。"
    );
    Hit::new(Weight::Cause, message, text!("Use -i alone.", "请只使用 -i。"))
        .evidence(setup.server.summary())
        .server(
            setup.server.with_kind(mcplumb_clients::LocalCommand { args: mended, ..local.clone() }),
        )
        .only()
}

fn takes_next_word(flag: &str) -> bool {
    let has_its_value = flag.contains('=') || (!flag.starts_with("--") && flag.len() > 2);
    !has_its_value && !is_cluster(flag) && !WITHOUT_VALUE.contains(&flag)
}

fn is_cluster(flag: &str) -> bool {
    flag.strip_prefix('-').is_some_and(|letters| {
        !letters.is_empty() && letters.chars().all(|letter| "itdqP".contains(letter))
    })
}
