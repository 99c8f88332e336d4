//! Other crates' options on classes, properties, variants and functions.

use std::any::Any;
use std::fmt::Debug;

/// A type whose constants can be attached to classes, properties, variants and functions.
///
/// Attach one with the option `attribute = ..`, and read it with the method `attribute` of the
/// item's description. An item has at most one of each type.
///
/// ```
/// # use uclass_core::prelude::*;
/// #[derive(Debug)]
/// struct Replicated { owner_only: bool }
///
/// impl uclass_core::extend::Attribute for Replicated {}
///
/// #[derive(UClass, Default)]
/// struct Player {
///     #[uproperty(attribute = Replicated { owner_only: true })]
///     gold: u32,
/// }
///
/// let mut objects = Objects::new();
/// let player = objects.register::<Player>()?.info(&objects).unwrap();
/// assert!(player.property("gold").unwrap().attribute::<Replicated>().unwrap().owner_only);
/// # Ok::<(), uclass_core::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an attribute",
    note = "for a type of your own, add `#[derive(Debug)]` and `impl uclass::extend::Attribute for {Self} {{}}`"
)]
pub trait Attribute: Any + Debug + Send + Sync {}

pub(crate) type Attributes = &'static [&'static dyn Attribute];

pub(crate) fn find<A: Attribute>(attributes: Attributes) -> Option<&'static A> {
    attributes.iter().find_map(|&attribute| (attribute as &dyn Any).downcast_ref())
}

/// An attribute whose type an earlier one has.
pub(crate) fn repeated(attributes: Attributes) -> Option<&'static dyn Attribute> {
    let id = |attribute: &dyn Attribute| (attribute as &dyn Any).type_id();
    let is_repeated =
        |&at: &usize| attributes[..at].iter().any(|&earlier| id(earlier) == id(attributes[at]));
    (0..attributes.len()).find(is_repeated).map(|at| attributes[at])
}

/// The list with one more. Equal lists are shared, so redefining a class takes no more memory.
pub(crate) fn append(attributes: Attributes, added: &'static dyn Attribute) -> Attributes {
    static LISTS: parking_lot::Mutex<Vec<Attributes>> = parking_lot::Mutex::new(Vec::new());
    let list = [attributes, &[added]].concat();
    // Zero-sized constants of different types can share an address.
    let key = |&attribute: &&dyn Attribute| {
        (std::ptr::from_ref(attribute).addr(), (attribute as &dyn Any).type_id())
    };
    let mut lists = LISTS.lock();
    let known = lists.iter().find(|known| known.iter().map(key).eq(list.iter().map(key)));
    known.copied().unwrap_or_else(|| *lists.push_mut(list.leak()))
}

/// Lets the macros refuse two attributes of one type, though they see only expressions. For a pair
/// of one type the inherent `compare` shadows that of [`Unlike`], and gives what `distinct` refuses.
#[derive(Debug)]
#[doc(hidden)]
pub struct Pair<A: 'static, B: 'static>(pub &'static A, pub &'static B);

impl<A> Pair<A, A> {
    pub fn compare(self) -> A {
        unreachable!("a call does not compile")
    }
}

#[doc(hidden)]
pub trait Unlike: Sized {
    fn compare(self) {}
}

impl<A, B> Unlike for Pair<A, B> {}

#[diagnostic::on_unimplemented(
    message = "an attribute of type `{Self}` is given twice; remove one",
    label = "the second one"
)]
#[doc(hidden)]
pub trait Distinct: Sized {
    fn distinct(self) {}
}

impl Distinct for () {}
