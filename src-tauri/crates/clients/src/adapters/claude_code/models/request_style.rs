//! What Claude Code 2.1.358 adds to a request, as seen from a gateway. A `system` message among the
//! others and deferred tools are left out, since it drops those by itself when they are refused.

use mcplumb_models::{Api, Feature, FeatureSwitch, RequestStyle};
use serde_json::{Value, json};

use super::known_models::{Thinking, Treatment, treatment_of};
use super::{CUSTOM_HEADERS, settings_file};
use crate::client::Search;
use crate::{Host, Pair};

/// What an alias stands for where no variable says otherwise.
const BUILT_IN_MODELS: [(&str, &str); 4] = [
    ("opus", "claude-opus-5-6"),
    ("sonnet", "claude-sonnet-5-6"),
    ("haiku", "claude-haiku-5-5"),
    ("fable", "claude-fable-5-2"),
];
const OUTPUT_LIMIT: &str = "CLAUDE_CODE_MAX_OUTPUT_TOKENS";
const THINKING: &str = "thinking";
const SMALLEST_THINKING_BUDGET: u64 = 1024;

pub fn of(search: &mut Search, written_model: &str) -> RequestStyle {
    let settings = search.value(&settings_file(search.host), &[]);
    let variable = |name: &str| variable(&settings["env"], search.host, name);
    let model = named_by_alias(written_model, variable);
    let sent = without_context_size(&model);
    let treatment = treatment_of(sent);
    let mut features = features(treatment, &settings, variable);
    let wants_large_context = sent != model || without_context_size(written_model) != written_model;
    if wants_large_context && !treatment.has_large_context {
        features.push(Feature {
            name: "context-1m-2025-08-07, for the model's [1m]".into(),
            ..Feature::of_betas(&["context-1m-2025-08-07"])
        });
    }
    RequestStyle {
        query: vec![("beta".into(), "true".into())],
        headers: custom_headers(&variable(CUSTOM_HEADERS)),
        model: Some(sent.to_owned()),
        features,
        proxy: None,
    }
}

fn features(model: Treatment, settings: &Value, variable: impl Fn(&str) -> String) -> Vec<Feature> {
    let unless = |name: &str, feature: Feature| {
        let is_off =
            ["1", "true", "yes", "on"].contains(&variable(name).trim().to_lowercase().as_str());
        let switch = FeatureSwitch::Variable(format!("{name}=1"));
        if is_off { None } else { Some(feature.switched_off_by(switch)) }
    };
    let limit = variable(OUTPUT_LIMIT).parse().unwrap_or(model.output_limit);
    let lower_limit = |tokens| FeatureSwitch::Variable(format!("{OUTPUT_LIMIT}={tokens}"));
    let always: &[_] = if model.effort.is_none() {
        &["claude-code-20250219"]
    } else {
        &["claude-code-20250219", "effort-2025-11-24"]
    };
    let mut features = vec![
        Feature::of_betas(always),
        Feature::tools(Api::Anthropic),
        Feature::metadata(),
        Feature::output_limit(Api::Anthropic, limit, lower_limit),
    ];
    let cached = unless("DISABLE_PROMPT_CACHING", Feature::cached_prompt());
    features.push(cached.unwrap_or(Feature::plain_prompt()));
    if model.thinking == Thinking::None {
        return features;
    }
    let interleaved = Feature::of_betas(&["interleaved-thinking-2025-05-14"]);
    features.extend(unless("DISABLE_INTERLEAVED_THINKING", interleaved));
    let is_wanted =
        model.thinking == Thinking::Always || settings["alwaysThinkingEnabled"] != false;
    let may_think = is_wanted && variable("MAX_THINKING_TOKENS") != "0";
    if may_think && limit > SMALLEST_THINKING_BUDGET {
        let thinking = if model.thinking == Thinking::WithBudget {
            json!({ "type": "enabled", "budget_tokens": SMALLEST_THINKING_BUDGET })
        } else {
            json!({ "type": "adaptive" })
        };
        let thinking = Feature::member(THINKING, thinking);
        features.extend(unless("CLAUDE_CODE_DISABLE_THINKING", thinking));
    }
    if let Some(usual) = model.effort {
        let usual = settings["effortLevel"]
            .as_str()
            .filter(|_| model.reads_effort_setting)
            .unwrap_or(usual);
        features.extend(effort(&variable("CLAUDE_CODE_EFFORT_LEVEL"), usual));
    }
    let is_thinking = features.iter().any(|feature| feature.name == THINKING);
    let experiments = experiments(model, is_thinking);
    features.extend(unless("CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS", experiments));
    features
}

fn effort(chosen: &str, usual: &str) -> Option<Feature> {
    let level = match chosen {
        "unset" | "auto" => return None,
        "" => usual,
        level => level,
    };
    let feature =
        Feature::new("output_config.effort", json!({ "output_config": { "effort": level } }));
    Some(feature.switched_off_by(FeatureSwitch::Variable("CLAUDE_CODE_EFFORT_LEVEL=unset".into())))
}

fn experiments(model: Treatment, is_thinking: bool) -> Feature {
    let mut betas = vec![
        "context-management-2025-06-27",
        "thinking-token-count-2026-05-13",
        "advanced-tool-use-2025-11-20",
    ];
    betas.extend(model.betas);
    Feature {
        name: format!("context_management, {}", betas.join(", ")),
        // Its own edit needs thinking, which the search for a refused feature takes away.
        members: if is_thinking {
            json!({ "context_management": { "edits": [] } })
        } else {
            Value::Null
        },
        is_dropped_by_client: true,
        ..Feature::of_betas(&betas)
    }
}

/// The settings beat the environment. Empty if neither has it.
pub fn variable(env: &Value, host: &Host, name: &str) -> String {
    match &env[name] {
        Value::Null => host.var(name).unwrap_or_default().to_owned(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// One `Name: value` on each line.
fn custom_headers(lines: &str) -> Vec<(String, String)> {
    let pairs = lines.lines().filter_map(|line| Pair::parse(line, ':'));
    pairs.map(|pair| (pair.name, pair.value)).collect()
}

pub fn is_anthropics(written: &str) -> bool {
    let name = without_context_size(written);
    name.starts_with("claude-")
        || ["default", "best", "opusplan"].contains(&name)
        || BUILT_IN_MODELS.iter().any(|(alias, _)| *alias == name)
}

/// A name that is no alias stands for itself.
fn named_by_alias(written: &str, variable: impl Fn(&str) -> String) -> String {
    let name = match without_context_size(written) {
        "" | "default" => "opus",
        name => name,
    };
    let Some((_, built_in)) = BUILT_IN_MODELS.iter().find(|(alias, _)| *alias == name) else {
        return name.to_owned();
    };
    let own = variable(&format!("ANTHROPIC_DEFAULT_{}_MODEL", name.to_uppercase()));
    if own.is_empty() { (*built_in).to_owned() } else { own }
}

fn without_context_size(model: &str) -> &str {
    model.trim_end_matches("[1m]").trim_end_matches("[1M]")
}
