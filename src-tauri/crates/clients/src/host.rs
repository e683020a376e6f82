use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use mcplumb_findings::{Code, Problem, Result, text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Os {
    Linux,
    Mac,
    Windows,
}

/// The machine as a value, so that every platform's paths can be tested anywhere.
#[derive(Clone, Debug)]
pub struct Host {
    pub os: Os,
    pub home: PathBuf,
    pub env: BTreeMap<String, String>,
    /// The PATH of the desktop client whose server is to be started, once that has been found out.
    pub desktop_path: Option<String>,
}

impl Host {
    /// A path that the user has typed, which may begin with `~` or be relative to `folder`.
    pub fn typed_path(&self, typed: &Path, folder: &Path) -> PathBuf {
        match typed.strip_prefix("~") {
            Ok(rest) => self.home.join(rest),
            Err(_) => folder.join(typed),
        }
    }

    pub fn current() -> Result<Self> {
        let folders = directories::BaseDirs::new().ok_or_else(|| {
            Problem::new(Code::NoHome, text!("There is no home folder.", "找不到主目录。"))
                .fix(text!("Set HOME and try again.", "请设置 HOME 后重试。"))
        })?;
        let os = match std::env::consts::OS {
            "windows" => Os::Windows,
            "macos" => Os::Mac,
            _ => Os::Linux,
        };
        let env = std::env::vars_os()
            .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        let mut host = Self {
            os,
            home: folders.home_dir().to_owned(),
            env: env.collect(),
            desktop_path: None,
        };
        // Node goes by this variable, as it does by HOME elsewhere. Windows' own answer ignores it.
        if os == Os::Windows
            && let Some(profile) = host.path_var("USERPROFILE")
        {
            host.home = profile;
        }
        Ok(host)
    }

    /// A variable that is set and not empty. Windows ignores the case of names.
    pub fn var(&self, name: &str) -> Option<&str> {
        let found = self.env.iter().find(|(key, _)| self.is_same_variable(key, name));
        found.map(|(_, value)| value.as_str()).filter(|value| !value.is_empty())
    }

    pub fn is_same_variable(&self, a: &str, b: &str) -> bool {
        if self.os == Os::Windows { a.eq_ignore_ascii_case(b) } else { a == b }
    }

    pub fn path_var(&self, name: &str) -> Option<PathBuf> {
        self.var(name).map(PathBuf::from)
    }

    /// Where desktop applications keep their settings.
    pub fn config_dir(&self) -> PathBuf {
        match self.os {
            Os::Linux => {
                self.path_var("XDG_CONFIG_HOME").unwrap_or_else(|| self.home.join(".config"))
            }
            Os::Mac => self.home.join("Library").join("Application Support"),
            Os::Windows => self
                .path_var("APPDATA")
                .unwrap_or_else(|| self.home.join("AppData").join("Roaming")),
        }
    }

    /// Where they keep data that belongs to this machine.
    pub fn local_data_dir(&self) -> PathBuf {
        match self.os {
            Os::Linux => self
                .path_var("XDG_DATA_HOME")
                .unwrap_or_else(|| self.home.join(".local").join("share")),
            Os::Mac => self.config_dir(),
            Os::Windows => self
                .path_var("LOCALAPPDATA")
                .unwrap_or_else(|| self.home.join("AppData").join("Local")),
        }
    }
}
