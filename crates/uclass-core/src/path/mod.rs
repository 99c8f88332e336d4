//! Reading and writing properties by name and by path.

mod access;
mod parse;
mod resolve;
mod walk;

pub use access::AsPath;
pub use resolve::PropertyPath;
