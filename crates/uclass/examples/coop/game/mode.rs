//! The rules: who plays, when each room opens, and when the game is won.

use uclass::net::ClientId;
use uclass::prelude::*;
use uclass::{FileError, LevelRequest};

use super::enemy::Enemy;
use super::hero::Hero;
use super::props::Chest;
use super::{Screen, say};

pub const FIRST_ROOM_CLEARED: &str = "The cellar is cleared.";

#[derive(UClass, Default)]
#[uclass(replicated, overrides(ActorHooks))]
pub struct GameMode {
    #[base]
    actor: Actor,
    #[uproperty(replicated)]
    pub state: State,
    #[uproperty(replicated)]
    pub heroes: Vec<Obj<Hero>>,
    /// How many must have come before the last room opens.
    #[uproperty(expose_on_spawn)]
    players: u32,
    arrivals: u32,
}

#[derive(Property, Clone, Debug, Default, PartialEq)]
pub enum State {
    #[default]
    Playing,
    Won,
    /// A level did not load, for this reason.
    Broken(String),
}

#[uoverride]
impl ActorHooks for GameMode {
    fn begin_play(this: &mut This<Self>) {
        // A client's copy begins play too, and is then told the outcome.
        if this.handle().has_authority(this) {
            Task::start(this, async |task| {
                let state = match play(&task).await {
                    Ok(()) => State::Won,
                    Err(error) => State::Broken(error.to_string()),
                };
                task.with(|this| this.state = state);
            });
        }
    }
}

async fn play(task: &Task<GameMode>) -> Result<(), FileError> {
    let open = |room| task.stream_in(LevelRequest::file(format!("{room}.toml")).strict());
    let is_clear = |this: &This<GameMode>| this.world().actors::<Enemy>(this).len() == 0;

    open("cellar").await?;
    task.until(is_clear).await;
    open("crypt").await?;
    task.with(|this| say(this, FIRST_ROOM_CLEARED));

    task.until(is_clear).await;
    task.with(|this| say(this, "The crypt is cleared. The vault opens once everyone is here."));
    task.until(|this| this.arrivals >= this.players).await;
    task.stream_out("cellar").await?;
    open("vault").await?;

    task.until(is_clear).await;
    task.until(|this| {
        let mut chests = this.world().actors::<Chest>(this);
        chests.all(|chest| this.heroes.iter().all(|hero| this[chest].opened_by.contains(hero)))
    })
    .await;
    Ok(())
}

#[umethods]
impl GameMode {
    /// Gives a client a hero, whose server functions only that client can call.
    pub fn welcome(this: &mut This<Self>, client: ClientId) {
        this.arrivals += 1;
        let label = format!("Hero {}", this.arrivals);
        say(this, format!("{label} joins."));
        let params = SpawnParams::<Hero>::new().set_property("label", label);
        let hero = this.world().spawn_with(this, params).expect("nothing blocks a spawn");
        hero.set_owning_client(this, Some(client)).expect("the hero is the server's");
        this.heroes.push(hero);
    }

    pub fn dismiss(this: &mut This<Self>, client: ClientId, reason: String) {
        let is_its = |hero: &Obj<Hero>| hero.owning_client(this) == Some(client);
        let Some(index) = this.heroes.iter().position(is_its) else { return };
        let hero = this.heroes.remove(index);
        say(this, format!("{} leaves: {reason}.", this[hero].label));
        hero.destroy(this);
    }

    /// Runs on the server and on every client.
    #[ufunction(multicast)]
    pub fn roll_credits(this: &mut This<Self>) {
        let names = Vec::from_iter(this.heroes.iter().map(|&hero| this[hero].label.clone()));
        say(this, format!("The game is won by {}.", names.join(", ")));
        this.objects_mut().resource_mut::<Screen>().has_rolled_credits = true;
    }
}
