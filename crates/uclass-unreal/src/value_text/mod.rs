//! Unreal's text for property values, as in `(Name="Jump",Keys=(SpaceBar,W))`.

mod quoted;
#[expect(dead_code, reason = "nothing reads the tree until values are given types")]
mod syntax;

pub(crate) use syntax::{Node, split_index};
