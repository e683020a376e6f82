//! Set-aside entries whose file is no longer looked at: its project was dropped or moved, or the
//! home folder was.

use std::path::{Path, PathBuf};

use mcplumb_findings::text;

use crate::address::client_id_in;
use crate::document::{Document, child, path};
use crate::source::scope_at;
use crate::{CLIENTS, Catalog, Source};

/// A table of `set-aside.json` with something in it.
struct SetAsideTable {
    file: PathBuf,
    /// Where the servers were in that file.
    keys: Vec<String>,
    /// `CLIENT:KIND`, where the entries say so.
    from: Option<String>,
}

impl Catalog {
    /// A source for each such table. It lists only what is set aside, and puts that back where it
    /// now belongs.
    pub(crate) fn find_stranded(&self) -> Vec<Source> {
        let Ok(document) = self.set_aside_document() else { return Vec::new() };
        let mut stranded = Vec::new();
        for table in set_aside_tables(document) {
            if self
                .sources
                .iter()
                .any(|source| source.file == table.file && source.table == table.keys)
            {
                continue;
            }
            let source = self.in_new_home(&table).unwrap_or_else(|| self.where_it_was(&table));
            stranded.push(Source { stranded_from: Some(table.file), table: table.keys, ..source });
        }
        stranded
    }

    /// The user's own file of that client, if the entries came from its like in another place.
    fn in_new_home(&self, table: &SetAsideTable) -> Option<Source> {
        let source = self.sources.iter().find(|source| {
            source.place().is_none()
                && source.table == table.keys
                && self.came_from_like(table, source)
        })?;
        let is_still_ours = table.file.exists() && !self.is_in_copied_home(source, &table.file);
        let file = if is_still_ours { &table.file } else { &source.file };
        Some(Source { scope: scope_at("moved", &table.file), file: file.clone(), ..source.clone() })
    }

    /// Whether the entries came from a source of the same client and kind.
    fn came_from_like(&self, table: &SetAsideTable, source: &Source) -> bool {
        if let Some(from) = &table.from {
            return *from == source.id();
        }
        let could_be_a_projects = Source::of_project_file(&self.host, &table.file).is_some();
        let is_in_a_home = self.former_home(source, &table.file).is_some();
        is_in_a_home && (!could_be_a_projects || self.is_in_copied_home(source, &table.file))
    }

    /// The folder in which `file` stands as the source's own file stands in the home folder.
    fn former_home<'f>(&self, source: &Source, file: &'f Path) -> Option<&'f Path> {
        let within_home = source.file.strip_prefix(&self.host.home).ok()?;
        file.ancestors().find(|folder| folder.join(within_home) == file)
    }

    /// The home that ours was copied from has a file of set-aside entries too. A client's other
    /// folder has none.
    fn is_in_copied_home(&self, source: &Source, file: &Path) -> bool {
        let Some(home) = self.former_home(source, file) else { return false };
        self.set_aside_file.strip_prefix(&self.host.home).is_ok_and(|ours| home.join(ours).exists())
    }

    fn where_it_was(&self, table: &SetAsideTable) -> Source {
        let named = table.from.as_deref().and_then(|from| crate::client(client_id_in(from)).ok());
        let by_table = CLIENTS.iter().copied().find(|client| table.keys == [client.table]);
        let mut source = match Source::of_project_file(&self.host, &table.file) {
            Some(source) if named.is_none_or(|client| client.id == source.client.id) => source,
            _ => Source::added(named.or(by_table).unwrap_or(CLIENTS[0]), &table.file, &self.host),
        };
        let place: &Path = source.project.as_deref().unwrap_or(&table.file);
        if !place.exists() {
            let place = place.display();
            source.unread = Some(text!(
                "{place} is gone. Copy the server to where it now belongs, switch the copy on, \
                 and remove this one.",
                "{place} 已不存在。请把该服务器复制到它现在应在的位置，开启副本，再删除这一个。"
            ));
        }
        source
    }
}

fn set_aside_tables(document: &Document) -> Vec<SetAsideTable> {
    let mut tables = Vec::new();
    for file in document.keys(&path(["files"])).unwrap_or_default() {
        for table in document.keys(&path(["files", &file])).unwrap_or_default() {
            let at = path(["files", &file, &table]);
            let names = document.keys(&at).unwrap_or_default();
            if !names.is_empty() {
                let from = names
                    .iter()
                    .find_map(|name| document.string(&child(&child(&at, name), "from")));
                tables.push(SetAsideTable { file: PathBuf::from(&file), keys: vec![table], from });
            }
        }
    }
    tables
}
