//! Which of a crate's modules import which, and the circles among them.
//!
//! A name counts as imported from the module that defines it, however it is re-exported. A folder
//! counts as one module to those beside it, so two folders may not import each other either. Unit
//! tests are left out, and so is a method that is called without its module being named.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};

use syn::visit::{self, Visit};
use syn::{Expr, ExprLit, Item, ItemMod, Lit, UseTree, Visibility};

use crate::shell::Result;

/// A path such as `a::b::C`, by its segments. A module's own starts below the crate's root.
type Segments = Vec<String>;

/// The modules of one crate.
#[derive(Default)]
pub(crate) struct Modules {
    by_path: BTreeMap<Segments, Module>,
    /// The files that they were read from.
    pub(crate) files: Vec<PathBuf>,
}

#[derive(Default)]
struct Module {
    /// The path that each `use` binds a name to.
    aliases: BTreeMap<String, Segments>,
    /// The paths that its code and its private imports name.
    mentions: BTreeSet<Segments>,
}

impl Modules {
    /// Reads the crate whose root is this file.
    pub(crate) fn read(root: &Path) -> Result<Self> {
        let mut modules = Self::default();
        modules.read_file(Vec::new(), root, &root.with_file_name(""))?;
        Ok(modules)
    }

    /// `folder` is where the module's children are.
    fn read_file(&mut self, path: Segments, file: &Path, folder: &Path) -> Result {
        let in_file = |cause: &dyn std::error::Error| format!("{}: {cause}", file.display());
        let text = fs::read_to_string(file).map_err(|cause| in_file(&cause))?;
        let syntax = syn::parse_file(&text).map_err(|cause| in_file(&cause))?;
        self.files.push(file.canonicalize()?);
        self.read_items(path, &syntax.items, file, folder)
    }

    fn read_items(&mut self, path: Segments, items: &[Item], file: &Path, folder: &Path) -> Result {
        let mut module = Module::default();
        for item in items {
            let Item::Mod(child) = item else {
                module.visit_item(item);
                continue;
            };
            if is_for_tests(child) {
                continue;
            }
            let name = child.ident.to_string();
            let inner = folder.join(&name);
            let path = [&path[..], &[name]].concat();
            if let Some((_, items)) = &child.content {
                self.read_items(path, items, file, &inner)?;
            } else if let Some(given) = given_path(child) {
                let file = file.with_file_name(given);
                self.read_file(path, &file, &file.with_file_name(""))?;
            } else if inner.with_extension("rs").is_file() {
                self.read_file(path, &inner.with_extension("rs"), &inner)?;
            } else {
                self.read_file(path, &inner.join("mod.rs"), &inner)?;
            }
        }
        self.by_path.insert(path, module);
        Ok(())
    }

    /// The module that defines what `path` names in the module `from`. For a name from another
    /// crate, that is the last of ours through which it came.
    fn definer(&self, from: &[String], path: &[String]) -> Segments {
        let mut at = from.to_vec();
        let mut rest: VecDeque<&String> = path.iter().collect();
        let mut followed = BTreeSet::new();
        while let Some(name) = rest.pop_front() {
            let child = [&at[..], std::slice::from_ref(name)].concat();
            match name.as_str() {
                "crate" => at.clear(),
                "super" => _ = at.pop(),
                "self" => {}
                _ if self.by_path.contains_key(&child) => at = child,
                _ => match self.by_path[&at].aliases.get(name) {
                    Some(alias) if followed.insert(child) => {
                        rest = alias.iter().chain(rest).collect();
                    }
                    _ => break,
                },
            }
        }
        at
    }

    /// Each circle, as `a -> b -> a`, with a name that makes each step.
    pub(crate) fn circles(&self) -> Vec<String> {
        let mut imports = Imports::new();
        for (user, module) in &self.by_path {
            for mention in &module.mentions {
                let used = self.definer(user, mention);
                let shared = user.iter().zip(&used).take_while(|(a, b)| a == b).count();
                // As seen from the module that holds both: one of its children, or its own file.
                let seen = |path: &[String]| match path.get(shared) {
                    Some(_) => path[..=shared].join("::"),
                    None => [path, &["self".into()]].concat().join("::"),
                };
                if *user != used {
                    let reason = mention.last().cloned().unwrap_or_default();
                    (imports.entry(seen(user)).or_default()).insert(seen(&used), reason);
                }
            }
        }
        let mut circles = Vec::new();
        for start in imports.keys() {
            circles.extend(shortest_circle(&imports, start));
        }
        circles
    }
}

/// For each module, those that it imports, each with one of the names imported.
type Imports = BTreeMap<String, BTreeMap<String, String>>;

/// The shortest circle in which `start` is first in the alphabet, so that each is found once.
fn shortest_circle(imports: &Imports, start: &String) -> Option<String> {
    let mut reached = BTreeSet::new();
    let mut pending = VecDeque::from([(start, start.clone())]);
    while let Some((module, way)) = pending.pop_front() {
        for (next, reason) in imports.get(module).into_iter().flatten() {
            let way = format!("{way} -> {next} ({reason})");
            if next == start {
                return Some(way);
            }
            if next > start && reached.insert(next) {
                pending.push_back((next, way));
            }
        }
    }
    None
}

impl Module {
    fn add_use(&mut self, tree: &UseTree, mut path: Segments, is_private: bool) {
        let alias = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.add_use(&step.tree, path, is_private);
            }
            UseTree::Group(group) => {
                let trees = group.items.iter();
                return trees.for_each(|tree| self.add_use(tree, path.clone(), is_private));
            }
            UseTree::Glob(_) => None,
            UseTree::Name(it) if it.ident == "self" => path.last().cloned(),
            UseTree::Name(it) => {
                path.push(it.ident.to_string());
                Some(it.ident.to_string())
            }
            UseTree::Rename(it) => {
                path.push(it.ident.to_string());
                Some(it.rename.to_string())
            }
        };
        if is_private {
            self.mentions.insert(path.clone());
        }
        self.aliases.extend(alias.map(|alias| (alias, path)));
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        let is_private = matches!(item.vis, Visibility::Inherited);
        self.add_use(&item.tree, Vec::new(), is_private);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        let segments: Segments = (path.segments.iter().map(|it| it.ident.to_string())).collect();
        // A lone word in lower case is a variable, even if a module has the same name.
        if segments.len() > 1 || segments[0].starts_with(char::is_uppercase) {
            self.mentions.insert(segments);
        }
        visit::visit_path(self, path);
    }

    /// `pub(in a::b)` imports nothing.
    fn visit_visibility(&mut self, _: &Visibility) {}
}

fn is_for_tests(module: &ItemMod) -> bool {
    let lists = (module.attrs.iter()).filter_map(|it| it.meta.require_list().ok());
    lists
        .into_iter()
        .any(|list| list.path.is_ident("cfg") && list.tokens.to_string() == "test")
}

/// The file that a `#[path]` attribute names.
fn given_path(module: &ItemMod) -> Option<String> {
    let attribute = module.attrs.iter().find(|it| it.path().is_ident("path"))?;
    match &attribute.meta.require_name_value().ok()?.value {
        Expr::Lit(ExprLit {
            lit: Lit::Str(text),
            ..
        }) => Some(text.value()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn circles(files: &[(&str, &str)]) -> Vec<String> {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let file = folder.path().join(name);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, text).unwrap();
        }
        let root = folder.path().join(files[0].0);
        Modules::read(&root).unwrap().circles()
    }

    #[test]
    fn two_files_that_import_each_other_are_a_circle() {
        let with_b = |b| {
            let a = "use super::b::B; pub struct A(B);";
            circles(&[("lib.rs", "mod a; mod b;"), ("a.rs", a), ("b.rs", b)])
        };
        assert_eq!(with_b("use crate::a::A;"), ["a -> b (B) -> a (A)"]);
        assert_eq!(with_b("fn f(_: crate::a::A) {}").len(), 1);
        assert!(with_b("pub struct B;").is_empty());
        assert!(with_b("#[cfg(test)] mod tests { use crate::a::A; }").is_empty());
    }

    #[test]
    fn a_longer_circle_is_found_through_re_exports() {
        let root = "pub use {a::A, b::B, c::C};
            mod a { use crate::B; } mod b { use crate::C; } mod c { use crate::A; }";
        let found = circles(&[("lib.rs", root)]);
        assert_eq!(found, ["a -> b (B) -> c (C) -> a (A)"]);
    }

    #[test]
    fn a_folder_is_one_module_to_its_neighbors() {
        let found = circles(&[
            ("lib.rs", "mod a; mod b { use crate::a::y::Y; }"),
            ("a/mod.rs", "mod x; pub mod y;"),
            ("a/x.rs", "use crate::b::B;"),
            ("a/y.rs", "pub struct Y;"),
        ]);
        assert_eq!(found, ["a -> b (B) -> a (Y)"]);
    }

    #[test]
    fn a_parent_may_re_export_a_child_that_imports_it_but_not_use_it() {
        let with_parent = |code| {
            let root = format!("mod a {{ mod b {{ use super::A; }} pub use b::B; {code} }}");
            circles(&[("lib.rs", &root)])
        };
        assert!(with_parent("struct A;").is_empty());
        assert_eq!(
            with_parent("struct A(B);"),
            ["a::b -> a::self (A) -> a::b (B)"]
        );
    }
}
