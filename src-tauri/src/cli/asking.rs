//! Questions for the person at the terminal.

use std::fs::File;
use std::io::{self, BufRead, BufReader, IsTerminal, Write};
use std::path::Path;

use mcplumb_findings::{Problem, Result, Text};

use crate::output::Output;
use crate::terminal::inert;

const DEVICE: &str = if cfg!(windows) { "CONIN$" } else { "/dev/tty" };

/// It reads the terminal itself, so standard input may be a pipe.
pub struct Terminal(());

impl Terminal {
    /// None where a program reads the output, so that nothing waits for an answer.
    pub fn open(out: &Output) -> Option<Self> {
        let is_watched = io::stdout().is_terminal() && io::stderr().is_terminal() && !out.json;
        if is_watched && File::open(DEVICE).is_ok() { Some(Self(())) } else { None }
    }

    pub async fn line(&self, prompt: &str) -> Result<String> {
        ask(prompt, read_line).await
    }

    /// What is typed is not shown.
    pub async fn secret(&self, prompt: &str) -> Result<String> {
        ask(prompt, rpassword::read_password).await
    }
}

pub async fn agrees(out: &Output, terminal: &Terminal, question: &Text) -> Result<bool> {
    let answer = terminal.line(question.get(out.language)).await?.to_lowercase();
    Ok(["y", "yes", "是"].contains(&answer.as_str()))
}

async fn ask(prompt: &str, read: fn() -> io::Result<String>) -> Result<String> {
    let prompt = inert(prompt);
    // On a thread of its own, so that a signal still ends the command.
    let asked = tokio::task::spawn_blocking(move || {
        write!(io::stderr(), "{prompt}")?;
        read()
    });
    match asked.await.unwrap_or_else(|error| Err(error.into())) {
        Ok(answer) => Ok(answer.trim().to_owned()),
        Err(error) => Err(Problem::io(Path::new(DEVICE), &error)),
    }
}

fn read_line() -> io::Result<String> {
    let mut lines = BufReader::new(File::open(DEVICE)?).lines();
    lines.next().unwrap_or(Err(io::ErrorKind::UnexpectedEof.into()))
}
