//! Files that are generated from the code must be fresh. `UPDATE=1` writes them anew.

fn assert_fresh(path: &str, expected: &str) {
    let path = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../..").join(path);
    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(&path, expected).unwrap();
    }
    let committed = std::fs::read_to_string(&path).unwrap();
    assert!(
        committed == expected,
        "{} is stale: run UPDATE=1 cargo test --workspace generated",
        path.display()
    );
}

#[test]
fn generated_bindings_are_fresh() {
    assert_fresh("ui/src/api/bindings.ts", &mcplumb_workbench::api::typescript());
}

#[test]
fn generated_doctor_codes_are_fresh() {
    assert_fresh("docs/doctor-codes.md", &mcplumb_doctor::manual());
}
