//! Standing between a real client and its server.

mod blocking_io;
mod bridge;
mod hidden;
mod proxy;
mod reload;
mod signals;
mod tap;

pub use bridge::{BridgeOptions, bridge};
pub use hidden::HiddenTools;
pub use proxy::{Proxy, remove_hop_by_hop, set_nodelay};
pub use reload::{Reloading, RestartRequest, reloading_tap};
pub use signals::{Ending, Signals};
pub use tap::tap;
