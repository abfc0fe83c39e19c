//! Warnings about a game's mistakes, each logged once.
use bevy::platform::collections::HashSet;

use std::{fmt::Display, sync::Mutex};

use bevy::prelude::*;

/// The warnings that have been logged. Systems only read the resource, so they do not conflict.
#[derive(Resource, Default)]
pub struct Warnings(Mutex<HashSet<String>>);

impl Warnings {
    /// Logs the subject and the problem, unless this problem has been logged before.
    #[cold]
    pub fn once(&self, subject: impl Display, problem: &str) {
        let mut logged = self.0.lock().expect("no holder panics");
        if !logged.contains(problem) {
            logged.insert(problem.into());
            log::warn!("{subject} {problem}");
        }
    }
}
