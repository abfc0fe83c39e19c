//! Text, rows and the bar that lists the controls.

use bevy::{ecs::spawn::SpawnIter, prelude::*};

use super::palette;

pub fn text(words: impl Into<String>, colour: Color) -> impl Bundle {
    let font = TextFont::from_font_size(13.0);
    (Text::new(words), font, TextColor(colour))
}

pub fn heading(words: impl Into<String>) -> impl Bundle {
    let font = TextFont::from_font_size(18.0);
    (Text::new(words), font, TextColor(palette::TEXT))
}

/// Children side by side, which wrap in a narrow window.
pub fn row(gap: f32) -> Node {
    Node {
        align_items: AlignItems::Center,
        flex_wrap: FlexWrap::Wrap,
        flex_shrink: 0.0,
        max_width: percent(100),
        column_gap: px(gap),
        row_gap: px(6),
        ..default()
    }
}

/// A column that fills the window.
pub fn page() -> Node {
    Node {
        width: percent(100),
        height: percent(100),
        flex_direction: FlexDirection::Column,
        ..default()
    }
}

/// A strip across the window.
pub fn bar() -> impl Bundle {
    let node = Node {
        padding: UiRect::axes(px(16), px(9)),
        ..row(20.0)
    };
    (node, BackgroundColor(palette::PANEL))
}

/// A rounded box round a few words.
pub fn chip() -> impl Bundle {
    let node = Node {
        padding: UiRect::axes(px(7), px(3)),
        border_radius: BorderRadius::all(px(4)),
        column_gap: px(6),
        ..default()
    };
    (node, BackgroundColor(palette::BUTTON))
}

/// A bar of controls, each given as what to press and what that does.
pub fn help_bar(controls: &'static [(&str, &str)]) -> impl Bundle {
    let hints = controls.iter().map(|&(input, effect)| {
        let input = (chip(), children![text(input, palette::TEXT)]);
        let effect = text(effect, palette::FAINT_TEXT);
        (row(6.0), children![input, effect])
    });
    (bar(), Children::spawn(SpawnIter(hints)))
}

/// How a thing is shown in a [`legend`].
#[derive(Clone, Copy)]
pub enum Swatch {
    Fill(Color),
    Line(Color),
}

/// A bar that says what the colours mean.
pub fn legend(entries: &[(&'static str, Swatch)]) -> impl Bundle + use<> {
    let entries = Vec::from(entries).into_iter().map(|(name, swatch)| {
        let (colour, height) = match swatch {
            Swatch::Fill(colour) => (colour, px(12)),
            Swatch::Line(colour) => (colour, px(3)),
        };
        let node = Node {
            width: px(12),
            height,
            ..default()
        };
        let name = text(name, palette::FAINT_TEXT);
        (row(6.0), children![(node, BackgroundColor(colour)), name])
    });
    (bar(), Children::spawn(SpawnIter(entries)))
}

/// Where a node lies in the window, in the logical pixels that the cursor is measured in.
pub fn rect_of(node: &ComputedNode, place: &UiGlobalTransform) -> Rect {
    let scale = node.inverse_scale_factor;
    Rect::from_center_size(place.translation * scale, node.size * scale)
}
