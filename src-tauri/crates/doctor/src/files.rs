//! Remedies for what the clients' own rules find in their files.

use mcplumb_clients::document::Format;
use mcplumb_clients::{Catalog, Entry, Stray};
use mcplumb_findings::{Code, Finding, Layer, Problem, text};

use crate::{Diagnosis, Mend, Reading, Remedy, Suspect, mend};

/// About whole files and stray servers. Entries have [`diagnose_entry`].
pub fn diagnose_files(catalog: &Catalog, strays: Vec<Stray>) -> Vec<Diagnosis> {
    let mut found = Vec::new();
    for finding in catalog.findings().into_iter().filter(|finding| finding.layer != Layer::Entry) {
        let remedy = file_remedy(catalog, &finding);
        found.push(with_remedy(finding, remedy));
    }
    // A stale copy of a server that the client does read is no fault.
    let is_stale_copy = |stray: &Stray| {
        stray.is_duplicate
            && catalog
                .sources
                .iter()
                .any(|source| source.file == stray.file && source.unread.is_some())
    };
    found.extend(strays.into_iter().filter(|stray| !is_stale_copy(stray)).map(stray));
    found
}

/// What the entry's client would refuse or ignore.
pub fn diagnose_entry(catalog: &Catalog, entry: &Entry) -> Vec<Diagnosis> {
    let mut found = Vec::new();
    for finding in catalog.entry_findings(entry) {
        let remedy = match finding.problem.code {
            Code::BadName => {
                entry.source.client.better_name(&entry.name, &entry.server).map(Remedy::Rename)
            }
            _ => entry.respelling(&finding).map(Remedy::Respell),
        };
        found.push(with_remedy(finding, remedy));
    }
    found
}

fn with_remedy(finding: Finding, remedy: Option<Remedy>) -> Diagnosis {
    let suspect =
        Suspect { code: finding.problem.code, subject: finding.problem.message.en.to_string() };
    Diagnosis { mend: remedy.map(|remedy| Mend { suspect, remedy }), finding, exchange: None }
}

fn file_remedy(catalog: &Catalog, finding: &Finding) -> Option<Remedy> {
    let source = catalog.sources.iter().find(|source| {
        Some(&source.file) == finding.file.as_ref()
            && Some(source.client.id) == finding.client.as_deref()
    })?;
    let (text, format, ..) = catalog.text(source).ok()?;
    let (text, reading) = match finding.problem.code {
        Code::Bom | Code::Utf16 => return Some(Remedy::PlainUtf8 { source: source.id() }),
        Code::Syntax => mend::syntax(text, format)?,
        Code::TrailingComma => (mend::strict(text, false), Reading::OnlyOne),
        Code::Comment => (mend::strict(text, true), Reading::OnlyOne),
        Code::EmptyFile if format == Format::Json => ("{}\n".into(), Reading::OnlyOne),
        _ => return None,
    };
    Some(Remedy::Rewrite { source: source.id(), text, reading })
}

fn stray(stray: Stray) -> Diagnosis {
    let (label, name, keys, file, home) = (
        stray.home.client.label,
        &stray.server.name,
        stray.keys.join("."),
        stray.file.display(),
        stray.home.file.display(),
    );
    let message =
        text!("{label} never reads {keys} in {file}.", "{label} 从不读取 {file} 中的 {keys}。");
    let finding = match stray.is_duplicate {
        true => Problem::new(Code::NeverRead, message)
            .fix(text!(
                "It uses the {name} in {home}; remove this copy.",
                "它使用的是 {home} 中的 {name}；请删除这份副本。"
            ))
            .warning(Layer::File),
        false => Problem::new(Code::NeverRead, message)
            .fix(text!(
                "Move {name} to the servers in {home}.",
                "请把 {name} 移到 {home} 的服务器列表中。"
            ))
            .error(Layer::File),
    };
    let finding = Finding {
        client: Some(stray.home.client.id.into()),
        server: Some(name.clone()),
        file: Some(stray.file.clone()),
        project: stray.home.project.clone(),
        position: stray.position,
        ..finding
    };
    let remedy = if stray.is_duplicate { None } else { Some(Remedy::Adopt(Box::new(stray))) };
    with_remedy(finding, remedy)
}

/// Whether a finding is about the file that holds the server at `address`, or about a stray of that name.
pub fn concerns_address(
    finding: &Finding,
    address: &str,
    entry: Option<&Entry>,
    catalog: &Catalog,
) -> bool {
    if finding.layer != Layer::File || finding.client.as_deref() != address.split([':', '/']).next()
    {
        return false;
    }
    let source = match (entry, address.rsplit_once('/')) {
        (Some(entry), _) => Some(&entry.source),
        (None, Some((place, _))) if place.contains(':') => catalog.source(place).ok(),
        (None, _) => None,
    };
    match &finding.server {
        Some(name) => {
            address.ends_with(&format!("/{name}"))
                && source.is_none_or(|source| source.project == finding.project)
        }
        None => source.is_none_or(|source| finding.file.as_ref() == Some(&source.file)),
    }
}
