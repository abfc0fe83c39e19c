//! The asset and its loader.

use std::{hash::BuildHasher, io};

use bevy::{
    asset::{Asset, AssetLoader, AssetServer, AssetServerMode, LoadContext, io::Reader},
    platform::hash::FixedHasher,
    reflect::TypePath,
    tasks::futures::now_or_never,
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

/// The extensions that map files usually have, and one that no other loader will want.
const EXTENSIONS: [&str; 6] = ["txt", "csv", "tsv", "map", "json", "gridmap"];

#[derive(TypePath)]
#[type_path = "bevy_gridpath::asset::file"]
pub(super) struct MapFileLoader {
    extensions: Vec<&'static str>,
}

impl MapFileLoader {
    /// Claims as little as it can, since `.txt` may mean something else to the game. Bevy finds a
    /// loader by the asset's type, but its processor skips files whose extension nobody claims.
    /// A loader that is registered later takes its extensions over.
    pub(super) fn new(server: &AssetServer) -> Self {
        let is_free = |extension: &&str| {
            let loader = now_or_never(server.get_asset_loader_with_extension(extension));
            matches!(loader, Some(Err(_)))
        };
        let extensions = match server.mode() {
            AssetServerMode::Processed => EXTENSIONS.into_iter().filter(is_free).collect(),
            AssetServerMode::Unprocessed => Vec::new(),
        };
        Self { extensions }
    }
}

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

    fn extensions(&self) -> &[&str] {
        &self.extensions
    }
}
