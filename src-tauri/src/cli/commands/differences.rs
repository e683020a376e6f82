use mcplumb_findings::text;
use mcplumb_workbench::{DifferingCopies, DifferingCopy};
use serde_json::{Value, json};

use crate::context::{Context, Success};

pub async fn run(Context { workbench, out }: &Context, address: Option<String>) -> Success {
    let DifferingCopies { copies, notes } = workbench.servers.differences(address).await?;
    let mut values = Vec::new();
    for DifferingCopy { from, id, address, differences, .. } in &copies {
        out.line(format!("--- {from}\n+++ {address}"));
        for difference in differences {
            out.say(&difference.label);
            for (sign, value) in [('-', &difference.here), ('+', &difference.there)] {
                if let Some(value) = value {
                    out.line(format!("{sign} {value}"));
                }
            }
        }
        let fields = differences
            .iter()
            .map(|it| json!({ "field": it.field, "from": it.here, "value": it.there }));
        let fields: Value = fields.collect();
        values.push(json!({ "from": from, "id": id, "address": address, "differences": fields }));
    }
    for note in &notes {
        out.say(note);
    }
    if copies.is_empty() {
        out.say(&text!("No copy differs.", "没有不一致的副本。"));
    } else {
        out.say(&text!(
            "`mcplumb copy CLIENT/NAME --replace` makes the others match that one.",
            "`mcplumb copy CLIENT/NAME --replace` 可让其他副本与它一致。"
        ));
    }
    out.value(json!({ "copies": values, "notes": out.texts_json(&notes) }));
    Ok(true)
}
