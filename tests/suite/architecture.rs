//! Rules for the layout of `src/`. The tests read the source as `rustfmt` writes it.

use std::{collections::BTreeMap, fs, path::Path};

/// The text of each source file, by module path, such as `crate::map::cells`.
fn modules() -> BTreeMap<String, String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut folders = vec![(root, "crate".to_owned())];
    let mut modules = BTreeMap::new();
    while let Some((folder, parent)) = folders.pop() {
        for entry in fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            let module = format!("{parent}::{}", path.file_stem().unwrap().display());
            if path.is_dir() {
                folders.push((path, module));
            } else if path.extension().is_some_and(|extension| extension == "rs") {
                let module = module.trim_end_matches("::lib").trim_end_matches("::mod");
                modules.insert(module.to_owned(), fs::read_to_string(path).unwrap());
            }
        }
    }
    modules
}

/// The text after `keyword`, for each top-level item of that kind, up to the end of the file.
fn items<'a>(text: &'a str, keyword: &'a str) -> impl Iterator<Item = &'a str> {
    text.match_indices('\n').filter_map(move |(newline, _)| {
        let mut item = &text[newline + 1..];
        if item.starts_with("pub") {
            item = item.split_once(' ')?.1;
        }
        item.strip_prefix(keyword)?.strip_prefix(' ')
    })
}

/// The full paths in a `use` tree: `a::{b, c}` gives `a::b` and `a::c`.
fn paths(tree: &str) -> Vec<String> {
    let (mut prefixes, mut paths) = (Vec::new(), Vec::new());
    for piece in tree.split_inclusive(['{', '}', ',']) {
        let mut words = piece.trim_end_matches(['{', '}', ',']).split_whitespace();
        let name = words.next().unwrap_or_default();
        if piece.ends_with('{') {
            prefixes.push(name);
        } else if !name.is_empty() {
            paths.push(prefixes.concat() + name);
        }
        if piece.ends_with('}') {
            prefixes.pop();
        }
    }
    paths
}

/// The file that `path` names, as written in `module`. `None` for another crate.
fn resolve(module: &str, path: &str, modules: &BTreeMap<String, String>) -> Option<String> {
    let mut segments: Vec<_> = module.split("::").collect();
    for segment in path.split("::") {
        match segment {
            "crate" => segments.truncate(1),
            "super" => _ = segments.pop(),
            "self" => {}
            name => segments.push(name),
        }
    }
    let mut prefixes = (1..=segments.len()).map(|count| segments[..count].join("::"));
    let file = prefixes.rfind(|prefix| modules.contains_key(prefix));
    file.filter(|file| file != module)
}

#[test]
fn no_two_types_share_a_name() {
    let modules = modules();
    let mut definitions: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for (module, text) in &modules {
        for keyword in ["struct", "enum", "trait", "type"] {
            for item in items(text, keyword) {
                let name = item.split(|c: char| !c.is_alphanumeric()).next().unwrap();
                definitions.entry(name).or_default().push(module);
            }
        }
    }
    assert!(definitions.contains_key("NavGrid"), "no types were read");
    definitions.retain(|_, modules| modules.len() > 1);
    assert!(definitions.is_empty(), "shared names: {definitions:#?}");
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let modules = modules();
    let mut imports: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for (module, text) in &modules {
        let used = items(text, "use").flat_map(|item| paths(item.split(';').next().unwrap()));
        let files = used.filter_map(|path| resolve(module, &path, &modules));
        imports.insert(module, files.collect());
    }
    assert!(!imports["crate::grid"].is_empty(), "no imports were read");

    // Remove files that import none of the remaining ones. Each file that is left leads to a circle.
    let next = |imports: &BTreeMap<&str, Vec<String>>, file: &str| {
        let mut imported = imports[file].iter();
        imported
            .find(|it| imports.contains_key(it.as_str()))
            .cloned()
    };
    while let Some(&leaf) = imports.keys().find(|file| next(&imports, file).is_none()) {
        imports.remove(leaf);
    }
    let mut trail = Vec::new();
    let mut current = imports.keys().next().map(|file| file.to_string());
    while let Some(file) = current {
        if let Some(first) = trail.iter().position(|seen| *seen == file) {
            panic!("circle: {} -> {file}", trail[first..].join(" -> "));
        }
        current = next(&imports, &file);
        trail.push(file);
    }
}
