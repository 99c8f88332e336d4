//! The conversions between data and values that other crates can call.

use uclass_core::{Obj, Objects, TypeInfo, Value};

use super::{StoreLookup, data_of, read_value};
use crate::{CoreRedirects, Data, Reference, Severity};

impl Data {
    /// How a file spells a `value` of the type `ty`. `spell` gives the reference to each object.
    ///
    /// ```
    /// # use uclass_asset::{Data, Reference};
    /// # use uclass_core::{Objects, TypeInfo, Value};
    /// let (ty, value) = (TypeInfo::of::<Vec<u8>>(), Value::List(vec![Value::Int(7)]));
    /// let data = Data::from_value(ty, &value, |_| Reference::default());
    /// assert_eq!(data.to_string(), "[7]");
    /// assert_eq!(data.to_value(&Objects::new(), ty, |_| None), Ok(value));
    /// ```
    pub fn from_value(
        ty: &'static TypeInfo,
        value: &Value,
        mut spell: impl FnMut(Obj) -> Reference,
    ) -> Data {
        data_of(Some(ty), value, &mut spell)
    }

    /// Reads the data as a value of the type `ty`. `find` gives the target of each reference that is
    /// not null. Aliases apply, and redirects do not.
    ///
    /// # Errors
    /// Says why, if a part does not fit the type or would be rounded, or if a reference, class,
    /// member or variant is not found.
    pub fn to_value(
        &self,
        objects: &Objects,
        ty: &'static TypeInfo,
        find: impl Fn(&Reference) -> Option<Obj>,
    ) -> Result<Value, String> {
        let (redirects, missing) = (&CoreRedirects::default(), Some(Severity::Error));
        let (value, notes) = read_value(
            &StoreLookup { objects, redirects, find: &find, missing },
            ty,
            self,
            Vec::new(),
        );
        let fault = notes.into_iter().next().map(|note| note.message);
        value.filter(|_| fault.is_none()).ok_or_else(|| fault.unwrap_or_default())
    }
}
