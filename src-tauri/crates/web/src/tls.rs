//! Trusts what the system trusts, and the certificates that the user has named for their AI clients.

use std::path::PathBuf;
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

pub fn tls_config() -> Result<ClientConfig, Error> {
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let named = named_certificates();
    let system =
        rustls_platform_verifier::Verifier::new_with_extra_roots(named.clone(), provider.clone())?;
    let builder = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(Verifier { system, named }));
    if let Some((chain, key)) = own_certificate()
        && let Ok(config) = builder.clone().with_client_auth_cert(chain, key)
    {
        return Ok(config);
    }
    Ok(builder.with_no_client_auth())
}

/// As in the clients, a file that cannot be used is passed over: the server may not need it.
fn named_certificates() -> Vec<CertificateDer<'static>> {
    let mut files: Vec<PathBuf> =
        FILE_VARIABLES.into_iter().filter_map(variable).map(PathBuf::from).collect();
    for folder in std::env::split_paths(&variable("SSL_CERT_DIR").unwrap_or_default()) {
        if let Ok(listing) = folder.read_dir() {
            files.extend(listing.flatten().map(|file| file.path()));
        }
    }
    let mut certificates: Vec<_> = files.into_iter().flat_map(read_certificates).collect();
    certificates.retain(|certificate| RootCertStore::empty().add(certificate.clone()).is_ok());
    certificates
}

/// For a server that asks its clients for one.
fn own_certificate() -> Option<(Vec<CertificateDer<'static>>, PrivateKeyDer<'static>)> {
    let chain = read_certificates(variable("CLAUDE_CODE_CLIENT_CERT")?.into());
    let key = PrivateKeyDer::from_pem_file(variable("CLAUDE_CODE_CLIENT_KEY")?).ok()?;
    Some((chain, key))
}

fn read_certificates(file: PathBuf) -> Vec<CertificateDer<'static>> {
    let text = std::fs::read(file).unwrap_or_default();
    CertificateDer::pem_slice_iter(&text).map_while(Result::ok).collect()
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
            // `openssl req -x509` marks its certificates as authorities. The dates were checked before this error.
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
