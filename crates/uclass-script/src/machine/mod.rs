//! Running Luau through its raw API, on the three paths that every tick takes: into a function, from
//! there to a property, and to the meter. All else goes through mlua's safe API.
//!
//! Invariants:
//! 1. The state and the cells of a `Machine` are used only under mlua's lock. Luau holds that while it
//!    calls back.
//! 2. A thread's data is null, or points to the `Scope` of the `resume` that is running the thread. Scripts
//!    cannot make threads or resume them, so only that `resume` has the pointer.
//! 3. While a `&mut Scope` is lent out, its thread's data is null.
//! 4. A `Coroutine` is of this machine's state, and is new, yielded or finished. The first value of its
//!    stack is an array of recent [`Handles`], and unless it has yielded there is no other.

#![allow(unsafe_code)]

mod access;
mod handles;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr;

use mlua::{Function, Lua, MultiValue, RegistryKey, Thread, Value, ffi, lua_State};
use uclass_core::Obj;

use self::access::Names;
use self::handles::{Handles, object_at};
use crate::budget::{Halt, LARGE, Meter};
use crate::error::Call;
use crate::members::Members;
use crate::scope::Scope;
use crate::{ScriptBudget, ScriptError};

/// The name of the chunk whose frames a stack leaves out.
pub(crate) const PRELUDE: &str = "[prelude]";

/// So many values fit on the stack of a thread that is new or has finished.
const FREE_STACK: c_int = 16;

const BYTES_PER_VALUE: c_int = 16;

/// So many calls of a stack are reported.
const MOST_CALLS: usize = 16;

/// A Luau state with a meter.
pub(crate) struct Machine {
    meter: Meter,
    members: RefCell<Members>,
    names: RefCell<Names>,
    /// By account, the threads that have finished, to run the next calls on. A thread charges all that it
    /// allocates to the account that it was made for.
    idle: RefCell<[Vec<Coroutine>; 256]>,
    /// The account of each script.
    accounts: RefCell<BTreeMap<String, u8>>,
    handles: Handles,
    /// Copies a table and drops the copy. Luau tells in no other way how many slots a search may pass.
    pub(crate) weigh: Function,
    pub(crate) lua: Lua,
}

// SAFETY: all its parts are `Send`, and the cells are used under a lock (1).
unsafe impl Sync for Machine {}

/// A thread that can be resumed.
pub(crate) struct Coroutine(Thread);

/// How a stretch of a function has ended.
pub(crate) enum Outcome {
    /// With its first result.
    Returned(Value),
    Yielded(Box<Yielded>),
    Failed(Box<ScriptError>),
}

pub(crate) struct Yielded {
    pub(crate) coroutine: Coroutine,
    pub(crate) values: Vec<Value>,
    pub(crate) stack: Vec<Call>,
}

/// What to run.
pub(crate) enum Entry<'a> {
    /// A function, with the scope's object unless that is null, and then the arguments.
    Function(&'a RegistryKey),
    Suspended(Coroutine),
}

impl Machine {
    pub(crate) fn new(lua: Lua) -> mlua::Result<Machine> {
        // SAFETY: the state is live.
        lua.exec_raw_lua(|raw| unsafe {
            let callbacks = ffi::lua_callbacks(raw.state());
            (*callbacks).interrupt = Some(interrupt);
            (*callbacks).onallocate = Some(allocated);
            (*callbacks).useratom = Some(access::atom);
        });
        // SAFETY: it checks its argument.
        let weigh = unsafe { lua.create_c_function(weigh)? };
        let (handles, (meter, members, names, accounts)) =
            (Handles::new(&lua)?, Default::default());
        let idle = RefCell::new([const { Vec::new() }; 256]);
        Ok(Machine { meter, members, names, idle, accounts, handles, weigh, lua })
    }

    /// Luau has 255 accounts, so further scripts share them.
    pub(crate) fn account_of(&self, script: &str) -> u8 {
        self.lua.exec_raw_lua(|_| {
            let mut accounts = self.accounts.borrow_mut();
            let next = (accounts.len() % 255) as u8 + 1;
            let account = *accounts.entry(script.into()).or_insert(next);
            self.meter.accounts.set(accounts.len().min(255));
            account
        })
    }

    /// A function's position in its file's bytecode, unless it is native, and the values that it has captured.
    pub(crate) fn inside(&self, function: &Function) -> mlua::Result<(Option<usize>, MultiValue)> {
        let mut position = None;
        // SAFETY: mlua protects the call, whose one argument is a function. Zeros are a valid record, and
        // each value gets room before it is pushed.
        let captured = unsafe {
            self.lua.exec_raw(function, |state| {
                let mut info: ffi::lua_Debug = std::mem::zeroed();
                ffi::lua_getinfo(state, -1, c"pu".as_ptr(), &raw mut info);
                position = info.bytecodeid.try_into().ok();
                ffi::lua_rawcheckstack(state, c_int::from(info.nupvals));
                (1..=info.nupvals).for_each(|at| _ = ffi::lua_getupvalue(state, 1, at.into()));
                ffi::lua_remove(state, 1);
            })
        }?;
        Ok((position, captured))
    }

    /// What a script has for the object.
    pub(crate) fn value_of(&self, object: Obj) -> mlua::Result<Value> {
        // SAFETY: mlua protects the call, and the userdata is its one result.
        unsafe {
            self.lua.exec_raw((), |state| {
                ffi::lua_rawcheckstack(state, 4);
                self.handles.push(state, object);
            })
        }
    }

    /// The object that a value stands for, if it is one.
    pub(crate) fn object_in(&self, value: &Value) -> Option<Obj> {
        // SAFETY: the state is live, and gets room for the value, which is taken off again.
        self.lua.exec_raw_lua(|raw| unsafe {
            (value.is_userdata() && ffi::lua_checkstack(raw.state(), 1) != 0).then_some(())?;
            raw.push_value(value).ok()?;
            let object = object_at(raw.state(), -1);
            ffi::lua_pop(raw.state(), 1);
            object
        })
    }

    pub(crate) fn with_meter<R>(&self, work: impl FnOnce(&Meter) -> R) -> R {
        self.lua.exec_raw_lua(|_| work(&self.meter))
    }

    pub(crate) fn with_members<R>(&self, work: impl FnOnce(&mut Members) -> R) -> R {
        self.lua.exec_raw_lua(|_| work(&mut self.members.borrow_mut()))
    }

    pub(crate) fn set_budget(&self, budget: ScriptBudget) {
        self.with_meter(|meter| {
            meter.budget.set(budget);
            self.handles.fit(budget.hard_memory_limit());
        });
        self.lua.set_memory_limit(budget.hard_memory_limit()).expect("mlua has made the allocator");
        self.collect();
    }

    /// Frees all garbage, and gives the bytes that are left.
    pub(crate) fn collect(&self) -> usize {
        self.lua.exec_raw_lua(|raw| {
            // SAFETY: the state is live.
            let live = unsafe { collect(raw.state()) };
            self.meter.collected(live);
            live
        })
    }

    /// Runs a function until it ends or yields.
    ///
    /// # Panics
    /// If Rust code that it has called did.
    #[inline]
    pub(crate) fn resume(scope: &mut Scope<'_>, entry: Entry<'_>, arguments: &[Value]) -> Outcome {
        let (machine, account) = (&scope.vm.machine, scope.run.tab.account);
        machine.lua.exec_raw_lua(|raw| {
            let (coroutine, function) = match entry {
                Entry::Suspended(coroutine) => (coroutine, None),
                Entry::Function(function) => match machine.idle_coroutine(account, function) {
                    Some(coroutine) => (coroutine, Some(function)),
                    None => return machine.out_of_memory(Vec::new()),
                },
            };
            let (caller, thread) = (raw.state(), coroutine.0.state());
            let object = Some(scope.run.object).filter(|own| function.is_some() && !own.is_null());
            let count = c_int::try_from(arguments.len()).unwrap_or(c_int::MAX - FREE_STACK);
            // SAFETY: both threads are live (4), and have or get room before anything is pushed. The keys
            // are of this state. No value that we make is an error, the one kind whose push allocates.
            let (status, (tab, halt)) = unsafe {
                let has_room = function.is_some() && count + 4 <= FREE_STACK;
                if !has_room && ffi::lua_checkstack(thread, count + 4) == 0 {
                    return machine.out_of_memory(Vec::new());
                }
                function
                    .inspect(|key| _ = ffi::lua_rawgeti_(thread, ffi::LUA_REGISTRYINDEX, key.id()));
                let push = |value: &Value| match *value {
                    Value::Number(number) => {
                        ffi::lua_pushnumber(thread, number);
                        Some(())
                    }
                    _ => {
                        (ffi::lua_checkstack(caller, 1) != 0).then_some(())?;
                        raw.push_value(value).ok().map(|()| ffi::lua_xmove(caller, thread, 1))
                    }
                };
                // Nothing catches an error here, so a new userdata is made through mlua.
                let push_object = |object| match machine.handles.push_from(thread, 1, object) {
                    true => Some(()),
                    false => {
                        let value = machine.value_of(object).ok()?;
                        // That may have made a longer array.
                        machine.handles.push_array(thread);
                        ffi::lua_replace(thread, 1);
                        push(&value)
                    }
                };
                if object
                    .map_or(Some(()), push_object)
                    .and_then(|()| arguments.iter().try_for_each(push))
                    .is_none()
                {
                    return machine.out_of_memory(Vec::new());
                }

                let outer = machine.meter.enter(ffi::lua_totalbytes(thread, -1), scope.run.tab);
                ffi::lua_setthreaddata(thread, ptr::from_mut(scope).cast());
                let leave = || {
                    ffi::lua_setthreaddata(thread, ptr::null_mut());
                    machine.meter.leave(outer)
                };
                let on_panic = scopeguard::guard((), |()| drop(leave()));
                let status =
                    ffi::lua_resume_(thread, caller, count + c_int::from(object.is_some()));
                scopeguard::ScopeGuard::into_inner(on_panic);
                (status, leave())
            };
            scope.run.tab = tab;
            // SAFETY: the thread has a value to move, and the caller gets room for it.
            let pop = || unsafe {
                assert!(ffi::lua_checkstack(caller, 1) != 0, "a C function has room for a value");
                ffi::lua_xmove(thread, caller, 1);
                raw.pop_value()
            };
            // SAFETY: the thread is live. After an error its frames are still there to be read.
            let (results, stack) = unsafe { (ffi::lua_gettop(thread), || stack_of(thread)) };
            match (halt.map(|halt| *halt), status) {
                (None, ffi::LUA_OK) => {
                    let first = (1..results).fold(Value::Nil, |_, _| pop());
                    machine.idle.borrow_mut()[usize::from(account)].push(coroutine);
                    Outcome::Returned(first)
                }
                (None, ffi::LUA_YIELD) => {
                    let mut values = Vec::from_iter((0..results).map(|_| pop()));
                    values.reverse();
                    Outcome::Yielded(Box::new(Yielded { values, stack: stack(), coroutine }))
                }
                (None, ffi::LUA_ERRMEM) => {
                    let stack = stack();
                    drop(coroutine);
                    machine.out_of_memory(stack)
                }
                (None, _) => {
                    Outcome::Failed(Box::new(ScriptError::new(&describe(&pop()), stack())))
                }
                (Some(Halt::Spent(error)), _) => {
                    drop(coroutine);
                    machine.collect();
                    Outcome::Failed(Box::new(error))
                }
                (Some(Halt::Panic(panic)), _) => std::panic::resume_unwind(panic),
            }
        })
    }

    #[inline]
    fn idle_coroutine(&self, account: u8, function: &RegistryKey) -> Option<Coroutine> {
        let idle = self.idle.borrow_mut()[usize::from(account)].pop();
        idle.or_else(|| self.new_coroutine(account, function))
    }

    #[cold]
    fn new_coroutine(&self, account: u8, function: &RegistryKey) -> Option<Coroutine> {
        let charge_to = |account: u8| {
            // SAFETY: the state is live, and Luau has a category for each `u8`.
            self.lua.exec_raw_lua(|raw| unsafe { ffi::lua_setmemcat(raw.state(), account.into()) });
        };
        // A thread takes over the account of the one that makes it.
        charge_to(account);
        let thread = self.lua.registry_value(function).and_then(|own| self.lua.create_thread(own));
        charge_to(self.meter.tab.get().account);
        let thread = thread.ok()?;
        // SAFETY: the thread is live, and has only the function, which `resume` pushes itself.
        unsafe {
            ffi::lua_settop(thread.state(), 0);
            self.handles.push_array(thread.state());
        }
        Some(Coroutine(thread))
    }

    #[cold]
    fn out_of_memory(&self, stack: Vec<Call>) -> Outcome {
        self.collect();
        Outcome::Failed(Box::new(ScriptError::new(&self.meter.excess_of_memory(), stack)))
    }

    /// Lends a function that Luau has called the scope of the running script, if there is one.
    pub(crate) fn with_scope<R>(lua: &Lua, work: impl FnOnce(&mut Scope<'_>) -> R) -> Option<R> {
        lua.exec_raw_lua(|raw| {
            let thread = raw.state();
            // SAFETY: the thread is live. Its scope is not lent (3), and outlives this call (2).
            unsafe {
                let data = ffi::lua_getthreaddata(thread);
                ffi::lua_setthreaddata(thread, ptr::null_mut());
                scopeguard::defer!(ffi::lua_setthreaddata(thread, data));
                let scope = data.cast::<Scope<'_>>().as_mut()?;
                // The game may redefine any class meanwhile.
                scope.last_used = None;
                Some(work(scope))
            }
        })
    }

    /// The stack of the script that has called into Rust.
    pub(crate) fn stack(&self) -> Vec<Call> {
        // SAFETY: the state is live.
        self.lua.exec_raw_lua(|raw| unsafe { stack_of(raw.state()) })
    }
}

fn describe(error: &Value) -> String {
    match error {
        Value::String(message) => message.to_string_lossy(),
        Value::Error(error) => error.to_string(),
        other => format!("it has raised a {} as an error", other.type_name()),
    }
}

/// Runs a whole collection, and gives the bytes that are left.
///
/// # Safety
/// The state must be live.
unsafe fn collect(state: *mut lua_State) -> usize {
    /// A collection shrinks stacks and tables, for which the allocator may refuse memory.
    unsafe extern "C-unwind" fn protected(state: *mut lua_State) -> c_int {
        // SAFETY: Luau passes a live state.
        unsafe { ffi::lua_gc(state, ffi::LUA_GCCOLLECT, 0) };
        0
    }
    // SAFETY: a failed call leaves one value, its error, in the room that has been made.
    unsafe {
        if ffi::lua_checkstack(state, 3) != 0
            && ffi::lua_cpcall(state, protected, ptr::null_mut()) != 0
        {
            ffi::lua_pop(state, 1);
        }
        ffi::lua_gc(state, ffi::LUA_GCSTOP, 0);
        ffi::lua_totalbytes(state, -1)
    }
}

/// The calls of scripts on a thread, the innermost first.
///
/// # Safety
/// The thread must be live.
unsafe fn stack_of(thread: *mut lua_State) -> Vec<Call> {
    // SAFETY: the record is plain data, for which zeros are valid. Luau fills it with null or with
    // strings that end in a zero and live as long as the frame.
    unsafe {
        let text = |text: *const c_char| match text.is_null() {
            true => String::new(),
            false => CStr::from_ptr(text).to_string_lossy().into_owned(),
        };
        let calls = (0..ffi::lua_stackdepth(thread)).filter_map(|level| {
            let mut info: ffi::lua_Debug = std::mem::zeroed();
            ffi::lua_getinfo(thread, level, c"sln".as_ptr(), &raw mut info);
            let line = u32::try_from(info.currentline).ok()?;
            let file = text(info.source).strip_prefix('@')?.to_owned();
            (file != PRELUDE).then(|| Call { file, line, function: text(info.name) })
        });
        calls.take(MOST_CALLS).collect()
    }
}

/// Luau calls this at each call, return and round of a loop.
unsafe extern "C-unwind" fn interrupt(thread: *mut lua_State, collector_state: c_int) {
    // SAFETY: Luau passes a live thread, whose scope is not lent while it runs (2, 3). Outside the
    // collector, an interrupt may use the API and raise an error.
    unsafe {
        let scope = ffi::lua_getthreaddata(thread).cast::<Scope<'_>>().as_ref();
        let Some(scope) = scope.filter(|_| collector_state < 0) else { return };
        let (meter, depth) = (&scope.vm.machine.meter, ffi::lua_stackdepth(thread));
        // At a call or a return, these include all the values that are passed.
        meter.note_size(ffi::lua_gettop(thread) * BYTES_PER_VALUE);
        if meter.step(ffi::lua_totalbytes(thread, -1), depth) {
            return;
        }
        std::hint::cold_path();
        let own_bytes = || ffi::lua_totalbytes(thread, meter.tab.get().account.into());
        let is_full = || meter.is_over_its_share(own_bytes, || collect(thread));
        let excess = meter.excess(depth).or_else(|| is_full().then(|| meter.excess_of_memory()));
        let Some(excess) = excess else { return };
        meter.halt(Halt::Spent(ScriptError::new(&excess, stack_of(thread))));
        ffi::lua_rawcheckstack(thread, 1);
        ffi::lua_pushnil(thread);
        ffi::lua_error(thread)
    }
}

/// Luau calls this after each allocation.
unsafe extern "C-unwind" fn allocated(
    thread: *mut lua_State,
    _block: *mut c_void,
    old_bytes: usize,
    new_bytes: usize,
    _account: u8,
    kind: c_int,
    _tag: c_int,
) {
    if new_bytes < LARGE {
        return;
    }
    // SAFETY: Luau passes a live thread, whose data is null or a scope (2). Only its `vm` is read, which
    // no one who has the scope changes.
    let vm = unsafe {
        let scope = ffi::lua_getthreaddata(thread).cast::<Scope<'_>>();
        if scope.is_null() { return } else { (*scope).vm }
    };
    vm.machine.meter.note_block(old_bytes, new_bytes);
    if kind == ffi::LUA_TSTRING {
        vm.machine.meter.note_size(new_bytes);
    }
}

unsafe extern "C-unwind" fn weigh(thread: *mut lua_State) -> c_int {
    // SAFETY: Luau calls this with room for a value, and it may raise an error.
    unsafe {
        if ffi::lua_type(thread, 1) == ffi::LUA_TTABLE {
            ffi::lua_clonetable(thread, 1);
        }
    }
    0
}
