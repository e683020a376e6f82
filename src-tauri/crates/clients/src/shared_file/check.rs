//! The last look at a shared file, which catches a secret whichever way it got there.

use mcplumb_findings::{Code, Problem, Result, text};

use super::credentials::Credential;
use super::{Held, strings_in};
use crate::document::Document;
use crate::variables::Reference;
use crate::{Catalog, Entry, Source};

impl Catalog {
    /// Refuses a file that has gained a secret since it read `before`.
    /// Returns a warning for each value that it has gained and that may be one.
    pub(crate) fn check_gained_secrets(
        &self,
        source: &Source,
        before: &str,
        restored: &[String],
    ) -> Result<Vec<Problem>> {
        let before =
            Held::in_document(&Document::new(before.to_owned(), source.client.format), restored);
        let Some(document) = self.files.document(&source.file) else { return Ok(Vec::new()) };
        // An entry may show values of the user's file that it extends.
        let now = strings_in("", &document.get(&[]).unwrap_or_default());
        let is_gained = |secret: &str| {
            !before.contains(secret) && now.iter().any(|pair| pair.value.contains(secret))
        };
        let mut warnings = Vec::new();
        for entry in self.entries_of(source).into_iter().filter(|entry| !entry.set_aside) {
            for credential in entry.server.credentials() {
                if !is_gained(&credential.value) {
                    continue;
                }
                if credential.is_certain {
                    return Err(refusal(&entry, &credential.name));
                }
                warnings.push(doubt(&entry, &credential.name));
            }
            for key in &entry.other_keys {
                for pair in strings_in(key, &entry.value[key]) {
                    if Credential::is_certain_under(&pair.name, &pair.value)
                        && is_gained(&pair.value)
                    {
                        return Err(refusal(&entry, &pair.name));
                    }
                }
            }
        }
        Ok(warnings)
    }
}

fn refusal(entry: &Entry, place: &str) -> Problem {
    let (file, name, label) = (entry.source.file.display(), &entry.name, entry.source.client.label);
    let message = text!(
        "{file} is shared with the project, and {name} would put a secret into it. Nothing was written.",
        "{file} 是项目的共享文件，而 {name} 会把密钥写入其中。未写入任何内容。"
    );
    let fix = match entry
        .variable_syntax()
        .write(&Reference::Variable { name: "NAME".into(), default: None })
    {
        Some(example) => text!(
            "Write {example} in its place, or put the server in your own file of {label}.",
            "请改写为 {example}，或把该服务器放进你自己的 {label} 文件。"
        ),
        None => text!(
            "{label} can read only a whole variable or header from the environment, and a variable only under its own \
             name, which no other server there may use. Put the server in your own file of {label}.",
            "{label} 只能从环境中读取完整的变量或请求头，且变量必须同名、不能与该文件中其他服务器共用。请把该服务器放进你自己的 {label} 文件。"
        ),
    };
    Problem::new(Code::SharedSecret, message).fix(fix).evidence(place)
}

fn doubt(entry: &Entry, place: &str) -> Problem {
    let (file, name) = (entry.source.file.display(), &entry.name);
    let message = text!(
        "{file} is shared with the project, and a value of {name} looks like a key.",
        "{file} 是项目的共享文件，而 {name} 的某个值看起来像密钥。"
    );
    let fix = text!(
        "If it is one, refer to a variable in its place.",
        "如果确实是密钥，请改为引用变量。"
    );
    Problem::new(Code::SharedSecret, message).fix(fix).evidence(place)
}
