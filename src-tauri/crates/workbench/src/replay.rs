//! From a recorded exchange back to the call, and to the server that it went to.

use mcplumb_findings::{Problem, Result, text};
use mcplumb_mcp::Envelope;
use mcplumb_traffic::{Exchange, FrameKind, StoredFrame};

use crate::{Call, Operation, Target, Workbench};

impl Workbench {
    /// The call that would repeat an exchange.
    pub async fn replay(&self, id: i64) -> Result<Call> {
        self.recorded_call(id).await
    }

    pub(crate) async fn recorded_call(&self, id: i64) -> Result<Call> {
        let (exchange, frames) = self.exchange_with_frames(id, i32::MAX.into()).await?;
        let request = frames.first().ok_or_else(|| {
            Problem::new(
                "not-reusable",
                text!("This exchange does not start with a request.", "该交互的开头不是请求。"),
            )
        })?;
        let message = Envelope::parse(&request.raw);
        let (name, arguments) = (
            message.subject().unwrap_or_default(),
            message.raw("arguments").map_or("{}", |arguments| arguments.get()).to_owned(),
        );
        let operation = match message.method.as_deref() {
            Some("tools/call") => Operation::Tool { name, arguments },
            Some("prompts/get") => Operation::Prompt { name, arguments },
            Some("resources/read") => Operation::Resource { uri: name },
            _ => Operation::Raw { message: String::from_utf8_lossy(&request.raw).into() },
        };
        Ok(Call { target: self.origin_of(&exchange, request).await?, operation })
    }

    async fn origin_of(&self, exchange: &Exchange, request: &StoredFrame) -> Result<Target> {
        let (client, name) = (exchange.label.client.as_deref(), &exchange.label.server);
        let entries = self.catalog().await.entries();
        if let Some(entry) = entries.iter().rfind(|entry| {
            Some(entry.source.client.id) == client && entry.name == *name && entry.source.unread.is_none()
        }) {
            return Ok(Target::Entry { id: entry.address.clone() });
        }
        let typed_in: Option<mcplumb_clients::Server> = self.setting(&format!("direct/{name}")).await?;
        // An imported log is someone else's word, so no command or address is taken from it.
        let is_ours = exchange.label.origin != mcplumb_traffic::Origin::Import;
        let contacted =
            request.head.as_ref().filter(|_| is_ours).map(|head| mcplumb_clients::Server::remote(&head.url));
        let started = self
            .log()
            .await?
            .sample(exchange.connection_id, 64 << 10)
            .await?
            .into_iter()
            .find(|frame| is_ours && frame.kind == FrameKind::Start);
        let started = started.and_then(|frame| {
            let start: mcplumb_mcp::RawObject = serde_json::from_slice(&frame.raw).ok()?;
            Some(mcplumb_clients::Server {
                cwd: start.get("cwd"),
                ..mcplumb_clients::Server::stdio(&start.get::<Vec<String>>("command")?)
            })
        });
        let seen = started.or(contacted);
        let typed_in = typed_in.filter(|typed| {
            seen.as_ref().is_some_and(|seen| {
                seen.summary() == typed.summary() || typed.transport == mcplumb_clients::Transport::Sse
            })
        });
        typed_in.or(seen).map(|server| Target::Direct { server: Box::new(server) }).ok_or_else(|| {
            Problem::new(
                "no-such-server",
                text!("{name} is in no client's file any more.", "{name} 已不在任何客户端的文件中。"),
            )
            .fix(text!("Connect to it in the playground.", "请在调试台中连接它。"))
        })
    }
}
