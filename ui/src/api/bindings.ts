// Generated from the workbench's api/ by `UPDATE=1 cargo test --workspace generated`.

export const MAX_PAGE_MESSAGE = 16777216 as const;
export const PAGE_TOKEN = "mcplumb-page-" as const;
export const VERSION = "0.1.0" as const;
export const PAGE_ROWS = 200 as const;
export const REVISIONS = ["2024-11-05","2025-03-26","2025-06-18","2025-11-25","2026-07-28"] as const;
export const MODERN_REVISION = "2026-07-28" as const;

export type Action = { "kind": "add", source: string, name: string, server: Server, } | { "kind": "update", id: string, name: string, server: Server, seen: Server, } | { "kind": "remove", id: string, } | { "kind": "setEnabled", id: string, enabled: boolean, } | { "kind": "setEnabledIn", project: string, ids: Array<string>, enabled: boolean, 
/**
 * A server that has no such switch is passed over, as long as another has one.
 */
wherePossible: boolean, } | { "kind": "forEach", ids: Array<string>, job: Job, } | { "kind": "saveSet", name: string, servers: Array<string>, clients: Array<string>, project: string | null, } | { "kind": "removeSet", name: string, } | { "kind": "useSet", name: string, clients: Array<string>, project: string | null, } | { "kind": "replaceSecret", id: string, name: string | null, value: string, inSharedFiles: boolean, } | { "kind": "setToolsEnabled", ids: Array<string>, tools: Array<string>, enabled: boolean, } | { "kind": "copy", id: string, sources: Array<string>, name: string | null, } | { "kind": "replaceCopies", id: string, sources: Array<string>, name: string | null, } | { "kind": "addOwnServer", sources: Array<string>, } | { "kind": "import" } & ImportRequest | { "kind": "importSetup" } & SetupRequest | { "kind": "saveFile", source: string, 
/**
 * The text that the user began with.
 */
opened: string, text: string, plainUtf8: boolean, } | { "kind": "record", id: string | null, on: boolean, } | { "kind": "setReload", id: string, reload: Reload | null, } | { "kind": "useProfile", profile: string, clients: Array<string>, } | { "kind": "resetModel", clients: Array<string>, } | { "kind": "fix", repair: number, } | { "kind": "undo", change: number | null, } | { "kind": "bringBack", change: number, };

export type Api = "anthropic" | "chat" | "responses";

export type ApiSettings = { 
/**
 * For the OpenAI APIs this is used as it is, with no `/v1` added.
 */
baseUrl: string | null, model: string | null, keyHeader: KeyHeader, };

export type AskRequest = { profile: string, api: Api, sessions: Array<number>, prompt: string, };

export type AskedClient = { label: string, 
/**
 * None if the client has none.
 */
command: string | null, 
/**
 * The addresses of the entries of which it says what we do.
 */
agreesOn: Array<string>, disagreements: Array<Issue>, 
/**
 * Also where it was run, and gave no listing.
 */
whyNotAsked: Problem | null, 
/**
 * Which entries could not be compared, and why.
 */
remarks: Array<Text>, };

export type Call = { target: Target, operation: Operation, };

export type CallEnding = { "kind": "result", result: string, } | { "kind": "cancelled", reason: string, };

export type CallOutcome = { 
/**
 * JSON text, as the server sent it. None for a message that gets no answer.
 */
result: string | null, 
/**
 * A JSON-RPC error, in place of a result.
 */
error: string | null, 
/**
 * There is an error, or the result says that the tool failed.
 */
failed: boolean, durationMs: number, findings: Array<Finding>, 
/**
 * Where its frames are in Traffic.
 */
exchange: number | null, 
/**
 * How often the session had been restarted by then.
 */
restarts: number, 
/**
 * The address of the tool's page, where the window has shown it.
 */
page: string | null, };

export type CallPair = { first: Exchange | null, second: Exchange | null, 
/**
 * Ids and progress tokens do not count. Both are false for a call that only one has.
 */
requestsDiffer: boolean, answersDiffer: boolean, };

export type CallPreview = { id: number, arguments: string, result: string, };

export type Candidate = { target: Target, 
/**
 * Stands for its identity.
 */
key: string, name: string, 
/**
 * Its client and folder or, for one that was typed in, its masked command or address.
 */
place: string, };

export type ChatStep = { "kind": "text", text: string, } | { "kind": "call", 
/**
 * What an approval has to name.
 */
id: number, server: string, place: string, tool: string, arguments: string, approved: boolean | null, } | { "kind": "result", output: string, failed: boolean, };

export type Checked = { 
/**
 * In microseconds.
 */
time: number, protocol: string | null, transport: Transport | null, 
/**
 * The server's own name and version.
 */
identity: string | null, startupMs: number | null, 
/**
 * None if it did not list them.
 */
tools: Array<ToolSummary> | null, 
/**
 * What the server adds to every request. Only the window's health has this.
 */
tokens: number | null, };

export type ClientModel = { client: string, label: string, installed: boolean, verified: boolean, standing: Standing, 
/**
 * Empty when it is on its own login.
 */
uses: Array<Gateway>, 
/**
 * None until its gateways have been tested as they are set now.
 */
tested: Tested | null, 
/**
 * Of its latest traced run with these settings.
 */
traceFailure: Problem | null, overrides: Array<Text>, problems: Array<Problem>, placeholderKey: Problem | null, misplaced: Array<Misplaced>, 
/**
 * The name of a setting that profiles often have for it.
 */
exampleExtra: string | null, };

export type ClientRow = { id: string, label: string, 
/**
 * Its own files are there, or a project has one for it.
 */
installed: boolean, fields: Array<Field>, 
/**
 * The others go through the bridge.
 */
transports: Array<Transport>, defaultSource: string, };

export type Code = "bom" | "comment" | "duplicate-key" | "empty-file" | "fatal-setting" | "file-refused" | "never-read" | "not-approved" | "not-a-file" | "not-a-table" | "not-unicode" | "set-up-elsewhere" | "syntax" | "too-large" | "trailing-comma" | "utf-16" | "bad-header" | "bad-name" | "bad-url" | "client-disagrees" | "control-character" | "entry-shape" | "ignored-key" | "env-file" | "literal-tilde" | "mixed-transports" | "no-command" | "percent-variable" | "placeholder" | "remote-unsupported" | "shadowed" | "shared-secret" | "stale-tap" | "switched-off" | "type-missing" | "type-spelling" | "undeclared-input" | "unix-path" | "unresolved-variable" | "value-type" | "backend-unreachable" | "bad-setting" | "broken-cache" | "command-not-found" | "command-off-path" | "cut-by-cmd" | "cwd-missing" | "dependency-conflict" | "docker-daemon" | "docker-flags" | "docker-image" | "docker-run" | "download-failed" | "exited" | "exits-at-once" | "failed-in-client" | "interpreter-missing" | "key-refused" | "listens-on-http" | "missing-module" | "missing-path" | "missing-program" | "missing-setting" | "missing-variable" | "native-module" | "needs-input" | "unknown-command" | "no-executable" | "not-a-program" | "not-accepted" | "not-as-client" | "not-executable" | "outlives-input" | "package-not-found" | "packed-command" | "permission-denied" | "port-in-use" | "python-sdk-2" | "relative-path" | "reports-error" | "resource-locked" | "runtime-version" | "script-as-command" | "shadowed-module" | "slow-start" | "spawn-failed" | "text-encoding" | "untrusted-certificate" | "waits-for-user" | "windows-wrapper" | "wrong-arguments" | "wrong-interpreter" | "wrong-runtime" | "wsl-node" | "wsl-variables" | "accept-header" | "bridged-server" | "buffered-stream" | "closed" | "connection-broken" | "credentials-refused" | "foreign-endpoint" | "host-refused" | "http-bad-request" | "http-forbidden" | "http-framing" | "http-gateway" | "http-method" | "http-not-acceptable" | "http-not-found" | "http-redirect" | "http-status" | "http-unauthorized" | "input-unread" | "length-framing" | "message-too-large" | "needs-sign-in" | "no-client-registration" | "not-listening" | "not-mcp" | "notification-status" | "oauth-metadata" | "proxy-intercepts" | "reply-garbled" | "reply-id-type" | "reply-not-utf8" | "revision-header" | "rpc-misuse" | "session-expired" | "session-not-kept" | "sign-in" | "sse-closed" | "stdout-junk" | "stream-cut" | "stream-refused" | "tls" | "too-many-requests" | "unreachable" | "web-page" | "wrong-address" | "bad-greeting" | "dies-on-discover" | "era-mismatch" | "fails-on-request" | "needs-capability" | "no-answer" | "revision-refused" | "rpc-error" | "undeclared-tools" | "unknown-revision" | "endless-pages" | "header-annotation" | "invalid-schema" | "list-shape" | "no-tools" | "openai-schema" | "page-load-blocked" | "page-meta" | "page-missing" | "page-policy" | "page-type" | "output-dialect" | "root-union" | "too-many-tools" | "tool-changed" | "tool-name-characters" | "tool-name-collision" | "tool-name-length" | "untyped-parameter" | "bad-arguments" | "call-cancelled" | "call-failed" | "call-http-failure" | "call-timeout" | "exited-in-call" | "request-refused" | "result-shape" | "result-too-large" | "tool-always-fails" | "unwritable-folder" | "api-not-served" | "bad-key" | "cannot-tell" | "doubled-v1" | "gateway-busy" | "gateway-proxy" | "ignored-setting" | "key-variable" | "login-leak" | "misplaced-gateway" | "model-override" | "model-stream-cut" | "not-a-model" | "not-allowed" | "not-offered" | "other-header" | "placeholder-key" | "quota" | "refused-feature" | "unknown-model" | "wrong-path" | "already-undone" | "ambiguous" | "bad-input" | "cancelled" | "changed-meanwhile" | "client-running" | "database" | "database-damaged" | "database-locked" | "disk-full" | "endless-rounds" | "foreign-origin" | "holds-login" | "in-data-folder" | "input-not-given" | "io" | "key-needed" | "keychain" | "locked" | "log-full" | "moved" | "name-taken" | "not-yours" | "no-switch" | "needs-bridge" | "newer-format" | "no-cc-switch" | "no-home" | "no-model-list" | "no-such-call" | "no-such-change" | "no-such-exchange" | "no-such-fix" | "no-such-profile" | "no-such-secret" | "no-such-server" | "no-such-set" | "no-such-tool" | "not-an-export" | "not-recordable" | "not-reusable" | "not-running" | "nothing-to-import" | "other-origin" | "other-users-home" | "own-login" | "port-taken" | "read-only" | "shared-file" | "stale-edit" | "stale-code" | "stale-fix" | "tools-would-be-on" | "undo-conflict" | "unexpected-result" | "unset-variable" | "usage";

export type CommandToAccept = { 
/**
 * All that decides what the entry runs or sends.
 */
command: string, fingerprint: string, };

export type Comparison = { 
/**
 * Unified, and empty if the messages are the same.
 */
diff: string, 
/**
 * What the diff does not show.
 */
notes: Array<Text>, };

export type ConnectOptions = { revision: string | null, 
/**
 * Speak all that mcplumb can, and not as the entry's client does.
 */
fullProtocol: boolean, 
/**
 * Set to sign in through the browser if the server asks.
 */
signIn: Identity | null, timeoutSeconds: number | null, 
/**
 * A change to this file, or to code in this folder, restarts the server.
 */
watch: string | null, };

export type ConnectionComparison = { pairs: Array<CallPair>, notes: Array<Text>, };

export type ConnectionRow = { id: number, started: number, 
/**
 * What tells its server from a namesake.
 */
place: string | null, open: boolean, exchanges: number, origin: Origin, client: string | null, server: string, 
/**
 * None where only the name is known.
 */
identity: ServerId | null, };

export type ContextCost = { tools: Array<ToolCost>, servers: Array<ServerCost>, totals: Array<TotalCost>, };

export type Copied = { text: string, 
/**
 * How the text differs from what was sent.
 */
notes: Array<Text>, };

export type CopyAs = "json" | "curl" | "call";

export type Decision = { "kind": "automatic" } | { "kind": "offered", "reason": OfferReason };

export type Destination = { "kind": "certain", server: Candidate, } | { "kind": "unclear", reason: Text, candidates: Array<Candidate>, };

export type Difference = { 
/**
 * Such as `args` or `env.TOKEN`.
 */
field: string, label: Text, 
/**
 * Masked. None where that copy does not have the field.
 */
here: string | null, there: string | null, };

export type DifferingCopies = { copies: Array<DifferingCopy>, 
/**
 * On the files that could not be compared.
 */
notes: Array<Text>, };

export type DifferingCopy = { 
/**
 * The address of the entry that it is compared with.
 */
from: string, id: string, address: string, writable: boolean, differences: Array<Difference>, };

export type Direction = "to-server" | "to-client";

export type EditableFile = { text: string, format: Format, encoding: Encoding, };

export type Encoding = "utf8" | "utf8-bom" | "utf16-le" | "utf16-be";

export type EntryDetail = { name: string, server: Server, otherKeys: Array<string>, };

export type Exchange = { id: number, connectionId: number, 
/**
 * For the filter `server-id:`.
 */
serverId: string | null, 
/**
 * What tells its server from a namesake, such as its project's folder.
 */
place: string | null, 
/**
 * Microseconds, as is the duration.
 */
time: number, fromServer: boolean, method: string | null, subject: string | null, status: Status, duration: number | null, size: number, pinned: boolean, 
/**
 * A relay said one of its frames itself.
 */
byMcplumb: boolean, origin: Origin, client: string | null, server: string, 
/**
 * None where only the name is known.
 */
identity: ServerId | null, };

export type ExchangeDetail = { exchange: Exchange, frames: Array<FrameView>, 
/**
 * Of a long exchange, only the first and the last frames are given.
 */
omitted: Omitted | null, findings: Array<Finding>, 
/**
 * For a client's request to its model.
 */
model: TracedRequest | null, };

export type Explanation = { layer: Layer, meaning: Text, fix: Text | null, 
/**
 * What settles it, in the window and on the command line.
 */
check: Text, command: string, ground: ExplanationGround, 
/**
 * The address of the server that it is about.
 */
server: string | null, };

export type ExplanationGround = "message" | "symptom" | "setup";

export type ExportFormat = "jsonl" | "har";

export type ExportSummary = { summary: Text, 
/**
 * What is not in the file.
 */
omissions: Array<Text>, };

export type ExportedSetup = { summary: Text, 
/**
 * What is not in it.
 */
notes: Array<Text>, text: string, };

export type Extra = { client: string, name: string, value: string, };

export type ExtraFile = { client: string, path: string, };

export type Field = "env" | "passedEnv" | "cwd" | "headers" | "envHeaders" | "bearerEnv" | "timeout" | "startupTimeout" | "autoApprove" | "disabledTools";

export type FileDiff = { file: string, diff: string, };

export type Finding = { severity: Severity, layer: Layer, client: string | null, server: string | null, file: string | null, 
/**
 * Tells apart servers of one name in one file.
 */
project: string | null, position: Position | null, code: Code, message: Text, fix: Text | null, 
/**
 * The bytes that show it, with secrets masked.
 */
evidence: string | null, };

export type FormField = { "kind": "name" } | { "kind": "transport" } | { "kind": "command" } | { "kind": "argument", "which": number } | { "kind": "variable", "which": string } | { "kind": "folder" } | { "kind": "url" } | { "kind": "header", "which": string } | { "kind": "timeout" } | { "kind": "startup-timeout" };

export type Format = "json" | "toml";

export type FoundServer = { name: string, ways: Array<Way>, 
/**
 * The id of one of them.
 */
chosen: string, };

export type FrameKind = "request" | "notification" | "response" | "error" | "batch" | "junk" | "fragment" | "stderr" | "http" | "start" | "exit" | "failure" | "note" | "gap" | "model-request" | "first-token" | "model-reply" | "model-error" | "model-abandoned";

export type FrameView = { id: number, time: number, direction: Direction, kind: FrameKind, head: HttpHead | null, size: number, byMcplumb: boolean, 
/**
 * None if it is too large, or not UTF-8.
 */
text: string | null, };

export type FromHost = { "kind": "pageSaid", showing: number, message: string, } | { "kind": "hostSaid", showing: number, message: string, } | { "kind": "pageThrew", showing: number, error: string, } | { "kind": "pageBlocked", showing: number, directive: string, address: string, } | { "kind": "unloaded", showing: number, } | { "kind": "request", request: number, method: string, params: string, } | { "kind": "cancel", request: number, } | { "kind": "decide", question: number, decision: Permission, } | { "kind": "setNetwork", showing: number, network: NetworkAccess, } | { "kind": "reload" } | { "kind": "alive" };

export type Gateway = { part: Text | null, 
/**
 * None for settings that no profile holds.
 */
profile: string | null, 
/**
 * Where its requests go.
 */
url: string, model: string, };

export type Health = { name: string, 
/**
 * The entry's full address. None for a server in no file.
 */
id: string | null, project: string | null, status: HealthStatus, chain: Array<Link>, issues: Array<Issue>, 
/**
 * What makes its client refuse the file that it is in.
 */
blockedBy: Array<Issue>, 
/**
 * The latest check, as long as all that it rests on is unchanged.
 */
checked: Checked | null, 
/**
 * Why an earlier check no longer counts.
 */
expired: Text | null, 
/**
 * The client's latest attempt to start it, from its own log.
 */
log: LogExcerpt | null, };

export type HealthStatus = "invalid" | "off" | "not-accepted" | "failed" | "warning" | "working" | "not-checked";

export type HistoryItem = { id: number, 
/**
 * Microseconds.
 */
time: number, summary: Text, diffs: Array<FileDiff>, undone: boolean, 
/**
 * Servers that this change wrote and that something else has since removed.
 */
dropped: Array<string>, };

export type HttpHead = { method: string, url: string, 
/**
 * None on a request.
 */
status: number | null, headers: Array<[string, string]>, };

export type Identity = { 
/**
 * A registered id, or the https address of a client metadata document.
 */
clientId: string | null, clientSecret: string | null, 
/**
 * For a registered client whose redirect address is fixed.
 */
callbackPort: number | null, };

export type ImportQuestion = { 
/**
 * What its answer is given under. It serves as a label too.
 */
id: string, server: string, description: Text, 
/**
 * What the text has in its place, or shows as an example.
 */
placeholder: string | null, default: string | null, 
/**
 * Unless it is empty, the answer is one of these.
 */
choices: Array<string>, secret: boolean, kind: QuestionKind, need: Need, };

export type ImportReading = { servers: Array<FoundServer>, 
/**
 * For the chosen ways and these sources, answered or not.
 */
questions: Array<ImportQuestion>, 
/**
 * The ids of those that keep a server switched off until they are answered.
 */
missing: Array<string>, };

export type ImportRequest = { 
/**
 * Each is `CLIENT` or `CLIENT:SCOPE`.
 */
sources: Array<string>, text: string, 
/**
 * For a text with one server.
 */
name: string | null, 
/**
 * The ids of the chosen ways. A server with none among them gets its first.
 */
ways?: Array<string>, 
/**
 * By the id of their question. An empty one leaves its variable, header or argument out.
 */
answers?: { [key in string]: string }, };

export type ImportSummary = { summary: Text, 
/**
 * What did not come into the log.
 */
omissions: Array<Text>, };

export type ImportTrial = { ok: boolean, protocol: string | null, startupMs: number | null, tools: Array<ToolSummary>, findings: Array<Finding>, };

export type IncomingProfile = { name: string, 
/**
 * Its address, and then a line for each extra setting.
 */
settings: string, };

export type IncomingServer = { name: string, 
/**
 * Their labels.
 */
clients: Array<string>, 
/**
 * The command line or the URL, and then a line for each other part of it.
 */
command: string, };

export type InputChoice = { label: string, value: string, };

export type InputQuestion = { id: string, description: string, default: string | null, isPassword: boolean, choices: Array<InputChoice>, isAnswered: boolean, };

export type InputRequest = { 
/**
 * Of the command that the answers will be for.
 */
fingerprint: string, questions: Array<InputQuestion>, };

export type Issue = { finding: Finding, 
/**
 * Only the process that worked it out can apply it.
 */
repair: Repair | null, 
/**
 * Where there is no `repair`, a new check would bring one.
 */
hasFix: boolean, nextStep: NextStep, exchange: number | null, };

export type Job = { "kind": "setEnabled", enabled: boolean, } | { "kind": "record", on: boolean, } | { "kind": "remove" } | { "kind": "copy", sources: Array<string>, };

export type KeyHeader = "bearer" | "x-api-key" | "both";

export type KeyStore = "keychain" | "file";

export type Language = "en" | "zh";

export type Layer = "file" | "entry" | "launch" | "transport" | "handshake" | "tools" | "results" | "model";

export type Link = { layer: Layer, state: LinkState, 
/**
 * None if it was not checked.
 */
witness: Witness | null, 
/**
 * In microseconds. None for the files, which were read just now.
 */
time: number | null, 
/**
 * What was seen, or why nothing was.
 */
evidence: Text, };

export type LinkState = "sound" | "warning" | "broken" | "unknown";

export type LogExcerpt = { file: string, 
/**
 * When the attempt began, in microseconds.
 */
time: number, outcome: LogOutcome, 
/**
 * The entry or its program may have changed since.
 */
may_be_outdated: boolean, 
/**
 * The last hundred.
 */
lines: Array<LogExcerptLine>, };

export type LogExcerptLine = { 
/**
 * Microseconds. Some clients give the server's stderr none.
 */
time: number | null, level: LogLevel, 
/**
 * Masked. It may take several lines.
 */
text: string, };

export type LogLevel = "info" | "warning" | "error" | "stderr";

export type LogOutcome = "connected" | "failed" | "does-not-say";

export type Misplaced = { file: string, problem: Problem, };

export type ModelsOverview = { clients: Array<ClientModel>, profiles: Array<ProfileRow>, presets: Array<Profile>, };

export type Need = "required" | "optional" | "forTrying";

export type NeededSecret = { id: string, 
/**
 * The names of servers and profiles.
 */
usedBy: Array<string>, };

export type NetworkAccess = "undecided" | "allowed" | "off";

export type NextStep = { "kind": "edit", "field": FormField } | { "kind": "edit-file" } | { "kind": "accept" } | { "kind": "give-input" } | { "kind": "switch-on" } | { "kind": "sign-in" } | { "kind": "record" } | { "kind": "show-frames" } | { "kind": "open-models" } | { "kind": "check-again" };

export type Notice = { time: number, method: string, params: string, };

export type OffCause = "setting" | "no-trust" | "no-approval" | "unreadable" | "no-session" | "on-request";

export type OffSetting = { file: string, 
/**
 * As the file spells it. None for an entry that mcplumb has set aside in that file.
 */
setting: string | null, 
/**
 * The folder that it holds for. None where it holds wherever the server would start.
 */
project: string | null, howToSwitchOn: Text, 
/**
 * False where mcplumb may not, as for an administrator's setting or a matter of trust.
 */
canSwitchOn: boolean, cause: OffCause, };

export type OfferReason = "shared-file" | "separate-file" | "unknown-key" | "not-in-use" | "works" | "not-as-client" | "not-tried-yet" | "not-tried" | "did-not-help" | "not-needed" | "loses" | "guess" | "substitute" | "hands-over-variable";

export type Offerings = { tools: Array<string>, resources: Array<string>, templates: Array<string>, prompts: Array<string>, 
/**
 * A list that fails hides no other.
 */
problems: Array<Problem>, };

export type Omitted = { frames: number, 
/**
 * How many of the given frames come before them.
 */
after: number, };

export type Operation = { "kind": "tool", name: string, arguments: string, } | { "kind": "resource", uri: string, } | { "kind": "prompt", name: string, arguments: string, } | { "kind": "raw", message: string, };

export type Origin = "probe" | "playground" | "page" | "tap" | "proxy" | "trace" | "import" | "import-page";

export type Overview = { home: string, clients: Array<ClientRow>, projects: Array<ProjectRow>, sources: Array<SourceRow>, servers: Array<ServerRow>, findings: Array<Finding>, };

export type Owner = { "kind": "user" } | { "kind": "plugin", name: string, } | { "kind": "extension", name: string, } | { "kind": "administrator" } | { "kind": "variable", name: string, } | { "kind": "client", label: string, };

export type PageAnswer = { "kind": "result", result: string, } | { "kind": "error", error: string, };

export type PageQuestion = { id: number, wish: PageWish, };

export type PageStatus = { 
/**
 * The oldest first.
 */
questions: Array<PageQuestion>, findings: Array<Finding>, scriptErrors: Array<string>, 
/**
 * What it has not got, since the user keeps it off the network.
 */
keptOffline: Array<string>, 
/**
 * The server waits for an answer in the main window.
 */
isServerAsking: boolean, hasServerEnded: boolean, 
/**
 * Since the page was read.
 */
hasServerRestarted: boolean, 
/**
 * What is showing is about to be replaced.
 */
isReading: boolean, };

export type PageWish = { "kind": "call", tool: string, arguments: string, destructive: boolean, } | { "kind": "link", url: string, };

export type Pair = { name: string, value: string, };

export type PastedProfile = { profile: Profile, key: string | null, notes: Array<Text>, };

export type PathStanding = "absent" | "added" | "present";

export type PathStatus = { program: string, standing: PathStanding, 
/**
 * What adding it does, or has done.
 */
way: Text, };

export type Permission = "once" | "always" | "denied";

export type Places = { projects: Array<string>, files: Array<ExtraFile>, 
/**
 * Projects that a client knows, and that the user does not want to see.
 */
hidden: Array<string>, };

export type Position = { line: number, column: number, };

export type Preview = { 
/**
 * For [`Changes::apply`].
 */
id: number, summary: Text, 
/**
 * Empty if nothing would change.
 */
diffs: Array<FileDiff>, 
/**
 * The omissions are among them.
 */
notes: Array<Text>, 
/**
 * What was asked for and not done.
 */
omissions: Array<Text>, 
/**
 * What the user has to agree to first.
 */
warnings: Array<Problem>, };

export type Problem = { code: Code, message: Text, fix: Text | null, 
/**
 * The bytes that show it, with secrets masked.
 */
evidence: string | null, };

export type Profile = { name: string, 
/**
 * With or without `/v1`: each client gets it as it needs it.
 */
baseUrl: string, 
/**
 * Empty leaves the choice to a client that has a default.
 */
model: string, 
/**
 * For a client that speaks several.
 */
preferredApi: Api | null, 
/**
 * The gateway is known to serve no other.
 */
servesOnlyPreferred: boolean, apis: { [key in Api]?: ApiSettings }, extras: Array<Extra>, };

export type ProfileNotes = { notes: Array<Text>, };

export type ProfileRow = { 
/**
 * Secret extras are masked.
 */
profile: Profile, 
/**
 * None if it has no key.
 */
keyStore: KeyStore | null, };

export type ProfileTest = { profile: string, client: string, label: string, firstTokenMs: number | null, 
/**
 * Why it failed, or could not be tested as that client.
 */
problem: Problem | null, };

export type Progress = { done: number, total: number | null, message: string | null, };

export type ProjectRow = { folder: string, 
/**
 * By the user.
 */
added: boolean, 
/**
 * The ids of the clients that remember it.
 */
knownBy: Array<string>, 
/**
 * The user does not want to see it, so its files are not read.
 */
hidden: boolean, };

export type ProxyRow = { 
/**
 * The address to give to the client.
 */
url: string, upstream: string, };

export type Question = { id: number, method: string, params: string, 
/**
 * A JSON object. An answer starts from these, so that the user sees all that is sent.
 */
defaults: string, };

export type QuestionKind = "text" | "path" | "folder";

export type Reload = { watch: Array<string>, afterCrash: boolean, };

export type Repair = { 
/**
 * For [`crate::Action::Fix`]. Issues that are mended together have the same one.
 */
id: number, decision: Decision, whyOffered: Text | null, };

export type Replay = { operation: Operation, destination: Destination, 
/**
 * It comes from an export, and a mask stands where a secret was.
 */
masked: boolean, };

export type Report = { verdict: Verdict, api: Api, url: string, firstTokenMs: number | null, 
/**
 * None when it works.
 */
problem: Problem | null, 
/**
 * The setting for this API that was seen to work instead.
 */
workingBase: string | null, workingHeader: KeyHeader | null, };

export type Restarted = { summary: Text, 
/**
 * Each of a client's conversations has a server of its own.
 */
sessions: number, };

export type SavedCall = { name: string, 
/**
 * JSON text that the result, or `{"error": …}`, must contain. None asks only that the call
 * does not fail.
 */
expected: string | null, 
/**
 * The entry that it was saved for. It decides where the call goes; the target is only that
 * entry's short name.
 */
server?: ServerId, 
/**
 * The folder in which a typed-in command was started.
 */
folder?: string, target: Target, operation: Operation, };

export type SavedRow = { call: SavedCall, destination: Destination, };

export type SavedRun = { name: string, 
/**
 * The server that it ran on, if it got that far.
 */
server: string | null, 
/**
 * None if it passed.
 */
failure: Problem | null, durationMs: number, };

export type SavedRuns = { "kind": "ran", runs: Array<SavedRun>, } | { "kind": "unapproved", names: Array<string>, };

export type SecretList = { 
/**
 * The most used first.
 */
secrets: Array<SecretRow>, 
/**
 * Where it could not look.
 */
notes: Array<Text>, };

export type SecretPlace = { 
/**
 * An entry's full address, `profile/NAME` or `gateway/CLIENT`.
 */
id: string, 
/**
 * The same, as short as it can be.
 */
address: string, 
/**
 * With the id, it names the secret.
 */
name: string, kind: SpotKind, 
/**
 * Of an entry.
 */
file: string | null, 
/**
 * It is an entry that its client starts.
 */
isRunning: boolean, setAside: boolean, 
/**
 * Its file is meant to be committed.
 */
shared: boolean, writable: boolean, };

export type SecretRow = { places: Array<SecretPlace>, };

export type Server = { transport: Transport, command: string, args: Array<string>, env: Array<Pair>, 
/**
 * Variables handed on from the client's own environment.
 */
passedEnv: Array<string>, cwd: string | null, url: string, headers: Array<Pair>, 
/**
 * Headers whose value is read from the named variable.
 */
envHeaders: Array<Pair>, 
/**
 * The variable that holds a bearer token.
 */
bearerEnv: string | null, 
/**
 * Seconds for a tool call.
 */
timeout: number | null, 
/**
 * Seconds for start-up.
 */
startupTimeout: number | null, autoApprove: Array<string>, disabledTools: Array<string>, };

export type ServerCost = { id: string, client: string, server: string, project: string | null, tokens: number, loaded_tokens: number | null, 
/**
 * The part of `tokens` that is no tool's: its instructions, its namespace and the like.
 */
wrapping_tokens: number, };

export type ServerId = { "kind": "entry", client: string, file: string, project: string | null, name: string, } | { "kind": "typed-in", fingerprint: string, };

export type ServerRow = { id: string, address: string, 
/**
 * Stands for its identity in a filter of the log.
 */
key: string, client: string, name: string, source: string, scope: string, file: string, project: string | null, 
/**
 * Only the user's own can be edited, removed and recorded.
 */
owner: Owner, inFoundProject: boolean, canSwitchOff: boolean, 
/**
 * For an entry that is only a project's switch, the id of the server that it switches.
 */
switchOf: string | null, transport: Transport, 
/**
 * The command line or the URL, masked.
 */
summary: string, enabled: boolean, 
/**
 * What keeps it off.
 */
offBy: OffSetting | null, 
/**
 * For one that is on: the folders in which its client does not start it.
 */
offInProjects: Array<OffSetting>, recording: boolean, reload: Reload | null, 
/**
 * Runs through the bridge because the client lacks its transport.
 */
bridged: boolean, 
/**
 * From a file that others may have written, or sandboxed by its client, and not yet accepted.
 */
needsAcceptance: boolean, sandboxed: boolean, 
/**
 * It takes values that only the user can give.
 */
asksForInput: boolean, overriddenBy: Array<string>, 
/**
 * Entries of one name and project that would do the same have the same number, from zero.
 */
variant: number, 
/**
 * Changes when the entry would start something else.
 */
fingerprint: string, disabledTools: Array<string>, };

export type SessionView = { id: number, target: Target, name: string, client: string | null, 
/**
 * Stands for the server's identity.
 */
key: string, 
/**
 * What sets it apart from others of its name.
 */
place: string, revision: string, 
/**
 * The label of the client whose way it speaks. None for the full protocol.
 */
speaksAs: string | null, 
/**
 * The label of its entry's client, whichever way it speaks now.
 */
canSpeakAs: string | null, 
/**
 * The names of the capabilities that it has declared.
 */
offers: Array<string>, 
/**
 * What the server has asked for and that client lacks.
 */
refusals: Array<Problem>, instructions: string | null, remote: boolean, signedIn: boolean, 
/**
 * The sign-in page is open in the browser.
 */
isSigningIn: boolean, 
/**
 * As the user chose them.
 */
chosenRevision: string | null, timeoutSeconds: number | null, 
/**
 * Why it is no longer connected.
 */
ended: Problem | null, 
/**
 * Rises whenever its lists may have changed.
 */
generation: number, stderr: string, notices: Array<Notice>, questions: Array<Question>, progress: Progress | null, subscriptions: Array<string>, canSubscribe: boolean, toolChanges: Array<ToolChange>, logLevel: string | null, 
/**
 * Where its code is. Empty if that is not known.
 */
code: Array<string>, 
/**
 * A change to the code restarts it.
 */
isWatching: boolean, 
/**
 * A file that has changed since the process started.
 */
stale: string | null, 
/**
 * A call waits for the new process.
 */
isRestarting: boolean, restarts: number, };

export type SetInClient = { id: string, label: string, 
/**
 * Exactly those of its servers are on that the set has.
 */
inUse: boolean, 
/**
 * Using the set would switch every server of it off, though the set is not empty.
 */
hasNone: boolean, };

export type SetRow = { name: string, servers: Array<string>, 
/**
 * Those that have servers of the user's own, outside projects.
 */
clients: Array<SetInClient>, };

export type Settings = { 
/**
 * None follows the system, as for the theme.
 */
language: Language | null, theme: Theme | null, places: Places, };

export type SetupReading = { servers: Array<IncomingServer>, profiles: Array<IncomingProfile>, sets: Array<string>, secrets: Array<NeededSecret>, 
/**
 * What cannot be added, and why.
 */
omissions: Array<Text>, 
/**
 * What is there already, and differs.
 */
kept: Array<Text>, };

export type SetupRequest = { text: string, 
/**
 * Without any, each server goes to the clients that the file names for it.
 */
sources: Array<string>, 
/**
 * By the id of their secret.
 */
answers: { [key in string]: string }, };

export type Severity = "error" | "warning" | "note";

export type ShowingView = { id: number, server: string, uri: string, tool: string, arguments: string, 
/**
 * Where the page is served. None if it cannot be read, and while the user is asked.
 */
url: string | null, problem: Problem | null, 
/**
 * Those that it declares.
 */
addresses: Array<string>, network: NetworkAccess, 
/**
 * It asks for these, and gets none.
 */
permissions: Array<string>, 
/**
 * The label of the client that the session speaks as, if that declares no MCP Apps.
 */
clientWithoutPages: string | null, };

export type Slice = { 
/**
 * Bytes that are not UTF-8 are written as `\xNN`.
 */
text: string, 
/**
 * Where the next one starts.
 */
end: number, };

export type SourceRow = { id: string, client: string, scope: string, 
/**
 * The scope in words, without its client or project. None where `scope` says it well enough.
 */
label: Text | null, file: string, project: string | null, 
/**
 * Only the user's own can be written to.
 */
owner: Owner, inFoundProject: boolean, 
/**
 * It only lists what was set aside from a file that is no longer looked at.
 */
stranded: boolean, exists: boolean, unread: Text | null, };

export type SpotKind = "variable" | "argument" | "header" | "address" | "setting" | "key";

export type Standing = { "state": "own-login" } | { "state": "current", profile: string, } | { "state": "out-of-date", profile: string, } | { "state": "changed-outside", profile: string, } | { "state": "removed", profile: string, } | { "state": "by-hand" } | { "state": "unreadable" };

export type Status = "ok" | "tool-error" | "protocol-error" | "failed" | "cancelled" | "pending" | "unanswered" | "unexpected" | "negotiation" | "junk" | "notification" | "stderr" | "event" | "gap";

export type Storage = { usage: Usage, 
/**
 * Why this process cannot store frames at present.
 */
trouble: Problem | null, 
/**
 * Changes when a new log takes the place of a deleted one. An id then means another exchange.
 */
generation: number, };

export type Suggestion = { 
/**
 * The whole filter with its last word completed.
 */
filter: string, word: string, help: Text | null, };

export type Target = { "kind": "entry", id: string, } | { "kind": "direct", server: Server, };

export type Tested = { 
/**
 * In microseconds.
 */
time: number, report: Report, };

export type Text = { en: string, zh: string, };

export type Theme = "light" | "dark";

export type ToHost = { "kind": "appearance", language: Language | null, theme: Theme | null, } | { "kind": "showing", showing: ShowingView, } | { "kind": "ending", showing: number, ending: CallEnding, } | { "kind": "status", status: PageStatus, } | { "kind": "progress", request: number, params: string, } | { "kind": "answer", request: number, answer: PageAnswer, } | { "kind": "ping" } | { "kind": "close" };

export type TokenUsage = { 
/**
 * With those that were cached.
 */
input: number | null, cached: number | null, output: number | null, };

export type ToolCall = { id: string, name: string, 
/**
 * JSON text, as the model wrote it.
 */
arguments: string, };

export type ToolChange = { tool: string, diff: string, };

export type ToolCost = { 
/**
 * The entry's id.
 */
id: string, client: string, server: string, project: string | null, tool: string, 
/**
 * The name under which the model gets it.
 */
model_name: string, 
/**
 * What it adds to every request or, if it is off, would add.
 */
tokens: number, 
/**
 * What it adds once the model has asked for it. None if it is sent whole from the start.
 */
loaded_tokens: number | null, 
/**
 * By the real client, as far as the log goes. None for a server that is not recorded.
 */
calls: number | null, enabled: boolean, 
/**
 * Why the model does not get it. There is a reason exactly if it is not enabled.
 */
left_out: Text | null, can_switch: boolean, 
/**
 * The diff of a change that the doctor has not reported yet.
 */
changed: string | null, };

export type ToolStats = { client: string | null, server: string, 
/**
 * For the filter `server-id:`.
 */
server_id: string | null, 
/**
 * What tells its server from a namesake.
 */
place: string | null, tool: string, calls: number, errors: number, 
/**
 * Microseconds, by nearest rank.
 */
p50: number | null, p95: number | null, 
/**
 * Calls and errors in equal slices of the time from `from` to `to`, which all tools share.
 */
buckets: Array<[number, number]>, from: number, to: number, };

export type ToolSummary = { name: string, description: string, 
/**
 * What it adds to every request. Only the window's health has this, and `left_out`.
 */
tokens: number | null, 
/**
 * Why the model does not get it.
 */
left_out: Text | null, };

export type Topic = "files" | "health" | "traffic" | "playground";

export type TotalCost = { client: string, 
/**
 * None for a folder that has no servers of its own.
 */
project: string | null, tokens: number, loaded_tokens: number | null, };

export type TracedRequest = { httpStatus: number | null, 
/**
 * In microseconds. None for a reply that was not streamed.
 */
firstToken: number | null, api: Api, model: string, 
/**
 * Those whose definitions were sent.
 */
offered: Array<string>, 
/**
 * Tools, or whole servers, that the model has to search for before it can call them.
 */
onlyNamed: Array<string>, picked: Array<ToolCall>, text: string, usage: TokenUsage, stopReason: string | null, 
/**
 * The gateway's refusal, or why the reply is none.
 */
problem: Problem | null, };

export type Transport = "stdio" | "http" | "sse";

export type Usage = { bytes: number, limit: number, };

export type Verdict = "works" | "unreachable" | "tls" | "bad-key" | "other-header" | "wrong-path" | "unknown-model" | "api-not-served" | "quota" | "not-allowed" | "busy" | "refused-feature" | "not-a-model" | "stream-cut" | "cannot-tell";

export type Violation = { 
/**
 * A JSON pointer.
 */
path: string, message: string, };

export type Way = { id: string, 
/**
 * The command line or the URL, and then a line for each variable or header. Secrets are
 * masked.
 */
command: string, };

export type Witness = "files" | "check" | "recorded-calls" | "client-log" | "model-test";

export interface Commands {
  "servers.overview": { input: {  }; output: Overview };
  "servers.in_project": { input: { folder: string }; output: Array<ServerRow> };
  "servers.entry": { input: { id: string }; output: EntryDetail };
  "servers.differences": { input: { id: string | null }; output: DifferingCopies };
  "servers.secrets_among": { input: { pairs: Array<Pair> }; output: Array<boolean> };
  "servers.parse": { input: { text: string }; output: Server };
  "servers.file_text": { input: { source: string }; output: EditableFile };
  "servers.check_text": { input: { source: string; text: string; utf8: boolean }; output: Array<Finding> };
  "restarts.restart": { input: { id: string }; output: Restarted };
  "sets.list": { input: {  }; output: Array<SetRow> };
  "secrets.list": { input: {  }; output: SecretList };
  "acceptance.command_to_accept": { input: { id: string }; output: CommandToAccept };
  "acceptance.accept": { input: { fingerprint: string }; output: null };
  "inputs.of_server": { input: { id: string }; output: InputRequest };
  "inputs.answer": { input: { id: string; fingerprint: string; answers: Array<Pair> }; output: null };
  "inputs.forget": { input: { id: string }; output: null };
  "imports.read": { input: { request: ImportRequest }; output: ImportReading };
  "imports.try_out": { input: { request: ImportRequest; server: string }; output: ImportTrial };
  "imports.try_form": { input: { source: string; edited: string | null; server: Server }; output: ImportTrial };
  "setups.export": { input: { path: string | null }; output: ExportedSetup };
  "setups.text_of": { input: { path: string }; output: string };
  "setups.read": { input: { request: SetupRequest }; output: SetupReading };
  "changes.preview": { input: { action: Action }; output: Preview };
  "changes.apply": { input: { preview: number }; output: number | null };
  "journal.history": { input: {  }; output: Array<HistoryItem> };
  "playground.connect": { input: { target: Target; options: ConnectOptions }; output: number };
  "playground.restart": { input: { session: number; options: ConnectOptions | null }; output: null };
  "playground.set_watching": { input: { session: number; on: boolean }; output: null };
  "playground.disconnect": { input: { session: number }; output: null };
  "playground.sessions": { input: {  }; output: Array<SessionView> };
  "playground.offerings": { input: { session: number }; output: Offerings };
  "playground.complete": { input: { session: number; subject: Operation; argument: string; value: string }; output: Array<string> };
  "playground.subscribe": { input: { session: number; uris: Array<string> }; output: null };
  "playground.set_log_level": { input: { session: number; level: string }; output: null };
  "playground.answer": { input: { session: number; question: number; result: string | null }; output: null };
  "playground.validate": { input: { schema: string; value: string }; output: Array<Violation> };
  "pages.call": { input: { session: number; operation: Operation }; output: CallOutcome };
  "pages.show": { input: { session: number }; output: null };
  "logins.sign_out": { input: { target: Target }; output: null };
  "logins.open_page": { input: { url: string }; output: null };
  "typed_in.list": { input: {  }; output: Array<Candidate> };
  "typed_in.forget": { input: { key: string }; output: null };
  "saved_calls.list": { input: {  }; output: Array<SavedRow> };
  "saved_calls.save": { input: { name: string; call: Call; expected: string | null }; output: null };
  "saved_calls.remove": { input: { name: string }; output: null };
  "saved_calls.run": { input: { calls: Array<SavedCall>; allowed: Array<string> }; output: SavedRuns };
  "chat.ask": { input: { request: AskRequest }; output: null };
  "chat.steps": { input: {  }; output: Array<ChatStep> };
  "chat.approve": { input: { call: number; approved: boolean }; output: null };
  "traffic.page": { input: { filter: string; before: number | null }; output: Array<Exchange> };
  "traffic.exchange": { input: { id: number }; output: ExchangeDetail };
  "traffic.flagged": { input: { ids: Array<number> }; output: Array<number> };
  "traffic.previews": { input: { ids: Array<number> }; output: Array<CallPreview> };
  "traffic.frame_slice": { input: { frame: number; offset: number }; output: Slice };
  "traffic.connections": { input: {  }; output: Array<ConnectionRow> };
  "traffic.tool_stats": { input: { filter: string }; output: Array<ToolStats> };
  "traffic.suggest_filter": { input: { filter: string }; output: Array<Suggestion> };
  "traffic.pin": { input: { id: number; pinned: boolean }; output: null };
  "replays.of_exchange": { input: { id: number }; output: Replay };
  "traffic.copy": { input: { id: number; format: CopyAs }; output: Copied };
  "traffic.compare": { input: { first: number; second: number }; output: Comparison };
  "traffic.compare_connections": { input: { first: number; second: number }; output: ConnectionComparison };
  "traffic.storage": { input: {  }; output: Storage };
  "traffic.set_limit": { input: { bytes: number }; output: null };
  "traffic.clear": { input: {  }; output: null };
  "traffic.export": { input: { filter: string; format: ExportFormat; path: string }; output: ExportSummary };
  "traffic.import": { input: { path: string }; output: ImportSummary };
  "proxies.list": { input: {  }; output: Array<ProxyRow> };
  "proxies.start": { input: { upstream: string; port: number }; output: ProxyRow };
  "proxies.stop": { input: { url: string }; output: null };
  "models.overview": { input: {  }; output: ModelsOverview };
  "profiles.save": { input: { profile: Profile; key: string | null; replaces: string | null }; output: ProfileNotes };
  "models.clients_behind": { input: { profile: string }; output: Array<string> };
  "profiles.remove": { input: { name: string }; output: null };
  "profiles.reveal_key": { input: { name: string }; output: string | null };
  "models.list": { input: { profile: Profile; key: string | null; saved: string | null }; output: Array<string> };
  "models.test": { input: { profile: string | null; client: string }; output: Report };
  "models.latest_test": { input: { profile: string; client: string }; output: Tested | null };
  "models.test_all": { input: { client: string | null }; output: Array<ProfileTest> };
  "models.adopt": { input: { profile: string; client: string }; output: null };
  "models.keep_misplaced": { input: { client: string; file: string }; output: string };
  "profiles.read_pasted": { input: { text: string }; output: PastedProfile };
  "profiles.import_cc_switch": { input: { folder: string | null }; output: ProfileNotes };
  "health.all": { input: {  }; output: Array<Health> };
  "checkups.check_setup": { input: { models: boolean }; output: Array<Issue> };
  "checkups.check_server": { input: { target: Target }; output: Health };
  "checkups.report": { input: { id: string | null }; output: string };
  "explainer.explain": { input: { error: string }; output: Array<Explanation> };
  "asker.ask_all": { input: {  }; output: Array<AskedClient> };
  "seen_tools.context": { input: {  }; output: ContextCost };
  "preferences.settings": { input: {  }; output: Settings };
  "preferences.set_appearance": { input: { language: Language | null; theme: Theme | null }; output: null };
  "preferences.add_place": { input: { path: string; client: string | null }; output: null };
  "preferences.remove_place": { input: { path: string }; output: null };
  "preferences.set_hidden": { input: { path: string; hidden: boolean }; output: null };
  "preferences.data_dir": { input: {  }; output: string };
  "path_setup.status": { input: {  }; output: PathStatus };
  "path_setup.set": { input: { is_wanted: boolean }; output: PathStatus };
}
