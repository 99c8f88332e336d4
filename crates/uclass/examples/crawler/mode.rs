//! The rules: how the game begins, goes from level to level, and ends.

use uclass::prelude::*;
use uclass::{FileError, LevelRequest};

use crate::controller::{Controller, ControllerMethodsCalls};
use crate::hero::Hero;
use crate::host::say;

const FIRST_LEVEL: &str = "cellar";

#[derive(UClass, Default)]
#[uclass(overrides(ActorHooks))]
pub struct GameMode {
    #[base]
    actor: Actor,
    pub state: State,
    hero: Obj<Hero>,
    controller: Obj<Controller>,
    /// The level that the hero is in.
    level: Option<String>,
}

#[derive(Property, Clone, Debug, Default, PartialEq)]
pub enum State {
    #[default]
    Playing,
    Won,
    Lost,
    /// A level did not load, for this reason.
    Broken(String),
}

#[uoverride]
impl ActorHooks for GameMode {
    fn begin_play(this: &mut This<Self>) {
        let world = this.world();
        this.hero = world.spawn(this, Transform::IDENTITY).expect("nothing blocks a spawn");
        this.controller = world.spawn(this, Transform::IDENTITY).expect("nothing blocks a spawn");
        Event::bind(this, this.hero, |hero| &mut hero.died, this.handle(), "lose")
            .expect("`lose` takes no arguments");
        this.enter(FIRST_LEVEL.into());
    }
}

#[umethods]
impl GameMode {
    /// Takes the hero to the start of a level. She is out of the player's hands meanwhile.
    #[ufunction]
    pub fn enter(this: &mut This<Self>, level: String) {
        Task::start(this, async move |task| {
            task.stand_in("enter", level.clone());
            task.with(|this| this.controller.release(this).expect("the controller stays"));
            match change_level(&task, &level).await {
                Ok(()) => task.with(|this| {
                    say(this, format!("The hero enters the {level}."));
                    this.controller.possess(this, this.hero).expect("the controller stays");
                }),
                Err(error) => task.with(|this| this.state = State::Broken(error.to_string())),
            }
        });
    }

    pub fn win(this: &mut This<Self>) {
        say(this, "The hero climbs into daylight. The game is won.");
        this.state = State::Won;
    }

    #[ufunction]
    fn lose(this: &mut This<Self>) {
        this.state = State::Lost;
    }
}

impl GameMode {
    pub fn of(objects: &Objects, world: Obj<World>) -> Obj<GameMode> {
        world.singleton(objects).expect("a game starts with its mode")
    }
}

async fn change_level(task: &Task<GameMode>, level: &str) -> Result<(), FileError> {
    if let Some(old) = task.with(|this| this.level.replace(level.into())) {
        task.stream_out(&old).await?;
    }
    // This fails only if she has died on the way, and then the game is lost already.
    task.with(|this| this.hero.set_actor_location(this, [0.0; 3]).is_ok());
    task.stream_in(LevelRequest::file(format!("{level}.toml")).strict()).await?;
    Ok(())
}
