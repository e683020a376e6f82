use super::*;

pub const RULE: Rule = Rule { code: Code::UnwritableFolder, check };

fn check(case: &Case) -> Option<Vec<Hit>> {
    let phrases = ["Read-only file system", "read-only file system", "EROFS"];
    let in_answer = || {
        case.received()
            .map(|(seen, _)| seen)
            .find(|seen| phrases.iter().any(|phrase| seen.excerpt().contains(phrase)))
    };
    let seen = case.stderr_with(&phrases).or_else(in_answer)?;
    let message = text!(
        "The server tried to write where it may not. Some clients start servers in the root folder.",
        "服务器试图写入无权写入的位置。有些客户端会在根目录中启动服务器。"
    );
    // On stderr it may be a remark that the server got over.
    let is_in_an_answer = seen.frame.content != Content::Stderr && case.failure().is_none();
    let weight = if is_in_an_answer { Weight::Error } else { Weight::Cause };
    Hit::new(
        weight,
        message,
        text!(
            "Give it an absolute path for its data, by argument or variable.",
            "请通过参数或变量为它的数据指定绝对路径。"
        ),
    )
    .seen(seen)
    .only()
}
