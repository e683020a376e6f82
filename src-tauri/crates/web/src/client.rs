use std::time::Duration;

use mcplumb_findings::{Code, Problem, Result, text};
use reqwest::header::{ACCEPT_ENCODING, HeaderMap, HeaderName, HeaderValue};
use url::{Host, Url};

use crate::explain;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Route {
    /// The proxy variables or the system's settings, except to this machine.
    #[default]
    Usual,
    Direct,
    Proxy(String),
}

/// It follows no redirect, so a credential goes only where it was meant to.
pub fn client(url: &Url, route: &Route) -> Result<reqwest::Client> {
    client_builder(url, route)?.build().map_err(|error| explain(url, &error))
}

pub fn client_builder(url: &Url, route: &Route) -> Result<reqwest::ClientBuilder> {
    // Compression can hold events back, so none is asked for. What comes compressed anyway is
    // decoded.
    let headers = HeaderMap::from_iter([(ACCEPT_ENCODING, HeaderValue::from_static("identity"))]);
    let agent = concat!("mcplumb/", env!("CARGO_PKG_VERSION"));
    Ok(bare_builder(url, route)?.user_agent(agent).default_headers(headers))
}

/// For another program's requests. It decodes nothing, and adds only an `Accept` that is missing.
pub fn relaying_client(url: &Url, route: &Route) -> Result<reqwest::Client> {
    let builder = bare_builder(url, route)?.no_gzip().no_brotli().no_deflate();
    builder.build().map_err(|error| explain(url, &error))
}

fn bare_builder(url: &Url, route: &Route) -> Result<reqwest::ClientBuilder> {
    let mut builder = reqwest::Client::builder()
        .redirect(reqwest::redirect::Policy::none())
        .connect_timeout(Duration::from_secs(15));
    let is_direct = *route == Route::Direct || (*route == Route::Usual && is_loopback(url));
    if is_direct {
        builder = builder.no_proxy();
    } else if let Route::Proxy(proxy) = route {
        builder = builder.proxy(reqwest::Proxy::all(proxy).map_err(|error| explain(url, &error))?);
    } else if let Some(proxy) = crate::proxy::proxy_for(url) {
        builder = builder.proxy(proxy);
    }
    // Loading the system's certificates takes longer than a whole local probe.
    if is_direct && url.scheme() == "http" {
        builder = builder.tls_certs_only([]);
    } else {
        let mut tls = crate::tls_config().map_err(|error| explain(url, &error))?;
        tls.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
        builder = builder.tls_backend_preconfigured(tls);
    }
    Ok(builder)
}

pub fn parse_url(address: &str) -> Result<Url> {
    if let Ok(url) = Url::parse(address)
        && matches!(url.scheme(), "http" | "https")
    {
        return Ok(url);
    }
    let message = text!("The URL is not a web address.", "URL 不是有效的网址。");
    let fix = text!("Start it with http:// or https://.", "请以 http:// 或 https:// 开头。");
    Err(Problem::new(Code::BadUrl, message).fix(fix).evidence(address))
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// On this machine or in a private network, as far as the URL itself shows.
pub fn is_local(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => {
            let name = name.trim_end_matches('.');
            !name.contains('.')
                || [".localhost", ".local", ".internal"].iter().any(|end| name.ends_with(end))
        }
        Some(Host::Ipv4(address)) => {
            address.is_loopback()
                || address.is_private()
                || address.is_link_local()
                || address.is_unspecified()
        }
        Some(Host::Ipv6(address)) => {
            address.is_loopback()
                || address.is_unique_local()
                || address.is_unicast_link_local()
                || address.is_unspecified()
                || address.to_ipv4_mapped().is_some()
        }
        None => false,
    }
}

pub fn header_map<'h>(headers: impl IntoIterator<Item = (&'h str, &'h str)>) -> Result<HeaderMap> {
    let mut map = HeaderMap::new();
    for (name, value) in headers {
        let parsed_name = HeaderName::try_from(name).map_err(|_| bad_header(name))?;
        let value = HeaderValue::from_bytes(value.as_bytes()).map_err(|_| bad_header(name))?;
        map.append(parsed_name, value);
    }
    Ok(map)
}

fn bad_header(name: &str) -> Problem {
    let message = text!(
        "The header {name} holds a character that HTTP does not allow.",
        "请求头 {name} 含有 HTTP 不允许的字符。"
    );
    Problem::new(Code::BadHeader, message).fix(text!(
        "Look for a line break, or a space in its name.",
        "请检查是否含有换行，或名称中是否有空格。"
    ))
}

pub struct LimitedBody {
    pub bytes: Vec<u8>,
    /// False if the body broke off or passed the limit.
    pub is_whole: bool,
}

/// Reads a body until it ends, fails or passes `limit`.
pub async fn read_limited(response: &mut reqwest::Response, limit: usize) -> LimitedBody {
    let mut bytes = Vec::new();
    while bytes.len() <= limit {
        match response.chunk().await {
            Ok(Some(chunk)) => bytes.extend_from_slice(&chunk),
            Ok(None) => return LimitedBody { bytes, is_whole: true },
            Err(error) => {
                tracing::debug!(error = %error.without_url(), "a response's body broke off");
                break;
            }
        }
    }
    LimitedBody { bytes, is_whole: false }
}
