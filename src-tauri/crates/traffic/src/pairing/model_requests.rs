//! A client's requests to its model, each of which is one HTTP exchange.

use std::collections::HashMap;
use std::sync::Arc;

use mcplumb_mcp::{Frame, ModelPart};

use super::{ExchangeEnd, ExchangeStart};
use crate::{FrameKind, Status};

/// Those that wait, by [`Frame::http_exchange`].
#[derive(Default)]
pub struct ModelRequests(HashMap<u64, Arc<ExchangeStart>>);

impl ModelRequests {
    pub fn pair(
        &mut self,
        frame: &Frame,
        part: ModelPart,
        ends: &mut Vec<ExchangeEnd>,
    ) -> (FrameKind, Arc<ExchangeStart>) {
        let (kind, ending) = match part {
            ModelPart::Request => (FrameKind::ModelRequest, None),
            ModelPart::FirstToken => (FrameKind::FirstToken, None),
            ModelPart::Reply => (FrameKind::ModelReply, Some(Status::Ok)),
            ModelPart::Error => (FrameKind::ModelError, Some(Status::Failed)),
            ModelPart::Abandoned => (FrameKind::ModelAbandoned, Some(Status::Cancelled)),
        };
        if part == ModelPart::Request {
            self.0.insert(frame.http_exchange, ExchangeStart::of_model_request(frame));
        }
        let Some(exchange) = self.0.get(&frame.http_exchange).cloned() else {
            return (kind, ExchangeStart::of_lone_frame(frame, Status::Unexpected));
        };
        if let Some(status) = ending {
            self.forget(frame);
            ends.push(ExchangeEnd::new(&exchange, status));
        }
        (kind, exchange)
    }

    pub fn forget(&mut self, frame: &Frame) {
        self.0.remove(&frame.http_exchange);
    }

    pub fn into_unanswered(self) -> impl Iterator<Item = ExchangeEnd> {
        self.0.into_values().map(|exchange| ExchangeEnd { exchange, status: Status::Unanswered })
    }
}
