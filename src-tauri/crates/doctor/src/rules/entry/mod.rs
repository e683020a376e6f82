//! What is written in the entry.

rules! {
    stale_tap,
    shadowed,
    shared_secret,
    control_character,
    env_file,
    literal_tilde,
    unix_path,
    percent_variable,
    unresolved_variable,
    placeholder,
}
