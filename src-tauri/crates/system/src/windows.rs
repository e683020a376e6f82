//! The calls to Windows that the standard library lacks. This is the project's only unsafe code.
#![expect(unsafe_code, reason = "no well-kept library wraps these few calls")]

use std::ffi::OsString;
use std::io;
use std::os::windows::ffi::{OsStrExt, OsStringExt};
use std::os::windows::io::{AsRawHandle, BorrowedHandle};
use std::path::{Path, PathBuf};

use windows_sys::Win32::Globalization::{GetACP, GetOEMCP};
use windows_sys::Win32::Storage::FileSystem::GetShortPathNameW;
use windows_sys::Win32::System::JobObjects::{
    JOB_OBJECT_LIMIT_BREAKAWAY_OK, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation,
    SetInformationJobObject,
};
use windows_sys::Win32::UI::WindowsAndMessaging::{
    HWND_BROADCAST, SMTO_ABORTIFHUNG, SendMessageTimeoutW, WM_SETTINGCHANGE,
};

const LONGEST_PATH: u32 = 32_768;
const BROADCAST_LIMIT_MS: u32 = 2000;

/// What programs such as Python write to a pipe in.
pub(crate) fn ansi_code_page() -> u32 {
    // SAFETY: it takes nothing.
    unsafe { GetACP() }
}

/// What cmd writes in.
pub(crate) fn console_code_page() -> u32 {
    // SAFETY: it takes nothing.
    unsafe { GetOEMCP() }
}

/// Such as `C:\PROGRA~1`. A volume may keep no short names, and then gives the long one.
pub fn short_name(existing: &Path) -> Option<PathBuf> {
    let long: Vec<u16> = existing.as_os_str().encode_wide().chain([0]).collect();
    let mut short = vec![0; LONGEST_PATH as usize];
    // SAFETY: `long` ends with a zero, and `short` has the length that is given.
    let length = unsafe { GetShortPathNameW(long.as_ptr(), short.as_mut_ptr(), LONGEST_PATH) };
    let name = short.get(..length as usize).filter(|name| !name.is_empty())?;
    Some(OsString::from_wide(name).into())
}

/// Lets a process leave the job if it asks to. The others still end with the job's last handle.
pub fn allow_leaving(job: BorrowedHandle) -> io::Result<()> {
    set_limits(job, JOB_OBJECT_LIMIT_BREAKAWAY_OK | JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE)
}

/// Lets what still runs in the job outlive its last handle.
pub fn release(job: BorrowedHandle) -> io::Result<()> {
    set_limits(job, JOB_OBJECT_LIMIT_BREAKAWAY_OK)
}

fn set_limits(job: BorrowedHandle, flags: u32) -> io::Result<()> {
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    limits.BasicLimitInformation.LimitFlags = flags;
    // SAFETY: the handle is open, and the class, the pointer and the size are those of `limits`.
    let succeeded = unsafe {
        SetInformationJobObject(
            job.as_raw_handle(),
            JobObjectExtendedLimitInformation,
            (&raw const limits).cast(),
            size_of_val(&limits) as u32,
        )
    };
    if succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// Has Explorer read the variables again, so that the next terminal gets them.
pub fn announce_new_environment() {
    let area = windows_sys::w!("Environment");
    // SAFETY: `area` is static and ends with a zero, and the result may be null.
    unsafe {
        SendMessageTimeoutW(
            HWND_BROADCAST,
            WM_SETTINGCHANGE,
            0,
            area as isize,
            SMTO_ABORTIFHUNG,
            BROADCAST_LIMIT_MS,
            std::ptr::null_mut(),
        );
    }
}
