use indexmap::IndexMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

/// A JSON object whose values stay text, so no number or key order changes on the way.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RawObject(pub IndexMap<String, Box<RawValue>>);

impl RawObject {
    pub fn parse(text: &str) -> serde_json::Result<Self> {
        serde_json::from_str(text)
    }

    /// Empty for a value that is no object, which then lacks whatever is asked of it.
    pub(crate) fn members_of(value: &RawValue) -> Self {
        Self::parse(value.get()).unwrap_or_default()
    }

    pub fn with(mut self, key: &str, value: &(impl Serialize + ?Sized)) -> Self {
        self.0.insert(key.to_owned(), to_raw_value(value).expect("plain data"));
        self
    }

    pub fn raw(&self, key: &str) -> Option<&RawValue> {
        self.0.get(key).map(AsRef::as_ref)
    }

    /// None where the key is absent or holds something else.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        serde_json::from_str(self.raw(key)?.get()).ok()
    }

    /// On one line. In valid JSON a line break can only be white space.
    pub fn to_line(&self) -> String {
        serde_json::to_string(self).expect("plain data").replace(['\r', '\n'], " ")
    }
}
