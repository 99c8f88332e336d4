//! The list of workloads. The ratios that uclass must reach are in `targets.txt`.

use anyhow::{Context, Result};

use crate::contest::Contestant;
use crate::edit::Layout::{Adjacent, Scattered};
use crate::net::Changing;
use crate::spawn::Memory::{Fresh, Reused};
use crate::{access, compile, edit, files, gc, level, net, path, script, spawn, tick, worlds};

/// A piece of work that several contestants do alike.
pub struct Workload {
    pub name: &'static str,
    pub unit: &'static str,
    /// The contestants to divide by each other, where uclass is not one beside all the rest.
    pub pairs: &'static [Pair],
    pub contestants: fn() -> Result<Vec<Contestant>>,
}

pub type Pair = (&'static str, &'static str);

const fn row(
    name: &'static str,
    unit: &'static str,
    contestants: fn() -> Result<Vec<Contestant>>,
) -> Workload {
    Workload { name, unit, pairs: &[], contestants }
}

impl Workload {
    const fn comparing(self, pairs: &'static [Pair]) -> Workload {
        Workload { pairs, ..self }
    }
}

const INSTANCES: usize = 100_000;

/// Times for each instance reached: the large store beside the small, and few instances beside many.
const EDIT_PAIRS: &[Pair] = &[
    ("set_100_1m", "set_100_100k"),
    ("set_10k_1m", "set_10k_100k"),
    ("set_100_1m", "set_10k_1m"),
    ("add_100_1m", "add_100_100k"),
    ("add_10k_1m", "add_10k_100k"),
    ("add_100_1m", "add_10k_1m"),
];

pub const WORKLOADS: &[Workload] = &[
    row("spawn_flat", "ns", || Ok(spawn::flat(Reused, INSTANCES))),
    row("spawn_flat_cold", "ns", || Ok(spawn::flat(Fresh, INSTANCES))),
    row("spawn_flat_batch", "ns", || Ok(spawn::flat_batch(Reused, INSTANCES))),
    row("spawn_flat_batch_cold", "ns", || Ok(spawn::flat_batch(Fresh, INSTANCES))),
    row("spawn_tree", "ns", || Ok(spawn::tree(Reused, INSTANCES))),
    row("spawn_tree_cold", "ns", || Ok(spawn::tree(Fresh, INSTANCES))),
    row("spawn_tree_batch", "ns", || Ok(spawn::tree_batch(Reused, INSTANCES))),
    row("spawn_tree_batch_cold", "ns", || Ok(spawn::tree_batch(Fresh, INSTANCES))),
    row("spawn_tree_watched", "ns", || Ok(spawn::tree_watched(INSTANCES))),
    row("spawn_tree_list", "ns", || Ok(spawn::tree_list(INSTANCES))),
    row("spawn_knight", "ns", || Ok(spawn::knight(INSTANCES))),
    row("spawn_actor", "ns", || Ok(spawn::actor(Reused, INSTANCES))),
    row("spawn_actor_cold", "ns", || Ok(spawn::actor(Fresh, INSTANCES))),
    row("destroy_tree", "ns", || Ok(spawn::destroy_tree(INSTANCES))),
    row("memory_tree", "B", || Ok(spawn::memory_tree(INSTANCES))),
    row("access", "ns", || Ok(access::contestants(INSTANCES))),
    row("path", "ns", path::contestants),
    row("tick", "ns", || tick::contestants(INSTANCES)),
    row("tick_watched", "ns", || tick::watched(INSTANCES)),
    row("for_each", "ns", || Ok(tick::for_each::contestants(INSTANCES))),
    row("tick_parallel", "ns", || tick::parallel::contestants(INSTANCES)),
    row("script_tick", "ns", script::contestants),
    row("save", "ms", files::save),
    row("load", "ms", files::load),
    row("save_mixed", "ms", files::save_mixed),
    row("load_mixed", "ms", files::load_mixed),
    row("stream_slice", "ms", worlds::streaming::contestants),
    row("save_game", "ms", worlds::saves::save),
    row("restore_game", "ms", worlds::saves::restore),
    row("net_idle", "us", || net::frame(Changing::None)),
    row("net_few", "us", || net::frame(Changing::Few)),
    row("net_all", "us", || net::frame(Changing::All)),
    row("net_bytes", "B", net::bytes),
    row("net_crowd", "ms", net::crowd::frame),
    row("net_crowd_memory", "MB", net::crowd::memory),
    row("file_time_scaling", "ns", files::time_scaling).comparing(&[
        ("save_ucb_100k", "save_ucb_10k"),
        ("load_ucb_100k", "load_ucb_10k"),
        ("save_toml_100k", "save_toml_10k"),
        ("load_toml_100k", "load_toml_10k"),
    ]),
    row("file_memory_scaling", "B", files::memory_scaling)
        .comparing(&[("ucb_100k", "ucb_10k"), ("toml_100k", "toml_10k")]),
    row("level_scaling", "ns", level::contestants)
        .comparing(&[("level_1m", "level_1k"), ("cached_1m", "cached_1k")]),
    row("edit_scaling", "ns", || edit::contestants(Scattered)).comparing(EDIT_PAIRS),
    row("edit_scaling_adjacent", "ns", || edit::contestants(Adjacent)).comparing(EDIT_PAIRS),
    row("gc_random", "ms", || Ok(gc::random(1_000_000))),
    row("gc_forest", "ms", || Ok(gc::forest())),
    row("gc_slice", "ms", || Ok(gc::slice::contestants())),
    row("gc_clusters", "ms", gc::clusters::contestants)
        .comparing(&[("small_on", "small_off"), ("large_on", "large_off")]),
    row("compile", "s", compile::contestants),
    // The same at other sizes.
    row("spawn_flat_10k", "ns", || Ok(spawn::flat(Reused, 10_000))),
    row("spawn_flat_1m", "ns", || Ok(spawn::flat(Reused, 1_000_000))),
    row("spawn_tree_1k", "ns", || Ok(spawn::tree(Reused, 1_000))),
    row("spawn_tree_10k", "ns", || Ok(spawn::tree(Reused, 10_000))),
    row("spawn_knight_1k", "ns", || Ok(spawn::knight(1_000))),
    row("spawn_knight_10k", "ns", || Ok(spawn::knight(10_000))),
    row("spawn_actor_1k", "ns", || Ok(spawn::actor(Reused, 1_000))),
    row("spawn_actor_10k", "ns", || Ok(spawn::actor(Reused, 10_000))),
    row("destroy_tree_1k", "ns", || Ok(spawn::destroy_tree(1_000))),
    row("destroy_tree_10k", "ns", || Ok(spawn::destroy_tree(10_000))),
    row("access_10k", "ns", || Ok(access::contestants(10_000))),
    row("access_1m", "ns", || Ok(access::contestants(1_000_000))),
    row("tick_10k", "ns", || tick::contestants(10_000)),
    row("tick_1m", "ns", || tick::contestants(1_000_000)),
    row("gc_random_10k", "ms", || Ok(gc::random(10_000))),
    row("gc_random_100k", "ms", || Ok(gc::random(100_000))),
];

pub fn find(name: &str) -> Result<&'static Workload> {
    let found = WORKLOADS.iter().find(|workload| workload.name == name);
    found.with_context(|| format!("`{name}` is not a workload"))
}

/// Selects the workloads whose names end in a size.
const SCALING: &str = "scaling";

/// The named workloads and their cold forms, each once and in the list's order; all for no name.
pub fn select(names: &[&str]) -> Result<Vec<&'static Workload>> {
    for name in names.iter().filter(|&&name| name != SCALING) {
        find(name)?;
    }
    let wanted = |workload: &&Workload| {
        let is_scaled =
            ["_1k", "_10k", "_100k", "_1m"].iter().any(|size| workload.name.ends_with(size));
        let group = if is_scaled { SCALING } else { workload.name.trim_end_matches("_cold") };
        names.is_empty() || names.contains(&workload.name) || names.contains(&group)
    };
    Ok(WORKLOADS.iter().filter(wanted).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn selected(names: &[&str]) -> Vec<&'static str> {
        select(names).unwrap().iter().map(|workload| workload.name).collect()
    }

    #[test]
    fn a_spawn_workload_brings_its_cold_form() {
        assert_eq!(selected(&["path", "spawn_tree"]), ["spawn_tree", "spawn_tree_cold", "path"]);
        assert_eq!(selected(&["spawn_tree_cold"]), ["spawn_tree_cold"]);
        assert_eq!(selected(&[]).len(), WORKLOADS.len());
    }

    #[test]
    fn scaling_stands_for_each_size() {
        let sizes = ["spawn_flat_10k", "spawn_flat_1m", "spawn_tree_1k"];
        assert_eq!(selected(&["scaling"])[..3], sizes);
        assert!(!selected(&["scaling"]).contains(&"level_scaling"));
    }

    #[test]
    fn an_unknown_name_is_an_error() {
        let error = select(&["tick", "tock"]).err().unwrap();
        assert_eq!(error.to_string(), "`tock` is not a workload");
    }
}
