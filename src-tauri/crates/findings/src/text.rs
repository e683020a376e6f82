use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// One message in both languages, so a missing translation does not compile.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Text {
    pub en: Box<str>,
    pub zh: Box<str>,
}

/// Builds a [`Text`] from an English and a Chinese format string.
#[macro_export]
macro_rules! text {
    ($en:literal, $zh:literal $(, $argument:expr)* $(,)?) => {
        $crate::Text {
            en: format!($en $(, $argument)*).into(),
            zh: format!($zh $(, $argument)*).into(),
        }
    };
}

impl Text {
    /// For names and other words that are not translated.
    pub fn same(words: &str) -> Self {
        Self { en: words.into(), zh: words.into() }
    }

    pub fn get(&self, language: Language) -> &str {
        match language {
            Language::En => &self.en,
            Language::Zh => &self.zh,
        }
    }

    /// Joins whole sentences. Parts of one cannot be joined, since their order differs by language.
    pub fn followed_by(&self, next: &Text) -> Self {
        Self {
            en: format!("{} {}", self.en, next.en).into(),
            zh: format!("{}{}", self.zh, next.zh).into(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    En,
    Zh,
}

impl Language {
    pub fn of_locale(locale: &str) -> Self {
        if locale.starts_with("zh") { Self::Zh } else { Self::En }
    }
}
