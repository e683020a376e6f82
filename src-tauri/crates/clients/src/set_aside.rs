//! Where a client has no off switch, an entry waits in a file of ours.
//!
//! Both moves write the destination first, so a crash between the two files loses nothing.

use mcplumb_findings::{Code, Finding, Layer, Problem, Result, text};
use serde_json::json;

use crate::change::Lock;
use crate::document::{Document, Format, Snippet, child, path, same};
use crate::location::Location;
use crate::own_files::{FORMAT_VERSION, check_version};
use crate::{Catalog, Draft, Entry, Source};

impl Catalog {
    /// Where a source's entries wait. Each is `{"before": NEXT_KEY, "from": "CLIENT:KIND", "entry":
    /// ENTRY}`, with the comments `above` and `below` it if there were any.
    pub(crate) fn set_aside_table(&self, source: &Source) -> Location {
        let file = source.stranded_from.as_ref().unwrap_or(&source.file);
        let path = [&path(["files", &file.to_string_lossy()])[..], &source.table].concat();
        Location { file: self.set_aside_file.clone(), format: Format::Json, lock: Lock::None, path }
    }

    pub(crate) fn set_aside_document(&self) -> Result<&Document> {
        let file = self.files.get(&self.set_aside_file)?;
        file.check_syntax(&self.set_aside_file)?;
        check_version(&self.set_aside_file, &file.document)?;
        Ok(&file.document)
    }

    /// A client may write back an entry that was set aside. If the two differ, the waiting one must
    /// not go unseen.
    pub(crate) fn set_aside_namesake(&self, entry: &Entry) -> Option<Finding> {
        let slot = self.set_aside_table(&entry.source).child(&entry.name);
        let waiting = self.set_aside_document().ok()?.get(&child(&slot.path, "entry"))?;
        if entry.set_aside || same(&waiting, &entry.value) {
            return None;
        }
        let name = &entry.name;
        let message = text!(
            "An earlier, different server named {name} is set aside.",
            "另有一个名为 {name} 且内容不同的旧服务器处于暂存状态。"
        );
        let fix = text!(
            "Rename this one or switch it off, and both will show.",
            "给这个服务器改名或将其关闭，两者就都会显示。"
        );
        Some(Problem::new(Code::NameTaken, message).fix(fix).warning(Layer::Entry))
    }
}

impl Draft {
    pub(crate) fn set_aside(&mut self, entry: &Entry) -> Result<()> {
        let slot = self.catalog.set_aside_table(&entry.source).child(&entry.name);
        let Some(snippet) = self.document(&entry.location)?.snippet(&entry.location.path) else {
            return Ok(());
        };
        match self.get(&slot.child("entry"))? {
            Some(waiting) if same(&waiting, &entry.value) => self.remove(&slot)?,
            Some(_) => self.rename_earlier(entry)?,
            None => {}
        }
        let document = self.touch(&slot)?;
        if document.text().is_empty() {
            document.set(&path(["version"]), &FORMAT_VERSION.into())?;
        }
        let from = format!("{}:{}", entry.source.client.id, entry.source.kind());
        let Snippet { text, before, above, below } = snippet;
        let mut place = json!({ "before": before, "from": from });
        for (key, comment) in [("above", above), ("below", below)] {
            if let Some(comment) = comment {
                place[key] = comment.into();
            }
        }
        document.set(&slot.path, &place)?;
        document.paste(&child(&slot.path, "entry"), &Snippet { text, ..Snippet::default() })?;
        self.remove(&entry.location)?;
        let label = entry.source.client.label;
        self.note(text!(
            "{label} has no off switch here, so the entry waits in mcplumb's data folder until \
             it is switched on.",
            "{label} 在此处没有开关，因此该条目会暂存在 mcplumb 的数据文件夹中，直到重新开启。"
        ));
        self.note_reload(&entry.source);
        Ok(())
    }

    /// Makes room for an entry beside an earlier one of its name.
    fn rename_earlier(&mut self, entry: &Entry) -> Result<()> {
        let name = &entry.name;
        let mut free = format!("{name}-earlier");
        while !self.catalog.namesakes(entry.source.client.id, &free).is_empty() {
            free.push_str("-earlier");
        }
        let table = self.catalog.set_aside_table(&entry.source);
        self.rename_key(&table, name, &free)?;
        self.note(text!(
            "An earlier, different {name} was set aside already. It is kept as {free}.",
            "此前已暂存过一个内容不同的 {name}，现保留为 {free}。"
        ));
        Ok(())
    }

    pub(crate) fn put_back(&mut self, entry: &Entry) -> Result<()> {
        if entry.source.stranded_from.is_some()
            && let Some(reason) = &entry.source.unread
        {
            return Err(Problem::new(Code::Moved, reason.clone()));
        }
        let slot = self.catalog.set_aside_table(&entry.source).child(&entry.name);
        let home = Location::of(&entry.source, &entry.name);
        if self.get(&home)?.is_some() {
            return Err(crate::edit::name_taken(&entry.source, &entry.name));
        }
        let document = self.document(&slot)?;
        let [before, above, below] =
            ["before", "above", "below"].map(|key| document.string(&child(&slot.path, key)));
        let Some(text) = document.text_at(&entry.location.path) else { return Ok(()) };
        let snippet = Snippet { text: text.to_owned(), before, above, below };
        self.touch(&home)?.paste(&home.path, &snippet)?;
        self.restored_secrets.extend(entry.server.secrets());
        self.note_reload(&entry.source);
        self.remove(&slot)
    }
}
