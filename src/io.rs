//! Maps as text, as asset files, and in saved games.

#[cfg(feature = "asset")]
pub(crate) mod asset;
#[cfg(feature = "serde")]
mod save;
pub(crate) mod text;

#[cfg(feature = "asset")]
pub use self::asset::{
    MapAssetPlugin,
    events::{MapFileError, MapLoaded, MapRejected},
    file::MapFile,
    source::GridSource,
};
pub use self::text::{
    TextMap,
    error::{MapError, MapErrorKind},
    legend::Legend,
};
