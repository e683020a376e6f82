//! The program's folder at the end of the user's own PATH, in the registry.

use std::io::{self, ErrorKind};
use std::path::Path;

use mcplumb_clients::Host;
use mcplumb_findings::{Problem, Result, Text, text};
use winreg::enums::{HKEY_CURRENT_USER, RegType};
use winreg::types::{FromRegValue, ToRegValue};
use winreg::{RegKey, RegValue};

const KEY: &str = "Environment";
const NAME: &str = "Path";
/// Has a value named after each folder that mcplumb has added. Any other may hold other programs too.
const ADDED: &str = r"Software\mcplumb\AddedToPath";

pub fn way(_: &Host, program: &Path) -> Text {
    text!(
        "It takes {} on your own PATH, and holds in terminals that you open afterwards.",
        "需要把 {} 加入你的用户 PATH，对之后打开的终端生效。",
        folder_of(program)
    )
}

pub fn is_added(_: &Host, program: &Path) -> Result<bool> {
    let (path, _) = read().map_err(failed)?;
    let added = RegKey::predef(HKEY_CURRENT_USER).open_subkey(ADDED);
    Ok(added.is_ok_and(|added| added.get_raw_value(folder_of(program)).is_ok())
        && path.split(';').any(|item| is_folder_of(program, item)))
}

/// By the registry, since this process keeps the PATH with which it was started.
pub fn is_present(host: &Host, program: &Path) -> Result<bool> {
    let (path, _) = read().map_err(failed)?;
    Ok(path.split(';').any(|item| is_folder_of(program, &expanded(host, item))))
}

/// Every second part between the percent signs is a variable's name.
fn expanded(host: &Host, item: &str) -> String {
    let mut text = String::new();
    for (index, part) in item.split('%').enumerate() {
        text += if index % 2 == 1 { host.var(part).unwrap_or(part) } else { part };
    }
    text
}

fn added_folders() -> io::Result<RegKey> {
    Ok(RegKey::predef(HKEY_CURRENT_USER).create_subkey(ADDED)?.0)
}

pub fn add(_: &Host, program: &Path) -> Result<()> {
    let (path, kind) = read().map_err(failed)?;
    let folder = folder_of(program);
    added_folders().and_then(|added| added.set_value(&folder, &1u32)).map_err(failed)?;
    write(&if path.is_empty() { folder } else { format!("{path};{folder}") }, kind).map_err(failed)
}

pub fn remove(_: &Host, program: &Path) -> Result<()> {
    let (path, kind) = read().map_err(failed)?;
    let others: Vec<&str> = path.split(';').filter(|item| !is_folder_of(program, item)).collect();
    write(&others.join(";"), kind).map_err(failed)?;
    added_folders().and_then(|added| added.delete_value(folder_of(program))).map_err(failed)
}

fn folder_of(program: &Path) -> String {
    program.parent().unwrap_or(program).display().to_string()
}

fn is_folder_of(program: &Path, item: &str) -> bool {
    item.trim_end_matches('\\').eq_ignore_ascii_case(&folder_of(program))
}

/// Unexpanded and with its type, so that each `%NAME%` in it goes on working.
fn read() -> io::Result<(String, RegType)> {
    let key = RegKey::predef(HKEY_CURRENT_USER).open_subkey(KEY);
    match key.and_then(|key| key.get_raw_value(NAME)) {
        Ok(value) => Ok((String::from_reg_value(&value)?, value.vtype)),
        Err(error) if error.kind() == ErrorKind::NotFound => {
            Ok((String::new(), RegType::REG_EXPAND_SZ))
        }
        Err(error) => Err(error),
    }
}

fn write(path: &str, vtype: RegType) -> io::Result<()> {
    let (key, _) = RegKey::predef(HKEY_CURRENT_USER).create_subkey(KEY)?;
    key.set_raw_value(NAME, &RegValue { vtype, ..path.to_reg_value() })?;
    mcplumb_system::windows::announce_new_environment();
    Ok(())
}

fn failed(error: io::Error) -> Problem {
    Problem::io(&Path::new("HKEY_CURRENT_USER").join(KEY), &error)
}
