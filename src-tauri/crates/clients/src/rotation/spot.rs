//! One value of the user's settings, with the secrets that stand in it.

use std::ops::Range;

use serde::Serialize;
use ts_rs::TS;

use super::secret::{Reach, Secret};
use super::spelling::{as_typed, percent_encoded, written_after};
use crate::setup::stand_ins_in;
use crate::shared_file::credentials::{Credential, Slot, SlotValue, name_before, places_of};
use crate::{LocalCommand, Pair, Server};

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
    pub(super) is_password: bool,
    range: Range<usize>,
}

impl Spot {
    pub fn setting(kind: SpotKind, name: &str, text: &str) -> Self {
        let env = vec![Pair::new(name, text)];
        let alone = LocalCommand { env, ..LocalCommand::default() }.into();
        Self::of(kind, &SlotValue { slot: Slot::Variable(0), text, name, alone })
    }

    /// Only an unmistakable secret is found in it.
    pub(super) fn unexamined(text: &str) -> Self {
        Self { kind: SpotKind::Setting, name: String::new(), text: text.into(), found: Vec::new() }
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
        // A setup's stand-in is none.
        for secret in alone.secrets().into_iter().filter(|it| stand_ins_in(it).is_empty()) {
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
        let value = as_typed(&self.text[..range.start], written);
        let lower =
            format!("{name} {}", name_before(&self.text[..range.start]).unwrap_or_default())
                .to_lowercase();
        let is_password = lower.contains("pass")
            || lower.contains("pw")
            || self.text[range.end..].starts_with('@');
        FoundSecret { name: name.to_owned(), value, is_credential, is_password, range }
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
        let is_namesake = secret.holder == holder;
        let mut uses = self.found.clone();
        uses.retain(|found| found.value == secret.value);
        match &secret.reach {
            Reach::Anywhere => {}
            Reach::AmongKeys => uses.retain(|found| is_namesake || !found.is_password),
            Reach::Namesakes => uses.retain(|_| is_namesake),
            Reach::Variable(name) => {
                uses.clear();
                if is_namesake && self.name == *name && self.text == secret.value {
                    uses.push(self.secret_at(0..self.text.len(), name, true));
                }
            }
        }
        if secret.reach == Reach::Anywhere
            && (self.text.contains(&secret.value) || self.text.contains('%'))
        {
            let encoded = percent_encoded(&secret.value);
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

    /// `old` is the value of the variable `name` in another server.
    fn replaced(text: &str, name: &str, old: &str, new: &str) -> String {
        let old = Secret::of(&Spot::whole(SpotKind::Variable, name, old).found[0], "one");
        Spot::setting(SpotKind::Variable, "X", text).with_secret_replaced(&old, "other", new)
    }

    #[test]
    fn a_secret_is_escaped_for_what_it_stands_in() {
        for (text, result) in [
            ("pg://me:Old%40password1@db", "pg://me:a%2F%22b@db"),
            ("x://h;password=Old@password1", "x://h;password=a/\"b"),
            (r#"{"apiKey": "Old@password1"}"#, r#"{"apiKey": "a/\"b"}"#),
        ] {
            assert_eq!(replaced(text, "PASSWORD", "Old@password1", "a/\"b"), result);
        }
    }

    #[test]
    fn only_what_looks_like_a_key_is_replaced_under_any_name() {
        assert_eq!(
            replaced("Tok-12345678-2 Tok-12345678", "KEY", "Tok-12345678", "new"),
            "Tok-12345678-2 new"
        );
        assert_eq!(
            replaced("http://h?token=tok-old-1", "KEY", "tok-old-1", "new"),
            "http://h?token=new"
        );
        for (text, old) in [
            ("pg://me:password123@db", "password123"),
            ("registry/elasticsearch", "elasticsearch"),
            ("myapp_dev1", "myapp_dev1"),
            ("12345678", "12345678"),
        ] {
            assert_eq!(replaced(text, "PASSWORD", old, "new"), text);
        }
    }
}
