//! What is secret in a server's settings.

use std::sync::LazyLock;

use mcplumb_findings::mask;
use regex::Regex;

use crate::variables::Syntax;
use crate::{Host, LocalCommand, Pair, RemoteAddress, Server, ServerKind};

/// Flags after which a bridge such as `mcp-remote` takes a header.
const HEADER_FLAGS: [&str; 3] = ["--header", "--headers", "-H"];

/// In most clients' syntax, and in that of a shell that the server is started through.
static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\$\{?(?:env:)?([A-Za-z_][A-Za-z0-9_]*)").expect("a fixed pattern")
});

impl Server {
    /// Each secret as it is written: `abc` for the header `Bearer abc`, the password for a
    /// database's URL.
    pub fn secrets(&self) -> Vec<String> {
        let mut secrets: Vec<String> = Vec::new();
        for secret in self.named_secrets() {
            if !secrets.contains(&secret.value) {
                secrets.push(secret.value);
            }
        }
        secrets
    }

    /// From now on they are masked wherever they turn up.
    pub fn remember_secrets(&self) {
        remember(self.named_secrets());
    }

    /// The same for the variables that it refers to, wherever their names or their use say that
    /// they are secret.
    pub fn remember_secret_variables(&self, host: &Host) {
        self.remember_secret_variables_in(Syntax::None, host);
    }

    /// For a server whose client may have a syntax without a dollar sign.
    pub(crate) fn remember_secret_variables_in(&self, syntax: Syntax, host: &Host) {
        let mut names = self.as_local().map_or(Vec::new(), |local| local.passed_env.clone());
        for value in self.clone().values_mut() {
            names.extend(REFERENCE.captures_iter(value).map(|reference| reference[1].to_owned()));
            names.extend(syntax.variables_in(value));
        }
        let mut found = Vec::new();
        for name in names {
            found.extend(in_setting(&name, host.var(&name).unwrap_or_default()));
        }
        if let Some(remote) = self.as_remote() {
            for header in &remote.env_headers {
                found.extend(in_parameter(
                    &header.name,
                    host.var(&header.value).unwrap_or_default(),
                ));
            }
            if let Some(name) = &remote.bearer_env {
                found.extend(in_parameter("Authorization", host.var(name).unwrap_or_default()));
            }
        }
        remember(found);
    }

    fn named_secrets(&self) -> Vec<Pair> {
        match &self.kind {
            ServerKind::Local(local) => in_command(local),
            ServerKind::Remote(remote) => in_address(remote),
        }
    }
}

fn in_command(local: &LocalCommand) -> Vec<Pair> {
    let mut found = Vec::new();
    for variable in &local.env {
        found.extend(in_setting(&variable.name, &variable.value));
    }
    found.extend(in_setting("", &local.command));
    let mut previous = "";
    for argument in &local.args {
        found.extend(in_argument(previous, argument));
        previous = argument;
    }
    // `mcp-proxy` takes a header's name and its value apart.
    for arguments in local.args.windows(3) {
        if let [flag, name, value] = arguments
            && HEADER_FLAGS.contains(&flag.as_str())
            && mask::is_header_name(name)
            && !value.starts_with('-')
        {
            found.extend(in_parameter(name, value));
        }
    }
    found
}

fn in_address(remote: &RemoteAddress) -> Vec<Pair> {
    let mut found = Vec::new();
    for header in &remote.headers {
        found.extend(in_parameter(&header.name, &header.value));
    }
    found.extend(in_setting("", &remote.url));
    found
}

fn remember(secrets: Vec<Pair>) {
    for secret in secrets {
        mask::remember_under(&secret.name, &secret.value);
    }
}

fn in_argument(previous: &str, argument: &str) -> Vec<Pair> {
    if HEADER_FLAGS.contains(&previous)
        && let Some(header) = Pair::parse(argument, ':')
        && !header.name.starts_with(['{', '['])
    {
        return in_parameter(&header.name, &header.value);
    }
    if let Some((flag, header)) = argument.split_once('=')
        && HEADER_FLAGS.contains(&flag)
    {
        return in_argument(flag, header);
    }
    let follows_flag =
        previous.starts_with('-') && !previous.contains('=') && !argument.starts_with('-');
    let flag = if follows_flag { previous } else { "" };
    if mask::is_secret_name(flag) {
        return in_setting(flag, argument);
    }
    // After `sh -c`, an assignment is only the start of a command.
    let is_one_setting = !argument.contains(char::is_whitespace)
        || argument.starts_with('-')
        || ["-e", "--env"].contains(&flag);
    match Pair::parse(argument, '=') {
        Some(setting) if is_one_setting && is_setting(&setting) => {
            in_setting(&setting.name, &setting.value)
        }
        _ => in_setting(flag, argument),
    }
}

/// Not a URL, a login, JSON or padded base64.
fn is_setting(pair: &Pair) -> bool {
    !pair.name.contains([' ', '/', '"', ':']) && !pair.value.trim_matches('=').is_empty()
}

fn in_setting(name: &str, value: &str) -> Vec<Pair> {
    let mut found = Vec::new();
    for secret in mask::secrets_in(name, value) {
        // What was found inside the value is secret whatever the setting is called.
        found.push(Pair::new(if mask::is_secret_name(name) { name } else { "secret" }, secret));
    }
    if value.starts_with("http://") || value.starts_with("https://") {
        found.extend(in_url(value));
    }
    found
}

fn in_parameter(name: &str, value: &str) -> Vec<Pair> {
    mask::secrets_in_parameter(name, value)
        .into_iter()
        .map(|secret| Pair::new(name, secret))
        .collect()
}

/// Read as text, since a URL with a variable in it does not parse.
fn in_url(url: &str) -> Vec<Pair> {
    let mut found = Vec::new();
    let url = url.split('#').next().unwrap_or(url);
    let (address, query) = url.split_once('?').unwrap_or((url, ""));
    let authority = address.split('/').nth(2).unwrap_or_default();
    if let Some((user_info, _)) = authority.rsplit_once('@')
        && let Some((user, _)) = user_info.split_once(':')
        && !user.contains('$')
    {
        found.extend(in_parameter("userinfo", user));
    }
    for parameter in query.split('&') {
        if let Some((name, value)) = parameter.split_once('=') {
            found.extend(in_parameter(name, value));
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    fn local(args: &[&str], env: &[(&str, &str)]) -> Server {
        let args = args.iter().map(|argument| (*argument).to_owned()).collect();
        LocalCommand { command: "npx".into(), args, env: pairs(env), ..LocalCommand::default() }
            .into()
    }

    fn remote(url: &str, headers: &[(&str, &str)]) -> Server {
        RemoteAddress { headers: pairs(headers), ..RemoteAddress::new(url) }.into()
    }

    fn pairs(pairs: &[(&str, &str)]) -> Vec<Pair> {
        pairs.iter().map(|(name, value)| Pair::new(*name, *value)).collect()
    }

    #[test]
    fn finds_the_secrets_of_a_local_server() {
        let server = local(
            &[
                "--token",
                "one",
                "--key=two",
                "-e",
                "DB_PW=three",
                "postgres://me:four@db/app",
                "--header",
                "X-Own: five",
            ],
            &[
                ("PASSWORD", "$ix6"),
                ("MCP_HEADERS", r#"{"Authorization": "Bearer seven"}"#),
                ("TOKEN", "${T:-eight}"),
            ],
        );
        assert_eq!(
            server.secrets(),
            ["$ix6", "seven", "eight", "one", "two", "three", "four", "five"]
        );
    }

    #[test]
    fn a_key_is_secret_under_any_name_that_speaks_of_one() {
        let names = "RAILWAY_PROJECT_TOKEN FACEBOOK_PAGE_TOKEN PAGERDUTY_ROUTING_KEY CONTEXT_TOKEN NO_CODE_API_KEY \
            USE_X_PAT AUTH_USER SESSION_NAME KEYCLOAK_ADMIN PUBLIC_KEY projectToken";
        for name in names.split(' ') {
            for key in [
                "0a1b2c3d-1111-2222-3333-444455556666",
                "qHwzRtbnKpLmvcXsdfgy",
                "c2VjcmV0MTIzNA==",
                "a9$Kd!2x#Lm7Qp",
            ] {
                assert_eq!(local(&[], &[(name, key)]).secrets(), [key], "{name}");
                assert_eq!(local(&[&format!("--{name}"), key], &[]).secrets(), [key], "--{name}");
            }
        }
        let key = "Aa1Bb2Cc3Dd4Ee5Ff6";
        assert_eq!(remote("https://example.com", &[("X-Access-Env", key)]).secrets(), [key]);
    }

    #[test]
    fn a_password_may_look_like_a_stand_in() {
        for password in ["your-zk13-mom", "$ZK03SECRET", "$UPERMAN", "TOP_SECRET", "[zk-qq]"] {
            let server = local(&[], &[("DB_PASSWORD", password)]);
            assert_eq!(server.secrets(), [password]);
            server.remember_secrets();
            assert_eq!(mask::message(&format!("refused {password}")), "refused ••••••");
        }
        for stand_in in [
            "your-password",
            "REPLACE_ME",
            "$DB_PASS",
            "$PGPASSWORD",
            "$my_password",
            "YOUR_PASSWORD",
        ] {
            assert_eq!(local(&[], &[("DB_PASSWORD", stand_in)]).secrets(), Vec::<String>::new());
        }
    }

    #[test]
    fn finds_headers_and_logins_however_they_are_passed() {
        let args = [
            "--headers",
            "X-API-Key",
            "one",
            "--header=X-Other: two",
            "-u",
            "admin:three",
            "-u",
            "1000:1000",
        ];
        let env = [
            ("A", "postgres://app:fo/ur@db/app"),
            ("ORACLE", "scott/five@db"),
            ("B", "Uid=a;Password=s ix;"),
        ];
        assert_eq!(local(&args, &env).secrets(), ["fo/ur", "five", "s ix", "two", "three", "one"]);
    }

    #[test]
    fn the_words_in_a_header_stay_readable_elsewhere() {
        remote(
            "https://example.com",
            &[("X-Project", "billing-service"), ("X-Client-Id", "claude-desktop")],
        )
        .remember_secrets();
        let said = "claude-desktop opened billing-service";
        assert_eq!(mask::message(said), said);
        assert_eq!(mask::text("X-Project: billing-service"), "X-Project: ••••••");
    }

    #[test]
    fn finds_the_secrets_of_a_remote_server() {
        let server = remote(
            "https://one:two@example.com/fc-0123456789abcdef0123/mcp?code=three&transport=sse",
            &[("Authorization", "Bearer four"), ("X-Custom", "five")],
        );
        assert_eq!(
            server.secrets(),
            ["four", "five", "two", "fc-0123456789abcdef0123", "one", "three"]
        );
    }

    #[test]
    fn ordinary_settings_placeholders_and_references_are_not_secret() {
        let servers = [
            local(
                &[
                    "-y",
                    "@scope/server-postgres",
                    "--no-auth",
                    "/srv",
                    "--token",
                    "<token>",
                    "-e",
                    "GITHUB_TOKEN",
                ],
                &[
                    ("API_KEY", "YOUR_API_KEY"),
                    ("TOKEN", "$TOKEN"),
                    ("MAX_TOKENS", "4096"),
                    ("USE_AUTH", "true"),
                ],
            ),
            local(
                &[
                    "--from",
                    "git+https://github.com/a/b@0123456789abcdef0123456789abcdef01234567",
                    "--auth",
                    "oauth",
                ],
                &[
                    ("GOOGLE_APPLICATION_CREDENTIALS", "/home/me/key.json"),
                    ("DB", "postgres://${USER}:${PASS}@db"),
                ],
            ),
            remote(
                "https://${env:USER}:${env:PASS}@example.com/mcp?key=${KEY}&read_only=true&toolsets=repos,issues",
                &[
                    ("Authorization", "Bearer ${env:X}"),
                    ("Accept", "text/event-stream"),
                    ("X-Region", "us-east-1"),
                ],
            ),
        ];
        for server in servers {
            assert_eq!(server.secrets(), Vec::<String>::new());
        }
    }

    #[test]
    fn a_variable_with_a_secret_name_is_hidden_wherever_it_is_used() {
        let env = [
            ("DB_TOKEN", "first-value"),
            ("PASSED_SECRET", "second-value"),
            ("FOLDER", "third-value"),
        ];
        let env = env.map(|(name, value)| (name.to_owned(), value.to_owned())).into();
        let host = Host { os: crate::Os::Linux, home: "/home/me".into(), env, desktop_path: None };
        let mut server = local(&["${env:DB_TOKEN}", "$FOLDER"], &[]);
        server.as_local_mut().unwrap().passed_env.push("PASSED_SECRET".into());
        server.remember_secret_variables(&host);
        assert_eq!(mask::text("first-value second-value third-value"), "•••••• •••••• third-value");
    }

    #[test]
    fn a_plain_word_is_hidden_only_under_its_name() {
        remote(
            "https://example.com/mcp?code=ab12",
            &[("X-Team", "platform"), ("X-Own", "Zq81-ppx")],
        )
        .remember_secrets();
        assert_eq!(
            mask::text(
                r#"{"X-Team": "platform", "on": "platform", "url": "/mcp?code=ab12", "said": "Zq81-ppx?"}"#
            ),
            r#"{"X-Team": "••••••", "on": "platform", "url": "/mcp?code=••••••", "said": "••••••?"}"#
        );
    }
}
