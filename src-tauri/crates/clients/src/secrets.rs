//! What is secret in a server's settings.

use mcplumb_findings::mask;

use crate::Server;

impl Server {
    pub fn secrets(&self) -> Vec<String> {
        let mut secrets = Vec::new();
        for pair in self.env.iter().chain(&self.headers) {
            if mask::is_secret(&pair.name, &pair.value) {
                secrets.push(pair.value.clone());
            }
        }
        secrets
    }

    /// From now on they are masked wherever they turn up.
    pub fn remember_secrets(&self) {
        for secret in self.secrets() {
            mask::remember(&secret);
        }
    }
}
