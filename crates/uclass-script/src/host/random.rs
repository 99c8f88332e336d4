//! `math.random`. Luau's own is seeded from the clock, and no save game would have its state.

use std::sync::atomic::Ordering::Relaxed;

use uclass_actor::WorldQueryExt;
use uclass_core::UClass;

use crate::convert::whole_number;
use crate::datum::Datum;
use crate::error::Fault;
use crate::scope::Scope;

/// The state of `math.random` in the scripts of one world. It is a singleton, so a save game has it.
#[derive(UClass, Default)]
#[uclass(package = "uclass")]
pub(crate) struct ScriptRandom {
    /// Any 64 bits.
    state: i64,
}

/// The step of SplitMix64.
const GAMMA: u64 = 0x9E37_79B9_7F4A_7C15;

pub(super) fn seed(scope: &mut Scope<'_>, seed: f64) -> Result<Datum, Fault> {
    advance(scope, |_| seed.to_bits()).map(|_| Datum::Nil)
}

pub(super) fn random(scope: &mut Scope<'_>, bounds: &[Datum]) -> Result<Datum, Fault> {
    let bits = advance(scope, |state| state.wrapping_add(GAMMA))?;
    let bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    let fraction = ((bits ^ (bits >> 31)) >> 11) as f64 / (1_u64 << 53) as f64;
    let (least, most) = match *bounds {
        [] => return Ok(Datum::Number(fraction)),
        [Datum::Number(most)] => (1.0, most),
        [Datum::Number(least), Datum::Number(most)] => (least, most),
        _ => return Err("`math.random` takes up to two numbers".into()),
    };
    match whole_number(least).zip(whole_number(most)).filter(|(least, most)| least <= most) {
        Some(_) => Ok(Datum::Number(least + (fraction * (most - least + 1.0)).floor())),
        None => {
            Err(format!("`math.random` needs whole numbers in order, not {least} and {most}")
                .into())
        }
    }
}

/// Replaces the state by the `next`, and gives that.
fn advance(scope: &mut Scope<'_>, next: impl Fn(u64) -> u64) -> Result<u64, Fault> {
    let Some(world) = scope.world() else {
        return Ok(next(scope.vm.random.update(Relaxed, Relaxed, &next)));
    };
    let object = scope.run.object;
    let objects = scope
        .objects_mut()
        .map_err(|fault| format!("`math.random` changes its state, and {fault}"))?;
    let singleton = world.singleton::<ScriptRandom>(objects);
    // The hook has had its numbers, and all that it does with these is put back.
    if world.is_repeating_start_up(objects) {
        let state = singleton.map_or(0, |singleton| objects[singleton].state.cast_unsigned());
        let path = objects.path(object).unwrap_or_default();
        let first =
            path.bytes().fold(state, |mix, byte| (mix ^ u64::from(byte)).wrapping_mul(GAMMA));
        let spare = &mut scope.run.extras().spare_random;
        return Ok(*spare.insert(next(spare.unwrap_or(first))));
    }
    let singleton = singleton.unwrap_or_else(|| objects.create());
    if objects.outer(singleton).is_none() {
        world.set_singleton(objects, singleton)?;
    }
    let state = next(objects[singleton].state.cast_unsigned());
    objects[singleton].state = state.cast_signed();
    Ok(state)
}
