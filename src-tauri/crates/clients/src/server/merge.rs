//! Joining a form's values with what was written to its entry meanwhile.

use super::{LocalCommand, Pair, RemoteAddress, Server, ServerKind};

/// Remembers the fields that both have changed. There the form's value stands.
#[derive(Default)]
struct Merger {
    conflicts: Vec<String>,
}

impl Server {
    /// `self` was typed into a form that began as `opened`. Returns the fields in conflict too.
    pub fn merged_with(&self, opened: &Self, now: &Self) -> (Self, Vec<String>) {
        let mut merger = Merger::default();
        let kind = match (&opened.kind, &self.kind, &now.kind) {
            (ServerKind::Local(old), ServerKind::Local(typed), ServerKind::Local(now)) => {
                merger.local(old, typed, now).into()
            }
            (ServerKind::Remote(old), ServerKind::Remote(typed), ServerKind::Remote(now)) => {
                merger.remote(old, typed, now).into()
            }
            (old, typed, now) => merger.pick("transport", [old, typed, now]),
        };
        let all = [opened, self, now];
        let server = Self {
            kind,
            timeout: merger.pick("timeout", all.map(|it| &it.timeout)),
            startup_timeout: merger.pick("startupTimeout", all.map(|it| &it.startup_timeout)),
            auto_approve: merger.pick("autoApprove", all.map(|it| &it.auto_approve)),
            disabled_tools: merger.pick("disabledTools", all.map(|it| &it.disabled_tools)),
        };
        (server, merger.conflicts)
    }
}

impl Merger {
    fn pick<T: Clone + PartialEq>(&mut self, field: &str, [old, typed, now]: [&T; 3]) -> T {
        if typed == old {
            return now.clone();
        }
        if now != old && now != typed {
            self.conflicts.push(field.to_owned());
        }
        typed.clone()
    }

    fn pairs(&mut self, all: [&Vec<Pair>; 3]) -> Vec<Pair> {
        let [_, typed, now] = all;
        let mut merged = Vec::new();
        let added_meanwhile = now.iter().filter(|it| typed.iter().all(|own| own.name != it.name));
        for Pair { name, .. } in typed.iter().chain(added_meanwhile) {
            let versions = all.map(|pairs| pairs.iter().find(|pair| pair.name == *name));
            merged.extend(self.pick(name, versions.each_ref()).cloned());
        }
        merged
    }

    fn local(
        &mut self,
        old: &LocalCommand,
        typed: &LocalCommand,
        now: &LocalCommand,
    ) -> LocalCommand {
        let all = [old, typed, now];
        LocalCommand {
            command: self.pick("command", all.map(|it| &it.command)),
            args: self.pick("args", all.map(|it| &it.args)),
            env: self.pairs(all.map(|it| &it.env)),
            passed_env: self.pick("passedEnv", all.map(|it| &it.passed_env)),
            cwd: self.pick("cwd", all.map(|it| &it.cwd)),
        }
    }

    fn remote(
        &mut self,
        old: &RemoteAddress,
        typed: &RemoteAddress,
        now: &RemoteAddress,
    ) -> RemoteAddress {
        let all = [old, typed, now];
        // A key goes only to the address that it was entered for.
        if now.url != old.url && typed != old {
            self.conflicts.extend((typed != now).then(|| "url".to_owned()));
            return typed.clone();
        }
        RemoteAddress {
            transport: self.pick("transport", all.map(|it| &it.transport)),
            url: self.pick("url", all.map(|it| &it.url)),
            headers: self.pairs(all.map(|it| &it.headers)),
            env_headers: self.pairs(all.map(|it| &it.env_headers)),
            bearer_env: self.pick("bearerEnv", all.map(|it| &it.bearer_env)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn local(command: &str, env: &[(&str, &str)]) -> Server {
        let env = env.iter().map(|(name, value)| Pair::new(*name, *value)).collect();
        LocalCommand { command: command.into(), env, ..LocalCommand::default() }.into()
    }

    #[test]
    fn each_side_keeps_what_it_changed_and_the_form_wins_a_conflict() {
        let opened = local("a", &[("GONE", "1"), ("BOTH", "1")]);
        let typed = local("a", &[("GONE", "1"), ("BOTH", "2"), ("MINE", "1")]);
        let now = local("b", &[("BOTH", "3"), ("THEIRS", "1")]);
        let merged = local("b", &[("BOTH", "2"), ("MINE", "1"), ("THEIRS", "1")]);
        assert_eq!(typed.merged_with(&opened, &now), (merged, vec!["BOTH".to_owned()]));
    }

    #[test]
    fn a_typed_key_does_not_go_to_an_address_that_was_changed_meanwhile() {
        let headers = vec![Pair::new("X-Key", "k")];
        let typed = Server::from(RemoteAddress { headers, ..RemoteAddress::new("http://a") });
        let merged = typed.merged_with(&Server::remote("http://a"), &Server::remote("http://b"));
        assert_eq!(merged, (typed, vec!["url".to_owned()]));
    }
}
