//! Moving a client's base URL, key and model together, and back to its own login.

use std::path::{Path, PathBuf};

use mcplumb_findings::{Code, Problem, Result, Text, text};
use mcplumb_models::{Api, Endpoint, Extra, KeyHeader, Profile};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::change::Lock;
use crate::client::Search;
use crate::document::{Format, path};
use crate::location::Location;
use crate::own_files::{FORMAT_VERSION, SWITCHES_FILE};
use crate::{Catalog, Client, Draft, Host, Pair};

/// Written where a profile has no key. With none at all, a client would send its login or a key from the shell.
pub const NO_KEY: &str = "mcplumb-no-key";

/// How one client keeps its model settings.
pub struct Switch {
    /// The first is used unless the profile prefers another.
    pub apis: &'static [Api],
    /// Whether this has been checked against the real program.
    pub verified: bool,
    pub restart: fn() -> Text,
    /// The header in which the client will really send the key.
    pub(crate) key_header: fn(Api, KeyHeader) -> KeyHeader,
    /// Empty when the client is on its own login.
    pub(crate) read: fn(&mut Search) -> Vec<InUse>,
    pub(crate) write: fn(&mut Search, &Endpoint) -> Result<Vec<Setting>>,
    /// What takes a client off a gateway that we did not put it on.
    pub(crate) own_login: fn(&mut Search) -> Vec<Setting>,
    pub(crate) extra: fn(&Host, Api, &Extra) -> Setting,
    /// Tables that are invalid once our keys are gone, whatever the client has added to them.
    pub(crate) is_unit: fn(&[String]) -> bool,
    pub(crate) overrides: fn(&mut Search) -> Vec<Text>,
    /// Settings made by hand that cannot work, or that leak.
    pub(crate) hazards: fn(&mut Search) -> Vec<Problem>,
}

/// A gateway that a client's files point at.
#[derive(Clone)]
pub struct InUse {
    /// Which of the client's programs, where it has several.
    pub part: Option<Text>,
    pub endpoint: Endpoint,
    /// Settings that only make sense with this gateway.
    pub extras: Vec<Pair>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Setting {
    #[serde(flatten)]
    pub location: Location,
    /// None removes it.
    pub value: Option<Value>,
    /// A key whose URL is in another file.
    pub armed: bool,
}

impl Setting {
    pub fn new(file: &Path, keys: &[&str], value: impl Into<Value>) -> Self {
        let location = Location {
            file: file.to_owned(),
            format: Format::of_file(file),
            lock: Lock::None,
            path: keys.iter().map(|key| (*key).to_owned()).collect(),
        };
        Self { location, value: Some(value.into()).filter(|value| !value.is_null()), armed: false }
    }

    /// A number or a flag is written as one, and anything else as text.
    pub fn typed(file: &Path, parent: &[&str], extra: &Extra) -> Self {
        let value = serde_json::from_str(&extra.value)
            .ok()
            .filter(|value: &Value| !value.is_null())
            .unwrap_or_else(|| extra.value.as_str().into());
        Self::new(file, &[parent, &extra.name.split('.').collect::<Vec<_>>()].concat(), value)
    }

    fn is_at(&self, other: &Self) -> bool {
        (&self.location.file, &self.location.path) == (&other.location.file, &other.location.path)
    }
}

/// What a switch displaced. It is written with the switch, so undo and crash recovery keep the two in step.
#[derive(Default, Serialize, Deserialize)]
struct State {
    displaced: Vec<Setting>,
    /// Tables that did not exist, to be removed once they are empty again.
    created: Vec<Location>,
    /// What the user had set on their own login, and so belongs to no gateway.
    users_own: Vec<Setting>,
}

fn damaged_state(file: &Path, error: &serde_json::Error) -> Problem {
    let file = file.display();
    let message = text!(
        "{file} is damaged, so what the last switch displaced cannot be given back. Nothing was written.",
        "{file} 已损坏，因此无法还原上次切换所替换的设置。未写入任何内容。"
    );
    let fix = text!(
        "Correct it, or move it away to go on without those settings.",
        "请修正它；或把它移走，放弃那些设置后继续。"
    );
    Problem::new(Code::DatabaseDamaged, message).fix(fix).evidence(&error.to_string())
}

/// A string that is set, and is not our placeholder.
pub(crate) fn given(value: &Value) -> Option<String> {
    value.as_str().filter(|text| !text.is_empty() && *text != NO_KEY).map(str::to_owned)
}

pub(crate) fn login_leak(label: &str) -> Problem {
    Problem::new(
        Code::LoginLeak,
        text!(
            "{label} has a gateway's URL but no key, so it sends your login token there.",
            "{label} 设置了网关地址却没有密钥，因此会把你的登录令牌发送到那里。"
        ),
    )
    .fix(text!(
        "Apply a profile, or reset the client to its own login.",
        "请应用一个配置，或把客户端重置为自己的登录。"
    ))
}

pub(crate) fn key_or_placeholder(endpoint: &Endpoint) -> &str {
    endpoint.key.as_deref().unwrap_or(NO_KEY)
}

impl Client {
    pub fn switch(&self) -> Result<&Switch> {
        let label = self.label;
        self.models.as_ref().ok_or_else(|| {
            Problem::new(
                Code::Usage,
                text!(
                    "mcplumb does not switch the model of {label}.",
                    "mcplumb 不支持切换 {label} 的模型。"
                ),
            )
        })
    }
}

impl Switch {
    /// The profile as this client will use it.
    pub fn endpoint(&self, profile: &Profile, key: Option<String>) -> Endpoint {
        let api =
            profile.preferred_api.filter(|api| self.apis.contains(api)).unwrap_or(self.apis[0]);
        let endpoint = profile.endpoint(api, key);
        Endpoint { key_header: (self.key_header)(api, endpoint.key_header), ..endpoint }
    }
}

impl Catalog {
    /// The gateways that a client uses now, or why its files cannot tell.
    pub fn in_use(&mut self, switch: &Switch) -> Result<Vec<InUse>> {
        let mut consulted = crate::file::Files::default();
        let found = (switch.read)(&mut Search {
            host: &self.host,
            projects: &self.projects,
            files: &mut consulted,
        });
        let paths: Vec<PathBuf> = consulted.paths().cloned().collect();
        for path in paths {
            if let Some((_, problem)) =
                self.files.load(&path, Format::of_file(&path))?.syntax_problem(&path)
            {
                return Err(problem);
            }
        }
        Ok(found)
    }

    /// Whether any of its own files or folders is there.
    pub fn is_installed(&self, client: &Client) -> bool {
        let mut consulted = crate::file::Files::default();
        client.models.as_ref().map(|switch| {
            (switch.read)(&mut Search { host: &self.host, projects: &[], files: &mut consulted })
        });
        let own = self
            .sources
            .iter()
            .filter(|source| source.client.id == client.id && source.project.is_none());
        let has_folder = |file: &PathBuf| {
            file.parent().is_some_and(|folder| folder != self.host.home && folder.exists())
        };
        own.map(|source| &source.file)
            .chain(consulted.paths())
            .any(|file| file.exists() || has_folder(file))
    }

    /// Project files and variables that beat the user's settings.
    pub fn overrides(&mut self, switch: &Switch) -> Vec<Text> {
        (switch.overrides)(&mut self.search())
    }

    pub fn hazards(&mut self, switch: &Switch) -> Vec<Problem> {
        (switch.hazards)(&mut self.search())
    }
}

impl Draft {
    pub fn use_profile(
        &mut self,
        client: &'static Client,
        profile: &Profile,
        key: Option<String>,
    ) -> Result<()> {
        let switch = client.switch()?;
        let endpoint = switch.endpoint(profile, key);
        if endpoint.model.is_empty() {
            return Err(Problem::new(
                Code::BadInput,
                text!("The profile {} names no model.", "配置 {} 没有指定模型。", profile.name),
            ));
        }
        let mut settings = (switch.write)(&mut self.catalog.search(), &endpoint)?;
        for extra in profile.extras.iter().filter(|extra| extra.client == client.id) {
            let setting = (switch.extra)(&self.catalog.host, endpoint.api, extra);
            let overlaps = |own: &Setting| {
                own.location.file == setting.location.file
                    && own.location.path.iter().zip(&setting.location.path).all(|(a, b)| a == b)
            };
            // An extra may fill in what a switch blanks, but never move the URL or the key.
            let is_blank = |own: &Setting| {
                own.is_at(&setting)
                    && own.value.as_ref().is_none_or(|value| value == "")
                    && !extra.name.ends_with("_KEY")
            };
            if settings.iter().any(|own| overlaps(own) && !is_blank(own)) {
                return Err(Problem::new(
                    Code::BadInput,
                    text!(
                        "The extra setting {} is part of the switch itself.",
                        "附加设置 {} 属于切换本身，不能另行设置。",
                        extra.name
                    ),
                ));
            }
            settings.retain(|own| !own.is_at(&setting));
            settings.push(setting);
        }
        self.note(text!(
            "{} will send its requests to {}",
            "{} 将把请求发送到 {}",
            client.label,
            endpoint.url()
        ));
        self.apply_settings(client, settings)?;
        self.catalog.overrides(switch).into_iter().for_each(|note| self.note(note));
        Ok(())
    }

    /// The gateways that a switch would take a client off, each with the settings that would go with it.
    pub fn leaving(&mut self, client: &'static Client) -> Result<Vec<InUse>> {
        let State { users_own, .. } = self.state(client)?;
        let stays = |extra: &Pair| {
            users_own.iter().any(|own| {
                own.location.path.last() == Some(&extra.name)
                    && own.value.as_ref().is_some_and(|value| *value == extra.value)
            })
        };
        let mut gateways = self.catalog.in_use(client.switch()?)?;
        gateways.iter_mut().for_each(|gateway| gateway.extras.retain(|extra| !stays(extra)));
        Ok(gateways)
    }

    pub fn reset_model(&mut self, client: &'static Client) -> Result<()> {
        self.apply_settings(client, Vec::new())
    }

    fn state_location(&self, client: &Client) -> Location {
        Location {
            file: self.catalog.data_dir.join(SWITCHES_FILE),
            format: Format::Json,
            lock: Lock::None,
            path: path(["clients", client.id]),
        }
    }

    /// What has to be given back, including what takes the client off a gateway that was set by hand.
    fn state(&mut self, client: &'static Client) -> Result<State> {
        let switch = client.switch()?;
        // If the user has gone back to their login by hand, what we remember is out of date.
        let is_on_own_login = self.catalog.in_use(switch)?.is_empty();
        let location = self.state_location(client);
        let mut state = match self.get(&location)? {
            Some(stored) if !is_on_own_login => serde_json::from_value(stored)
                .map_err(|error| damaged_state(&location.file, &error))?,
            _ => State::default(),
        };
        for cleared in (switch.own_login)(&mut self.catalog.search()) {
            let now = Setting { value: self.get(&cleared.location)?, ..cleared.clone() };
            if is_on_own_login {
                state.users_own.extend(now.value.is_some().then_some(now));
            } else if !state.displaced.iter().any(|known| known.is_at(&now))
                && !state.users_own.iter().any(|own| own.is_at(&now) && own.value == now.value)
            {
                state.displaced.push(cleared);
            }
        }
        Ok(state)
    }

    /// Writes `settings`, and gives back whatever the previous switch displaced and these do not.
    fn apply_settings(&mut self, client: &'static Client, settings: Vec<Setting>) -> Result<()> {
        let switch = client.switch()?;
        self.indivisible = true;
        let (state_at, mut state) = (self.state_location(client), self.state(client)?);
        let (mut kept, given_back): (Vec<_>, Vec<_>) =
            state.displaced.into_iter().partition(|old| settings.iter().any(|new| new.is_at(old)));
        for setting in &settings {
            if !kept.iter().any(|old| old.is_at(setting)) {
                kept.push(Setting { value: self.get(&setting.location)?, ..setting.clone() });
            }
            for parent in (1..setting.location.path.len())
                .map(|depth| setting.location.at(setting.location.path[..depth].to_vec()))
            {
                if self.get(&parent)?.is_none() && !state.created.contains(&parent) {
                    state.created.push(parent);
                }
            }
        }

        for setting in settings.iter().chain(&given_back) {
            if setting.armed {
                self.blank_while_writing(&setting.location)?;
            }
            match &setting.value {
                Some(value) => self.set(&setting.location, value)?,
                None => self.remove(&setting.location)?,
            }
        }
        let mut created = Vec::new();
        for table in state.created.into_iter().rev() {
            let is_needed = settings.iter().any(|Setting { location, .. }| {
                location.file == table.file && location.path.starts_with(&table.path)
            });
            let is_spent = |value: Value| {
                crate::dialect::is_empty(&value) || (!is_needed && (switch.is_unit)(&table.path))
            };
            if self.get(&table)?.is_none_or(is_spent) {
                self.remove(&table)?;
            } else {
                created.insert(0, table);
            }
        }
        if settings.is_empty() {
            self.remove(&state_at)?;
        } else {
            self.set(&state_at.at(path(["version"])), &FORMAT_VERSION.into())?;
            self.set(
                &state_at,
                &serde_json::json!(State { displaced: kept, created, users_own: state.users_own }),
            )?;
        }
        self.note((switch.restart)());
        Ok(())
    }
}
