//! What mcplumb itself did to the traffic, and the words in which a frame stores that.

use crate::{Content, Direction, Frame};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Note {
    /// The server had to be stopped with a signal.
    OutlivedInput,
    /// The server ended while its client still had its input open.
    LeftUnasked,
    /// Tools that are switched off were taken out of a list.
    ToolsHidden,
    /// A call to such a tool was not passed on.
    CallRefused,
    /// The tap stops its server, to start it anew.
    Restarting,
    /// It starts one that has stopped by itself.
    Reviving,
    /// The client was told that lists may change, which the server did not say.
    ListsMayChange,
    /// A message of the server's was for a conversation that the client knows nothing of.
    NotPassedOn,
    SignInPageOpened,
    BrowserReturned,
    /// A tool's page is about to be loaded.
    PageShown,
    LoadBlocked,
    /// The user has kept a page off the network that it declares.
    KeptOffline,
    /// A page's script has thrown.
    PageError,
    /// Stands for frames that an observer could not keep. The observer chooses its words.
    Gap,
    /// Words that this version does not write.
    Other,
}

/// How each note begins. Logs and exports hold these words, so they cannot change.
const FIRST_WORDS: [(Note, &str); 14] = [
    (Note::OutlivedInput, "The server was still running after its input closed, and was stopped."),
    (Note::LeftUnasked, "The server stopped by itself, while its client was still connected."),
    (Note::ToolsHidden, "Hidden from the client: "),
    (Note::CallRefused, "Refused, because it is switched off: "),
    (Note::Restarting, "Restarting the server: "),
    (Note::Reviving, "Starting the server again, since it had stopped."),
    (Note::ListsMayChange, "Told the client that these lists may change: "),
    (Note::NotPassedOn, "Not passed on, since the server has restarted: "),
    (Note::SignInPageOpened, "Sign-in page: "),
    (Note::BrowserReturned, "The browser came back: "),
    (Note::PageShown, "Showing the page "),
    (Note::LoadBlocked, "Blocked by the page's content policy: "),
    (Note::KeptOffline, "Not loaded, since the page is shown without the network: "),
    (Note::PageError, "Error in the page's script: "),
];

impl Note {
    /// `detail` follows the note's own words.
    pub fn frame(self, direction: Direction, detail: &str) -> Frame {
        let words = match FIRST_WORDS.iter().find(|(note, _)| *note == self) {
            Some((_, first_words)) => format!("{first_words}{detail}"),
            None => detail.to_owned(),
        };
        Frame::new(direction, Content::Note(self), words)
    }

    /// What follows the note's own words.
    pub(crate) fn detail_in(self, words: &str) -> Option<&str> {
        let (_, first_words) = FIRST_WORDS.iter().find(|(note, _)| *note == self)?;
        words.strip_prefix(first_words)
    }

    /// Reads back a stored frame, which has only its words.
    pub fn from_words(words: &[u8]) -> Self {
        for (note, first_words) in FIRST_WORDS {
            if words.starts_with(first_words.as_bytes()) {
                return note;
            }
        }
        Self::Other
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frames_words_give_its_note_back() {
        for (note, _) in FIRST_WORDS {
            let frame = note.frame(Direction::ToClient, "a, b");
            assert_eq!(frame.content, Content::Note(note));
            assert_eq!(Note::from_words(&frame.bytes), note);
        }
        assert_eq!(Note::from_words(b"A note of a later version"), Note::Other);
    }
}
