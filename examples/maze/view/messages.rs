//! Puts the game's news into words: a line above the maze, a banner over it, and the log.

use bevy::prelude::*;

use super::Draw;
use crate::{
    common::{palette, ui},
    files::BadFile,
    game::{
        News, Phase,
        autoplay::Pilot,
        campaign::Campaign,
        hero::{HEARTS, Hero},
        level::{Level, Lock},
    },
};

const NEWS_SECONDS: f32 = 3.0;
const MISTAKE_SECONDS: f32 = 10.0;

pub fn plugin(app: &mut App) {
    app.add_message::<BadFile>()
        .add_systems(Update, (show_news, show_banner).in_set(Draw));
}

#[derive(Component, Default)]
struct Line {
    /// How much longer the last news stays.
    seconds_left: f32,
}

#[derive(Component)]
struct Banner;

#[derive(Component, Clone, Copy)]
enum BannerText {
    Headline,
    Advice,
}

pub fn line() -> impl Bundle {
    let font = TextFont::from_font_size(15.0);
    (Line::default(), Text::new("Loading..."), font)
}

pub fn banner() -> impl Bundle {
    let node = Node {
        position_type: PositionType::Absolute,
        flex_direction: FlexDirection::Column,
        align_items: AlignItems::Center,
        row_gap: px(10),
        padding: UiRect::axes(px(40), px(24)),
        border: UiRect::all(px(2)),
        border_radius: BorderRadius::all(px(12)),
        ..default()
    };
    let headline = (Text::default(), TextFont::from_font_size(28.0));
    let advice = (
        ui::text("", palette::FAINT_TEXT),
        TextLayout::justify(Justify::Center),
    );
    (
        (Banner, node, Visibility::Hidden),
        BackgroundColor(palette::PANEL),
        children![
            (BannerText::Headline, headline),
            (BannerText::Advice, advice)
        ],
    )
}

fn show_news(
    time: Res<Time<Virtual>>,
    phase: Res<Phase>,
    mut news: MessageReader<News>,
    mut bad_files: MessageReader<BadFile>,
    campaign: Res<Campaign>,
    level: Res<Level>,
    hero: Single<&Hero>,
    line: Single<(&mut Line, &mut Text, &mut TextColor)>,
) {
    let (mut line, mut text, mut colour) = line.into_inner();
    line.seconds_left -= time.delta_secs();
    for &news in news.read() {
        text.0 = describe(news, &campaign, &level, &hero);
        info!("{}", text.0);
        colour.0 = palette::TEXT;
        line.seconds_left = match news {
            News::LevelStarted => NEWS_SECONDS / 3.0,
            _ => NEWS_SECONDS,
        };
    }
    for BadFile(cause) in bad_files.read() {
        warn!("{cause}");
        (text.0, colour.0) = (cause.clone(), palette::ORANGE);
        line.seconds_left = MISTAKE_SECONDS;
    }
    if line.seconds_left < 0.0 || time.is_paused() {
        let aim = match *phase {
            _ if time.is_paused() => "Paused. Press P to go on.",
            Phase::Ready => {
                "Fetch the keys and reach the exit. Click to walk, or press Tab to watch."
            }
            _ => "Keep out of the guards' light. A wall in a chaser's way sends it to sleep.",
        };
        text.set_if_neq(Text::new(aim));
        colour.0 = palette::FAINT_TEXT;
    }
}

fn describe(news: News, campaign: &Campaign, level: &Level, hero: &Hero) -> String {
    let (number, size) = (campaign.number, level.grid.size());
    match news {
        News::LevelStarted => format!("Level {number}: {} by {} cells.", size.x, size.y),
        News::KeyTaken(lock) => format!("The {} key opens its door.", name_of(lock)),
        News::Spotted => {
            "A guard has seen you! Run, or press Space to drop a wall behind you.".into()
        }
        News::Caught => format!("Caught! Lives left: {}.", hero.hearts),
        News::GuardCutOff => "The guard is cut off, and dozes. Slip past before it wakes.".into(),
        News::WallDropped => "Wall dropped. It will soon crumble.".into(),
        News::NoWallsLeft => "No walls left until one crumbles.".into(),
        News::NoRoomForWall => "No room for a wall there.".into(),
        News::NoWayThere => "The way there is shut.".into(),
        News::FirefliesReleased => "A thousand harmless fireflies, each on its own path.".into(),
        News::Won => format!("Level {number} won."),
        News::Lost => format!("Level {number} lost."),
    }
}

fn name_of(lock: Lock) -> &'static str {
    match lock {
        Lock::Round => "round",
        Lock::Triangle => "triangle",
        Lock::Square => "square",
    }
}

fn show_banner(
    (phase, pilot, campaign): (Res<Phase>, Res<Pilot>, Res<Campaign>),
    hero: Single<&Hero>,
    banner: Single<(&mut Visibility, &mut BorderColor), With<Banner>>,
    mut texts: Query<(&BannerText, &mut Text)>,
) {
    let (mut visibility, mut border) = banner.into_inner();
    let go_on = |what: &str| match *pilot {
        Pilot::Player => format!("Click or press Enter to {what}."),
        Pilot::Autoplay => format!("Autoplay will {what}."),
    };
    let (headline, advice, colour) = match *phase {
        Phase::Won => {
            let (seconds, hearts) = (campaign.clock.as_secs_f32(), hero.hearts);
            let score = format!("{seconds:.1} seconds, with {hearts} of {HEARTS} lives.");
            let advice = format!("{score}\n{}", go_on("play the next level"));
            ("You escaped!", advice, super::EXIT)
        }
        Phase::Lost => ("The guards got you", go_on("try again"), super::GUARD),
        Phase::Ready | Phase::Playing => {
            visibility.set_if_neq(Visibility::Hidden);
            return;
        }
    };
    visibility.set_if_neq(Visibility::Visible);
    border.set_if_neq(BorderColor::all(colour));
    for (part, mut text) in &mut texts {
        text.set_if_neq(Text::new(match part {
            BannerText::Headline => headline,
            BannerText::Advice => &advice,
        }));
    }
}
