//! State that sibling crates keep in a store.

use std::any::{Any, TypeId};

use super::Objects;
use crate::Obj;

type FollowReplacements = fn(&mut Objects, &[(Obj, Obj)]);

#[derive(Default)]
pub(crate) struct Extensions {
    /// There are only a few, so a search beats a hash.
    values: Vec<(TypeId, Box<dyn Any + Send + Sync>)>,
    pub(crate) on_shutdown: Vec<fn(&mut Objects)>,
    pub(crate) find_soft: Option<fn(&Objects, &str) -> Option<Obj>>,
    pub(crate) follow_replacements: Option<FollowReplacements>,
}

impl Extensions {
    #[inline]
    fn position<E: 'static>(&self) -> Option<usize> {
        self.values.iter().position(|(id, _)| *id == TypeId::of::<E>())
    }

    #[inline]
    pub(crate) fn get<E: 'static>(&self) -> Option<&E> {
        self.values[self.position::<E>()?].1.downcast_ref()
    }

    #[inline]
    pub(crate) fn get_or_default<E: Default + Send + Sync + 'static>(&mut self) -> &mut E {
        let position = self.position::<E>().unwrap_or_else(|| {
            self.values.push((TypeId::of::<E>(), Box::new(E::default())));
            self.values.len() - 1
        });
        self.values[position].1.downcast_mut().expect("an extension is filed under its own type")
    }
}
