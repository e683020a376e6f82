use super::*;

pub const RULE: Rule = Rule { code: Code::MissingModule, check };

pub const PHRASES: [&str; 8] = [
    "ModuleNotFoundError",
    "No module named",
    "ImportError",
    "Cannot find module",
    "Cannot find package",
    "can't open file",
    "Could not open input file",
    "404 Not Found",
];

fn check(case: &Case) -> Option<Vec<Hit>> {
    case.failed_with(&[Code::Exited])?;
    let line = case.stderr_with(&PHRASES)?;
    let message = text!(
        "The server cannot load a file or a package that it needs.",
        "服务器无法加载所需的文件或包。"
    );
    let fix = text!(
        "Check the path or name. Install the package for the very interpreter that the \
         entry runs, or name your virtual environment's by its full path.",
        "请检查路径或名称。为条目实际使用的解释器安装该包，或用完整路径指定虚拟环境中的解释器。"
    );
    Hit::new(Weight::Cause, message, fix).seen(line).only()
}
