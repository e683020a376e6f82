use serde_json::value::RawValue;

use crate::{Content, Direction, Envelope, Frame, Kind, Observer, RawObject};

/// Tools that the user asked the tap to keep from the client. This is the one case in which a message is changed.
#[derive(Clone, Default)]
pub struct HiddenTools(pub Vec<String>);

impl HiddenTools {
    /// The message as the client should get it. A change is noted on the timeline.
    pub(super) fn filter(&self, message: Vec<u8>, observer: &Observer) -> Vec<u8> {
        let Some((filtered, hidden)) = self.without_hidden(&message) else { return message };
        observer(Frame::new(
            Direction::ToClient,
            Content::Note,
            format!("Hidden from the client: {}", hidden.join(", ")),
        ));
        filtered.into()
    }

    fn without_hidden(&self, message: &[u8]) -> Option<(String, Vec<String>)> {
        let answer = Some(message)
            .filter(|_| !self.0.is_empty())
            .map(Envelope::parse)
            .filter(|answer| answer.kind == Kind::Response)?;
        let mut tools: Vec<Box<RawValue>> = answer.get("tools")?;
        let mut hidden = Vec::new();
        tools.retain(|tool| {
            let name = RawObject::parse(tool.get())
                .ok()
                .and_then(|tool| tool.get::<String>("name"))
                .filter(|name| self.0.contains(name));
            hidden.extend(name.clone());
            name.is_none()
        });
        let result = RawObject::parse(answer.body?.get()).ok().filter(|_| !hidden.is_empty())?.with("tools", &tools);
        Some((serde_json::from_slice::<RawObject>(message).ok()?.with("result", &result).to_line(), hidden))
    }
}
