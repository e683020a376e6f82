//! The user's answers to an entry's inputs. They are kept in memory only, and each is for one entry
//! as it was when it was given.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use mcplumb_clients::{Entry, Input, InputChoice, Pair};
use mcplumb_findings::{Code, Problem, Result, mask, text};
use mcplumb_system::shell;
use parking_lot::Mutex;
use serde::Serialize;
use ts_rs::TS;

use crate::acceptance::Acceptance;
use crate::blocking;
use crate::client_files::ClientFiles;
use crate::events::{Events, Topic};
use crate::traffic_log::TrafficLog;

/// Linux takes no longer argument or variable.
const MAX_ANSWER_BYTES: usize = 128 << 10;

#[derive(Serialize, TS)]
pub struct InputRequest {
    /// Of the command that the answers will be for.
    pub fingerprint: String,
    pub questions: Vec<InputQuestion>,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct InputQuestion {
    pub id: String,
    pub description: String,
    pub default: Option<String>,
    pub is_password: bool,
    pub choices: Vec<InputChoice>,
    pub is_answered: bool,
}

/// Waits for the user's answer to an input of the server at this address. None if they give none.
pub type AskUser = Arc<dyn Fn(&str, &Input) -> Option<String> + Send + Sync>;

/// How a front without a dialog answers, just before a server starts.
#[derive(Clone, Default)]
pub struct Answering {
    /// By the ids of their inputs.
    pub given: Vec<Pair>,
    /// For the rest.
    pub ask_user: Option<AskUser>,
}

pub struct Inputs {
    files: Arc<ClientFiles>,
    acceptance: Arc<Acceptance>,
    log: Arc<TrafficLog>,
    events: Arc<Events>,
    /// By [`subject_of`] their entry.
    answers: Mutex<HashMap<Subject, Vec<Pair>>>,
    answering: Mutex<Answering>,
    /// Those that have had their turn. It is locked while one has it.
    asked: tokio::sync::Mutex<HashSet<Subject>>,
}

/// An entry's id, and the fingerprint of its command.
type Subject = (String, String);

fn subject_of(entry: &Entry) -> Subject {
    (entry.id(), entry.command_fingerprint())
}

impl Inputs {
    pub(crate) fn new(
        files: &Arc<ClientFiles>,
        acceptance: &Arc<Acceptance>,
        log: &Arc<TrafficLog>,
        events: &Arc<Events>,
    ) -> Arc<Self> {
        Arc::new(Self {
            files: files.clone(),
            acceptance: acceptance.clone(),
            log: log.clone(),
            events: events.clone(),
            answers: Mutex::default(),
            answering: Mutex::default(),
            asked: Default::default(),
        })
    }

    /// A file that others may have written asks nothing until its command is accepted.
    pub async fn of_server(&self, id: String) -> Result<InputRequest> {
        let entry = self.files.find_entry(&id).await?;
        let mut questions = Vec::new();
        if self.acceptance.is_accepted(&entry).await? {
            let answers = self.answers_for(&entry);
            for input in entry.inputs.iter().cloned() {
                let Input { id, description, default, is_password, choices, .. } = input;
                let is_answered = answers.iter().any(|answer| answer.name == id);
                questions.push(InputQuestion {
                    id,
                    description,
                    default,
                    is_password,
                    choices,
                    is_answered,
                });
            }
        }
        Ok(InputRequest { fingerprint: entry.command_fingerprint(), questions })
    }

    /// They replace earlier answers to the same inputs. If one is refused, none is kept.
    pub async fn answer(&self, id: String, fingerprint: String, answers: Vec<Pair>) -> Result<()> {
        let entry = self.files.find_entry(&id).await?;
        if entry.command_fingerprint() != fingerprint {
            let address = &entry.address;
            let message = text!(
                "{address} has changed since you were asked, so it was not given your answers.",
                "{address} 在询问之后已经改变，因此没有把你的回答交给它。"
            );
            let fix = text!("Look at it, and enter them again.", "请查看后重新输入。");
            return Err(Problem::new(Code::ChangedMeanwhile, message).fix(fix));
        }
        let values: Result<Vec<_>> = answers.iter().map(|answer| checked(&entry, answer)).collect();
        for value in values? {
            self.keep(&entry, value);
        }
        self.events.announce(Topic::Files);
        Ok(())
    }

    pub async fn forget(&self, id: String) -> Result<()> {
        let id = self.files.find_entry(&id).await?.id();
        self.answers.lock().retain(|(entry, _), _| *entry != id);
        self.events.announce(Topic::Files);
        Ok(())
    }

    pub fn answer_by(&self, answering: Answering) {
        *self.answering.lock() = answering;
    }

    /// Before every enabled server is started side by side. An id names an input only within its
    /// file, so a given value must not reach the servers of two.
    pub async fn ask_for_every_server(&self) -> Result<()> {
        let mut entries = Vec::new();
        for entry in self.files.catalog().await.entries() {
            let is_wanted = entry.enabled && !entry.inputs.is_empty();
            if is_wanted && self.acceptance.is_accepted(&entry).await? {
                entries.push(entry);
            }
        }
        let given = self.answering.lock().given.clone();
        for Pair { name, .. } in &given {
            let mut asking = entries.iter().filter(|entry| input_of(entry, name).is_some());
            if let Some(first) = asking.next()
                && let Some(other) = asking.find(|other| other.source.file != first.source.file)
            {
                return Err(ambiguous(name, first, other));
            }
        }
        for entry in &entries {
            self.ask_for(entry).await;
        }
        Ok(())
    }

    /// Once for each command. What stays unanswered is reported when the server is to start.
    pub(crate) async fn ask_for(&self, entry: &Entry) {
        if entry.inputs.is_empty() || !matches!(self.acceptance.is_accepted(entry).await, Ok(true))
        {
            return;
        }
        let mut asked = self.asked.lock().await;
        if !asked.insert(subject_of(entry)) {
            return;
        }
        let Answering { given, ask_user } = self.answering.lock().clone();
        for input in &entry.inputs {
            let mut answer = given.iter().rfind(|given| given.name == input.id).cloned();
            if answer.is_none()
                && let Some(ask_user) = ask_user.clone()
            {
                let (address, input) = (entry.address.clone(), input.clone());
                let ask = move || Some(Pair::new(&input.id, ask_user(&address, &input)?));
                answer = blocking(ask).await;
            }
            match answer.map(|answer| checked(entry, &answer)) {
                Some(Ok(value)) => self.keep(entry, value),
                Some(Err(problem)) => tracing::debug!("an answer is passed over: {problem}"),
                None => return,
            }
        }
    }

    pub(crate) fn answers_for(&self, entry: &Entry) -> Vec<Pair> {
        if entry.inputs.is_empty() {
            return Vec::new();
        }
        self.answers.lock().get(&subject_of(entry)).cloned().unwrap_or_default()
    }

    fn keep(&self, entry: &Entry, answer: Pair) {
        mask::remember(&answer.value);
        // Another process could not mask it.
        self.log.never_store(&answer.value);
        let mut answers = self.answers.lock();
        let of_entry = answers.entry(subject_of(entry)).or_default();
        of_entry.retain(|earlier| earlier.name != answer.name);
        of_entry.push(answer);
    }
}

fn input_of<'e>(entry: &'e Entry, id: &str) -> Option<&'e Input> {
    entry.inputs.iter().find(|input| input.id == id)
}

/// The answer as the server gets it.
fn checked(entry: &Entry, Pair { name, value }: &Pair) -> Result<Pair> {
    let (address, limit) = (&entry.address, MAX_ANSWER_BYTES >> 10);
    let message = match input_of(entry, name).map(|input| input.value_of(value)) {
        None => text!("{address} has no input {name}.", "{address} 没有输入项 {name}。"),
        Some(None) => {
            text!("That is none of the choices for {name}.", "这不是 {name} 的可选值之一。")
        }
        Some(Some(value)) if value.len() > MAX_ANSWER_BYTES || value.contains('\0') => text!(
            "The value of {name} holds a null character, or is over the limit of {limit} KiB.",
            "{name} 的值含有空字符，或超过了 {limit} KiB 的上限。"
        ),
        Some(Some(value)) => return Ok(Pair::new(name, value)),
    };
    Err(Problem::new(Code::BadInput, message))
}

fn ambiguous(id: &str, first: &Entry, other: &Entry) -> Problem {
    let (first, other) = (&first.address, &other.address);
    let message = text!(
        "{first} and {other} are in different files, and each has an input {id}. Nothing was \
         started.",
        "{first} 和 {other} 位于不同的文件中，且都有输入项 {id}。没有启动任何服务器。"
    );
    let fix = text!("Name the server that the value is for.", "请指明该值要交给哪个服务器。");
    Problem::new(Code::Ambiguous, message).fix(fix)
}

/// Why a server was not started.
pub(crate) fn needs_input(entry: &Entry, unanswered: &[Input]) -> Problem {
    let ids: Vec<&str> = unanswered.iter().map(|input| input.id.as_str()).collect();
    let first = shell::quote(ids.first().copied().unwrap_or_default());
    let (address, ids) = (&entry.address, ids.join(", "));
    let message = text!(
        "{address} was not started, and so is not checked: only you can give a value for {ids}.",
        "{address} 没有启动，因此未检查：只有你能提供 {ids} 的值。"
    );
    let fix = text!(
        "You are asked in the window and at a terminal. In a script, add `--input-stdin {first}`, \
         `--input-env {first}=VARIABLE` or `--input {first}=VALUE`.",
        "在窗口和终端中会向你询问。在脚本中，请加上 `--input-stdin {first}`、`--input-env \
         {first}=VARIABLE` 或 `--input {first}=VALUE`。"
    );
    let mut lines = Vec::new();
    for Input { id, description, choices, .. } in unanswered {
        let values: Vec<&str> = choices.iter().map(|choice| choice.value.as_str()).collect();
        if !values.is_empty() {
            lines.push(format!("{id} — {description} ({})", values.join(" | ")));
        } else if !description.is_empty() {
            lines.push(format!("{id} — {description}"));
        }
    }
    Problem::new(Code::NeedsInput, message).fix(fix).evidence(&lines.join("\n"))
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use mcplumb_clients::{Host, Os};
    use serde_json::json;

    use super::*;
    use crate::{Surroundings, Workbench};

    const ID: &str = "vscode/s";

    fn write_entry(home: &Path, url: &str) {
        let folder = home.join(".config/Code/User");
        let file = json!({
            "inputs": [{ "id": "to", "type": "pickString", "description": "", "options": ["a"] }],
            "servers": { "s": { "url": url, "headers": { "X-To": "${input:to}" } } },
        });
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::write(folder.join("mcp.json"), file.to_string()).unwrap();
    }

    #[tokio::test]
    async fn an_answer_holds_until_it_is_forgotten_or_the_address_changes() {
        let home = tempfile::tempdir().unwrap();
        let (env, data_dir) = (Default::default(), home.path().join("data"));
        let host = Host { os: Os::Linux, home: home.path().into(), env, desktop_path: None };
        let workbench = Workbench::new(Surroundings { host, data_dir, current_dir: None });
        let inputs = &workbench.inputs;
        let is_answered =
            async || inputs.of_server(ID.into()).await.unwrap().questions[0].is_answered;
        write_entry(home.path(), "http://127.0.0.1/one");
        let fingerprint = inputs.of_server(ID.into()).await.unwrap().fingerprint;
        let answer = async |value| {
            let answers = vec![Pair::new("to", value)];
            inputs.answer(ID.into(), fingerprint.clone(), answers).await.map_err(|it| it.code)
        };

        assert_eq!((answer("b").await, is_answered().await), (Err(Code::BadInput), false));
        assert_eq!((answer("a").await, is_answered().await), (Ok(()), true));
        inputs.forget(ID.into()).await.unwrap();
        assert!(!is_answered().await);

        answer("a").await.unwrap();
        write_entry(home.path(), "http://127.0.0.1/two");
        assert!(!is_answered().await);
        assert_eq!(answer("a").await, Err(Code::ChangedMeanwhile));
    }
}
