//! One file per rule, with its tests. `literal_tilde.rs` is a good one to copy.
//!
//! Adding a rule means a code in `findings/src/code.rs`, a file here, and its line below.

use crate::rule::Rule;

macro_rules! rules {
    ($($rule:ident,)*) => {
        $(mod $rule;)*
        pub const RULES: &[Rule] = &[$($rule::RULE),*];
    };
}

// In the order of the chain: where several explain a failure, the first is the one reported.
rules! {
    stale_tap,
    shadowed,
    shared_secret,
    control_character,
    literal_tilde,
    unresolved_variable,
    placeholder,
    packed_command,
    windows_wrapper,
    docker_flags,
    command_off_path,
    wrong_interpreter,
    missing_variable,
    relative_path,
    python_sdk_2,
    missing_module,
    slow_start,
    outlives_input,
    length_framing,
    stdout_junk,
    rpc_misuse,
    accept_header,
    wrong_address,
    needs_sign_in,
    buffered_stream,
    proxy_intercepts,
    session_expired,
    era_mismatch,
    dies_on_discover,
    invalid_schema,
    root_union,
    openai_schema,
    tool_name_length,
    tool_name_characters,
    tool_name_collision,
    output_dialect,
    header_annotation,
    tool_changed,
    bad_arguments,
    result_shape,
    result_too_large,
    unwritable_folder,
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn every_rule_has_a_code_with_a_layer() {
        for rule in RULES {
            assert!(rule.code.layer().is_some(), "{} has no layer", rule.code);
        }
    }

    #[test]
    fn no_two_rules_share_a_code() {
        let mut codes = HashSet::new();
        for rule in RULES {
            assert!(codes.insert(rule.code), "{} is the code of two rules", rule.code);
        }
    }
}
