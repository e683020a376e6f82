//! What a user can do about a finding that has no fix, or whose fix they do not want.

use mcplumb_clients::Server;
use mcplumb_findings::{Code, Layer};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", content = "field", rename_all = "kebab-case")]
pub enum NextStep {
    /// In the entry's form.
    Edit(FormField),
    /// As text, for what the form has no field for.
    EditFile,
    Accept,
    GiveInput,
    SwitchOn,
    SignIn,
    /// Only the client's own traffic can tell more.
    Record,
    /// The fault is in what the server sent.
    ShowFrames,
    OpenModels,
    /// Once the advice has been followed outside mcplumb.
    CheckAgain,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", content = "which", rename_all = "kebab-case")]
pub enum FormField {
    Name,
    Transport,
    Command,
    /// One past the last stands for a new one.
    Argument(usize),
    /// It need not be there yet. An empty name stands for a new one.
    Variable(String),
    Folder,
    Url,
    /// It need not be there yet. An empty name stands for a new one.
    Header(String),
    Timeout,
    StartupTimeout,
}

impl FormField {
    /// Where `server` has this value.
    pub(crate) fn holding(server: &Server, value: &str) -> Option<Self> {
        if let Some(local) = server.as_local() {
            if local.command == value {
                return Some(Self::Command);
            }
            if let Some(index) = local.args.iter().position(|arg| arg == value) {
                return Some(Self::Argument(index));
            }
            if local.cwd.as_deref() == Some(value) {
                return Some(Self::Folder);
            }
            let variable = local.env.iter().find(|pair| pair.value == value)?;
            return Some(Self::Variable(variable.name.clone()));
        }
        let remote = server.as_remote()?;
        if remote.url == value {
            return Some(Self::Url);
        }
        let header = remote.headers.iter().find(|pair| pair.value == value)?;
        Some(Self::Header(header.name.clone()))
    }
}

impl NextStep {
    /// For a finding whose rule names no step, and blames no value.
    pub(crate) fn usual_for(code: Code, layer: Layer) -> Self {
        match code {
            Code::NotAccepted => Self::Accept,
            Code::NeedsInput => Self::GiveInput,
            Code::UndeclaredInput => Self::EditFile,
            Code::NeedsSignIn | Code::SignIn => Self::SignIn,
            Code::BadName | Code::ToolNameLength => Self::Edit(FormField::Name),
            Code::TypeMissing | Code::TypeSpelling | Code::RemoteUnsupported => {
                Self::Edit(FormField::Transport)
            }
            Code::NoCommand
            | Code::CommandNotFound
            | Code::CommandOffPath
            | Code::NotExecutable
            | Code::SpawnFailed
            | Code::InterpreterMissing
            | Code::WrongInterpreter
            | Code::PackedCommand
            | Code::WindowsWrapper
            | Code::ScriptAsCommand
            | Code::WslNode
            | Code::Exited => Self::Edit(FormField::Command),
            Code::HttpGateway | Code::HttpStatus => Self::CheckAgain,
            Code::CwdMissing => Self::Edit(FormField::Folder),
            Code::SlowStart => Self::Edit(FormField::StartupTimeout),
            Code::MissingVariable | Code::WslVariables => {
                Self::Edit(FormField::Variable(String::new()))
            }
            Code::HttpUnauthorized | Code::HttpForbidden => {
                Self::Edit(FormField::Header("Authorization".into()))
            }
            Code::AcceptHeader => Self::Edit(FormField::Header("Accept".into())),
            Code::BadUrl
            | Code::Unreachable
            | Code::WrongAddress
            | Code::NotMcp
            | Code::Tls
            | Code::HttpNotFound
            | Code::HttpMethod
            | Code::HttpRedirect => Self::Edit(FormField::Url),
            _ => match layer {
                Layer::File | Layer::Entry => Self::EditFile,
                Layer::Launch => Self::CheckAgain,
                Layer::Model => Self::OpenModels,
                Layer::Transport | Layer::Handshake | Layer::Tools | Layer::Results => {
                    Self::ShowFrames
                }
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnose;
    use crate::scenario::Scenario;

    fn first_step(scenario: Scenario) -> NextStep {
        scenario.with_case(diagnose).remove(0).next_step
    }

    #[test]
    fn a_blamed_value_leads_to_its_field() {
        let tilde = Scenario::command("codex", &["node", "--fast", "~/server.js"]);
        assert_eq!(first_step(tilde), NextStep::Edit(FormField::Argument(1)));
    }

    #[test]
    fn a_failure_that_no_rule_explains_leads_to_the_field_of_its_kind() {
        let remote = Scenario::remote("codex", "http://127.0.0.1:1/mcp").fails(Code::Unreachable);
        assert_eq!(first_step(remote), NextStep::Edit(FormField::Url));
    }
}
