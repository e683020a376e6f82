use mcplumb_clients::Server;
use mcplumb_clients::launch::Gap;
use mcplumb_findings::{Code, Text};
use serde_json::json;

use super::*;
use crate::diagnosis::Suspect;
use crate::scenario::{Scenario, stray};

/// An entry at one moment of an experiment.
struct State {
    entry: Entry,
    launch: Launch,
}

impl State {
    fn local(args: &[&str]) -> Self {
        let scenario = Scenario::command("cursor", &[&["node"], args].concat());
        Self::new(scenario, json!({ "command": "node", "args": args }))
    }

    fn remote(url: &str) -> Self {
        Self::new(Scenario::remote("cursor", url), json!({ "url": url }))
    }

    fn new(scenario: Scenario, value: Value) -> Self {
        let (entry, launch) = scenario.entry_with(|entry| entry.value = value).entry_and_launch();
        Self { entry, launch }
    }

    fn changed(&self) -> Changed<'_> {
        Changed {
            entry: &self.entry,
            launch: &self.launch,
            exact_value: self.entry.value.clone(),
            lost_comments: Vec::new(),
            new_variables: Vec::new(),
        }
    }

    fn may_try(&self, remedy: &Remedy, changed: &Changed) -> Result<(), Reason> {
        may_try(&self.entry, &self.entry.value, &self.launch, remedy, changed)
    }

    /// With the remedy that names the new entry.
    fn may_become(&self, changed: &Changed) -> Result<(), Reason> {
        self.may_try(&Remedy::Server(Box::new(changed.entry.server.clone())), changed)
    }
}

fn rewrite(text: &str, reading: Reading) -> Remedy {
    Remedy::Rewrite { source: "cursor:user".into(), text: text.into(), reading }
}

#[test]
fn syntax_is_repaired_unasked_only_with_certainty_and_without_loss() {
    let source = State::local(&[]).entry.source;
    let decide = |remedy| of_syntax(&source, r#"{"a": 1,}"#, &remedy);
    assert_eq!(decide(rewrite(r#"{"a": 1}"#, Reading::OnlyOne)), Decision::Automatic);
    assert_eq!(decide(Remedy::PlainUtf8 { source: source.id() }), Decision::Automatic);
    assert_eq!(decide(rewrite(r#"{"a": 1}"#, Reading::Guessed)), Decision::Offered(Reason::Guess));
    assert_eq!(decide(rewrite("{}", Reading::OnlyOne)), Decision::Offered(Reason::Loses));
}

#[test]
fn nothing_is_automatic_in_a_shared_file_or_in_one_that_is_not_read() {
    let mut shared = State::local(&[]);
    shared.entry.source.shared = true;
    let mut unread = State::local(&[]);
    unread.entry.source.unread = Some(Text::same("It is not trusted."));
    for (state, reason) in [(shared, Reason::SharedFile), (unread, Reason::NotInUse)] {
        let remedy = rewrite("{}", Reading::OnlyOne);
        assert_eq!(of_syntax(&state.entry.source, "{,}", &remedy), Decision::Offered(reason));
        assert_eq!(may_experiment(&state.entry, &state.launch), Err(reason));
    }
}

#[test]
fn an_experiment_needs_a_server_that_is_on_and_a_launch_like_the_clients() {
    let State { mut entry, mut launch } = State::local(&[]);
    assert_eq!(may_experiment(&entry, &launch), Ok(()));
    launch.gaps.push(Gap::Sandbox);
    assert_eq!(may_experiment(&entry, &launch), Err(Reason::NotAsClient));
    entry.enabled = false;
    assert_eq!(may_experiment(&entry, &launch), Err(Reason::NotInUse));
}

#[test]
fn only_the_values_that_a_remedy_names_may_go() {
    let old = State::local(&["~/a.js", "--fast"]);
    let meant = State::local(&["/home/me/a.js", "--fast"]);
    let remedy = Remedy::Server(Box::new(meant.entry.server.clone()));
    assert_eq!(old.may_try(&remedy, &meant.changed()), Ok(()));

    let without_the_flag = State::local(&["/home/me/a.js"]);
    assert_eq!(old.may_try(&remedy, &without_the_flag.changed()), Err(Reason::Loses));
    let without_a_comment = Changed { lost_comments: vec!["// why".into()], ..meant.changed() };
    assert_eq!(old.may_try(&remedy, &without_a_comment), Err(Reason::Loses));
}

#[test]
fn some_kinds_of_remedy_are_never_tried() {
    let state = State::local(&[]);
    for (remedy, reason) in [
        (Remedy::Substitute(Box::default()), Reason::Substitute),
        (Remedy::Rename("other".into()), Reason::Loses),
        (Remedy::DisableTool("search".into()), Reason::Loses),
        (Remedy::Respell(Respelling::SwitchOff { key: "disabled".into() }), Reason::NotTried),
    ] {
        assert_eq!(state.may_try(&remedy, &state.changed()), Err(reason));
    }
}

#[test]
fn a_server_with_another_clients_off_switch_is_not_started() {
    for (key, off) in [("disabled", true), ("enabled", false)] {
        let mut state = State::local(&[]);
        state.entry.value[key] = off.into();
        assert_eq!(state.may_become(&state.changed()), Err(Reason::NotTried), "{key}");
        state.entry.value[key] = (!off).into();
        assert_eq!(state.may_become(&state.changed()), Ok(()), "{key}");
    }
}

#[test]
fn a_trial_hands_no_secret_to_anyone_new() {
    let old = State::remote("https://example.test/sse");
    let same_origin = State::remote("https://example.test/mcp");
    assert_eq!(old.may_become(&same_origin.changed()), Ok(()));

    let other_origin = State::remote("https://example.test:8443/mcp");
    assert_eq!(old.may_become(&other_origin.changed()), Err(Reason::Substitute));
    let with_token = Changed { new_variables: vec!["TOKEN".into()], ..same_origin.changed() };
    assert_eq!(old.may_become(&with_token), Err(Reason::HandsOverVariable));
}

#[test]
fn a_step_may_not_make_the_launch_less_certain() {
    let old = State::local(&["${REGION}"]);
    let unresolved = State::local(&["${env:REGION}"]);
    assert_eq!(old.may_become(&unresolved.changed()), Err(Reason::NotTried));

    let mut with_gap = State::local(&["north"]);
    with_gap.launch.gaps.push(Gap::LoginShell);
    assert_eq!(old.may_become(&with_gap.changed()), Err(Reason::NotAsClient));
}

#[test]
fn a_stray_is_tried_only_from_a_file_of_the_users_that_its_client_opens() {
    let moved = State::local(&[]);
    let decide = |stray: &Stray| may_try_stray(stray, &moved.changed(), Reading::OnlyOne);
    let mut stray = stray();
    assert_eq!(decide(&stray), Ok(()));
    stray.is_in_separate_file = true;
    assert_eq!(decide(&stray), Err(Reason::SeparateFile));
    stray.shared = true;
    assert_eq!(decide(&stray), Err(Reason::SharedFile));
}

#[test]
fn a_stray_is_tried_only_if_it_arrives_as_it_was() {
    let stray = stray();
    let decide = |moved: &Changed| may_try_stray(&stray, moved, Reading::OnlyOne);
    let mut moved = State::local(&[]);
    assert_eq!(may_try_stray(&stray, &moved.changed(), Reading::Guessed), Err(Reason::Guess));

    let emptied = Changed { exact_value: json!({}), ..moved.changed() };
    assert_eq!(decide(&emptied), Err(Reason::Loses));
    let with_token = Changed { new_variables: vec!["TOKEN".into()], ..moved.changed() };
    assert_eq!(decide(&with_token), Err(Reason::HandsOverVariable));

    moved.entry.other_keys.push("readOnly".into());
    assert_eq!(decide(&moved.changed()), Err(Reason::UnknownKey));
    moved.entry.name = "renamed".into();
    assert_eq!(decide(&moved.changed()), Err(Reason::Loses));
}

#[test]
fn a_proof_is_automatic_unless_one_of_its_steps_is_a_guess() {
    let step = |remedy: fn(Box<Server>) -> Remedy| Mend {
        suspect: Suspect { code: Code::PackedCommand, subject: String::new() },
        remedy: remedy(Box::default()),
    };
    let decide = |steps: &[Mend]| of_experiment(Outcome::of_proof(steps));
    assert_eq!(decide(&[step(Remedy::Server)]), Decision::Automatic);
    assert_eq!(
        decide(&[step(Remedy::Server), step(Remedy::Guess)]),
        Decision::Offered(Reason::Guess)
    );
}

#[test]
fn no_other_outcome_is_automatic() {
    for (outcome, reason) in [
        (Outcome::Barred(Reason::SharedFile), Reason::SharedFile),
        (Outcome::WorksUnchanged, Reason::Works),
        (Outcome::StillFails, Reason::DidNotHelp),
        (Outcome::WorksWithout, Reason::NotNeeded),
    ] {
        assert_eq!(of_experiment(outcome), Decision::Offered(reason));
    }
}
