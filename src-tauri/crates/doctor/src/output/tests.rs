//! Messages as the programs word them, with paths and names of our own.

use super::*;

/// The output, its code, and words that the message or the fix must have.
const KNOWN: &[(&str, Code, &str)] = &[
    (
        "ERROR: `demo` does not support Node v18.1.0. Please upgrade to Node 22.12.0 or newer.",
        Code::RuntimeVersion,
        "Node >=22.12.0",
    ),
    (
        "ReferenceError: TransformStream is not defined\n\nNode.js v16.20.2",
        Code::RuntimeVersion,
        "Node 16.20.2 that is too old",
    ),
    ("SyntaxError: Unexpected token '??='", Code::RuntimeVersion, ">=15"),
    (
        "npm warn EBADENGINE   required: { node: '>=20' },\nnpm warn EBADENGINE   current: { \
         node: 'v18.0.0' }\nTypeError: x.y is not a function",
        Code::RuntimeVersion,
        ">=20",
    ),
    (
        "  × No solution found when resolving tool dependencies:\n  ╰─▶ Because the current \
         Python version (3.9.6) does not satisfy Python>=3.10 and demo requires",
        Code::RuntimeVersion,
        "Python >=3.10",
    ),
    (
        "ERROR: Package 'demo' requires a different Python: 3.9.6 not in '>=3.10'",
        Code::RuntimeVersion,
        ">=3.10",
    ),
    ("ModuleNotFoundError: No module named 'audioop'", Code::RuntimeVersion, "<3.13"),
    (
        "UnsupportedClassVersionError: Main has been compiled by a more recent version of the \
         Java Runtime (class file version 65.0)",
        Code::RuntimeVersion,
        "Java 21",
    ),
    ("Error: Cannot find module 'bun:sqlite'", Code::WrongRuntime, "Bun"),
    (
        "TypeError [ERR_UNKNOWN_FILE_EXTENSION]: Unknown file extension \".ts\" for /srv/a.ts",
        Code::WrongRuntime,
        "tsx",
    ),
    ("/srv/bin/demo: line 1: import: command not found", Code::WrongRuntime, "#!"),
    ("ModuleNotFoundError: No module named 'yaml'", Code::MissingModule, "pip install pyyaml"),
    (
        "ModuleNotFoundError: No module named 'mcp.server'; 'mcp' is not a package",
        Code::ShadowedModule,
        "mcp.py",
    ),
    ("AttributeError: 'Server' object has no attribute 'list_tools'", Code::PythonSdk2, "mcp<2"),
    (
        "ImportError: cannot import name 'TypeIs' from 'typing_extensions' (/srv/t.py)",
        Code::DependencyConflict,
        "typing_extensions",
    ),
    ("UnicodeEncodeError: 'gbk' codec can't encode character", Code::TextEncoding, "PYTHONUTF8"),
    (
        "Error [ERR_MODULE_NOT_FOUND]: Cannot find package 'zod' imported from /srv/a.js",
        Code::MissingModule,
        "npm install zod",
    ),
    (
        "Error: Cannot find module '/home/me/.npm/_npx/4d0d/node_modules/a/index.js'",
        Code::BrokenCache,
        "Delete /home/me/.npm/_npx/4d0d,",
    ),
    (
        "npm error ENOTEMPTY: directory not empty, rename \
         'C:\\npm-cache\\_npx\\9f\\node_modules\\a'",
        Code::BrokenCache,
        "Delete C:\\npm-cache\\_npx\\9f,",
    ),
    (
        "npm error 404 Not Found - GET https://registry.example/@demo%2fserver - Not found",
        Code::PackageNotFound,
        "named @demo/server,",
    ),
    (
        "npm error notarget No matching version found for demo@9.9.9.",
        Code::PackageNotFound,
        "demo@9.9.9",
    ),
    (
        "  ╰─▶ Because demo was not found in the package registry and you",
        Code::PackageNotFound,
        "named demo",
    ),
    ("npm error could not determine executable to run", Code::NoExecutable, "-p PACKAGE"),
    (
        "An executable named `demo` is not provided by package `demo`.\nThe following \
         executables are available:\n- demo-mcp",
        Code::NoExecutable,
        "uvx --from demo demo-mcp",
    ),
    (
        "npm error network request to https://registry.example/demo failed, reason: connect \
         ETIMEDOUT",
        Code::DownloadFailed,
        "npm_config_registry",
    ),
    ("npm error code SELF_SIGNED_CERT_IN_CHAIN", Code::UntrustedCertificate, "NODE_EXTRA_CA_CERTS"),
    (
        "Need to install the following packages:\ndemo@1.0.0\nOk to proceed? (y)",
        Code::WaitsForUser,
        "-y",
    ),
    (
        "error: Failed to spawn: `demo`\n  Caused by: No such file or directory (os error 2)",
        Code::MissingPath,
        "uv --directory",
    ),
    (
        "was compiled against a different Node.js version using\nNODE_MODULE_VERSION 115. This \
         version of Node.js requires",
        Code::NativeModule,
        "npm rebuild",
    ),
    (
        "Error: The module '/usr/lib/node_modules/notes/node_modules/db/build/db.node'\nwas \
         compiled against a different Node.js version using\nNODE_MODULE_VERSION 115.",
        Code::NativeModule,
        "npm rebuild in /usr/lib/node_modules/notes with",
    ),
    (
        "ImportError: dlopen(/srv/a.so): (mach-o file, but is an incompatible architecture",
        Code::NativeModule,
        "processor",
    ),
    (
        "demo: error while loading shared libraries: libnss3.so: cannot open shared object file",
        Code::NativeModule,
        "libnss3.so",
    ),
    (
        "docker: Cannot connect to the Docker daemon at unix:///run/docker.sock. Is the docker \
         daemon running?",
        Code::DockerDaemon,
        "Start Docker",
    ),
    (
        "docker: permission denied while trying to connect to the Docker daemon socket",
        Code::DockerDaemon,
        "docker group",
    ),
    (
        "Unable to find image 'demo:latest' locally\ndocker: Error response from daemon: \
         manifest unknown",
        Code::DockerImage,
        "demo:latest does not exist",
    ),
    (
        "docker: Error response from daemon: invalid mount config for type \"bind\"",
        Code::DockerRun,
        "mount",
    ),
    (
        "usage: demo [-h]\ndemo: error: unrecognized arguments: --fast",
        Code::WrongArguments,
        "--fast",
    ),
    ("Usage: demo <allowed-directory>", Code::WrongArguments, "<allowed-directory>"),
    (
        "Error: Non-HTTPS URLs are only allowed for localhost or when --allow-http flag is \
         provided",
        Code::WrongArguments,
        "--allow-http",
    ),
    (
        "Error: BRAVE_API_KEY environment variable is required",
        Code::MissingSetting,
        "Set BRAVE_API_KEY",
    ),
    ("KeyError: 'DEMO_TOKEN'", Code::MissingSetting, "Set DEMO_TOKEN"),
    (
        "ValidationError: 1 validation error for Settings\napi_url\n  Field required \
         [type=missing]",
        Code::MissingSetting,
        "Set API_URL",
    ),
    ("error: password authentication failed for user \"ada\"", Code::KeyRefused, "refused"),
    (
        "Error: ENOENT: no such file or directory, mkdir './logs'",
        Code::MissingPath,
        "relative path ./logs",
    ),
    ("OSError: [Errno 30] Read-only file system: '/srv/data'", Code::PermissionDenied, "/srv/data"),
    (
        "12:30:45 Error: listen EADDRINUSE: address already in use :::3000",
        Code::PortInUse,
        "Port 3000",
    ),
    (
        "[Errno 98] error while attempting to bind on address ('0.0.0.0', 8000): address already \
         in use",
        Code::PortInUse,
        "Port 8000",
    ),
    (
        "connection to server at \"localhost\" (127.0.0.1), port 5432 failed: Connection refused",
        Code::BackendUnreachable,
        "127.0.0.1:5432",
    ),
    (
        "FileNotFoundError: [Errno 2] No such file or directory: 'a.yaml'",
        Code::MissingPath,
        "relative path a.yaml",
    ),
    ("Error: getaddrinfo ENOTFOUND db.example", Code::BackendUnreachable, "db.example"),
    (
        "The browser is already running for /srv/profile. Use --isolated to run multiple \
         instances.",
        Code::ResourceLocked,
        "add --isolated",
    ),
    (
        "  × No solution found when resolving tool dependencies:\n  ╰─▶ Because the current \
         Python version (3.9.6) does not satisfy\n      Python>=3.10 and demo depends on it, it \
         cannot be used.\n      And because you require demo, we can conclude that your",
        Code::RuntimeVersion,
        "Python 3.9.6 that is too old for it. It needs Python >=3.10.",
    ),
    (
        "  × No solution found when resolving tool dependencies:\n  ╰─▶ Because demo depends on \
         shop<2 and you require shop>=2, we can\n      conclude that they clash.\n      And \
         because you require demo, it fails.",
        Code::DependencyConflict,
        "Because demo depends on shop<2 and you require shop>=2, we can conclude that they clash.",
    ),
    (
        "[10:00:00] ERROR    The variable DEMO_KEY is not     main.py:12\n                    set",
        Code::MissingSetting,
        "Set DEMO_KEY",
    ),
    (
        "Because demo has no wheels with a matching Python ABI tag (e.g., `cp314`)",
        Code::RuntimeVersion,
        "--python",
    ),
    ("npm error Invalid package name \"a b\"", Code::PackageNotFound, "not a valid package name"),
    ("No version is set for command npx", Code::InterpreterMissing, "shim"),
    ("ERROR: You must supply a command.", Code::RuntimeVersion, "npx that the client finds"),
    ("npm error code EOVERRIDE", Code::DependencyConflict, "package.json"),
    ("<coroutine object main at 0x10>", Code::Exited, "asyncio.run"),
    ("TypeError: keyValidator._parse is not a function", Code::DependencyConflict, "zod"),
    ("ERROR:demo:/srv is not a valid Git repository", Code::BadSetting, ".git"),
    ("error: database \"shop\" does not exist", Code::BadSetting, "no database or user"),
    (
        "ProfileNotFound: The config profile (work) could not be found",
        Code::MissingSetting,
        "AWS_PROFILE",
    ),
    (
        "ValidationError: 1 validation error for Settings\nlog_level\n  Input should be 'INFO' \
         [type=literal_error, input_value='info']",
        Code::BadSetting,
        "value of LOG_LEVEL: Input should be 'INFO'",
    ),
    (
        "Error: keys file not found.\nPlease place keys.json in the current folder",
        Code::MissingPath,
        "advice is: Please place keys.json",
    ),
    ("env: node: No such file or directory", Code::CommandNotFound, "Node.js"),
    (
        "Executable doesn't exist at /srv/chrome\n║ npx playwright install ║",
        Code::MissingProgram,
        "npx playwright install",
    ),
];

#[test]
fn known_words_give_their_cause() {
    let mut wrong = Vec::new();
    for (output, code, words) in KNOWN {
        let found = cause_in(output, None);
        let found = found.map(|cause| (cause.code, cause.message.followed_by(&cause.fix).en));
        if !found.as_ref().is_some_and(|(own, said)| own == code && said.contains(words)) {
            wrong.push(format!("{output}\n  gave {found:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn words_that_only_look_alike_give_none() {
    for output in [
        "TypeError: Cannot read properties of undefined (reading 'name')",
        "ReferenceError: fetch is not defined\n\nNode.js v22.1.0",
        "DatabaseAccessError: the table is not ready",
        "SyntaxError: Unexpected token '.', \"...\" is not valid JSON",
        "  File \"/srv/a.py\", line 3\n    check(\"DEMO_KEY is required\")\nZeroDivisionError: \
         division",
        "WARNING:root:Failed to validate request: 31 validation errors for ClientRequest\n\
         PingRequest.params\n  Field required [type=missing, input_value={'api_key': 'config'}]",
        "WARNING: DEMO_KEY is not set\nTypeError: x is not a function",
    ] {
        assert_eq!(cause_in(output, None).map(|cause| cause.code), None, "{output}");
    }
}

#[test]
fn the_telling_line_is_neither_a_frame_nor_an_epilogue() {
    let of_node = "/srv/a.js:3\n  throw new Error(why);\n  ^\n\nError: the index is stale\n    \
                   at main (/srv/a.js:3:9) {\n  code: 'E_FAILED'\n}\n\nNode.js v22.1.0\n\
                   npm error A complete log of this run can be found in: /tmp/log";
    assert_eq!(telling_line(of_node).unwrap(), "Error: the index is stale");
    assert_eq!(telling_line("\u{1b}[31mno licence\u{1b}[0m\n\n").unwrap(), "no licence");
    assert_eq!(telling_line("\u{1b}]0;title\u{7}no licence").unwrap(), "no licence");
    assert_eq!(telling_line("\n"), None);
}

#[test]
fn no_secret_is_repeated() {
    let output = "Error: invalid connection string postgres://ada:hunter2hunter2@db.example/shop";
    let cause = cause_in(output, None).unwrap();
    assert!(!format!("{:?} {}", cause.message, cause.line).contains("hunter2"));
}
