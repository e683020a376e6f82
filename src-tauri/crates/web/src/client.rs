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
    let mut builder = reqwest::Client::builder()
        .user_agent(concat!("mcplumb/", env!("CARGO_PKG_VERSION")))
        // Compression can hold events back, so none is asked for. What comes compressed anyway is decoded.
        .default_headers(HeaderMap::from_iter([(
            ACCEPT_ENCODING,
            HeaderValue::from_static("identity"),
        )]))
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
    Url::parse(address).ok().filter(|url| ["http", "https"].contains(&url.scheme())).ok_or_else(
        || {
            Problem::new(
                Code::BadUrl,
                text!("The URL is not a web address.", "URL 不是有效的网址。"),
            )
            .fix(text!("Start it with http:// or https://.", "请以 http:// 或 https:// 开头。"))
            .evidence(address)
        },
    )
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

pub fn header_map<'h>(headers: impl IntoIterator<Item = (&'h str, &'h str)>) -> Result<HeaderMap> {
    let header = |(name, value): (&str, &str)| {
        let parsed =
            HeaderName::try_from(name).ok().zip(HeaderValue::from_bytes(value.as_bytes()).ok());
        parsed.ok_or_else(|| {
            Problem::new(
                Code::BadHeader,
                text!(
                    "The header {name} holds a character that HTTP does not allow.",
                    "请求头 {name} 含有 HTTP 不允许的字符。"
                ),
            )
            .fix(text!(
                "Look for a line break, or a space in its name.",
                "请检查是否含有换行，或名称中是否有空格。"
            ))
        })
    };
    headers.into_iter().map(header).collect()
}

/// Reads a body until it ends, fails or passes `limit`. The flag says whether it ended.
pub async fn read_limited(response: &mut reqwest::Response, limit: usize) -> (Vec<u8>, bool) {
    let mut body = Vec::new();
    while body.len() <= limit {
        match response.chunk().await {
            Ok(Some(chunk)) => body.extend_from_slice(&chunk),
            ended => return (body, ended.is_ok()),
        }
    }
    (body, false)
}
