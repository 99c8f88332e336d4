//! Classes in which all user code can panic, and lie. The asset crate's tests use them too.

use std::cell::Cell;
use std::cmp::Ordering;
use std::collections::{BTreeMap, HashSet};
use std::hash::{BuildHasherDefault, DefaultHasher, Hash, Hasher};

use uclass_core::prelude::*;
use uclass_core::{Adapter, Type};

use super::fuse::{Token, burn};

thread_local! {
    /// The state of the generator that decides on lies, while there are any.
    static WHIM: Cell<Option<u64>> = const { Cell::new(None) };
}

/// Runs `action` while the types of this module lie, in the way that `seed` chooses.
pub fn lying<R>(seed: u64, action: impl FnOnce() -> R) -> R {
    WHIM.set(Some(seed));
    let result = action();
    WHIM.set(None);
    result
}

/// An arbitrary number below `limit`, if it is time to lie.
fn whim(limit: u64) -> Option<u64> {
    let state = WHIM.get()?.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
    WHIM.set(Some(state));
    (state >> 63 == 0).then_some((state >> 32) % limit)
}

/// A token whose `Drop` can panic too.
#[derive(Property, Clone, Default)]
pub struct Bomb(Token);

impl Drop for Bomb {
    fn drop(&mut self) {
        burn("drop");
    }
}

/// Its `Clone` changes the variant, so a handle's place may then hold a number or a pointer.
#[derive(Property, Default)]
pub enum Shifty {
    #[default]
    Nothing,
    Handle(Obj),
    Number(u64),
    Heap(Vec<Obj>, Bomb),
}

impl Clone for Shifty {
    fn clone(&self) -> Self {
        match (whim(3), self) {
            (None, Shifty::Nothing) | (Some(0), _) => Shifty::Nothing,
            (None, Shifty::Handle(held)) => Shifty::Handle(*held),
            (None, Shifty::Number(number)) => Shifty::Number(*number),
            (None, Shifty::Heap(held, bomb)) => Shifty::Heap(held.clone(), bomb.clone()),
            (Some(1), Shifty::Handle(held)) => Shifty::Heap(vec![*held; 9], Bomb::default()),
            (Some(1), Shifty::Heap(held, _)) if !held.is_empty() => Shifty::Handle(held[0]),
            (Some(_), _) => Shifty::Number(u64::MAX),
        }
    }
}

/// A key whose `Hash`, `Eq` and `Ord` agree neither with each other nor with themselves.
#[derive(Property, Clone, Default)]
pub struct Fickle(pub u8, pub Obj);

impl Ord for Fickle {
    fn cmp(&self, other: &Self) -> Ordering {
        burn("key");
        whim(3).map_or((self.0, self.1).cmp(&(other.0, other.1)), |whim| whim.cmp(&1))
    }
}

impl PartialOrd for Fickle {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Fickle {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Fickle {}

impl Hash for Fickle {
    fn hash<H: Hasher>(&self, state: &mut H) {
        burn("key");
        (self.0, whim(u64::MAX)).hash(state);
    }
}

/// A hand-written property, whose proxy need not be the same twice, or lead back to it.
#[derive(Clone, Default)]
pub struct Liar(pub Vec<u16>, Token);

impl Property for Liar {
    const TYPE: Type<Self> = Type::adapted::<Liar>();
}

impl Adapter for Liar {
    type Foreign = Liar;
    type Proxy = Option<Vec<u16>>;

    fn to_proxy(value: &Liar) -> Option<Vec<u16>> {
        burn("adapter");
        value.1.check();
        match whim(4) {
            None => Some(value.0.clone()),
            Some(0) => None,
            Some(length) => Some(vec![7; length as usize - 1]),
        }
    }

    fn from_proxy(proxy: Option<Vec<u16>>) -> Result<Liar, String> {
        burn("adapter");
        match whim(8) {
            Some(0) => Err("not today".into()),
            Some(_) => Ok(Liar::default()),
            None => Ok(Liar(proxy.unwrap_or_default(), Token::default())),
        }
    }
}

#[derive(UClass, Default)]
#[uclass(package = "perverse", overrides(ObjectHooks))]
#[repr(align(256))]
pub struct Cub {
    pub den: Obj,
    pub toy: Shifty,
}

#[uoverride]
impl ObjectHooks for Cub {
    fn post_init_properties(_this: &mut This<Self>) {
        burn("hook");
    }

    fn post_load(_this: &mut This<Self>) {
        burn("hook");
    }

    fn post_edit_change(_this: &mut This<Self>) {
        burn("hook");
    }

    fn begin_destroy(_this: &mut This<Self>) {
        burn("hook");
    }

    fn finish_destroy(_this: &mut This<Self>) {
        burn("hook");
    }
}

/// It is copied through the table, and not by the derive's function.
#[derive(UClass, Default)]
#[uclass(package = "perverse")]
pub struct Runt {
    #[uproperty(skip)]
    _fresh: Bomb,
    #[base]
    cub: Cub,
}

#[derive(UClass, Default)]
#[uclass(package = "perverse")]
pub struct Den {
    pub depth: u32,
    pub cub: Obj<Cub>,
    pub shifty: [Shifty; 2],
    /// It holds no bomb: when a `Drop` panics, the standard hash table leaks its other entries.
    pub hashed: HashSet<Fickle, BuildHasherDefault<DefaultHasher>>,
    pub sorted: BTreeMap<Fickle, Shifty>,
    pub liar: Liar,
}

impl Construct for Den {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        self.cub = init.create_default_subobject("Cub");
        init[self.cub].den = init.handle().upcast();
        init[self.cub].toy = Shifty::Heap(vec![init.handle().upcast()], Bomb::default());
        let runt: Obj = init.create_default_subobject::<Runt>("Runt").upcast();
        self.shifty = [Shifty::Handle(runt), Shifty::Heap(vec![runt], Bomb::default())];
        for key in [Fickle(0, runt), Fickle(1, self.cub.upcast())] {
            self.sorted.insert(key.clone(), Shifty::Handle(runt));
            self.hashed.insert(key);
        }
        self.liar.0 = vec![1, 2];
    }
}
