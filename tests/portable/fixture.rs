//! What this program does when a test starts it: `portable --fixture MODE …`.

use std::fs::{self, File};
use std::io::{self, BufRead, Write};
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

pub const FLAG: &str = "--fixture";

/// The command line that starts the fixture with these arguments, of which the first is the mode.
pub fn command(args: &[&str]) -> Vec<String> {
    let program = std::env::current_exe().unwrap();
    let mut words = vec![program.to_str().unwrap().to_owned(), FLAG.to_owned()];
    words.extend(args.iter().map(|arg| arg.to_string()));
    words
}

pub fn run(args: &[String]) -> io::Result<ExitCode> {
    let args: Vec<&str> = args.iter().map(String::as_str).collect();
    match args.as_slice() {
        ["server"] => serve()?,
        ["lingering-server", lock] => serve_and_linger(Path::new(lock))?,
        ["transfer", received, reply] => transfer(Path::new(received), Path::new(reply))?,
        ["exit", status, stderr] => {
            io::stderr().write_all(stderr.as_bytes())?;
            return Ok(ExitCode::from(status.parse::<u8>().expect("an exit status")));
        }
        ["client", program, args @ ..] => start_and_abandon(program, args)?,
        ["home"] => {
            let host = mcplumb_clients::Host::current().expect("there is a home folder");
            print!("{}", host.home.display());
        }
        _ => panic!("the fixture has no such mode: {args:?}"),
    }
    Ok(ExitCode::SUCCESS)
}

/// An MCP server with one tool, `echo`. It ends with its input.
fn serve() -> io::Result<()> {
    for line in io::stdin().lock().lines() {
        let message: Value = serde_json::from_str(&line?)?;
        let Some(id) = message.get("id") else { continue };
        let answer = match result_for(&message) {
            Some(result) => json!({ "jsonrpc": "2.0", "id": id, "result": result }),
            None => {
                let error = json!({ "code": -32601, "message": "Method not found" });
                json!({ "jsonrpc": "2.0", "id": id, "error": error })
            }
        };
        writeln!(io::stdout(), "{answer}")?;
    }
    Ok(())
}

fn result_for(request: &Value) -> Option<Value> {
    match request["method"].as_str()? {
        "initialize" => Some(json!({
            "protocolVersion": "2025-06-18",
            "capabilities": { "tools": {} },
            "serverInfo": { "name": "fixture", "version": "1" },
        })),
        "tools/list" => Some(json!({
            "tools": [{ "name": "echo", "inputSchema": { "type": "object", "properties": {} } }],
        })),
        "tools/call" => Some(json!({
            "content": [{ "type": "text", "text": request["params"]["arguments"]["text"] }],
        })),
        _ => None,
    }
}

/// Stays after the end of its input. The file is locked for as long as it lives, which any system
/// can show. It leaves when the file is deleted, so a test that fails leaves no process behind.
fn serve_and_linger(lock: &Path) -> io::Result<()> {
    let file = File::create(lock)?;
    file.lock()?;
    serve()?;
    while lock.exists() {
        std::thread::sleep(Duration::from_millis(50));
    }
    Ok(())
}

/// Writes the file `reply` to its output, and then saves its input as `received`.
fn transfer(received: &Path, reply: &Path) -> io::Result<()> {
    io::stdout().write_all(&fs::read(reply)?)?;
    io::stdout().flush()?;
    io::copy(&mut io::stdin(), &mut File::create(received)?)?;
    Ok(())
}

/// A client that lends its streams to a server, and exits on the server's first line of output.
fn start_and_abandon(program: &str, args: &[&str]) -> io::Result<()> {
    let mut server = Command::new(program).args(args).stdout(Stdio::piped()).spawn()?;
    let output = server.stdout.take().expect("it is piped");
    let mut line = String::new();
    io::BufReader::new(output).read_line(&mut line)?;
    io::stdout().write_all(line.as_bytes())
}
