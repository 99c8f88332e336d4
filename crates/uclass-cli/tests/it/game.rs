//! The command inside a program that has classes, as this one does.

use std::process::ExitCode;
use std::sync::Mutex;

use uclass::prelude::*;

use crate::*;

static PULLED: Mutex<f32> = Mutex::new(0.0);

#[derive(UClass, Default)]
#[uclass(overrides(ActorHooks))]
struct Capstan {
    #[base]
    actor: Actor,
    speed: f32,
}

#[uoverride]
impl ActorHooks for Capstan {
    fn tick(this: &mut This<Self>, delta: f32) {
        *PULLED.lock().unwrap() += this.speed * delta;
    }
}

#[test]
fn a_games_own_binary_plays_its_classes_through_redirects() {
    let redirects = "[CoreRedirects]\n\
                     +ClassRedirects=(OldName=\"Winch_C\",NewName=\"Capstan\")\n\
                     +PropertyRedirects=(OldName=\"Capstan.Pull Rate\",NewName=\"speed\")";
    let folder = Folder::with(&[DOCKS, ("a.ini", redirects)]);
    let [level, config] = ["docks.t3d", "a.ini"].map(|it| folder.path(it).display().to_string());
    let arguments = ["game", "run", &level, "--frames=4", "--delta=0.5", "--config", &config];
    assert_eq!(uclass_cli::run(arguments, Objects::new), ExitCode::SUCCESS);
    assert_eq!(*PULLED.lock().unwrap(), 3.0);
}
