//! Switching one tool of a server off or on.

use mcplumb_findings::{Result, text};

use crate::{Draft, Entry, Server, Wrapper};

impl Draft {
    /// Switches a tool off or on with the client's own setting, or else through the tap.
    pub fn set_tool_enabled(&mut self, entry: &Entry, tool: &str, enabled: bool) -> Result<()> {
        let toggled = |tools: &[String]| {
            tools.iter().filter(|known| *known != tool).cloned().chain((!enabled).then(|| tool.to_owned())).collect()
        };
        if entry.source.client.fields().contains(&crate::Field::DisabledTools) {
            return self.update(
                entry,
                &entry.name,
                &Server { disabled_tools: toggled(&entry.server.disabled_tools), ..entry.server.clone() },
            );
        }
        let label = entry.source.client.label;
        self.note(text!(
            "{label} has no such setting, so the tap hides the tool. That lasts while the server is recorded.",
            "{label} 没有这项设置，因此由 tap 隐藏该工具。仅在记录该服务器期间有效。"
        ));
        let hidden_tools = toggled(entry.wrapper.as_ref().map_or(&[], |wrapper| &wrapper.hidden_tools));
        let wrapper = Wrapper { hidden_tools, ..self.wrapper_for(&entry.source, &entry.name) };
        self.wrap(entry, wrapper)
    }
}
