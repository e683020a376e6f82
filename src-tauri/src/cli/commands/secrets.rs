use clap::{Args, Subcommand};
use mcplumb_clients::SpotKind;
use mcplumb_findings::{Code, Problem, Result, Text, text};
use mcplumb_workbench::{Action, SecretList, SecretPlace, SecretRow};
use serde_json::{Value, json};

use super::probe::{check_entries, report_json};
use crate::asking::Terminal;
use crate::context::{Context, Success};
use crate::input::read_stdin;
use crate::output::{Output, merged};
use crate::writing::{WriteFlags, change_json, make_change, print_change};

#[derive(Subcommand)]
pub enum Command {
    /// Show every place where each secret is used, but not the secret
    ///
    /// 显示每个密钥的所有使用之处，但不显示密钥本身
    List,
    /// Replace a secret wherever it is used, and check those servers
    ///
    /// 在所有使用之处替换密钥，并检查相关服务器
    Replace(Replace),
}

#[derive(Args)]
pub struct Replace {
    /// One of its places: a server, profile/NAME or gateway/CLIENT
    ///
    /// 它的某个使用之处：服务器、profile/NAME 或 gateway/CLIENT
    #[arg(value_name = "CLIENT/NAME")]
    address: String,
    /// Its name there, as `secret list` shows it. Not needed if it is the only one
    ///
    /// 它在那里的名称，见 `secret list`；只有一个密钥时可省略
    variable: Option<String>,
    /// Read the new value from stdin. Otherwise it is asked for
    ///
    /// 从标准输入读取新值；否则会提示输入
    #[arg(long)]
    value_stdin: bool,
    /// Also write it into a project's shared file that has the old one
    ///
    /// 同时写入含有旧密钥的项目共享文件
    #[arg(long)]
    shared: bool,
    /// Start no server afterwards
    ///
    /// 之后不启动任何服务器
    #[arg(long)]
    no_check: bool,
    #[command(flatten)]
    write: WriteFlags,
}

pub async fn run(context: &Context, command: Command) -> Success {
    match command {
        Command::List => list(context).await,
        Command::Replace(arguments) => replace(context, arguments).await,
    }
}

async fn list(Context { workbench, out }: &Context) -> Success {
    let SecretList { secrets, notes } = workbench.secrets.list().await?;
    for note in &notes {
        out.aside(note);
    }
    let heading = [
        text!("SECRET", "密钥"),
        text!("USED BY", "使用者"),
        text!("NAME", "名称"),
        text!("AS", "用作"),
    ];
    let mut rows = vec![out.row(&heading)];
    for (index, SecretRow { places }) in secrets.iter().enumerate() {
        for place in places {
            let how = how_it_is_used(place).get(out.language).to_owned();
            rows.push(vec![
                (index + 1).to_string(),
                place.address.clone(),
                place.name.clone(),
                how,
            ]);
        }
    }
    if secrets.is_empty() {
        out.say(&text!("No secret is written out anywhere.", "没有任何地方写有密钥。"));
    } else {
        out.table(&rows);
    }
    let values = secrets.iter().map(|secret| json!({ "places": places_json(secret) }));
    out.value(json!({ "secrets": values.collect::<Value>() }));
    Ok(true)
}

async fn replace(context: &Context, arguments: Replace) -> Success {
    let Replace { address, variable, value_stdin, shared, no_check, write } = arguments;
    let Context { workbench, out } = context;
    let secret = workbench.secrets.find(&address, variable.as_deref()).await?;
    let value = if value_stdin { read_stdin().await? } else { ask_for_value(out).await? };
    let action =
        Action::ReplaceSecret { id: address, name: variable, value, in_shared_files: shared };
    let made = make_change(context, action, write).await?;
    print_change(out, &made);
    if !shared && secret.places.iter().any(|place| place.shared) {
        out.say(&text!("--shared includes shared files.", "加上 --shared 可包含共享文件。"));
    }
    let mut ids = Vec::new();
    if made.number.is_some() && !no_check {
        let places =
            secret.places.iter().filter(|place| place.is_running && place.is_replaced(shared));
        ids.extend(places.map(|place| place.id.clone()));
        ids.dedup();
    }
    let reports = check_entries(context, ids).await?;
    let checked: Value = reports.iter().map(|report| report_json(out, report)).collect();
    let more = json!({ "places": places_json(&secret), "checked": checked });
    out.value(merged(change_json(out, &made), more));
    Ok(reports.iter().all(|it| it.ok) && made.report.omissions.is_empty())
}

async fn ask_for_value(out: &Output) -> Result<String> {
    let Some(terminal) = Terminal::open(out) else {
        let message = text!(
            "Give the new value on stdin, with --value-stdin.",
            "请加上 --value-stdin，通过标准输入提供新值。"
        );
        return Err(Problem::new(Code::Usage, message));
    };
    terminal.secret(text!("New value: ", "新值：").get(out.language)).await
}

fn places_json(secret: &SecretRow) -> Value {
    let place_json = |place: &SecretPlace| {
        json!({
            "id": place.id,
            "address": place.address,
            "name": place.name,
            "kind": place.kind,
            "file": place.file.as_ref().map(|file| file.to_string_lossy()),
            "set_aside": place.set_aside,
            "shared": place.shared,
            "writable": place.writable,
        })
    };
    secret.places.iter().map(place_json).collect()
}

fn how_it_is_used(place: &SecretPlace) -> Text {
    let kind = match place.kind {
        SpotKind::Variable => text!("variable", "变量"),
        SpotKind::Argument => text!("argument", "参数"),
        SpotKind::Header => text!("header", "请求头"),
        SpotKind::Address => text!("address", "地址"),
        SpotKind::Setting => text!("setting", "设置"),
        SpotKind::Key => text!("key", "密钥"),
    };
    if place.set_aside {
        kind.followed_by(&text!("(set aside)", "（已暂存）"))
    } else if place.shared {
        kind.followed_by(&text!("(in a shared file)", "（在共享文件中）"))
    } else if !place.writable {
        kind.followed_by(&text!("(not your file)", "（不是你的文件）"))
    } else {
        kind
    }
}
