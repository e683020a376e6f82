use std::time::Duration;

const FIRST: Duration = Duration::from_millis(250);
const LONGEST: Duration = Duration::from_secs(30);
/// A stream that stayed open this long was a success.
const HEALTHY_LIFETIME: Duration = Duration::from_secs(5);

/// The pauses between tries to open a stream again. They grow while the tries keep failing.
pub struct Backoff {
    pause: Duration,
}

impl Backoff {
    pub fn new() -> Self {
        Self { pause: FIRST }
    }

    pub fn next_pause(&mut self) -> Duration {
        let pause = self.pause;
        self.pause = LONGEST.min(pause * 2);
        pause
    }

    pub fn stream_lasted(&mut self, lifetime: Duration) {
        if lifetime >= HEALTHY_LIFETIME {
            self.pause = FIRST;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pauses_grow_to_a_limit_and_only_a_stream_that_lasts_resets_them() {
        let mut backoff = Backoff::new();
        let pauses: Vec<_> = (0..9).map(|_| backoff.next_pause().as_millis()).collect();
        assert_eq!(pauses, [250, 500, 1000, 2000, 4000, 8000, 16_000, 30_000, 30_000]);
        backoff.stream_lasted(Duration::from_millis(10));
        assert_eq!(backoff.next_pause(), LONGEST);
        backoff.stream_lasted(HEALTHY_LIFETIME);
        assert_eq!(backoff.next_pause(), FIRST);
    }
}
