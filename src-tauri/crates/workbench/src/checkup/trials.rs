//! Experiments that tell one cause from another. They start only the user's own server, and contact only its origin.

use std::path::{Path, PathBuf};
use std::time::Duration;

use futures_util::future::join_all;
use mcplumb_clients::{RemoteAddress, RemoteTransport, Server};
use mcplumb_doctor::Trials;
use mcplumb_findings::{Code, Problem};
use mcplumb_mcp::{MODERN, Program, REVISIONS, Route};
use mcplumb_traffic::Origin;

use crate::Workbench;
use crate::probe::Visit;
use crate::target::ResolvedServer;

const QUICK: Duration = Duration::from_secs(5);

impl Workbench {
    /// What can be learnt without starting anything.
    pub(crate) fn look_around(&self, resolved: &ResolvedServer) -> Trials {
        let server = resolved.launch.server.as_local().cloned().unwrap_or_default();
        let cwd = &resolved.launch.cwd;
        let wrapper = resolved.entry.as_ref().and_then(|entry| entry.wrapper.as_ref());
        let folders = [
            Some(self.surroundings.here().to_owned()),
            Some(self.surroundings.host.home.clone()),
            resolved.entry.as_ref().and_then(|entry| entry.source.file.parent().map(PathBuf::from)),
        ];
        let is_script = |word: &str| {
            Path::new(word).extension().is_some_and(|ending| {
                ["py", "js", "mjs", "cjs", "ts", "php", "jar", "sh"]
                    .iter()
                    .any(|known| ending == *known)
            })
        };
        let is_path = |word: &str| {
            word.starts_with("./")
                || word.starts_with("../")
                || word.starts_with(".\\")
                || (is_script(word)
                    && !word.starts_with(['-', '@', '~', '$'])
                    && !word.contains([':', ' ']))
        };
        // These take paths from a folder of their own, or from inside a container.
        let has_own_folder = server.args.iter().any(|arg| {
            ["--directory", "--project", "--prefix", "--cwd", "-C", "--rm"].contains(&arg.as_str())
        });
        let words = [&server.command]
            .into_iter()
            .filter(|command| command.contains('/'))
            .chain(&server.args);
        let misplaced = words.filter(|word| {
            !has_own_folder
                && Path::new(word).is_relative()
                && is_path(word)
                && !cwd.join(word).exists()
        });
        Trials {
            tap_is_missing: wrapper.is_some_and(|wrapper| {
                Program { command: (&wrapper.program).into(), ..resolved.program() }
                    .resolve()
                    .is_none()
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

    pub(super) async fn try_things(
        &self,
        resolved: &ResolvedServer,
        visit: &Visit,
        limit: Duration,
        trials: &mut Trials,
    ) {
        let failure = visit.probed.failure.as_ref().map(|failure| failure.code);
        match (failure, resolved.server.is_remote()) {
            (Some(Code::NotAccepted), _) => return,
            (None, _) => {
                if visit.probed.startup > Some(resolved.launch.startup_limit) {
                    trials.warm_startup =
                        self.visit(resolved, Some(limit), None).await.probed.startup;
                }
                let is_modern = visit
                    .greeting
                    .as_ref()
                    .is_some_and(|(greeting, _)| greeting.revision == MODERN);
                if is_modern && !resolved.client().is_some_and(|client| client.protocol.discovers) {
                    trials.legacy_refusal = self
                        .visit(resolved, Some(limit), Some(REVISIONS[3].into()))
                        .await
                        .probed
                        .failure;
                }
            }
            (Some(Code::CommandNotFound), false) => {
                trials.command_in_shell = Program {
                    env: Some(self.login_shell.variables().await.clone()),
                    ..resolved.program()
                }
                .resolve()
            }
            (Some(code), false) => {
                let recording = self.log.record(resolved.label(Origin::Probe));
                trials.answers_length_framing = code == Code::NoAnswer
                    && mcplumb_mcp::answers_length_framing(
                        &resolved.program(),
                        &recording.observer(),
                        QUICK.min(limit),
                    )
                    .await;
                if !trials.answers_length_framing {
                    self.compare_with_shell(
                        resolved,
                        if code == Code::NoAnswer { QUICK.min(limit) } else { limit },
                        trials,
                    )
                    .await;
                }
            }
            (
                Some(
                    Code::Unreachable
                    | Code::HttpUnauthorized
                    | Code::HttpForbidden
                    | Code::HttpNotAcceptable,
                ),
                true,
            ) => {}
            // The server behind this address is down, and what answers beside it is no better address.
            (Some(Code::HttpGateway), true) => {}
            (Some(_), true) => {
                trials.working_address = self.find_address(resolved, QUICK.min(limit)).await
            }
        }
        if resolved.server.is_remote() {
            trials.proxy_failure = self.compare_routes(resolved, visit, QUICK.min(limit)).await;
        }
    }

    async fn find_address(&self, resolved: &ResolvedServer, limit: Duration) -> Option<Server> {
        // An address that is built from variables cannot be rewritten.
        let remote = resolved.server.as_remote()?;
        if resolved.server.url() != resolved.launch.server.url() {
            return None;
        }
        let url = url::Url::parse(&remote.url).ok()?;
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
        for (path, transport) in paths
            .iter()
            .flat_map(|path| [(path, RemoteTransport::Http), (path, RemoteTransport::Sse)])
        {
            let mut other = url.clone();
            other.set_path(path);
            let url = if other == url { remote.url.clone() } else { other.into() };
            let candidate =
                resolved.server.with_kind(RemoteAddress { url, transport, ..remote.clone() });
            if candidate != resolved.server && !candidates.contains(&candidate) {
                candidates.push(candidate);
            }
        }
        let visits = candidates.iter().map(async |candidate| {
            let mut trial = resolved.clone();
            if let (Some(launched), Some(other)) =
                (trial.launch.server.as_remote_mut(), candidate.as_remote())
            {
                launched.url = other.url.clone();
                launched.transport = other.transport;
            }
            trial.launch.falls_back_to_sse = false;
            self.visit(&trial, Some(limit), None).await.works()
        });
        join_all(visits)
            .await
            .into_iter()
            .position(|works| works)
            .map(|index| candidates.swap_remove(index))
    }

    /// We go to this machine directly and elsewhere through the proxy. A client may do either.
    async fn compare_routes(
        &self,
        resolved: &ResolvedServer,
        visit: &Visit,
        limit: Duration,
    ) -> Option<(String, Problem)> {
        let (host, url) =
            (&self.surroundings.host, url::Url::parse(resolved.launch.server.url()?).ok()?);
        let either_case = |name: String| {
            [name.to_uppercase(), name]
                .into_iter()
                .find_map(|name| Some((host.var(&name)?.to_owned(), name)))
        };
        let (proxy, variable) = either_case(format!("{}_proxy", url.scheme()))
            .or_else(|| either_case("all_proxy".into()))?;
        let exempt = either_case("no_proxy".into()).map(|(hosts, _)| hosts).unwrap_or_default();
        let is_exempt = exempt.split(',').map(str::trim).any(|listed| {
            listed == "*"
                || (!listed.is_empty() && url.host_str().is_some_and(|name| name.ends_with(listed)))
        });
        if is_exempt {
            return None;
        }
        let failure_by = async |resolved: &ResolvedServer, route| {
            self.visit(&ResolvedServer { route, ..resolved.clone() }, Some(limit), None)
                .await
                .probed
                .failure
        };
        if let Some(failure) = &visit.probed.failure {
            let works_directly = failure_by(resolved, Route::Direct).await.is_none();
            return if works_directly { Some((variable, failure.clone())) } else { None };
        }
        // A proxy reads plain HTTP, so it gets a request with nothing of the entry's but the host and the port.
        let mut bare = resolved.clone();
        let address = bare.launch.server.as_remote_mut()?;
        address.headers.clear();
        address.url = format!("{}/mcplumb-route-check", url.origin().ascii_serialization());
        let proxied = failure_by(&bare, Route::Proxy(proxy)).await?;
        let direct = failure_by(&bare, Route::Direct).await;
        if direct.is_some_and(|direct| direct.code == proxied.code) {
            None
        } else {
            Some((variable, proxied))
        }
    }
}
