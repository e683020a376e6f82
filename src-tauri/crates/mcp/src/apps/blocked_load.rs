//! A load that a page's content policy has stopped, as the browser reports it and the log keeps it.

use serde_json::Value;

use crate::{Content, Direction, Frame, Note};

const ADDRESS_BYTES: usize = 500;

#[derive(Clone, Debug, PartialEq)]
pub struct BlockedLoad {
    /// Such as `img-src`, or [`Self::NAVIGATION`].
    pub directive: String,
    /// A URL, or a word such as `eval` or `blob`.
    pub address: String,
    pub page: String,
}

impl BlockedLoad {
    /// Stands for a directive where the page itself tried to go elsewhere.
    pub const NAVIGATION: &str = "navigation";
    /// Stands before the path of a file that the page expects beside itself.
    pub const BESIDE_THE_PAGE: &str = "./";

    /// Makes one short word of the directive and of the address, which a page may have chosen.
    pub fn new(directive: &str, address: &str, page: &str) -> Self {
        let start_of = |text: &str| text[..text.floor_char_boundary(ADDRESS_BYTES)].to_owned();
        Self {
            directive: start_of(directive.split(' ').next().unwrap_or_default()),
            address: start_of(address).replace(' ', "%20"),
            page: page.to_owned(),
        }
    }

    /// From the body that a browser sends to a policy's `report-uri`. `served_at` is the origin that
    /// the page was served from, which means nothing to its author.
    pub fn reported(report: &[u8], page: &str, served_at: &str) -> Option<Self> {
        let report: Value = serde_json::from_slice(report).ok()?;
        let report = &report["csp-report"];
        let directive =
            report["effective-directive"].as_str().or(report["violated-directive"].as_str())?;
        let blocked = report["blocked-uri"].as_str()?;
        Some(match blocked.strip_prefix(served_at) {
            Some(path) if path.is_empty() || path.starts_with('/') => {
                let beside = format!("{}{}", Self::BESIDE_THE_PAGE, path.rsplit('/').next()?);
                Self::new(directive, &beside, page)
            }
            _ => Self::new(directive, blocked, page),
        })
    }

    pub fn is_of_network(&self) -> bool {
        let scheme = self.address.split_once("://").map(|(scheme, _)| scheme);
        matches!(scheme, Some("http" | "https" | "ws" | "wss"))
    }

    pub fn note(&self) -> Frame {
        let Self { directive, address, page } = self;
        Note::LoadBlocked.frame(Direction::ToClient, &format!("{directive} {address} in {page}"))
    }

    pub fn noted_in(frame: &Frame) -> Option<Self> {
        if frame.content != Content::Note(Note::LoadBlocked) {
            return None;
        }
        let words = String::from_utf8_lossy(&frame.bytes);
        let (directive, rest) = Note::LoadBlocked.detail_in(&words)?.split_once(' ')?;
        let (address, page) = rest.split_once(" in ")?;
        Some(Self { directive: directive.into(), address: address.into(), page: page.into() })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn reported(blocked: &str) -> BlockedLoad {
        let report = json!({ "violated-directive": "img-src data:", "blocked-uri": blocked });
        let body = json!({ "csp-report": report }).to_string();
        BlockedLoad::reported(body.as_bytes(), "ui://a in b", "http://127.0.0.1:81").unwrap()
    }

    #[test]
    fn a_report_is_read_back_from_its_note() {
        for blocked in ["https://a.test/x y.png", "eval", "", "http://127.0.0.1:8123"] {
            let load = reported(blocked);
            assert_eq!(
                (&*load.directive, &load.address),
                ("img-src", &blocked.replace(' ', "%20"))
            );
            assert_eq!(BlockedLoad::noted_in(&load.note()), Some(load));
        }
    }

    #[test]
    fn a_relative_address_does_not_give_away_where_the_page_is_served() {
        assert_eq!(reported("http://127.0.0.1:81/token/logo.png").address, "./logo.png");
    }
}
