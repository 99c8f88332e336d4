//! The tables of virtual hooks: one for each family that a class overrides.

use std::any::{Any, TypeId};
use std::sync::Arc;

use crate::{FunctionInfo, IsA, UClass};

/// Implemented by `#[uvirtual]` for `dyn Trait`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a family of hooks",
    note = "add `#[uvirtual(TheClass)]` to the trait"
)]
#[doc(hidden)]
pub trait Family: 'static {
    /// The class that the family is declared for.
    type Root: UClass;
    type Table: Clone + Send + Sync + 'static;

    /// An interface's reflected functions, which each class that implements it gets.
    const FUNCTIONS: &'static [FunctionInfo] = &[];

    fn base_table() -> &'static Self::Table;
}

/// Implemented by the derive for each family in `overrides(..)`.
#[diagnostic::on_unimplemented(
    message = "class `{Self}` does not declare that it overrides `{F}`",
    note = "add the trait to `#[uclass(overrides(..))]` on `{Self}`, or to `implements(..)` if it is an interface"
)]
#[doc(hidden)]
pub trait Declares<F: ?Sized> {}

/// Implemented by `#[uoverride]`.
#[diagnostic::on_unimplemented(
    message = "class `{Self}` declares that it overrides `{F}`, but does not",
    note = "implement the trait for `{Self}` under `#[uoverride]`, or take it out of `overrides(..)`"
)]
#[doc(hidden)]
pub trait Overrides<F: ?Sized + Family>: Declares<F> + IsA<F::Root> {
    fn install(table: &mut F::Table);
}

/// Implemented by `#[uoverride(tick = ..)]`, so that an impl of that trait cannot lie unused.
#[diagnostic::on_unimplemented(
    message = "class `{Self}` does not declare that this is its `tick`",
    note = "write `#[uoverride(tick = ParallelTick)]` on the class's impl of `ActorHooks` or `ComponentHooks`"
)]
#[doc(hidden)]
pub trait DeclaresParallelTick {}

type ErasedTable = Arc<dyn Any + Send + Sync>;

/// One entry of `overrides(..)`.
#[derive(Debug)]
#[doc(hidden)]
pub struct FamilyOverride {
    family: TypeId,
    pub(crate) functions: &'static [FunctionInfo],
    derive_table: fn(&HookTables) -> ErasedTable,
}

impl FamilyOverride {
    pub const fn of<C: Overrides<F>, F: ?Sized + Family>() -> FamilyOverride {
        FamilyOverride {
            family: TypeId::of::<F>(),
            functions: F::FUNCTIONS,
            derive_table: |inherited| {
                let mut table = inherited.get::<F>().clone();
                C::install(&mut table);
                Arc::new(table)
            },
        }
    }
}

/// A class's tables. A family can be declared in a crate that the class does not know, so one that
/// no ancestor overrides has no entry, and its base table applies.
#[derive(Clone, Debug, Default)]
#[doc(hidden)]
pub struct HookTables(Vec<(TypeId, ErasedTable)>);

impl HookTables {
    pub(crate) fn new(inherited: Option<&HookTables>, overrides: &[FamilyOverride]) -> HookTables {
        let mut tables = inherited.cloned().unwrap_or_default();
        for entry in overrides {
            let table = (entry.derive_table)(&tables);
            tables.0.retain(|(family, _)| *family != entry.family);
            tables.0.push((entry.family, table));
        }
        tables
    }

    /// Whether the class or a base overrides the family, or implements the interface.
    #[inline]
    pub(crate) fn overrides<F: ?Sized + Family>(&self) -> bool {
        self.has(TypeId::of::<F>())
    }

    #[inline]
    pub(crate) fn has(&self, family: TypeId) -> bool {
        self.0.iter().any(|(own, _)| *own == family)
    }

    /// Gives the class a table of its own for the family, and lets `change` alter that.
    pub fn edit<F: ?Sized + Family>(&mut self, change: fn(&mut F::Table)) {
        let mut table = self.get::<F>().clone();
        change(&mut table);
        self.0.retain(|(family, _)| *family != TypeId::of::<F>());
        self.0.push((TypeId::of::<F>(), Arc::new(table)));
    }

    #[inline]
    pub(crate) fn get<F: ?Sized + Family>(&self) -> &F::Table {
        let own = self.0.iter().find(|(family, _)| *family == TypeId::of::<F>());
        own.and_then(|(_, table)| table.downcast_ref()).unwrap_or_else(|| F::base_table())
    }
}
