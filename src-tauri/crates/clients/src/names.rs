//! Finding a name for something that has none, or whose own is taken.

use crate::Server;

/// Programs and subcommands that only start the server.
const LAUNCHERS: &str = "npx uvx uv bunx bun pnpm dlx node deno python python3 py php docker \
                         podman run exec cmd /c java tool";
/// The launchers' flags after which a value follows.
const FLAGS_WITH_A_VALUE: &str =
    "-e --env -v --volume --mount --with --directory --python --name -p --from";

/// `wanted`, or else that with the first number from 2 that is free.
pub fn free_name(wanted: &str, separator: char, is_taken: impl Fn(&str) -> bool) -> String {
    let mut name = wanted.to_owned();
    let mut number = 1;
    while is_taken(&name) {
        number += 1;
        name = format!("{wanted}{separator}{number}");
    }
    name
}

/// The host, or the package or script that a launcher runs.
pub fn suggest_name(server: &Server) -> String {
    let name = match server.url() {
        Some(url) => site_name(url),
        None => program_name(&server.words()),
    };
    let name = name
        .as_deref()
        .unwrap_or_default()
        .trim_start_matches("mcp-")
        .trim_start_matches("server-")
        .trim_end_matches("-server")
        .trim_end_matches("-mcp");
    if name.is_empty() { "server".into() } else { name.replace(' ', "-") }
}

/// `example` for `https://mcp.example.com`.
fn site_name(url: &str) -> Option<String> {
    let url = url::Url::parse(url).ok()?;
    let domain = url.domain()?;
    Some(domain.rsplit('.').nth(1).unwrap_or(domain).to_owned())
}

/// The first word that is not a launcher, a flag or a flag's value.
fn program_name(words: &[String]) -> Option<String> {
    let is_listed = |list: &str, word: &str| list.split(' ').any(|known| known == word);
    let mut previous = "";
    for word in words {
        let is_option = word.starts_with('-') || is_listed(FLAGS_WITH_A_VALUE, previous);
        let is_launcher = is_listed(LAUNCHERS, word) || is_listed(LAUNCHERS, base_name(word));
        if !is_option && !is_launcher {
            return Some(base_name(word).to_owned());
        }
        previous = word;
    }
    None
}

/// Without its folder or scope, and without its ending or version.
fn base_name(word: &str) -> &str {
    let last_part = word.trim_end_matches('/').rsplit(['/', '\\']).next().unwrap_or(word);
    last_part.split(['@', ':', '.', '=']).next().unwrap_or(word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_taken_name_gets_the_first_free_number() {
        let is_taken = |name: &str| ["a", "a-2", "a-4"].contains(&name);
        assert_eq!([free_name("a", '-', is_taken), free_name("b", '-', is_taken)], ["a-3", "b"]);
    }
}
