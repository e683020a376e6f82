//! The options that answer what an imported text asks for.

use std::collections::BTreeMap;

use clap::Args;
use mcplumb_clients::Pair;
use mcplumb_findings::{Code, Problem, Result, text};

use crate::input::read_file;
use crate::values::assignment;

#[derive(Args)]
pub struct GivenValues {
    /// A value that the text asks for. For `import`, an empty one leaves its variable, header or argument out
    ///
    /// 文本要求提供的值；对 `import` 而言，空值表示不使用对应的变量、请求头或参数
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    value: Vec<Pair>,
    /// The same for a secret: take it from the variable NAME, or from VARIABLE
    ///
    /// 同上，用于密钥：从变量 NAME 或 VARIABLE 中取值
    #[arg(long, value_name = "NAME[=VARIABLE]")]
    value_env: Vec<String>,
    /// The same, from a file, or from stdin with -
    ///
    /// 同上，从文件读取；用 - 则从标准输入读取
    #[arg(long, value_name = "NAME=FILE", value_parser = assignment)]
    value_file: Vec<Pair>,
}

impl GivenValues {
    pub async fn read(&self) -> Result<BTreeMap<String, String>> {
        let mut answers = self.value.clone();
        for given in &self.value_env {
            let (name, variable) = given.split_once('=').unwrap_or((given, given));
            let value = std::env::var(variable).unwrap_or_default();
            answers.push(not_empty(name, &value, variable)?);
        }
        for Pair { name, value: file } in &self.value_file {
            let value = read_file(file.as_ref()).await?;
            answers.push(not_empty(name, value.trim_end_matches(['\r', '\n']), file)?);
        }
        Ok(answers.into_iter().map(|pair| (pair.name, pair.value)).collect())
    }
}

/// An empty answer would leave the value out, which a missing secret must not do unnoticed.
fn not_empty(name: &str, value: &str, origin: &str) -> Result<Pair> {
    if value.is_empty() {
        let message = text!("{origin} has no value for {name}.", "{origin} 中没有 {name} 的值。");
        return Err(Problem::new(Code::BadInput, message));
    }
    Ok(Pair::new(name, value))
}
