//! Which proxy the variables name for a URL.

use std::net::IpAddr;

use hyper_util::client::proxy::matcher::Matcher;
use reqwest::{NoProxy, Proxy};
use url::Url;

use crate::variables::{self, Variable, own_environment};

/// The variable that names a proxy for `url`. None if there is none, or `NO_PROXY` exempts the
/// host. `environment` gives a variable's value by its exact name.
///
/// This machine is not exempt unless it is listed: clients differ on that.
pub fn proxy_variable(url: &Url, environment: impl Fn(&str) -> Option<String>) -> Option<Variable> {
    let variable = variable_for_scheme(url, &environment)?;
    if is_exempt(url, &exempt_hosts(url, &environment)) { None } else { Some(variable) }
}

/// The proxy for our own requests. None leaves the choice to the system's settings.
pub fn proxy_for(url: &Url) -> Option<Proxy> {
    let variable = variable_for_scheme(url, own_environment)?;
    let exempt = NoProxy::from_string(&exempt_hosts(url, own_environment));
    match Proxy::all(variable.value) {
        Ok(proxy) => Some(proxy.no_proxy(exempt)),
        // The error would repeat the address, which may hold a password.
        Err(_) => {
            tracing::warn!("{} is not a proxy's address, and is ignored", variable.name);
            None
        }
    }
}

fn variable_for_scheme(
    url: &Url,
    environment: impl Fn(&str) -> Option<String>,
) -> Option<Variable> {
    let name = format!("{}_PROXY", url.scheme().to_uppercase());
    variables::find(&name, &environment).or_else(|| variables::find("ALL_PROXY", &environment))
}

fn exempt_hosts(url: &Url, environment: impl Fn(&str) -> Option<String>) -> String {
    match (variables::find("NO_PROXY", environment), url.port_or_known_default()) {
        (Some(list), Some(port)) => plain_hosts(&list.value, port),
        _ => String::new(),
    }
}

/// Clients also take spaces, `*.domain`, `host:port` and `[::1]` in the list. Reqwest does not.
fn plain_hosts(list: &str, port: u16) -> String {
    let port = format!(":{port}");
    let mut hosts = Vec::new();
    for item in list.split([',', ' ']).filter(|item| !item.is_empty()) {
        // The last group of a bare IPv6 address is no port.
        if item.parse::<IpAddr>().is_ok() {
            hosts.push(item);
            continue;
        }
        let host = item.strip_suffix(&port).unwrap_or(item).trim_matches(['[', ']']);
        hosts.push(host.strip_prefix("*.").unwrap_or(host));
    }
    hosts.join(",")
}

/// Asks the matcher that reqwest uses, so the answer is the one that our requests get.
fn is_exempt(url: &Url, hosts: &str) -> bool {
    let Ok(uri) = url.origin().ascii_serialization().parse() else { return false };
    // The matcher only says which proxy applies, so it needs one to name.
    let matcher = Matcher::builder().all("http://proxy.invalid").no(hosts).build_lossy();
    matcher.intercept(&uri).is_none()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn variable_for(url: &str, environment: &[(&str, &str)]) -> Option<Variable> {
        let value_of = |wanted: &str| {
            let (_, value) = environment.iter().find(|(name, _)| *name == wanted)?;
            Some((*value).to_owned())
        };
        proxy_variable(&Url::parse(url).unwrap(), value_of)
    }

    #[test]
    fn every_spelling_of_an_exempt_host_is_understood() {
        assert_eq!(
            plain_hosts("a.test, *.b.test c.test:443,d.test:80,*", 443),
            "a.test,b.test,c.test,d.test:80,*"
        );
    }

    #[test]
    fn the_schemes_own_variable_comes_first_and_is_named_as_it_is_spelled() {
        let environment = [("https_proxy", "one:1"), ("ALL_PROXY", "all:2"), ("HTTP_PROXY", "")];
        let variable =
            |name: &str, value: &str| Some(Variable { name: name.into(), value: value.into() });
        assert_eq!(variable_for("https://a.test", &environment), variable("https_proxy", "one:1"));
        assert_eq!(variable_for("http://a.test", &environment), variable("ALL_PROXY", "all:2"));
        assert_eq!(variable_for("http://a.test", &[("HTTPS_PROXY", "one:1")]), None);
    }

    #[test]
    fn no_proxy_exempts_the_hosts_that_it_lists_and_no_others() {
        for (list, exempt, proxied) in [
            ("example.com", "http://example.com/mcp", "http://notexample.com/mcp"),
            ("example.com", "http://api.example.com", "http://example.com.test"),
            (".example.com", "http://api.example.com", "http://notexample.com"),
            ("*.example.com", "https://a.b.example.com", "https://example.org"),
            ("example.com:8080", "http://example.com:8080", "http://example.com"),
            ("a.test localhost", "http://localhost:3000", "http://127.0.0.1:3000"),
            ("10.0.0.0/8", "http://10.2.3.4", "http://11.0.0.1"),
            ("10.0.0.1", "http://10.0.0.1", "http://110.0.0.1"),
            ("::1", "http://[::1]:3000", "http://[::2]:3000"),
            ("[::1]:3000", "http://[::1]:3000", "http://[::1]:3001"),
            ("fd00::80", "http://[fd00::80]", "http://[fd00::81]"),
            ("fd00::/8", "http://[fd12::1]", "http://[fe80::1]"),
        ] {
            let environment = [("ALL_PROXY", "proxy:1"), ("no_proxy", list)];
            assert_eq!(variable_for(exempt, &environment), None, "{list} and {exempt}");
            assert!(variable_for(proxied, &environment).is_some(), "{list} and {proxied}");
        }
    }

    #[test]
    fn a_star_exempts_every_host() {
        for url in ["http://example.com", "https://10.0.0.1", "http://[::1]:3000"] {
            assert_eq!(variable_for(url, &[("ALL_PROXY", "proxy:1"), ("NO_PROXY", "*")]), None);
        }
    }
}
