//! [`PathStats`] as Bevy diagnostics.

use std::time::Duration;

use bevy::{
    diagnostic::{Diagnostic, DiagnosticPath, Diagnostics, RegisterDiagnostic},
    prelude::*,
};

use crate::request::budget::{PathStats, close_account};

/// Measures [`GridPathPlugin`](crate::GridPathPlugin) each frame, for Bevy's `DiagnosticsStore`
/// and whatever shows it, such as `LogDiagnosticsPlugin`.
#[derive(Clone, Copy, Debug, Default)]
pub struct GridPathDiagnosticsPlugin;

impl GridPathDiagnosticsPlugin {
    /// The searches finished in the frame, replans included.
    pub const SEARCHES: DiagnosticPath = DiagnosticPath::const_new("gridpath/searches");
    /// The sliced searches that are queued or under way at the end of the frame.
    pub const WAITING: DiagnosticPath = DiagnosticPath::const_new("gridpath/waiting");
    /// The milliseconds that counted against the [`SearchBudget`](crate::SearchBudget).
    pub const SLICED_TIME: DiagnosticPath = DiagnosticPath::const_new("gridpath/sliced_time");
    /// The milliseconds of all planning.
    pub const TOTAL_TIME: DiagnosticPath = DiagnosticPath::const_new("gridpath/total_time");
}

impl Plugin for GridPathDiagnosticsPlugin {
    fn build(&self, app: &mut App) {
        let measure = measure.run_if(resource_exists::<PathStats>);
        app.register_diagnostic(Diagnostic::new(Self::SEARCHES))
            .register_diagnostic(Diagnostic::new(Self::WAITING))
            .register_diagnostic(Diagnostic::new(Self::SLICED_TIME).with_suffix("ms"))
            .register_diagnostic(Diagnostic::new(Self::TOTAL_TIME).with_suffix("ms"))
            .add_systems(Last, measure.after(close_account));
    }
}

fn measure(stats: Res<PathStats>, mut counted: Local<u64>, mut diagnostics: Diagnostics) {
    type Paths = GridPathDiagnosticsPlugin;
    let before = std::mem::replace(&mut *counted, stats.searches);
    let milliseconds = |time: Duration| time.as_secs_f64() * 1e3;
    for (path, value) in [
        (
            Paths::SEARCHES,
            stats.searches.saturating_sub(before) as f64,
        ),
        (Paths::WAITING, stats.waiting as f64),
        (Paths::SLICED_TIME, milliseconds(stats.sliced_time)),
        (Paths::TOTAL_TIME, milliseconds(stats.total_time)),
    ] {
        diagnostics.add_measurement(&path, || value);
    }
}
