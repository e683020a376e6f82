//! Answers to an entry's inputs: from options, or else from the user at the terminal.

use std::io::{self, IsTerminal, Write};
use std::sync::Arc;

use clap::Args;
use mcplumb_clients::{Input, Pair};
use mcplumb_findings::{Code, Problem, Result, text};
use mcplumb_workbench::{Answering, AskUser};

use crate::context::Context;
use crate::input::read_stdin;
use crate::output::Output;
use crate::terminal::inert;

#[derive(Args)]
pub struct AnswerArguments {
    /// The value of an input that the entry asks for, such as VS Code's ${input:ID}
    ///
    /// 条目所需输入项的值，例如 VS Code 的 ${input:ID}
    #[arg(long, value_name = "ID=VALUE")]
    input: Vec<String>,
    /// Take an input's value from a variable
    ///
    /// 从变量中取得输入项的值
    #[arg(long, value_name = "ID=VARIABLE")]
    input_env: Vec<String>,
    /// Read an input's value from stdin. Several get a line each
    ///
    /// 从标准输入读取输入项的值；有多个时每行一个
    #[arg(long, value_name = "ID")]
    input_stdin: Vec<String>,
}

impl AnswerArguments {
    /// For every server that the command goes on to start.
    pub async fn hand_over(self, Context { workbench, out }: &Context) -> Result<()> {
        let mut given = from_stdin(self.input_stdin).await?;
        for written in &self.input {
            given.push(assignment(written)?);
        }
        for written in &self.input_env {
            given.push(from_variable(assignment(written)?)?);
        }
        let out = *out;
        let at_terminal: AskUser = Arc::new(move |address, input| {
            ask(&out, address, input).unwrap_or_else(|error| {
                tracing::debug!("an input stays unanswered: {error}");
                None
            })
        });
        let has_terminal = io::stdin().is_terminal() && io::stderr().is_terminal();
        let ask_user = if has_terminal { Some(at_terminal) } else { None };
        workbench.inputs.answer_by(Answering { given, ask_user });
        Ok(())
    }
}

/// The message does not repeat what was written, which may be the secret itself.
fn assignment(written: &str) -> Result<Pair> {
    let Some((id, value)) = written.split_once('=') else {
        let message = text!(
            "Write an input as its id, an equals sign, and the value or the variable.",
            "请把输入项写成 id、等号，再加上值或变量名。"
        );
        return Err(Problem::new(Code::Usage, message));
    };
    Ok(Pair::new(id, value))
}

fn from_variable(Pair { name, value: variable }: Pair) -> Result<Pair> {
    let Ok(value) = std::env::var(variable) else {
        let message = text!(
            "The variable that is named for the input {name} is not set.",
            "为输入项 {name} 指定的变量没有设置。"
        );
        return Err(Problem::new(Code::Usage, message));
    };
    Ok(Pair::new(name, value))
}

async fn from_stdin(ids: Vec<String>) -> Result<Vec<Pair>> {
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    let text = read_stdin().await?;
    let mut values: Vec<String> = text.lines().map(str::to_owned).collect();
    // One value may have several lines, as a private key has.
    if ids.len() == 1 && values.len() > 1 {
        values = vec![values.join("\n")];
    }
    if values.len() != ids.len() {
        let ids = ids.join(", ");
        let message = text!(
            "Standard input must have one line for each of these inputs: {ids}.",
            "标准输入中必须为以下每个输入项各提供一行：{ids}。"
        );
        return Err(Problem::new(Code::Usage, message));
    }
    Ok(ids.into_iter().zip(values).map(|(id, value)| Pair::new(id, value)).collect())
}

/// None at the end of the input, which passes the server over.
fn ask(out: &Output, address: &str, input: &Input) -> io::Result<Option<String>> {
    let Input { id, description, default, choices, is_password, .. } = input;
    out.aside(&text!(
        "{address} asks for {id}. The answer is not stored, and Ctrl+D skips the server.",
        "{address} 需要 {id} 的值。回答不会被保存；按 Ctrl+D 可跳过该服务器。"
    ));
    let mut prompt = String::new();
    for (index, choice) in choices.iter().enumerate() {
        prompt += &format!("  {}) {}\n", index + 1, choice.label);
    }
    prompt += if description.is_empty() { id } else { description };
    if let Some(default) = default {
        prompt += &format!(" [{}]", if *is_password { "…" } else { default });
    }
    loop {
        write!(io::stderr(), "{}: ", inert(&prompt))?;
        let typed = if *is_password { Some(rpassword::read_password()?) } else { read_line()? };
        let Some(typed) = typed else { return Ok(None) };
        let answer = match default {
            Some(default) if typed.is_empty() => default,
            _ => &typed,
        };
        let numbered = || choices.get(answer.parse::<usize>().ok()?.checked_sub(1)?);
        if let Some(value) = input.value_of(answer).or(numbered().map(|it| it.value.clone())) {
            return Ok(Some(value));
        }
    }
}

fn read_line() -> io::Result<Option<String>> {
    io::stdin().lines().next().transpose()
}
