//! The README's first program, in crates that have `uclass` as their only dependency.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result};

use super::Scratch;
use crate::workspace::output_of;

pub(super) fn run_from_packages(scratch: &Scratch) -> Result<()> {
    let facade = scratch.workspace.published.iter().find(|it| it.name == "uclass");
    let source = format!("version = '{}'", facade.context("uclass is not published")?.version);
    run(scratch, "packages", &source, &scratch.patches())
}

/// Commits the working tree to a repository of its own, and depends on that.
pub(super) fn run_from_git(scratch: &Scratch) -> Result<()> {
    let repository = scratch.folder.join("uclass.git");
    let git = |args: &[&str]| {
        let mut git = Command::new("git");
        git.current_dir(crate::workspace_root()).env("GIT_DIR", &repository);
        // A hook's index is the checkout's, and a user's settings may sign commits or run hooks.
        git.env_remove("GIT_INDEX_FILE").env("GIT_CONFIG_GLOBAL", scratch.folder.join("none"));
        output_of(git.args(["-c", "user.name=xtask", "-c", "user.email="]).args(args))
    };
    git(&["init", "--quiet", "--bare", "--initial-branch=main"])?;
    git(&["--work-tree=.", "add", "--all"])?;
    git(&["--work-tree=.", "commit", "--quiet", "--message=The working tree"])?;

    let path = repository.to_string_lossy().replace('\\', "/");
    run(scratch, "git", &format!("git = \"file:///{}\"", path.trim_start_matches('/')), "")
}

/// Runs the program with the dependency under its own name, and under another.
fn run(scratch: &Scratch, origin: &str, source: &str, tables: &str) -> Result<()> {
    let program = first_program()?;
    let names = ["uclass", "engine"];
    let members = names.map(|name| format!("with-{name}"));
    let workspace = scratch.new_workspace(&format!("from-{origin}"), &members, tables)?;
    for (name, member) in names.iter().zip(&members) {
        let rename = if *name == "uclass" { "" } else { ", package = 'uclass'" };
        let manifest = format!(
            "[package]\nname = '{member}'\nedition = '2024'\n\n\
             [dependencies]\n{name} = {{ {source}{rename} }}\n"
        );
        let folder = workspace.join(member);
        fs::create_dir_all(folder.join("src"))?;
        fs::write(folder.join("Cargo.toml"), manifest)?;
        fs::write(folder.join("src/main.rs"), program.replace("uclass::", &format!("{name}::")))?;
    }
    for (name, member) in names.iter().zip(&members) {
        let subject = format!("the README's program, with uclass from {origin} as `{name}`,");
        output_of(scratch.cargo(&workspace, "run").args(["--package", member]))
            .with_context(|| format!("{subject} fails"))?;
        println!("ok  {subject} runs");
    }
    Ok(())
}

fn first_program() -> Result<String> {
    let readme = fs::read_to_string(crate::workspace_root().join("README.md"))?;
    let block = readme.split_once("\n```rust").and_then(|(_, rest)| rest.split_once("\n```"));
    let (_, program) =
        block.and_then(|(block, _)| block.split_once('\n')).context("the README has no program")?;
    Ok(format!("#![forbid(unsafe_code)]\n{program}\n"))
}
