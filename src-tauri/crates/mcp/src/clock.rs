//! The time of frames: the wall clock's date, but a pace that no setting of that clock disturbs.

use std::time::Duration;

use parking_lot::Mutex;

use crate::now_micros;

/// After a silence this long, a call is unlikely to be open, so the wall clock is believed again.
const SILENCE: Duration = Duration::from_secs(15 * 60);

/// Microseconds since 1970.
pub fn frame_time() -> i64 {
    static CLOCK: Mutex<FrameClock> = Mutex::new(FrameClock { last_reading: None, offset: 0 });
    // Read under the lock, so that the readings are in order.
    let mut clock = CLOCK.lock();
    clock.read(steady_time(), now_micros)
}

struct FrameClock {
    last_reading: Option<Duration>,
    /// From the steady clock to the wall clock, in microseconds.
    offset: i64,
}

impl FrameClock {
    fn read(&mut self, steady: Duration, wall: impl FnOnce() -> i64) -> i64 {
        let steady_micros = steady.as_micros() as i64;
        if self.last_reading.is_none_or(|last| steady.saturating_sub(last) > SILENCE) {
            self.offset = wall() - steady_micros;
        }
        self.last_reading = Some(steady);
        steady_micros + self.offset
    }
}

/// Unlike `Instant`, this runs on while the machine sleeps.
#[cfg(unix)]
fn steady_time() -> Duration {
    #[cfg(target_os = "linux")]
    let clock = rustix::time::ClockId::Boottime;
    #[cfg(not(target_os = "linux"))]
    let clock = rustix::time::ClockId::Monotonic;
    let time = rustix::time::clock_gettime(clock);
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

#[cfg(windows)]
fn steady_time() -> Duration {
    static START: std::sync::LazyLock<std::time::Instant> =
        std::sync::LazyLock::new(std::time::Instant::now);
    START.elapsed()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_of_the_wall_clock_is_followed_only_after_a_long_silence() {
        let mut clock = FrameClock { last_reading: None, offset: 0 };
        let mut read = |steady, wall: i64| {
            clock.read(Duration::from_secs(steady), || wall * 1_000_000) / 1_000_000
        };
        assert_eq!(read(10, 9000), 9000);
        assert_eq!(read(11, 5401), 9001);
        assert_eq!(read(12, 20_000), 9002);
        assert_eq!(read(1012, 21_000), 21_000);
    }
}
