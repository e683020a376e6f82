use super::*;

pub const RULE: Rule =
    Rule { code: "docker-flags", layer: Layer::Launch, about: "`docker run` lacks `-i`, or has `-t` or `-d`.", check };

fn check(case: &Case) -> Option<Vec<Hit>> {
    let setup = case.local().filter(|setup| ["docker", "podman"].contains(&setup.program().as_str()))?;
    let mut server = setup.server.clone();
    let run = server
        .args
        .iter()
        .position(|arg| arg == "run" || arg == "exec")
        .filter(|_| !server.args.contains(&"compose".into()))?
        + 1;
    // Docker's own flags end at the image.
    let takes_no_value = |flag: &str| {
        flag.contains('=')
            || ["--rm", "--init", "--interactive", "--tty", "--detach", "--privileged", "--read-only"].contains(&flag)
            || is_cluster(flag)
    };
    let mut index = run;
    let mut interactive = false;
    while let Some(flag) = server.args.get(index).filter(|arg| arg.starts_with('-')).cloned() {
        let kept = if is_cluster(&flag) { flag.replace(['t', 'd'], "") } else { flag.clone() };
        interactive |= flag == "--interactive" || (is_cluster(&flag) && flag.contains('i'));
        if ["-", "--tty", "--detach"].contains(&kept.as_str()) {
            server.args.remove(index);
        } else {
            server.args[index] = kept;
            index += if takes_no_value(&flag) { 1 } else { 2 };
        }
    }
    server.args.splice(run..run, (!interactive).then(|| "-i".to_owned()));
    let message = text!(
        "A container that speaks over stdio needs -i, and neither -t nor -d.",
        "通过 stdio 通信的容器需要 -i，且不能带 -t 或 -d。"
    );
    let hit =
        Hit::new(Weight::Cause, message, text!("Use -i alone.", "请只使用 -i。")).evidence(setup.server.summary());
    (server != *setup.server).then(|| vec![hit.server(server, true)])
}

fn is_cluster(flag: &str) -> bool {
    flag.strip_prefix('-')
        .is_some_and(|letters| !letters.is_empty() && letters.chars().all(|letter| "itdqP".contains(letter)))
}
