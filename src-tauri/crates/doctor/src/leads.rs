//! What is worth looking up or trying for a server. The workbench does that, and brings back
//! [`Trials`](crate::Trials).

use std::path::Path;

use mcplumb_clients::{LocalCommand, RemoteAddress, RemoteTransport};
use url::Url;

const SCRIPT_ENDINGS: [&str; 8] = ["py", "js", "mjs", "cjs", "ts", "php", "jar", "sh"];
/// With these, paths are taken from a folder of the program's own, or from inside a container.
const OWN_FOLDER_FLAGS: [&str; 6] = ["--directory", "--project", "--prefix", "--cwd", "-C", "--rm"];

/// The words that seem to name a file by way of the working folder.
pub fn relative_paths(local: &LocalCommand) -> Vec<&str> {
    if local.args.iter().any(|arg| OWN_FOLDER_FLAGS.contains(&arg.as_str())) {
        return Vec::new();
    }
    let mut words: Vec<&str> = local.args.iter().map(String::as_str).collect();
    // A bare command is looked for on the PATH.
    if local.command.contains('/') {
        words.insert(0, &local.command);
    }
    words.retain(|word| Path::new(word).is_relative() && looks_like_a_path(word));
    words
}

fn looks_like_a_path(word: &str) -> bool {
    if ["./", "../", ".\\"].iter().any(|start| word.starts_with(start)) {
        return true;
    }
    let ending = Path::new(word).extension().unwrap_or_default();
    SCRIPT_ENDINGS.iter().any(|script| ending == *script)
        && !word.starts_with(['-', '@', '~', '$'])
        && !word.contains([':', ' '])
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
    fn a_program_with_a_folder_of_its_own_has_none() {
        assert!(relative_paths(&command("uv --directory /app run main.py")).is_empty());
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
