//! Switching one tool of a server off or on.

use mcplumb_findings::{Result, text};

use crate::recording::Purpose;
use crate::{Draft, Entry, Field, Server};

impl Draft {
    /// Switches a tool off or on with the client's own setting, or else through the tap.
    pub fn set_tool_enabled(&mut self, entry: &Entry, tool: &str, enabled: bool) -> Result<()> {
        let is_off = entry.disabled_tools().iter().any(|name| name == tool);
        if enabled && is_off {
            self.switch_tool_on(entry, tool)?;
        } else if !enabled && !is_off {
            self.switch_tool_off(entry, tool)?;
        }
        Ok(())
    }

    fn switch_tool_off(&mut self, entry: &Entry, tool: &str) -> Result<()> {
        if entry.source.client.dialect.has(Field::DisabledTools) {
            let mut server = entry.server.clone();
            server.disabled_tools.push(tool.to_owned());
            return self.update(entry, &entry.name, &server);
        }
        let label = entry.source.client.label;
        let mut wrapper = self.renewed_wrapper(entry);
        wrapper.hidden_tools.push(tool.to_owned());
        self.note(text!(
            "{label} has no such setting, so the tap hides the tool and refuses calls to it.",
            "{label} 没有这项设置，因此由 tap 隐藏该工具并拒绝对它的调用。"
        ));
        if entry.wrapper.is_none() {
            wrapper.purpose = Purpose::HidingTools;
            self.note(text!(
                "The tap also records this server's traffic. If you stop recording, the tool \
                 stays off.",
                "tap 还会记录此服务器的流量。停止记录后，该工具仍保持关闭。"
            ));
        }
        self.wrap(entry, wrapper)
    }

    fn switch_tool_on(&mut self, entry: &Entry, tool: &str) -> Result<()> {
        let others = |tools: &[String]| -> Vec<String> {
            tools.iter().filter(|name| *name != tool).cloned().collect()
        };
        let disabled_tools = others(&entry.server.disabled_tools);
        if disabled_tools != entry.server.disabled_tools {
            self.update(entry, &entry.name, &Server { disabled_tools, ..entry.server.clone() })?;
        }

        let entry = self.catalog.entry(&entry.id())?;
        let Some(mut wrapper) = entry.wrapper.clone() else { return Ok(()) };
        wrapper.hidden_tools = others(&wrapper.hidden_tools);
        if wrapper.hidden_tools.is_empty()
            && wrapper.purpose != Purpose::Recording
            && !entry.is_bridged()
        {
            self.note(text!(
                "No tool is switched off any more, so the server starts without the tap again.",
                "已没有被关闭的工具，因此服务器将不再通过 tap 启动。"
            ));
            return self.remove_tap(&entry);
        }
        self.wrap(&entry, wrapper)
    }
}
