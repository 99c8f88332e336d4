//! `check`, `run` and `definitions` with Luau scripts, and without the feature.

use crate::{Folder, assert_has};

const LEVEL: &str = "format = 2
[classes.Moth]
parent = 'Actor'
script = 'moth.luau'
properties.age = { type = 'f32' }
[objects.First]
class = 'Moth'
";

fn moths(body: &str) -> Folder {
    Folder::with(&[
        ("moths.toml", LEVEL),
        ("moth.luau", &format!("local Moth = {{}}\n{body}\nreturn Moth")),
    ])
}

#[cfg(feature = "script")]
#[test]
fn check_compiles_scripts_and_finds_an_override_of_no_hook() {
    assert_has(&moths("function Moth:tick() end").out("check ."), &["2 files checked: 0 errors"]);
    let typo = moths("function Moth:begin_paly() end").err("check moths.toml");
    assert_has(&typo, &["moth.luau:2", "no hook `begin_paly`", "`begin_play`?"]);
    assert_has(
        &moths("function Moth:on_death() end").err("check . --strict"),
        &["no hook `on_death`"],
    );

    let broken = moths("local = 1");
    std::fs::write(broken.path("unused.luau"), "\n\nend").unwrap();
    let outcome = broken.run("check .");
    assert_has(&outcome.out, &["3 files checked: 2 errors"]);
    assert_has(&outcome.err, &["moth.luau:2", "unused.luau:3"]);
}

#[cfg(feature = "script")]
#[test]
fn run_plays_scripts_and_shows_each_error_once() {
    let dying = moths("function Moth:begin_play() wait(0.5) print('gone') self:destroy() end");
    assert_has(&dying.out("run moths.toml --trace"), &["moth.luau:2: gone", "0 left"]);
    let errors = moths("function Moth:tick() self.aeg = 1 end").err("run moths.toml");
    assert_has(&errors, &["moth.luau:2", "did you mean `age`?", "(60 times)"]);
    assert_eq!(errors.matches("aeg").count(), 1);
}

#[cfg(feature = "script")]
#[test]
fn definitions_has_the_classes_of_files() {
    assert_has(
        &moths("").out("definitions --load moths.toml"),
        &["export type Moth = {", "\tage: number,"],
    );
}

#[cfg(not(feature = "script"))]
#[test]
fn without_the_feature_the_command_says_so() {
    let folder = moths("");
    assert_has(&folder.err("definitions"), &["--features script"]);
    assert_has(&folder.run("check .").err, &["moth.luau", "--features script"]);
    assert_has(&folder.out("tree moths.toml"), &["Moth"]);
}
