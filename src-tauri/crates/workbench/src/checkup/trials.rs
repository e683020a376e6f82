//! Experiments that tell one cause from another. They start only the user's own server, and contact only its origin.

use std::time::Duration;

use futures_util::future::join_all;
use mcplumb_clients::Server;
use mcplumb_doctor::{Trials, leads};
use mcplumb_findings::{Code, Problem};
use mcplumb_mcp::{MODERN, NEWEST_LEGACY, Program, Route};
use mcplumb_traffic::Origin;

use crate::Workbench;
use crate::probe::ProbeRun;
use crate::target::ResolvedServer;

const QUICK: Duration = Duration::from_secs(5);

impl Workbench {
    pub(super) async fn try_things(
        &self,
        resolved: &ResolvedServer,
        run: &ProbeRun,
        limit: Duration,
        trials: &mut Trials,
    ) {
        let failure = run.probed.failure.as_ref().map(|failure| failure.code);
        match (failure, resolved.server.is_remote()) {
            (Some(Code::NotAccepted), _) => return,
            (None, _) => {
                if run.probed.startup > Some(resolved.launch.startup_limit) {
                    trials.warm_startup = self.prober.run(resolved, limit).await.probed.startup;
                }
                let is_modern =
                    run.greeting.as_ref().is_some_and(|greeting| greeting.revision == MODERN);
                if is_modern && !resolved.client().is_some_and(|client| client.protocol.discovers) {
                    trials.legacy_refusal = self
                        .prober
                        .run_as_revision(resolved, Some(limit), Some(NEWEST_LEGACY.into()))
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
            trials.proxy_failure = self.compare_routes(resolved, run, QUICK.min(limit)).await;
        }
    }

    async fn find_address(&self, resolved: &ResolvedServer, limit: Duration) -> Option<Server> {
        // An address that is built from variables cannot be rewritten.
        let remote = resolved.server.as_remote()?;
        if resolved.server.url() != resolved.launch.server.url() {
            return None;
        }
        let mut candidates: Vec<Server> = leads::other_addresses(remote)
            .into_iter()
            .map(|other| resolved.server.with_kind(other))
            .collect();
        let visits = candidates.iter().map(async |candidate| {
            let mut trial = resolved.clone();
            if let (Some(launched), Some(other)) =
                (trial.launch.server.as_remote_mut(), candidate.as_remote())
            {
                launched.url = other.url.clone();
                launched.transport = other.transport;
            }
            trial.launch.falls_back_to_sse = false;
            self.prober.run(&trial, limit).await.works()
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
        run: &ProbeRun,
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
            self.prober
                .run(&ResolvedServer { route, ..resolved.clone() }, limit)
                .await
                .probed
                .failure
        };
        if let Some(failure) = &run.probed.failure {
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
