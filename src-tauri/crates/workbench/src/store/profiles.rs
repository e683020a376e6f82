use mcplumb_findings::Result;
use mcplumb_models::Profile;

use super::{UserStore, from_json, to_json};

#[derive(Clone)]
pub struct StoredProfile {
    /// Its secret extras are sealed.
    pub profile: Profile,
    /// Where the vault has its key.
    pub key_reference: Option<String>,
    /// For recognising the key in a client's file without opening the keychain.
    pub key_fingerprint: Option<String>,
}

impl UserStore {
    /// By name.
    pub async fn profiles(&self) -> Result<Vec<StoredProfile>> {
        let selection = sqlx::query_as::<_, (String, Option<String>, Option<String>)>(
            "SELECT profile, key_reference, key_fingerprint FROM profiles
            ORDER BY name COLLATE NOCASE",
        );
        let mut profiles = Vec::new();
        for (json, key_reference, key_fingerprint) in self.rows(selection).await? {
            let mut profile: Profile = from_json(&json)?;
            // Version 1 gave none. It is stored with the profile's next change.
            if profile.id.is_empty() {
                profile.id = profile.name.clone();
            }
            profiles.push(StoredProfile { profile, key_reference, key_fingerprint });
        }
        Ok(profiles)
    }

    pub async fn add_profile(&self, new: &StoredProfile) -> Result<()> {
        let statement = sqlx::query("INSERT INTO profiles VALUES (?, ?, ?, ?)")
            .bind(&new.profile.name)
            .bind(to_json(&new.profile)?)
            .bind(&new.key_reference)
            .bind(&new.key_fingerprint);
        self.execute(statement).await
    }

    pub async fn replace_profile(&self, old_name: &str, new: &StoredProfile) -> Result<()> {
        let statement = sqlx::query(
            "UPDATE profiles SET name = ?, profile = ?, key_reference = ?, key_fingerprint = ?
            WHERE name = ?",
        )
        .bind(&new.profile.name)
        .bind(to_json(&new.profile)?)
        .bind(&new.key_reference)
        .bind(&new.key_fingerprint)
        .bind(old_name);
        self.execute(statement).await
    }

    pub async fn delete_profile(&self, name: &str) -> Result<()> {
        self.execute(sqlx::query("DELETE FROM profiles WHERE name = ?").bind(name)).await
    }
}
