//! Repairs for what the clients' own rules find in their files, and the checks of model settings.

use mcplumb_clients::document::Format;
use mcplumb_clients::{CLIENTS, Catalog, Stray};
use mcplumb_findings::{Finding, Layer, Problem, text};

use crate::{Diagnosis, Remedy, Repair, mend};

pub fn diagnose_files(catalog: &Catalog, strays: Vec<Stray>) -> Vec<Diagnosis> {
    let found = catalog.findings().into_iter().map(|finding| with_repair(catalog, finding));
    // A stale copy of a server that the client does read is no fault.
    let is_stale_copy = |stray: &Stray| {
        stray.is_duplicate && catalog.sources.iter().any(|source| source.file == stray.file && source.unread.is_some())
    };
    found.chain(strays.into_iter().filter(|stray| !is_stale_copy(stray)).map(stray)).collect()
}

pub fn with_repair(catalog: &Catalog, finding: Finding) -> Diagnosis {
    Diagnosis { repair: repair(catalog, &finding), finding, exchange: None }
}

fn repair(catalog: &Catalog, finding: &Finding) -> Option<Repair> {
    let source = catalog.sources.iter().find(|source| {
        Some(&source.file) == finding.file.as_ref() && Some(source.client.id) == finding.client.as_deref()
    })?;
    let (text, format, ..) = catalog.text(source).ok()?;
    let rewrite = |text| Remedy::Rewrite { source: source.id(), text };
    let (remedy, safe) = match finding.problem.code {
        "bom" | "utf-16" => (Remedy::PlainUtf8 { source: source.id() }, true),
        "syntax" => mend::syntax(text, format).map(|(text, certain)| (rewrite(text), certain))?,
        "trailing-comma" => (rewrite(mend::strict(text, false)), true),
        "comment" => (rewrite(mend::strict(text, true)), false),
        "empty-file" if format == Format::Json => (rewrite("{}\n".into()), true),
        "type-spelling" | "type-missing" | "remote-unsupported" => {
            (Remedy::Respell, !source.shared || finding.problem.code != "remote-unsupported")
        }
        // A number in quotes means the same. Anything else in the wrong shape needs a look.
        "value-type" => (
            Remedy::Respell,
            finding.problem.evidence.as_ref().is_some_and(|value| value.contains("\": {") || value.contains("\": [")),
        ),
        "bad-name" => {
            let entry = catalog.entries().into_iter().find(|entry| entry.is_subject_of(finding))?;
            (Remedy::Rename(source.client.better_name(&entry.name, &entry.server)?), false)
        }
        "mixed-transports" => (Remedy::Respell, false),
        "ignored-key" if finding.problem.evidence.as_deref() != Some("cwd") => (Remedy::Respell, true),
        _ => return None,
    };
    Some(Repair { remedy, safe })
}

fn stray(stray: Stray) -> Diagnosis {
    let (label, name, keys, file, home) = (
        stray.home.client.label,
        &stray.server.name,
        stray.keys.join("."),
        stray.file.display(),
        stray.home.file.display(),
    );
    let message = text!("{label} never reads {keys} in {file}.", "{label} 从不读取 {file} 中的 {keys}。");
    let finding = match stray.is_duplicate {
        true => Problem::new("never-read", message)
            .fix(text!(
                "It uses the {name} in {home}; remove this copy.",
                "它使用的是 {home} 中的 {name}；请删除这份副本。"
            ))
            .warning(Layer::File),
        false => Problem::new("never-read", message)
            .fix(text!("Move {name} to the servers in {home}.", "请把 {name} 移到 {home} 的服务器列表中。"))
            .error(Layer::File),
    };
    Diagnosis {
        finding: Finding {
            client: Some(stray.home.client.id.into()),
            server: Some(name.clone()),
            file: Some(stray.file.clone()),
            position: stray.position,
            ..finding
        },
        // Moving it makes the client run a command that it has not run before, so a project's is left to the user.
        repair: (!stray.is_duplicate).then(|| Repair { safe: !stray.shared, remedy: Remedy::Adopt(Box::new(stray)) }),
        exchange: None,
    }
}

/// What is wrong with each client's model settings, without sending a request.
pub fn diagnose_models(catalog: &mut Catalog) -> Vec<Diagnosis> {
    let mut found = Vec::new();
    for (client, switch) in CLIENTS.iter().filter_map(|client| Some((client, client.models.as_ref()?))) {
        // The clients' own files are reported with their servers.
        let unreadable = catalog
            .in_use(switch)
            .err()
            .filter(|problem| !catalog.findings().iter().any(|finding| finding.problem == *problem));
        let hazards = catalog.hazards(switch).into_iter().chain(unreadable).map(|problem| problem.error(Layer::Model));
        let overrides = catalog.overrides(switch).into_iter().map(|message| {
            Problem::new("model-override", message)
                .fix(text!("Remove it there, unless it is meant.", "如非有意，请在那里将其删除。"))
                .warning(Layer::Model)
        });
        found.extend(hazards.chain(overrides).map(|finding| Diagnosis {
            finding: Finding { client: Some(client.id.into()), ..finding },
            repair: None,
            exchange: None,
        }));
    }
    found
}
