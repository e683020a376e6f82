//! `<secret-ID>` in place of each secret.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use mcplumb_findings::{Code, Problem, Result, text};
use regex::{Captures, Regex};

use super::home::from_home;
use crate::rotation::spelling::{percent_encoded, written_after};
use crate::rotation::{FoundSecret, Secret, Spot};
use crate::{Entry, Host, free_name};

/// By the id of their stand-in.
pub type Answers = BTreeMap<String, String>;

static STAND_IN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"<secret-([\w.-]+)>").expect("a fixed pattern"));

/// Gives one secret the same id wherever it stands, so that it is asked for once.
pub struct StandIns {
    host: Host,
    ids: Vec<(Secret, String)>,
    /// Those that an earlier import has left unfilled.
    taken: Vec<String>,
}

impl StandIns {
    pub fn new(host: &Host) -> Self {
        Self { host: host.clone(), ids: Vec::new(), taken: Vec::new() }
    }

    /// Its secrets are then also taken out where they stand under a harmless name.
    pub fn learn(&mut self, spot: &Spot, holder: &str) {
        self.taken.extend(stand_ins_in(&spot.text));
        for found in spot.found.iter().filter(|found| found.is_credential) {
            self.stand_in_for(found, holder);
        }
    }

    /// Its text without a secret, and without the home folder's path.
    pub fn portable(&mut self, spot: &Spot, holder: &str) -> String {
        let is_bare_key = spot.found.is_empty() && is_random(&spot.text);
        let spot = if is_bare_key { &Spot::whole(spot.kind, &spot.name, &spot.text) } else { spot };
        let mut text = spot.without_secrets(|found| self.stand_in_for(found, holder));
        let is_left = |(secret, _): &&(Secret, String)| {
            secret.is_unmistakable() && (text.contains(&secret.value) || text.contains('%'))
        };
        let mut left: Vec<_> = self.ids.iter().filter(is_left).collect();
        // One may be the start of another.
        left.sort_by_key(|(secret, _)| std::cmp::Reverse(secret.value.len()));
        for (secret, id) in left {
            for written in [&secret.value, &percent_encoded(&secret.value)] {
                text = text.replace(written, &format!("<secret-{id}>"));
            }
        }
        from_home(&text, &self.host)
    }

    fn stand_in_for(&mut self, found: &FoundSecret, holder: &str) -> String {
        let secret = Secret::of(found, holder);
        if let Some((_, id)) = self.ids.iter().find(|(known, _)| known.is_same_as(&secret)) {
            return format!("<secret-{id}>");
        }
        let is_taken = |id: &str| self.taken.iter().any(|taken| taken == id);
        let is_variable = found.name.contains('_') && !is_taken(&found.name);
        let wanted =
            if is_variable { found.name.clone() } else { format!("{holder}.{}", found.name) };
        let wanted = wanted.replace(|it: char| !it.is_alphanumeric() && !"_.-".contains(it), "-");
        let id = free_name(&wanted, '-', is_taken);
        self.taken.push(id.clone());
        self.ids.push((secret, id.clone()));
        format!("<secret-{id}>")
    }
}

/// A key after an option such as `-s`, whose name says nothing.
fn is_random(word: &str) -> bool {
    let kinds = [char::is_ascii_uppercase, char::is_ascii_lowercase, char::is_ascii_digit];
    word.len() >= 24
        && word.chars().all(|letter| letter.is_ascii_alphanumeric())
        && kinds.iter().all(|is_of_kind| word.chars().any(|letter| is_of_kind(&letter)))
}

impl Entry {
    /// Refuses one that a setup has left without a secret.
    pub fn check_has_its_secrets(&self) -> Result<()> {
        let mut ids = stand_ins_in(&self.value.to_string());
        ids.dedup();
        if ids.is_empty() {
            return Ok(());
        }
        let (name, ids) = (&self.name, ids.join(", "));
        let message = text!("{name} still needs: {ids}.", "{name} 还缺少：{ids}。");
        let fix = text!(
            "Import its setup again, or edit the server.",
            "请再次导入它的设置文件，或编辑该服务器。"
        );
        Err(Problem::new(Code::Placeholder, message).fix(fix))
    }
}

/// The ids, in order.
pub fn stand_ins_in(text: &str) -> Vec<String> {
    STAND_IN.captures_iter(text).map(|found| found[1].to_owned()).collect()
}

/// One that has no answer stays.
pub fn filled_in(text: &str, answers: &Answers) -> String {
    let answer = |found: &Captures| match answers.get(&found[1]) {
        Some(answer) => written_after(&text[..found.get_match().start()], answer),
        None => found[0].to_owned(),
    };
    STAND_IN.replace_all(text, answer).into_owned()
}
