//! Objects as Luau has them: a userdata that holds a handle and nothing else, so that neither collector
//! depends on the other. A handle has one userdata at a time, so objects compare and hash as handles do.
//!
//! Each userdata with the tag [`OBJECT`] holds the bits of a handle, since only `push` makes one.

use std::cell::Cell;
use std::ffi::c_int;
use std::ptr;

use mlua::{Lua, RegistryKey, ffi, lua_State};
use uclass_core::Obj;

/// The tag of an object's userdata. mlua leaves it free.
pub(super) const OBJECT: c_int = 100;

const FEWEST_RECENT: u32 = 1 << 10;
const MOST_RECENT: u32 = 1 << 22;

/// The userdata that scripts may still have, in two weak tables.
pub(super) struct Handles {
    /// All of them, by their handles.
    all: RegistryKey,
    /// An array in front of that, by a handle's low bits. Objects that were made together are neighbours
    /// there, so a frame's ticks read it in order.
    recent: RegistryKey,
    /// The array's length, which is a power of two, and what that may grow to.
    len: Cell<u32>,
    longest: Cell<u32>,
}

impl Handles {
    pub(super) fn new(lua: &Lua) -> mlua::Result<Handles> {
        let weak = |len, mode| {
            let table = lua.create_table_with_capacity(len, 0)?;
            table.set_metatable(Some(lua.create_table_from([("__mode", mode)])?))?;
            lua.create_registry_value(table)
        };
        // With an `s`, a table shrinks when its values go.
        let (all, recent) = (weak(0, "vs")?, weak(FEWEST_RECENT as usize, "v")?);
        Ok(Handles { all, recent, len: FEWEST_RECENT.into(), longest: FEWEST_RECENT.into() })
    }

    /// Keeps the array, at 16 bytes an element, to a small part of a heap of that size.
    pub(super) fn fit(&self, heap_bytes: usize) {
        self.longest.set((heap_bytes / 1024).min(MOST_RECENT as usize) as u32);
    }

    #[inline]
    fn place_of(&self, object: Obj) -> c_int {
        (object.to_bits() as u32 & (self.len.get() - 1)) as c_int + 1
    }

    /// Pushes the array of recent userdata. It raises no error.
    ///
    /// # Safety
    /// The thread must be a live one of this state, with room for a value.
    #[inline(always)]
    pub(super) unsafe fn push_array(&self, thread: *mut lua_State) {
        // SAFETY: as the caller promises.
        unsafe { ffi::lua_rawgeti_(thread, ffi::LUA_REGISTRYINDEX, self.recent.id()) };
    }

    /// Pushes the object's userdata, if the array at that index of the stack has it. It raises no error.
    ///
    /// # Safety
    /// As for `push_array`, which must have pushed that value, however long ago.
    #[inline(always)]
    pub(super) unsafe fn push_from(
        &self,
        thread: *mut lua_State,
        array: c_int,
        object: Obj,
    ) -> bool {
        // SAFETY: as the caller promises.
        unsafe {
            ffi::lua_rawgeti_(thread, array, self.place_of(object));
            let is_there = object_at(thread, -1) == Some(object);
            if !is_there {
                ffi::lua_pop(thread, 1);
            }
            is_there
        }
    }

    /// Pushes the object's userdata, which is made if it has none.
    ///
    /// # Safety
    /// As for `push_array`, with room for four values, in a call that may raise an error.
    pub(super) unsafe fn push(&self, thread: *mut lua_State, object: Obj) {
        let key = ptr::without_provenance_mut(object.to_bits() as usize);
        // SAFETY: as the caller promises. Luau never follows a pointer that is a key, and aligns a userdata
        // for the eight bytes that it is made with.
        unsafe {
            self.push_array(thread);
            if self.push_from(thread, -1, object) {
                return ffi::lua_remove(thread, -2);
            }
            ffi::lua_pop(thread, 1);
            ffi::lua_rawgeti_(thread, ffi::LUA_REGISTRYINDEX, self.all.id());
            if ffi::lua_rawgetptagged(thread, -1, key, 0) == ffi::LUA_TNIL {
                ffi::lua_pop(thread, 1);
                let data =
                    ffi::lua_newuserdatataggedwithmetatable(thread, size_of::<u64>(), OBJECT);
                data.cast::<u64>().write(object.to_bits());
                ffi::lua_pushvalue(thread, -1);
                ffi::lua_rawsetptagged(thread, -3, key, 0);
            }
            ffi::lua_remove(thread, -2);

            self.push_array(thread);
            let wanted = ((object.to_bits() as u32).min(self.longest.get().max(1) - 1) + 1)
                .next_power_of_two();
            if wanted > self.len.get() {
                ffi::lua_createtable(thread, wanted as c_int, 0);
                ffi::lua_getmetatable(thread, -2);
                ffi::lua_setmetatable(thread, -2);
                ffi::lua_remove(thread, -2);
                ffi::lua_pushvalue(thread, -1);
                ffi::lua_rawseti_(thread, ffi::LUA_REGISTRYINDEX, self.recent.id());
                self.len.set(wanted);
            }
            ffi::lua_pushvalue(thread, -2);
            ffi::lua_rawseti_(thread, -2, self.place_of(object));
            ffi::lua_pop(thread, 1);
        }
    }
}

/// The object that the value at that index of the stack stands for, if it is one.
///
/// # Safety
/// The thread must be live.
#[inline(always)]
pub(super) unsafe fn object_at(thread: *mut lua_State, index: c_int) -> Option<Obj> {
    // SAFETY: the pointer is null unless the userdata has that tag, and so holds the bits.
    let bits = unsafe { ffi::lua_touserdatatagged(thread, index, OBJECT).cast::<u64>().as_ref() };
    bits.map(|&bits| Obj::from_bits(bits))
}
