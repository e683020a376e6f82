//! Reads the variables in which users name their proxy and their certificates.

/// An entry hands a variable over under this prefix where its client would withhold the variable
/// itself.
const FORWARDED_PREFIX: &str = "MCPLUMB_CLIENT_";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    /// As the environment spells it.
    pub name: String,
    pub value: String,
}

/// Looks under each spelling of `name`, which is in upper case.
pub fn find(name: &str, environment: impl Fn(&str) -> Option<String>) -> Option<Variable> {
    for name in [name.to_owned(), name.to_lowercase(), format!("{FORWARDED_PREFIX}{name}")] {
        // A client leaves a reference to a variable that it lacks as it was written.
        if let Some(value) = environment(&name)
            && !value.is_empty()
            && !value.starts_with("${")
        {
            return Some(Variable { name, value });
        }
    }
    None
}

/// The value in this process's environment, under any spelling.
pub fn variable(name: &str) -> Option<String> {
    Some(find(name, own_environment)?.value)
}

pub fn own_environment(name: &str) -> Option<String> {
    std::env::var(name).ok()
}
