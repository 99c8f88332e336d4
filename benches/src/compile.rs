//! A debug build of a program with many registered classes.
//!
//! Each contestant has a package of its own under `target/`. Its dependencies are built in the round
//! that warms up, so the time is that of expanding, compiling and linking the program alone.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::contest::{Contestant, time};

const CLASSES: usize = 200;
const FIELD_TYPES: [&str; 10] =
    ["f32", "u32", "bool", "i64", "String", "Vec<u32>", "[f32; 3]", "Option<u32>", "f64", "u8"];

pub fn contestants() -> Result<Vec<Contestant>> {
    Ok(vec![building("uclass", uclass())?, building("bevy", bevy())?])
}

/// It prints how many of its classes are registered, and how many fields those have.
struct Program {
    dependency: &'static str,
    source: String,
}

fn uclass() -> Program {
    let main = r#"
fn main() {
    let objects = uclass::Objects::new();
    let own = || objects.classes().filter(|class| class.name().starts_with("Sample"));
    let fields: usize = own().map(|class| class.property_link().count()).sum();
    println!("{} {fields}", own().count());
}"#;
    Program {
        dependency: r#"uclass = { path = "../../../../crates/uclass", default-features = false, features = ["linkme"] }"#,
        source: structs("uclass::UClass") + main,
    }
}

fn bevy() -> Program {
    let register = |class| format!("    registry.register::<Sample{class}>();\n");
    let registrations: String = (0..CLASSES).map(register).collect();
    let main = format!(
        r#"
fn main() {{
    let mut registry = bevy_reflect::TypeRegistry::empty();
{registrations}
    let own = || registry.iter().filter_map(|it| it.type_info().as_struct().ok());
    let fields: usize = own().map(|class| class.field_len()).sum();
    println!("{{}} {{fields}}", own().count());
}}"#
    );
    Program {
        dependency: r#"bevy_reflect = { version = "*", default-features = false, features = ["std"] }"#,
        source: structs("bevy_reflect::Reflect") + &main,
    }
}

fn structs(derive: &str) -> String {
    let mut text = String::new();
    for class in 0..CLASSES {
        let _ = writeln!(text, "#[derive({derive}, Default)]\npub struct Sample{class} {{");
        for (field, ty) in FIELD_TYPES.iter().enumerate() {
            let _ = writeln!(text, "    pub field_{field}: {ty},");
        }
        text += "}\n";
    }
    text
}

fn building(name: &'static str, program: Program) -> Result<Contestant> {
    let folder = lay_out(name, program.dependency).context("cannot write the package")?;
    Ok(Contestant::new(name, move || {
        fs::write(folder.join("src/main.rs"), &program.source)?;
        let mut build = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
        build.args(["build", "--color=never", "--target-dir=target"]).current_dir(&folder);
        let (elapsed, output) = time(build.env("CARGO_INCREMENTAL", "0"), |build| build.output());
        let output = output.context("cannot start cargo")?;
        let log = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "the build failed:\n{log}");
        ensure!(log.contains("Compiling sample"), "the program was not built again:\n{log}");

        let printed = Command::new(folder.join("target/debug/sample")).output()?.stdout;
        let printed = String::from_utf8_lossy(&printed);
        let expected = format!("{CLASSES} {}", CLASSES * FIELD_TYPES.len());
        ensure!(printed.trim() == expected, "it has `{printed}` classes and fields");
        Ok(elapsed.as_secs_f64())
    }))
}

/// Writes all but the source. The lock file gives it the versions that the other workloads use.
fn lay_out(name: &str, dependency: &str) -> Result<PathBuf> {
    let benches = Path::new(env!("CARGO_MANIFEST_DIR"));
    let folder = benches.join("target/compile").join(name);
    fs::create_dir_all(folder.join("src"))?;
    let package = "[package]\nname = \"sample\"\nedition = \"2024\"\n\n[workspace]\n";
    fs::write(folder.join("Cargo.toml"), format!("{package}\n[dependencies]\n{dependency}\n"))?;
    fs::copy(benches.join("Cargo.lock"), folder.join("Cargo.lock"))?;
    Ok(folder)
}
