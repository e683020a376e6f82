//! Getting a client's proxy and certificate variables to the bridge, past the client's own filter.

use crate::{Field, Host, Pair, Source};

/// These are also known in lower case.
const PROXY_VARIABLES: [&str; 4] = ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"];
/// Those that the bridge reads, whichever client starts it.
const CERTIFICATE_VARIABLES: [&str; 4] =
    ["SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "CODEX_CA_CERTIFICATE"];
/// The bridge reads these where it lacks the variable itself. Under the plain name, a reference
/// that the client left unexpanded would replace a good value.
const FORWARDED_PREFIX: &str = "MCPLUMB_CLIENT_";

/// For a client that takes a list of names to pass on.
pub(super) fn variable_names() -> Vec<String> {
    let mut names = Vec::new();
    for name in PROXY_VARIABLES {
        names.extend([name.to_owned(), name.to_lowercase()]);
    }
    names.extend(CERTIFICATE_VARIABLES.map(str::to_owned));
    names
}

/// For a client that filters its environment and takes no such list: a reference to each variable
/// that is in use.
pub(super) fn forwarded_variables(source: &Source, host: &Host) -> Vec<Pair> {
    let mut forwarded: Vec<Pair> = Vec::new();
    if source.client.dialect.has(Field::PassedEnv) {
        return forwarded;
    }
    // A client that withholds secrets may take a certificate, or a proxy with a password, for one.
    let inherits = |name: &str| (source.launch.inherits)(host.os, name);
    let withholds_secrets = !inherits("SECRET");
    for name in variable_names() {
        let Some(value) = host.var(&name) else { continue };
        let forwarded_name = format!("{FORWARDED_PREFIX}{}", name.to_uppercase());
        let arrives_by_itself = inherits(&name) && !withholds_secrets;
        if arrives_by_itself || forwarded.iter().any(|pair| pair.name == forwarded_name) {
            continue;
        }
        if let Some(reference) = source.launch.variables.reference_to(&name) {
            forwarded.push(Pair::new(forwarded_name, reference));
        } else if CERTIFICATE_VARIABLES.contains(&name.as_str()) {
            // A path can be written down. A proxy cannot: it may hold a password, and changes with
            // the network.
            forwarded.push(Pair::new(forwarded_name, value));
        }
    }
    forwarded
}
