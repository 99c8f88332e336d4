//! The macros of uclass. Use them through the `uclass` crate, which re-exports them.

#![forbid(unsafe_code)]

mod macros;

use proc_macro::TokenStream;
use proc_macro_crate::{FoundCrate, crate_name};

use macros::Paths;

/// Makes a struct a class: reflected, with a class default object, and open to subclassing.
///
/// The struct must be `Default + Send + Sync`, and cannot be generic or packed. One field may be
/// marked `#[base]`: the class inherits from that field's type and dereferences to it. Every other
/// field is a property, and its type must implement `Property`, unless it is skipped, opaque or adapted.
///
/// ```
/// # use uclass_core::prelude::*;
/// #[derive(UClass, Default)]
/// #[uclass(abstract)]
/// struct Fighter {
///     /// Hit points.
///     #[uproperty(config, range = 0..=100)]
///     health: f32,
/// }
///
/// #[derive(UClass, Default)]
/// struct Hero { #[base] fighter: Fighter, rival: Obj<Fighter> }
///
/// let mut objects = Objects::new();
/// let hero = objects.create::<Hero>();
/// objects.set_property(hero, "health", 80.0_f32)?;
/// assert_eq!(objects[hero].health, 80.0);
/// # Ok::<(), uclass_core::Error>(())
/// ```
///
/// # `#[uclass(..)]` on the struct
///
/// | Option | Meaning |
/// |---|---|
/// | `abstract` | Only subclasses have instances |
/// | `overrides(A, B)` | The families that the class implements under [`macro@uoverride`] |
/// | `name = ".."`, `package = ".."` | Its identity, in place of the struct's and the crate's names |
/// | `alias = ".."` | A former name; repeatable |
/// | `version = 2`, `migrate = function` | The version that files record, and what brings older values up to it |
/// | `only_for(client)` | Instanced only by stores that need that role; also `server` and `editor` |
/// | `post_construct` | Instances run `Default`, and copy only what config or `construct` can change |
/// | `column = AType` | Each instance starts with that `extend::Column`'s default. May be repeated |
/// | `cluster` | The collector marks an instance and its subobjects as one |
/// | `replicated`, `replicated(..)` | Replicates the actors of the class, with the options of `net::ReplicatedClass`; needs the feature `net` |
/// | `attribute = constant` | Another crate's `extend::Attribute`; repeatable, and inherited |
///
/// # `#[uproperty(..)]` on a field
///
/// | Option | Meaning |
/// |---|---|
/// | `skip` | Not reflected, copied or traced: each instance gets it from the struct's `Default` |
/// | `opaque` | Not reflected, saved or traced, but cloned from the template: for an `Arc<Mesh>`, say |
/// | `with = Type` | Reflects another crate's type through an `Adapter` |
/// | `serde` | Reflects the field through its `Serialize` and `Deserialize`; needs the feature `serde` |
/// | `config`, `global_config`, `transient`, `duplicate_transient`, `save_game`, `expose_on_spawn`, `shared`, `read_only` | The `PropertyFlags` of those names |
/// | `category = ".."`, `range = a..=b` | Hints for editors |
/// | `alias = ".."` | A former name; repeatable |
/// | `replicated`, `replicated(..)` | Sends it to clients, with the options of `net::Replicated`; needs the feature `net` |
/// | `attribute = constant` | Another crate's `extend::Attribute`; repeatable |
#[proc_macro_derive(UClass, attributes(uclass, uproperty, base))]
pub fn derive_uclass(item: TokenStream) -> TokenStream {
    macros::derive_uclass(&paths(), item.into()).into()
}

/// Lets a struct or enum be the type of a reflected field.
///
/// The type must be `Clone + Send + Sync + 'static`, and cannot be packed. It can be recursive and
/// generic. A type parameter must be a property itself if a reflected field uses it, unless it is
/// bounded by `UClass` or `IsA`.
///
/// ```
/// # use uclass_core::prelude::*;
/// #[derive(Property, Clone, Default)]
/// struct Stack<T> { item: T, count: u32 }
///
/// #[derive(UClass, Default)]
/// struct Chest { stacks: Vec<Stack<Name>> }
///
/// let mut objects = Objects::new();
/// let chest = objects.create::<Chest>();
/// objects[chest].stacks.push(Stack { item: "Arrow".into(), count: 20 });
/// assert_eq!(objects.get_property::<u32>(chest, "stacks[0].count")?, 20);
/// # Ok::<(), uclass_core::Error>(())
/// ```
///
/// # `#[uproperty(..)]`
///
/// | On | Options |
/// |---|---|
/// | A field | `skip`, `opaque`, `with`, `serde`, `shared`, `read_only`, `category`, `range`, `alias` and `attribute`, as in a class |
/// | A variant | `alias` and `attribute` |
/// | The type | `default`: use the `Default` of a generic type, and require that it has one |
///
/// A skipped or opaque field is cloned with its value. When reflection builds a value from its members, the
/// field gets its own type's `Default`; without one, that is an error at run time.
#[proc_macro_derive(Property, attributes(uproperty))]
pub fn derive_property(item: TokenStream) -> TokenStream {
    macros::derive_property(&paths(), item.into()).into()
}

/// Turns a trait into a family of hooks: virtual functions of a class and all its subclasses.
///
/// The argument names the class, which may be another crate's. A hook takes
/// `this: &mut This<Self>`, or `&This<Self>` if it only reads. Its body is what that class does; a
/// hook without one is abstract. Hooks cannot be generic or return borrows.
///
/// ```
/// # use uclass_core::prelude::*;
/// #[derive(UClass, Default)]
/// struct Weapon { shots: u32 }
///
/// #[uvirtual(Weapon)]
/// trait WeaponHooks {
///     fn fire(this: &mut This<Self>) -> u32 {
///         this.shots += this.burst();
///         this.shots
///     }
///
///     fn burst(this: &This<Self>) -> u32 { 3 }
/// }
///
/// let mut objects = Objects::new();
/// let weapon = objects.create::<Weapon>();
/// assert_eq!(weapon.fire(&mut objects)?, 3);
/// # Ok::<(), CallError>(())
/// ```
///
/// It adds, as visible as the trait:
///
/// - `WeaponHooksCalls`, the verbs: `handle.fire(cx)` returns `Result<_, CallError>`.
/// - `WeaponHooksSelfCalls`: `this.fire()` returns the plain value. It panics if the hook is
///   abstract for this object, or recurses without end.
/// - `Self::super_fire(this)`, for use under [`macro@uoverride`].
///
/// `#[uvirtual(Weapon, lifecycle)]` leaves out the two traits, for hooks that only an engine calls.
#[proc_macro_attribute]
pub fn uvirtual(args: TokenStream, item: TokenStream) -> TokenStream {
    macros::uvirtual(&paths(), args.into(), item.into()).into()
}

/// Overrides some hooks of a family for a class and its subclasses.
///
/// The class must list the family in `#[uclass(overrides(..))]`. The hooks left out are inherited,
/// and `Self::super_<hook>` runs what the parent class would. `#[uoverride(tick = ParallelTick)]` makes
/// the class's impl of that trait its `tick`.
///
/// ```
/// # use uclass_core::prelude::*;
/// #[derive(UClass, Default)]
/// #[uclass(overrides(ObjectHooks))]
/// struct Lamp { lit: bool }
///
/// #[uoverride]
/// impl ObjectHooks for Lamp {
///     fn post_init_properties(this: &mut This<Self>) {
///         Self::super_post_init_properties(this);
///         this.lit = true;
///     }
/// }
///
/// let mut objects = Objects::new();
/// let lamp = objects.create::<Lamp>();
/// assert!(objects[lamp].lit);
/// ```
#[proc_macro_attribute]
pub fn uoverride(args: TokenStream, item: TokenStream) -> TokenStream {
    macros::uoverride(&paths(), args.into(), item.into()).into()
}

/// Makes the functions of a class that take `this` callable as methods, on all its subclasses too.
///
/// They are not virtual, and can be generic. Other items of the block are left alone.
///
/// ```
/// # use uclass_core::prelude::*;
/// #[derive(UClass, Default)]
/// struct Weapon { ammo: u32 }
///
/// #[umethods]
/// impl Weapon {
///     fn reload(this: &mut This<Self>, rounds: u32) {
///         this.ammo += rounds;
///     }
/// }
///
/// #[derive(UClass, Default)]
/// struct Rifle { #[base] weapon: Weapon }
///
/// let mut objects = Objects::new();
/// let rifle = objects.create::<Rifle>();
/// rifle.reload(&mut objects, 6)?; // inside a hook: this.reload(6)
/// assert_eq!(objects[rifle].ammo, 6);
/// # Ok::<(), CallError>(())
/// ```
///
/// It adds the traits `WeaponMethodsCalls` and `WeaponMethodsSelfCalls`, which work as those of
/// [`macro@uvirtual`]. A function that returns a borrow or an `impl Trait` gets only the self call.
/// A second block needs a name: `#[umethods(Reloading)]` gives `ReloadingCalls` and
/// `ReloadingSelfCalls`.
///
/// The traits are as visible as the functions. Private functions can stand beside visible ones, and
/// stay private; all the visible ones of a block must have the same visibility.
#[proc_macro_attribute]
pub fn umethods(args: TokenStream, item: TokenStream) -> TokenStream {
    macros::umethods(&paths(), args.into(), item.into()).into()
}

/// Declares an interface: hooks that unrelated classes implement.
///
/// Write the trait as for [`macro@uvirtual`]; in a default body, `this` is just an `Object`. A class
/// lists it in `#[uclass(implements(..))]` and implements it under [`macro@uoverride`], and its
/// subclasses inherit that or do the same.
///
/// The verbs are methods of `Interface<dyn Trait>`, through the generated `TraitCalls`. Inside an
/// implementing class, `Self::hook(this, ..)` dispatches.
#[proc_macro_attribute]
pub fn uinterface(args: TokenStream, item: TokenStream) -> TokenStream {
    macros::uinterface(&paths(), args.into(), item.into()).into()
}

/// Makes a hook or a shared method a reflected function, which can be listed, called by name and
/// bound to an event.
///
/// It goes on a function inside [`macro@uvirtual`], [`macro@uinterface`] or [`macro@umethods`]. The
/// parameters and the result must be owned property types. `#[ufunction(attribute = constant)]`
/// attaches another crate's `extend::Attribute`, and is repeatable.
///
/// With the feature `net`, `server`, `client` or `multicast` makes a shared method a remote call, which
/// is reliable unless `unreliable` follows. It takes `&mut This<Self>` and returns nothing.
#[proc_macro_attribute]
pub fn ufunction(_args: TokenStream, item: TokenStream) -> TokenStream {
    // The enclosing macro removes the attribute, so this runs only where there is none.
    let message = "`#[ufunction]` needs `#[umethods]` on its impl, or `#[uvirtual(..)]` or `#[uinterface]` on its trait";
    let error = syn::Error::new(proc_macro2::Span::call_site(), message).into_compile_error();
    [error.into(), item].into_iter().collect()
}

/// Finds the library under the name that the calling crate's manifest gives it.
fn paths() -> Paths {
    let mut paths = match crate_name("uclass-core").or_else(|_| crate_name("uclass")) {
        Ok(FoundCrate::Name(name)) => Paths::new(&name),
        // Core calls itself by this name too, so the path also holds in its doctests.
        Ok(FoundCrate::Itself) => Paths::new("uclass_core"),
        // Build systems other than Cargo have no manifest.
        Err(_) => Paths::new("uclass"),
    };
    if cfg!(feature = "serde") {
        paths.serde_crate = serde_crate;
    }
    paths.net_module = net_module;
    paths
}

fn net_module() -> Option<Vec<String>> {
    match (crate_name("uclass-net"), crate_name("uclass")) {
        (Ok(FoundCrate::Name(name)), _) => Some(vec![name]),
        (Ok(FoundCrate::Itself), _) => Some(vec!["uclass_net".into()]),
        (_, Ok(FoundCrate::Name(name))) => Some(vec![name, "net".into()]),
        _ if crate_name("uclass-core").is_ok() => None,
        _ => Some(vec!["uclass".into(), "net".into()]),
    }
}

fn serde_crate() -> Option<String> {
    match crate_name("uclass-serde").or_else(|_| crate_name("uclass")) {
        Ok(FoundCrate::Name(name)) => Some(name),
        Ok(FoundCrate::Itself) => Some("uclass_serde".into()),
        // Another crate of the build has switched the feature on, and this one has only core.
        Err(_) if crate_name("uclass-core").is_ok() => None,
        Err(_) => Some("uclass".into()),
    }
}
