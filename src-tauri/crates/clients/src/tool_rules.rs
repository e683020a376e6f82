//! Rules outside an entry name its tools by the server's name, so they have to follow a copy or a
//! new name.

use mcplumb_findings::{Result, Text, text};
use serde_json::Value;

use crate::document::Format;
use crate::restriction::ListHolder;
use crate::tool_settings::ToolRule;
use crate::{Catalog, Draft, Entry, Source};

impl Source {
    /// What the names of a server's tools start with, as its model sees them.
    fn tool_prefix(&self, server: &str) -> String {
        const MARK: &str = "tool";
        let name = (self.client.tools.name)(server, MARK).to_string();
        name.strip_suffix(MARK).unwrap_or(&name).to_owned()
    }
}

impl Catalog {
    /// Those that start with its name. `a_b_c` is not a rule for `a` where there is a server `a_b`.
    fn rules_naming<'e>(&self, entry: &'e Entry) -> Vec<&'e ToolRule> {
        let prefix = entry.source.tool_prefix(&entry.name);
        let mut rules: Vec<&ToolRule> = entry.tool_settings.rules.iter().collect();
        rules.retain(|rule| !prefix.is_empty() && rule.pattern.starts_with(&prefix));
        let own_names = entry.source.client.tools.settings.own_names;
        rules.retain(|rule| !own_names.contains(&rule.written.as_str()));
        for source in self.sources.iter().filter(|it| it.client.id == entry.source.client.id) {
            if rules.is_empty() {
                break;
            }
            for other in self.entry_names(source).iter().map(|name| source.tool_prefix(name)) {
                rules.retain(|rule| {
                    other.len() <= prefix.len() || !rule.pattern.starts_with(&other)
                });
            }
        }
        rules
    }

    /// The tools that such rules keep off by name, and a note for each rule that is a pattern.
    pub(crate) fn tools_off_by_rule(&self, entry: &Entry) -> (Vec<String>, Vec<Text>) {
        let prefix = entry.source.tool_prefix(&entry.name);
        let (mut tools, mut notes) = (Vec::new(), Vec::new());
        for rule in self.rules_naming(entry).into_iter().filter(|rule| !rule.allows) {
            let tool = &rule.pattern[prefix.len()..];
            if tool.contains(['*', '?']) {
                notes.push(left_behind(rule, entry));
            } else if entry.denying_rule(tool).is_some() {
                tools.push(tool.to_owned());
            }
        }
        (tools, notes)
    }
}

impl Draft {
    /// For an entry that has just been given `new_name`.
    pub(crate) fn rename_in_tool_rules(&mut self, entry: &Entry, new_name: &str) -> Result<()> {
        let source = &entry.source;
        let (old, new) = (source.tool_prefix(&entry.name), source.tool_prefix(new_name));
        // A rule for a whole server may lack the separator that comes before a tool's name.
        let (old, new) = (old.trim_end_matches('_'), new.trim_end_matches('_'));
        let is_still_needed = !self.catalog.namesakes(source.client.id, &entry.name).is_empty();
        for rule in self.catalog.rules_naming(entry) {
            // Otherwise it names the tool alone, and holds whatever the server is called.
            let Some(rest) = rule.written.strip_prefix(old) else { continue };
            if rule.holder == ListHolder::Administrator {
                if !rule.allows {
                    self.note(left_behind(rule, entry));
                }
                continue;
            }
            let renamed = format!("{new}{rest}");
            if is_still_needed {
                self.repeat_rule(rule, &renamed)?;
            } else {
                self.replace_rule(rule, &renamed)?;
            }
        }
        if !is_still_needed {
            self.note_other_mentions(entry);
        }
        Ok(())
    }

    /// Rules for other projects and agents, and those that ask or allow, are the user's to change.
    fn note_other_mentions(&mut self, entry: &Entry) {
        let prefix = entry.source.tool_prefix(&entry.name);
        if prefix.is_empty() {
            return;
        }
        for file in self.catalog.all_tool_settings_files(entry) {
            self.catalog.files.preload(&file, Format::of_file(&file));
            let Some(document) = self.catalog.files.document(&file) else { continue };
            if document.text().contains(&format!("\"{prefix}")) {
                let file = file.display();
                self.note(text!(
                    "{file} still has rules that start with {prefix}. Those for this server no \
                     longer hold: give them the new name.",
                    "{file} 中仍有以 {prefix} 开头的规则。其中针对此服务器的规则将不再生效：请改用新名称。"
                ));
            }
        }
    }

    fn replace_rule(&mut self, rule: &ToolRule, renamed: &str) -> Result<()> {
        match self.get(&rule.location)? {
            Some(Value::Array(mut items)) => {
                for item in items.iter_mut().filter(|item| **item == rule.written) {
                    *item = renamed.into();
                }
                self.set(&rule.location, &items.into())
            }
            Some(table) if table.get(renamed).is_some() => self.repeat_rule(rule, renamed),
            _ => self.rename_key(&rule.location, &rule.written, renamed),
        }
    }

    fn repeat_rule(&mut self, rule: &ToolRule, renamed: &str) -> Result<()> {
        match self.get(&rule.location)?.unwrap_or_default() {
            Value::Array(items) if items.contains(&renamed.into()) => Ok(()),
            Value::Array(mut items) => {
                items.push(renamed.into());
                self.set(&rule.location, &items.into())
            }
            table => self.set(&rule.location.child(renamed), &table[&rule.written]),
        }
    }
}

fn left_behind(rule: &ToolRule, entry: &Entry) -> Text {
    let (name, written, file) = (&entry.name, &rule.written, rule.location.file.display());
    text!(
        "{written} in {file} keeps tools of {name} off. That does not carry over, so switch them \
         off again.",
        "{file} 中的 {written} 关闭了 {name} 的部分工具。该规则不会随之生效，请重新关闭这些工具。"
    )
}
