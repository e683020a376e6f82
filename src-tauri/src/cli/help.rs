//! `--help` in the user's language. The comment of each command and option has its English in the
//! first paragraph, and its Chinese in the second.

use clap::builder::StyledStr;
use clap::{Arg, Command};
use mcplumb_findings::Language;

const CHINESE_LAYOUT: &str = "{about-with-newline}\n用法：{usage}\n\n{all-args}";

pub fn in_language(command: Command, language: Language) -> Command {
    let mut command = with_one_language(command, language);
    if language == Language::En {
        return command;
    }
    // This adds clap's own options.
    command.build();
    with_chinese_layout(command)
}

fn with_one_language(command: Command, language: Language) -> Command {
    let chinese = |both: Option<&StyledStr>| {
        let both = both.filter(|_| language == Language::Zh)?.to_string();
        Some(both.split_once("\n\n")?.1.to_owned())
    };
    let command = match chinese(command.get_long_about()) {
        Some(about) => command.about(about),
        None => command,
    };
    let translated = |argument: Arg| match chinese(argument.get_long_help()) {
        Some(help) => argument.help(help).long_help(None),
        None => argument.long_help(None),
    };
    command
        .long_about(None)
        .mut_args(translated)
        .mut_subcommands(|it| with_one_language(it, language))
}

fn with_chinese_layout(command: Command) -> Command {
    let translated = |argument: Arg| {
        let heading = if argument.is_positional() { "参数" } else { "选项" };
        match argument.get_id().as_str() {
            "help" => argument.help("显示帮助"),
            "version" => argument.help("显示版本"),
            _ => argument,
        }
        .help_heading(heading)
    };
    let command =
        if command.get_name() == "help" { command.about("显示帮助") } else { command };
    let command = command.help_template(CHINESE_LAYOUT).subcommand_help_heading("命令");
    command.mut_args(translated).mut_subcommands(with_chinese_layout)
}
