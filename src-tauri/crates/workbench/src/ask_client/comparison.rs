//! Where a client's own listing says something else than we do.

use std::path::Path;

use mcplumb_clients::{
    Catalog, Client, Entry, ListedServer, ListedState, ListingCommand, ListingOutput, OffCause,
    Reach,
};
use mcplumb_doctor::{Diagnosis, NextStep};
use mcplumb_findings::{Code, Finding, Layer, Problem, Result, Text, mask, text};
use mcplumb_mcp::Printed;

use super::ClientAnswer;

const MAX_EVIDENCE_BYTES: usize = 2000;

pub struct Comparison<'a> {
    pub catalog: &'a Catalog,
    client: &'static Client,
    pub command: &'static ListingCommand,
    here: &'a Path,
    /// Those in the files that the command reads here.
    pub entries: Vec<Entry>,
    /// What we say that the client refuses in those files.
    pub our_errors: Vec<Finding>,
}

enum Verdict {
    Agrees,
    Disagrees(Box<Finding>, NextStep),
    /// It did not try the server, or we cannot tell which entry it means.
    Unknown,
}

impl<'a> Comparison<'a> {
    pub fn new(
        catalog: &'a Catalog,
        client: &'static Client,
        command: &'static ListingCommand,
        here: &'a Path,
    ) -> Self {
        let mut sources: Vec<_> = catalog.sources.iter().collect();
        sources.retain(|source| {
            source.client.id == client.id && !source.is_added() && (command.lists)(source, here)
        });
        let mut entries = catalog.entries();
        entries.retain(|entry| {
            !entry.set_aside && sources.iter().any(|source| source.id() == entry.source.id())
        });
        let mut our_errors = catalog.findings();
        our_errors.retain(|finding| {
            let is_read = match &finding.server {
                Some(_) => entries.iter().any(|entry| entry.is_subject_of(finding)),
                None => sources.iter().any(|source| finding.file.as_ref() == Some(&source.file)),
            };
            is_read && finding.is_error() && finding.client.as_deref() == Some(client.id)
        });
        Self { catalog, client, command, here, entries, our_errors }
    }

    pub fn with(&self, printed: &Printed, ours: &[(&Entry, Option<bool>)]) -> Result<ClientAnswer> {
        let output = ListingOutput { stdout: &printed.stdout, stderr: &printed.stderr };
        let names: Vec<&str> = self.entries.iter().map(|entry| entry.name.as_str()).collect();
        let Some(listing) = (self.command.read)(&output, &names) else {
            return self.without_listing(printed);
        };
        let mut answer = ClientAnswer::default();
        for (file, words) in &listing.refused_files {
            if !self.our_errors.iter().any(|error| error.file.as_ref() == Some(file)) {
                answer.diagnoses.push(self.refused_file(Some(file), words));
            }
        }
        let (mut unknown, mut elsewhere) = (Vec::new(), Vec::new());
        for (entry, works) in ours {
            let Some(entry) = self.entries.iter().find(|known| known.id() == entry.id()) else {
                if entry.source.client.id == self.client.id && entry.enabled {
                    elsewhere.push(entry.address.as_str());
                }
                continue;
            };
            let listed = listing.servers.iter().find(|listed| listed.name == entry.name);
            match self.judge(entry, *works, listed) {
                Verdict::Agrees => answer.agrees_on.push(entry.address.clone()),
                Verdict::Disagrees(finding, next_step) => {
                    let finding = self.catalog.locate(entry, *finding);
                    answer.diagnoses.push(Diagnosis { next_step, ..finding.into() });
                }
                Verdict::Unknown => unknown.push(match listed {
                    Some(listed) => format!("{} ({})", entry.address, excerpt(&listed.words)),
                    None => entry.address.clone(),
                }),
            }
        }
        if !unknown.is_empty() {
            let unknown = unknown.join(", ");
            answer.remarks.push(text!("Not compared: {unknown}.", "未比较：{unknown}。"));
        }
        if !elsewhere.is_empty() {
            let (elsewhere, here) = (elsewhere.join(", "), self.here.display());
            answer.remarks.push(text!(
                "In {here}, that command does not read the files of: {elsewhere}.",
                "在 {here} 中，该命令不会读取这些服务器所在的文件：{elsewhere}。"
            ));
        }
        for listed in listing.servers.iter().filter(|listed| !names.contains(&&*listed.name)) {
            answer.diagnoses.push(self.unknown_to_us(listed));
        }
        Ok(answer)
    }

    fn judge(&self, entry: &Entry, works: Option<bool>, listed: Option<&ListedServer>) -> Verdict {
        let is_namesake =
            |other: &&Entry| other.name == entry.name && other.source.unread.is_none();
        if self.entries.iter().filter(is_namesake).any(|other| other.id() != entry.id()) {
            return Verdict::Unknown;
        }
        let is_refused = self.our_errors.iter().any(|error| {
            entry.is_subject_of(error)
                || (error.server.is_none() && error.file.as_ref() == Some(&entry.source.file))
        });
        let is_off_here = !entry.enabled
            || entry.off_in_projects.iter().any(|off| off.project.as_deref() == Some(self.here));
        let Some(listed) = listed else {
            return if is_refused || is_off_here { Verdict::Agrees } else { self.lacks(entry) };
        };
        match listed.state {
            ListedState::Unknown => Verdict::Unknown,
            ListedState::Valid => Verdict::Agrees,
            ListedState::Skipped if is_refused => Verdict::Agrees,
            ListedState::Skipped => self.skips(entry, listed),
            ListedState::Off | ListedState::AwaitsApproval if is_off_here => Verdict::Agrees,
            ListedState::Off => self.has_off(entry, listed),
            ListedState::AwaitsApproval => self.awaits_approval(entry, listed),
            _ if is_off_here && self.command.reach == Reach::EvenOff => Verdict::Unknown,
            _ if entry.off_by.as_ref().is_some_and(|off| off.cause == OffCause::NoSession) => {
                Verdict::Unknown
            }
            _ if is_off_here => self.has_on(entry, listed),
            ListedState::On => Verdict::Agrees,
            ListedState::Connected | ListedState::Failed => {
                let works = if is_refused { Some(false) } else { works };
                match (listed.state == ListedState::Connected, works) {
                    (_, None) => Verdict::Unknown,
                    (true, Some(false)) => self.connects(entry, listed),
                    (false, Some(true)) => self.fails(entry, listed),
                    _ => Verdict::Agrees,
                }
            }
        }
    }

    /// It failed, or printed something that we cannot read.
    fn without_listing(&self, printed: &Printed) -> Result<ClientAnswer> {
        // Its stdout may be a listing in a new form, with the servers' secrets.
        let words = &printed.stderr;
        let lowered = words.to_lowercase();
        let blames_a_file = ["configuration", "settings"].iter().any(|it| lowered.contains(it));
        let (line, label) = (self.command.line(), self.client.label);
        if printed.succeeded || !blames_a_file {
            let message = text!(
                "`{line}` gave no list that mcplumb can read.",
                "`{line}` 没有给出可读的列表。"
            );
            let fix = text!(
                "Run it yourself to see why. This release of {label} may lack the command.",
                "请自行运行它以查看原因。此版本的 {label} 可能没有该命令。"
            );
            return Err(Problem::new(Code::Exited, message).fix(fix).evidence(&excerpt(words)));
        }
        let mut answer = ClientAnswer::default();
        if self.our_errors.is_empty() {
            answer.diagnoses.push(self.refused_file(None, words));
        } else {
            answer.remarks.push(text!(
                "{label} refuses its settings, in which mcplumb has found an error too.",
                "{label} 拒绝其设置，mcplumb 也在其中发现了错误。"
            ));
        }
        Ok(answer)
    }
}

/// The words for each disagreement.
impl Comparison<'_> {
    fn refused_file(&self, file: Option<&Path>, words: &str) -> Diagnosis {
        let label = self.client.label;
        let message = text!(
            "{label} refuses its settings, in which mcplumb has found no error.",
            "{label} 拒绝其设置，而 mcplumb 没有在其中发现错误。"
        );
        let fix = text!("Correct what {label} names.", "请修正 {label} 指出的内容。");
        let problem = Problem::new(Code::ClientDisagrees, message).fix(fix);
        let own_file = self.catalog.source(self.client.id).ok().map(|source| source.file.clone());
        let finding = Finding {
            client: Some(self.client.id.into()),
            file: file.map(Path::to_owned).or(own_file),
            ..problem.evidence(&excerpt(words)).error(Layer::File)
        };
        finding.into()
    }

    fn unknown_to_us(&self, listed: &ListedServer) -> Diagnosis {
        let (label, name) = (self.client.label, excerpt(&listed.name));
        let message = text!(
            "{label} lists a server {name}, which is in no file that mcplumb reads.",
            "{label} 列出了服务器 {name}，但它不在 mcplumb 读取的任何文件中。"
        );
        let fix = text!(
            "It may be an administrator's or a plugin's. If you know its file, add that with \
             `mcplumb places --add`.",
            "它可能来自管理员或插件。如果知道它所在的文件，可用 `mcplumb places --add` 添加。"
        );
        let finding = self.problem(listed, message, fix).warning(Layer::File);
        let finding = Finding { client: Some(self.client.id.into()), ..finding };
        Diagnosis { next_step: NextStep::CheckAgain, ..finding.into() }
    }

    fn lacks(&self, entry: &Entry) -> Verdict {
        let (name, label, line) = (&entry.name, self.client.label, self.command.line());
        let file = entry.source.file.display();
        let message = text!(
            "`{line}` does not list {name}, though it is in {file}.",
            "{name} 在 {file} 中，但 `{line}` 没有列出它。"
        );
        let fix = text!(
            "Look for a policy of your organisation, or a variable or an alias that gives {label} \
             another settings folder.",
            "请检查是否有组织策略，或有变量、别名让 {label} 使用了另一个设置文件夹。"
        );
        let finding = Problem::new(Code::ClientDisagrees, message).fix(fix).error(Layer::Entry);
        Verdict::Disagrees(finding.into(), NextStep::CheckAgain)
    }

    fn skips(&self, entry: &Entry, listed: &ListedServer) -> Verdict {
        let (name, label) = (&entry.name, self.client.label);
        let message = text!(
            "{label} skips {name} as invalid, though mcplumb has found no error in it.",
            "{label} 认为 {name} 无效而跳过了它，但 mcplumb 没有在其中发现错误。"
        );
        let fix = text!("Correct what {label} names.", "请修正 {label} 指出的内容。");
        let finding = self.problem(listed, message, fix).error(Layer::Entry);
        Verdict::Disagrees(finding.into(), NextStep::EditFile)
    }

    fn has_off(&self, entry: &Entry, listed: &ListedServer) -> Verdict {
        let (name, label) = (&entry.name, self.client.label);
        let message = text!(
            "{label} has {name} off, by no setting that mcplumb knows.",
            "{label} 关闭了 {name}，但 mcplumb 没有找到对应的设置。"
        );
        let fix = text!(
            "Switch it on in {label}, or ask whoever manages its settings.",
            "请在 {label} 中开启它，或联系管理其设置的人。"
        );
        let finding = self.problem(listed, message, fix).error(Layer::Entry);
        Verdict::Disagrees(finding.into(), NextStep::CheckAgain)
    }

    fn awaits_approval(&self, entry: &Entry, listed: &ListedServer) -> Verdict {
        let (name, label, here) = (&entry.name, self.client.label, self.here.display());
        let message = text!(
            "{label} does not start {name} until you have approved it there.",
            "在 {label} 中批准 {name} 之前，它不会被启动。"
        );
        let fix = text!(
            "Start {label} in {here}, and approve the server when it asks.",
            "请在 {here} 中启动 {label}，并在它询问时批准该服务器。"
        );
        let finding = self.problem(listed, message, fix).warning(Layer::Entry);
        Verdict::Disagrees(finding.into(), NextStep::CheckAgain)
    }

    fn has_on(&self, entry: &Entry, listed: &ListedServer) -> Verdict {
        let (name, label) = (&entry.name, self.client.label);
        let message = text!(
            "{label} has {name} on, though a setting that mcplumb has found says off.",
            "{label} 开启了 {name}，但 mcplumb 找到的设置表明它已关闭。"
        );
        let fix = text!(
            "If it should not run, switch it off in {label} itself.",
            "如果它不应运行，请直接在 {label} 中关闭它。"
        );
        let finding = self.problem(listed, message, fix).warning(Layer::Entry);
        Verdict::Disagrees(finding.into(), NextStep::CheckAgain)
    }

    fn connects(&self, entry: &Entry, listed: &ListedServer) -> Verdict {
        let (name, label, line) = (&entry.name, self.client.label, self.command.line());
        let message = text!(
            "`{line}` connects to {name}, which fails in mcplumb.",
            "`{line}` 可以连接 {name}，但它在 mcplumb 中失败。"
        );
        let fix = text!(
            "That command may stop at the handshake. If the tools work in {label} too, the \
             failure is mcplumb's own.",
            "该命令可能只进行到握手。如果工具在 {label} 中也能使用，那么失败只发生在 mcplumb 中。"
        );
        let finding = self.problem(listed, message, fix).warning(Layer::Launch);
        Verdict::Disagrees(finding.into(), NextStep::Record)
    }

    fn fails(&self, entry: &Entry, listed: &ListedServer) -> Verdict {
        let (name, label, line) = (&entry.name, self.client.label, self.command.line());
        let message = text!(
            "`{line}` cannot connect to {name}, which works in mcplumb.",
            "`{line}` 无法连接 {name}，但它在 mcplumb 中正常。"
        );
        let fix = text!(
            "Record the server and start {label} again, to see how its start differs.",
            "请记录该服务器并重新启动 {label}，以查看启动过程有何不同。"
        );
        let finding = match self.command.caveat {
            Some(caveat) => {
                self.problem(listed, message.followed_by(&caveat()), fix).warning(Layer::Launch)
            }
            None => self.problem(listed, message, fix).error(Layer::Launch),
        };
        Verdict::Disagrees(finding.into(), NextStep::Record)
    }

    fn problem(&self, listed: &ListedServer, message: Text, fix: Text) -> Problem {
        Problem::new(Code::ClientDisagrees, message).fix(fix).evidence(&excerpt(&listed.words))
    }
}

/// Masked before it is cut, so that no half of a secret is left.
fn excerpt(words: &str) -> String {
    let masked = mask::text(words.trim());
    masked[..masked.floor_char_boundary(MAX_EVIDENCE_BYTES)].to_owned()
}
