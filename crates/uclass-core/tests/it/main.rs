//! The object model, through its public API.

#![forbid(unsafe_code)]

mod attributes;
mod batches;
mod classes;
mod construction;
mod creation;
mod defined_classes;
mod derive;
mod duplication;
mod events;
mod extend;
mod failed_edits;
mod feed;
mod fixture;
mod functions;
mod garage;
mod gc_clusters;
mod gc_fixtures;
mod gc_memory;
mod gc_model;
mod gc_reachability;
mod gc_slices;
mod gc_teardown;
mod gestures;
mod glam;
mod growth;
mod handles;
mod hooks;
mod init_properties;
mod instancing;
mod intent;
mod late_classes;
mod naming;
mod overrides;
mod paths;
mod perverse;
mod plans;
mod reclassing;
mod redefinition;
mod subobject_edits;
mod template_edits;
mod template_model;
mod undo;
mod undo_templates;
mod values;
