//! Generated levels, checked on their text alone, and maps that are no levels.

use std::collections::HashSet;

use bevy::prelude::*;

use super::{
    game::{generator::generate, level::LevelError},
    read,
};

/// The symbols that a walk from `S` can come to, without entering any of `barred`. It takes each
/// key that it finds, and knows nothing of the crate.
fn reachable(text: &str, barred: &str) -> HashSet<char> {
    let cells = text.as_bytes();
    let stride = text.find('\n').unwrap() + 1;
    let mut seen = vec![false; cells.len()];
    let mut found = HashSet::new();
    let (mut open, mut doors) = (vec![text.find('S').unwrap()], Vec::new());
    while let Some(at) = open.pop() {
        let symbol = char::from(cells[at]);
        if "ABC".contains(symbol) && !found.contains(&symbol.to_ascii_lowercase()) {
            doors.push(at);
        } else if !barred.contains(symbol) && !std::mem::replace(&mut seen[at], true) {
            if found.insert(symbol) {
                open.append(&mut doors);
            }
            open.extend([at - 1, at + 1, at - stride, at + stride]);
        }
    }
    found
}

fn many_levels() -> impl Iterator<Item = (u64, u32, String)> {
    let small = (0..100).flat_map(|seed| (1..=10).map(move |number| (seed, number)));
    let large = (11..=110).map(|number| (u64::MAX / u64::from(number), number));
    let levels = small.chain(large).chain([(u64::MAX, u32::MAX)]);
    levels.map(|(seed, number)| (seed, number, generate(seed, number)))
}

#[test]
fn every_generated_level_can_be_solved_and_needs_every_key() {
    for (seed, number, text) in many_levels() {
        let level = format!("seed {seed}, level {number}:\n{text}");
        assert!(reachable(&text, "#=").contains(&'G'), "{level}");
        assert!(read(&text).is_ok(), "{level}");
        for needed in ['a', '!', '~'] {
            assert!(text.contains(needed), "no {needed} in {level}");
        }
        for key in "abc".chars().filter(|&key| text.contains(key)) {
            let keyless = text.replace(key, ".");
            assert!(!reachable(&keyless, "#").contains(&'G'), "{level}");
        }
    }
}

#[test]
fn levels_grow_have_loops_and_follow_their_seed() {
    let mut last_area = 0;
    for number in 1..=50 {
        let text = generate(7, number);
        assert_eq!(text, generate(7, number));
        assert_ne!(text, generate(8, number));
        let size = read(&text).unwrap().grid.size();
        assert!(size.element_product() > last_area);
        last_area = size.element_product();

        // A room has four cells and a doorway two. A tree has fewer doorways than rooms.
        let rooms = (size / 3).element_product() as usize;
        let floor = text.chars().filter(|c| !"#\n".contains(*c)).count();
        assert!((floor - 4 * rooms) / 2 >= rooms, "no loop in:\n{text}");
    }
}

#[test]
fn a_map_that_cannot_be_won_is_refused() {
    for text in ["S.#G", "S.AaG", "Sb.A.G", "S.A.bBaG", "#.#"] {
        assert_eq!(read(text).err(), Some(LevelError::NoWayOut), "{text}");
    }
    assert!(read("aBSb.AG").is_ok());
    assert_eq!(read("###").err(), Some(LevelError::NoFloor));
    assert_eq!(read(&".".repeat(2049)).err(), Some(LevelError::TooLarge));
}

#[test]
fn a_moving_ai_map_gets_a_start_an_exit_and_guards() {
    let rows = format!(".@{}\n", ".".repeat(18)).repeat(20);
    let level = read(&format!("type octile\nheight 20\nwidth 20\nmap\n{rows}")).unwrap();
    assert!(level.start.x > 1, "it starts in the sealed strip");
    assert!(
        level
            .grid
            .find_path(level.start, level.exit)
            .unwrap()
            .cost()
            > 10.0
    );
    assert!(!level.guards.is_empty() && !level.guards.contains(&level.start));
}
