//! A scripted tick that reads two properties and writes one.

use std::hint::black_box;

use anyhow::{Result, ensure};

use crate::contest::{Contestant, nanos_each, time};

const ACTORS: usize = 10_000;
const FRAMES: usize = 10;

/// Powers of two, so that sums are exact.
const DELTA: f32 = 1.0 / 64.0;
const SPEED: f32 = 2.0;

/// Both contestants run this text.
const SCRIPT: &str = "
local Mover = {}
function Mover:tick(delta)
    self.x += self.speed * delta
end
return Mover
";

pub fn contestants() -> Result<Vec<Contestant>> {
    Ok(vec![uclass()?, mlua()?])
}

/// A class that is only TOML and Luau, with the default budgets.
fn uclass() -> Result<Contestant> {
    use uclass::MemoryFiles;
    use uclass::prelude::*;

    let files = MemoryFiles::new();
    files.insert("mover.luau", SCRIPT);
    let class = format!(
        "format = 2
        [classes.Mover]
        parent = 'Actor'
        script = 'mover.luau'
        properties.x = {{ type = 'f32' }}
        properties.speed = {{ type = 'f32', default = {SPEED:?} }}"
    );
    files.insert("mover.toml", class);
    let (mut objects, world) = World::for_test();
    objects.set_file_source(files);
    objects.load_file("mover.toml")?;
    let class = objects.find_class("game.Mover")?.cast::<Actor>(&objects).unwrap_or_default();
    let actors =
        (0..ACTORS).map(|_| world.spawn_with(&mut objects, SpawnParams::new().class(class)));
    let actors = actors.collect::<Result<Vec<_>, _>>()?;
    Ok(ticking(
        "uclass",
        objects,
        move |objects, delta| {
            ensure!(world.tick(objects, delta), "the world refused to tick");
            Ok(())
        },
        move |objects| actors.iter().map(|&actor| Ok(objects.get_property(actor, "x")?)).collect(),
    ))
}

/// One call for each plain userdata with fields, with no sandbox and no budget.
fn mlua() -> Result<Contestant> {
    use mlua::{AnyUserData, Function, Lua, Table, UserData, UserDataFields};

    struct Mover {
        x: f32,
        speed: f32,
    }

    impl UserData for Mover {
        fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
            fields.add_field_method_get("x", |_, mover| Ok(mover.x));
            fields.add_field_method_get("speed", |_, mover| Ok(mover.speed));
            fields.add_field_method_set("x", |_, mover, x| {
                mover.x = x;
                Ok(())
            });
        }
    }

    let lua = Lua::new();
    let tick: Function = lua.load(SCRIPT).eval::<Table>()?.get("tick")?;
    let movers = (0..ACTORS).map(|_| lua.create_userdata(Mover { x: 0.0, speed: SPEED }));
    let movers: Vec<AnyUserData> = movers.collect::<Result<_, _>>()?;
    Ok(ticking(
        "mlua",
        (lua, movers),
        move |(_, movers), delta| {
            Ok(movers.iter().try_for_each(|mover| tick.call((mover, delta)))?)
        },
        |(_, movers)| movers.iter().map(|mover| Ok(mover.borrow::<Mover>()?.x)).collect(),
    ))
}

/// `places` gives each actor's `x`.
fn ticking<S: 'static>(
    name: &'static str,
    mut subject: S,
    frame: impl Fn(&mut S, f32) -> Result<()> + 'static,
    places: impl Fn(&S) -> Result<Vec<f32>> + 'static,
) -> Contestant {
    let mut expected = 0.0;
    Contestant::new(name, move || {
        let (elapsed, outcome) = time(&mut subject, |subject| {
            (0..FRAMES).try_for_each(|_| frame(subject, black_box(DELTA)))
        });
        outcome?;
        expected += FRAMES as f32 * DELTA * SPEED;
        ensure!(places(&subject)? == [expected; ACTORS], "an actor did not tick once a frame");
        Ok(nanos_each(elapsed, FRAMES * ACTORS))
    })
}
