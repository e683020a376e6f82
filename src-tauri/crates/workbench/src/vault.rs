//! Secrets: in the system keychain, or in owner-only files where there is none.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use aws_lc_rs::aead::{AES_256_GCM, Aad, NONCE_LEN, Nonce, RandomizedNonceKey};
use base64::prelude::{BASE64_STANDARD, Engine};
use mcplumb_clients::{create_private_dir, write_private};
use mcplumb_findings::{Code, Problem, Result, Text, text};
use parking_lot::Mutex;
use serde::Serialize;
use ts_rs::TS;

use crate::store::UserStore;
use crate::{Surroundings, blocking};

const SERVICE: &str = "mcplumb";
/// A sealed text is this, its key's reference, a space, and the nonce and ciphertext in Base64.
const SEALED: &str = "sealed ";

type Cipher = Arc<RandomizedNonceKey>;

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

pub struct Vault {
    surroundings: Arc<Surroundings>,
    store: Arc<UserStore>,
    /// By reference, so that reading all of History asks the keychain once.
    ciphers: Mutex<HashMap<String, Cipher>>,
}

impl Vault {
    pub(crate) fn new(surroundings: &Arc<Surroundings>, store: &Arc<UserStore>) -> Arc<Self> {
        Arc::new(Self {
            surroundings: surroundings.clone(),
            store: store.clone(),
            ciphers: Mutex::default(),
        })
    }

    /// Where secrets go when the keychain does not take them.
    pub fn folder(&self) -> PathBuf {
        self.surroundings.data_dir.join("secrets")
    }

    /// Returns the reference to get it back with.
    pub async fn keep(&self, secret: String) -> Result<String> {
        let id = uuid::Uuid::new_v4().to_string();
        let folder = self.folder();
        let may_use_keychain = self.surroundings.host.var("MCPLUMB_SECRETS") != Some("file");
        blocking(move || {
            if may_use_keychain {
                match keychain_entry(&id).and_then(|entry| entry.set_password(&secret)) {
                    Ok(()) => return Ok(format!("keychain:{id}")),
                    Err(error) => tracing::info!("the keychain did not take a secret: {error}"),
                }
            }
            create_private_dir(&folder)?;
            write_private(&folder.join(&id), secret.as_bytes())?;
            Ok(format!("file:{id}"))
        })
        .await
    }

    pub async fn get(&self, reference: &str) -> Result<String> {
        let id = id_of(reference);
        match KeyStore::of(reference) {
            KeyStore::File => {
                let path = self.folder().join(id);
                tokio::fs::read_to_string(&path).await.map_err(|error| file_refusal(&path, &error))
            }
            KeyStore::Keychain => {
                let secret = blocking(move || keychain_entry(&id)?.get_password()).await;
                secret.map_err(|error| keychain_refusal(&error))
            }
        }
    }

    /// Nothing refers to it any more, so a failure leaves only litter.
    pub async fn forget(&self, reference: &str) {
        let id = id_of(reference);
        match KeyStore::of(reference) {
            KeyStore::File => {
                if let Err(error) = tokio::fs::remove_file(self.folder().join(id)).await {
                    tracing::warn!("an unused secret's file was not removed: {error}");
                }
            }
            KeyStore::Keychain => {
                if let Err(error) = blocking(move || keychain_entry(&id)?.delete_credential()).await
                {
                    tracing::warn!("an unused secret stays in the keychain: {error}");
                }
            }
        }
    }

    /// Encrypts a text for our database, under a key that is kept as the model keys are.
    pub async fn seal(&self, plain: &str) -> Result<String> {
        let (reference, cipher) = self.sealing_key().await?;
        let mut bytes = plain.as_bytes().to_vec();
        let nonce =
            cipher.seal_in_place_append_tag(Aad::empty(), &mut bytes).map_err(|_| unreadable())?;
        let encoded = BASE64_STANDARD.encode([nonce.as_ref().as_slice(), &bytes].concat());
        Ok(format!("{SEALED}{reference} {encoded}"))
    }

    /// A text that is not sealed comes back as it is.
    pub async fn unseal(&self, stored: &str) -> Result<String> {
        let parts = stored.strip_prefix(SEALED).and_then(|sealed| sealed.split_once(' '));
        let Some((reference, encoded)) = parts else {
            return Ok(stored.to_owned());
        };
        let cipher = self.cipher(reference).await?;
        decrypt(&cipher, encoded).ok_or_else(unreadable)
    }

    /// Each sealed text names its key, so starting another key loses nothing.
    async fn sealing_key(&self) -> Result<(String, Cipher)> {
        if let Some(reference) = self.store.sealing_key_reference().await? {
            match self.cipher(&reference).await {
                Ok(cipher) => return Ok((reference, cipher)),
                Err(problem) => tracing::warn!("a new sealing key is made, because: {problem}"),
            }
        }
        let mut key = [0; 32];
        aws_lc_rs::rand::fill(&mut key).map_err(|_| unreadable())?;
        let reference = self.keep(BASE64_STANDARD.encode(key)).await?;
        self.store.set_sealing_key_reference(&reference).await?;
        let cipher = self.cipher(&reference).await?;
        Ok((reference, cipher))
    }

    async fn cipher(&self, reference: &str) -> Result<Cipher> {
        if let Some(cipher) = self.ciphers.lock().get(reference) {
            return Ok(cipher.clone());
        }
        let key = BASE64_STANDARD.decode(self.get(reference).await?).map_err(|_| unreadable())?;
        let cipher =
            Arc::new(RandomizedNonceKey::new(&AES_256_GCM, &key).map_err(|_| unreadable())?);
        self.ciphers.lock().insert(reference.to_owned(), cipher.clone());
        Ok(cipher)
    }
}

pub fn is_sealed(stored: &str) -> bool {
    stored.starts_with(SEALED)
}

fn decrypt(cipher: &RandomizedNonceKey, encoded: &str) -> Option<String> {
    let mut bytes = BASE64_STANDARD.decode(encoded).ok()?;
    let (nonce, ciphertext) = bytes.split_at_mut_checked(NONCE_LEN)?;
    let nonce = Nonce::try_assume_unique_for_key(nonce).ok()?;
    let plain = cipher.open_in_place(nonce, Aad::empty(), ciphertext).ok()?;
    String::from_utf8(plain.to_vec()).ok()
}

fn keychain_entry(id: &str) -> keyring::Result<keyring::Entry> {
    keyring::Entry::new(SERVICE, id)
}

fn keychain_refusal(error: &keyring::Error) -> Problem {
    let message =
        text!("The system keychain does not give out the key.", "无法从系统钥匙串取出密钥。");
    let fix = text!("Unlock it, or enter the key again.", "请解锁钥匙串，或重新输入密钥。");
    Problem::new(Code::Keychain, message).fix(fix).evidence(&error.to_string())
}

fn file_refusal(path: &Path, error: &std::io::Error) -> Problem {
    let problem = Problem::io(path, error);
    if error.kind() == std::io::ErrorKind::NotFound {
        problem.fix(how_to_recover())
    } else {
        problem
    }
}

fn how_to_recover() -> Text {
    text!(
        "Restore `secrets` in the data folder from a backup. If it is a profile's key, you can \
         enter it again.",
        "请从备份恢复数据文件夹中的 `secrets`。如果是配置的密钥，也可以重新输入。"
    )
}

fn id_of(reference: &str) -> String {
    reference.rsplit(':').next().unwrap_or_default().to_owned()
}

fn unreadable() -> Problem {
    let message = text!("A stored secret cannot be decrypted.", "无法解密已保存的密钥。");
    let fix = text!(
        "Its key has been changed. Restore the keychain, or `secrets` in the data folder, from a \
         backup.",
        "加密它所用的密钥已被更改。请从备份恢复钥匙串，或数据文件夹中的 `secrets`。"
    );
    Problem::new(Code::Keychain, message).fix(fix)
}
