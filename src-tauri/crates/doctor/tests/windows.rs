//! Launch faults of Windows, judged on any system.

use mcplumb_clients::{Host, Launch, Os, Server, client};
use mcplumb_doctor::{Case, Remedy, Setup, Trials, diagnose};
use mcplumb_findings::Code;

/// The command line that the doctor would write in place of this one.
fn mended(client_id: &str, words: &[&str]) -> Option<String> {
    let host = Host {
        os: Os::Windows,
        home: r"C:\Users\me".into(),
        env: Default::default(),
        desktop_path: None,
    };
    let server = Server::stdio(&words.iter().map(|word| (*word).to_owned()).collect::<Vec<_>>());
    let launch = Launch::direct(&server, &host, &host.home);
    let setup = Setup {
        host: &host,
        entry: None,
        server: &server,
        launch: &launch,
        trials: &Trials::default(),
    };
    let case =
        Case { setup: Some(setup), ..Case::of_traffic(client(client_id).ok(), "s", &[], &[]) };
    let found = diagnose(&case)
        .into_iter()
        .find(|diagnosis| diagnosis.finding.problem.code == Code::WindowsWrapper)?;
    let Remedy::Server(server) = found.mend?.remedy else { return None };
    Some(server.words().join("|"))
}

#[test]
fn wrappers_are_mended_once_and_only_where_the_client_needs_them() {
    for (words, expected) in [
        (&["npx", "-y", "demo"][..], "cmd|/c|npx|-y|demo"),
        (&["cmd", "C:/", "npx", "demo"], "cmd|/c|npx|demo"),
        (
            &["cmd.exe", "/c", r"C:\Program Files\npx.cmd", r"D:\my files"],
            r"cmd|/c|call|C:\Program Files\npx.cmd|D:\my files",
        ),
    ] {
        assert_eq!(mended("claude-code", words).as_deref(), Some(expected));
        assert_eq!(mended("claude-code", &expected.split('|').collect::<Vec<_>>()), None);
    }
    assert_eq!(mended("codex", &["npx", "-y", "demo"]), None);
}
