//! Switching one tool of a server off or on.

use mcplumb_findings::{Code, Problem, Result, text};
use serde_json::Value;

use crate::location::Location;
use crate::recording::Purpose;
use crate::restriction::ListHolder;
use crate::tool_settings::ToolRule;
use crate::{Draft, Entry, Field, Server};

impl Draft {
    /// Switches a tool off with the client's own setting, or else through the tap. Switches it on
    /// by changing every setting that keeps it off.
    pub fn set_tool_enabled(&mut self, entry: &Entry, tool: &str, enabled: bool) -> Result<()> {
        if enabled {
            self.remove_tool_obstacles(entry, tool)?;
        } else if !is_off_everywhere(entry, tool) {
            self.switch_tool_off(entry, tool)?;
        }
        Ok(())
    }

    fn remove_tool_obstacles(&mut self, entry: &Entry, tool: &str) -> Result<()> {
        let mut entry = entry.clone();
        // A rule that is taken out may uncover a weaker file's.
        while let Some(rule) = entry.denying_rule(tool) {
            self.remove_rule(&entry, rule, tool)?;
            entry = self.catalog.entry(&entry.id())?;
        }
        if let Some(key) = entry.allow_list_without(tool) {
            entry.source.check_writable()?;
            self.append(&entry.location.child(key), &entry.value[key], tool)?;
            self.note_reload(&entry.source);
            entry = self.catalog.entry(&entry.id())?;
        }
        if entry.is_tool_switched_off(tool) {
            entry.source.check_writable()?;
            self.switch_tool_on(&entry, tool)?;
        }
        Ok(())
    }

    fn remove_rule(&mut self, entry: &Entry, rule: &ToolRule, tool: &str) -> Result<()> {
        let left_out = rule.explain(entry, tool);
        if !left_out.can_switch_on {
            let fix = if rule.holder == ListHolder::Administrator {
                text!(
                    "mcplumb does not write there. Change it at its source, or ask your \
                     administrator.",
                    "mcplumb 不会写入该位置。请在其来源处修改，或联系管理员。"
                )
            } else {
                text!(
                    "That rule may cover other tools too. Narrow it, or take it out.",
                    "该规则可能还涵盖其他工具。请收窄或删除它。"
                )
            };
            return Err(Problem::new(Code::SwitchedOff, left_out.reason).fix(fix));
        }
        if let Some(Value::Array(mut items)) = self.get(&rule.location)? {
            items.retain(|item| *item != rule.written);
            self.set(&rule.location, &items.into())?;
        } else {
            self.remove(&rule.location.child(&rule.written))?;
        }
        self.note_reload(&entry.source);
        Ok(())
    }

    /// Writes `list` there, with one more item.
    pub(crate) fn append(&mut self, location: &Location, list: &Value, item: &str) -> Result<()> {
        let mut items = list.as_array().cloned().unwrap_or_default();
        items.push(item.into());
        self.set(location, &items.into())
    }

    fn switch_tool_off(&mut self, entry: &Entry, tool: &str) -> Result<()> {
        if !entry.source.is_writable()
            && let Some(location) = &entry.tool_settings.deny_list
        {
            let list = self.get(location)?.unwrap_or_default();
            self.note_reload(&entry.source);
            return self.append(location, &list, &entry.model_name_of(tool));
        }
        entry.source.check_writable()?;
        if entry.source.client.dialect.has(Field::DisabledTools) {
            let mut server = entry.server.clone();
            server.disabled_tools.push(tool.to_owned());
            return self.update(entry, &entry.name, &server);
        }
        let label = entry.source.client.label;
        let mut wrapper = self.renewed_wrapper(entry);
        wrapper.hidden_tools.push(tool.to_owned());
        self.note(text!(
            "A server's entry in {label} has no such setting, so the tap hides the tool and \
             refuses calls to it.",
            "{label} 的服务器条目中没有这项设置，因此由 tap 隐藏该工具并拒绝对它的调用。"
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

/// A rule in a project's file leaves the tool on in other folders.
fn is_off_everywhere(entry: &Entry, tool: &str) -> bool {
    let is_general = |rule: &ToolRule| !matches!(rule.holder, ListHolder::Project(_));
    entry.is_tool_switched_off(tool)
        || entry.allow_list_without(tool).is_some()
        || entry.denying_rule(tool).is_some_and(is_general)
}
