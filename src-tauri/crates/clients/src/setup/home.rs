//! `<home>` in place of the home folder's path.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::{Host, Os};

const HOME: &str = "<home>";

/// A path that is a value, an option's value, or an item of a list or a mount.
static WHOLE_PATH: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(^|^[\w-]+=|[;,]|,src=|,source=)<home>([^:;,"<]*)"#).expect("a fixed pattern")
});

/// A path of its own gets slashes, which every system reads.
pub fn from_home(text: &str, host: &Host) -> String {
    let home = host.home.to_string_lossy();
    let names = home.trim_end_matches(['/', '\\']).split(['/', '\\']);
    let parts: Vec<String> = names.clone().map(regex::escape).collect();
    let last = names.clone().next_back().unwrap_or_default().to_lowercase();
    // Most values have no such path, and a pattern is dear to build.
    if parts.len() < 2 || !text.to_lowercase().contains(&last) {
        return text.to_owned();
    }
    let (flags, separator) =
        if host.os == Os::Windows { ("(?i)", r"(?:\\\\|[\\/])") } else { ("", "/") };
    let pattern = Regex::new(&format!("{flags}{}", parts.join(separator))).expect("escaped");
    let replaced = pattern.replace_all(text, |found: &Captures| {
        let place = found.get_match();
        let is_in_name = |letter: char| letter.is_alphanumeric() || "_-.".contains(letter);
        let before = text[..place.start()].rsplit([' ', '=']).next().unwrap_or_default();
        // An option may have its path right after it, as in `-I/home/me`.
        let is_other = text[place.end()..].starts_with(is_in_name)
            || (before.ends_with(is_in_name) && !before.starts_with('-'));
        if is_other { place.as_str() } else { HOME }.to_owned()
    });
    if host.os != Os::Windows {
        return replaced.into_owned();
    }
    let with_slashes = |it: &Captures| format!("{}{HOME}{}", &it[1], it[2].replace('\\', "/"));
    WHOLE_PATH.replace_all(&replaced, with_slashes).into_owned()
}

/// Inside other text, such as JSON, a backslash may mean something else, so there it has slashes.
pub fn with_home(text: &str, host: &Host) -> String {
    let home = host.home.to_string_lossy();
    if host.os != Os::Windows {
        return text.replace(HOME, &home);
    }
    let native = |it: &Captures| format!("{}{home}{}", &it[1], it[2].replace('/', "\\"));
    WHOLE_PATH.replace_all(text, native).replace(HOME, &home.replace('\\', "/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn host(os: Os, home: &str) -> Host {
        Host { os, home: home.into(), env: Default::default(), desktop_path: None }
    }

    #[test]
    fn a_path_in_the_home_folder_is_carried_between_systems() {
        let (linux, windows) = (host(Os::Linux, "/home/me"), host(Os::Windows, r"C:\Users\张 三"));
        for (on_linux, on_windows) in [
            ("/home/me", r"C:\Users\张 三"),
            ("--root=/home/me/a b/c", r"--root=C:\Users\张 三\a b\c"),
            ("/home/me/db:/data/db", r"C:\Users\张 三\db:/data/db"),
            (r#"{"d": "/home/me/x"}"#, r#"{"d": "C:/Users/张 三/x"}"#),
            ("/home/melon /mnt/home/me", "/home/melon /mnt/home/me"),
        ] {
            assert_eq!(with_home(&from_home(on_linux, &linux), &windows), on_windows);
            assert_eq!(with_home(&from_home(on_windows, &windows), &linux), on_linux);
        }
        assert_eq!(from_home(r#""c:\\users\\张 三""#, &windows), r#""<home>""#);
    }
}
