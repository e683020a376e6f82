//! What the user has chosen in Settings.

use mcplumb_clients::Places;
use mcplumb_findings::Language;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Default, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Settings {
    /// None follows the system, as for the theme.
    pub language: Option<Language>,
    pub theme: Option<Theme>,
    pub places: Places,
}

#[derive(Clone, Copy, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Theme {
    Light,
    Dark,
}
