//! The legacy HTTP+SSE transport: one stream down, and POSTs to the address that it names.

use mcplumb_findings::{Code, Problem, Result, text};
use reqwest::Method;
use reqwest::header::HeaderMap;
use tokio::task::AbortHandle;
use url::Url;

use super::Inbox;
use super::http::{HttpClient, TracedResponse, accept};

pub struct Sse {
    client: HttpClient,
    post_to: Url,
    reader: AbortHandle,
}

impl Sse {
    pub async fn open(client: HttpClient, inbox: Inbox) -> Result<Self> {
        let mut stream =
            client.send(Method::GET, &client.url, accept("text/event-stream"), &[]).await?;
        if !stream.is_event_stream() {
            let body = stream.body().await?;
            return Err(stream.record_refusal(&body));
        }
        stream.tracer.flush();
        let post_to = match read_endpoint(&mut stream, &client.url).await {
            Ok(url) => url,
            Err(problem) => return Err(stream.tracer.failed(problem)),
        };
        let reader = tokio::spawn(deliver_messages(stream, inbox)).abort_handle();
        Ok(Self { client, post_to, reader })
    }

    pub async fn send(&self, message: Vec<u8>) -> Result<()> {
        let mut response =
            self.client.send(Method::POST, &self.post_to, HeaderMap::new(), &message).await?;
        let body = response.body().await?;
        if response.status().is_success() { Ok(()) } else { Err(response.record_refusal(&body)) }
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

/// Reads up to the event that names the address for messages.
async fn read_endpoint(stream: &mut TracedResponse, stream_url: &Url) -> Result<Url> {
    while let Some(event) = stream.next_event().await {
        if event.name.as_deref() != Some("endpoint") {
            stream.tracer.event(event);
            continue;
        }
        let named = String::from_utf8_lossy(&event.data).into_owned();
        stream.tracer.event(event);
        return match stream_url.join(named.trim()) {
            Ok(url) if url.origin() == stream_url.origin() => Ok(url),
            _ => Err(foreign_endpoint(&named)),
        };
    }
    Err(closed())
}

async fn deliver_messages(mut stream: TracedResponse, inbox: Inbox) {
    while let Some(message) = stream.next_message().await {
        inbox.deliver(message).await;
    }
    inbox.close(stream.tracer.failed(closed())).await;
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
