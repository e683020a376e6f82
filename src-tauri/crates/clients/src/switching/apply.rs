//! Writing a switch, so that the next one can give back what it displaced.

use std::path::Path;

use mcplumb_findings::{Code, Problem, Result, text};
use mcplumb_models::Profile;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::applied::{Applied, ProfileMark};
use super::setting::add_extra;
use super::{InUse, Setting, Switch};
use crate::change::Lock;
use crate::dialect::is_empty;
use crate::document::{Format, path};
use crate::location::Location;
use crate::own_files::{FORMAT_VERSION, SWITCHES_FILE};
use crate::{Catalog, Client, Draft, Pair};

/// What a switch displaced. It is written with the switch, so undo and crash recovery keep the two
/// in step.
#[derive(Default, Serialize, Deserialize)]
struct SwitchState {
    displaced: Vec<Setting>,
    /// Tables that did not exist, to be removed once they are empty again.
    created: Vec<Location>,
    /// What the user had set on their own login, and so belongs to no gateway.
    users_own: Vec<Setting>,
    /// Files that did not exist, to be deleted once they are empty again.
    #[serde(default)]
    created_files: Vec<Location>,
    applied: Option<Applied>,
}

impl Draft {
    pub fn use_profile(
        &mut self,
        client: &'static Client,
        profile: &Profile,
        key: Option<String>,
        mark: ProfileMark,
    ) -> Result<()> {
        client.check_can_use(profile)?;
        let switch = client.switch()?;
        let wanted = InUse::new(switch.endpoint(profile, key), extras_of(profile, client));
        let settings = self.settings_for(switch, &wanted)?;
        let (label, url) = (client.label, wanted.endpoint.url());
        self.note(text!("{label} will send its requests to {url}", "{label} 将把请求发送到 {url}"));
        let mut state = self.apply_settings(client, &settings)?;
        self.check_key_is_used(client, &wanted)?;
        let location_of =
            |extra| (switch.extra)(&self.catalog.host, wanted.endpoint.api, extra).location;
        let extras = wanted.extras.iter().map(location_of).collect();
        state.applied = Some(self.catalog.just_applied(switch, mark, extras));
        let location = state_location(&self.catalog, client);
        self.set(&location.at(path(["version"])), &FORMAT_VERSION.into())?;
        self.set(&location, &json!(state))?;
        for note in self.catalog.overrides(switch) {
            self.note(note);
        }
        Ok(())
    }

    /// Invariant: there is a state only while the client is on a profile.
    pub fn reset_model(&mut self, client: &'static Client) -> Result<()> {
        for file in self.apply_settings(client, &[])?.created_files {
            self.delete_if_empty(&file)?;
        }
        self.remove(&state_location(&self.catalog, client))
    }

    /// The gateways that a switch would take a client off, each with the settings that would go
    /// with it. One that a switch has written is not among them, whatever has become of its profile,
    /// unless the user has added to it.
    pub fn leaving(&mut self, client: &'static Client) -> Result<Vec<InUse>> {
        let switch = client.switch()?;
        let SwitchState { users_own, applied, .. } = self.switch_state(client)?;
        let stays = |extra: &Pair| {
            users_own.iter().any(|own| {
                own.location.path.last() == Some(&extra.name)
                    && own.value.as_ref().is_some_and(|value| *value == extra.value)
            })
        };
        let is_intact = self.catalog.applied_profile(client)?.is_some_and(|it| it.is_intact);
        let called = self.catalog.as_called(client)?;
        let mut gateways = Vec::new();
        for mut gateway in self.catalog.in_use(switch)? {
            gateway.extras.retain(|extra| !stays(extra));
            if let Some(ours) = applied.as_ref().filter(|ours| ours.has_written(&gateway)) {
                let place =
                    |it| (switch.extra)(&self.catalog.host, gateway.endpoint.api, it).location;
                if is_intact || gateway.extras.iter().all(|it| ours.extras.contains(&place(it))) {
                    continue;
                }
            }
            if let Some(reference) = gateway.key_reference.take() {
                gateway.endpoint.key = None;
                gateway.extras.push(reference);
            } else if gateway.endpoint.key.is_none() {
                // A switch shuts out the shell's key, so the profile has to hold it.
                let same = called.iter().find(|it| it.endpoint.base == gateway.endpoint.base);
                if let Some(InUse { endpoint, .. }) = same.filter(|it| it.endpoint.key.is_some()) {
                    gateway.endpoint.key = endpoint.key.clone();
                    gateway.endpoint.key_header =
                        (switch.key_header)(endpoint.api, endpoint.key_header);
                }
            }
            gateways.push(gateway);
        }
        Ok(gateways)
    }

    /// A setting that the switch leaves alone, or an extra, may give the client another.
    fn check_key_is_used(&mut self, client: &Client, wanted: &InUse) -> Result<()> {
        let Some(key) = &wanted.endpoint.key else { return Ok(()) };
        let is_other = |now: &InUse| {
            now.endpoint.base == wanted.endpoint.base
                && now.endpoint.key.as_ref().is_some_and(|used| used != key)
        };
        if !self.catalog.in_use(client.switch()?)?.iter().any(is_other) {
            return Ok(());
        }
        let label = client.label;
        let message = text!(
            "{label} would go on using another key than the profile's. Nothing was written.",
            "{label} 仍会使用另一个密钥，而不是配置中的密钥。未写入任何内容。"
        );
        let fix = text!(
            "Remove the variable or the extra setting that gives that key.",
            "请删除给出该密钥的变量或附加设置。"
        );
        Err(Problem::new(Code::BadInput, message).fix(fix))
    }

    /// Those for the endpoint, and for its extras.
    fn settings_for(&mut self, switch: &Switch, wanted: &InUse) -> Result<Vec<Setting>> {
        let mut settings = (switch.write)(&mut self.catalog.search(), wanted)?;
        for extra in &wanted.extras {
            let setting = (switch.extra)(&self.catalog.host, wanted.endpoint.api, extra);
            add_extra(&mut settings, setting, &extra.name)?;
        }
        Ok(settings)
    }

    /// Writes `settings`, and gives back whatever the previous switch displaced and these do not.
    /// With none, the client is back on its own login.
    fn apply_settings(
        &mut self,
        client: &'static Client,
        settings: &[Setting],
    ) -> Result<SwitchState> {
        let switch = client.switch()?;
        self.indivisible = true;
        let mut state = self.switch_state(client)?;
        let given_back = state.release_unused(settings);
        self.remember_displaced(&mut state, settings)?;
        self.remember_created_tables(&mut state, settings)?;
        self.write_settings(settings)?;
        self.write_settings(&given_back)?;
        self.remove_unused_tables(&mut state, settings, switch)?;
        self.note((switch.restart)());
        Ok(state)
    }

    /// What has to be given back, including what takes the client off a gateway that was set by
    /// hand.
    fn switch_state(&mut self, client: &'static Client) -> Result<SwitchState> {
        let switch = client.switch()?;
        let is_on_own_login = self.catalog.in_use(switch)?.is_empty();
        let location = state_location(&self.catalog, client);
        let mut state = match self.get(&location)? {
            // If the user has gone back to their login by hand, what we remember is out of date.
            Some(stored) if !is_on_own_login => serde_json::from_value(stored)
                .map_err(|error| damaged_state(&location.file, &error))?,
            _ => SwitchState::default(),
        };
        for cleared in (switch.own_login)(&mut self.catalog.search()) {
            let now = self.current_value_of(&cleared)?;
            if is_on_own_login {
                if now.value.is_some() {
                    state.users_own.push(now);
                }
            } else if !state.has_displaced(&now) && !state.is_users_own(&now) {
                state.displaced.push(cleared);
            }
        }
        Ok(state)
    }

    /// Invariant: the state has each setting's value from before the first switch, and never one
    /// that a switch wrote. So this comes before any write.
    fn remember_displaced(&mut self, state: &mut SwitchState, settings: &[Setting]) -> Result<()> {
        for setting in settings {
            if !state.has_displaced(setting) {
                state.displaced.push(self.current_value_of(setting)?);
            }
        }
        Ok(())
    }

    /// Invariant: a table is listed before those inside it, and only if it is ours to remove.
    fn remember_created_tables(
        &mut self,
        state: &mut SwitchState,
        settings: &[Setting],
    ) -> Result<()> {
        for Setting { location, .. } in settings {
            let file = location.at(Vec::new());
            self.document(&file)?;
            if !self.catalog.files.exists(&file.file) && !state.created_files.contains(&file) {
                state.created_files.push(file);
            }
            for depth in 1..location.path.len() {
                let table = location.at(location.path[..depth].to_vec());
                if self.get(&table)?.is_none() && !state.created.contains(&table) {
                    state.created.push(table);
                }
            }
        }
        Ok(())
    }

    /// Invariant: a key is never on disk beside another gateway's URL, even after a crash.
    fn write_settings(&mut self, settings: &[Setting]) -> Result<()> {
        for setting in settings {
            if setting.is_apart_from_url {
                self.blank_while_writing(&setting.location)?;
            }
            self.set_or_remove(&setting.location, setting.value.as_ref())?;
        }
        Ok(())
    }

    /// Invariant: a table of ours goes with our last key, unless something else has been put in
    /// it that can stand alone. Inner tables go first, since that may empty the outer ones.
    fn remove_unused_tables(
        &mut self,
        state: &mut SwitchState,
        settings: &[Setting],
        switch: &Switch,
    ) -> Result<()> {
        for table in std::mem::take(&mut state.created).into_iter().rev() {
            let is_empty = self.get(&table)?.is_none_or(|value| is_empty(&value));
            let has_our_keys = settings.iter().any(|setting| setting.is_within(&table));
            if is_empty || (!has_our_keys && (switch.needs_our_keys)(&table.path)) {
                self.remove(&table)?;
            } else {
                state.created.insert(0, table);
            }
        }
        Ok(())
    }

    fn current_value_of(&mut self, setting: &Setting) -> Result<Setting> {
        Ok(Setting { value: self.get(&setting.location)?, ..setting.clone() })
    }
}

pub(super) fn state_location(catalog: &Catalog, client: &Client) -> Location {
    Location {
        file: catalog.data_dir.join(SWITCHES_FILE),
        format: Format::Json,
        lock: Lock::None,
        path: path(["clients", client.id]),
    }
}

impl SwitchState {
    /// Takes out the displaced values that the new settings leave alone, to be written back.
    /// Invariant: nothing of one profile outlives the switch to the next.
    fn release_unused(&mut self, settings: &[Setting]) -> Vec<Setting> {
        let is_unused = |old: &mut Setting| !settings.iter().any(|new| new.is_at(old));
        self.displaced.extract_if(.., is_unused).collect()
    }

    fn has_displaced(&self, setting: &Setting) -> bool {
        self.displaced.iter().any(|old| old.is_at(setting))
    }

    fn is_users_own(&self, setting: &Setting) -> bool {
        self.users_own.iter().any(|own| own.is_at(setting) && own.value == setting.value)
    }
}

pub(super) fn extras_of(profile: &Profile, client: &Client) -> Vec<Pair> {
    let own = profile.extras.iter().filter(|extra| extra.client == client.id);
    own.map(|extra| Pair::new(&extra.name, &extra.value)).collect()
}

fn damaged_state(file: &Path, error: &serde_json::Error) -> Problem {
    let file = file.display();
    let message = text!(
        "{file} is damaged, so what the last switch displaced cannot be given back. Nothing was \
         written.",
        "{file} 已损坏，因此无法还原上次切换所替换的设置。未写入任何内容。"
    );
    let fix = text!(
        "Correct it, or move it away to go on without those settings.",
        "请修正它；或把它移走，放弃那些设置后继续。"
    );
    Problem::new(Code::DatabaseDamaged, message).fix(fix).evidence(&error.to_string())
}
