use crate::*;

#[test]
fn a_level_plays_for_the_frames_asked_for() {
    let folder = Folder::with(&[CAMP]);
    assert_eq!(
        folder.out("run camp.toml --frames 4 --delta 0.1"),
        "camp.toml: played 4 frames (0.40 s) with 2 actors (0 placeholders); 2 left at the end\n"
    );
    assert_has(&folder.out("run camp.toml --frames 6 --delta 0.1"), &["; 1 left"]);
}

#[test]
fn the_trace_shows_the_lifecycle_by_frame() {
    let trace = Folder::with(&[CAMP]).out("run camp.toml --frames 2 --delta 0.3 --trace");
    let (start, rest) = trace.split_once("frame 2\n").unwrap();
    assert_has(start, &["begin_play", "/North", "frame 1\n"]);
    assert_has(rest.split_once("end\n").unwrap().0, &["end_play", "/South"]);
}

#[test]
fn placeholders_play() {
    assert_has(
        &Folder::with(&[DOCKS]).out("run docks.t3d"),
        &["2 actors (2 placeholders); 2 left"],
    );
}

#[test]
fn a_file_that_is_no_level_is_refused() {
    let folder = Folder::with(&[("a.toml", "format = 1\nroot.class = 'Component'")]);
    assert_has(&folder.err("run a.toml"), &["no level", "a.toml"]);
}
