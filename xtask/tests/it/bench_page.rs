use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

const RESULTS: &str = r#"{"workload":"tick","contestant":"uclass","value":99.0,"unit":"ns"}
{"workload":"tick","contestant":"floor","value":6.0,"unit":"ns"}
{"workload":"tick","contestant":"bevy","value":4.0,"unit":"ns"}
{"workload":"path","contestant":"uclass","value":5.0,"unit":"ns"}
{"workload":"path","contestant":"bevy","value":40.0,"unit":"ns"}
{"workload":"tick","contestant":"uclass","value":12.0,"unit":"ns"}
"#;

const TARGETS: &str = "# Comment\npath bevy 0.2\ntick bevy 2.999\nfor_each bevy 1\n";

fn project(results: &str, page: &str) -> TempDir {
    let root = tempfile::tempdir().unwrap();
    for (name, text) in [
        ("benches/results.jsonl", results),
        ("benches/targets.txt", TARGETS),
        ("docs/performance.md", page),
        ("README.md", "<!-- table: headlines -->\n"),
    ] {
        fs::create_dir_all(root.path().join(name).parent().unwrap()).unwrap();
        fs::write(root.path().join(name), text).unwrap();
    }
    root
}

/// The task's error, if it fails.
fn run(root: &Path, flags: &[&str]) -> Result<(), String> {
    let mut task = Command::new(env!("CARGO_BIN_EXE_xtask"));
    let output = task.args(["bench-page", "--root"]).arg(root).args(flags).output().unwrap();
    output.status.success().then_some(()).ok_or_else(|| String::from_utf8(output.stderr).unwrap())
}

fn read(root: &TempDir, name: &str) -> String {
    fs::read_to_string(root.path().join(name)).unwrap()
}

#[test]
fn tables_and_chart_follow_the_latest_results_and_the_text_stays() {
    let page =
        "Before\n<!-- table: peers tick path -->\n| old |\n\nAfter\n<!-- table: losses -->\n";
    let root = project(RESULTS, page);
    assert!(run(root.path(), &["--check"]).unwrap_err().contains("out of date"));
    assert_eq!(read(&root, "docs/performance.md"), page);

    run(root.path(), &[]).unwrap();
    run(root.path(), &["--check"]).unwrap();
    let expected = "Before\n<!-- table: peers tick path -->\n\
        | Workload | uclass | floor | bevy |\n|---|--:|--:|--:|\n\
        | `tick` | **12 ns** | 6.0 ns (2.0 ×) | 4.0 ns (3.0 ×) |\n\
        | `path` | **5.0 ns** |  | 40 ns (0.12 ×) |\n\
        \nAfter\n<!-- table: losses -->\n\
        | Workload | Peer | uclass to the peer |\n|---|--:|--:|\n| `tick` | bevy | 3.0 × |\n";
    assert_eq!(read(&root, "docs/performance.md"), expected);
    let chart = read(&root, "docs/performance.svg");
    assert!(chart.contains(">12 ns<") && chart.contains(r#"width="75.0""#), "{chart}");
}

#[test]
fn missed_and_unmeasured_targets_are_listed() {
    let root = project(RESULTS, "<!-- table: misses -->\n\n<!-- table: peers for_each -->\n");
    run(root.path(), &[]).unwrap();
    let page = read(&root, "docs/performance.md");
    let misses =
        "--:|\n| `tick` | bevy | 2.999 × | 3.0 × |\n| `for_each` | bevy | 1 × | not measured |\n\n";
    assert!(page.contains(misses) && page.ends_with("| `for_each` | not measured |\n"), "{page}");

    fs::write(root.path().join("benches/targets.txt"), TARGETS.replace("0.2", "0.12")).unwrap();
    run(root.path(), &[]).unwrap();
    assert!(read(&root, "docs/performance.md").contains("| `path` | bevy | 0.12 × | 0.125 × |"));
}

#[test]
fn the_readme_gives_the_range_over_sizes_and_is_checked() {
    let small = r#"{"workload":"tick_10k","contestant":"uclass","value":1.0,"unit":"ns"}
{"workload":"tick_10k","contestant":"bevy","value":2.0,"unit":"ns"}"#;
    let root = project(&format!("{RESULTS}{small}"), "<!-- table: scaling tick:100k/bevy -->\n");
    run(root.path(), &[]).unwrap();
    let (readme, page) = (read(&root, "README.md"), read(&root, "docs/performance.md"));
    assert!(readme.contains("| Tick an actor | 0.50 to 3.0 × Bevy |"), "{readme}");
    assert!(
        page.ends_with("| `tick` | bevy |  | 1.0 ns (0.50 ×) | 12 ns (3.0 ×) |  |\n"),
        "{page}"
    );

    fs::write(root.path().join("README.md"), readme.replace("3.0", "0.3")).unwrap();
    assert!(run(root.path(), &["--check"]).unwrap_err().contains("out of date: README.md"));
}

#[test]
fn a_missing_or_broken_result_is_named_and_nothing_is_written() {
    let page = "<!-- table: peers tick access -->\n";
    let broken = format!("{RESULTS}{{\"workload\":");
    for (results, cause) in [(RESULTS, "`uclass` in `access`"), (&broken, "results.jsonl: line 7")]
    {
        let root = project(results, page);
        let error = run(root.path(), &[]).unwrap_err();
        assert!(error.contains(cause), "{error}");
        assert_eq!(read(&root, "docs/performance.md"), page);
        assert!(!root.path().join("docs/performance.svg").exists());
    }
}
