//! The command line.

use std::{path::PathBuf, str::FromStr};

use crate::game::autoplay::Pilot;

pub const USAGE: &str = "\
Usage: cargo run --example maze --features demo -- [OPTIONS] [MAP]

  MAP          a text or Moving AI map, to play in place of the levels in assets/levels
  --level N    the level to begin on (default: 1)
  --seed N     picks the generated levels (default: a new one each run)
  --autoplay   begin with autoplay on
  --film DIR   save every frame in this folder, at 960 by 540
  --help       show this";

pub struct Options {
    pub map: Option<PathBuf>,
    pub level: u32,
    pub seed: u64,
    pub pilot: Pilot,
    pub film: Option<PathBuf>,
}

impl Options {
    pub fn parse(mut words: impl Iterator<Item = String>) -> Result<Self, String> {
        let mut options = Self {
            map: None,
            level: 1,
            seed: fastrand::u64(..100_000),
            pilot: Pilot::Player,
            film: None,
        };
        while let Some(word) = words.next() {
            match word.as_str() {
                "--level" => {
                    let level: std::num::NonZeroU32 =
                        value(words.next(), &word, "a number from 1")?;
                    options.level = level.get();
                }
                "--seed" => options.seed = value(words.next(), &word, "a whole number")?,
                "--film" => options.film = Some(value(words.next(), &word, "a folder")?),
                "--autoplay" => options.pilot = Pilot::Autoplay,
                _ if word.starts_with('-') => return Err(format!("there is no option {word}")),
                _ if options.map.is_some() => return Err(format!("{word} is a second map")),
                _ => options.map = Some(word.into()),
            }
        }
        Ok(options)
    }
}

fn value<T: FromStr>(word: Option<String>, option: &str, what: &str) -> Result<T, String> {
    let value = word.and_then(|word| word.parse().ok());
    value.ok_or_else(|| format!("{option} needs {what}"))
}
