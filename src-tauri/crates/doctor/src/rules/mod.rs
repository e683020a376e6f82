//! One file per rule. Adding a rule means a file here and its line below.

use mcplumb_clients::{Api, Server};
use mcplumb_findings::{Code, mask, text};
use mcplumb_mcp::{Content, Envelope, Kind};
use serde_json::Value;

use crate::{Case, Hit, Remedy, Rule, Seen, Setup, Weight};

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

fn is_api_character(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_' || letter == '-'
}
