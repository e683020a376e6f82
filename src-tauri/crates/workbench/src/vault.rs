//! Secrets: in the system keychain, or in owner-only files where there is none.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use aws_lc_rs::aead::{AES_256_GCM, Aad, NONCE_LEN, Nonce, RandomizedNonceKey};
use base64::prelude::{BASE64_STANDARD, Engine};
use mcplumb_clients::{create_private_dir, write_private};
use mcplumb_findings::{Code, Problem, Result, text};
use serde::Serialize;
use ts_rs::TS;

use crate::{Surroundings, blocking, locked};

const SERVICE: &str = "mcplumb";
const SEALED: &str = "sealed ";

#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum KeyStore {
    Keychain,
    File,
}

impl KeyStore {
    /// A reference is `keychain:ID` or `file:ID`.
    pub fn of(reference: &str) -> Self {
        if reference.starts_with("file:") { Self::File } else { Self::Keychain }
    }
}

#[derive(Clone)]
pub struct Vault {
    folder: PathBuf,
    files_only: bool,
    /// By reference, so that reading all of History asks the keychain once.
    ciphers: Arc<Mutex<HashMap<String, Arc<RandomizedNonceKey>>>>,
}

impl Vault {
    pub fn new(surroundings: &Surroundings) -> Self {
        Self {
            folder: surroundings.data_dir.join("secrets"),
            files_only: surroundings.host.var("MCPLUMB_SECRETS") == Some("file"),
            ciphers: Arc::default(),
        }
    }

    /// Returns the reference to get it back with.
    pub async fn keep(&self, secret: String) -> Result<String> {
        let (vault, id) = (self.clone(), uuid::Uuid::new_v4().to_string());
        blocking(move || {
            if !vault.files_only
                && keyring::Entry::new(SERVICE, &id)
                    .and_then(|entry| entry.set_password(&secret))
                    .is_ok()
            {
                return Ok(format!("keychain:{id}"));
            }
            create_private_dir(&vault.folder)?;
            write_private(&vault.folder.join(&id), secret.as_bytes()).map(|()| format!("file:{id}"))
        })
        .await
    }

    pub async fn get(&self, reference: &str) -> Result<String> {
        let (store, id) = (KeyStore::of(reference), id_of(reference));
        let path = self.folder.join(&id);
        blocking(move || match store {
            KeyStore::File => {
                std::fs::read_to_string(&path).map_err(|error| Problem::io(&path, &error))
            }
            KeyStore::Keychain => keyring::Entry::new(SERVICE, &id)
                .and_then(|entry| entry.get_password())
                .map_err(|error| {
                    Problem::new(
                        Code::Keychain,
                        text!(
                            "The system keychain does not give out the key.",
                            "无法从系统钥匙串取出密钥。"
                        ),
                    )
                    .fix(text!(
                        "Unlock it, or enter the key again.",
                        "请解锁钥匙串，或重新输入密钥。"
                    ))
                    .evidence(&error.to_string())
                }),
        })
        .await
    }

    pub async fn forget(&self, reference: &str) {
        let (store, id) = (KeyStore::of(reference), id_of(reference));
        let path = self.folder.join(&id);
        blocking(move || match store {
            KeyStore::File => drop(std::fs::remove_file(path)),
            KeyStore::Keychain => {
                drop(keyring::Entry::new(SERVICE, &id).and_then(|entry| entry.delete_credential()))
            }
        })
        .await;
    }

    async fn cipher(&self, reference: &str) -> Result<Arc<RandomizedNonceKey>> {
        if let Some(cipher) = locked(&self.ciphers).get(reference) {
            return Ok(cipher.clone());
        }
        let key = BASE64_STANDARD.decode(self.get(reference).await?).map_err(|_| unreadable())?;
        let cipher =
            Arc::new(RandomizedNonceKey::new(&AES_256_GCM, &key).map_err(|_| unreadable())?);
        locked(&self.ciphers).insert(reference.to_owned(), cipher.clone());
        Ok(cipher)
    }
}

impl crate::Workbench {
    /// Encrypts a text for our database, under a key that is kept as the model keys are.
    pub(crate) async fn seal(&self, plain: &str) -> Result<String> {
        let known: Option<String> = self.store.sealing_key_reference().await?;
        let usable = if let Some(reference) = known {
            self.vault.cipher(&reference).await.ok().map(|cipher| (reference, cipher))
        } else {
            None
        };
        let (reference, cipher) = match usable {
            Some(usable) => usable,
            // Each sealed text names its key, so starting another loses nothing.
            None => {
                let mut key = [0; 32];
                aws_lc_rs::rand::fill(&mut key).map_err(|_| unreadable())?;
                let reference = self.vault.keep(BASE64_STANDARD.encode(key)).await?;
                self.store.set_sealing_key_reference(&reference).await?;
                (reference.clone(), self.vault.cipher(&reference).await?)
            }
        };
        let mut bytes = plain.as_bytes().to_vec();
        let nonce =
            cipher.seal_in_place_append_tag(Aad::empty(), &mut bytes).map_err(|_| unreadable())?;
        Ok(format!(
            "{SEALED}{reference} {}",
            BASE64_STANDARD.encode([nonce.as_ref().as_slice(), &bytes].concat())
        ))
    }

    /// A text that is not sealed comes back as it is.
    pub(crate) async fn unseal(&self, stored: &str) -> Result<String> {
        let Some((reference, encoded)) =
            stored.strip_prefix(SEALED).and_then(|sealed| sealed.split_once(' '))
        else {
            return Ok(stored.to_owned());
        };
        let cipher = self.vault.cipher(reference).await?;
        let open = || {
            let mut bytes = BASE64_STANDARD.decode(encoded).ok()?;
            let (nonce, sealed) = bytes.split_at_mut_checked(NONCE_LEN)?;
            let plain = cipher
                .open_in_place(Nonce::try_assume_unique_for_key(nonce).ok()?, Aad::empty(), sealed)
                .ok()?;
            String::from_utf8(plain.to_vec()).ok()
        };
        open().ok_or_else(unreadable)
    }
}

pub fn is_sealed(stored: &str) -> bool {
    stored.starts_with(SEALED)
}

fn id_of(reference: &str) -> String {
    reference.rsplit(':').next().unwrap_or_default().to_owned()
}

fn unreadable() -> Problem {
    Problem::new(
        Code::Keychain,
        text!("A stored secret cannot be decrypted.", "无法解密已保存的密钥。"),
    )
}
