//! What turns the list of commands into code.

use mcplumb_findings::{Code, Problem, Result, text};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Defines `run`, which calls a command by its name, and `describe`, which gives their types.
macro_rules! commands {
    ($(
         $part:ident . $method:ident ( $($argument:ident: $type:ty),* $(,)? ) $(.$await:ident)?
            -> $output:ty;
    )*) => {
        pub async fn run(
            workbench: &$crate::Workbench,
            name: &str,
            input: &str,
        ) -> mcplumb_findings::Result<String> {
            use $crate::api::dispatch::{bad_request, parse_input, to_output};
            match name {
                $(concat!(stringify!($part), ".", stringify!($method)) => {
                    #[derive(serde::Deserialize)]
                    struct Input { $($argument: $type),* }
                    let Input { $($argument),* } = parse_input(name, input)?;
                    // Boxed, so that this function's future is not as large as the largest.
                    let call = Box::pin(async {
                        workbench.$part.$method($($argument),*)$(.$await)?
                    });
                    to_output::<$output>(call.await)
                })*
                _ => Err(bad_request(name, &"no such command")),
            }
        }

        pub fn describe(bindings: &mut $crate::api::typescript::Bindings) {
            $(
                let input = [$((stringify!($argument), bindings.type_of::<$type>())),*];
                let output = bindings.type_of::<$output>();
                let name = concat!(stringify!($part), ".", stringify!($method));
                bindings.add_command(name, &input, &output);
            )*
        }
    };
}
pub(super) use commands;

/// Lets a command that cannot fail return its value as it is.
pub trait Answer<T> {
    fn into_result(self) -> Result<T>;
}

impl<T> Answer<T> for T {
    fn into_result(self) -> Result<T> {
        Ok(self)
    }
}

impl<T> Answer<T> for Result<T> {
    fn into_result(self) -> Result<T> {
        self
    }
}

pub fn parse_input<T: DeserializeOwned>(name: &str, input: &str) -> Result<T> {
    serde_json::from_str(input).map_err(|error| bad_request(name, &error))
}

pub fn to_output<T: Serialize>(answer: impl Answer<T>) -> Result<String> {
    crate::store::to_json(&answer.into_result()?)
}

pub fn bad_request(name: &str, error: &dyn std::fmt::Display) -> Problem {
    Problem::new(
        Code::BadInput,
        text!(
            "The window sent a bad {name} command: {error}",
            "窗口发送了错误的 {name} 命令：{error}"
        ),
    )
}
