//! Values that would reach the copy's server otherwise than they reach the first.

use std::ops::Range;

use mcplumb_findings::{Code, Problem, Result, Text, text};

use super::paths::runs_elsewhere;
use crate::{Entry, Host, Imported, Source};

/// A reference that was meant stands after one of these, or at the start.
const WORD_ENDS: &str = " =:/\\,;\"'";

/// Text that only the new entry's client takes for a reference. As a word of its own it was probably
/// meant as one, and gets a note. Inside a word, as in a password, it must arrive unchanged.
pub(super) fn check_literals(from: &Imported, new: &Entry, host: &Host) -> Result<Option<Text>> {
    let is_script = from.server.as_local().is_some_and(runs_elsewhere);
    let (name, label) = (&from.name, new.source.client.label);
    let mut note = None;
    for value in from.server.clone().values_mut() {
        let own = from.variables.references(value);
        for (range, _) in new.variable_syntax().references(value) {
            let rest = &value[range.start..];
            let is_written = new.server.clone().values_mut().any(|value| value.contains(rest));
            let overlaps =
                |place: &Range<usize>| place.start < range.end && range.start < place.end;
            if !is_written || own.iter().any(|(place, _)| overlaps(place)) {
                continue;
            }
            if value[..range.start].ends_with(|before| !WORD_ENDS.contains(before)) && !is_script {
                check_arrives(rest, new, host)?;
            }
            note = Some(text!(
                "{name} in {label}: a value has text that is read as a variable there.",
                "{name}（{label}）：某个值中的文本在那里会被当作变量。"
            ));
        }
    }
    Ok(note)
}

/// Refuses an entry whose server would not get this text, once its client has expanded the values.
pub(crate) fn check_arrives(text: &str, entry: &Entry, host: &Host) -> Result<()> {
    if entry.launch(host, &host.home).server.values_mut().any(|value| value.contains(text)) {
        return Ok(());
    }
    let (name, label) = (&entry.name, entry.source.client.label);
    let message = text!(
        "A value of {name} has a $ in it, and {label} would replace that part as a variable. \
         Nothing was written.",
        "{name} 的某个值含有 $，{label} 会把这部分当作变量替换。未写入任何内容。"
    );
    let fix = text!(
        "Put the whole value in a variable, and add the server to {label} with a reference to it.",
        "请把整个值放入一个变量，并在把该服务器添加到 {label} 时引用它。"
    );
    Err(Problem::new(Code::UnresolvedVariable, message).fix(fix))
}

/// For each variable that only the first client, or the entry's plugin, has a value for.
pub(super) fn notes_on_own_variables(entry: &Entry, to: &Source, host: &Host) -> Vec<Text> {
    let (rules, from) = (&entry.source.launch, entry.source.client);
    let folder = entry.source.project.as_deref().unwrap_or(&host.home);
    let mut supplied = Vec::new();
    if to.client.id != from.id {
        supplied
            .extend((rules.own_variables)(host, folder).into_iter().flat_map(|it| it.variables));
    }
    if entry.source.owner.plugin_name().is_some() {
        supplied.extend((rules.entry_variables)(entry, host, folder));
    }
    let mut used = entry.server.named_variables();
    for value in entry.server.clone().values_mut() {
        used.extend(rules.variables.variables_in(value));
    }
    let (name, label) = (&entry.name, to.client.label);
    let mut notes = Vec::new();
    for variable in used {
        if host.var(&variable).is_none() && supplied.iter().any(|pair| pair.name == variable) {
            notes.push(text!(
                "{name} in {label}: the value of {variable} stays in the settings of {}. Set \
                 {variable} where {label} is started.",
                "{name}（{label}）：{variable} 的值仍留在 {} 的设置中。请在启动 {label} 的环境中设置 {variable}。",
                from.label
            ));
        }
    }
    notes
}
