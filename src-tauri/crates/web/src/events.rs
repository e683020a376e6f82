//! Server-sent events. Data stays bytes, because it is stored as it came even when it is not UTF-8.

use crate::MAX_MESSAGE_BYTES;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Event {
    pub name: Option<String>,
    pub id: Option<String>,
    pub retry_ms: Option<u64>,
    pub data: Vec<u8>,
    /// Lines that are no field of an event, such as a warning that PHP printed into the stream.
    pub stray: Vec<u8>,
}

#[derive(Default)]
pub struct EventParser {
    line: Vec<u8>,
    event: Event,
    has_data: bool,
    after_carriage_return: bool,
}

impl EventParser {
    pub fn push(&mut self, mut bytes: &[u8]) -> Vec<Event> {
        let mut events = Vec::new();
        while let Some(first) = bytes.first() {
            let completes_crlf = self.after_carriage_return && *first == b'\n';
            self.after_carriage_return = false;
            if completes_crlf {
                bytes = &bytes[1..];
                continue;
            }
            let Some(end) = memchr::memchr2(b'\n', b'\r', bytes) else {
                self.line.extend_from_slice(bytes);
                break;
            };
            self.line.extend_from_slice(&bytes[..end]);
            self.after_carriage_return = bytes[end] == b'\r';
            bytes = &bytes[end + 1..];
            if !self.line.is_empty() {
                self.end_line();
            } else if let Some(event) = self.take_event() {
                events.push(event);
            }
        }
        // An endless event is handed over in parts, which do not parse, so that memory stays
        // bounded.
        if self.line.len() + self.event.data.len() + self.event.stray.len() > MAX_MESSAGE_BYTES {
            events.extend(self.finish());
        }
        events
    }

    /// The event that the stream ended in the middle of. Clients discard it, so its bytes are
    /// stray.
    pub fn finish(&mut self) -> Option<Event> {
        self.end_line();
        let event = self.take_event()?;
        Some(Event { stray: [event.stray, event.data].concat(), ..Event::default() })
    }

    fn take_event(&mut self) -> Option<Event> {
        self.has_data = false;
        let event = std::mem::take(&mut self.event);
        if event == Event::default() { None } else { Some(event) }
    }

    fn end_line(&mut self) {
        let whole = std::mem::take(&mut self.line);
        let line = whole.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&whole);
        let (field, value) = line.split_at(memchr::memchr(b':', line).unwrap_or(line.len()));
        let value = value.strip_prefix(b": ").or(value.strip_prefix(b":")).unwrap_or(value);
        let text = || String::from_utf8_lossy(value).into_owned();
        match field {
            // A comment.
            b"" => {}
            b"event" => self.event.name = Some(text()),
            b"id" => self.event.id = Some(text()),
            b"retry" => self.event.retry_ms = text().parse().ok(),
            b"data" => {
                if self.has_data {
                    self.event.data.push(b'\n');
                }
                self.has_data = true;
                self.event.data.extend_from_slice(value);
            }
            _ => {
                self.event.stray.extend_from_slice(line);
                self.event.stray.push(b'\n');
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_split_of_a_stream_gives_the_same_events() {
        let stream = "\u{FEFF}id: 1\r\nretry: 5\r\ndata:\r\n\r\n: ping\n\nevent: \
            message\rdata: 你\rdata:  好\r\rWarning: x\ndata: cut"
            .as_bytes();
        let expected = vec![
            Event { id: Some("1".into()), retry_ms: Some(5), ..Event::default() },
            Event { name: Some("message".into()), data: "你\n 好".into(), ..Event::default() },
            Event { stray: b"Warning: x\ncut".into(), ..Event::default() },
        ];
        for size in 1..stream.len() {
            let mut parser = EventParser::default();
            let mut events: Vec<_> =
                stream.chunks(size).flat_map(|chunk| parser.push(chunk)).collect();
            events.extend(parser.finish());
            assert_eq!(events, expected, "chunks of {size}");
        }
    }
}
