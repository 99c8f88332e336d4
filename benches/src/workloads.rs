//! The list of workloads, with the ratios that uclass must reach.

use anyhow::{Context, Result};

use crate::contest::Contestant;
use crate::edit::Layout::{Adjacent, Scattered};
use crate::net::Changing;
use crate::payload::PARTS;
use crate::spawn::Memory::{Fresh, Reused};
use crate::{access, compile, edit, files, gc, level, net, path, script, spawn, tick, worlds};

/// A piece of work that several contestants do alike.
pub struct Workload {
    pub name: &'static str,
    pub unit: &'static str,
    pub ratios: &'static [Ratio],
    pub contestants: fn() -> Result<Vec<Contestant>>,
}

/// One contestant's median divided by another's.
pub struct Ratio {
    pub of: &'static str,
    pub to: &'static str,
    pub at_most: Option<f64>,
}

const fn target(at_most: f64, to: &'static str) -> Ratio {
    Ratio { of: "uclass", to, at_most: Some(at_most) }
}

const fn beside(to: &'static str) -> Ratio {
    compare("uclass", to)
}

const fn compare(of: &'static str, to: &'static str) -> Ratio {
    Ratio { of, to, at_most: None }
}

/// A workload of the same name at another size, with no target.
const fn scaled(
    name: &'static str,
    unit: &'static str,
    contestants: fn() -> Result<Vec<Contestant>>,
) -> Workload {
    const PEERS: &[Ratio] = &[beside("floor"), beside("hecs"), beside("bevy"), beside("gc-arena")];
    Workload { name, unit, ratios: PEERS, contestants }
}

const INSTANCES: usize = 100_000;
/// Objects in a tree.
const TREE: usize = 1 + PARTS;

/// Times for each instance reached: the large store beside the small, and few instances beside many.
const EDIT_RATIOS: &[Ratio] = &[
    compare("set_100_1m", "set_100_100k"),
    compare("set_10k_1m", "set_10k_100k"),
    compare("set_100_1m", "set_10k_1m"),
    compare("add_100_1m", "add_100_100k"),
    compare("add_10k_1m", "add_10k_100k"),
    compare("add_100_1m", "add_10k_1m"),
];

pub const WORKLOADS: &[Workload] = &[
    Workload {
        name: "spawn_flat",
        unit: "ns",
        ratios: &[beside("floor"), target(0.8, "hecs"), beside("bevy")],
        contestants: || Ok(spawn::flat(Reused, INSTANCES)),
    },
    Workload {
        name: "spawn_flat_cold",
        unit: "ns",
        ratios: &[beside("floor"), beside("hecs"), beside("bevy")],
        contestants: || Ok(spawn::flat(Fresh, INSTANCES)),
    },
    Workload {
        name: "spawn_flat_batch",
        unit: "ns",
        ratios: &[target(2.0, "floor")],
        contestants: || Ok(spawn::flat_batch(Reused, INSTANCES)),
    },
    Workload {
        name: "spawn_flat_batch_cold",
        unit: "ns",
        ratios: &[beside("floor")],
        contestants: || Ok(spawn::flat_batch(Fresh, INSTANCES)),
    },
    Workload {
        name: "spawn_tree",
        unit: "ns",
        ratios: &[beside("floor"), target(0.8, "hecs"), target(0.1, "bevy")],
        contestants: || Ok(spawn::tree(Reused, INSTANCES)),
    },
    Workload {
        name: "spawn_tree_cold",
        unit: "ns",
        ratios: &[beside("floor"), beside("hecs"), beside("bevy")],
        contestants: || Ok(spawn::tree(Fresh, INSTANCES)),
    },
    Workload {
        name: "spawn_tree_batch",
        unit: "ns",
        ratios: &[target(2.5, "floor")],
        contestants: || Ok(spawn::tree_batch(Reused, INSTANCES)),
    },
    Workload {
        name: "spawn_tree_batch_cold",
        unit: "ns",
        ratios: &[beside("floor")],
        contestants: || Ok(spawn::tree_batch(Fresh, INSTANCES)),
    },
    Workload {
        name: "spawn_actor",
        unit: "ns",
        ratios: &[target(0.25, "bevy")],
        contestants: || Ok(spawn::actor(Reused, INSTANCES)),
    },
    Workload {
        name: "spawn_actor_cold",
        unit: "ns",
        ratios: &[beside("bevy")],
        contestants: || Ok(spawn::actor(Fresh, INSTANCES)),
    },
    Workload {
        name: "destroy_tree",
        unit: "ns",
        ratios: &[target(1.0, "hecs"), beside("bevy")],
        contestants: || Ok(spawn::destroy_tree(INSTANCES)),
    },
    Workload {
        name: "memory_tree",
        unit: "B",
        ratios: &[beside("floor"), beside("hecs"), target(0.6, "bevy")],
        contestants: || Ok(spawn::memory_tree(INSTANCES)),
    },
    Workload {
        name: "access",
        unit: "ns",
        ratios: &[beside("floor"), beside("hecs"), target(1.5, "bevy")],
        contestants: || Ok(access::contestants(INSTANCES)),
    },
    Workload {
        name: "path",
        unit: "ns",
        ratios: &[target(0.25, "bevy")],
        contestants: path::contestants,
    },
    Workload {
        name: "tick",
        unit: "ns",
        ratios: &[target(1.5, "floor"), beside("bevy")],
        contestants: || tick::contestants(INSTANCES),
    },
    Workload {
        name: "script_tick",
        unit: "ns",
        ratios: &[target(0.6, "mlua")],
        contestants: script::contestants,
    },
    Workload {
        name: "save",
        unit: "ms",
        ratios: &[beside("floor"), target(0.2, "bevy")],
        contestants: files::save,
    },
    Workload {
        name: "load",
        unit: "ms",
        ratios: &[beside("floor"), target(0.1, "bevy")],
        contestants: files::load,
    },
    Workload {
        name: "save_mixed",
        unit: "ms",
        ratios: &[beside("floor"), target(0.2, "bevy")],
        contestants: files::save_mixed,
    },
    Workload {
        name: "load_mixed",
        unit: "ms",
        ratios: &[beside("floor"), target(0.15, "bevy")],
        contestants: files::load_mixed,
    },
    Workload {
        name: "stream_slice",
        unit: "ms",
        ratios: &[target(1.25, "floor")],
        contestants: worlds::streaming::contestants,
    },
    Workload {
        name: "save_game",
        unit: "ms",
        ratios: &[target(0.5, "level")],
        contestants: worlds::saves::save,
    },
    Workload {
        name: "restore_game",
        unit: "ms",
        ratios: &[target(2.0, "level")],
        contestants: worlds::saves::restore,
    },
    Workload {
        name: "net_idle",
        unit: "us",
        ratios: &[target(0.1, "replicon")],
        contestants: || net::frame(Changing::None),
    },
    Workload {
        name: "net_few",
        unit: "us",
        ratios: &[target(0.5, "replicon")],
        contestants: || net::frame(Changing::Few),
    },
    Workload {
        name: "net_all",
        unit: "us",
        ratios: &[target(1.0, "replicon")],
        contestants: || net::frame(Changing::All),
    },
    Workload {
        name: "net_bytes",
        unit: "B",
        ratios: &[target(0.75, "replicon")],
        contestants: net::bytes,
    },
    Workload {
        name: "net_crowd",
        unit: "ms",
        ratios: &[beside("world")],
        contestants: net::crowd::frame,
    },
    Workload {
        name: "net_crowd_memory",
        unit: "MB",
        ratios: &[beside("world")],
        contestants: net::crowd::memory,
    },
    Workload {
        name: "file_time_scaling",
        unit: "ns",
        ratios: &[
            compare("save_ucb_100k", "save_ucb_10k"),
            compare("load_ucb_100k", "load_ucb_10k"),
            compare("save_toml_100k", "save_toml_10k"),
            compare("load_toml_100k", "load_toml_10k"),
        ],
        contestants: files::time_scaling,
    },
    Workload {
        name: "file_memory_scaling",
        unit: "B",
        ratios: &[compare("ucb_100k", "ucb_10k"), compare("toml_100k", "toml_10k")],
        contestants: files::memory_scaling,
    },
    Workload {
        name: "level_scaling",
        unit: "ns",
        ratios: &[compare("level_1m", "level_1k"), compare("cached_1m", "cached_1k")],
        contestants: level::contestants,
    },
    Workload {
        name: "edit_scaling",
        unit: "ns",
        ratios: EDIT_RATIOS,
        contestants: || edit::contestants(Scattered),
    },
    Workload {
        name: "edit_scaling_adjacent",
        unit: "ns",
        ratios: EDIT_RATIOS,
        contestants: || edit::contestants(Adjacent),
    },
    Workload {
        name: "gc_random",
        unit: "ms",
        ratios: &[beside("floor"), target(0.6, "gc-arena")],
        contestants: || Ok(gc::random(1_000_000)),
    },
    Workload {
        name: "gc_forest",
        unit: "ms",
        ratios: &[beside("floor"), target(0.6, "gc-arena")],
        contestants: || Ok(gc::forest()),
    },
    Workload {
        name: "gc_slice",
        unit: "ms",
        ratios: &[target(1.2, "floor")],
        contestants: || Ok(gc::slice::contestants()),
    },
    Workload {
        name: "gc_clusters",
        unit: "ms",
        ratios: &[compare("small_on", "small_off"), compare("large_on", "large_off")],
        contestants: gc::clusters::contestants,
    },
    Workload {
        name: "compile",
        unit: "s",
        ratios: &[target(0.5, "bevy")],
        contestants: compile::contestants,
    },
    scaled("spawn_flat_10k", "ns", || Ok(spawn::flat(Reused, 10_000))),
    scaled("spawn_flat_100k", "ns", || Ok(spawn::flat(Reused, 100_000))),
    scaled("spawn_flat_1m", "ns", || Ok(spawn::flat(Reused, 1_000_000))),
    scaled("spawn_tree_10k", "ns", || Ok(spawn::tree(Reused, 10_000 / TREE))),
    scaled("spawn_tree_100k", "ns", || Ok(spawn::tree(Reused, 100_000 / TREE))),
    scaled("spawn_tree_1m", "ns", || Ok(spawn::tree(Reused, 1_000_000 / TREE))),
    scaled("destroy_tree_10k", "ns", || Ok(spawn::destroy_tree(10_000 / TREE))),
    scaled("destroy_tree_100k", "ns", || Ok(spawn::destroy_tree(100_000 / TREE))),
    scaled("destroy_tree_1m", "ns", || Ok(spawn::destroy_tree(1_000_000 / TREE))),
    scaled("access_10k", "ns", || Ok(access::contestants(10_000))),
    scaled("access_100k", "ns", || Ok(access::contestants(100_000))),
    scaled("access_1m", "ns", || Ok(access::contestants(1_000_000))),
    scaled("tick_10k", "ns", || tick::contestants(10_000)),
    scaled("tick_100k", "ns", || tick::contestants(100_000)),
    scaled("tick_1m", "ns", || tick::contestants(1_000_000)),
    scaled("gc_random_10k", "ms", || Ok(gc::random(10_000))),
    scaled("gc_random_100k", "ms", || Ok(gc::random(100_000))),
    scaled("gc_random_1m", "ms", || Ok(gc::random(1_000_000))),
];

pub fn find(name: &str) -> Result<&'static Workload> {
    let found = WORKLOADS.iter().find(|workload| workload.name == name);
    found.with_context(|| format!("`{name}` is not a workload"))
}

/// Selects the workloads whose names end in a number of objects.
const SCALING: &str = "scaling";

/// The named workloads and their cold forms, each once and in the list's order; all for no name.
pub fn select(names: &[&str]) -> Result<Vec<&'static Workload>> {
    for name in names.iter().filter(|&&name| name != SCALING) {
        find(name)?;
    }
    let wanted = |workload: &&Workload| {
        let is_scaled = ["_10k", "_100k", "_1m"].iter().any(|size| workload.name.ends_with(size));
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
        let sizes = ["spawn_flat_10k", "spawn_flat_100k", "spawn_flat_1m"];
        assert_eq!(selected(&["scaling"])[..3], sizes);
        assert!(!selected(&["scaling"]).contains(&"level_scaling"));
    }

    #[test]
    fn an_unknown_name_is_an_error() {
        let error = select(&["tick", "tock"]).err().unwrap();
        assert_eq!(error.to_string(), "`tock` is not a workload");
    }
}
