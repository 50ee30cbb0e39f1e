//! Draws how a tree, a container and a merge order some upright walls, seen from above.
//!
//! Every plane, cut and number in the pictures is read from the library. It writes `tree.svg`,
//! `container.svg` and `merge.svg` in the current folder.

mod motion;
mod page;
mod tree;
mod walls;

fn main() -> walls::Result<()> {
    std::fs::write("tree.svg", tree::tree()?)?;
    std::fs::write("container.svg", motion::container()?)?;
    Ok(std::fs::write("merge.svg", motion::merge()?)?)
}
