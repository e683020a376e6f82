//! Says which layer an error from a client belongs to.

use mcplumb_findings::{Layer, Text, text};
use regex::Regex;
use serde::Serialize;
use ts_rs::TS;

#[derive(Debug, Serialize, TS)]
pub struct Explanation {
    pub layer: Layer,
    pub meaning: Text,
    /// What settles it, in the window and on the command line.
    pub check: Text,
    pub command: &'static str,
}

/// The most specific first. Empty where we cannot tell.
pub fn explain(error: &str) -> Vec<Explanation> {
    let error = error.to_lowercase();
    let mut explanations = Vec::new();
    for KnownError { pattern, layer, next_step, meaning } in known_errors() {
        if Regex::new(pattern).expect("a fixed pattern").is_match(&error) {
            let (check, command) = (next_step.in_the_window(), next_step.command());
            explanations.push(Explanation { layer, meaning, check, command });
        }
    }
    explanations
}

struct KnownError {
    /// A regular expression for the error in lower case.
    pattern: &'static str,
    layer: Layer,
    next_step: NextStep,
    meaning: Text,
}

#[derive(Clone, Copy)]
enum NextStep {
    ExamineServers,
    TestGateways,
    Record,
}

impl NextStep {
    fn in_the_window(self) -> Text {
        match self {
            Self::ExamineServers => {
                text!("Examine the servers in the check-up.", "请在检查中诊断服务器。")
            }
            Self::TestGateways => {
                text!("Test the gateways in the check-up.", "请在检查中测试网关。")
            }
            Self::Record => text!(
                "Switch on Record, repeat the call, and examine the server.",
                "请开启记录，重现该调用，然后诊断服务器。"
            ),
        }
    }

    fn command(self) -> &'static str {
        match self {
            Self::ExamineServers => "mcplumb doctor",
            Self::TestGateways => "mcplumb doctor --models",
            Self::Record => "mcplumb record on CLIENT/NAME",
        }
    }
}

/// The most specific first.
fn known_errors() -> Vec<KnownError> {
    vec![
        KnownError {
            pattern: r"local proxy failed",
            layer: Layer::Model,
            next_step: NextStep::TestGateways,
            meaning: text!(
                "This is CC Switch's model proxy speaking, not an MCP server: it could not reach \
                 the gateway.",
                "这是 CC Switch 的模型代理报的错，与 MCP 服务器无关：它连不上网关。"
            ),
        },
        KnownError {
            pattern: r"reading .?choices",
            layer: Layer::Model,
            next_step: NextStep::TestGateways,
            meaning: text!(
                "`choices` is a field of model replies. The gateway sent something else, usually \
                 for a wrong base URL or key.",
                "`choices` 是模型回复的字段。网关返回了别的内容，通常是 Base URL 或密钥有误。"
            ),
        },
        KnownError {
            pattern: concat!(
                r"/v1/v1|wire_api|/responses|model.{0,40}(not found|not exist)|",
                r"model_not_found"
            ),
            layer: Layer::Model,
            next_step: NextStep::TestGateways,
            meaning: text!(
                "The base URL, the API or the model does not fit the gateway.",
                "Base URL、API 或模型与网关不匹配。"
            ),
        },
        KnownError {
            pattern: r"\b(429|402)\b|quota|rate.?limit",
            layer: Layer::Model,
            next_step: NextStep::TestGateways,
            meaning: text!(
                "The account is out of quota or rate-limited.",
                "账户额度已用完或被限流。"
            ),
        },
        KnownError {
            pattern: r"oauth|dynamic client|registration|redirect_uri",
            layer: Layer::Transport,
            next_step: NextStep::ExamineServers,
            meaning: text!(
                "A remote server refused the first request and the client turned to OAuth. Often \
                 a token was not expanded, or a redirect lost it. If the client itself asks you \
                 to log in, check the model settings instead.",
                "远程服务器拒绝了首个请求，客户端随即转向 OAuth。常见原因是令牌未被展开，\
                 或在重定向中丢失。如果是客户端自己要求登录，请改为检查模型设置。"
            ),
        },
        KnownError {
            pattern: r"\b401\b|invalid.{0,5}api.?key|unauthorized",
            layer: Layer::Model,
            next_step: NextStep::TestGateways,
            meaning: text!(
                "If it comes when you send a prompt, the gateway refuses the key: key and base \
                 URL must belong together.",
                "如果是在发送提问时出现，说明网关拒绝了密钥：密钥与 Base URL 必须配套。"
            ),
        },
        KnownError {
            pattern: r"\b40[13]\b|unauthorized",
            layer: Layer::Transport,
            next_step: NextStep::ExamineServers,
            meaning: text!(
                "If it stands beside a server's name, that server refuses its credentials.",
                "如果出现在某个服务器名称旁边，说明该服务器拒绝了凭据。"
            ),
        },
        KnownError {
            pattern: concat!(
                r"enoent|not recognized as an internal|command not found|",
                r"program not found|不是内部或外部命令"
            ),
            layer: Layer::Launch,
            next_step: NextStep::ExamineServers,
            meaning: text!(
                "The client cannot find the command or a file. Its PATH and folder are not your \
                 terminal's.",
                "客户端找不到命令或文件。它的 PATH 和工作目录与你的终端不同。"
            ),
        },
        KnownError {
            pattern: r"modulenotfounderror|cannot find module|importerror|eacces",
            layer: Layer::Launch,
            next_step: NextStep::ExamineServers,
            meaning: text!(
                "The server starts but cannot load what it needs.",
                "服务器能启动，但无法加载所需的内容。"
            ),
        },
        KnownError {
            pattern: r"-32000|connection closed|transport closed|server disconnected",
            layer: Layer::Launch,
            next_step: NextStep::ExamineServers,
            meaning: text!(
                "The server's process ended. The cause is on its stderr.",
                "服务器进程退出了。原因在它的 stderr 中。"
            ),
        },
        KnownError {
            pattern: r"-32001|timed? ?out",
            layer: Layer::Handshake,
            next_step: NextStep::ExamineServers,
            meaning: text!(
                "No answer came in time: a slow first download, a print that ran into a reply, or \
                 buffering on the way.",
                "没有及时收到应答：可能是首次下载太慢、打印内容混入了应答，或中途被缓冲。"
            ),
        },
        KnownError {
            pattern: r"-32022|unsupported protocol",
            layer: Layer::Handshake,
            next_step: NextStep::ExamineServers,
            meaning: text!(
                "Client and server have no protocol revision in common.",
                "客户端与服务器没有共同支持的协议版本。"
            ),
        },
        KnownError {
            pattern: concat!(
                r"invalid json|after json|toml parse|could not load app settings|",
                r"invalid mcp settings"
            ),
            layer: Layer::File,
            next_step: NextStep::ExamineServers,
            meaning: text!(
                "The client cannot read its config file.",
                "客户端无法读取它的配置文件。"
            ),
        },
        KnownError {
            pattern: r"unexpected token|not valid json",
            layer: Layer::Transport,
            next_step: NextStep::ExamineServers,
            meaning: text!(
                "A server printed something other than a message on stdout, or the config file is \
                 damaged.",
                "服务器在 stdout 上输出了消息以外的内容，或配置文件已损坏。"
            ),
        },
        KnownError {
            pattern: r"\b(404|405|406|502)\b|econnrefused|sse error|fetch failed",
            layer: Layer::Transport,
            next_step: NextStep::ExamineServers,
            meaning: text!(
                "The address, the transport or a proxy is wrong for a remote server.",
                "远程服务器的地址、传输方式或代理有误。"
            ),
        },
        KnownError {
            pattern: r"input_?schema|invalid schema|64 characters|tools\.\d+",
            layer: Layer::Tools,
            next_step: NextStep::ExamineServers,
            meaning: text!(
                "The model's API refuses the name or the schema of a tool.",
                "模型 API 拒绝了某个工具的名称或 schema。"
            ),
        },
        KnownError {
            pattern: r"-32602|invalid (params|arguments)|exceeds maximum",
            layer: Layer::Results,
            next_step: NextStep::Record,
            meaning: text!(
                "A call's arguments or its result did not fit. Record the server to see what was \
                 sent.",
                "调用的参数或结果不符合要求。请记录该服务器，查看实际发送的内容。"
            ),
        },
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn well_known_errors_go_to_their_layer() {
        for (error, layer) in [
            ("API Error: 401", Some(Layer::Model)),
            ("CC Switch local proxy failed while handling", Some(Layer::Model)),
            ("Cannot read properties of undefined (reading 'choices')", Some(Layer::Model)),
            ("OAuth keeps opening the browser", Some(Layer::Transport)),
            ("spawn npx ENOENT", Some(Layer::Launch)),
            ("MCP error -32000: Connection closed", Some(Layer::Launch)),
            ("something odd", None),
        ] {
            assert_eq!(explain(error).first().map(|found| found.layer), layer, "{error}");
        }
    }
}
