//! Classes of uclass whose behaviour is written in [Luau](https://luau.org).
//!
//! A class in a file names its script, and loading the file is all it takes. The script's state is the
//! class's properties, so templates, undo, saves and replication cover it.
//!
//! ```
//! use uclass_asset::{FileExt, MemoryFiles};
//! use uclass_core::{Object, Objects, Value};
//! use uclass_script::ScriptExt;
//!
//! let files = MemoryFiles::new();
//! files.insert("bell.toml", r#"
//!     format = 2
//!     [classes.Bell]
//!     parent = "Object"
//!     script = "bell.luau"
//!     properties.rings = { type = "u32" }
//!     [objects.Tenor]
//!     class = "Bell"
//! "#);
//! files.insert("bell.luau", r#"
//!     local Bell = { functions = { ring = { "times: u32", returns = "u32" } } }
//!     function Bell:ring(times)
//!         self.rings += times
//!         return self.rings
//!     end
//!     return Bell
//! "#);
//! let mut objects = Objects::new();
//! objects.set_file_source(files);
//! let tenor = objects.load_object::<Object>("bell.toml#Tenor")?;
//! assert_eq!(objects.call_function(tenor, "ring", &[Value::Int(3)])?, Value::Int(3));
//! assert!(objects.take_script_errors().is_empty());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Games depend on the `uclass` crate, whose feature `script` re-exports this one. It uses only the public
//! API of the others.

// From the bottom up:
//
// | Module | Job |
// |---|---|
// | `machine` | Runs Luau on a budget, and answers its commonest reads and writes. All the unsafe code |
// | `datum`, `convert` | A script's value without Luau, and the ways from there to Luau and to properties |
// | `held` | Gives a place that is assigned over its old value to keep |
// | `host` | All that a script can ask of the game |
// | `standard.luau`, `loops` | Make Luau's library and loops pay for their work, and repeat on every run |
// | `vm`, `prelude.luau` | The sandbox, and the one gate through which a script asks |
// | `calls`, `waits` | From a hook to a function, and from a function that waits to a task |
// | `bytecode`, `constants` | See to it that a file keeps nothing that can change |
// | `modules`, `classes` | From files to tables, and from a table to a class's behaviour |

#[cfg(not(target_pointer_width = "64"))]
compile_error!(
    "scripts need a 64-bit target, since an object's handle is a pointer-sized key in Luau"
);

mod budget;
mod bytecode;
mod calls;
mod classes;
mod constants;
mod convert;
mod datum;
mod definitions;
mod error;
mod held;
mod host;
mod loops;
mod machine;
mod members;
mod modules;
mod scope;
mod store;
mod vm;
mod waits;

pub use budget::ScriptBudget;
pub use error::ScriptError;
pub use store::ScriptExt;
