//! The process that started the tap.

pub struct Parent {
    #[cfg(unix)]
    id: u32,
}

#[cfg(unix)]
impl Parent {
    pub fn now() -> Self {
        Self { id: std::os::unix::process::parent_id() }
    }

    /// An orphan gets another parent.
    pub fn is_alive(&self) -> bool {
        std::os::unix::process::parent_id() == self.id
    }
}

#[cfg(windows)]
impl Parent {
    pub fn now() -> Self {
        Self {}
    }

    /// An orphan keeps its parent's number, which a later process may get.
    pub fn is_alive(&self) -> bool {
        use sysinfo::{Pid, ProcessRefreshKind, RefreshKind, System};
        let wanted = RefreshKind::nothing().with_processes(ProcessRefreshKind::nothing());
        let Ok(system) = System::new_with_specifics(wanted) else { return true };
        let Some(own) = system.process(Pid::from_u32(std::process::id())) else { return true };
        let Some(id) = own.parent() else { return true };
        system.process(id).is_some_and(|parent| parent.start_time() <= own.start_time())
    }
}
