//! All that a page can have done. It reaches its own server, and no other.

use mcplumb_findings::Problem;
use mcplumb_mcp::{
    Failure, INTERNAL_ERROR, INVALID_PARAMS, METHOD_NOT_FOUND, RawObject, RpcError, apps,
};
use serde_json::value::RawValue;
use url::Url;

use super::messages::{PageAnswer, PageWish};
use super::viewer::Viewer;

/// Not `inputResponses` and the like, by which a page would answer in the user's name.
const PASSED_ON: [&str; 5] = ["name", "arguments", "uri", "cursor", "_meta"];

const DECLINED: i64 = -1;

/// The result is JSON.
type Outcome = Result<String, Failure>;

impl Viewer {
    pub async fn answer(
        &self,
        method: &str,
        params: &str,
        on_progress: impl Fn(RawObject),
    ) -> PageAnswer {
        let params = RawObject::parse(params).unwrap_or_default();
        let outcome = match method {
            "tools/call" | "resources/read" | "resources/list" | "resources/templates/list" => {
                self.pass_on(method, params, on_progress).await
            }
            "ui/open-link" => self.open_link(&params).await,
            _ => Err(refusal(METHOD_NOT_FOUND, "Method not found")),
        };
        let error = match outcome {
            Ok(result) => return PageAnswer::Result { result },
            Err(Failure::Refused(error)) => error,
            Err(Failure::Broken(problem)) => as_error(&problem),
        };
        PageAnswer::Error { error: error.0.get().to_owned() }
    }

    async fn pass_on(
        &self,
        method: &str,
        mut params: RawObject,
        on_progress: impl Fn(RawObject),
    ) -> Outcome {
        params.0.retain(|key, _| PASSED_ON.contains(&key.as_str()));
        if method == "tools/call" {
            self.permit_call(&params).await?;
        }
        let result = self.session()?.request_for_page(method, params, on_progress).await?;
        Ok(result.get().to_owned())
    }

    async fn permit_call(&self, params: &RawObject) -> Result<(), Failure> {
        let name: String = params.get("name").unwrap_or_default();
        let arguments = params.raw("arguments").map_or("{}", RawValue::get).to_owned();
        // A faulty server may list a name twice, and then each definition has a say.
        let definitions = self.session()?.tools_named(&name);
        if definitions.is_empty() {
            return Err(refusal(INVALID_PARAMS, &format!("The server lists no tool {name}.")));
        }
        if !definitions.iter().all(apps::is_for_page) {
            let message = format!("The visibility of the tool {name} does not include \"app\".");
            return Err(refusal(INVALID_PARAMS, &message));
        }
        if !definitions.iter().all(|tool| tool["annotations"]["readOnlyHint"] == true) {
            let destructive =
                definitions.iter().any(|tool| tool["annotations"]["destructiveHint"] == true);
            let wish = PageWish::Call { tool: name, arguments, destructive };
            if !self.approvals.is_allowed(wish).await {
                return Err(refusal(DECLINED, "The user did not allow this call."));
            }
        }
        Ok(())
    }

    /// The user sees the address as the browser will get it, with its host in ASCII.
    async fn open_link(&self, params: &RawObject) -> Outcome {
        let url = params.get::<String>("url").and_then(|url| Url::parse(&url).ok());
        let Some(url) = url.filter(|url| matches!(url.scheme(), "http" | "https")) else {
            return Err(refusal(INVALID_PARAMS, "Only http and https links are opened."));
        };
        if !self.approvals.is_allowed(PageWish::Link { url: url.to_string() }).await {
            return Ok(RawObject::default().with("isError", &true).to_line());
        }
        self.logins.open_page(url.into());
        Ok(RawObject::default().to_line())
    }
}

fn refusal(code: i64, message: &str) -> Failure {
    Failure::Refused(RpcError::new(code, message))
}

/// The problem's own words may name the user's files and addresses, which are not for a page.
fn as_error(problem: &Problem) -> RpcError {
    RpcError::new(INTERNAL_ERROR, &format!("The server gave no answer ({}).", problem.code))
}
