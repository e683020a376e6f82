//! The legacy HTTP+SSE transport: one stream down, and POSTs to the address that it names.

use mcplumb_findings::{Code, Problem, Result, text};
use reqwest::Method;
use reqwest::header::HeaderMap;
use tokio::task::AbortHandle;
use url::Url;

use super::http::{Endpoint, accept};
use super::{Inbox, Incoming};

pub struct Sse {
    endpoint: Endpoint,
    post_to: Url,
    reader: AbortHandle,
}

impl Sse {
    pub async fn open(endpoint: Endpoint, inbox: Inbox) -> Result<Self> {
        let mut reply =
            endpoint.send(Method::GET, &endpoint.url, accept("text/event-stream"), &[]).await?;
        if !reply.is_event_stream() {
            let body = reply.body().await?;
            return Err(reply.refusal(&body));
        }
        reply.tracer.flush();
        let post_to = loop {
            let event = reply.next_event().await.ok_or_else(|| reply.tracer.failed(closed()))?;
            let named = (event.name.as_deref() == Some("endpoint"))
                .then(|| String::from_utf8_lossy(&event.data).into_owned());
            reply.tracer.event(event);
            if let Some(named) = named {
                let url = endpoint
                    .url
                    .join(named.trim())
                    .ok()
                    .filter(|url| url.origin() == endpoint.url.origin());
                break url.ok_or_else(|| reply.tracer.failed(foreign_endpoint(&named)))?;
            }
        };
        let reader = tokio::spawn(async move {
            while let Some(event) = reply.next_event().await {
                if let Some(message) = reply.tracer.event(event) {
                    inbox.send(Incoming::Message(message)).await.ok();
                }
            }
            inbox.send(Incoming::Closed(reply.tracer.failed(closed()))).await.ok();
        });
        Ok(Self { endpoint, post_to, reader: reader.abort_handle() })
    }

    pub async fn send(&self, message: Vec<u8>) -> Result<()> {
        let mut reply =
            self.endpoint.send(Method::POST, &self.post_to, HeaderMap::new(), &message).await?;
        let body = reply.body().await?;
        if reply.response.status().is_success() { Ok(()) } else { Err(reply.refusal(&body)) }
    }

    pub fn close(&self) {
        self.reader.abort();
    }
}

impl Drop for Sse {
    fn drop(&mut self) {
        self.close();
    }
}

pub fn closed() -> Problem {
    Problem::new(
        Code::SseClosed,
        text!(
            "The server closed the event stream that legacy SSE answers on.",
            "服务器关闭了旧版 SSE 用于应答的事件流。"
        ),
    )
    .fix(text!(
        "If it speaks Streamable HTTP, give the entry that transport.",
        "如果它使用 Streamable HTTP，请把条目改为该传输方式。"
    ))
}

fn foreign_endpoint(named: &str) -> Problem {
    Problem::new(
        Code::ForeignEndpoint,
        text!(
            "The server names a message address on another origin, which clients refuse.",
            "服务器给出的消息地址属于另一个源，客户端会拒绝。"
        ),
    )
    .fix(text!(
        "Have it send a relative path in its endpoint event.",
        "请让它在 endpoint 事件中发送相对路径。"
    ))
    .evidence(named)
}
