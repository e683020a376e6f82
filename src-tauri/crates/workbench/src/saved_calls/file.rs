//! Saved calls as a file for a server's CI. It holds a reference to a variable in place of each
//! secret.

use std::path::Path;

use mcplumb_findings::{Code, Problem, Result, ServerId, mask, text};

use super::format::{self, FileCall, cannot_be_run};
use super::references::{References, fill_in, refers_to};
use super::{Expectation, SavedCall, SavedCalls};
use crate::target::Target;

impl SavedCalls {
    pub async fn as_file(&self) -> Result<String> {
        self.secrets.remember_all().await;
        let mut references = References::default();
        let (mut calls, mut variables) = (self.stored_calls(&[]).await?, Vec::new());
        for call in &mut calls {
            variables.extend(references.put_into(call));
        }
        variables.sort();
        variables.dedup();
        Ok(format::write(calls, variables))
    }

    /// The calls with these names, or all, ready to run on this machine. `instead` takes the place of
    /// their own servers, whose secrets are then not needed.
    pub async fn read_file(
        &self,
        text: &str,
        names: &[String],
        instead: Option<&Target>,
    ) -> Result<Vec<SavedCall>> {
        let mut calls = Vec::new();
        for FileCall { mut call, variables } in format::read(text, instead)? {
            if !names.is_empty() && !names.contains(&call.name) {
                continue;
            }
            if let Some(target) = instead {
                call.call.target = target.clone();
            }
            for variable in &variables {
                match self.surroundings.host.var(variable) {
                    // Even where no call reads it, the server may have inherited it.
                    Some(value) => {
                        mask::remember(value);
                        fill_in(&mut call, variable, value);
                    }
                    None if refers_to(&call, variable) => return Err(unset(&call.name, variable)),
                    None => {}
                }
            }
            Expectation::parse(call.expected.as_deref()).map_err(|problem| Problem {
                message: cannot_be_run(&call.name, &problem.message),
                ..problem
            })?;
            if instead.is_none()
                && may_be_from_elsewhere(&call)
                && !self.was_saved_here(&call).await?
            {
                self.bind_to_this_checkout(&mut call).await;
            }
            calls.push(call);
        }
        Ok(calls)
    }

    /// It is an error not to know: a call whose own project is gone must never go to the one at
    /// hand.
    async fn was_saved_here(&self, call: &SavedCall) -> Result<bool> {
        for own in self.stored_calls(&[]).await? {
            let is_tied_alike = own.server == call.server && own.folder == call.folder;
            if is_tied_alike && (place_of(&own).is_some() || own.name == call.name) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// A file from another machine is run in a checkout of its project, so its short names mean
    /// what they mean here.
    async fn bind_to_this_checkout(&self, saved: &mut SavedCall) {
        saved.folder = Some(self.surroundings.here().to_owned());
        if let Target::Entry { id } = &saved.call.target
            && let Ok(entry) = self.files.find_entry(id).await
        {
            saved.server = Some(entry.identity());
        }
    }
}

/// Its place is not on this machine. A typed-in address needs none.
fn may_be_from_elsewhere(saved: &SavedCall) -> bool {
    if let Target::Direct { server } = &saved.call.target
        && server.is_remote()
    {
        return false;
    }
    !place_of(saved).is_some_and(Path::exists)
}

/// The folder or file that the call is tied to.
fn place_of(saved: &SavedCall) -> Option<&Path> {
    match &saved.server {
        Some(ServerId::Entry { file, project, .. }) => {
            Some(Path::new(project.as_ref().unwrap_or(file)))
        }
        _ => saved.folder.as_deref(),
    }
}

fn unset(call: &str, variable: &str) -> Problem {
    let message = text!(
        "The call {call} reads a secret from the variable {variable}, which is not set. Nothing \
         was run.",
        "调用 {call} 要从变量 {variable} 读取密钥，而该变量未设置。未运行任何调用。"
    );
    Problem::new(Code::UnsetVariable, message)
        .fix(text!("Set {variable} and try again.", "请设置 {variable} 后重试。"))
}
