//! One value of the user's settings, with the secrets that stand in it.

use std::ops::Range;

use mcplumb_findings::mask;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::Serialize;
use ts_rs::TS;

use crate::shared_file::credentials::{
    Credential, Slot, SlotValue, is_distinctive, name_before, places_of,
};
use crate::{LocalCommand, Pair, Server};

/// What could end a part of a URL, or change it.
const IN_URL: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum SpotKind {
    Variable,
    Argument,
    Header,
    Address,
    /// Any other key of an entry, or a profile's extra.
    Setting,
    /// Of a gateway.
    Key,
}

#[derive(Clone)]
pub struct Spot {
    pub kind: SpotKind,
    /// What the whole value stands under.
    pub name: String,
    pub text: String,
    /// They do not overlap, and are in order.
    pub found: Vec<FoundSecret>,
}

#[derive(Clone)]
pub struct FoundSecret {
    pub name: String,
    /// As it would be typed, without the escapes of a URL.
    pub value: String,
    /// False for what is masked, but is plainly a setting.
    pub is_credential: bool,
    range: Range<usize>,
}

/// A value, with the name of the server or profile that it was found in.
#[derive(Clone)]
pub struct Secret {
    pub value: String,
    pub holder: String,
    /// For one that does not look like a secret, and that the user has pointed out.
    pub stands_under: Option<String>,
}

impl Secret {
    /// Two databases may well have the password `postgres`, and that does not make it one secret.
    pub fn is_telling(&self) -> bool {
        let has_digit = self.value.contains(|letter: char| letter.is_ascii_digit());
        is_distinctive(&self.value) || self.value.len() >= if has_digit { 8 } else { 12 }
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        self.value == other.value && (self.is_telling() || self.holder == other.holder)
    }
}

impl Spot {
    pub fn setting(kind: SpotKind, name: &str, text: &str) -> Self {
        let env = vec![Pair::new(name, text)];
        let alone = LocalCommand { env, ..LocalCommand::default() }.into();
        Self::of(kind, &SlotValue { slot: Slot::Variable(0), text, name, alone })
    }

    /// All of it is secret.
    pub fn whole(kind: SpotKind, name: &str, text: &str) -> Self {
        let spot = Self { kind, name: name.into(), text: text.into(), found: Vec::new() };
        let found = spot.secret_at(0..text.len(), name, true);
        Self { found: vec![found], ..spot }
    }

    fn of(kind: SpotKind, value: &SlotValue) -> Self {
        let SlotValue { slot, text, name, alone } = value;
        let own_name = match slot {
            Slot::Argument(_) if name.starts_with('-') && !name.contains('=') => {
                name.trim_start_matches('-').to_owned()
            }
            Slot::Argument(index) => format!("argument-{}", index + 1),
            Slot::Command => "command".to_owned(),
            Slot::Url => "url".to_owned(),
            _ => (*name).to_owned(),
        };
        let mut spot = Self { kind, name: own_name, text: (*text).into(), found: Vec::new() };
        for secret in alone.secrets() {
            for range in places_of(&secret, text) {
                let is_credential = Credential::judge(*slot, text, range.clone(), name).is_some();
                let is_named = matches!(slot, Slot::Variable(_) | Slot::Header(_));
                let is_login = text[range.end..].starts_with('@');
                let inner =
                    if is_login { Some("password") } else { name_before(&text[..range.start]) };
                let inner = inner.filter(|_| !is_named);
                let name = inner.map_or(&*spot.name, |it| it.trim_start_matches('-'));
                spot.found.push(spot.secret_at(range, name, is_credential));
            }
        }
        spot.found.sort_by_key(|found| (found.range.start, usize::MAX - found.range.end));
        spot.found.dedup_by(|later, earlier| later.range.start < earlier.range.end);
        spot
    }

    fn secret_at(&self, range: Range<usize>, name: &str, is_credential: bool) -> FoundSecret {
        let written = &self.text[range.clone()];
        let value = if is_in_url(&self.text[..range.start]) {
            percent_decode_str(written).decode_utf8_lossy().into_owned()
        } else {
            written.to_owned()
        };
        FoundSecret { name: name.to_owned(), value, is_credential, range }
    }

    /// A variable or a header that is written out, and so can be replaced whole.
    pub fn is_plain_value(&self) -> bool {
        let is_reference = self.text.starts_with('$') || self.text.contains(['{', '}']);
        matches!(self.kind, SpotKind::Variable | SpotKind::Header)
            && self.found.is_empty()
            && !self.text.is_empty()
            && !is_reference
    }

    /// Each place in it where this secret stands. `holder` is whose value this is.
    pub fn uses_of(&self, secret: &Secret, holder: &str) -> Vec<FoundSecret> {
        if !secret.is_telling() && secret.holder != holder {
            return Vec::new();
        }
        let mut uses = self.found.clone();
        uses.retain(|found| found.value == secret.value);
        if uses.is_empty()
            && self.is_plain_value()
            && self.text == secret.value
            && secret.stands_under.as_ref() == Some(&self.name)
        {
            uses.push(self.secret_at(0..self.text.len(), &self.name, true));
        }
        if secret.is_telling() {
            let encoded = utf8_percent_encode(&secret.value, IN_URL).to_string();
            for range in [&secret.value, &encoded].into_iter().flat_map(|it| self.words_like(it)) {
                let overlaps =
                    |it: &FoundSecret| it.range.start < range.end && range.start < it.range.end;
                if !uses.iter().any(overlaps) {
                    uses.push(self.secret_at(range, &self.name, true));
                }
            }
            uses.sort_by_key(|found| found.range.start);
        }
        uses
    }

    /// Not as the start or the end of a longer key.
    fn words_like(&self, word: &str) -> Vec<Range<usize>> {
        let goes_on = |letter: char| letter.is_ascii_alphanumeric() || "-_".contains(letter);
        let all = self.text.match_indices(word).map(|(start, _)| start..start + word.len());
        all.filter(|range| {
            !self.text[..range.start].ends_with(goes_on)
                && !self.text[range.end..].starts_with(goes_on)
        })
        .collect()
    }

    pub fn with_secret_replaced(&self, old: &Secret, holder: &str, new: &str) -> String {
        let mut text = self.text.clone();
        for found in self.uses_of(old, holder).into_iter().rev() {
            let written = written_after(&text[..found.range.start], new);
            text.replace_range(found.range, &written);
        }
        text
    }

    /// With what `stand_in` gives in place of each secret that was found.
    pub fn without_secrets(&self, mut stand_in: impl FnMut(&FoundSecret) -> String) -> String {
        let (mut text, mut copied) = (String::new(), 0);
        for found in &self.found {
            text += &self.text[copied..found.range.start];
            text += &stand_in(found);
            copied = found.range.end;
        }
        text + &self.text[copied..]
    }
}

/// A secret as it has to be written after this text. The mask then knows it.
pub fn written_after(before: &str, secret: &str) -> String {
    let written = if is_in_url(before) {
        utf8_percent_encode(secret, IN_URL).to_string()
    } else if before.ends_with("Bearer ") {
        secret.trim_start_matches("Bearer ").to_owned()
    } else {
        secret.to_owned()
    };
    mask::remember(&written);
    written
}

/// A connection string may go on after its URL, with `;password=`.
fn is_in_url(before: &str) -> bool {
    before.rsplit([' ', '"', '\'', ';']).next().is_some_and(|word| word.contains("://"))
}

impl Server {
    pub(crate) fn spots(&self) -> Vec<(Slot, Spot)> {
        let spot = |value: &SlotValue| {
            let kind = match value.slot {
                Slot::Command | Slot::Argument(_) | Slot::Folder => SpotKind::Argument,
                Slot::Variable(_) => SpotKind::Variable,
                Slot::Url => SpotKind::Address,
                Slot::Header(_) => SpotKind::Header,
            };
            (value.slot, Spot::of(kind, value))
        };
        self.slot_values().iter().map(spot).collect()
    }

    pub(crate) fn with_each_spot(&self, mut new_text: impl FnMut(&Spot) -> String) -> Self {
        let (spots, mut server) = (self.spots(), self.clone());
        for (slot, value) in server.slots_mut() {
            if let Some((_, spot)) = spots.iter().find(|(own, _)| *own == slot) {
                *value = new_text(spot);
            }
        }
        server
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn replaced(text: &str, old: &str, new: &str) -> String {
        let old = Secret { value: old.into(), holder: "one".into(), stands_under: None };
        Spot::setting(SpotKind::Variable, "X", text).with_secret_replaced(&old, "other", new)
    }

    #[test]
    fn a_secret_is_escaped_in_a_url_and_nowhere_else() {
        assert_eq!(replaced("pg://me:Old%40pass1@db", "Old@pass1", "a/b%"), "pg://me:a%2Fb%25@db");
        assert_eq!(replaced("x://h;password=Old@pass1", "Old@pass1", "a/b"), "x://h;password=a/b");
    }

    #[test]
    fn a_longer_key_and_a_common_password_are_other_secrets() {
        assert_eq!(replaced("tok-1234-2 tok-1234", "tok-1234", "new"), "tok-1234-2 new");
        assert_eq!(replaced("pg://me:postgres@db", "postgres", "new"), "pg://me:postgres@db");
    }
}
