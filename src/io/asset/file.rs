//! The asset and its loader.

use std::{hash::BuildHasher, io};

use bevy::{
    asset::{Asset, AssetLoader, LoadContext, io::Reader},
    platform::hash::FixedHasher,
    reflect::TypePath,
};

use crate::io::text::{TextMap, error::MapError, legend::Legend};

/// The contents of a map file, whatever its extension. A [`GridSource`](crate::GridSource) loads
/// one for you; load them yourself to hold several levels at once.
#[derive(Asset, TypePath, Clone, Debug)]
#[type_path = "bevy_gridpath::asset::file"]
pub struct MapFile {
    bytes: Vec<u8>,
    pub(super) fingerprint: u64,
}

impl MapFile {
    /// Reads the map. The asset stays text, because the legend is the game's.
    pub fn parse(&self, legend: &Legend) -> Result<TextMap, MapError> {
        TextMap::parse_bytes(&self.bytes, legend)
    }
}

/// The loader claims no extension: `.txt`, `.csv` and `.map` may mean something else to the game.
#[derive(TypePath)]
#[type_path = "bevy_gridpath::asset::file"]
pub(super) struct MapFileLoader;

impl AssetLoader for MapFileLoader {
    type Asset = MapFile;
    type Settings = ();
    type Error = io::Error;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        _: &mut LoadContext<'_>,
    ) -> io::Result<MapFile> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        let fingerprint = FixedHasher.hash_one(&bytes);
        Ok(MapFile { bytes, fingerprint })
    }
}
