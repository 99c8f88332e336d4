//! The attributes that a file gives its classes and their properties.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use uclass_core::extend::{Attribute, OwnedValue, Scalar};
use uclass_core::{Name, TypeInfo};

/// The `attributes` of a class or a property in a file, as they are written there.
///
/// Each is text for whichever crate knows it, such as `replicated(owner_only)`. It is the one attribute
/// that a save can write.
#[derive(Debug)]
pub struct TextAttributes(Vec<String>);

impl Attribute for TextAttributes {}

impl TextAttributes {
    /// In their order.
    pub fn texts(&self) -> &[String] {
        &self.0
    }

    /// An attribute lasts as long as the process, so equal ones are shared, and each new one counts
    /// against the limit on names from outside.
    pub(crate) fn intern(texts: &[String]) -> Result<&'static TextAttributes, String> {
        static ALL: Mutex<BTreeMap<&[String], &TextAttributes>> = Mutex::new(BTreeMap::new());
        let mut all = ALL.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = all.get(texts) {
            return Ok(known);
        }
        let charge = OwnedValue::build(TypeInfo::of::<Name>(), |name| {
            name.set(Scalar::Text(&format!("{texts:?}")))
        });
        // Asking for its text keeps a load that fails from taking the name back.
        charge.map_err(|misfit| misfit.to_string())?.into_inner::<Name>().as_str();
        let new: &'static TextAttributes = Box::leak(Box::new(TextAttributes(texts.into())));
        all.insert(&new.0, new);
        Ok(new)
    }

    /// The texts among an item's attributes.
    pub(crate) fn among(attributes: &[&'static dyn Attribute]) -> Vec<String> {
        attributes
            .iter()
            .find_map(|&attribute| TextAttributes::of(attribute))
            .map(|own| own.0.clone())
            .unwrap_or_default()
    }

    pub(crate) fn of(attribute: &dyn Attribute) -> Option<&TextAttributes> {
        (attribute as &dyn std::any::Any).downcast_ref()
    }
}
