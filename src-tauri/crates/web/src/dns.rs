//! Gives a failed lookup a type, for hyper's own client. Reqwest does the same for its client.

use std::pin::Pin;
use std::task::{Context, Poll};
use std::{fmt, io};

use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::connect::dns::{GaiResolver, Name};
use tower_service::Service;

/// Its failures are ones that [`crate::explain`] can tell apart.
pub type TcpConnector = HttpConnector<Resolver<GaiResolver>>;

pub fn tcp_connector() -> TcpConnector {
    HttpConnector::new_with_resolver(Resolver::new(GaiResolver::new()))
}

#[derive(Debug)]
pub struct NameNotFound(io::Error);

impl fmt::Display for NameNotFound {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl std::error::Error for NameNotFound {}

#[derive(Clone)]
pub struct Resolver<R> {
    inner: R,
}

impl<R> Resolver<R> {
    pub fn new(inner: R) -> Self {
        Self { inner }
    }
}

impl<R> Service<Name> for Resolver<R>
where
    R: Service<Name, Error = io::Error>,
    R::Future: Send + 'static,
{
    type Response = R::Response;
    type Error = NameNotFound;
    type Future = Pin<Box<dyn Future<Output = Result<R::Response, NameNotFound>> + Send>>;

    fn poll_ready(&mut self, context: &mut Context) -> Poll<Result<(), NameNotFound>> {
        self.inner.poll_ready(context).map_err(NameNotFound)
    }

    fn call(&mut self, name: Name) -> Self::Future {
        let lookup = self.inner.call(name);
        Box::pin(async move { lookup.await.map_err(NameNotFound) })
    }
}
