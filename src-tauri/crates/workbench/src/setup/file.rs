//! The setup file.

use std::collections::BTreeMap;

use mcplumb_clients::document::{Document, Format, check_size};
use mcplumb_clients::setup::SetupServer;
use mcplumb_findings::{Code, Position, Problem, Result, text};
use mcplumb_models::Profile;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::profiles::KeyedProfile;

const VERSION_KEY: &str = "mcplumbSetup";
const VERSION: u64 = 1;
const MAX_SERVERS: usize = 2000;

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SetupFile {
    pub servers: Vec<SetupServer>,
    pub sets: BTreeMap<String, Vec<String>>,
    pub profiles: Vec<SetupProfile>,
}

#[derive(Serialize, Deserialize)]
pub struct SetupProfile {
    #[serde(flatten)]
    profile: Profile,
    key: Option<String>,
}

impl From<KeyedProfile> for SetupProfile {
    fn from(KeyedProfile { profile, key }: KeyedProfile) -> Self {
        Self { profile, key }
    }
}

impl SetupProfile {
    pub fn keyed(&self) -> KeyedProfile {
        let profile = Profile { id: String::new(), ..self.profile.clone() };
        KeyedProfile { profile, key: self.key.clone() }
    }
}

impl SetupFile {
    /// It may have been edited by hand, so it may have comments.
    pub fn parse(text: &str) -> Result<Self> {
        check_size(text, Format::Json)?;
        let document = Document::new(text.to_owned(), Format::Json);
        if let Some(error) = document.error() {
            let Position { line, column } = Position::of(text, error.offset);
            let message = text!(
                "The setup is not valid JSON, at line {line}, column {column}.",
                "设置文件不是有效的 JSON，位于第 {line} 行第 {column} 列。"
            );
            return Err(Problem::new(Code::Syntax, message.followed_by(&error.reason)));
        }
        let mut whole = document.get(&[]).unwrap_or_default();
        check_version(whole.as_object_mut().and_then(|keys| keys.shift_remove(VERSION_KEY)))?;
        for server in whole["servers"].as_array().into_iter().flatten() {
            if let Err(error) = SetupServer::deserialize(server) {
                let name = &server["name"];
                let message = text!(
                    "The setup's server {name} cannot be read.",
                    "无法读取设置文件中的服务器 {name}。"
                );
                return Err(Problem::new(Code::BadInput, message).evidence(&error.to_string()));
            }
        }
        let file: Self = serde_json::from_value(whole).map_err(|error| {
            let message =
                text!("A part of the setup cannot be read.", "设置文件中有一部分无法读取。");
            Problem::new(Code::BadInput, message).evidence(&error.to_string())
        })?;
        if file.servers.len() > MAX_SERVERS {
            let message = text!(
                "A setup may have at most {MAX_SERVERS} servers.",
                "一个设置文件最多包含 {MAX_SERVERS} 个服务器。"
            );
            return Err(Problem::new(Code::TooLarge, message));
        }
        Ok(file)
    }

    pub fn to_text(&self) -> String {
        let mut profiles = json!(self.profiles);
        for profile in
            profiles.as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut)
        {
            let defaults = [json!(null), json!(""), json!(false), json!([]), json!({})];
            profile.retain(|_, value| !defaults.contains(value));
        }
        let Self { servers, sets, .. } = self;
        format!(
            "{:#}\n",
            json!({ VERSION_KEY: VERSION, "servers": servers, "sets": sets, "profiles": profiles })
        )
    }

    pub fn is_one(text: &str) -> bool {
        Document::new(text.to_owned(), Format::Json).contains(&[VERSION_KEY.to_owned()])
    }
}

fn check_version(written: Option<Value>) -> Result<()> {
    match written.as_ref().and_then(Value::as_u64) {
        Some(VERSION) => Ok(()),
        Some(version) if version > VERSION => {
            let message = text!(
                "The setup was written by a newer mcplumb (format {version}).",
                "该设置文件由更新版本的 mcplumb 写入（格式 {version}）。"
            );
            Err(Problem::new(Code::NewerFormat, message)
                .fix(text!("Upgrade mcplumb.", "请升级 mcplumb。")))
        }
        _ => {
            let message = text!(
                "This is not a setup that mcplumb has exported.",
                "这不是 mcplumb 导出的设置文件。"
            );
            let fix = text!(
                "For a client's config or a README, use Import (`mcplumb import`).",
                "如果是客户端的配置或 README，请使用“导入”（`mcplumb import`）。"
            );
            Err(Problem::new(Code::BadInput, message).fix(fix))
        }
    }
}
