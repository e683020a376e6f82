//! Every code that a problem can carry. A code's comment is its entry in the manual.

use std::fmt;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Layer;

macro_rules! codes {
    ($($layer:expr => { $($(#[doc = $line:literal])+ $variant:ident = $name:literal,)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
        pub enum Code {
            $($($(#[doc = $line])+ #[serde(rename = $name)] #[ts(rename = $name)] $variant,)*)*
        }

        impl Code {
            pub const ALL: &[Self] = &[$($(Self::$variant,)*)*];

            /// Stable, for scripts.
            pub fn name(self) -> &'static str {
                match self {
                    $($(Self::$variant => $name,)*)*
                }
            }

            /// Where the fault lies. None if it is not in a server's or a model's chain.
            pub fn layer(self) -> Option<Layer> {
                match self {
                    $($(Self::$variant => $layer,)*)*
                }
            }

            /// Its entry in the manual, as Markdown.
            pub fn about(self) -> &'static str {
                match self {
                    $($(Self::$variant => concat!($($line),+).trim_start(),)*)*
                }
            }
        }
    };
}

impl Code {
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|code| code.name() == name)
    }

    /// The server was not started, which is no fault of its own.
    pub fn waits_for_user(self) -> bool {
        matches!(self, Self::NotAccepted | Self::NeedsInput | Self::UnknownCommand)
    }

    /// The server answered, with an HTTP status that is no success.
    pub fn is_http_status(self) -> bool {
        matches!(
            self,
            Self::HttpBadRequest
                | Self::HttpForbidden
                | Self::HttpGateway
                | Self::HttpMethod
                | Self::HttpNotAcceptable
                | Self::HttpNotFound
                | Self::HttpRedirect
                | Self::HttpStatus
                | Self::HttpUnauthorized
        )
    }
}

impl fmt::Display for Code {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

codes! {
    Some(Layer::File) => {
        /// The file starts with a byte order mark that this client cannot read.
        Bom = "bom",
        /// The client cannot read comments. Removing them is only offered.
        Comment = "comment",
        /// A key appears twice, and only the last counts.
        DuplicateKey = "duplicate-key",
        /// The file exists and is empty.
        EmptyFile = "empty-file",
        /// A setting that stops the client from starting.
        FatalSetting = "fatal-setting",
        /// One invalid entry makes the client refuse the whole file, so none of its servers load.
        FileRefused = "file-refused",
        /// A server is in a file, or under a key, that the client does not read.
        NeverRead = "never-read",
        /// A project's servers have not been approved in the client.
        NotApproved = "not-approved",
        /// The path is a folder, a pipe or a device.
        NotAFile = "not-a-file",
        /// The key that holds the servers is not an object.
        NotATable = "not-a-table",
        /// The file is in a legacy encoding such as GBK.
        NotUnicode = "not-unicode",
        /// Servers are set up for another folder, profile, config directory or client than the one
        /// in use.
        SetUpElsewhere = "set-up-elsewhere",
        /// The file does not parse. Curly quotes, full-width punctuation, code fences, lone
        /// backslashes, a missing or doubled comma and a second pasted object are mended.
        Syntax = "syntax",
        /// The file is past the size limit.
        TooLarge = "too-large",
        /// The client cannot read a trailing comma.
        TrailingComma = "trailing-comma",
        /// The file is UTF-16, as Windows PowerShell saves it.
        Utf16 = "utf-16",
    }
    Some(Layer::Entry) => {
        /// A header holds a character that HTTP does not allow.
        BadHeader = "bad-header",
        /// The client refuses a character in the server's name, as Codex does a space or Chinese.
        BadName = "bad-name",
        /// The URL is not an http or https address.
        BadUrl = "bad-url",
        /// The client's own listing command says something else about the server than mcplumb does.
        ClientDisagrees = "client-disagrees",
        /// A Windows path with single backslashes parsed, but `\n` or `\t` in it became control
        /// characters.
        ControlCharacter = "control-character",
        /// The entry is not an object.
        EntryShape = "entry-shape",
        /// A key that works in another client is ignored by this one.
        IgnoredKey = "ignored-key",
        /// The entry's `envFile` does not exist, or its path is one that the client may not find.
        EnvFile = "env-file",
        /// A path starts with `~`, which only a shell expands.
        LiteralTilde = "literal-tilde",
        /// The entry has keys of both transports.
        MixedTransports = "mixed-transports",
        /// The entry has neither a command nor a URL.
        NoCommand = "no-command",
        /// On Windows, a value has `%NAME%`, which only cmd expands.
        PercentVariable = "percent-variable",
        /// A README's placeholder, such as `YOUR_API_KEY` or `/path/to`, was never filled in.
        Placeholder = "placeholder",
        /// The client takes only local commands. The fix runs the server through the bridge.
        RemoteUnsupported = "remote-unsupported",
        /// An entry of the same name in a stronger scope wins, or the client does not read this
        /// file.
        Shadowed = "shadowed",
        /// A key or token is written out in a project's shared file.
        SharedSecret = "shared-secret",
        /// The entry starts a copy of mcplumb that is no longer there, or records under another
        /// entry's identity.
        StaleTap = "stale-tap",
        /// A setting of the client keeps the server from starting.
        SwitchedOff = "switched-off",
        /// The client needs a `type` here.
        TypeMissing = "type-missing",
        /// The transport is spelled as another client spells it.
        TypeSpelling = "type-spelling",
        /// The entry uses an input that its file does not declare, or declares incompletely.
        UndeclaredInput = "undeclared-input",
        /// On Windows, a path is written as Git Bash or WSL show it, such as `/c/Users`.
        UnixPath = "unix-path",
        /// A variable is not set, or is written in a syntax that this client does not expand.
        UnresolvedVariable = "unresolved-variable",
        /// A value has the wrong type, such as a number in `env`.
        ValueType = "value-type",
    }
    Some(Layer::Launch) => {
        /// The server cannot reach a database, an application or a service that it depends on.
        BackendUnreachable = "backend-unreachable",
        /// The server refuses the value of a variable, or its own configuration file.
        BadSetting = "bad-setting",
        /// The copy of the server in npx's or uv's cache is damaged, or the cache is not writable.
        BrokenCache = "broken-cache",
        /// The command is not on the PATH that the client gives it.
        CommandNotFound = "command-not-found",
        /// The login shell finds the command, and the client's PATH does not.
        CommandOffPath = "command-off-path",
        /// A word passes through cmd without quotes, and is cut at a `&` or a space.
        CutByCmd = "cut-by-cmd",
        /// The working folder does not exist.
        CwdMissing = "cwd-missing",
        /// A package that the server imports is installed in a version that does not fit it.
        DependencyConflict = "dependency-conflict",
        /// Docker is not running, or this user may not use it.
        DockerDaemon = "docker-daemon",
        /// `docker run` lacks `-i`, or has `-t` or `-d`.
        DockerFlags = "docker-flags",
        /// The image does not exist, needs a login, or is built for another processor.
        DockerImage = "docker-image",
        /// Docker refuses a mount, a name or another option, or a variable does not reach the
        /// container.
        DockerRun = "docker-run",
        /// The package manager cannot reach its registry, or is refused by it.
        DownloadFailed = "download-failed",
        /// The server stopped before it answered. Its stderr is the evidence.
        Exited = "exited",
        /// The program ends without an error and without having served anything.
        ExitsAtOnce = "exits-at-once",
        /// The client's own log says that the server failed.
        FailedInClient = "failed-in-client",
        /// The script's `#!` line names a program that does not exist.
        InterpreterMissing = "interpreter-missing",
        /// A service behind the server refuses its key, token or password.
        KeyRefused = "key-refused",
        /// The server opens a port, and does not speak over stdio.
        ListensOnHttp = "listens-on-http",
        /// The interpreter cannot find the server's script, or a package that it imports.
        MissingModule = "missing-module",
        /// A file or folder that the entry names, or that the server needs, does not exist.
        MissingPath = "missing-path",
        /// The server runs another program, such as Git or a browser, which it cannot find.
        MissingProgram = "missing-program",
        /// The server asks for a variable or a key that it was not given.
        MissingSetting = "missing-setting",
        /// The server needs, or asks for, a variable of the login shell that the client does not
        /// pass on.
        MissingVariable = "missing-variable",
        /// A compiled part of the server is built for another runtime or processor, lacks a
        /// library, or cannot be built.
        NativeModule = "native-module",
        /// The server was not started, because it takes a value that only the user can give.
        NeedsInput = "needs-input",
        /// The server was not started, because an extension of its client works out its command.
        UnknownCommand = "unknown-command",
        /// The package has no program of the name that npx or uvx looks for.
        NoExecutable = "no-executable",
        /// The command is a URL, an option or the separator `--`, from a misread `mcp add` line.
        NotAProgram = "not-a-program",
        /// A project's server was not started, because its command has not been accepted.
        NotAccepted = "not-accepted",
        /// The server failed here, but mcplumb cannot launch it just as its client does, so it may
        /// work there.
        NotAsClient = "not-as-client",
        /// The file may not be run.
        NotExecutable = "not-executable",
        /// The server keeps running after its input closes, so copies pile up under clients that
        /// only close it.
        OutlivesInput = "outlives-input",
        /// The registry has no such package, or no such version of it.
        PackageNotFound = "package-not-found",
        /// The command, or one argument, holds several words, or quotes that no shell will remove.
        PackedCommand = "packed-command",
        /// The system does not let the server read or write a file.
        PermissionDenied = "permission-denied",
        /// Another process has the port that the server opens.
        PortInUse = "port-in-use",
        /// A server written for the Python SDK 1.x was given 2.x by an unpinned install.
        PythonSdk2 = "python-sdk-2",
        /// A relative path leads nowhere from the folder in which the client starts the server.
        RelativePath = "relative-path",
        /// The server starts and lists its tools, but reports an error that its calls may run into.
        ReportsError = "reports-error",
        /// Another process holds a database, a profile or a lock file that the server needs.
        ResourceLocked = "resource-locked",
        /// The Node, Python or Java that runs the server is too old or too new for it.
        RuntimeVersion = "runtime-version",
        /// On Windows, the command is a script such as `server.py`, and not its interpreter.
        ScriptAsCommand = "script-as-command",
        /// A Python file beside the server has the name of a package, and is imported in its place.
        ShadowedModule = "shadowed-module",
        /// The server starts, but later than its client waits.
        SlowStart = "slow-start",
        /// The system refused to start the process.
        SpawnFailed = "spawn-failed",
        /// The server reads or writes text in the system's legacy encoding.
        TextEncoding = "text-encoding",
        /// The server does not trust the certificate of a host that it contacts, as behind a
        /// company proxy.
        UntrustedCertificate = "untrusted-certificate",
        /// The server waits for an answer or a sign-in that nobody can give it under a client.
        WaitsForUser = "waits-for-user",
        /// `cmd /c` is missing where the client needs it, lacks its switch, has it mangled into `C:/`,
        /// is broken by quoting, or is used off Windows.
        WindowsWrapper = "windows-wrapper",
        /// The server refuses an argument, or lacks one.
        WrongArguments = "wrong-arguments",
        /// The server works with the login shell's PATH: the client's finds another Node or Python,
        /// or none.
        WrongInterpreter = "wrong-interpreter",
        /// The script is written for another runtime than the one that runs it, as TypeScript or
        /// Bun code is under Node.
        WrongRuntime = "wrong-runtime",
        /// Under WSL, the server gets Windows' Node, or none.
        WslNode = "wsl-node",
        /// The entry starts `wsl.exe` with variables that `WSLENV` does not list.
        WslVariables = "wsl-variables",
    }
    Some(Layer::Transport) => {
        /// The entry's own `Accept` header lacks one of the two types that MCP needs.
        AcceptHeader = "accept-header",
        /// The entry runs a bridge such as `mcp-remote`, whose arguments are wrong or whose URL
        /// fails.
        BridgedServer = "bridged-server",
        /// An event stream opened and then delivered nothing, as when a proxy or compression holds
        /// it back.
        BufferedStream = "buffered-stream",
        /// The connection was closed.
        Closed = "closed",
        /// The connection broke off.
        ConnectionBroken = "connection-broken",
        /// The server refuses the credentials in the entry, or wants them in another form.
        CredentialsRefused = "credentials-refused",
        /// A legacy SSE server names a message address on another origin, or one that lacks its
        /// proxy's path prefix.
        ForeignEndpoint = "foreign-endpoint",
        /// The server refuses the `Host` or `Origin` that it is reached by.
        HostRefused = "host-refused",
        /// HTTP 400.
        HttpBadRequest = "http-bad-request",
        /// HTTP 403.
        HttpForbidden = "http-forbidden",
        /// An answer over HTTP has a status, a content type or an event name for which clients drop
        /// it.
        HttpFraming = "http-framing",
        /// HTTP 502 to 504: a proxy could not reach the server.
        HttpGateway = "http-gateway",
        /// HTTP 405.
        HttpMethod = "http-method",
        /// HTTP 406: the `Accept` header was refused, or lost on the way.
        HttpNotAcceptable = "http-not-acceptable",
        /// HTTP 404.
        HttpNotFound = "http-not-found",
        /// The server redirects to another origin. Credentials are never sent on.
        HttpRedirect = "http-redirect",
        /// Any other HTTP failure.
        HttpStatus = "http-status",
        /// HTTP 401.
        HttpUnauthorized = "http-unauthorized",
        /// The server has stopped reading its input.
        InputUnread = "input-unread",
        /// The server frames messages with `Content-Length`, as language servers do.
        LengthFraming = "length-framing",
        /// A message is past the size limit.
        MessageTooLarge = "message-too-large",
        /// The server wants OAuth, and no token is configured. The client may be signed in on its
        /// own.
        NeedsSignIn = "needs-sign-in",
        /// The server wants OAuth, and its authorization server does not let a new client register.
        NoClientRegistration = "no-client-registration",
        /// The host and port are not where the server listens, or it is not running.
        NotListening = "not-listening",
        /// A successful response that is no MCP answer, such as a web page.
        NotMcp = "not-mcp",
        /// The server answers a notification with something other than HTTP 202.
        NotificationStatus = "notification-status",
        /// The server wants OAuth, and its metadata is missing or does not fit it, so no client can
        /// sign in.
        OauthMetadata = "oauth-metadata",
        /// The server answers directly, but not through the proxy that the environment names.
        ProxyIntercepts = "proxy-intercepts",
        /// Other output shares a line with an answer.
        ReplyGarbled = "reply-garbled",
        /// An answer's id has another type than the request's.
        ReplyIdType = "reply-id-type",
        /// An answer is not UTF-8.
        ReplyNotUtf8 = "reply-not-utf8",
        /// The server refuses the `MCP-Protocol-Version` header after the handshake.
        RevisionHeader = "revision-header",
        /// A message breaks JSON-RPC: no version, both result and error, a malformed error, or an
        /// answer to a notification.
        RpcMisuse = "rpc-misuse",
        /// The server forgot an HTTP session. Some clients never start a new one.
        SessionExpired = "session-expired",
        /// The server does not know a session that it has just opened, or takes only one client.
        SessionNotKept = "session-not-kept",
        /// A step of OAuth failed.
        SignIn = "sign-in",
        /// A legacy SSE stream was closed.
        SseClosed = "sse-closed",
        /// Something other than a well-formed message was sent where messages belong.
        StdoutJunk = "stdout-junk",
        /// The event stream ended before the answer.
        StreamCut = "stream-cut",
        /// The server refuses the GET for its event stream with another status than 405.
        StreamRefused = "stream-refused",
        /// No secure connection could be made.
        Tls = "tls",
        /// Too many requests are waiting for the server.
        TooManyRequests = "too-many-requests",
        /// Nothing answers at the host and port.
        Unreachable = "unreachable",
        /// A bot check, a login page or a tunnel's own page answers in place of the server.
        WebPage = "web-page",
        /// The server answers at another path, or over the other HTTP transport, on the same
        /// origin.
        WrongAddress = "wrong-address",
    }
    Some(Layer::Handshake) => {
        /// The answer to `initialize` lacks a member, or has one of the wrong type, so the client
        /// drops the server.
        BadGreeting = "bad-greeting",
        /// The server exits or falls silent on `server/discover`, which slows every start under
        /// newer clients.
        DiesOnDiscover = "dies-on-discover",
        /// The server speaks only 2026-07-28, and the client opens with `initialize`.
        EraMismatch = "era-mismatch",
        /// The server exits, falls silent or fails on a request as this client makes it of every
        /// server.
        FailsOnRequest = "fails-on-request",
        /// The server needs something that this client does not offer, such as sampling or roots.
        NeedsCapability = "needs-capability",
        /// No answer came within the time limit.
        NoAnswer = "no-answer",
        /// The server and this client have no protocol revision in common.
        RevisionRefused = "revision-refused",
        /// The server answered with a JSON-RPC error.
        RpcError = "rpc-error",
        /// The server has tools but does not declare the `tools` capability, so the client never
        /// asks for them.
        UndeclaredTools = "undeclared-tools",
        /// The server names no usable protocol revision.
        UnknownRevision = "unknown-revision",
    }
    Some(Layer::Tools) => {
        /// A list pages for ever.
        EndlessPages = "endless-pages",
        /// A tool's `x-mcp-header` annotation is invalid, so modern HTTP clients leave the tool
        /// out.
        HeaderAnnotation = "header-annotation",
        /// A tool has no name, or a schema that is not valid JSON Schema for an object.
        InvalidSchema = "invalid-schema",
        /// A list's answer has no list in it, or a shape that the client refuses.
        ListShape = "list-shape",
        /// The server starts, and gives the client no tool.
        NoTools = "no-tools",
        /// A valid schema that OpenAI-style APIs refuse: an array without `items`, or a root
        /// without `properties`.
        OpenaiSchema = "openai-schema",
        /// When a tool's page was shown, its own content policy stopped something that it
        /// loads.
        PageLoadBlocked = "page-load-blocked",
        /// A tool's `_meta.ui` has a value of the wrong kind, or one that belongs to its page.
        PageMeta = "page-meta",
        /// A tool names a page that its server does not deliver.
        PageMissing = "page-missing",
        /// A page's content policy has an entry that is not an origin.
        PagePolicy = "page-policy",
        /// A tool's page is not of the type `text/html;profile=mcp-app`.
        PageType = "page-type",
        /// An output schema names a dialect other than 2020-12, for which some releases of a client
        /// refuse the call.
        OutputDialect = "output-dialect",
        /// An input schema has `anyOf`, `oneOf` or `allOf` at its root, which Anthropic's API
        /// refuses.
        RootUnion = "root-union",
        /// The server has more tools than this client passes on to a model.
        TooManyTools = "too-many-tools",
        /// A tool's description or schema has changed since it was last seen.
        ToolChanged = "tool-changed",
        /// A tool's name has characters that model APIs refuse, and this client does not replace
        /// them.
        ToolNameCharacters = "tool-name-characters",
        /// Two tools have the same name, or get the same one once the client has cleaned them.
        ToolNameCollision = "tool-name-collision",
        /// With the client's prefix, a tool's name is longer than the 64 characters that model APIs
        /// take.
        ToolNameLength = "tool-name-length",
        /// A tool's parameter has no `type`, which some model APIs refuse.
        UntypedParameter = "untyped-parameter",
    }
    Some(Layer::Results) => {
        /// A call's arguments do not fit the tool's schema, as when an object behind `$ref` arrives
        /// as a string.
        BadArguments = "bad-arguments",
        /// The client cancelled a call within its time limit.
        CallCancelled = "call-cancelled",
        /// Some recorded calls of a tool have failed, and others have worked.
        CallFailed = "call-failed",
        /// A recorded call was refused with an HTTP status, or its connection broke.
        CallHttpFailure = "call-http-failure",
        /// The client gave up on a call before the server answered.
        CallTimeout = "call-timeout",
        /// The server stopped while a call was waiting.
        ExitedInCall = "exited-in-call",
        /// The client refused a request of the server, such as one for sampling.
        RequestRefused = "request-refused",
        /// A result does not have the shape that the protocol, or the tool's output schema, asks
        /// for.
        ResultShape = "result-shape",
        /// A result's text is over 100 kB, about the 25,000 tokens at which Claude Code cuts it
        /// off.
        ResultTooLarge = "result-too-large",
        /// Every recorded call of a tool has failed.
        ToolAlwaysFails = "tool-always-fails",
        /// The server writes to a relative path, in a folder where it may not.
        UnwritableFolder = "unwritable-folder",
    }
    Some(Layer::Model) => {
        /// The gateway does not serve the API that this client speaks.
        ApiNotServed = "api-not-served",
        /// The gateway refuses the key.
        BadKey = "bad-key",
        /// The request failed, and the response does not show why.
        CannotTell = "cannot-tell",
        /// The base URL ends in `/v1` for a client that adds it.
        DoubledV1 = "doubled-v1",
        /// The gateway, or the provider behind it, is overloaded or down.
        GatewayBusy = "gateway-busy",
        /// The client's proxy does not pass its requests on to the gateway.
        GatewayProxy = "gateway-proxy",
        /// A model setting is misspelt, or stands where the client does not read it.
        IgnoredSetting = "ignored-setting",
        /// Codex's `env_key` names an unset variable, or holds the key itself.
        KeyVariable = "key-variable",
        /// A gateway's URL is set without a key, so the login token goes there.
        LoginLeak = "login-leak",
        /// A gateway stands in a file from which the client takes none. It can be made a profile.
        MisplacedGateway = "misplaced-gateway",
        /// A project file or a variable beats the model settings.
        ModelOverride = "model-override",
        /// The model's reply was cut short.
        ModelStreamCut = "model-stream-cut",
        /// A 200 that is not a model's streamed reply.
        NotAModel = "not-a-model",
        /// The gateway refuses this region, this program, or a key without the needed permission.
        NotAllowed = "not-allowed",
        /// In a traced run, no request to the model named a tool of this server.
        NotOffered = "not-offered",
        /// The gateway wants the key in the other header.
        OtherHeader = "other-header",
        /// The gateway's key is a tutorial's placeholder.
        PlaceholderKey = "placeholder-key",
        /// Out of quota, or rate-limited.
        Quota = "quota",
        /// The gateway works only without a feature that this client uses.
        RefusedFeature = "refused-feature",
        /// The gateway does not offer the model.
        UnknownModel = "unknown-model",
        /// The API is not at this path. One that works is offered.
        WrongPath = "wrong-path",
    }
    // One of mcplumb's own jobs was refused or failed.
    None => {
        /// The change is undone already.
        AlreadyUndone = "already-undone",
        /// Several servers fit, and none was chosen.
        Ambiguous = "ambiguous",
        /// A value that was given cannot be used.
        BadInput = "bad-input",
        /// The job was cancelled.
        Cancelled = "cancelled",
        /// A file has changed since the change was planned.
        ChangedMeanwhile = "changed-meanwhile",
        /// The client is running, and may write its file back from memory.
        ClientRunning = "client-running",
        /// A database cannot be used.
        Database = "database",
        /// A database, or a value in it, cannot be read.
        DatabaseDamaged = "database-damaged",
        /// Another program keeps a database locked.
        DatabaseLocked = "database-locked",
        /// A database cannot be written; the disk may be full.
        DiskFull = "disk-full",
        /// A model or a server went on asking past the limit of rounds.
        EndlessRounds = "endless-rounds",
        /// The proxy refused a request whose Host or Origin is not this machine.
        ForeignOrigin = "foreign-origin",
        /// The client would send its login to the gateway.
        HoldsLogin = "holds-login",
        /// An export would be written into the data folder.
        InDataFolder = "in-data-folder",
        /// The server asked for input, and none was given.
        InputNotGiven = "input-not-given",
        /// The system refused to read or write a file.
        Io = "io",
        /// A profile's key must be entered again.
        KeyNeeded = "key-needed",
        /// The key that seals stored secrets cannot be had.
        Keychain = "keychain",
        /// Another program keeps the file locked.
        Locked = "locked",
        /// The import does not fit in the log's limit.
        LogFull = "log-full",
        /// The file that a set-aside server came from is no longer where it was.
        Moved = "moved",
        /// The name is in use.
        NameTaken = "name-taken",
        /// The file belongs to a plugin or an administrator, so mcplumb does not write to it.
        NotYours = "not-yours",
        /// The client has no switch for this server, and its file is not mcplumb's to change.
        NoSwitch = "no-switch",
        /// The client can reach this server only through the bridge.
        NeedsBridge = "needs-bridge",
        /// The data was stored by a newer mcplumb.
        NewerFormat = "newer-format",
        /// No data of CC Switch could be read.
        NoCcSwitch = "no-cc-switch",
        /// There is no home folder.
        NoHome = "no-home",
        /// The endpoint gave no list of models.
        NoModelList = "no-model-list",
        /// There is no such saved call.
        NoSuchCall = "no-such-call",
        /// History has no such change.
        NoSuchChange = "no-such-change",
        /// The exchange is not in the log.
        NoSuchExchange = "no-such-exchange",
        /// No fix with this code is on offer.
        NoSuchFix = "no-such-fix",
        /// There is no such profile.
        NoSuchProfile = "no-such-profile",
        /// That server, profile or gateway has no such secret.
        NoSuchSecret = "no-such-secret",
        /// There is no such server.
        NoSuchServer = "no-such-server",
        /// There is no such set.
        NoSuchSet = "no-such-set",
        /// No tool of the server has that name, or matches that pattern.
        NoSuchTool = "no-such-tool",
        /// The file is not an export in JSON Lines.
        NotAnExport = "not-an-export",
        /// Recording would break this server.
        NotRecordable = "not-recordable",
        /// The exchange cannot be sent again or copied.
        NotReusable = "not-reusable",
        /// No client is running the server through a tap that can restart it.
        NotRunning = "not-running",
        /// The text holds no server.
        NothingToImport = "nothing-to-import",
        /// A key would go to another origin than the one it was entered for.
        OtherOrigin = "other-origin",
        /// The home folder is another user's, as it is under `sudo`.
        OtherUsersHome = "other-users-home",
        /// The client is on its own login, which is never used for a test.
        OwnLogin = "own-login",
        /// The proxy cannot listen on the port.
        PortTaken = "port-taken",
        /// The file is read-only.
        ReadOnly = "read-only",
        /// The change does not suit a file that is shared with a project.
        SharedFile = "shared-file",
        /// The entry or file has changed since it was opened.
        StaleEdit = "stale-edit",
        /// The server's code has changed since its process started.
        StaleCode = "stale-code",
        /// The server or file has changed since the fix was proposed.
        StaleFix = "stale-fix",
        /// A copy would switch on tools that are off.
        ToolsWouldBeOn = "tools-would-be-on",
        /// A later edit touches what the undo would restore.
        UndoConflict = "undo-conflict",
        /// A saved call's result is not the expected one.
        UnexpectedResult = "unexpected-result",
        /// A saved call needs a variable that is not set.
        UnsetVariable = "unset-variable",
        /// The arguments do not fit the command. The exit status is 2.
        Usage = "usage",
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn each_code_has_a_name_of_its_own_and_scripts_get_that_name() {
        let mut names = HashSet::new();
        for code in Code::ALL {
            assert!(names.insert(code.name()), "{code} names two codes");
            assert_eq!(serde_json::to_value(code).unwrap(), code.name());
            assert_eq!(Code::named(code.name()), Some(*code));
        }
    }

    #[test]
    fn the_comment_is_the_entry_in_the_manual() {
        assert_eq!(Code::EmptyFile.about(), "The file exists and is empty.");
        assert!(Code::Syntax.about().ends_with("and a second pasted object are mended."));
        assert_eq!(Code::NotAFile.layer(), Some(Layer::File));
        assert_eq!(Code::Usage.layer(), None);
    }
}
