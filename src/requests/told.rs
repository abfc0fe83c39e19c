//! Keeps a warning from being repeated every frame.

/// The kinds of mistake that have been warned of.
pub struct Told<T>(Vec<T>);

impl<T> Default for Told<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: PartialEq> Told<T> {
    /// True only the first time that it is given this mistake.
    pub fn is_news(&mut self, mistake: T) -> bool {
        let is_news = !self.0.contains(&mistake);
        if is_news {
            self.0.push(mistake);
        }
        is_news
    }
}
