//! Listing the scene's parts, and choosing some for another look.

use std::collections::{BTreeSet, HashSet};
use std::io::{self, Write};
use std::path::Path;

use bsp_geom::{Aabb, MaterialId};
use bsp_render_soft::model::{Model, Part, Restyle};
use glam::DAffine3;

use crate::arguments::PartArguments;
use crate::failure::{Failure, Result};
use crate::measures::rounded;

/// A part of the scene, and the names by which it can be chosen.
struct Entry {
    /// From 1, over all the models.
    number: usize,
    part: Part,
    /// Those of the nodes above it, and of its file.
    groups: Vec<String>,
    materials: BTreeSet<MaterialId>,
}

/// The parts of each model. `files` has the path of each, apart from a demo at the end.
fn entries(models: &[Model], files: &[impl AsRef<Path>]) -> Vec<Vec<Entry>> {
    let mut number = 0;
    let of_model = |(index, model): (usize, &Model)| {
        let file = files.get(index).map(AsRef::as_ref).into_iter();
        let file = file
            .flat_map(|path| [path.file_stem(), path.file_name()])
            .flatten();
        let file = Vec::from_iter(file.map(|name| name.to_string_lossy().into_owned()));
        let entry = |part: Part| {
            number += 1;
            let above = model.ancestry(part.node).map(|node| &node.name);
            let geometry = &model.geometries[part.geometry.0 as usize];
            let primitives = part.primitives.clone().map(|it| geometry.primitive(it));
            Entry {
                number,
                groups: above
                    .chain(&file)
                    .filter(|it| !it.is_empty())
                    .cloned()
                    .collect(),
                materials: primitives.map(|it| it.material).collect(),
                part,
            }
        };
        model.parts().map(entry).collect()
    };
    models.iter().enumerate().map(of_model).collect()
}

/// Prints a line for each part. Names from CAD often say nothing, so it gives size and colour too.
pub(crate) fn list(models: &[Model], files: &[impl AsRef<Path>]) -> io::Result<()> {
    let mut out = io::stdout().lock();
    writeln!(
        out,
        "{:>6}  {:<24}  {:>10}  {:<24}  materials",
        "number", "name", "primitives", "size"
    )?;
    for (model, entries) in models.iter().zip(entries(models, files)) {
        for Entry {
            number,
            part,
            materials,
            ..
        } in entries
        {
            let geometry = &model.geometries[part.geometry.0 as usize];
            let primitives = part.primitives.map(|it| geometry.primitive(it));
            let world = (model.ancestry(part.node)).fold(DAffine3::IDENTITY, |below, it| {
                it.matrix * it.pose.affine() * below
            });
            let vertices = primitives.clone().flat_map(|it| it.vertices);
            let corners =
                vertices.map(|&it| world.transform_point3(geometry.positions[it as usize]));
            let size = size_of(&Aabb::around(corners.filter(|it| it.is_finite())));
            let count: usize = primitives.map(|it| it.count()).sum();
            let materials = BTreeSet::from_iter(materials.iter().map(|id| {
                let material = &model.materials[id.0 as usize];
                let [r, g, b, _] = material.color.to_rgba8();
                format!("#{r:02x}{g:02x}{b:02x} {}", printable(&material.name))
            }));
            let (name, materials) = (printable(&part.name), Vec::from_iter(materials).join(", "));
            writeln!(
                out,
                "{number:>6}  {name:<24}  {count:>10}  {size:<24}  {}",
                materials.trim_end()
            )?;
        }
    }
    Ok(())
}

pub(crate) fn size_of(bounds: &Aabb) -> String {
    let sides = bounds.size().to_array();
    sides
        .map(|side| rounded(side.max(0.0), 3).to_string())
        .join(" x ")
}

/// A file's text, without what a terminal would obey.
fn printable(name: &str) -> String {
    name.replace(char::is_control, " ")
}

/// Whether `name` is `pattern` in any case, where each `*` stands for any text.
fn matches(pattern: &str, name: &str) -> bool {
    let (pattern, name) = (pattern.to_lowercase(), name.to_lowercase());
    let Some((rest, last)) = pattern.rsplit_once('*') else {
        return pattern == name;
    };
    let mut pieces = rest.split('*');
    let after_first = pieces.next().and_then(|first| name.strip_prefix(first));
    let left =
        after_first.and_then(|left| pieces.try_fold(left, |left, it| Some(left.split_once(it)?.1)));
    left.is_some_and(|left| left.ends_with(last))
}

/// Materials of parts, each with its part's number.
type Chosen = HashSet<(usize, MaterialId)>;

/// What a user's list of names and numbers stands for.
fn choose(list: &str, models: &[Model], entries: &[Vec<Entry>]) -> Result<Chosen> {
    let those = |is_wanted: &dyn Fn(&Entry, &str) -> bool| {
        let mut chosen = Chosen::new();
        for (model, entries) in models.iter().zip(entries) {
            for entry in entries {
                let name = |id: &MaterialId| &model.materials[id.0 as usize].name;
                let wanted = entry
                    .materials
                    .iter()
                    .filter(|id| is_wanted(entry, name(id)));
                chosen.extend(wanted.map(|&id| (entry.number, id)));
            }
        }
        Some(chosen).filter(|chosen| !chosen.is_empty())
    };
    let by_name = |pattern: &str| {
        those(&|entry, material| {
            let names = entry
                .groups
                .iter()
                .chain([&entry.part.name])
                .map(String::as_str);
            (names.chain([material])).any(|name| !name.is_empty() && matches(pattern, name))
        })
    };
    let by_number = |range: &str| {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let numbers = first.parse::<usize>().ok()?..=last.parse().ok()?;
        those(&|entry, _| numbers.contains(&entry.number))
    };
    // A name may have a comma in it.
    by_name(list).map(Ok).unwrap_or_else(|| {
        list.split(',')
            .map(str::trim)
            .try_fold(Chosen::new(), |mut all, item| {
                all.extend(by_name(item).or_else(|| by_number(item)).ok_or_else(|| {
                    Failure::usage(format_args!(
                        "there is no part {item:?}: --list-parts shows them"
                    ))
                })?);
                Ok(all)
            })
    })
}

/// The options of one kind, each with what it chose.
struct Settings<T>(Vec<(Chosen, T)>);

impl<T: Copy> Settings<T> {
    /// The last that applies.
    fn of(&self, key: (usize, MaterialId)) -> Option<T> {
        let last = self.0.iter().rfind(|(chosen, _)| chosen.contains(&key));
        last.map(|&(_, value)| value)
    }
}

/// Gives the chosen parts their colour and opacity, and takes out those that are hidden.
pub(crate) fn restyle(
    models: &mut [Model],
    files: &[impl AsRef<Path>],
    arguments: &PartArguments,
) -> Result {
    let PartArguments {
        color,
        opacity,
        hide,
        only,
        ..
    } = arguments;
    // With no parts named, an opacity is that of all the others, and of particles.
    let of_the_rest = opacity.iter().rfind(|it| it.parts.is_none());
    let of_parts = || {
        opacity
            .iter()
            .filter_map(|it| Some((it.parts.as_ref()?, it.value)))
    };
    if color.len() + of_parts().count() + hide.len() + only.len() == 0 && of_the_rest.is_none() {
        return Ok(());
    }
    let entries = entries(models, files);
    let chosen = |list: &str| choose(list, models, &entries);
    let colors = color
        .iter()
        .map(|it| Ok((chosen(it.parts.as_deref().unwrap_or("*"))?, it.value)));
    let colors = Settings(colors.collect::<Result<_>>()?);
    let opacities = of_parts().map(|(list, value)| Ok((chosen(list)?, value as f32)));
    let opacities = Settings(opacities.collect::<Result<_>>()?);
    let [hide, only] = [hide, only].map(|lists| {
        let each = lists.iter().map(|list| Ok((chosen(list)?, ())));
        each.collect::<Result<_>>().map(Settings)
    });
    let (hide, only) = (hide?, only?);
    for (model, entries) in models.iter_mut().zip(&entries) {
        let own_materials = model.materials.len();
        let rest = of_the_rest.map(|it| it.value as f32);
        model.restyle(|part, material| {
            let key = (entries[part].number, material);
            let color = colors.of(key);
            Restyle::default()
                .color(color)
                .opacity(opacities.of(key).or(color.and(rest)))
                .hidden(hide.of(key).is_some() || (!only.0.is_empty() && only.of(key).is_none()))
        });
        for material in &mut model.materials[..own_materials] {
            material.opacity *= rest.unwrap_or(1.0);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::matches;

    #[test]
    fn a_star_stands_for_any_text() {
        for pattern in [
            "Left Wheel",
            "left wheel",
            "*",
            "left*",
            "*wheel",
            "l*t*e*l",
            "left *wheel",
        ] {
            assert!(matches(pattern, "Left Wheel"), "{pattern}");
        }
        for pattern in ["", "left", "wheel*", "*left", "left w*wheel", "*x*"] {
            assert!(!matches(pattern, "Left Wheel"), "{pattern}");
        }
    }
}
