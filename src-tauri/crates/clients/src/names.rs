//! Finding a name for something that has none, or whose own is taken.

use crate::Server;

/// Programs and subcommands that only start the server.
const LAUNCHERS: &str = "npx uvx uv bunx bun pnpm dlx node deno python python3 py php docker \
                         podman run exec cmd /c java tool pipx npm yarn dnx dotnet tsx ruby";
/// The launchers' flags after which a value follows.
const FLAGS_WITH_A_VALUE: &str = "-e --env -v --volume --mount --with --directory --python --name -p --from --env-file \
     --network --pull --platform --user -u -w --add-host --index-url --package --project";

/// Any server might be called so, or be found in a folder of that name.
const GENERIC_WORDS: &str = "mcp server mcp-server mcp_server mcpserver cli index main app run \
                             start serve stdio build dist src bin lib out target release debug \
                             scripts venv node_modules path to";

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
        None => program_word(&server.words()).map(|word| base_name(word).to_owned()),
    };
    let name = without_common_words(name.as_deref().unwrap_or_default());
    if name.is_empty() { "server".into() } else { name.replace(' ', "-") }
}

/// For an entry that the user will live with. Where [`suggest_name`] would say `mcp` or `index`,
/// this goes by the package's scope or the script's folder.
pub(crate) fn telling_name(server: &Server) -> String {
    let words = server.words();
    let found = match program_word(&words) {
        // It only stands in for a remote server.
        Some(word) if ["mcp-remote", "mcp-proxy", "supergateway"].contains(&base_name(word)) => {
            words.iter().find_map(|word| site_name(word))
        }
        Some(word) => telling_part(word).or_else(|| telling_part(own_folder(server)?)),
        None => None,
    };
    found.unwrap_or_else(|| suggest_name(server))
}

/// The last part of a path or a package's name that says which server it is.
pub(crate) fn telling_part(path: &str) -> Option<String> {
    let mut parts = path.rsplit(['/', '\\']).map(|part| base_name(part.trim_start_matches('@')));
    let part = parts
        .find(|part| part.starts_with(char::is_alphanumeric) && !is_listed(GENERIC_WORDS, part))?;
    let name = part.split('[').next()?.replace(['_', ' '], "-");
    let name = without_common_words(&name);
    if name.is_empty() { None } else { Some(name.to_owned()) }
}

/// Whether this program only starts a server that its arguments name.
pub(crate) fn is_launcher(program: &str) -> bool {
    is_listed(LAUNCHERS, base_name(program))
}

fn own_folder(server: &Server) -> Option<&str> {
    let local = server.as_local()?;
    let named = local.args.windows(2).find(|pair| pair[0] == "--directory");
    named.map(|pair| pair[1].as_str()).or(local.cwd.as_deref())
}

fn without_common_words(name: &str) -> &str {
    name.trim_start_matches("mcp-")
        .trim_start_matches("server-")
        .trim_end_matches("-server")
        .trim_end_matches("-mcp")
}

/// `*` stands for any text, and `?` for one character.
pub fn matches_pattern(text: &str, pattern: &str) -> bool {
    if !pattern.contains(['*', '?']) {
        return text == pattern;
    }
    let expression = regex::escape(pattern).replace(r"\*", ".*").replace(r"\?", ".");
    regex::Regex::new(&format!("(?s)^{expression}$")).is_ok_and(|regex| regex.is_match(text))
}

/// For a list with spaces between its words.
pub(crate) fn is_listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

/// `example` for `https://mcp.example.com`.
fn site_name(url: &str) -> Option<String> {
    let url = url::Url::parse(url).ok()?;
    let domain = url.domain()?;
    Some(domain.rsplit('.').nth(1).unwrap_or(domain).to_owned())
}

/// The first word that is not a launcher, a flag or a flag's value.
fn program_word(words: &[String]) -> Option<&str> {
    let mut previous = "";
    for word in words {
        let is_option = word.starts_with('-') || is_listed(FLAGS_WITH_A_VALUE, previous);
        if !is_option && !is_listed(LAUNCHERS, word) && !is_launcher(word) {
            return Some(word);
        }
        previous = word;
    }
    None
}

/// Without its folder or scope, and without its ending or version.
pub(crate) fn base_name(word: &str) -> &str {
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
