//! The arguments of remote calls, to bytes and back.

use uclass_actor::Actor;
use uclass_core::extend::{OwnedValue, View, WeakValue};
use uclass_core::{ClassInfo, Obj, Objects, TypeInfo, Value};

use crate::bytes::Decoded;
use crate::directory::{Directory, Reference, join};
use crate::limits::MAX_CHUNK_BYTES;
use crate::messages::Call;
use crate::schema::Remote;
use crate::session::owning_client;
use crate::state::patch::{self, Base};
use crate::state::{Capture, Node, Restore};
use crate::{ClientId, MAX_CALL_BYTES, MAX_VALUE_DEPTH, NetError};

/// A call that game code has made. It is encoded in the next update, when new actors have their numbers.
pub(crate) struct Outbound {
    pub(crate) actor: Obj<Actor>,
    pub(crate) remote: Remote,
    /// Who owned the actor then.
    pub(crate) owner: Option<ClientId>,
    path: String,
    function: String,
    /// Its position among the class's remote functions, by name.
    number: u64,
    arguments: Vec<OwnedValue>,
}

impl Outbound {
    pub(crate) fn new(
        objects: &Objects,
        actor: Obj<Actor>,
        path: String,
        class: &ClassInfo,
        function: &str,
        remote: Remote,
        arguments: &[View<'_>],
    ) -> Outbound {
        let earlier = class
            .functions()
            .filter(|other| other.name() < function && other.attribute::<Remote>().is_some());
        Outbound {
            actor,
            remote,
            owner: owning_client(objects, actor),
            path,
            function: function.into(),
            number: earlier.count() as u64,
            arguments: arguments.iter().map(|argument| argument.to_owned_value()).collect(),
        }
    }

    /// The bytes of its message, as `wrap` makes them, and the references among its arguments.
    pub(crate) fn encode(
        &self,
        objects: &Objects,
        directory: &Directory,
        actor: u64,
        wrap: fn(Call<'_>) -> Vec<u8>,
    ) -> Result<(Vec<u8>, Vec<Reference>), NetError> {
        let (mut tree, mut arguments, mut references) = (Node::default(), Vec::new(), Vec::new());
        let name = &mut |target| references.push_mut(directory.name(objects, target)).clone();
        let views = self.arguments.iter().map(OwnedValue::view);
        Capture { objects, now: 0, step: None, name }.list(&mut tree, views.len(), views);
        patch::write(&tree, Base::Nothing, true, &mut arguments);
        let message =
            wrap(Call { actor, path: &self.path, function: self.number, arguments: &arguments });
        let limit = if self.remote.is_reliable { MAX_CALL_BYTES } else { MAX_CHUNK_BYTES };
        if message.len() > limit {
            return Err(self.error(
                objects,
                format!("it takes {} bytes, and the limit is {limit}", message.len()),
            ));
        } else if tree.measure().1 > MAX_VALUE_DEPTH + 1 {
            return Err(
                self.error(objects, format!("an argument nests more than {MAX_VALUE_DEPTH} deep"))
            );
        }
        Ok((message, references))
    }

    pub(crate) fn error(&self, objects: &Objects, reason: String) -> NetError {
        let object = join(&objects.path(self.actor).unwrap_or_default(), &self.path);
        NetError::Call { object, function: self.function.clone(), reason }
    }
}

pub(crate) fn decode_arguments(
    bytes: &[u8],
    parameters: &[&'static TypeInfo],
    restore: &mut Restore<'_>,
) -> Decoded<Vec<Value>> {
    let mut tree = Node::default();
    patch::apply(&mut tree, parameters.len(), bytes, 0)?;
    let arguments = tree.items()?.iter().zip(parameters);
    arguments.map(|(node, ty)| Ok(restore.build(node, ty)?.view().to_value())).collect()
}

/// The value in neutral form, with null for each reference that has gone stale.
pub(crate) fn live_value(objects: &Objects, view: View<'_>) -> Value {
    WeakValue::new(&view.to_value()).to_value(objects)
}
