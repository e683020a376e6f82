use super::*;

pub const RULE: Rule = Rule { code: Code::AcceptHeader, check };

fn check(case: &Case) -> Option<Vec<Hit>> {
    let mut server = case.setup?.server.clone();
    let header = server
        .as_remote_mut()?
        .headers
        .iter_mut()
        .find(|header| header.name.eq_ignore_ascii_case("accept"))?;
    let written = header.value.clone();
    for needed in ["application/json", "text/event-stream"] {
        if !written.contains(needed) {
            header.value += &format!(", {needed}");
        }
    }
    if header.value == written {
        return None;
    }
    let message = text!(
        "The entry replaces the Accept header with one that strict servers refuse.",
        "条目把 Accept 请求头改成了严格的服务器会拒绝的值。"
    );
    let fix = text!(
        "List both application/json and text/event-stream in it, or remove it.",
        "请在其中同时列出 application/json 和 text/event-stream，或删除它。"
    );
    Hit::new(Weight::Cause, message, fix)
        .evidence(format!("Accept: {written}"))
        .server(server)
        .only()
}
