//! An import from the pasted text to the files: the choice of a way, the questions and the answers.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use mcplumb_findings::{Code, Problem, Result, mask, text};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::answers::{self, Answers, Filled};
use super::questions::{self, Blank, FOLDER, Origin, Question};
use super::{Imported, placeholders, ways_of_each_server};
use crate::copy::{inputs, paths, references};
use crate::names::base_name;
use crate::{Catalog, Draft, Entry, Server, Source, free_name};

#[derive(Clone, Default, Serialize, Deserialize, TS)]
pub struct ImportRequest {
    /// Each is `CLIENT` or `CLIENT:SCOPE`.
    pub sources: Vec<String>,
    pub text: String,
    /// For a text with one server.
    pub name: Option<String>,
    /// The ids of the chosen ways. A server with none among them gets its first.
    #[serde(default)]
    #[ts(as = "Option<Vec<String>>", optional)]
    pub ways: Vec<String>,
    /// By the id of their question. An empty one leaves its variable, header or argument out.
    #[serde(default)]
    #[ts(as = "Option<BTreeMap<String, String>>", optional)]
    pub answers: BTreeMap<String, String>,
}

#[derive(Serialize, TS)]
pub struct ImportReading {
    pub servers: Vec<FoundServer>,
    /// For the chosen ways and these sources, answered or not.
    pub questions: Vec<Question>,
    /// The ids of those that keep a server switched off until they are answered.
    pub missing: Vec<String>,
}

#[derive(Serialize, TS)]
pub struct FoundServer {
    pub name: String,
    pub ways: Vec<Way>,
    /// The id of one of them.
    pub chosen: String,
}

#[derive(Serialize, TS)]
pub struct Way {
    pub id: String,
    /// The command line or the URL, and then a line for each variable or header. Secrets are
    /// masked.
    pub command: String,
}

pub struct ImportOutcome {
    pub names: Vec<String>,
    pub sources: Vec<Source>,
}

pub enum ToTry {
    /// It is in no file.
    Entry(Box<Entry>),
    /// Where no client is chosen yet.
    Server(Server),
}

/// A server of the text, in the way that was chosen.
struct Chosen {
    found: FoundServer,
    imported: Imported,
    blanks: Vec<Blank>,
}

/// A request with its text read and its sources found.
struct Prepared {
    servers: Vec<Chosen>,
    sources: Vec<Source>,
    /// With the folder as an absolute path.
    answers: Answers,
}

impl Catalog {
    /// Reads the text, and starts and writes nothing.
    pub fn read_import(&self, request: &ImportRequest) -> Result<ImportReading> {
        let Prepared { servers, sources, answers } = self.prepare(request)?;
        let mut reading =
            ImportReading { servers: Vec::new(), questions: Vec::new(), missing: Vec::new() };
        let mut asked = HashSet::new();
        for chosen in servers {
            for to in &sources {
                for id in self.filled_for(&chosen, Some(to), &answers, Purpose::Write)?.unanswered {
                    if !reading.missing.contains(&id) {
                        reading.missing.push(id);
                    }
                }
            }
            let Chosen { found, imported, blanks } = chosen;
            let filled = answers::fill(&imported, &Vec::from_iter(&blanks), &answers)?;
            let mut questions: Vec<Question> =
                blanks.into_iter().map(|blank| blank.question).collect();
            let is_for_project =
                !sources.is_empty() && sources.iter().all(|to| to.project.is_some());
            if !is_for_project && needs_folder(&filled) {
                questions.push(Question { server: found.name.clone(), ..self.folder_question() });
            }
            questions.retain(|question| asked.insert(question.id.clone()));
            reading.questions.extend(questions);
            reading.servers.push(found);
        }
        Ok(reading)
    }

    fn prepare(&self, request: &ImportRequest) -> Result<Prepared> {
        let mut offered = ways_of_each_server(&request.text)?;
        if let Some(name) = &request.name {
            let [ways] = offered.as_mut_slice() else {
                let message = text!(
                    "A name can be given to one server only, and the text has several.",
                    "只能为单个服务器指定名称，而文本中有多个。"
                );
                return Err(Problem::new(Code::Usage, message));
            };
            for way in ways {
                way.name = name.clone();
            }
        }
        let sources: Result<Vec<Source>> =
            request.sources.iter().map(|id| self.source(id).cloned()).collect();
        let sources = sources?;
        let mut servers = Vec::new();
        for (found, imported) in choose(offered, &request.ways)? {
            let mut blanks = questions::blanks(&imported, &sources, &self.host);
            for blank in blanks.iter_mut().filter(|blank| blank.question.id == FOLDER) {
                blank.question.default = self.folder_question().default;
            }
            servers.push(Chosen { found, imported, blanks });
        }
        keep_servers_apart(&mut servers);
        let mut answers = request.answers.clone();
        if let Some(folder) = answers.get_mut(FOLDER).filter(|folder| !folder.is_empty()) {
            *folder = self.absolute(folder)?.to_string_lossy().into_owned();
        }
        Ok(Prepared { servers, sources, answers })
    }

    fn folder_question(&self) -> Question {
        let default = self.current_dir.as_ref().map(|folder| folder.to_string_lossy().into_owned());
        Question { default, ..Question::folder() }
    }

    fn absolute(&self, folder: &str) -> Result<PathBuf> {
        let path = Path::new(folder);
        if let Ok(rest) = path.strip_prefix("~") {
            return Ok(self.host.home.join(rest).components().collect());
        }
        match &self.current_dir {
            Some(current) => Ok(current.join(path).components().collect()),
            None if path.is_absolute() => Ok(path.to_owned()),
            None => {
                let message = text!("Give the folder's whole path.", "请提供该目录的完整路径。");
                Err(Problem::new(Code::BadInput, message))
            }
        }
    }

    /// With the answers in it, and its paths absolute where they have to be.
    fn filled_for(
        &self,
        chosen: &Chosen,
        to: Option<&Source>,
        answers: &Answers,
        purpose: Purpose,
    ) -> Result<Filled> {
        let Chosen { imported, blanks, .. } = chosen;
        let lost_in =
            |to| references::lost_in(&imported.server, imported.variables, to, &self.host);
        let lost = to.map(lost_in).unwrap_or_default();
        let is_ours_to_fill = |blank: &&Blank| {
            let is_input = inputs::id_in(&blank.written).is_some();
            blank.origin != Origin::Reference
                || lost.contains(&blank.written)
                || (is_input && purpose == Purpose::Try)
        };
        let mut filled = answers::fill(
            imported,
            &Vec::from_iter(blanks.iter().filter(is_ours_to_fill)),
            answers,
        )?;
        if to.is_none_or(|to| to.project.is_none()) && needs_folder(&filled) {
            let given = answers.get(FOLDER).filter(|folder| !folder.is_empty()).map(PathBuf::from);
            match given.or(self.current_dir.clone()) {
                Some(folder) => filled.imported.start_from(&folder),
                None if filled.unanswered.iter().any(|id| id == FOLDER) => {}
                None => filled.unanswered.push(FOLDER.to_owned()),
            }
        }
        Ok(filled)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Write,
    Try,
}

impl Draft {
    /// A server that still lacks a required value is added switched off.
    pub fn import(&mut self, request: &ImportRequest) -> Result<ImportOutcome> {
        let Prepared { servers, sources, answers } = self.catalog.prepare(request)?;
        for to in &sources {
            for chosen in &servers {
                let filled = self.catalog.filled_for(chosen, Some(to), &answers, Purpose::Write)?;
                self.add_filled(filled, to)?;
            }
        }
        let names = servers.into_iter().map(|chosen| chosen.found.name).collect();
        Ok(ImportOutcome { names, sources })
    }

    /// What one of the servers would become in the first source, with every answer in it. The draft
    /// is of no use afterwards, since it may hold secrets that must not be written.
    pub fn into_trial(mut self, request: &ImportRequest, name: &str) -> Result<ToTry> {
        let Prepared { servers, sources, answers } = self.catalog.prepare(request)?;
        let Some(chosen) = servers.iter().find(|chosen| chosen.found.name == name) else {
            let message = text!("The text has no server {name}.", "文本中没有服务器 {name}。");
            return Err(Problem::new(Code::NoSuchServer, message));
        };
        let Filled { mut imported, unanswered, .. } =
            self.catalog.filled_for(chosen, sources.first(), &answers, Purpose::Try)?;
        if !unanswered.is_empty() {
            return Err(lacks_values(name, &unanswered));
        }
        let Some(to) = sources.first() else {
            return Ok(ToTry::Server(imported.expanded_on(&self.catalog.host)));
        };
        imported.enabled = true;
        self.restored_secrets.extend(imported.server.secrets());
        let id = self.add_translated(&imported, to)?;
        Ok(ToTry::Entry(Box::new(self.catalog.entry(&id)?)))
    }

    fn add_filled(&mut self, filled: Filled, to: &Source) -> Result<()> {
        let Filled { mut imported, unanswered, secrets } = filled;
        let (name, label) = (imported.name.clone(), to.client.label);
        if !unanswered.is_empty() {
            // No client's file takes such an entry, even one that is off.
            if imported.server.url().is_some_and(|url| url::Url::parse(url).is_err()) {
                return Err(lacks_values(&name, &unanswered));
            }
            imported.enabled = false;
            let ids = unanswered.join(", ");
            imported.notes.push(text!(
                "{name} is switched off in {label}, since it still needs: {ids}. Fill that in and \
                 switch it on.",
                "{name} 在 {label} 中处于关闭状态，因为它还缺少：{ids}。请填写后再开启它。"
            ));
        }
        let id = self.add_translated(&imported, to)?;
        for secret in secrets.iter().filter(|secret| !to.shared && secret.contains('$')) {
            crate::copy::values::check_arrives(
                secret,
                &self.catalog.entry(&id)?,
                &self.catalog.host,
            )?;
        }
        // The check of a shared file goes by names, and the text may have said what no name does.
        if to.shared && !secrets.is_empty() {
            let mut written = self.catalog.entry(&id)?.server;
            let is_secret =
                |value: &str| secrets.iter().any(|secret| is_written_out(secret, value));
            if written.values_mut().any(|value| is_secret(value)) {
                return Err(secret_in_shared_file(&name, to));
            }
        }
        Ok(())
    }
}

/// A very short one may be part of another value by chance.
fn is_written_out(secret: &str, value: &str) -> bool {
    if secret.len() < 6 { value == secret } else { value.contains(secret) }
}

fn needs_folder(filled: &Filled) -> bool {
    let is_asked_for =
        |path: &String| placeholders::find("", path).iter().any(|found| found.is_certain);
    paths::relative_paths(&filled.imported.server).iter().any(|path| !is_asked_for(path))
}

/// Gives each way an id that no other choice in the text has.
fn choose(offered: Vec<Vec<Imported>>, wanted: &[String]) -> Result<Vec<(FoundServer, Imported)>> {
    let mut chosen = Vec::new();
    let mut choices: Vec<String> = Vec::new();
    for mut ways in offered {
        let mut listed = Vec::new();
        for way in &ways {
            let mut id = kind_of(&way.server);
            if ways.len() > 1 {
                id = free_name(&id, '-', |id| choices.iter().any(|taken| taken == id));
                choices.push(id.clone());
            }
            listed.push(Way { id, command: what_runs(way) });
        }
        let index = listed.iter().position(|way| wanted.contains(&way.id)).unwrap_or(0);
        let imported = ways.swap_remove(index);
        let found = FoundServer {
            name: imported.name.clone(),
            chosen: listed[index].id.clone(),
            ways: listed,
        };
        chosen.push((found, imported));
    }
    let ids: Vec<&str> =
        chosen.iter().flat_map(|(found, _)| &found.ways).map(|way| way.id.as_str()).collect();
    if let Some(unknown) = wanted.iter().find(|id| !ids.contains(&id.as_str())) {
        let ids = ids.join(", ");
        let message =
            text!("The text offers no way called {unknown}.", "文本中没有名为 {unknown} 的方式。");
        let fix = text!("Use one of: {ids}", "请使用其中之一：{ids}");
        return Err(Problem::new(Code::Usage, message).fix(fix));
    }
    Ok(chosen)
}

/// Two servers that ask for `API_KEY` do not mean the same key.
fn keep_servers_apart(servers: &mut [Chosen]) {
    let mut askers: HashMap<String, HashSet<String>> = HashMap::new();
    for Blank { question, .. } in servers.iter().flat_map(|chosen| &chosen.blanks) {
        askers.entry(question.id.clone()).or_default().insert(question.server.clone());
    }
    for Blank { question, .. } in servers.iter_mut().flat_map(|chosen| &mut chosen.blanks) {
        if question.id != FOLDER && askers[&question.id].len() > 1 {
            question.id = format!("{}.{}", question.server, question.id);
        }
    }
}

fn kind_of(server: &Server) -> String {
    match server.as_local() {
        Some(local) => questions::id_from(base_name(&local.command)),
        None => server.transport().name().to_owned(),
    }
}

fn what_runs(imported: &Imported) -> String {
    let server = &imported.server;
    let mut lines = vec![server.summary()];
    lines.extend(server.as_local().and_then(|local| Some(format!("cwd={}", local.cwd.as_ref()?))));
    for pair in server.env().iter().chain(server.headers()) {
        lines.push(format!("{}={}", pair.name, mask::value(&pair.name, &pair.value)));
    }
    // One of these may name a command too.
    for (key, value) in &imported.other_keys {
        lines.push(mask::text(&format!("{key}: {value}")));
    }
    lines.join("\n")
}

fn lacks_values(name: &str, ids: &[String]) -> Problem {
    let ids = ids.join(", ");
    let message = text!(
        "{name} still needs: {ids}. Nothing was started or written.",
        "{name} 还缺少：{ids}。未启动或写入任何内容。"
    );
    Problem::new(Code::Placeholder, message)
}

fn secret_in_shared_file(name: &str, to: &Source) -> Problem {
    let (file, label) = (to.file.display(), to.client.label);
    let message = text!(
        "{file} is shared with the project, and {name} would put a secret into it. Nothing was \
         written.",
        "{file} 是项目的共享文件，而 {name} 会把密钥写入其中。未写入任何内容。"
    );
    let fix = text!(
        "Answer with a reference such as ${{NAME}}, or put the server in your own file of {label}.",
        "请用 ${{NAME}} 这样的变量引用作答，或把该服务器放进你自己的 {label} 文件。"
    );
    Problem::new(Code::SharedSecret, message).fix(fix)
}
