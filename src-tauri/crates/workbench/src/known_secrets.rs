use crate::Workbench;

impl Workbench {
    /// Makes every secret that we hold known to the mask, before traffic leaves the log.
    pub async fn remember_secrets(&self) {
        for entry in self.files.catalog().await.entries() {
            entry
                .launch(&self.surroundings.host, self.surroundings.here())
                .server
                .remember_secrets();
        }
        self.kept_typed_in().await.ok();
        self.remember_profile_secrets().await;
    }
}
