//! How Claude Code 2.1.358 treats each model that it knows, as seen from a gateway.

const TOOL_CHANGES: &str = "mid-conversation-tool-changes-2026-07-01";
const PER_TURN: &str = "per-turn-control-2026-07-01";

#[derive(Clone, Copy)]
pub struct Treatment {
    pub output_limit: u64,
    pub thinking: Thinking,
    pub effort: Option<&'static str>,
    pub reads_effort_setting: bool,
    /// Beside the experimental betas that all models with thinking get.
    pub betas: &'static [&'static str],
    /// Otherwise `[1m]` asks for the large context with a beta.
    pub has_large_context: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Thinking {
    None,
    WithBudget,
    Adaptive,
    /// The setting `alwaysThinkingEnabled` does not switch it off.
    Always,
}

const UNKNOWN: Treatment = Treatment {
    output_limit: 32_000,
    thinking: Thinking::Adaptive,
    effort: Some("high"),
    reads_effort_setting: true,
    betas: &[TOOL_CHANGES],
    has_large_context: false,
};
const LARGE: Treatment = Treatment { output_limit: 64_000, has_large_context: true, ..UNKNOWN };
const FABLE: Treatment = Treatment { thinking: Thinking::Always, ..LARGE };
const NEWEST: Treatment = Treatment {
    output_limit: 128_000,
    effort: Some("medium"),
    reads_effort_setting: false,
    betas: &[TOOL_CHANGES, PER_TURN],
    ..FABLE
};
const WITH_BUDGET: Treatment =
    Treatment { thinking: Thinking::WithBudget, effort: None, betas: &[], ..UNKNOWN };

/// By what follows `claude-`. The first that fits counts.
const KNOWN: [(&[&str], Treatment); 11] = [
    (&["opus-5-5", "opus-5-6", "sonnet-5-5", "sonnet-5-6", "haiku-5-5", "fable-5-2"], NEWEST),
    (&["fable-5-1"], Treatment { betas: NEWEST.betas, ..FABLE }),
    (&["fable-5"], FABLE),
    (&["opus-5", "opus-4-8"], LARGE),
    (&["sonnet-5"], Treatment { betas: &[], ..LARGE }),
    (&["opus-4-7"], Treatment { effort: Some("xhigh"), betas: &[], ..LARGE }),
    (&["opus-4-6"], Treatment { output_limit: 64_000, betas: &[], ..UNKNOWN }),
    (&["sonnet-4-6"], Treatment { betas: &[], ..UNKNOWN }),
    (&["opus-4-5"], Treatment { effort: Some("high"), ..WITH_BUDGET }),
    (&["opus-4", "sonnet-4", "haiku-4"], WITH_BUDGET),
    (&["3-"], Treatment { output_limit: 8192, thinking: Thinking::None, ..WITH_BUDGET }),
];

/// A gateway's name for a model, such as `anthropic/claude-opus-5.6`, is known too.
pub fn treatment_of(model: &str) -> Treatment {
    let model = model.to_lowercase().replace('.', "-");
    let Some((_, name)) = model.split_once("claude-") else { return UNKNOWN };
    let found = KNOWN.iter().find(|(starts, _)| starts.iter().any(|start| name.starts_with(start)));
    found.map_or(UNKNOWN, |(_, treatment)| *treatment)
}
