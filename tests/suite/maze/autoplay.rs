//! Autoplay against the guards, with no help.

use super::{
    Game, authored,
    game::{News, autoplay::Pilot, campaign::Campaign},
};

/// Game time. It is there to end a test in which autoplay is stuck.
const SECONDS_PER_LEVEL: f32 = 900.0;

/// Plays from the campaign's level to the end of `last`, and returns how many attempts were lost.
fn play_through(campaign: Campaign, last: u32) -> usize {
    let first = campaign.number;
    let mut game = Game::new(campaign);
    game.app.insert_resource(Pilot::Autoplay);
    let mut lost = 0;
    for number in first..=last {
        let won = game.hears(News::Won, SECONDS_PER_LEVEL);
        assert!(won, "level {number} was not won");
        assert_eq!(game.campaign().number, number);
        lost += game.news.iter().filter(|&&news| news == News::Lost).count();
    }
    lost
}

#[test]
fn it_finishes_fifty_generated_levels() {
    let lost = play_through(Campaign::new(Vec::new(), 2026, 1), 50);
    assert!(lost < 25, "it lost {lost} attempts, so it wins by luck");
}

#[test]
fn it_finishes_the_authored_levels_and_goes_on() {
    for seed in 0..4 {
        let levels = authored();
        let first_generated = levels.len() as u32 + 1;
        play_through(Campaign::new(levels, seed, 1), first_generated);
    }
}
