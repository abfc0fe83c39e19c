//! Paints each lane into one image, a pixel to a cell.

use bevy::{
    asset::RenderAssetUsages,
    image::{ImageFilterMode, ImageSampler, ImageSamplerDescriptor},
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};
use bevy_gridpath::prelude::*;

use crate::{
    common::{palette, tiles::cells_in},
    course::{Course, MUD_COST},
    race::{Lane, Race, Side},
    view::lane_offset,
};

type Pixel = [u8; 4];

/// A colour laid over the ground, which shows through so that mud stays mud.
#[derive(Clone, Copy)]
pub struct Tint {
    colour: Color,
    percent: u16,
}

pub const OPEN: Tint = Tint::new(palette::SKY, 72);
pub const CLOSED: Tint = Tint::new(palette::BLUE, 50);
pub const PATH: Tint = Tint::new(palette::ORANGE, 80);

impl Tint {
    const fn new(colour: Color, percent: u16) -> Self {
        Self { colour, percent }
    }

    fn mixer(self) -> impl Fn(Pixel) -> Pixel {
        let (tint, share) = (pixel(self.colour), self.percent);
        move |ground| {
            std::array::from_fn(|channel| {
                let (ground, tint) = (u16::from(ground[channel]), u16::from(tint[channel]));
                ((ground * (100 - share) + tint * share) / 100) as u8
            })
        }
    }

    pub fn on_floor(self) -> Color {
        Srgba::from_u8_array(self.mixer()(pixel(palette::FLOOR))).into()
    }
}

/// The map without a search on it, kept until the next edit.
#[derive(Default)]
pub struct Backdrop {
    version: Option<GridVersion>,
    pixels: Vec<Pixel>,
}

pub fn spawn(mut commands: Commands, images: Res<Assets<Image>>) {
    for side in Side::BOTH {
        commands.spawn((side, Sprite::from_image(images.reserve_handle())));
    }
}

pub fn paint(
    race: Res<Race>,
    course: Res<Course>,
    mut backdrop: Local<Backdrop>,
    mut images: ResMut<Assets<Image>>,
    mut boards: Query<(&Side, &mut Sprite, &mut Transform)>,
) -> Result {
    if !race.is_changed() {
        return Ok(());
    }
    let grid = &course.grid;
    if backdrop.version.replace(grid.version()) != Some(grid.version()) {
        let cells = cells_in(grid.bounds());
        backdrop.pixels = cells.map(|cell| pixel(ground(grid, cell))).collect();
    }
    for (&side, mut sprite, mut transform) in &mut boards {
        let pixels = with_search(grid, &backdrop.pixels, race.lane(side));
        images.insert(&sprite.image, image(grid.size(), pixels))?;
        sprite.custom_size = Some(grid.size().as_vec2());
        transform.translation = lane_offset(side, grid);
    }
    Ok(())
}

fn ground(grid: &NavGrid, cell: IVec2) -> Color {
    match grid.cost(cell).filter(|_| grid.is_walkable(cell)) {
        None => palette::WALL,
        Some(1.0) => palette::FLOOR,
        Some(cost) => palette::FLOOR.mix(&palette::MUD, cost.log(MUD_COST).clamp(0.0, 1.0)),
    }
}

fn with_search(grid: &NavGrid, backdrop: &[Pixel], lane: &Lane) -> Vec<Pixel> {
    let (bounds, width) = (grid.bounds(), grid.size().x as i32);
    let index = |cell: IVec2| ((bounds.max.y - cell.y) * width + cell.x - bounds.min.x) as usize;
    let [open, closed, path] = [OPEN, CLOSED, PATH].map(Tint::mixer);
    let mut pixels = backdrop.to_vec();
    for searched in lane.search.iter().flat_map(SteppedSearch::cells) {
        let pixel = &mut pixels[index(searched.cell)];
        *pixel = match searched.list {
            SearchList::Open => open(*pixel),
            SearchList::Closed => closed(*pixel),
        };
    }
    for cell in lane.finish().iter().flat_map(|finish| finish.path.cells()) {
        pixels[index(cell)] = path(backdrop[index(cell)]);
    }
    pixels
}

fn pixel(colour: Color) -> Pixel {
    colour.to_srgba().to_u8_array()
}

fn image(size: UVec2, pixels: Vec<Pixel>) -> Image {
    let extent = Extent3d {
        width: size.x,
        height: size.y,
        depth_or_array_layers: 1,
    };
    let mut image = Image::new(
        extent,
        TextureDimension::D2,
        pixels.into_flattened(),
        TextureFormat::Rgba8UnormSrgb,
        RenderAssetUsages::default(),
    );
    // Sharp when cells are large; blended when they are under a pixel, so that thin walls show.
    image.sampler = ImageSampler::Descriptor(ImageSamplerDescriptor {
        min_filter: ImageFilterMode::Linear,
        ..ImageSamplerDescriptor::nearest()
    });
    image
}
