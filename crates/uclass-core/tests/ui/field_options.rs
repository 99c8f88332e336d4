use uclass_core::prelude::*;

#[derive(UClass, Default)]
struct Hero {
    #[uproperty(confg)]
    unknown: u32,
    #[uproperty(config)]
    #[uproperty(config)]
    repeated: u32,
    #[uproperty(skip, config)]
    skipped: u32,
    #[uproperty(config, global_config)]
    two_sections: u32,
    #[uproperty(transient, save_game)]
    saved_and_not: u32,
    #[uproperty(range = 0..10)]
    half_open: u32,
    #[uproperty(range = 1.0..=-1.0)]
    backwards: f32,
    #[uproperty(range = 5, category = Combat, with)]
    malformed: u32,
    #[uproperty(alias = "unknown")]
    taken_alias: u32,
}

fn main() {}
