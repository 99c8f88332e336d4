//! bevy_replicon, with a component for each field so that a change sends only that field.

use anyhow::Result;
use bevy::prelude::*;
use bevy::state::app::StatesPlugin;
use bevy_replicon::prelude::*;
use bevy_replicon::test_app::ServerTestAppExt;
use serde::{Deserialize, Serialize};

use super::{CLIENTS, Fields, Frame, Session, Turn};
use crate::contest::time;

macro_rules! components {
    ($($field:ident: $component:ident($type:ty),)*) => {
        $(
            #[derive(Component, Serialize, Deserialize)]
            struct $component($type);
        )*

        fn replicate_fields(app: &mut App) {
            $(app.replicate::<$component>();)*
        }

        fn bundle(fields: Fields) -> (Replicated, $($component),*) {
            (Replicated, $($component(fields.$field)),*)
        }

        fn all_fields(world: &mut World) -> Vec<Fields> {
            let mut query = world.query::<($(&$component),*)>();
            query.iter(world).map(|($($field),*)| Fields { $($field: $field.0),* }).collect()
        }
    };
}

components! {
    number: Number(u32),
    health: Health(u32),
    ammo: Ammo(u32),
    score: Score(u32),
    heading: Heading(f32),
    pitch: Pitch(f32),
    speed: Speed(f32),
    stamina: Stamina(f32),
}

pub struct Apps {
    server: App,
    clients: Vec<App>,
    /// The same plugins with no entity and no client. The time of its update is taken off.
    empty: App,
    soldiers: Vec<Entity>,
    headings: QueryState<&'static mut Heading>,
}

impl Apps {
    pub fn new(soldiers: &[Fields]) -> Apps {
        let (mut server, mut clients) = (app(), Vec::from_iter((0..CLIENTS).map(|_| app())));
        for client in &mut clients {
            server.connect_client(client);
        }
        let world = server.world_mut();
        let soldiers = world.spawn_batch(soldiers.iter().copied().map(bundle)).collect();
        let headings = world.query();
        let mut apps = Apps { server, clients, empty: app(), soldiers, headings };
        apps.server.update();
        apps.run_clients();
        apps
    }

    /// Gives each client its messages, and the server the client's acknowledgements.
    fn run_clients(&mut self) {
        for client in &mut self.clients {
            self.server.exchange_with_client(client);
            client.update();
            self.server.exchange_with_client(client);
        }
    }
}

fn app() -> App {
    let mut app = App::new();
    let replicon = RepliconPlugins.set(ServerPlugin::new(PostUpdate));
    app.add_plugins((MinimalPlugins, StatesPlugin, replicon));
    replicate_fields(&mut app);
    app.finish();
    // Waking other threads would cost these short frames more than it saves.
    for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(bevy::ecs::schedule::SingleThreadedExecutor::new());
    }
    app
}

impl Session for Apps {
    fn frame(&mut self, turns: &[Turn]) -> Result<Frame> {
        let (elapsed, written) = time(&mut self.server, |server| -> Result<()> {
            let mut headings = self.headings.query_mut(server.world_mut());
            for turn in turns {
                headings.get_mut(self.soldiers[turn.soldier])?.0 = turn.heading;
            }
            server.update();
            Ok(())
        });
        written?;
        let sent = self.server.world().resource::<ServerMessages>().iter_sent();
        let bytes = sent.map(|(_, _, message)| message.len()).sum();
        self.run_clients();
        // After the clients, so that it finds the caches as cold as the server does.
        let (overhead, ()) = time(&mut self.empty, App::update);
        Ok(Frame { elapsed: elapsed.saturating_sub(overhead), bytes })
    }

    fn seen_by(&mut self, client: usize) -> Vec<Fields> {
        all_fields(self.clients[client].world_mut())
    }
}
