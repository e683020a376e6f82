//! Trusts what the system trusts, and the certificates that the user has named for their AI
//! clients.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
};

use crate::variables::variable;

const FILE_VARIABLES: [&str; 3] = ["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "CODEX_CA_CERTIFICATE"];
/// Each is read by some clients only. The system reads `SSL_CERT_FILE` for all of them.
const CLIENTS_OWN_VARIABLES: [&str; 2] = ["NODE_EXTRA_CA_CERTS", "CODEX_CA_CERTIFICATE"];

pub fn tls_config() -> Result<ClientConfig, Error> {
    trusting(&FILE_VARIABLES)
}

/// A variable that is set, and that a client which reads `own` does not read.
pub(crate) fn foreign_variable(own: &str) -> Option<&'static str> {
    CLIENTS_OWN_VARIABLES.into_iter().find(|name| *name != own && variable(name).is_some())
}

pub(crate) fn tls_config_without(ignored: &str) -> Result<ClientConfig, Error> {
    let mut variables = FILE_VARIABLES.to_vec();
    variables.retain(|name| *name != ignored);
    trusting(&variables)
}

fn trusting(variables: &[&str]) -> Result<ClientConfig, Error> {
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let named = named_certificates(variables);
    // Extra roots take a second chain engine on Windows, which Wine cannot make.
    let system = if named.is_empty() {
        rustls_platform_verifier::Verifier::new(provider.clone())?
    } else {
        rustls_platform_verifier::Verifier::new_with_extra_roots(named.clone(), provider.clone())?
    };
    let builder = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(Verifier { system, named }));
    if let Some((chain, key)) = own_certificate() {
        match builder.clone().with_client_auth_cert(chain, key) {
            Ok(config) => return Ok(config),
            Err(error) => tracing::warn!(%error, "the client certificate cannot be used"),
        }
    }
    Ok(builder.with_no_client_auth())
}

/// As in the clients, a file that cannot be used is passed over: the server may not need it.
fn named_certificates(variables: &[&str]) -> Vec<CertificateDer<'static>> {
    let mut files: Vec<PathBuf> =
        variables.iter().copied().filter_map(variable).map(PathBuf::from).collect();
    if let Some(folders) = variable("SSL_CERT_DIR") {
        for folder in std::env::split_paths(&folders) {
            files.extend(files_in(&folder));
        }
    }
    let mut certificates: Vec<_> = files.iter().flat_map(|file| read_certificates(file)).collect();
    certificates.retain(can_be_root);
    certificates
}

fn can_be_root(certificate: &CertificateDer) -> bool {
    RootCertStore::empty().add(certificate.clone()).is_ok()
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    match folder.read_dir() {
        Ok(listing) => {
            listing.flatten().map(|file| file.path()).filter(|path| path.is_file()).collect()
        }
        Err(error) => {
            tracing::warn!(%error, folder = %folder.display(), "cannot list certificates");
            Vec::new()
        }
    }
}

/// For a server that asks its clients for one.
fn own_certificate() -> Option<(Vec<CertificateDer<'static>>, PrivateKeyDer<'static>)> {
    let chain_file = variable("CLAUDE_CODE_CLIENT_CERT")?;
    let key_file = variable("CLAUDE_CODE_CLIENT_KEY")?;
    // Neither the error nor the value is logged: either may quote the key.
    let Ok(key) = PrivateKeyDer::from_pem_file(key_file) else {
        tracing::warn!("CLAUDE_CODE_CLIENT_KEY names no file with a private key");
        return None;
    };
    Some((read_certificates(Path::new(&chain_file)), key))
}

/// Those before the first that is damaged.
fn read_certificates(file: &Path) -> Vec<CertificateDer<'static>> {
    let text = match std::fs::read(file) {
        Ok(text) => text,
        Err(error) => {
            tracing::warn!(%error, file = %file.display(), "cannot read certificates");
            return Vec::new();
        }
    };
    let mut certificates = Vec::new();
    for section in CertificateDer::pem_slice_iter(&text) {
        let Ok(certificate) = section else {
            tracing::warn!(file = %file.display(), "a certificate is damaged");
            break;
        };
        certificates.push(certificate);
    }
    certificates
}

/// The system's check, which also lets a server present one of the named certificates itself.
#[derive(Debug)]
struct Verifier {
    system: rustls_platform_verifier::Verifier,
    named: Vec<CertificateDer<'static>>,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        presented: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        match self.system.verify_server_cert(presented, intermediates, name, ocsp, now) {
            // `openssl req -x509` marks its certificates as authorities. The dates were checked
            // before this error. Rustls has no variant for it, and passes on only the name that its
            // verifier uses.
            Err(Error::InvalidCertificate(CertificateError::Other(cause)))
                if cause.to_string().contains("CaUsedAsEndEntity")
                    && self.named.contains(presented) =>
            {
                rustls::client::verify_server_name(&ParsedCertificate::try_from(presented)?, name)?;
                Ok(ServerCertVerified::assertion())
            }
            verdict => verdict,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.system.verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.system.verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.system.supported_verify_schemes()
    }
}
