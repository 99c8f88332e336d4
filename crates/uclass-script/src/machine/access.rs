//! `object.name` and `object.name = value`, for the [`Members`](crate::members::Members) that are known.
//!
//! Where the name is written in the script, Luau calls `direct_index` or `direct_assign`, and otherwise the
//! metamethod. Either way the stack has the object, the name and any value, and the one upvalue is the
//! prelude's function that takes the general way.

use std::collections::HashMap;
use std::ffi::{c_char, c_int, c_void};
use std::ptr;

use mlua::{Function, Table, ffi, lua_State};
use uclass_core::Obj;

use super::Machine;
use super::handles::{OBJECT, object_at};
use crate::members::{Found, Plain};
use crate::scope::Scope;

type Direct = unsafe extern "C-unwind" fn(*mut lua_State, *mut c_void, c_int, *mut u16, c_int);

unsafe extern "C-unwind" {
    /// From `lua.h` of the Luau that `Cargo.toml` pins. mlua does not declare it.
    fn lua_registeruserdatadirectaccess(
        state: *mut lua_State,
        tag: c_int,
        index: Direct,
        assign: Direct,
        call: Option<unsafe extern "C-unwind" fn()>,
    ) -> c_int;
}

/// Numbers from one for the addresses of names, so that an instruction's 16 spare bits can hold its own.
/// Its function keeps the name at that address.
#[derive(Default)]
pub(super) struct Names {
    addresses: Vec<usize>,
    numbers: HashMap<usize, u16>,
}

impl Names {
    /// Zero once they have run out.
    fn number(&mut self, address: usize) -> u16 {
        let Ok(next) = u16::try_from(self.addresses.len() + 1) else { return 0 };
        *self.numbers.entry(address).or_insert_with(|| {
            self.addresses.push(address);
            next
        })
    }
}

impl Machine {
    /// Makes this the metatable of objects, and gives it an `__index` and a `__newindex`, which call `index`
    /// and `assign` for the members that are not known. Call it once, before any script is loaded.
    pub(crate) fn serve_objects(
        &self,
        metatable: Table,
        [index, assign]: [Function; 2],
    ) -> mlua::Result<()> {
        let with_fallback = |quick: ffi::lua_CFunction, slow: Function| {
            // SAFETY: the one argument becomes the upvalue, and the closure is the one result.
            unsafe {
                self.lua.exec_raw::<Function>(slow, |state| ffi::lua_pushcclosure(state, quick, 1))
            }
        };
        metatable.raw_set("__index", with_fallback(any_index, index)?)?;
        metatable.raw_set("__newindex", with_fallback(any_assign, assign)?)?;
        // SAFETY: the first call takes the one argument, which is a table. The callbacks are of Luau's types.
        unsafe {
            self.lua.exec_raw(metatable, |state| {
                ffi::lua_setuserdatametatable(state, OBJECT);
                lua_registeruserdatadirectaccess(state, OBJECT, direct_index, direct_assign, None);
            })
        }
    }
}

/// Luau makes direct calls only for names that have an atom. It asks once for each, so this must be set
/// before any code is loaded.
pub(super) unsafe extern "C-unwind" fn atom(_: *mut lua_State, _: *const c_char, _: usize) -> i16 {
    0
}

/// The scope, the object and the address of the name.
type Operands<'a> = Option<(&'a mut Scope<'a>, Obj, usize)>;

/// # Safety
/// Luau must have called a metamethod on this thread, and the scope must not be kept beyond that call.
#[inline(always)]
unsafe fn operands<'a>(thread: *mut lua_State) -> Operands<'a> {
    // SAFETY: the scope is not lent while its thread runs (2, 3). The reads give null for other types.
    unsafe {
        let scope = ffi::lua_getthreaddata(thread).cast::<Scope<'_>>().as_mut()?;
        let object = object_at(thread, 1)?;
        Some((scope, object, ffi::lua_tostringatom(thread, 2, ptr::null_mut()).addr()))
    }
}

/// # Safety
/// As for `operands`, with the userdata of an object and the instruction's spare bits.
#[inline(always)]
unsafe fn direct_operands<'a>(
    thread: *mut lua_State,
    userdata: *mut c_void,
    number: *mut u16,
) -> Operands<'a> {
    // SAFETY: as in `operands`. Luau has checked the tag, so the userdata holds a handle's bits.
    unsafe {
        let Some(at) = (*number).checked_sub(1) else {
            std::hint::cold_path();
            let (scope, object, name) = operands(thread)?;
            *number = scope.vm.machine.names.borrow_mut().number(name);
            return Some((scope, object, name));
        };
        let scope = ffi::lua_getthreaddata(thread).cast::<Scope<'_>>().as_mut()?;
        let name = *scope.vm.machine.names.borrow().addresses.get(usize::from(at))?;
        Some((scope, Obj::from_bits(*userdata.cast()), name))
    }
}

/// Pushes the member.
///
/// # Safety
/// The operands must be those of the running call.
#[inline(always)]
unsafe fn index(thread: *mut lua_State, operands: Operands<'_>) {
    // SAFETY: a C function has room for some values. The members are borrowed only while no Luau runs, and
    // a method's key is of this state's registry.
    unsafe {
        let Some((scope, object, name)) = operands else { return fall_back(thread, 1) };
        let machine = &scope.vm.machine;
        let found = machine.members.borrow().read(scope, object, name);
        match found {
            Some(Found::Plain(Plain::Number(number))) => ffi::lua_pushnumber(thread, number),
            Some(Found::Plain(Plain::Bool(value))) => ffi::lua_pushboolean(thread, value.into()),
            Some(Found::Object(Some(object))) => machine.handles.push(thread, object),
            Some(Found::Object(None)) => ffi::lua_pushnil(thread),
            Some(Found::Method(key)) => _ = ffi::lua_rawgeti_(thread, ffi::LUA_REGISTRYINDEX, key),
            None => fall_back(thread, 1),
        }
    }
}

/// # Safety
/// As for `index`.
#[inline(always)]
unsafe fn assign(thread: *mut lua_State, operands: Operands<'_>) {
    // SAFETY: as in `index`.
    unsafe {
        let Some((scope, object, name)) = operands else { return fall_back(thread, 0) };
        let value = match ffi::lua_type(thread, 3) {
            ffi::LUA_TNUMBER => Plain::Number(ffi::lua_tonumber(thread, 3)),
            ffi::LUA_TBOOLEAN => Plain::Bool(ffi::lua_toboolean(thread, 3) != 0),
            _ => return fall_back(thread, 0),
        };
        let written = scope.vm.machine.members.borrow().write(scope, object, name, value);
        if written.is_none() {
            fall_back(thread, 0);
        }
    }
}

/// Calls the upvalue with the arguments.
///
/// # Safety
/// As for `operands`.
#[cold]
unsafe fn fall_back(thread: *mut lua_State, results: c_int) {
    // SAFETY: a C function has room for some values, and may call and raise errors.
    unsafe {
        ffi::lua_pushvalue(thread, ffi::lua_upvalueindex(1));
        ffi::lua_insert(thread, 1);
        ffi::lua_call(thread, ffi::lua_gettop(thread) - 1, results);
    }
}

unsafe extern "C-unwind" fn any_index(thread: *mut lua_State) -> c_int {
    // SAFETY: Luau calls this as a metamethod.
    unsafe { index(thread, operands(thread)) };
    1
}

unsafe extern "C-unwind" fn any_assign(thread: *mut lua_State) -> c_int {
    // SAFETY: Luau calls this as a metamethod.
    unsafe { assign(thread, operands(thread)) };
    0
}

unsafe extern "C-unwind" fn direct_index(
    thread: *mut lua_State,
    userdata: *mut c_void,
    _atom: c_int,
    number: *mut u16,
    _tag: c_int,
) {
    // SAFETY: Luau calls this in the metamethod's place and frame.
    unsafe { index(thread, direct_operands(thread, userdata, number)) }
}

unsafe extern "C-unwind" fn direct_assign(
    thread: *mut lua_State,
    userdata: *mut c_void,
    _atom: c_int,
    number: *mut u16,
    _tag: c_int,
) {
    // SAFETY: Luau calls this in the metamethod's place and frame.
    unsafe { assign(thread, direct_operands(thread, userdata, number)) }
}
