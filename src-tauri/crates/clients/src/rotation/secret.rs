//! When two equal values are one secret.

use mcplumb_findings::mask;

use super::FoundSecret;

#[derive(Clone)]
pub struct Secret {
    pub value: String,
    /// The name of the server or profile that it was found in.
    pub(super) holder: String,
    pub(super) reach: Reach,
}

/// Where the same value is the same secret. Two databases may well have the password `postgres`,
/// and a user of that name too.
#[derive(Clone, PartialEq)]
pub(super) enum Reach {
    /// It looks like a key, and stands nowhere by chance.
    Anywhere,
    /// Where it stands as a token or a key, which someone has issued.
    AmongKeys,
    /// Where it stands as a secret, in servers of the same name.
    Namesakes,
    /// Under this name, in those servers. The user has pointed it out, and it may be a placeholder.
    Variable(String),
}

impl Secret {
    pub fn of(found: &FoundSecret, holder: &str) -> Self {
        let reach = if looks_like_a_key(&found.value) {
            Reach::Anywhere
        } else if found.value.len() >= 8 && !found.is_password {
            Reach::AmongKeys
        } else {
            Reach::Namesakes
        };
        Self { value: found.value.clone(), holder: holder.to_owned(), reach }
    }

    pub fn in_variable(name: &str, value: &str, holder: &str) -> Self {
        Self { value: value.into(), holder: holder.into(), reach: Reach::Variable(name.into()) }
    }

    pub fn is_unmistakable(&self) -> bool {
        self.reach == Reach::Anywhere
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        let both_travel = self.reach != Reach::Namesakes && other.reach != Reach::Namesakes;
        self.value == other.value && (both_travel || self.holder == other.holder)
    }
}

fn looks_like_a_key(value: &str) -> bool {
    let has = |is_of_kind: fn(&char) -> bool| value.chars().any(|letter| is_of_kind(&letter));
    let has_both_cases = has(char::is_ascii_uppercase) && has(char::is_ascii_lowercase);
    let is_long = value.len() >= if has_both_cases { 12 } else { 20 };
    (is_long && has(char::is_ascii_digit) && has(char::is_ascii_alphabetic))
        || mask::is_secret("", value)
}
