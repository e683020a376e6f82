use super::*;

pub const RULE: Rule = Rule { code: Code::SharedSecret, check };

fn check(case: &Case) -> Option<Vec<Hit>> {
    let setup = case.setup.filter(|setup| setup.entry.is_some_and(|entry| entry.source.shared))?;
    let named = setup
        .server
        .env()
        .iter()
        .chain(setup.server.headers())
        .find(|pair| mask::is_secret(&pair.name, &pair.value));
    let place = named
        .map(|pair| pair.name.clone())
        .or_else(|| Some(setup.server.summary()).filter(|line| line.contains(mask::MASK)))?;
    let message = text!(
        "A secret is written out in a file that the project shares.",
        "项目的共享文件中写有明文密钥。"
    );
    let fix = text!(
        "Refer to a variable instead, or move the server to your own \
         scope. If the file was pushed, replace the secret.",
        "请改为引用变量，或把服务器移到你自己的作用域。如果文件已被推送，请更换该密钥。"
    );
    Hit::new(Weight::Warning, message, fix).evidence(place).only()
}
