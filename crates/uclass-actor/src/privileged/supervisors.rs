//! Passes on to the lifecycle what the store asks and tells actors, components, levels and worlds
//! when it destroys, moves, parks, replaces or copies them.
//!
//! Core's `Supervisor` is hidden because some of its calls come in the middle of a change, and write
//! straight into the journal.

use uclass_core::__private::privileged::{Destroy, Move, Notice, Operation, Supervisor, Writer};
use uclass_core::extend::retype;
use uclass_core::{Obj, Objects, PropertyInfo, UClass};

use crate::lifecycle::moving::{self, Moving};
use crate::lifecycle::tear_down::{self, Destruction};
use crate::lifecycle::{Flags, actor_state, component_state, editing, level_state, placement};
use crate::{DestroyVeto, SceneComponent, Transform};

pub(crate) struct ActorSupervisor;

impl Supervisor for ActorSupervisor {
    fn destroying(&self, objects: &mut Objects, actor: Obj, root: Obj) -> Destroy {
        match (actor == root).then(|| DestroyVeto::reason(objects, actor)).flatten() {
            Some(reason) => Destroy::Refuse(reason),
            None => tear_down::on_destroy_actor(objects, actor, root).into(),
        }
    }

    fn objection(&self, objects: &Objects, actor: Obj, to: Operation) -> Option<&'static str> {
        match to {
            Operation::Move => {
                let flags = actor_state(objects, retype(actor))?.record.flags;
                flags.contains(Flags::IN_WORLD).then_some("an actor in it cannot leave its level")
            }
            Operation::Park => editing::why_actor_cannot_be_parked(objects, actor),
            Operation::Replace => editing::why_actor_cannot_be_replaced(objects, actor),
        }
    }

    fn moving(&self, objects: &Objects, actor: Obj, outer: Obj) -> Move {
        match moving::on_move_actor(objects, actor, outer) {
            Moving::IsPlain => Move::AskTree,
            Moving::Proceeds => Move::Proceed,
            Moving::IsHeld => Move::Ignore,
            Moving::IsRefused(reason) => Move::Refuse(reason),
        }
    }

    fn notify(&self, objects: &mut Objects, actor: Obj, notice: Notice) {
        match notice {
            Notice::Parking => editing::on_park_actor(objects, actor),
            Notice::Arrived => editing::on_actor_arrival(objects, actor),
            Notice::Moved => moving::on_actor_moved(objects, actor),
            Notice::Edited => editing::on_edit_actor(objects, actor),
            Notice::Settled => editing::on_settled(objects, actor),
            Notice::ReplacedBy(new) => editing::on_replace_actor(objects, actor, new),
        }
    }

    fn is_local(&self, objects: &Objects, actor: Obj, property: &PropertyInfo) -> bool {
        placement::is_actor_placement(objects, actor, property)
    }

    fn objection_to_applying(
        &self,
        objects: &Objects,
        actor: Obj,
        property: &PropertyInfo,
    ) -> Option<&'static str> {
        placement::why_actor_keeps(objects, actor, property)
    }

    fn local_holder(&self, objects: &Objects, actor: Obj) -> Option<Obj> {
        Some(placement::placement_holder(objects, actor))
    }

    fn carry_local(&self, writer: &mut Writer<'_>, actor: Obj, former_holder: Obj) {
        placement::carry_placement(&mut PlacementWriter(writer), actor, former_holder);
    }

    fn strip_local(&self, writer: &mut Writer<'_>, source: Obj, copy_of: &dyn Fn(Obj) -> Obj) {
        placement::strip_actor_for_template(&mut PlacementWriter(writer), source, copy_of);
    }
}

pub(crate) struct ComponentSupervisor;

impl Supervisor for ComponentSupervisor {
    fn destroying(&self, objects: &mut Objects, component: Obj, root: Obj) -> Destroy {
        tear_down::on_destroy_component(objects, component, root).into()
    }

    fn objection(&self, objects: &Objects, component: Obj, to: Operation) -> Option<&'static str> {
        match to {
            Operation::Move => (!component_state(objects, retype(component))?.world.is_null())
                .then_some("a component in a world cannot leave its actor"),
            Operation::Park => editing::why_component_cannot_be_parked(objects, component),
            Operation::Replace => None,
        }
    }

    fn notify(&self, objects: &mut Objects, component: Obj, notice: Notice) {
        match notice {
            Notice::Parking => editing::on_park_component(objects, component),
            Notice::Arrived => editing::on_component_arrival(objects, component),
            Notice::Moved => {}
            Notice::Edited => editing::on_edit_component(objects, component),
            Notice::Settled => editing::on_settled(objects, component),
            Notice::ReplacedBy(new) => editing::on_replace_component(objects, component, new),
        }
    }

    fn is_local(&self, objects: &Objects, component: Obj, property: &PropertyInfo) -> bool {
        placement::is_component_placement(objects, component, property)
    }

    fn objection_to_applying(
        &self,
        objects: &Objects,
        component: Obj,
        property: &PropertyInfo,
    ) -> Option<&'static str> {
        placement::why_component_keeps(objects, component, property)
    }

    fn broken_reference(&self, objects: &Objects, changed: &[Obj]) -> Option<(Obj, &'static str)> {
        let component = placement::attached_to_itself(objects, changed)?;
        Some((component, "it would be attached to itself, through a cycle of attachments"))
    }

    fn is_generated(&self, objects: &Objects, component: Obj) -> bool {
        placement::is_constructed(objects, component)
    }

    fn strip_local(&self, writer: &mut Writer<'_>, source: Obj, copy_of: &dyn Fn(Obj) -> Obj) {
        placement::strip_component_for_template(&mut PlacementWriter(writer), source, copy_of);
    }
}

pub(crate) struct LevelSupervisor;

impl Supervisor for LevelSupervisor {
    fn destroying(&self, objects: &mut Objects, level: Obj, root: Obj) -> Destroy {
        tear_down::on_destroy_level(objects, level, root).into()
    }

    fn objection(&self, objects: &Objects, level: Obj, to: Operation) -> Option<&'static str> {
        (!level_state(objects, retype(level))?.world.is_null()).then_some(match to {
            Operation::Move => "a level leaves its world through `remove_level`",
            Operation::Park | Operation::Replace => "it is in a world",
        })
    }
}

pub(crate) struct WorldSupervisor;

impl Supervisor for WorldSupervisor {
    fn destroying(&self, objects: &mut Objects, world: Obj, root: Obj) -> Destroy {
        tear_down::on_destroy_world(objects, world, root).into()
    }

    fn objection(&self, objects: &Objects, world: Obj, to: Operation) -> Option<&'static str> {
        crate::world::world_state(objects, retype(world))?;
        (to != Operation::Move).then_some("it is a world")
    }
}

impl From<Destruction> for Destroy {
    #[inline]
    fn from(destruction: Destruction) -> Destroy {
        match destruction {
            Destruction::Proceeds => Destroy::Proceed,
            Destruction::Waits => Destroy::Defer,
            Destruction::IsRefused(reason) => Destroy::Refuse(reason),
        }
    }
}

/// Changes where actors and components are, in templates too, as part of the edit that is under way.
pub(crate) struct PlacementWriter<'a, 'store>(&'a mut Writer<'store>);

impl PlacementWriter<'_, '_> {
    pub(crate) fn objects(&self) -> &Objects {
        self.0.objects()
    }

    pub(crate) fn set_transform(&mut self, component: Obj<SceneComponent>, relative: Transform) {
        self.0.set(component, "relative_transform", relative);
    }

    pub(crate) fn set_parent(&mut self, child: Obj<SceneComponent>, parent: Obj<SceneComponent>) {
        self.0.set(child, "attach_parent", parent);
    }

    /// Gives a property that `T` itself declares its archetype's value, and unpins it.
    pub(crate) fn revert<T: UClass>(&mut self, object: Obj<T>, property: &str) {
        self.0.revert(object, property);
    }
}
