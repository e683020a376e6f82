use clap::{Args, ValueEnum};
use mcplumb_findings::text;
use mcplumb_workbench::PathStanding;
use serde_json::json;

use crate::context::{Context, Success};

#[derive(Args)]
pub struct Path {
    /// Without one, it only says how things stand
    ///
    /// 不指定则只显示现状
    change: Option<Change>,
    /// Change nothing
    ///
    /// 不做任何更改
    #[arg(long)]
    dry_run: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Change {
    Add,
    Remove,
}

pub async fn run(Context { workbench, out }: &Context, path: Path) -> Success {
    let status = match path.change {
        Some(change) if !path.dry_run => workbench.path_setup.set(change == Change::Add).await?,
        _ => workbench.path_setup.status()?,
    };
    let program = status.program.display();
    out.say(&match status.standing {
        PathStanding::Absent => text!("{program} is not on your PATH.", "{program} 不在 PATH 中。"),
        PathStanding::Added => text!("{program} has been added.", "已添加 {program}。"),
        PathStanding::Present => text!("{program} is on your PATH.", "{program} 已在 PATH 中。"),
    });
    if status.standing != PathStanding::Present {
        out.say(&status.way);
    }
    out.value(json!({ "program": status.program, "standing": status.standing }));
    Ok(true)
}
