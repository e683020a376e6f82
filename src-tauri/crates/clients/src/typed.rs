//! A server as someone has typed it: the slips of a form, and what the client has no place for.

use std::path::Path;

use mcplumb_findings::{Result, mask, text};

use crate::copy::notes_on_lacking_fields;
use crate::launch::Quirk;
use crate::{Draft, Entry, LocalCommand, Server, ServerKind, Source, free_name};

impl Draft {
    pub fn add_typed(&mut self, source: &Source, name: &str, server: &Server) -> Result<()> {
        let server = self.tidied(source, name, server, &Server::default());
        self.add(source, name, &server)
    }

    pub fn update_typed(&mut self, entry: &Entry, name: &str, server: &Server) -> Result<()> {
        let server = self.tidied(&entry.source, name, server, &entry.server);
        self.update(entry, name, &server)?;
        let now = self.catalog.entry(&entry.source.entry_id(name))?;
        if now.server.transport() != server.transport() {
            let label = entry.source.client.label;
            self.note_omission(text!(
                "{label} has no setting for the transport: it tries both by itself.",
                "{label} 没有传输方式这项设置：它会自行尝试两种方式。"
            ));
        }
        Ok(())
    }

    /// The entry that the form would make. The draft is of no use afterwards, since it may hold
    /// secrets that must not be written.
    pub fn into_typed_entry(
        mut self,
        source: &Source,
        edited: Option<&Entry>,
        server: &Server,
    ) -> Result<Entry> {
        self.restored_secrets.extend(server.secrets());
        let is_taken = |name: &str| self.catalog.entry(&source.entry_id(name)).is_ok();
        let name =
            edited.map_or_else(|| free_name("trial", '-', is_taken), |entry| entry.name.clone());
        match edited {
            Some(entry) => self.update_typed(entry, &name, server)?,
            None => self.add_typed(source, &name, server)?,
        }
        self.catalog.entry(&source.entry_id(&name))
    }

    /// What was there before is left as it is, and gets no remark.
    fn tidied(&mut self, source: &Source, name: &str, typed: &Server, before: &Server) -> Server {
        let mut server = typed.clone();
        match &mut server.kind {
            ServerKind::Local(local) => {
                let before = before.as_local().cloned().unwrap_or_default();
                if local.command != before.command {
                    local.command = local.command.trim().to_owned();
                    self.remark_on_command(source, local);
                }
                let empty = |args: &[String]| args.iter().filter(|it| it.is_empty()).count();
                if empty(&local.args) > empty(&before.args) {
                    self.note(text!(
                        "An argument is empty, and the server gets it so. Remove its line if that \
                         is not meant.",
                        "有一个参数为空，服务器会原样收到它。如果并非有意，请删除那一行。"
                    ));
                }
            }
            ServerKind::Remote(remote) if before.url() != Some(&remote.url) => {
                remote.url = remote.url.trim().to_owned();
            }
            ServerKind::Remote(_) => {}
        }
        for note in notes_on_lacking_fields(&server, name, source) {
            self.note_omission(note);
        }
        server
    }

    fn remark_on_command(&mut self, source: &Source, LocalCommand { command, .. }: &LocalCommand) {
        let Some((first, rest)) = command.split_once(' ') else { return };
        let is_line = crate::names::is_launcher(first)
            || rest.starts_with('-')
            || !first.contains(['/', '\\']);
        let takes_line = source.launch.has(Quirk::SplitsCommand)
            || source.is_joined_for_cmd(self.catalog.host.os);
        if is_line && !takes_line && !Path::new(command).is_file() {
            let (label, command) = (source.client.label, mask::text(command));
            self.note(text!(
                "{label} takes all of “{command}” for the program's name. Give {first} as the \
                 command, and each other word as an argument.",
                "{label} 会把“{command}”整个当作程序名。请把 {first} 填为命令，其余每个词各作为一个参数。"
            ));
        }
    }
}
