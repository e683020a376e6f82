//! The variables in which users name their proxy and their certificates.

use reqwest::{NoProxy, Proxy};
use url::Url;

/// An entry hands a variable over under this prefix where its client would withhold the variable itself.
const FORWARDED_PREFIX: &str = "MCPLUMB_CLIENT_";

/// `name` is in upper case.
pub fn variable(name: &str) -> Option<String> {
    for spelling in [name.to_owned(), name.to_lowercase(), format!("{FORWARDED_PREFIX}{name}")] {
        // A client leaves a reference to a variable that it lacks as it was written.
        if let Ok(value) = std::env::var(spelling)
            && !value.is_empty()
            && !value.starts_with("${")
        {
            return Some(value);
        }
    }
    None
}

/// None leaves the choice to the system's settings.
pub fn proxy_for(url: &Url) -> Option<Proxy> {
    let for_scheme = format!("{}_PROXY", url.scheme().to_uppercase());
    let address = variable(&for_scheme).or_else(|| variable("ALL_PROXY"))?;
    let exempt =
        exempt_hosts(&variable("NO_PROXY").unwrap_or_default(), url.port_or_known_default()?);
    Some(Proxy::all(address).ok()?.no_proxy(NoProxy::from_string(&exempt)))
}

/// Clients also take spaces, `*.domain` and `host:port` in this list. Reqwest does not.
fn exempt_hosts(list: &str, port: u16) -> String {
    let port = format!(":{port}");
    let mut hosts = Vec::new();
    for item in list.split([',', ' ']).filter(|item| !item.is_empty()) {
        let host = item.strip_suffix(&port).unwrap_or(item);
        hosts.push(host.strip_prefix("*.").unwrap_or(host));
    }
    hosts.join(",")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_an_exempt_host_is_understood() {
        assert_eq!(
            exempt_hosts("a.test, *.b.test c.test:443,d.test:80,*", 443),
            "a.test,b.test,c.test,d.test:80,*"
        );
    }
}
