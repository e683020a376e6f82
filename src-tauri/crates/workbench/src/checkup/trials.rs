//! Experiments that tell one cause from another. They start only the user's own server, and contact only its origin.

use std::path::{Path, PathBuf};
use std::time::Duration;

use futures_util::future::join_all;
use mcplumb_clients::{Server, Transport};
use mcplumb_doctor::{Seen, Trials};
use mcplumb_mcp::{Content, MODERN, Program, REVISIONS, Route};
use mcplumb_traffic::Origin;

use crate::Workbench;
use crate::probe::Visit;
use crate::shell::Variables;
use crate::target::Resolved;

const QUICK: Duration = Duration::from_secs(5);
const INTERPRETERS: [&str; 6] = ["node", "python3", "python", "java", "php", "ruby"];

/// Where a tap has seen the client start this server, its real PATH and folder beat our model of them.
pub(super) fn as_last_seen(resolved: &mut Resolved, recorded: &[Seen]) -> Option<()> {
    let start = recorded.iter().find(|seen| seen.frame.content == Content::Start)?;
    let start: serde_json::Value = serde_json::from_slice(&start.frame.bytes).ok()?;
    if !resolved.server.env.iter().any(|pair| pair.name.eq_ignore_ascii_case("PATH")) {
        resolved.launch.env.retain(|name, _| !name.eq_ignore_ascii_case("PATH"));
        resolved.launch.env.insert("PATH".into(), start["path"].as_str()?.into());
    }
    resolved.launch.cwd =
        Some(PathBuf::from(start["cwd"].as_str()?)).filter(|cwd| cwd.is_dir() && resolved.server.cwd.is_none())?;
    Some(())
}

impl Workbench {
    /// What can be learnt without starting anything.
    pub(crate) fn look_around(&self, resolved: &Resolved) -> Trials {
        let (server, cwd) = (&resolved.launch.server, &resolved.launch.cwd);
        let wrapper = resolved.entry.as_ref().and_then(|entry| entry.wrapper.as_ref());
        let folders = [
            Some(self.here()),
            Some(self.surroundings.host.home.clone()),
            resolved.entry.as_ref().and_then(|entry| entry.source.file.parent().map(PathBuf::from)),
        ];
        let is_script = |word: &str| {
            Path::new(word).extension().is_some_and(|ending| {
                ["py", "js", "mjs", "cjs", "ts", "php", "jar", "sh"].iter().any(|known| ending == *known)
            })
        };
        let is_path = |word: &str| {
            word.starts_with("./")
                || word.starts_with("../")
                || word.starts_with(".\\")
                || (is_script(word) && !word.starts_with(['-', '@', '~', '$']) && !word.contains([':', ' ']))
        };
        // These take paths from a folder of their own, or from inside a container.
        let has_own_folder = server
            .args
            .iter()
            .any(|arg| ["--directory", "--project", "--prefix", "--cwd", "-C", "--rm"].contains(&arg.as_str()));
        let words = [&server.command].into_iter().filter(|command| command.contains('/')).chain(&server.args);
        let misplaced = words.filter(|word| {
            !has_own_folder && Path::new(word).is_relative() && is_path(word) && !cwd.join(word).exists()
        });
        Trials {
            tap_is_missing: wrapper.is_some_and(|wrapper| {
                Program { command: (&wrapper.program).into(), ..resolved.program() }.resolve().is_none()
            }),
            misplaced: misplaced
                .map(|word| {
                    (
                        word.clone(),
                        folders
                            .iter()
                            .flatten()
                            .map(|folder| folder.join(word).components().collect::<PathBuf>())
                            .find(|path| path.exists()),
                    )
                })
                .collect(),
            ..Trials::default()
        }
    }

    pub(super) async fn try_things(&self, resolved: &Resolved, visit: &Visit, limit: Duration) -> Trials {
        let mut trials = self.look_around(resolved);
        let failure = visit.probed.failure.as_ref().map(|failure| failure.code);
        match (failure, resolved.server.is_remote()) {
            (Some("not-accepted"), _) => return trials,
            (None, _) => {
                if visit.probed.startup > Some(resolved.launch.startup_limit) {
                    trials.warm_startup = self.visit(resolved, Some(limit), None).await.probed.startup;
                }
                let is_modern = visit.greeting.as_ref().is_some_and(|(greeting, _)| greeting.revision == MODERN);
                if is_modern && !resolved.client().is_some_and(|client| client.habits.discovers) {
                    trials.legacy_refusal =
                        self.visit(resolved, Some(limit), Some(REVISIONS[3].into())).await.probed.failure;
                }
            }
            (Some("command-not-found"), false) => {
                trials.command_in_shell =
                    Program { env: Some(self.shell_variables().await.clone()), ..resolved.program() }.resolve()
            }
            (Some(code), false) => {
                let recording = self.recorder.open(resolved.label(Origin::Probe));
                trials.answers_length_framing = code == "no-answer"
                    && mcplumb_mcp::answers_length_framing(
                        &resolved.program(),
                        &recording.observer(),
                        QUICK.min(limit),
                    )
                    .await;
                if !trials.answers_length_framing {
                    self.compare_with_shell(
                        resolved,
                        if code == "no-answer" { QUICK.min(limit) } else { limit },
                        &mut trials,
                    )
                    .await;
                }
            }
            (Some("unreachable" | "http-unauthorized" | "http-forbidden" | "http-not-acceptable"), true) => {}
            (Some(_), true) => trials.working_address = self.find_address(resolved, QUICK.min(limit)).await,
        }
        if resolved.server.is_remote() {
            trials.proxy_failure = self.compare_routes(resolved, visit, QUICK.min(limit)).await;
        }
        trials
    }

    /// Halves the differences until only the variables that matter are left.
    async fn compare_with_shell(&self, resolved: &Resolved, limit: Duration, trials: &mut Trials) {
        let shell = self.shell_variables().await;
        let is_noise = |name: &str| {
            ["_", "PWD", "OLDPWD", "SHLVL"].contains(&name) || resolved.server.env.iter().any(|own| own.name == name)
        };
        let differing =
            shell.iter().filter(|(name, value)| !is_noise(name) && resolved.launch.env.get(*name) != Some(value));
        let mut needed: Vec<_> = differing.map(|(name, value)| (name.clone(), value.clone())).collect();
        let works = async |variables: &[(String, String)]| {
            let mut trial = resolved.clone();
            trial.launch.env.extend(variables.iter().cloned());
            self.visit(&trial, Some(limit), None).await.works()
        };
        // Without this second try, a server that fails only now and then would blame a variable.
        if needed.is_empty() || !works(&needed).await || works(&[]).await {
            return;
        }
        let mut size = needed.len();
        while size > 1 {
            size = size.div_ceil(2);
            let mut start = 0;
            while start < needed.len() {
                let without = [&needed[..start], &needed[(start + size).min(needed.len())..]].concat();
                if !without.is_empty() && works(&without).await { needed = without } else { start += size }
            }
        }
        trials.needed_variables = needed.into_iter().collect::<Variables>();
        let find = |name: &str, env: &Variables| {
            Program { command: name.into(), env: Some(env.clone()), ..resolved.program() }.resolve()
        };
        let names = [resolved.launch.server.command.as_str()].into_iter().chain(INTERPRETERS);
        trials.interpreters = names
            .filter_map(|name| find(name, &resolved.launch.env).zip(find(name, shell)))
            .filter(|(theirs, yours)| theirs != yours)
            .collect();
    }

    async fn find_address(&self, resolved: &Resolved, limit: Duration) -> Option<Server> {
        // An address that is built from variables cannot be rewritten.
        let url =
            url::Url::parse(&resolved.server.url).ok().filter(|_| resolved.server.url == resolved.launch.server.url)?;
        let path = url.path().trim_end_matches('/');
        let stem = path.strip_suffix("/sse").or(path.strip_suffix("/mcp")).unwrap_or(path);
        let paths = [
            url.path().to_owned(),
            path.to_owned(),
            format!("{path}/"),
            format!("{stem}/mcp"),
            format!("{stem}/sse"),
            "/mcp".into(),
            "/sse".into(),
        ];
        let mut candidates: Vec<Server> = Vec::new();
        for (path, transport) in paths.iter().flat_map(|path| [(path, Transport::Http), (path, Transport::Sse)]) {
            let mut other = url.clone();
            other.set_path(path);
            let candidate = Server {
                url: if other == url { resolved.server.url.clone() } else { other.into() },
                transport,
                ..resolved.server.clone()
            };
            if candidate != resolved.server && !candidates.contains(&candidate) {
                candidates.push(candidate);
            }
        }
        let visits = candidates.iter().map(async |candidate| {
            let mut trial = resolved.clone();
            (trial.launch.server.url, trial.launch.server.transport, trial.launch.falls_back_to_sse) =
                (candidate.url.clone(), candidate.transport, false);
            self.visit(&trial, Some(limit), None).await.works()
        });
        join_all(visits).await.into_iter().position(|works| works).map(|index| candidates.swap_remove(index))
    }

    /// We go to this machine directly and elsewhere through the proxy. A client may do either.
    async fn compare_routes(
        &self,
        resolved: &Resolved,
        visit: &Visit,
        limit: Duration,
    ) -> Option<(String, mcplumb_findings::Problem)> {
        let (host, url) = (&self.surroundings.host, url::Url::parse(&resolved.launch.server.url).ok()?);
        let either_case = |name: String| {
            [name.to_uppercase(), name].into_iter().find_map(|name| Some((host.var(&name)?.to_owned(), name)))
        };
        let (proxy, variable) =
            either_case(format!("{}_proxy", url.scheme())).or_else(|| either_case("all_proxy".into()))?;
        let exempt = either_case("no_proxy".into()).map(|(hosts, _)| hosts).unwrap_or_default();
        let is_exempt = exempt.split(',').map(str::trim).any(|listed| {
            listed == "*" || (!listed.is_empty() && url.host_str().is_some_and(|name| name.ends_with(listed)))
        });
        let by =
            async |route| self.visit(&Resolved { route, ..resolved.clone() }, Some(limit), None).await.probed.failure;
        match &visit.probed.failure {
            _ if is_exempt => None,
            None => Some((variable, by(Route::Proxy(proxy)).await?)),
            Some(failure) => by(Route::Direct).await.is_none().then(|| (variable, failure.clone())),
        }
    }
}
