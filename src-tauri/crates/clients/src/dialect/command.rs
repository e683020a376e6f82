use serde_json::Value;

use super::write::put;
use super::{Expected, Object, as_text, as_texts};
use crate::LocalCommand;

/// How a client writes a command line. The hooks get the entry's transport object.
pub struct CommandKeys {
    /// Every local entry has the first. A key that holds a list ends with the arguments.
    pub keys: &'static [(&'static str, Expected)],
    /// The program and its arguments, as far as they can be read.
    pub read: fn(&Value) -> Vec<String>,
    pub write: fn(&LocalCommand, &mut Object),
}

impl CommandKeys {
    /// `"command": "npx", "args": ["-y", "package"]`
    pub const COMMON: Self = Self {
        keys: &[("command", Expected::STRING), ("args", Expected::STRINGS)],
        read: |object| [vec![as_text(&object["command"])], as_texts(&object["args"])].concat(),
        write: |local, object| {
            put(object, "command", local.command.as_str().into());
            put(object, "args", local.args.as_slice().into());
        },
    };

    /// The key that every local entry has.
    pub fn main_key(&self) -> &'static str {
        let (name, _) = self.keys[0];
        name
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.keys.iter().map(|(name, _)| *name)
    }
}
