//! Saves every frame as a picture. Game time moves by a fixed step a frame, so the film is smooth
//! however slow the renderer.

use std::{fs, path::PathBuf, time::Duration};

use bevy::{
    prelude::*,
    render::view::screenshot::{Screenshot, save_to_disk},
    time::TimeUpdateStrategy,
};

const SIZE: UVec2 = uvec2(960, 540);
const FRAME: Duration = Duration::from_millis(60);

pub fn plugin(folder: PathBuf) -> Result<impl Plugin, String> {
    fs::create_dir_all(&folder).map_err(|cause| format!("{}: {cause}", folder.display()))?;
    Ok(move |app: &mut App| {
        let folder = folder.clone();
        let shoot = move |mut frame: Local<u32>, mut commands: Commands| {
            *frame += 1;
            let save = save_to_disk(folder.join(format!("{:05}.png", *frame)));
            commands.spawn(Screenshot::primary_window()).observe(save);
        };
        let mut windows = app.world_mut().query::<&mut Window>();
        for mut window in windows.iter_mut(app.world_mut()) {
            window.resolution = SIZE.into();
        }
        app.insert_resource(TimeUpdateStrategy::ManualDuration(FRAME))
            .add_systems(Update, shoot);
    })
}
