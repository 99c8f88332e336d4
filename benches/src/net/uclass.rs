//! uclass, with every actor relevant to every client and no budget.

use anyhow::Result;
use uclass::net::ServerConfig;
use uclass::prelude::*;

use super::loopback::Loopback;
use super::{CLIENTS, Fields, Frame, Session, Turn};

#[derive(UClass, Default)]
#[uclass(replicated)]
struct Soldier {
    #[base]
    actor: Actor,
    #[uproperty(replicated)]
    number: u32,
    #[uproperty(replicated)]
    health: u32,
    #[uproperty(replicated)]
    ammo: u32,
    #[uproperty(replicated)]
    score: u32,
    #[uproperty(replicated)]
    heading: f32,
    #[uproperty(replicated)]
    pitch: f32,
    #[uproperty(replicated)]
    speed: f32,
    #[uproperty(replicated)]
    stamina: f32,
}

pub struct Stores {
    loopback: Loopback,
    soldiers: Vec<Obj<Soldier>>,
}

impl Stores {
    pub fn new(all_fields: &[Fields]) -> Result<Stores> {
        let (mut objects, world) = World::for_test();
        let mut soldiers = Vec::new();
        for &fields in all_fields {
            let handle = world.spawn::<Soldier>(&mut objects, Transform::IDENTITY)?;
            let soldier = &mut objects[handle];
            Fields {
                number: soldier.number,
                health: soldier.health,
                ammo: soldier.ammo,
                score: soldier.score,
                heading: soldier.heading,
                pitch: soldier.pitch,
                speed: soldier.speed,
                stamina: soldier.stamina,
            } = fields;
            soldiers.push(handle);
        }
        let mut loopback =
            Loopback::new(objects, world, ServerConfig::default().budget(None), CLIENTS)?;
        loopback.settle()?;
        Ok(Stores { loopback, soldiers })
    }
}

impl Session for Stores {
    fn frame(&mut self, turns: &[Turn]) -> Result<Frame> {
        self.loopback.frame(|objects| {
            for turn in turns {
                objects[self.soldiers[turn.soldier]].heading = turn.heading;
            }
            Ok(())
        })
    }

    fn seen_by(&mut self, client: usize) -> Vec<Fields> {
        let remote = &self.loopback.clients[client];
        let fields = |soldier| {
            let Soldier { number, health, ammo, score, heading, pitch, speed, stamina, .. } =
                remote.objects[soldier];
            Fields { number, health, ammo, score, heading, pitch, speed, stamina }
        };
        remote.world.actors::<Soldier>(&remote.objects).map(fields).collect()
    }
}
