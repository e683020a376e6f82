//! Why a local server does not start, or does not stop.

pub mod vague_words;

rules! {
    not_a_program,
    cut_by_cmd,
    windows_script,
    packed_command,
    odd_words,
    windows_wrapper,
    wsl_node,
    wsl_variables,
    docker_flags,
    command_off_path,
    wrong_interpreter,
    missing_variable,
    relative_path,
    command_missing,
    own_words,
    reports_error,
    slow_start,
    outlives_input,
}

pub(super) use reports_error::complaint;
