//! What is worth looking up or trying for a server. The workbench does that, and brings back
//! [`Trials`](crate::Trials).

use std::path::Path;
use std::sync::LazyLock;

use mcplumb_clients::{LocalCommand, RemoteAddress, RemoteTransport, Server};
use mcplumb_findings::{Code, Text, text};
use regex::Regex;
use url::Url;

use crate::Case;

const SCRIPT_ENDINGS: [&str; 8] = ["py", "js", "mjs", "cjs", "ts", "php", "jar", "sh"];
/// With these, paths are taken from a folder of the program's own, or from inside a container.
const OWN_FOLDER_FLAGS: [&str; 6] = ["--directory", "--project", "--prefix", "--cwd", "-C", "--rm"];

/// What these run has the paths, runtimes and network of a container or of another system.
pub(crate) const OTHER_MACHINES: [&str; 5] = ["docker", "podman", "ssh", "wsl", "kubectl"];

/// Programs that start servers, each with what installs it.
const WELL_KNOWN: [(&str, &str); 13] = [
    ("bun", "Bun"),
    ("bunx", "Bun"),
    ("deno", "Deno"),
    ("docker", "Docker"),
    ("git", "Git"),
    ("java", "Java"),
    ("node", "Node.js"),
    ("npm", "Node.js"),
    ("npx", "Node.js"),
    ("python", "Python"),
    ("python3", "Python"),
    ("uv", "uv"),
    ("uvx", "uv"),
];

/// The programs to look for when a server fails: its own command, and the well-known ones.
pub fn programs(local: &LocalCommand) -> Vec<&str> {
    let mut programs: Vec<&str> = WELL_KNOWN.iter().map(|(program, _)| *program).collect();
    programs.extend(local.command.rsplit(['/', '\\']).next());
    programs
}

pub fn is_well_known(program: &str) -> bool {
    WELL_KNOWN.iter().any(|(known, _)| *known == program)
}

pub(crate) fn how_to_install(program: &str) -> Text {
    match WELL_KNOWN.iter().find(|(known, _)| *known == program) {
        Some((_, product)) if !product.eq_ignore_ascii_case(program) => {
            text!(
                "Install {product}, which brings {program}.",
                "请安装 {product}，它自带 {program}。"
            )
        }
        _ => text!("Install {program}.", "请安装 {program}。"),
    }
}

/// Its paths and its runtime are those of a container or of another system.
pub fn runs_elsewhere(local: &LocalCommand) -> bool {
    let name = Path::new(&local.command).file_stem().unwrap_or_default();
    OTHER_MACHINES.iter().any(|program| name == *program)
}

/// Whether the versions of Node and Python could tell what is wrong.
pub fn wants_versions(case: &Case) -> bool {
    match case.cause_of_failure() {
        Some(cause) if matches!(cause.code, Code::RuntimeVersion | Code::NativeModule) => true,
        Some(cause) if cause.line.contains("No module named") => true,
        _ => {
            let project = case.setup.and_then(|setup| setup.trials.installation.project.as_ref());
            project.is_some_and(|it| it.wanted_node.is_some() || it.wanted_python.is_some())
        }
    }
}

/// Whether the server's usage text could show how to make it serve.
pub fn wants_help(case: &Case) -> bool {
    case.cause_of_failure().is_some_and(|cause| {
        matches!(cause.code, Code::ListensOnHttp | Code::ExitsAtOnce | Code::WrongArguments)
    })
}

/// Entries that may work where this one fails, the likeliest first. Each runs the same server with
/// the same secrets.
pub fn candidates(case: &Case) -> Vec<Server> {
    let Some(cause) = case.cause_of_failure() else { return Vec::new() };
    cause.candidates.into_iter().map(|candidate| candidate.server).collect()
}

/// The variables that a source in Python or JavaScript reads, without a value to fall back on.
pub fn variables_read_by(source: &str) -> Vec<String> {
    static READING: LazyLock<Regex> = LazyLock::new(|| {
        let ways = r#"process\.env\.|(?:process\.env\[|environ\[|environ\.get\(|getenv\()["']"#;
        let fallback = r#"["'],|\s*(?:\|\||\?\?)"#;
        Regex::new(&format!("(?:{ways})([A-Z][A-Z0-9_]+)({fallback})?")).expect("a fixed pattern")
    });
    let mut names: Vec<String> = Vec::new();
    for found in READING.captures_iter(source) {
        if found.get(2).is_none() && !names.iter().any(|name| *name == found[1]) {
            names.push(found[1].to_owned());
        }
    }
    names
}

/// The words that seem to name a file by way of the working folder.
pub fn relative_paths(local: &LocalCommand) -> Vec<&str> {
    if local.args.iter().any(|arg| OWN_FOLDER_FLAGS.contains(&arg.as_str())) {
        return Vec::new();
    }
    let is_wsl = |word: &String| {
        word.rsplit(['/', '\\']).next().is_some_and(|name| ["wsl", "wsl.exe"].contains(&name))
    };
    if local.words().iter().any(is_wsl) {
        return Vec::new();
    }
    let mut words: Vec<&str> = local.args.iter().map(String::as_str).collect();
    // A bare command is looked for on the PATH.
    if local.command.contains('/') {
        words.insert(0, &local.command);
    }
    // Windows takes these for relative, though no working folder changes their meaning.
    words.retain(|word| !word.starts_with(['/', '%']));
    words.retain(|word| Path::new(word).is_relative() && looks_like_a_path(word));
    words
}

fn looks_like_a_path(word: &str) -> bool {
    if ["./", "../", ".\\"].iter().any(|start| word.starts_with(start)) {
        return true;
    }
    is_a_script(word) && !word.contains([':', ' '])
}

pub fn is_a_script(word: &str) -> bool {
    let ending = Path::new(word).extension().unwrap_or_default();
    SCRIPT_ENDINGS.iter().any(|script| ending == *script) && !word.starts_with(['-', '@', '~', '$'])
}

/// Other paths and transports on the same origin, the likeliest first.
pub fn other_addresses(remote: &RemoteAddress) -> Vec<RemoteAddress> {
    let Ok(url) = Url::parse(&remote.url) else { return Vec::new() };
    let mut others = Vec::new();
    for path in likely_paths(url.path()) {
        let mut moved = url.clone();
        moved.set_path(&path);
        // The user's own spelling stays where only the transport differs.
        let spelled = if moved == url { remote.url.as_str() } else { moved.as_str() };
        for transport in [RemoteTransport::Http, RemoteTransport::Sse] {
            let other = RemoteAddress { url: spelled.to_owned(), transport, ..remote.clone() };
            if other != *remote && !others.contains(&other) {
                others.push(other);
            }
        }
    }
    others
}

fn likely_paths(written: &str) -> [String; 7] {
    let path = written.trim_end_matches('/');
    let stem = path.strip_suffix("/sse").or(path.strip_suffix("/mcp")).unwrap_or(path);
    [
        written.to_owned(),
        path.to_owned(),
        format!("{path}/"),
        format!("{stem}/mcp"),
        format!("{stem}/sse"),
        "/mcp".to_owned(),
        "/sse".to_owned(),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn command(line: &str) -> LocalCommand {
        LocalCommand::from_words(&line.split(' ').map(str::to_owned).collect::<Vec<_>>())
    }

    #[test]
    fn scripts_and_dotted_paths_are_relative_paths() {
        let local = command("./run --fast src/main.py ../data @scope/server.js http://h/a.js");
        assert_eq!(relative_paths(&local), ["./run", "src/main.py", "../data"]);
    }

    #[test]
    fn a_variable_with_a_fallback_is_not_needed() {
        let source = "process.env.SHOP_ID; process.env.PORT ?? 1; getenv('A_B'); getenv('C_D', 2)";
        assert_eq!(variables_read_by(source), ["SHOP_ID", "A_B"]);
    }

    #[test]
    fn a_program_with_a_folder_of_its_own_has_none() {
        assert!(relative_paths(&command("uv --directory /app run main.py")).is_empty());
        assert!(relative_paths(&command("cmd /c wsl --cd /srv node dist/s.js")).is_empty());
        assert!(relative_paths(&command(r"ssh box node /srv/s.js %APPDATA%\s.js")).is_empty());
    }

    #[test]
    fn other_addresses_keep_the_origin_and_the_query() {
        let others = other_addresses(&RemoteAddress::new("http://h:1/mcp?key=k"));
        let over_http = others.iter().filter(|other| other.transport == RemoteTransport::Http);
        let urls: Vec<_> = over_http.map(|other| other.url.as_str()).collect();
        assert_eq!(urls, ["http://h:1/mcp/?key=k", "http://h:1/sse?key=k"]);
        assert_eq!(others[0].url, "http://h:1/mcp?key=k");
        assert_eq!(others[0].transport, RemoteTransport::Sse);
    }
}
